"""2048."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

from games.openspiel.guide import CHANCE, Frame, Guide, NamedMove, State, Viewer
from games.referee import RuleOfThumb

Tiles: TypeAlias = list[list[int]]  # rows from the top, with 0 for an empty cell

_SIZE = 4
_DIRECTIONS = ("up", "right", "down", "left")  # by action
_ARROWS = {"left": "←", "up": "↑", "down": "↓", "right": "→"}  # a row to click, under the board


class Game2048(Guide):
    other_names = ("twenty forty-eight", "sliding tiles")
    games = 3
    house_bots = ("random", "greedy", "expert")
    rule_of_thumb = RuleOfThumb(says="Slides the way that scores the most points now", worth="move.points")
    fields: ClassVar = {
        "board": "The rows from the top, each from the left. A cell has its tile's number, or 0 for no tile",
        "score": "Your points so far in this game",
        "goal": "The tile that ends the game",
        "moves_left": "How many more moves the game may have",
        "last_move": "The `name` of your latest move. It is `null` before the first move",
        "new_tile": "The `[row, column]` of the tile that has just appeared, from 0, or `null` if none has",
    }
    move_fields: ClassVar = {
        "points": "The points that the move scores",
        "board": "The board after the move, before the new tile appears",
        "empty_cells": "How many cells of that board are empty",
    }
    example_turn = 90
    frame_ms = 200

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.board: Tiles = [[0] * _SIZE for _ in range(_SIZE)]
        self.score = 0
        # The engine's limit counts the two first tiles, and each move and its new tile.
        self.max_moves: int = (engine.get_game().max_game_length() - 2) // 2
        self.moves_left = self.max_moves
        self.last_move: str | None = None
        self.last_points = 0
        self.new_tile: tuple[int, int] | None = None

    def facts(self) -> dict[str, Any]:
        goal = self.parameters["max_tile"]
        return {**self.parameters, "max_moves": self.max_moves, "can_reach_goal": goal.bit_count() == 1}

    def follow(self, moves: Mapping[int, int]) -> None:
        ((seat, action),) = moves.items()
        if seat == CHANCE:
            cell, is_four = divmod(action, 2)
            row, column = self.new_tile = divmod(cell, _SIZE)
            self.board[row][column] = 4 if is_four else 2
        else:
            self.last_move = _DIRECTIONS[action]
            self.board, self.last_points = _slide(self.board, self.last_move)
            self.score += self.last_points
            self.moves_left -= 1
            self.new_tile = None

    def known_to(self, viewer: Viewer) -> State:
        return {
            "board": [list(row) for row in self.board],
            "score": self.score,
            "goal": self.parameters["max_tile"],
            "moves_left": self.moves_left,
            "last_move": self.last_move,
            "new_tile": list(self.new_tile) if self.new_tile else None,
        }

    def move(self, seat: int, action: int) -> NamedMove:
        direction = _DIRECTIONS[action]
        board, points = _slide(self.board, direction)
        facts = {"points": points, "board": board, "empty_cells": sum(row.count(0) for row in board)}
        return NamedMove(direction, facts, (f"{_SIZE + 1},{list(_ARROWS).index(direction)}",))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        """A move and its new tile are one frame, so the move is told when the tile appears."""
        if CHANCE not in moves or self.last_move is None:
            return ""
        if self.last_points:
            return f"{{0}} slides {self.last_move} and scores {self.last_points:,}."
        return f"{{0}} slides {self.last_move}."

    def ending(self) -> str:
        largest = max(max(row) for row in self.board)
        return f"{{0}} reaches the {largest} tile and scores {self.score:,} points."

    def picture(self, state: State) -> Frame:
        tiles = [[tile or None for tile in row] for row in state["board"]]
        return {
            "grid": [*tiles, " " * _SIZE, list(_ARROWS.values())],
            "kind": "tiles",
            "last": state["new_tile"],
            "notes": [f"{state['score']:,} points"],
        }


def _slide(board: Tiles, direction: str) -> tuple[Tiles, int]:
    """The board after a move, and the move's points."""
    is_vertical = direction in ("up", "down")
    step = 1 if direction in ("up", "left") else -1
    before = _columns(board) if is_vertical else board
    lines = []
    points = 0
    for line in before:
        tiles, line_points = _slide_to_start(line[::step])
        lines.append(tiles[::step])
        points += line_points
    return _columns(lines) if is_vertical else lines, points


def _slide_to_start(line: Sequence[int]) -> tuple[list[int], int]:
    waiting = [tile for tile in line if tile]
    tiles = []
    points = 0
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
            points += tile
        tiles.append(tile)
    return tiles + [0] * (_SIZE - len(tiles)), points


def _columns(board: Tiles) -> Tiles:
    return [list(column) for column in zip(*board, strict=True)]


GUIDE = Game2048
