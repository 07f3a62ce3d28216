"""Makes the files of a new format: `python -m tests.released.make NAME`. Released ones never change."""

import json
import sys
import tempfile
from pathlib import Path

from games import game_names, load_game
from judge.matches.arena import Arena
from judge.matches.replays import unpack
from judge.store import copies
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from tests.support import judge, play
from tests.world import World, charges_to, house

FOLDER = Path(__file__).parent


def _contests(world):
    """One that is over, and one that is open, with an upload still to be checked."""
    world.set_time("2026-04-13 08:00")
    stages = [{"format": "league", "advance": 2}, {"format": "knockout"}]
    world.add_contest(slug="spring", timezone="Asia/Seoul", settings={"rounds": 1}, stages=stages)
    old = world.enter("spring", ann=charges_to(1), bob=house("predictor"), 하늘=house("gambler"))["ann"]
    world.settle("2026-04-15 08:00")
    new = world.enter("spring", ann=charges_to(2))["ann"]
    world.settle()
    world.person("ann").do("/contests/spring/comparisons", new=new, old=old)
    world.organizer.do("/contests/spring/desk/announcements", text="Good luck")
    world.finish("spring")
    stages = [{"format": "marathon", "examples": 1, "provisional": 2, "system": 2}]
    world.add_contest(slug="snakes", game="snake", publish="live", stages=stages)
    world.enter("snakes", ann=house("spiral", "snake"))
    world.organizer.do("/labs/reversi/solves", size="4")
    world.settle()
    world.enter("snakes", bob=house("random", "snake"))


def make(folder, scratch):
    (folder / "data").mkdir(parents=True)
    setup = Setup(str(scratch))
    with LocalExecutor(setup) as executor:
        world = World(scratch / "data", executor)
        _contests(world)
        copies.back_up(world.db, folder / "data/judge.db", False)
    judge("export", "spring", folder / "archive.zip", "--sources", "--data", world.folder)
    facts = {
        "token": world.person("ann").token,
        "email": world.person("ann").user.email,
        "contest": world.stranger.api("/contests/spring").json,
        "boards": {
            name: world.standings("spring", name)
            for name in world.stranger.api("/contests/spring/standings").json["boards"]
        },
    }
    (folder / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    with Arena(setup.workshop()) as arena:
        for game in map(load_game, game_names()):
            result = play(arena, game.name, *["house:random"] * game.usual_seats, **game.trial_settings)
            replay = unpack(result.replay).copy_for(list("ABCDEF"[: game.usual_seats]), {0: result.seats[0]})
            (folder / f"{game.name}.replay").write_bytes(replay.pack())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        make(FOLDER / sys.argv[1], Path(name))
