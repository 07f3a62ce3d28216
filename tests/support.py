"""Short ways to play a match and to run a command."""

import json
import subprocess
import sys
from pathlib import Path

from games import load_game
from judge.bots import read_argument, read_upload
from judge.matches.values import Match
from judge.validation import game_settings

JUDGE = [sys.executable, "-P", "-m", "judge"]


def make_match(workshop, game_name, bots, seed=1, **settings):
    """A bot is a path, a BOT argument such as "house:random", or a (file name, source text) pair."""
    game = load_game(game_name)
    sources = [
        read_upload(game, bot[0], bot[1] if isinstance(bot[1], bytes) else bot[1].encode())
        if isinstance(bot, tuple)
        else read_argument(game, str(bot))[1]
        for bot in bots
    ]
    programs = tuple(map(workshop.keep, sources))
    return Match(game.name, game.rules_version, game_settings(game, settings, Path()), programs, seed)


def play(arena, game_name, *bots, seed=1, **settings):
    return arena.play_one(make_match(arena.workshop, game_name, bots, seed, **settings))


def verdicts(result, seat=0):
    return [fault.verdict for fault in result.seats[seat].faults]


def judge(*arguments, status=0, **options):
    done = subprocess.run(
        [*JUDGE, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or status == 0
    return done


def judge_json(*arguments, **options):
    return json.loads(judge(*arguments, "--json", **options).stdout)
