"""Speaks to a referee program in lines of JSON, and is a referee like any other to the match."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Protocol

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from games import Ask, Call, Fault, Move, Outcome, Prompt, Referee, Reply, Seconds, Table
from games.referee import one_line
from judge.errors import RefereeFault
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
    limit_s: Seconds | None = None


class _Line(Struct, forbid_unknown_fields=True):
    ask: list[_Question] | UnsetType = UNSET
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
            answers = yield asks
            news = [
                {"fault": each.verdict} if isinstance(each, Fault) else {"move": each} for each in answers
            ]
        return asks


class _Talk:
    def __init__(self, manifest: GameManifest, table: JudgesTable, run: ToolRun, process: Process) -> None:
        assert manifest.referee
        self._table = table
        self._run = run
        self._process = process
        self._cpu_s = manifest.referee.cpu_s
        self._asks_by_call = manifest.style == "function"
        self._text = b""

    def next_turn(self, news: Sequence[Any]) -> list[Ask] | Outcome:
        request = b"".join(msgspec.json.encode(each) + b"\n" for each in news)
        table = self._table
        for _ in range(_MAX_LINES_IN_A_TURN):
            line = self._read(request)
            request = b""
            if line.show is not UNSET:
                self._require(len(line.views) in (0, table.seats), "It needs a view for each seat.")
                has_views = line.views or line.public is not None
                table.show(line.show, partial(_view_in, line) if has_views else None)
            if line.invalid is not UNSET:
                table.reject(self._seat(line.invalid), line.reason[:1000])
            if line.tell is not UNSET:
                self._require(not self._asks_by_call, 'Only a game with style = "program" can tell.')
                table.tell(self._seat(line.tell), _as_lines(line.text))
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
        limit_s = question.limit_s or self._table.settings.think_s
        if self._asks_by_call:
            if question.args is UNSET:
                raise self._bad_line('A question needs "args", unless the game has style = "program".')
            return Call(seat, limit_s, _any_move, tuple(question.args))
        if question.text is UNSET:
            raise self._bad_line('A question needs "text", since the game has style = "program".')
        return Prompt(
            seat=seat,
            text=_as_lines(question.text),
            parse=lambda raw: Reply(raw.decode(errors="replace").replace("\r", "").rstrip()),
            check=_any_move,
            limit_s=limit_s,
            frame=partial(_so_many_lines, question.lines),
            max_bytes=65_536 + 100 * question.lines,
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


def _so_many_lines(count: int, output: bytes, ended: bool) -> int | None:
    *lines, rest = output.split(b"\n", count)
    if len(lines) == count:
        return len(output) - len(rest)
    return len(output) if ended and rest and len(lines) == count - 1 else None
