"""Short ways to play a match and to run a command."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from games import game_names, load_game
from judge.matches.bots.admitting import read_argument, read_upload
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.matches.values import Match
from judge.text.validation import game_settings
from tests.speed import forking

JUDGE = [sys.executable, "-P", "-m", "botjudge"]
OWN_GAMES = [name for name in game_names() if not name.startswith("openspiel.")]


def make_match(workshop, game_name, bots, seed=1, **settings):
    """A bot is a path, a BOT argument such as "house:random", or a (file name, source text) pair."""
    game = load_game(game_name) if isinstance(game_name, str) else game_name
    game = game.under(values := game_settings(game, settings, Path()))
    sources = [
        read_upload(game, bot[0], bot[1] if isinstance(bot[1], bytes) else bot[1].encode())
        if isinstance(bot, tuple)
        else read_argument(game, str(bot))[1]
        for bot in bots
    ]
    programs = tuple(map(workshop.keep, sources))
    return Match.of(game, values, programs, seed)


def play(arena, game_name, *bots, seed=1, **settings):
    return arena.play_one(make_match(arena.workshop, game_name, bots, seed, **settings))


def play_folder(arena, folder, *bots, **settings):
    game = game_of(read_path(folder), arena.workshop.site.root)
    arena.workshop.keep(game.rules)
    return play(arena, game, *bots, **settings)


def verdicts(result, seat=0):
    return [fault.verdict for fault in result.seats[seat].faults]


def start_judge(*arguments, program=None, **options):
    """A process of judge's. It is a fork, unless a `program` such as JUDGE is named: see speed/forking.py."""
    start = subprocess.Popen if program else forking.start
    return start([*(program or JUDGE), *map(str, arguments)], **options)


def judge(*arguments, status=0, program=None, input=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start_judge(*arguments, program=program, text=True, **(pipes | options)) as process:
        try:
            stdout, stderr = process.communicate(input, timeout=600)
        finally:
            process.kill()
    done = subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or status == 0
    return done


def judge_json(*arguments, **options):
    return json.loads(judge(*arguments, "--json", **options).stdout)


def without_compilers(folder):
    """An environment in which a server or a worker starts sooner, having fewer languages to prove."""
    if not (tools := folder / "tools").exists():
        tools.mkdir()
        (tools / "cat").symlink_to("/bin/cat")
    return {**os.environ, "PATH": str(tools)}


def install(folder, *requirements):
    """A new environment. It borrows the dependencies of this one, but not its judge's code."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder / "bin" / "python",
        "install",
        "--quiet",
        "--no-deps",
    ]
    subprocess.run([*pip, *requirements], check=True)
    (packages / "borrowed.pth").write_text(str(sysconfig.get_path("purelib")))
    (folder / "bin" / "deno").symlink_to(Path(sys.executable).with_name("deno"))
    return folder / "bin"
