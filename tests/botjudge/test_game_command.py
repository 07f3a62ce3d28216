"""judge game, with a server and without one."""

import random
import shutil
import signal
import subprocess
import zipfile
from functools import partial
from pathlib import Path

from judge.matches.folders.bundles import GAME_MB
from judge.store import Database, uploads
from tests.games.test_game_folders import HEAD, HIGHER, folder_of
from tests.server import wait_for
from tests.submissions.test_uploads import zipped
from tests.support import JUDGE, judge, judge_json

LOWER = HIGHER.replace("scores=moves", "scores=[-each for each in moves]")


def stored(data):
    """The blobs of a data folder, and what its cache has of games."""
    folders = ("games", "sources", "builds", "game-libraries")
    cached = {f"{name}/{path.name}" for name in folders for path in (data / "cache" / name).glob("*")}
    return cached | {digest for (digest,) in Database(data).rows("SELECT digest FROM blobs")}


def test_without_a_server_it_checks_the_game_itself_and_asks_only_for_a_contest_under_way(tmp_path):
    data = ("--data", tmp_path / "data")
    folder = folder_of(tmp_path, **{"referee.py": "def ("})
    (file := tmp_path / "cup.toml").write_text('slug = "cup"\ngame = "./duel"')
    assert "SyntaxError" in judge("contest", "add", file, *data, status=2).stderr
    assert judge_json("contest", "list", *data)["contests"] == []
    refused = judge("game", "add", folder, *data, status=2)
    assert (
        "FAILED  Its programs build." in refused.stdout and "version 1 of duel is refused" in refused.stderr
    )

    folder_of(tmp_path, **{"referee.py": HIGHER})
    packed = shutil.make_archive(tmp_path / "duel", "gztar", folder)
    assert judge("game", "add", packed, *data).stdout.endswith("Version 2 of duel is in use.\n")
    assert "in use already" in judge("game", "add", folder, *data).stdout
    judge("contest", "add", file, *data)

    folder_of(tmp_path, **{"referee.py": LOWER})
    asked = judge("game", "add", folder, *data, status=2)
    assert "cup: It is played by version 3 from now on." in asked.stdout and "--yes" in asked.stderr
    judge("game", "add", folder, *data, input="n\n", status=1)
    assert judge_json("game", "list", *data)["games"][0]["version"] == 2
    assert judge_json("game", "add", folder, "--yes", *data)["in_use"]
    assert "cup plays it" in judge("game", "list", "duel", *data).stdout
    assert "use it: cup." in judge("game", "remove", "duel", "--yes", *data, status=2).stderr
    assert "Did you mean 'duel'" in judge("game", "remove", "dual", *data, status=2).stderr


def test_removing_a_game_leaves_what_another_shares_and_nothing_else(tmp_path):
    def add(name):
        files = {
            "game.toml": HEAD.replace("duel", name) + 'libraries = "own"',
            "own/cards.py": "",
            "referee.py": HIGHER,
        }
        judge("game", "add", folder_of(tmp_path, **files), "--data", data)
        return stored(data)

    data = tmp_path / "data"
    with_one = add("first")
    assert add("second") > with_one
    judge("game", "remove", "second", "--dry-run", "--data", data)
    assert stored(data) > with_one
    judge("game", "remove", "second", "--yes", "--data", data)
    assert stored(data) == with_one
    judge("game", "remove", "first", "--version", 1, "--data", data, input="y\n")
    assert judge_json("game", "list", "--data", data) == {"games": []}
    stand_ins = [
        path.name for path in data.glob("cache/sources/*") if b"raise SystemExit" in path.read_bytes()
    ]
    assert all(any(name[:16] in each for name in stand_ins) for each in stored(data))


def test_a_game_of_the_largest_size_goes_through_a_server_and_into_a_backup(server, tmp_path):
    library = random.Random(1).randbytes((GAME_MB << 20) - 2000)
    files = {
        "game.toml": f'{HEAD}libraries = "own"'.encode(),
        "referee.py": HIGHER.encode(),
        "own/a": library,
    }
    token = server.add_user("boss", is_organizer=True)["token"]
    status, answer = server.post_file("/api/v1/games", token, "duel.zip", zipped(files))
    assert status == 201, answer
    small = folder_of(tmp_path, **{"game.toml": HEAD.replace("duel", "small"), "referee.py": HIGHER})
    assert judge_json("game", "add", small, "--data", server.data)["in_use"]
    wait_for(lambda: server.request("/api/v1/games/duel", token)[1]["version"])
    judge("backup", tmp_path / "backup.db", "--data", server.data)
    judge("restore", tmp_path / "backup.db", "--data", tmp_path / "restored")
    restored = uploads.find_game(Database(tmp_path / "restored"), "duel")
    with restored.bundle.attachments["own"].open() as file:
        assert zipfile.ZipFile(file).read("a") == library
    shutil.rmtree(tmp_path / "restored")  # or each run of the tests would leave a gigabyte
    (tmp_path / "backup.db").unlink()
    judge("game", "remove", "duel", "--yes", "--data", server.data)


def interrupted(*arguments, after, cwd):
    """All that a command prints once it gets Ctrl-C, after a line with the given words."""
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [*JUDGE, *arguments], cwd=cwd, text=True, preexec_fn=heed_ctrl_c, **pipes
    ) as process:
        next(line for line in process.stdout if after in line)
        process.send_signal(signal.SIGINT)
        return process.stdout.read()


def test_ctrl_c_during_a_check_says_that_the_version_is_stored(tmp_path):
    folder_of(tmp_path, **{"referee.py": f"import time\ntime.sleep(5)\n{HIGHER}"})
    printed = interrupted("game", "add", "duel", "--data", "data", after="Its programs build.", cwd=tmp_path)
    assert "Version 1 of duel is stored, and its check goes on once a server is running." in printed
    assert "judge game remove duel --version 1" in printed
    assert "checking" in judge("game", "list", "duel", "--data", tmp_path / "data").stdout


def test_ctrl_c_during_the_checks_of_an_imported_game_says_what_is_left(tmp_path):
    source = f"pacman:{Path(__file__).parents[1] / 'judge/importing/maze_contest'}"
    printed = interrupted("new-game", "maze", "--from", source, after="Checking it", cwd=tmp_path)
    assert (
        "maze is written, but its checks were stopped. To check it, run: judge check-game ./maze" in printed
    )
    assert (tmp_path / "maze" / "game.toml").is_file()
