"""Speaks to a referee program in lines of JSON, and is a referee like any other to the match."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Protocol

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from games import Ask, Call, Fault, Move, Outcome, Prompt, Referee, Seconds, Table
from games.referee import one_line
from judge.errors import RefereeFault
from judge.matches.folders.clock import SeatClocks
from judge.matches.folders.framing import LineFraming, lines_as_move
from judge.matches.folders.manifest import GameManifest
from judge.matches.folders.tools import IDLE_S, Toolbox, ToolRun
from sandbox import Failure, Process

_MAX_LINE_BYTES = 4 << 20
_MAX_LINES_IN_A_TURN = 100_000
_Seat = Annotated[int, Meta(ge=0)]


class JudgesTable(Table[Any], Protocol):
    def reject(self, seat: int, reason: str) -> None:
        """Tells a bot's owner that its last answer was no legal move."""


class _Question(Struct, forbid_unknown_fields=True):
    seat: _Seat
    args: list[Any] | UnsetType = UNSET
    text: str | UnsetType = UNSET
    lines: Annotated[int, Meta(ge=1, le=100_000)] = 1  # of the answer to a text
    until: Annotated[str, Meta(max_length=1000)] | None = None  # the line that ends that answer instead
    limit_s: Seconds | None = None


class _ClockTerms(Struct, forbid_unknown_fields=True):
    bank_s: Annotated[float, Meta(ge=0, le=86_400)] = 0.0


class _Line(Struct, forbid_unknown_fields=True):
    ask: list[_Question] | UnsetType = UNSET
    clock: _ClockTerms | None = None
    show: Any = UNSET
    views: list[Any] = []
    public: Any = None
    invalid: _Seat | UnsetType = UNSET
    reason: str = "The referee refused it."
    tell: _Seat | UnsetType = UNSET
    text: str = ""
    scores: list[int | float] | UnsetType = UNSET
    ranks: list[int] | None = None


_decode = msgspec.json.Decoder(_Line).decode


def referee(manifest: GameManifest, toolbox: Toolbox, table: JudgesTable) -> Referee:
    assert manifest.referee
    settings = msgspec.to_builtins(table.settings)
    with toolbox.prepared("referee", manifest.referee) as run, run.start(settings) as process:
        talk = _Talk(manifest, table, run, process)
        news = [{"seats": table.seats, "seed": table.seed, "settings": settings}]
        while not isinstance(asks := talk.next_turn(news), Outcome):
            process.stop()  # its threads and children would take the core from a bot that thinks
            answers = yield asks
            news = [talk.news_of(ask.seat, answer) for ask, answer in zip(asks, answers, strict=True)]
        return asks


class _Talk:
    def __init__(self, manifest: GameManifest, table: JudgesTable, run: ToolRun, process: Process) -> None:
        assert manifest.referee
        self._table = table
        self._run = run
        self._process = process
        self._cpu_s = manifest.referee.cpu_s
        self._asks_by_call = manifest.style == "function"
        self._usual_limit_s = getattr(table.settings, manifest.time_setting)
        self._clocks = SeatClocks(table)
        self._text = b""

    def news_of(self, seat: int, answer: Move | Fault) -> dict[str, Any]:
        said = {"fault": answer.verdict} if isinstance(answer, Fault) else {"move": answer}
        return said | self._clocks.reading(seat)

    def next_turn(self, news: Sequence[Any]) -> list[Ask] | Outcome:
        request = b"".join(msgspec.json.encode(each) + b"\n" for each in news)
        table = self._table
        for _ in range(_MAX_LINES_IN_A_TURN):
            line = self._read(request)
            request = b""
            if line.clock:
                self._clocks.start_reading(line.clock.bank_s)
            if line.show is not UNSET:
                self._require(len(line.views) in (0, table.seats), "It needs a view for each seat.")
                has_views = line.views or line.public is not None
                table.show(line.show, partial(_view_in, line) if has_views else None)
            if line.invalid is not UNSET:
                table.reject(self._seat(line.invalid), line.reason[:1000])
            if line.tell is not UNSET:
                self._require(not self._asks_by_call, 'Only a game with style = "program" can tell.')
                table.tell(self._seat(line.tell), _as_lines(line.text))
                self._clocks.end_answer(line.tell)
            if line.scores is not UNSET:
                counts = {len(line.scores), len(line.ranks or line.scores)}
                self._require(counts == {table.seats}, f"There are {table.seats} seats.")
                return Outcome(line.scores, line.ranks)
            if line.ask is not UNSET:
                seats = {each.seat for each in line.ask}
                self._require(0 < len(seats) == len(line.ask), "A turn asks one or more seats, each once.")
                return list(map(self._ask, line.ask))
        raise self._run.fault(f"wrote {_MAX_LINES_IN_A_TURN:,} lines without asking anything.")

    def _read(self, request: bytes) -> _Line:
        left_s = self._cpu_s - self._process.usage.cpu_s
        try:
            self._text = self._process.exchange(request, one_line, left_s, IDLE_S, _MAX_LINE_BYTES).strip()
            return _decode(self._text or b"{}")
        except Failure as failure:
            detail = failure.detail.replace("before answering", "before it gave the scores")
            if failure.cause is failure.cause.CPU:
                detail = f"It used more than its {self._cpu_s:g} s of CPU time (cpu_s) for one match."
            advice = " Does it flush stdout after each line?" if failure.cause is failure.cause.IDLE else ""
            raise self._run.fault(f"failed. {detail}{advice}") from failure
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise self._bad_line(f"{error}. Its log belongs on stderr.") from error

    def _ask(self, question: _Question) -> Ask:
        seat = self._seat(question.seat)
        reads_on = question.text == "" and not question.limit_s
        unfinished = self._clocks.latest_answer(seat) if reads_on else None
        allowance = unfinished or self._clocks.begin_answer(seat, question.limit_s or self._usual_limit_s)
        limit_s = allowance.limit_s + allowance.bank_s
        if self._asks_by_call:
            if question.args is UNSET:
                raise self._bad_line('A question needs "args", unless the game has style = "program".')
            return Call(seat, limit_s, _any_move, tuple(question.args), bank_s=allowance.bank_s)
        if question.text is UNSET:
            raise self._bad_line('A question needs "text", since the game has style = "program".')
        self._require(
            question.until is None or question.lines == 1, 'A question has "lines" or "until", not both.'
        )
        framing = LineFraming(question.lines, question.until)
        return Prompt(
            seat=seat,
            text=_as_lines(question.text),
            parse=lines_as_move,
            check=_any_move,
            limit_s=limit_s,
            bank_s=allowance.bank_s,
            continues=unfinished is not None,
            frame=framing,
            max_bytes=framing.max_bytes,
        )

    def _seat(self, seat: int) -> int:
        self._require(seat < self._table.seats, f"Seats count from 0, and there are {self._table.seats}.")
        return seat

    def _require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise self._bad_line(otherwise)

    def _bad_line(self, why: str) -> RefereeFault:
        return self._run.fault(f"wrote {self._text.decode(errors='replace')!r:.300}. {why}")


def _any_move(move: Move) -> None:
    """Accepts any move. The referee program gets every answer, and says afterwards whether it was legal."""


def _view_in(line: _Line, seat: int | None) -> Any:
    return line.views[seat] if line.views and seat is not None else line.public


def _as_lines(text: str) -> bytes:
    return (text if text.endswith("\n") or not text else f"{text}\n").encode()
