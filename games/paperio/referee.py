"""Plays a game: whoever is centred on a cell is asked, and then a tick passes."""

from typing import Annotated, Any

from msgspec import Meta

from games import FROM_JSON_FILE, Fault, Memory, Outcome, Prompt, Referee, Seconds, Settings, Table, about
from games.paperio import protocol, spawning
from games.paperio.board import centre
from games.paperio.frames import Camera, Figure
from games.paperio.rules import World
from games.paperio.spawning import Spawn

Spawns = Annotated[tuple[Spawn, ...], Meta(max_length=5000)]


class PaperioSettings(Settings, frozen=True, kw_only=True):
    memory_mb: Memory = 512
    ticks: Annotated[
        int, Meta(ge=2, le=20_000), about("The tick limit; the last tick played is one less")
    ] = 2500
    tick_s: Annotated[Seconds, about("CPU seconds for one answer")] = 9.0
    game_s: Annotated[Seconds, about("CPU seconds for all answers of a game")] = 200.0
    bonus_one_in: Annotated[int, Meta(ge=1, le=10**9), about("A bonus appears on one tick in so many")] = 500
    bonuses: Annotated[
        Spawns | None, FROM_JSON_FILE, about("A JSON list of spawns, in place of random ones")
    ] = None


def referee(table: Table[PaperioSettings]) -> Referee:
    settings = table.settings
    world = World(table.seats)
    listed = settings.bonuses
    spawn = (
        spawning.by_chance(table.seed, settings.bonus_one_in)
        if listed is None
        else spawning.as_listed(listed)
    )
    budget_s = min(settings.game_s, settings.match_s or settings.game_s)
    cut_off: dict[int, str] = {}  # the verdict, by seat
    camera = Camera()

    def prompt(seat: int, messages: protocol.TickMessages | None) -> Prompt:
        return Prompt(
            seat=seat,
            text=messages.to(seat, budget_s - table.used_s(seat)) if messages else b"",
            parse=protocol.parse_answer,
            check=protocol.check_command,
            limit_s=settings.tick_s,
            budget_s=budget_s,
        )

    for seat in range(table.seats):
        table.tell(seat, protocol.START_GAME)
    if table.watched:
        table.show(_frame(camera, world, {}))
    while world.alive and world.tick < settings.ticks:
        failed = {}
        if asked := [player for player in world.centred if player.seat not in cut_off]:
            messages = protocol.TickMessages(world) if table.live else None
            answers = yield [prompt(player.seat, messages) for player in asked]
            for player, answer in zip(asked, answers, strict=True):
                if isinstance(answer, Fault):
                    cut_off[player.seat] = failed[player.seat] = answer.verdict
                else:
                    player.steer(answer)
        world.play_tick(spawn)
        if table.watched:
            table.show(_frame(camera, world, failed))
    for player in world.alive:
        if player.seat not in cut_off:
            table.tell(player.seat, protocol.END_GAME)
    return Outcome([player.score for player in world.everyone])


def _frame(camera: Camera, world: World, failed: dict[int, str]) -> dict[str, Any]:
    return camera.frame(
        [
            None
            if each.causes
            else Figure(each.x, each.y, each.score, len(each.trail), each.effects, each.land)
            for each in world.everyone
        ],
        bonuses=[(bonus.type, *centre(bonus.cell)) for bonus in world.bonuses],
        deaths=[(each.seat, *cause) for each in world.died for cause in each.causes.items()],
        saws=[(each.seat, each.x, each.y, each.direction) for each in world.sawed],
        faults=list(failed.items()),
    )
