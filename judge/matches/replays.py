"""A replay is a match's value and its moves, as gzipped JSON. All else is rebuilt by the rules."""

import gzip
import hashlib
import zlib
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType

from games import Ask, BadOpening, Fault, InvalidMove, Outcome, Prompt, UnknownGame, load_game
from judge.errors import InputError
from judge.matches.frames import KeptFrame, KeptFrames, Viewing, Viewpoint, Views
from judge.matches.game_record import why_unfit
from judge.matches.values import RUNNABLE, Match, Params, SeatReport, tidy_ranks
from judge.matches.verdicts import VERDICTS

FORMAT = 1
MAX_PACKED_MB = 20
MAX_UNPACKED_MB = 64


class Occasion(Struct, frozen=True):
    """Where and when a match was played. Whatever is unknown is empty."""

    event: str = ""
    site: str = ""
    date: str = ""  # as 2027-04-21
    round: str = ""  # numbers with dots between them
    stage: str = ""


class Replay(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    match: Match
    names: tuple[str, ...] = ()
    moves: list[Any]  # in the order asked; null where there was a fault
    faults: dict[int, str]  # the verdict, by index into moves
    clocks_ms: list[int]  # each clock that the referee read
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    shown: KeptFrames | UnsetType = UNSET  # if its referee is a program, which no page may run
    checksum: str = ""  # of all the above but the names. A contest's digest is made of these
    reports: dict[int, SeatReport] = {}  # by seat; only in a copy that was made for those seats' owner
    inputs: dict[int, bytes] | UnsetType = UNSET  # likewise: each is a packed `BotInput`
    only_seat: int | UnsetType = UNSET  # in a copy that has only what this seat saw: see `only_for`
    occasion: Occasion | UnsetType = UNSET  # only in a copy, as the names are

    @property
    def is_whole(self) -> bool:
        return self.only_seat is UNSET

    def input_of(self, seat: int) -> bytes:
        return self.inputs.get(seat, b"") if self.inputs else b""

    def with_inputs(self, inputs: Mapping[int, bytes]) -> "Replay":
        present = {seat: packed for seat, packed in inputs.items() if packed}
        return msgspec.structs.replace(self, inputs=present or UNSET)

    def pack(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), compresslevel=6, mtime=0)

    def true_checksum(self) -> str:
        facts = self.match, self.moves, self.faults, self.clocks_ms, list(map(float, self.scores)), self.ranks
        # Sorted, so that it holds for a replay that another tool has read and written again.
        text = msgspec.json.encode(
            msgspec.to_builtins((*facts, *filter(None, [self.shown])), str_keys=True), order="sorted"
        )
        return hashlib.sha256(text).hexdigest()

    def sealed(self) -> "Replay":
        return msgspec.structs.replace(self, checksum=self.true_checksum())

    def copy_for(
        self, names: Sequence[str], reports: dict[int, SeatReport], occasion: Occasion | None = None
    ) -> "Replay":
        bare = {seat: report.without_input() for seat, report in reports.items()}
        copy = msgspec.structs.replace(
            self, names=tuple(names), reports=bare, occasion=occasion or self.occasion
        )
        return copy.with_inputs({seat: report.input for seat, report in reports.items()})

    def is_readable(self) -> bool:
        """Whether the replay is within the limits on a file that is read."""
        is_short = len(msgspec.json.encode(self)) < MAX_UNPACKED_MB << 20
        return is_short and len(self.pack()) <= MAX_PACKED_MB << 20


def read_packed(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            packed = file.read((MAX_PACKED_MB << 20) + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(packed) > MAX_PACKED_MB << 20:
        raise InputError(f"{path} is too large: the limit for a replay is {MAX_PACKED_MB} MB.")
    return packed


def gunzip(packed: bytes) -> bytes:
    if packed.lstrip()[:1] == b"{":  # some browsers unpack what they download
        return packed
    if not packed.startswith(b"\x1f\x8b"[: len(packed)]):
        raise InputError("This is not a replay, or it is damaged. A replay's name usually ends in .replay.")
    inflater = zlib.decompressobj(wbits=31)
    try:
        data = inflater.decompress(packed, MAX_UNPACKED_MB << 20)
    except zlib.error as error:
        raise InputError(f"This is not a replay, or it is damaged: {error}.") from error
    if inflater.unconsumed_tail:
        raise InputError(f"The replay is too large: the limit is {MAX_UNPACKED_MB} MB unpacked.")
    if not inflater.eof:
        raise InputError("The replay is cut short.")
    return data


def unpack(packed: bytes) -> Replay:
    try:
        replay = msgspec.json.decode(gunzip(packed), type=Replay)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"This is not a replay, or it is damaged: {error}.") from error
    if replay.format > FORMAT:
        raise InputError(f"The replay has format {replay.format}, from a newer version of judge.")
    return replay


def ranks_of(outcome: Outcome) -> tuple[int, ...]:
    if outcome.ranks:
        return tidy_ranks(outcome.ranks)
    return tuple(1 + sum(other > score for other in outcome.scores) for score in outcome.scores)


class RecordedQuestion(NamedTuple):
    """What one seat was asked, and what the replay has as its answer."""

    ask: Ask
    told: bytes  # to a program, since its last prompt
    answer: Any


def why_unplayable(match: Match) -> str | None:
    """Why the installed game cannot replay a match, in words for anyone."""
    if match.referee:
        return None
    try:
        problem = why_unfit(load_game(match.game), match.rules, match.settings)
    except UnknownGame:
        problem = "is missing or broken"
    if not problem:
        return problem
    remedy = (
        f"Install the version of {match.game[:100]} with rules version {match.rules} to watch or verify it."
    )
    return f"The replay cannot be played here, since the installed game {problem}. {remedy}"


class Replayer(Viewing):
    """The table of a referee that is fed recorded moves."""

    def __init__(
        self, replay: Replay, live: bool = False, watched: bool = False, viewpoint: Viewpoint = "all"
    ) -> None:
        match = replay.match
        try:
            self.game = match.played_game()
        except UnknownGame as error:
            raise InputError(f"The replay cannot be played here: {error}") from error
        if reason := why_unplayable(match):
            raise InputError(reason)
        self.settings = msgspec.convert(match.settings, self.game.settings)
        self.live = live
        self.watched = watched
        self.seats = len(match.programs)
        self.seed = match.seed
        self.opening = match.opening or ""
        if self.seats not in self.game.seats:
            raise InputError(f"The replay has {self.seats} seats, which {self.game.title} cannot have.")
        if not set(replay.faults.values()) <= VERDICTS.keys() or len(replay.names) not in (0, self.seats):
            raise InputError("The replay is damaged: its faults or its names do not fit its match.")
        super().__init__(viewpoint)
        self._replay = replay
        self.counts = [0] * self.seats
        self._told = [b""] * self.seats
        self._clocks_ms = iter(replay.clocks_ms)

    def show(self, frame: Any, views: Views = None) -> None:
        for each in self.visible(frame, views):
            self.add_frame(each, self.counts)
            if self.game.ends_chapter and self.game.ends_chapter(each):
                self.pauses.append(len(self.frames))

    def reject(self, seat: int, reason: str) -> None:
        """Does nothing, since the bot's report already has the rejection."""

    def tell(self, seat: int, text: bytes) -> None:
        if self.live:
            self._told[seat] += text

    def params(self, seat: int) -> Params:
        return self._replay.match.params_of(seat)

    def used_s(self, seat: int) -> float:
        if (reading := next(self._clocks_ms, None)) is None:
            raise InputError("The replay's clock readings end before the game does.")
        return reading / 1000

    def questions(self) -> Iterator[RecordedQuestion]:
        """Plays the recorded moves by the rules. Raises `InputError` where they do not follow them."""
        with closing(self._turns()) as turns:
            for asks, answers in turns:
                for ask, answer in zip(asks, answers, strict=True):
                    told = self._told[ask.seat]
                    self._told[ask.seat] = b""
                    yield RecordedQuestion(ask, told, answer)

    def told_at_the_end(self, seat: int) -> bytes:
        """What a program was told after its last question, once `questions` has ended."""
        return self._told[seat]

    def play_out(self) -> None:
        """Like `questions`, but only to get the outcome and the frames."""
        deque(self._turns(), 0)

    def _turns(self) -> Generator[tuple[Sequence[Ask], list[Any]], None, None]:
        moves = self._replay.moves
        faults = self._replay.faults
        counts = self.counts
        index = 0
        answers: Any = None
        with closing(self.game.referee(self)) as referee:
            while True:
                try:
                    asks = referee.send(answers)
                except StopIteration as end:
                    self.outcome = end.value
                    break
                except BadOpening as error:
                    raise InputError(f"The replay's opening cannot be played. {error}") from error
                answers = []
                for ask in asks:
                    if index == len(moves):
                        raise InputError("The replay's moves end before the game does.")
                    if index in faults:
                        answers.append(Fault(faults[index]))
                    else:
                        try:
                            ask.check(move := moves[index])
                        except InvalidMove as error:
                            problem = f"Move {index + 1} of the replay breaks the rules: {error}"
                            raise InputError(problem) from error
                        answers.append(move)
                    counts[ask.seat] += 1
                    index += 1
                yield asks, answers
        if index < len(moves):
            raise InputError("The replay has moves after the end of the game.")


def watch(replay: Replay, viewpoint: Viewpoint = "all") -> Viewing:
    """A replay's frames from one viewpoint. A game that shows no frames of its own is shown as its moves.

    Any viewpoint but "all" gets only the frames that have a view for it, so it is for a match with secrets.
    """
    if replay.shown:
        return _as_kept(replay, replay.shown, viewpoint)
    replayer = Replayer(replay, watched=True, viewpoint=viewpoint)
    replayer.play_out()
    if not replayer.frames:
        replayer = Replayer(replay, watched=True, viewpoint=viewpoint)
        for ask, _, answer in replayer.questions():
            if replayer.sees(ask.seat):
                move = answer.verdict if isinstance(answer, Fault) else msgspec.json.encode(answer).decode()
                replayer.add_frame(f"Seat {ask.seat + 1}: {move}", replayer.counts)
        replayer.add_frame(f"Scores: {_listed(replayer.outcome.scores)}", replayer.counts)
    return replayer


def _as_kept(replay: Replay, shown: KeptFrames, viewpoint: Viewpoint) -> Viewing:
    viewing = Viewing(viewpoint)
    viewing.outcome = Outcome(replay.scores, replay.ranks)
    for kept in shown.frames:
        for frame in viewing.visible(kept.whole, kept.view_of if kept.views else None):
            viewing.add_frame(frame, kept.answered)
    if not viewing.frames:
        for number, move in enumerate(replay.moves if viewing.viewpoint == "all" else (), 1):
            text = replay.faults.get(number - 1) or msgspec.json.encode(move).decode()
            viewing.add_frame({"caption": f"Move {number}: {text}"}, ())
        viewing.add_frame({"caption": f"Scores: {_listed(replay.scores)}"}, ())
    return viewing


def only_for(replay: Replay, seat: int, packed_input: bytes) -> Replay:
    """A replay with only what one seat saw. It has no seed, and no other seat's moves."""
    view = watch(replay, seat)
    frames = [KeptFrame(*each) for each in zip(view.frames, view.answered, strict=True)]
    programs = tuple(each if index == seat else "" for index, each in enumerate(replay.match.programs))
    return Replay(
        match=msgspec.structs.replace(replay.match, seed=0, programs=programs),
        names=replay.names,
        moves=[],
        faults={},
        clocks_ms=[],
        scores=replay.scores,
        ranks=replay.ranks,
        shown=KeptFrames(True, frames),
        reports={seat: replay.reports[seat]},
        inputs={seat: packed_input},
        only_seat=seat,
    )


def chapter_ends(replay: Replay, viewpoint: Viewpoint) -> tuple[list[Any], list[int]]:
    """A replay's frames for an audience, and the numbers of frames after which a show pauses."""
    replayer = watch(replay, viewpoint)
    return replayer.frames, sorted({len(replayer.frames), *replayer.pauses})


def limits_of(replay: Replay, seat: int) -> tuple[float | None, float | None]:
    """A seat's limits for a move and for the match. Only the referee knows them, so it is asked."""
    replayer = Replayer(replay)
    ask = next((each.ask for each in replayer.questions() if each.ask.seat == seat), None)
    budgets = replayer.settings.match_s, ask.budget_s if isinstance(ask, Prompt) else None
    return ask.limit_s if ask else None, min(filter(None, budgets), default=None)


def first_flaw(replay: Replay) -> str | None:
    """What does not follow from the rules, if anything. `InputError` means that there is no telling."""
    if not replay.is_whole:
        raise InputError("This copy has only what one bot saw. Only the whole replay can be verified.")
    if not can_be_replayed(replay.match):
        return _checksum_flaw(replay)
    replayer = Replayer(replay)
    try:
        replayer.play_out()
    except InputError as error:
        return str(error)
    scores = tuple(replayer.outcome.scores)
    ranks = ranks_of(replayer.outcome)
    if scores != replay.scores:
        return f"Its moves give the scores {_listed(scores)}, but it has {_listed(replay.scores)}."
    if ranks != tidy_ranks(replay.ranks):
        return f"Its moves give the ranks {_listed(ranks)}, but it has {_listed(replay.ranks)}."
    return _checksum_flaw(replay)


def can_be_replayed(match: Match) -> bool:
    """Whether this process can replay a match.

    For a game folder's match, it must be allowed to run that version of the referee.
    """
    return not match.referee or match.referee in RUNNABLE


def _checksum_flaw(replay: Replay) -> str | None:
    if replay.checksum != replay.true_checksum():
        return "It does not fit its checksum: a move, the seed or a setting was changed after the match."
    return None


def _listed(numbers: Sequence[float]) -> str:
    return ", ".join(f"{each:.10g}" for each in numbers[:20]) or "none"
