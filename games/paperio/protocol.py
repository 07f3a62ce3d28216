"""The official messages, written byte for byte as the official engine wrote them, and bots' answers."""

import json
from functools import lru_cache

from games import InvalidMove, Move, Reply
from games.paperio.board import DIRECTIONS, ROW, SIZE, WIDTH, cells_in, centre
from games.paperio.rules import SPEED, Player, World

NOTE_CHARS = 200

_BOARD = {"x_cells_count": SIZE, "y_cells_count": SIZE, "speed": SPEED, "width": WIDTH}
START_GAME = json.dumps({"type": "start_game", "params": _BOARD}).encode() + b"\n"
END_GAME = b'{"type": "end_game", "params": {}}\n'

_CENTRES = [b"[%d, %d]" % centre(cell) for cell in range(SIZE * ROW)]
_DIRECTIONS = {name: json.dumps(name).encode() for name in (*DIRECTIONS, None)}
_WHOLE_ROW = (1 << SIZE) - 1


@lru_cache(maxsize=4096)
def _row_text(row: int, cells: int) -> bytes:
    return b", ".join([_CENTRES[row * ROW + column] for column in cells_in(cells)])


@lru_cache(maxsize=16)
def _land_text(land: int) -> bytes:
    rows = ((row, land >> row * ROW & _WHOLE_ROW) for row in range(SIZE))
    return b", ".join([_row_text(row, cells) for row, cells in rows if cells])


def _player_text(player: Player) -> bytes:
    effects = b", ".join(
        [b'{"type": "%b", "ticks": %d}' % (type.encode(), count) for type, count in player.effects]
    )
    return (
        b'{"score": %d, "direction": %b, "territory": [%b],'
        b' "lines": [%b], "position": [%d, %d], "bonuses": [%b]}'
    ) % (
        player.score,
        _DIRECTIONS[player.direction],
        _land_text(player.land),
        b", ".join([_CENTRES[cell] for cell in player.trail]),
        player.x,
        player.y,
        effects,
    )


class TickMessages:
    """One tick's state, encoded once for all who are asked."""

    def __init__(self, world: World) -> None:
        self._players = {player.seat: _player_text(player) for player in world.alive}
        bonuses = b", ".join(
            b'{"type": "%b", "position": %b, "active_ticks": %d}' % (type.encode(), _CENTRES[cell], duration)
            for type, cell, duration in world.bonuses
        )
        self._rest = b'"bonuses": [%b], "tick_num": %d' % (bonuses, world.tick)

    def to(self, seat: int, left_s: float) -> bytes:
        others = [b'"%d": %b, ' % (other + 1, text) for other, text in self._players.items() if other != seat]
        return b'{"type": "tick", "params": {"players": {%b"i": %b}, %b}, "time_left": %d}\n' % (
            b"".join(others),
            self._players[seat],
            self._rest,
            max(round(1000 * left_s), 0),
        )


def parse_answer(line: bytes) -> Reply:
    try:
        answer = json.loads(line.decode())
    except (ValueError, RecursionError):
        quoted = line.decode(errors="replace").strip()[:NOTE_CHARS]
        return Reply(
            None, is_move=False, complaint=f"It printed {quoted!r}, which is not JSON and used up an answer."
        )
    if not answer:
        return Reply(None, "It gave no command.", is_move=False)
    if not isinstance(answer, dict):
        raise InvalidMove(
            f'It printed {line.decode().strip()!r:.200}, but an answer is an object: {{"command": "up"}}.'
        )
    notes = []
    for key in ("debug", "error"):
        if value := answer.get(key):
            if not isinstance(value, str | list):
                raise InvalidMove(f"The {key} of an answer must be text, not {value!r:.200}.")
            notes.append(str(value[:NOTE_CHARS])[:NOTE_CHARS])
    command = answer.get("command")
    if isinstance(command, str) and command in DIRECTIONS:
        return Reply(command, " ".join(notes))
    if command:
        notes.insert(0, f"The command {command!r:.50} was ignored: it is none of left, right, up and down.")
    return Reply(None, " ".join(notes), is_move=False)


def check_command(move: Move) -> None:
    if move not in (None, *DIRECTIONS):
        raise InvalidMove(f"{move!r:.80} is not a command.")


def sample_input() -> str:
    """Two players who each draw a small square."""
    world = World(2)
    lines = [START_GAME]
    for command in ("up", "up", "left", "left", "down", "down", "right", "right"):
        lines.append(TickMessages(world).to(0, 200))
        for player in world.centred:
            player.steer(command)
        for _ in range(WIDTH // SPEED):
            world.play_tick(lambda world: None)
    return b"".join(lines).decode()
