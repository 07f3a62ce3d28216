"""A replay as plain text: its moves in order, between those of its frames that can be read."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from botjudge.cli.home.frame_text import frame_as_text
from games import Fault
from judge.matches import replays
from judge.matches.bot_input import unpack_input
from judge.matches.frames import Viewing
from judge.matches.replays import Replay
from judge.matches.values import SeatReport
from judge.text.words import number


class MoveStep(Struct, omit_defaults=True):
    seat: int | None  # from 1. Without its referee, a game folder's replay does not say whose a move is
    number: int  # among that seat's answers, as `judge reproduce` counts them
    move: Any | UnsetType = UNSET
    fault: str = ""
    log: str = ""  # with the fault's detail and the bot's note, in its owner's copy


class FrameStep(Struct, omit_defaults=True):
    caption: str = ""
    picture: str = ""


class ReplayText(Struct):
    game: str
    names: Sequence[str]
    scores: Sequence[float]
    ranks: Sequence[int]
    steps: list[MoveStep | FrameStep]

    def lines(self) -> Iterator[str]:
        yield f"{self.game}: {' v '.join(self.names)}\n"
        for step in self.steps:
            if isinstance(step, MoveStep):
                yield self._line_of(step)
                if step.log:
                    yield indent(step.log.rstrip("\n"), "    | ", lambda line: True)
            else:
                yield from filter(None, [step.caption, step.picture and f"{step.picture}\n"])
        yield ""
        for seat, (name, score) in enumerate(zip(self.names, self.scores, strict=False)):
            rank = f", rank {self.ranks[seat]}" if seat < len(self.ranks) else ""
            yield f"Seat {seat + 1}, {name}: score {number(score)}{rank}"

    def _line_of(self, step: MoveStep) -> str:
        what = f"fault ({step.fault})" if step.fault else json.dumps(step.move, ensure_ascii=False)
        if step.seat is None:
            return f"Move {step.number}: {what}"
        return f"Seat {step.seat} ({self.names[step.seat - 1]}), move {step.number}: {what}"


def text_of_replay(replay: Replay) -> ReplayText:
    seats = len(replay.match.programs)
    names = replay.names if len(replay.names) == seats else [f"Seat {seat + 1}" for seat in range(seats)]
    view: Viewing
    if replay.shown:
        view = replays.watch(replay) if replay.shown.frames else Viewing("all")
        moves = _moves_in_inputs(replay)
    else:
        view = replayer = replays.Replayer(replay, watched=True)
        moves = _moves_by_the_rules(replayer)
        if (replayer.game.folder / "viewer.js").exists():  # a string is then a code for that viewer
            view.frames = [None if isinstance(each, str) else each for each in view.frames]
    _add_logs(moves, replay.reports)
    steps = _in_order(deque(moves), view, names)
    if replay.shown and replay.moves and not any(isinstance(step, FrameStep) for step in steps):
        steps = [_step(None, index + 1, _answer_at(replay, index)) for index in range(len(replay.moves))]
    return ReplayText(replay.match.game, names, replay.scores, replay.ranks, steps)


def text_of_foreign_replay(data: dict[str, Any]) -> ReplayText:
    """A replay from a game's original engine has frames, and no moves."""
    names = data["names"]
    steps = [_read_frame(each, names) or FrameStep(json.dumps(each)) for each in data["frames"]]
    return ReplayText(data["game"], names, data["scores"], data.get("ranks", ()), [*steps])


def _step(seat: int | None, count: int, answer: Any) -> MoveStep:
    if isinstance(answer, Fault):
        return MoveStep(seat, count, fault=answer.verdict)
    return MoveStep(seat, count, answer)


def _answer_at(replay: Replay, index: int) -> Any:
    return Fault(replay.faults[index]) if index in replay.faults else replay.moves[index]


def _moves_by_the_rules(replayer: replays.Replayer) -> list[MoveStep]:
    counts = [0] * replayer.seats
    moves = []
    for ask, _, answer in replayer.questions():
        counts[ask.seat] += 1
        moves.append(_step(ask.seat + 1, counts[ask.seat], answer))
    return moves


def _moves_in_inputs(replay: Replay) -> list[MoveStep]:
    """The moves of the seats whose input is in a copy."""
    moves = []
    for seat in range(len(replay.match.programs)):
        exchanges = unpack_input(replay.input_of(seat)).exchanges if replay.input_of(seat) else []
        for count, each in enumerate(exchanges, 1):
            moves.append(_step(seat + 1, count, Fault(each.fault) if each.fault else _decoded(each.move)))
    return sorted(moves, key=lambda step: step.number)


def _decoded(move: bytes) -> Any:
    try:
        return msgspec.json.decode(move)
    except (ValueError, RecursionError):
        return move.decode(errors="replace")


def _add_logs(moves: Sequence[MoveStep], reports: dict[int, SeatReport]) -> None:
    steps = {(step.seat, step.number): step for step in moves}
    for seat, report in reports.items():
        faults = [(each.move, each.detail) for each in report.faults]
        for move, text in [*report.log_parts, *report.notes.items(), *faults]:
            if step := steps.get((seat + 1, max(move, 1))):
                step.log += text.rstrip("\n") + "\n"


def _in_order(moves: deque[MoveStep], view: Viewing, names: Sequence[str]) -> list[MoveStep | FrameStep]:
    """Puts each frame after the moves that had been made when it was shown."""
    steps: list[MoveStep | FrameStep] = []
    for frame, answered in zip(view.frames, view.answered, strict=True):
        made = dict(enumerate(answered, 1))
        while moves and moves[0].number <= made.get(moves[0].seat or 0, 0):
            steps.append(moves.popleft())
        if step := _read_frame(frame, names):
            steps.append(step)
    return [*steps, *moves]


def _read_frame(frame: Any, names: Sequence[str]) -> FrameStep | None:
    caption, picture = frame_as_text(frame, names)
    return FrameStep(caption, picture) if caption or picture else None
