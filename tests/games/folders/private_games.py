"""Game folders whose referee an entrant does not have, and bots that log all that they read."""

from tests.games.folders.support import REFEREE_START, write_files

TALKS = """import random
luck, totals = random.Random(table["seed"]), [0, 0]
say(clock={"bank_s": 5})
for seat in (0, 1):
    say(tell=seat, text=f"you are {seat}")
for turn in range(3):
    cards = [luck.randrange(10**8, 10**9) for _ in totals]
    say(show={"caption": f"Cards {cards}"}, views=VIEWS, public=PUBLIC)
    say(ask=[{"seat": seat, "text": f"card {cards[seat]}", "until": "go"} for seat in (0, 1)])
    for seat in (0, 1):
        totals[seat] += "move" in hear()
for seat in (0, 1):
    say(tell=seat, text="bye")
say(scores=totals)  # REFEREE-SECRET
"""
LOGS_ITS_CARDS = """import os, sys
for line in sys.stdin:
    sys.stderr.write(line)
    if line.startswith("card"):
        print(line.split()[1], os.environ["JUDGE_SEED"], "go", sep="\\n", flush=True)
"""

CALLS = """for turn in range(3):
    say(ask=[{"seat": 0, "args": [table["seed"] % 1000 + turn, {"é": 0.5}]}])
    hear()
say(show={"caption": "The end"})
say(scores=[1])  # REFEREE-SECRET
"""
DRIVER = """import os, runpy
agent = runpy.run_path(os.environ["JUDGE_BOT_FILE"])["agent"]
def think(number, rest): return agent(number)
"""
AGENT = "import given, shelf\ndef agent(number): return number + given.ONE + shelf.TEN\n"

TESTER = """import subprocess, sys
seed, bots = int(sys.argv[1]), sys.argv[2:]
bots = [subprocess.Popen(each, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for each in bots]
for seat, bot in enumerate(bots):
    number, score = seed % 1000 + 100 * seat, 0
    try:
        for turn in range(3):
            print(number, file=bot.stdin, flush=True)
            number = int(bot.stdout.readline())
            score += 1
    except (OSError, ValueError):
        score = -1
    print("Score =", score)
    bot.kill()
"""
DOUBLES = "while True: print(2 * int(input()), flush=True)\n"


def _game(tmp_path, manifest, files):
    own = {"game.toml": f'name = "small"\n{manifest}', "rules.md": "# Small\n"}
    return write_files(tmp_path / "small", own | files)


def talking_game(tmp_path, is_hidden=False):
    """Two seats are each told a card of their own, and answer with lines up to "go"."""
    manifest = f'seats = 2\nstyle = "program"\nhas_hidden_information = {str(is_hidden).lower()}\n'
    views = '[{"caption": f"Yours {card}"} for card in cards]' if is_hidden else "[]"
    referee = TALKS.replace("VIEWS", views).replace(
        "PUBLIC", '{"caption": "A deal"}' if is_hidden else "None"
    )
    files = {"referee.py": REFEREE_START + referee, "house/random.py": LOGS_ITS_CARDS}
    return _game(tmp_path, f'{manifest}[referee]\nsource = "referee.py"\n', files)


def driven_game(tmp_path):
    """Its bots get a driver, a module and a library."""
    manifest = """seats = 1
[referee]
source = "referee.py"
arguments = ["ARGUMENT-SECRET"]
libraries = "libraries/referee"
[bots.python]
driver = "for_bots/driver.py"
files = "for_bots/files"
libraries = "libraries/bots"
main = "main.py"
"""
    files = {
        "referee.py": REFEREE_START + CALLS,
        "license_check.py": "# REFEREE-SECRET",
        "libraries/referee/hidden.py": "# LIBRARY-SECRET",
        "house/random.py": AGENT + "# HOUSE-SECRET",
        "README.md": "README-SECRET",
        "LICENSE": "A licence",
        "viewer.js": "export function draw() {} // OWN-VIEWER",
        "starters/main.py": AGENT,
        "for_bots/driver.py": DRIVER,
        "for_bots/files/given.py": "ONE = 1",
        "libraries/bots/shelf.py": "TEN = 10",
    }
    return _game(tmp_path, manifest, files)


def game_with_tester(tmp_path, seats=1, tester=TESTER):
    """Its tester sends each bot a number, and then each answer back."""
    manifest = f"""seats = {seats}
[tester]
source = "tester.py"
arguments = ["{{seed}}", "{{bots}}"]
score = 'Score = (\\S+)'
"""
    return _game(tmp_path, manifest, {"tester.py": tester, "house/random.py": DOUBLES})


def generated_game(tmp_path):
    """Its generator writes a case, and its scorer wants that number back."""
    manifest = """seats = 1
[settings]
size = 3
[generator]
source = "generator.py"
arguments = ["{seed}", "{size}"]
[scorer]
source = "scorer.py"
arguments = ["{input}", "{output}"]
score = 'Score = (\\S+)'
"""
    files = {
        "generator.py": "import sys\nprint('case', *sys.argv[1:])",
        "scorer.py": "import sys\ncase, answer = (open(each).read() for each in sys.argv[1:])\n"
        "print('Score =', 1 if case == answer else -1)",
        "house/random.py": "print(input())",
    }
    return _game(tmp_path, manifest, files)
