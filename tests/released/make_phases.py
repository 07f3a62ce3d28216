"""Makes a data folder with a contest in every phase: `python -m tests.released.make_phases NAME`.

Run it in a checkout of the release whose format NAME is. Beside the folder it records what that release
shows of each contest, and each further step of its show.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from judge.store import backups
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from tests.world import World, always, charges_to, house

FOLDER = Path(__file__).parent / "phases"
NOW = "2026-04-16 12:00"
LEAGUE, KNOCKOUT = {"format": "league", "legs": 1}, {"format": "knockout", "best_of": [3]}
CUP = [LEAGUE | {"advance": 4}, KNOCKOUT]


def _contests(world):
    def desk(slug, path, **fields):
        world.now += 1
        world.organizer.do(f"/contests/{slug}/desk/{path}", **fields)

    def rule(slug, name, ruling):
        desk(slug, f"entrants/{world.person(name).entrant(slug).id}/{ruling}", reason="Because.")

    def begin(slug, stages, size=5, is_closed=True, **values):
        world.add_contest(slug=slug, stages=stages, settings={"rounds": 1}, **values)
        world.enter(slug, **{f"bot{mp}": charges_to(mp) for mp in range(size)})
        world.close(slug) if is_closed else world.settle()

    def draw(slug):
        begin(slug, CUP)
        desk(slug, "stages/1/start")
        world.settle()

    def steps(slug, *moves):
        return [world.step(move, slug) for move in moves][-1]

    world.set_time("2026-04-13 08:00")
    begin("daily", CUP, is_closed=False, closes="2026-04-30")
    begin("live", CUP, is_closed=False, publish="live")
    for ruling in ("withdraw", "disqualify", "reinstate"):
        rule("live", "bot1", ruling)
    begin("rejudging", CUP, is_closed=False, publish="live")
    desk("rejudging", "rejudge/start")
    begin("told", CUP)
    desk("told", "tell")
    begin("reopened", CUP)
    world.organizer.confirm(world.organizer.press("/contests/reopened/desk/edit", closes="2026-04-30T00:00"))
    begin("second-round", [LEAGUE | {"advance": 3}, LEAGUE | {"open_days": 9}], publish="live")
    desk("second-round", "stages/0/reveal")

    draw("drawn")
    rule("drawn", world.hidden_standings("drawn")[0]["name"], "disqualify")
    draw("mid-tie")
    bracket = steps("mid-tie", "next", "next", "next")["bracket"]
    rule("mid-tie", bracket[1]["sides"][0], "withdraw")
    draw("gone-back")
    steps("gone-back", *["skip"] * 5, "back", "back")
    begin("places", [LEAGUE], size=13)
    steps("places", *["next"] * 5)
    draw("podium")
    while world.step("skip", "podium")["kind"] != "podium":
        pass
    begin("revealed", [KNOCKOUT])
    desk("revealed", "stages/0/reveal")

    begin("swiss", [{"format": "swiss", "rounds": 3}], is_closed=False, publish="live")
    rule("swiss", "bot3", "disqualify")
    begin(
        "double", [{"format": "swiss", "rounds": 2, "advance": 5}, {"format": "double_elimination"}], size=6
    )
    desk("double", "stages/1/start")
    world.settle()
    steps("double", *["skip"] * 7)

    tables = {"format": "tables", "games": 2, "open_games": 1}
    world.add_contest(slug="tables", game="monopoly", settings={"deals": 1}, stages=[tables])
    world.enter("tables", bot0=house("random", "monopoly"), bot1=house("eager", "monopoly"))
    world.close("tables")
    steps("tables", "next")
    begin("ruling-pending", CUP)
    begin("unchecked", CUP, is_closed=False)
    begin("unplayed", CUP)
    begin("cheat-pending", [LEAGUE])
    world.settle(NOW)
    desk("unplayed", "stages/1/start")
    rule("unplayed", world.hidden_standings("unplayed")[0]["name"], "disqualify")
    steps("cheat-pending", "next")
    rule("cheat-pending", world.hidden_standings("cheat-pending")[0]["name"], "disqualify")
    rule("ruling-pending", "bot2", "disqualify")
    world.enter("unchecked", latecomer=always("block"))
    desk("unchecked", "close")


def seen_of(world, slug):
    """What the public, the organizer and one entrant see of a contest."""
    api = f"/contests/{slug}"
    boards = world.stranger.api(f"{api}/standings").json["boards"]
    entry = world.person("bot1").api(f"{api}/entry").json
    return {
        "contest": world.stranger.api(api).json,
        "boards": {name: world.standings(slug, name) for name in boards},
        "details": {
            name: world.stranger.api(f"{api}/standings/details?board={name}").json for name in boards
        },
        "show": world.show(slug),
        "hidden": world.hidden_standings(slug),
        "entry": {"state": entry["state"], "is_finalist": entry["finalist_notice"] == "through"},
    }


def rest_of_show(world, slug):
    views = []
    while world.organizer.post(f"/contests/{slug}/show/remote", move="next").status_code == 200:
        views.append({key: value for key, value in world.show(slug).items() if key != "at"})
        if views[-1]["kind"] == "podium":
            break
    return views


def make(name, scratch):
    with LocalExecutor(Setup(str(scratch))) as executor:
        world = World(scratch / "data", executor)
        _contests(world)
        backups.back_up(world.db, scratch / "copy.db", False)
        world.now += 60
        world.settle()
        slugs = [each["slug"] for each in world.stranger.api("/contests").json["contests"]]
        facts = {
            "now": world.now,
            "emails": {who: world.person(who).user.email for who in ("organizer", "bot1")},
            "seen": {slug: seen_of(world, slug) for slug in slugs},
            "shows": {slug: rest_of_show(world, slug) for slug in slugs},
        }
    FOLDER.mkdir(exist_ok=True)
    for suffix, data in (("db", (scratch / "copy.db").read_bytes()), ("json", json.dumps(facts).encode())):
        (FOLDER / f"{name}.{suffix}.gz").write_bytes(gzip.compress(data, mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(sys.argv[1], Path(folder))
