"""Makes the files of a new format: `python -m tests.released.make NAME`. Released ones never change."""

import io
import json
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from games import game_names, load_game
from judge.matches.arena import Arena
from judge.matches.replays import unpack
from judge.plugins import scaffold
from judge.store import backups
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from tests.judge.courses.helpers import DESK, email, import_list, invitation
from tests.support import judge, play
from tests.world import World, charges_to, house

FOLDER = Path(__file__).parent
SPIELS = ["openspiel.connect_four", "openspiel.backgammon"]  # all of them share one adapter


def _contests(world):
    """One that is over, and one that is open."""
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


def _holds_at(pot):
    return f'function think(pot) {{ return pot >= {pot} ? "hold" : "roll"; }}\n'


def _course(world, scratch):
    """A class in teams on an uploaded game, to its end. Returns words that its pages show."""
    desk = world.organizer
    scaffold.write_folder("dice", scratch / "dice", "python")
    packed = Path(shutil.make_archive(scratch / "dice", "zip", scratch, "dice"))
    desk.do("/desk/games", file=(io.BytesIO(packed.read_bytes()), packed.name))
    world.settle()  # its check
    text = """
        slug = "cup"
        game = "dice"
        access = "roster"
        team_size = 2
        closes = "2026-04-20"
        settings = { turns = 3 }
        stages = [{ format = "swiss", rounds = 3, advance = 3 }, { format = "double_elimination" }]
    """
    desk.do("/desk/import", file=(io.BytesIO(text.encode()), "cup.toml"))
    names = ("ann", "bob", "하늘", "dee", "eve", "fay")
    import_list(world, "email,id\n" + "".join(f"{email(world, name)},0{n}\n" for n, name in enumerate(names)))
    desk.do(f"{DESK}/assistants", email=email(world, "tutor"))
    desk.do("/desk/name", name="Night & Code")
    desk.do(f"{DESK}/accent", accent="#ffee00")
    Image.new("RGB", (40, 20), "teal").save(picture := io.BytesIO(), "PNG")
    desk.do(f"{DESK}/pictures", file=(io.BytesIO(picture.getvalue()), "plan.png"))
    desk.do(f"{DESK}/chats", url="json://127.0.0.1:9/hall")
    world.person("bob").do(invitation(world.person("ann"), name="Red"))
    staff = desk.submit(_holds_at(20))
    world.enter(bob=_holds_at(18), 하늘=_holds_at(5), dee=_holds_at(40), eve=_holds_at(12))
    world.settle()
    desk.do(f"{DESK}/uploads/{staff}/baseline", name="Staff")
    desk.do(f"{DESK}/entrants/{world.person('eve').entrant().id}/disqualify", reason="Copied.")
    desk.do(f"{DESK}/extensions", email=email(world, "fay"), until="2026-04-22T12:00")
    world.settle("2026-04-21 12:00")
    world.enter(fay=_holds_at(25))
    world.settle("2026-04-23 12:00")
    desk.do(f"{DESK}/stages/1/start")
    world.settle()
    desk.do(f"{DESK}/stages/1/reveal")
    return {
        "/contests/cup/leaderboard": ["Night & Code", "Red"],
        "/contests/cup/rules": ["Dice"],
        f"{DESK}/event": ["plan.png", "JSON"],
        f"{DESK}/audit": ["Copied.", "Extended the deadline of fay"],
        f"{DESK}/course": [email(world, "tutor"), email(world, "dee")],
    }


def make(folder, scratch):
    (folder / "data").mkdir(parents=True)
    setup = Setup(str(scratch))
    with LocalExecutor(setup) as executor:
        world = World(scratch / "data", executor)
        _contests(world)
        pages = _course(world, scratch)
        world.enter("snakes", bob=house("random", "snake"))  # which is still to be checked
        boards = world.stranger.api("/contests/cup/standings").json["boards"]
        paths = [f"/api/v1/contests/cup/standings?board={name}" for name in boards]
        paths += ["/api/v1/contests/cup", f"{DESK}/grades.json"]
        answers = {path: world.organizer.get(path).json for path in paths}
        backups.back_up(world.db, folder / "data/judge.db", False)
    judge("export", "spring", folder / "archive.zip", "--sources", "--data", world.folder)
    judge("export", "cup", folder / "course.zip", "--sources", "--data", world.folder)
    facts = {
        "organizer": {"email": world.organizer.user.email, "answers": answers, "pages": pages},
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
        for game in map(load_game, [name for name in game_names() if "." not in name] + SPIELS):
            result = play(arena, game.name, *["house:random"] * game.usual_seats, **game.trial_settings)
            replay = unpack(result.replay).copy_for(list("ABCDEF"[: game.usual_seats]), {0: result.seats[0]})
            (folder / f"{game.name}.replay").write_bytes(replay.pack())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        make(FOLDER / sys.argv[1], Path(name))
