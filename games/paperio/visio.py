"""Reads the official engine's `visio.gz` replays, for our viewer."""

from collections import defaultdict
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from games.paperio.board import SIZE, WIDTH, cell_at, set_of
from games.paperio.frames import Camera, Figure

_CAUSES = {
    "faced the border": "wall",
    "line crossed by other player": "tail_cut",
    "faced with other player": "head_on",
    "has no territory": "no_territory",
    "eaten by other player": "enclosed",
    "killed by saw": "saw",
}

Unit = Annotated[int, Meta(ge=0, lt=SIZE * WIDTH)]
Id = Annotated[int, Meta(ge=1, le=6)]


class _Effect(Struct):
    type: Literal["n", "s", "saw"]
    ticks: int = 0


class _Bonus(Struct):
    type: Literal["n", "s", "saw"]
    position: tuple[Unit, Unit]


class _Player(Struct):
    score: int
    territory: list[tuple[Unit, Unit]]
    lines: list[tuple[int, int]]
    position: tuple[int, int]
    direction: Literal["left", "right", "up", "down"] | None = None
    bonuses: list[_Effect] = []


class _Party(Struct):
    id: Id


class _Event(Struct):
    tick_num: int
    event: str
    player: _Party
    other: _Party | None = None


class _Record(Struct):
    type: str
    players: dict[Id, _Player] = {}
    bonuses: list[_Bonus] = []
    events: list[_Event] = []
    scores: dict[str, int] = {}


class _Visio(Struct):
    config: dict[Id, str | int]
    visio_info: Annotated[list[_Record], Meta(min_length=2)]


def read_visio(document: Any) -> dict[str, Any] | None:
    try:
        visio = msgspec.convert(document, _Visio, str_keys=True)
    except msgspec.ValidationError:
        return None
    ticks = [record for record in visio.visio_info if record.type == "tick"]
    end = visio.visio_info[-1]
    if not ticks or not ticks[0].players:
        return None
    ids = range(1, max(max(record.players, default=0) for record in ticks) + 1)
    deaths = defaultdict(list)
    for event in end.events:
        cause = "self_cut" if event.other == event.player else _CAUSES.get(event.event)
        if cause and event.player.id in ids:
            deaths[event.tick_num].append((event.player.id - 1, cause, event.other and event.other.id - 1))
    camera = Camera()
    frames = [
        camera.frame(
            [_figure(record.players[id]) if id in record.players else None for id in ids],
            bonuses=[(bonus.type, *bonus.position) for bonus in record.bonuses],
            deaths=deaths[played],
            saws=_saws(record, ticks[max(played - 1, 0)]),
        )
        for played, record in enumerate(ticks)
    ]
    names = [str(visio.config.get(id, id)) for id in ids]
    scores = [end.scores.get(name, 0) for name in names]
    # The state after the last tick was not recorded, but its deaths and scores were.
    gone = {seat for seat, _, _ in deaths[len(ticks)]}
    last = [
        None if not each or seat in gone else (*each[:2], scores[seat] or each[2], *each[3:])
        for seat, each in enumerate(frames[-1]["players"])
    ]
    frames.append({"players": last, "deaths": deaths[len(ticks)]})
    return {"names": names, "scores": scores, "settings": {"ticks": len(frames)}, "frames": frames}


def _figure(player: _Player) -> Figure:
    land = set_of(cell_at(x // WIDTH, y // WIDTH) for x, y in player.territory)
    effects = [(each.type, each.ticks) for each in player.bonuses]
    return Figure(*player.position, player.score, len(player.lines), effects, land)


def _saws(record: _Record, before: _Record) -> list[tuple[int, int, int, str | None]]:
    """A record has the direction after the next command, so the saw's is in the one before."""
    return [
        (id - 1, *player.position, before.players[id].direction)
        for id, player in record.players.items()
        if id in before.players and any(each.type == "saw" for each in player.bonuses)
    ]
