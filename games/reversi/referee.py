"""Plays a game over GTP, as real engines need it: passes are never sent, and colours are in full."""

from collections.abc import Generator, Sequence
from random import Random
from typing import Annotated, Any, Literal

from msgspec import Meta

from games import (
    Ask,
    Choice,
    Fault,
    InvalidMove,
    Move,
    Outcome,
    Prompt,
    Referee,
    Reply,
    Seconds,
    Settings,
    Table,
    about,
)
from games.reversi.rules import SQUARES, Position, Shape, name_of, squares_in

COLOURS = ("black", "white")
RESIGN = "resign"


class ReversiSettings(Settings, frozen=True, kw_only=True):
    size: Annotated[Literal[4, 6, 8], about("Squares to a side: 4, 6 or 8")] = 8
    game_s: Annotated[Seconds, about("CPU seconds for all of one side's moves")] = 30.0
    opening: Annotated[
        int, Meta(ge=0, le=20), about("Moves drawn by lot before the bots play; on 4x4, two at most")
    ] = 4


class _Forfeit(Exception):
    def __init__(self, seat: int, verdict: str) -> None:
        self.seat = seat
        self.verdict = verdict


def _seat_to_move(position: Position) -> int:
    return 0 if position.is_black else 1


def _whole_answer(output: bytes, ended: bool) -> int | None:
    """The length of a GTP answer, which ends with an empty line, or at a first line that is no answer."""
    lines = output.split(b"\n")[:-1]
    length = 0
    has_begun = False
    for line in lines:
        length += len(line) + 1
        if (has_begun and not line.strip()) or (not has_begun and line.strip()[:1] not in b"=?"):
            return length
        has_begun = has_begun or bool(line.strip())
    return length if ended and has_begun else None


def _text_of(command: str, raw: bytes, may_fail: bool = False) -> str:
    answer = raw.decode(errors="replace").strip()
    if not answer.startswith(("=", "?")):
        raise InvalidMove(f"To `{command}` it printed {answer!r:.200}, but a GTP answer starts with = or ?.")
    if answer[0] == "?" and not may_fail:
        raise InvalidMove(f"It refused `{command}`: {answer[1:].strip()!r:.200}.")
    return answer[1:].strip()


class _Game:
    def __init__(self, table: Table[ReversiSettings]) -> None:
        self.table = table
        settings = table.settings
        self.position = Position.start(Shape(settings.size, settings.size))
        self._budget_s = min(settings.game_s, settings.match_s or settings.game_s)
        self._show()

    def _show(self, **more: Any) -> None:
        if self.table.watched:
            position = self.position
            turn = _seat_to_move(position) if position.legal() else None
            self.table.show({"board": position.cells(), "turn": turn, **more})

    def _prompt(self, seat: int, command: str, **parts: Any) -> Prompt:
        text = f"{command}\n".encode()
        budget_s = self._budget_s
        return Prompt(seat=seat, text=text, frame=_whole_answer, limit_s=budget_s, budget_s=budget_s, **parts)

    def _ask(self, prompt: Prompt) -> Generator[Sequence[Ask], Sequence[Any], Move]:
        (answer,) = yield [prompt]
        if isinstance(answer, Fault):
            raise _Forfeit(prompt.seat, answer.verdict)
        if answer == RESIGN:
            raise _Forfeit(prompt.seat, RESIGN)
        return answer

    def _command(self, seat: int, command: str, may_fail: bool = False) -> Prompt:
        def parse(raw: bytes) -> Reply:
            _text_of(command, raw, may_fail)
            return Reply(None, is_move=False)

        def check(move: Move) -> None:
            if move is not None:
                raise InvalidMove(f"`{command}` is not answered with a move.")

        return self._prompt(
            seat, command, parse=parse, check=check, choices=lambda: [Choice(None, is_automatic=True)]
        )

    def tell(
        self, seat: int, command: str, may_fail: bool = False
    ) -> Generator[Sequence[Ask], Sequence[Any], None]:
        yield from self._ask(self._command(seat, command, may_fail))

    def greet(self, seat: int) -> Generator[Sequence[Ask], Sequence[Any], None]:
        yield from self.tell(seat, f"boardsize {self.table.settings.size}")
        yield from self.tell(seat, "clear_board")
        yield from self.tell(seat, f"time_settings {max(int(self._budget_s), 1)} 0 0", may_fail=True)

    def choose(self, seat: int) -> Generator[Sequence[Ask], Sequence[Any], str]:
        legal = list(map(name_of, squares_in(self.position.legal())))
        command = f"genmove {COLOURS[seat]}"

        def parse(raw: bytes) -> Reply:
            move, _, remark = " ".join(_text_of(command, raw).split()).partition(" ")
            return Reply(move.lower(), remark)

        def check(move: Move) -> None:
            if move != RESIGN and move not in legal:
                raise InvalidMove(
                    f"It played {move!r:.50}, but {COLOURS[seat]}'s legal moves were {', '.join(legal)}."
                )

        left_s = self._budget_s - self.table.used_s(seat)
        yield from self.tell(seat, f"time_left {COLOURS[seat]} {max(int(left_s), 0)} 0", may_fail=True)
        prompt = self._prompt(
            seat,
            command,
            parse=parse,
            check=check,
            choices=lambda: [Choice(each, cells=(each,)) for each in legal],
            recall=lambda played: self._command(seat, f"play {COLOURS[seat]} {played}"),
        )
        move: str = yield from self._ask(prompt)
        return move

    def play(
        self, move: str, listeners: Sequence[int], is_opening: bool
    ) -> Generator[Sequence[Ask], Sequence[Any], None]:
        seat = _seat_to_move(self.position)
        self.position = self.position.after(SQUARES[move]).settled()
        self._show(move=move, seat=seat, opening=is_opening)
        if self.position.legal():  # the last move is not sent, so that no answer to it can change the result
            for listener in listeners:
                yield from self.tell(listener, f"play {COLOURS[seat]} {move}")


def referee(table: Table[ReversiSettings]) -> Referee:
    game = _Game(table)
    draw = Random(table.seed).random
    size = table.settings.size
    drawn = min(table.settings.opening, 2) if size == 4 else table.settings.opening
    try:
        for seat in (0, 1):
            yield from game.greet(seat)
        while legal := list(squares_in(game.position.legal())):
            seat = _seat_to_move(game.position)
            if drawn:
                drawn -= 1
                yield from game.play(name_of(legal[int(draw() * len(legal))]), (0, 1), is_opening=True)
            else:
                move = yield from game.choose(seat)
                yield from game.play(move, (1 - seat,), is_opening=False)
    except _Forfeit as forfeit:
        if table.watched:
            table.show(
                {
                    "board": game.position.cells(),
                    "turn": None,
                    "seat": forfeit.seat,
                    "verdict": forfeit.verdict,
                }
            )
        return Outcome([0 if seat == forfeit.seat else size * size for seat in (0, 1)])
    for seat in (0, 1):
        table.tell(seat, b"quit\n")
    lead = game.position.final_value() * (1 if game.position.is_black else -1)
    return Outcome([(size * size + lead) // 2, (size * size - lead) // 2])
