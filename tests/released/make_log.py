"""Makes a data folder with a varied audit log and a frozen wall: `python -m tests.released.make_log NAME`.

It ran in a checkout of format 2, whose log was sentences and whose freeze was the wall's alone.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import pytest

from judge.store import backups
from tests.judge.courses.helpers import DESK, import_list
from tests.stand_ins import QuickWorld, install_game, says

FOLDER = Path(__file__).parent / "log"


def _contest(world):
    def desk(path, **fields):
        world.now += 1
        world.organizer.do(f"{DESK}/{path}", **fields)

    world.add_contest(publish="live", replays="public", team_size=2, closes="2027-04-20")
    zed = world.person("Zebulon")
    world.enter(Zebulon=says(9, "by Zebulon"), bob=says(5), cy=says(1))
    own = f"entrants/{zed.entrant().id}"
    import_list(world, "email,name\nlisted@example.org,Lis Ted")
    desk(f"entrants/{world.person('bob').entrant().id}/add", email="listed@example.org")
    desk(f"{own}/disqualify", reason="A mistake. Sorry.")
    zed.do("/contests/cup/name", name="Quixote to win")
    desk(f"{own}/reinstate", reason="It was one.")
    desk("extensions", email=zed.user.email, until="2027-04-22")
    desk(f"{own}/name", name="Windmill")
    desk(f"{own}/name", name="Sancho")
    world.organizer.do(f"/desk/accounts/{zed.user.id}/password")
    world.settle()
    desk("wall/freeze")


def main(name):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        install_game(patch)
        _contest(world := QuickWorld(Path(folder, "data")))
        facts = {
            "now": world.now,
            "log": world.db.rows("SELECT at, actor, slug, text FROM audit ORDER BY id DESC").fetchall(),
            "wall": world.stranger.api("/contests/cup/wall").json,
        }
        backups.back_up(world.db, Path(folder, "copy.db"), False)
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / f"{name}.db.gz").write_bytes(gzip.compress(Path(folder, "copy.db").read_bytes(), mtime=0))
        (FOLDER / f"{name}.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
