"""One match in progress: the referee's table, and the record of what was answered."""

from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

import msgspec

from games import Ask, Call, Fault, Game, InvalidMove, Outcome
from judge.errors import RefereeFault
from judge.matches.frames import FrameRecorder
from judge.matches.replays import Replay, ranks_of
from judge.matches.values import BotFault, Match, Params, Result, SeatReport
from judge.matches.verdicts import CUT_SHORT
from sandbox import Cause, Failure, SandboxError
from sandbox.logs import LOG_BYTES
from sandbox.process import is_starved

MAX_FAULTS_KEPT = 200
KEPT_INPUT_BYTES = 64 << 10  # of a tester's talk with one bot, compressed
_LONG_S = 10.0  # a match that has lasted so long is tested for an end, for at most as long again
_CLOCK_EVERY = 500  # answers

_VERDICTS = {
    Cause.CPU: "timeout",
    Cause.IDLE: "idle",
    Cause.MEMORY: "memory",
    Cause.OUTPUT: "output_limit",
    Cause.DIED: "crash",
    Cause.DENIED: "forbidden",
    Cause.UNLOADABLE: "build_failed",
    Cause.UNSENDABLE: "invalid_move",
}


class _Progress:
    turns = 0  # of all matches in this process


PROGRESS = _Progress()


class _LogLimit:
    kept_bytes = LOG_BYTES  # of each bot's log, in the matches of this process


LOG_LIMIT = _LogLimit()


def log_bytes_for(cut_short_s: float | None) -> int:
    """The limit on a bot's log.

    A trial gets more, since its log is meant to be read and there are few trials.
    """
    return 4 * LOG_BYTES if cut_short_s else LOG_LIMIT.kept_bytes


class LiveMatch:
    live = True
    watched = False

    def __init__(
        self,
        match: Match,
        read_clock: Callable[[int], float],
        cut_short_s: float | None,
        game: Game[Any] | None = None,
    ) -> None:
        """A `game` stands in for the match's own."""
        self.match = match
        self.game = game or match.played_game()
        if match.rules != self.game.rules_version:
            versions = f"version {match.rules} of the rules, and this worker has {self.game.rules_version}"
            raise SandboxError(f"The match needs {versions}. After an upgrade, rejudge the contest.")
        self.settings = msgspec.convert(match.settings, self.game.settings)
        self.seats = len(match.programs)
        self.seed = match.seed
        self.opening = match.opening or ""
        self.reports = [SeatReport() for _ in match.programs]
        self.told = [b""] * self.seats
        self.outcome: Outcome | None = None
        self._cut_short_s = cut_short_s
        self.cpu_cap_s = min(self.settings.match_s or float("inf"), cut_short_s or float("inf"))
        self.log_bytes = log_bytes_for(cut_short_s)
        self.input_bytes = KEPT_INPUT_BYTES
        self._read_clock = read_clock
        self._moves: list[Any] = []
        self._clocks_ms: list[int] = []
        self._recorder = FrameRecorder(self.game.has_hidden_information) if match.referee else None
        if match.is_option_trial and self.game.option_trial:
            self._referee = self.game.option_trial(self)
        else:
            self._referee = self.game.referee(self)
        self._count_at = min(_CLOCK_EVERY, self.game.max_answers)
        self._test_at = monotonic() + _LONG_S

    def show(self, frame: Any, views: Any = None) -> None:
        """Records a frame, but only if the referee is a program.

        Other games' frames are made from the replay when someone watches.
        """
        if self._recorder:
            self._recorder.add(frame, views, [report.moves for report in self.reports])

    def reject(self, seat: int, reason: str) -> None:
        report = self.reports[seat]
        last = self.reports[seat].faults[-1:]
        if report.legal_moves and not any(each.move == report.moves for each in last):
            report.legal_moves -= 1
            self.fault(seat, report.moves, "invalid_move", reason)

    def close(self) -> None:
        """Ends a referee that is a program."""
        self._referee.close()

    def tell(self, seat: int, text: bytes) -> None:
        self.told[seat] += text

    def params(self, seat: int) -> Params:
        return self.match.params_of(seat)

    def used_s(self, seat: int) -> float:
        self._clocks_ms.append(int(self._read_clock(seat) * 1000))
        return self._clocks_ms[-1] / 1000

    def advance(self, answers: Any = None) -> Sequence[Ask]:
        """Gives the referee one turn's answers, and returns its next questions; none once it is over."""
        PROGRESS.turns += 1
        if answers:
            self._moves += answers
            if len(self._moves) > self._count_at:
                self._require_an_end()
        try:
            asks = self._referee.send(answers)
            while not asks:
                asks = self._referee.send([])
        except StopIteration as end:
            self.outcome = end.value
            return ()
        return asks

    def _require_an_end(self) -> None:
        most = self.game.max_answers
        started = monotonic()
        if len(self._moves) > most:
            raise RefereeFault(f"The game's referee would ask for over {most:,} answers in one match.")
        self._count_at = min(len(self._moves) + _CLOCK_EVERY, most)
        if started > self._test_at:
            self._play_ahead(until=started + _LONG_S)
            self._test_at = monotonic() + max(_LONG_S, 10 * (monotonic() - started))

    def _play_ahead(self, until: float) -> None:
        """Continues a copy of the match with bots that only fail.

        That must end any game, and shows a loop in seconds.
        """
        clocks_s = iter([(each + 0.5) / 1000 for each in self._clocks_ms])
        copy = LiveMatch(self.match, lambda seat: next(clocks_s, None) or self._read_clock(seat), None)
        copy.live = False
        copy._test_at = float("inf")
        moves = iter(self._moves)
        fault = Fault("timeout")
        asks = copy.advance()
        while asks and monotonic() < until:
            asks = copy.advance([next(moves, fault) for _ in asks])
            copy.told = [b""] * self.seats
        copy.close()

    def fault(self, seat: int, move: int, verdict: str, detail: str) -> Fault:
        faults = self.reports[seat].faults
        if len(faults) < MAX_FAULTS_KEPT:
            faults.append(BotFault(move, verdict, detail))
        return Fault(verdict)

    def failure(self, seat: int, move: int, failure: Failure) -> Fault:
        return self.fault(seat, move, _VERDICTS[failure.cause], failure.detail)

    def judged(self, call: Call, move: int, answer: Any) -> Any:
        """What the referee gets for a `think` function's answer: the move, or a `Fault`."""
        if type(answer) is Failure:
            return self.failure(call.seat, move, answer)
        try:
            call.check(answer)
        except InvalidMove as error:
            return self.fault(call.seat, move, "invalid_move", str(error))
        return answer

    def out_of_cpu(self, seat: int, move: int) -> Fault:
        """The answer of a seat that is past `cpu_cap_s`."""
        if self.cpu_cap_s == self._cut_short_s:
            return Fault(CUT_SHORT)
        return self.fault(seat, move, "timeout", f"It used up its {self.cpu_cap_s:g} s for the whole match.")

    def result(self, starved_s: Sequence[float]) -> Result:
        assert self.outcome
        moves = self._moves
        faults = {index: move.verdict for index, move in enumerate(moves) if type(move) is Fault}
        for index in faults:
            moves[index] = None
        scores = tuple(self.outcome.scores)
        ranks = ranks_of(self.outcome)
        replay = Replay(
            match=self.match,
            moves=moves,
            faults=faults,
            clocks_ms=self._clocks_ms,
            scores=scores,
            ranks=ranks,
            shown=self._recorder.shown if self._recorder else msgspec.UNSET,
        ).sealed()
        starved = any(
            is_starved(waited_s, report.cpu_s)
            for waited_s, report in zip(starved_s, self.reports, strict=True)
        )
        return Result(scores, ranks, self.reports, replay.pack(), replay.checksum, starved=starved)
