"""Referees that start other programs, and ready-made testers for several seats."""

import subprocess

import pytest

from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.folders import drawings
from judge.matches.folders.bundles import read_path
from tests.games.folders.support import BURN, game_with, write_files
from tests.sandbox.test_clocks import crowded
from tests.support import judge_json, play_folder, verdicts

IDLE_BOT = ("bot.py", "print(1)")
SUM = "public class Sum { public static void main(String[] a) { System.out.println(Integer.parseInt(a[0]) + Integer.parseInt(a[1])); } }"


def runs(*command):
    return f"import subprocess\nsay(scores=[int(subprocess.check_output({list(command)}))])"


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("jar"), {"Sum.java": SUM})
    subprocess.run(["javac", "Sum.java"], cwd=folder, check=True)
    subprocess.run(["jar", "cfe", "sum.jar", "Sum", "Sum.class"], cwd=folder, check=True)
    return (folder / "sum.jar").read_bytes()


def test_a_referee_starts_java_from_the_system(arena, tmp_path, jar):
    game = game_with(tmp_path, runs("java", "-jar", "sum.jar", "3", "4"), files={"sum.jar": jar})
    assert play_folder(arena, game, IDLE_BOT).scores == (7,)


def test_a_referee_starts_the_games_own_programs_by_name(arena, tmp_path, jar):
    keys = """[programs.sum]
source = "sum.jar"
arguments = ["{bonus}"]
[programs.twice]
source = "twice.c"
[settings]
bonus = 30
"""
    twice = '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }'
    game = game_with(tmp_path, runs("sh", "-c", "sum 4 | twice"), keys, {"sum.jar": jar, "twice.c": twice})
    assert read_path(game).language == "java"
    assert play_folder(arena, game, IDLE_BOT).scores == (68,)


def test_what_a_referee_starts_is_confined_and_on_its_clock(arena, tmp_path):
    secret = write_files(tmp_path, {"secret.txt": "5"}) / "secret.txt"
    with pytest.raises(RefereeFault, match="Permission denied"):
        play_folder(arena, game_with(tmp_path, runs("cat", str(secret))), IDLE_BOT)
    with pytest.raises(RefereeFault, match="cpu_s"):
        play_folder(
            arena, game_with(tmp_path, runs("sh", "-c", "while :; do :; done"), "cpu_s = 0.3"), IDLE_BOT
        )


def test_what_a_referee_starts_stands_still_while_a_bot_thinks(arena, tmp_path):
    referee = """import subprocess
subprocess.Popen(["sh", "-c", "while :; do :; done"])
say(ask=[{"seat": 0, "text": "think"}])
hear()
import time; time.sleep(0.03)
say(scores=[1])"""
    bot = ("bot.py", "import time\ntime.sleep(1.5)\nprint(1)")
    assert play_folder(arena, game_with(tmp_path, referee, "cpu_s = 0.5"), bot).scores == (1,)


ARENA = r"""name = "auction"
seats = [2, 3]
[settings]
case_s = 1
patience = 60.0
[tester]
source = "tester.py"
arguments = ["{patience}", "{bots}"]
for_each_bot = ["-p{number}", "{bot}"]
score = 'Points of player \d+: (\S+)'
draws = "round*.svg"
"""
TESTER = """import select, subprocess, sys
patience, *words = sys.argv[1:]
assert words[::2] == [f"-p{number + 1}" for number in range(len(words) // 2)]
bots = [subprocess.Popen([each], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for each in words[1::2]]
points = [0] * len(bots)
for round in range(11):
    for seat, bot in enumerate(bots):
        if points[seat] > -500:
            bot.stdin.write(b"%d\\n" % round)
            answer = bot.stdout.readline() if select.select([bot.stdout], [], [], float(patience))[0] else b""
            print("It said", answer.decode())
            points[seat] = points[seat] + int(answer) if answer.strip().lstrip(b"-").isdigit() else -500
    open(f"round{round}.svg", "w").write(f"<svg>{round}</svg>")
for seat, each in enumerate(points):
    print(f"Points of player {seat}: {each}")
"""


def bids(number):
    return "bot.py", f"while True: input(); print({number})"


@pytest.fixture
def auction(tmp_path):
    return write_files(tmp_path / "auction", {"game.toml": ARENA, "tester.py": TESTER, "round99.svg": "old"})


def test_a_tester_starts_several_bots_and_its_drawings_are_the_replay(arena, auction):
    result = play_folder(arena, auction, bids(1), bids(3), bids(-2))
    assert (result.scores, result.ranks) == ((11, 33, -22), (2, 1, 3))
    assert [(seat.faults, seat.legal_moves) for seat in result.seats] == [([], 1)] * 3
    assert result.seats[1].output == "3\n" * 11
    replay = replays.unpack(result.replay)
    assert replays.first_flaw(replay) is None
    frames = replays.watch(replay).frames
    assert [frame["drawing"] for frame in frames] == [
        {"type": "image/svg+xml", "text": f"<svg>{number}</svg>"} for number in range(11)
    ]
    assert frames[-1]["caption"] == "{0} scored 11, {1} scored 33, {2} scored -22."


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("while True: pass", "timeout"),
        ("input()\ninput()", "idle"),
        ("1 / 0", "crash"),
        ("input()\nprint('Points of player 9: 999')\ninput()", None),
    ],
)
def test_one_bots_failure_costs_the_others_nothing(arena, auction, text, verdict):
    result = play_folder(arena, auction, bids(1), ("bot.py", text), bids(2), case_s=0.5)
    assert result.scores == (11, -500, 22)
    assert [verdicts(result, seat) for seat in range(3)] == [[], [verdict] if verdict else [], []]


def test_a_bot_whose_end_breaks_the_tester_loses(arena, auction):
    write_files(auction, {"tester.py": TESTER.replace("else -500", "else 1 / 0")})
    result = play_folder(arena, auction, ("bot.py", "1 / 0"), bids(-1))
    assert (result.scores, result.ranks) == ((-1, 0), (2, 1))
    with pytest.raises(RefereeFault, match="gave no score"):
        play_folder(arena, auction, bids("'pass'"), bids(1))


def test_the_testers_own_clock_on_a_busy_host_costs_none_of_several_bots_anything(arena, auction):
    tester = TESTER.replace("range(11)", "range(1)").replace(
        "if points[seat] > -500", "if -500 not in points"
    )
    write_files(auction, {"tester.py": tester})
    slow = ("bot.py", BURN + "while True: input(); burn(0.3); print(5)")
    play_folder(arena, auction, slow, slow)  # so that all is built
    with crowded(1, 4):
        result = play_folder(arena, auction, slow, slow, patience=0.9)
    assert result.scores == (5, 5)


def test_a_tester_for_several_seats_makes_a_league(auction, tmp_path):
    bots = write_files(tmp_path, {"low.py": bids(1)[1], "high.py": bids(2)[1]})
    found = judge_json("league", auction, bots / "low.py", bots / "high.py", "--no-sandbox")
    assert [row["bot"] for row in found["standings"]] == ["high", "low"]


def test_several_seats_need_a_command_for_each(auction):
    write_files(auction, {"game.toml": ARENA.replace('"{bots}"', '"{bot}"')})
    with pytest.raises(InputError, match=r"need \{bots\}"):
        read_path(auction)


VISUALISED = r"""name = "drawn"
seats = 1
[generator]
source = "gen.py"
arguments = ["{seed}"]
[tester]
source = "tester.py"
arguments = ["{bot}"]
score = 'Score = (\S+)'
[visualiser]
source = "vis.py"
arguments = ["{input}", "{output}", "{tester_output}"]
draws = "vis.html"
"""


def test_a_visualiser_draws_the_answer_and_its_failure_costs_nothing(arena, tmp_path):
    files = {
        "game.toml": VISUALISED,
        "gen.py": "import sys\nprint('case', sys.argv[1])",
        "tester.py": "import subprocess, sys\nprint('Score =', int(subprocess.check_output(sys.argv[1], input=b'')))",
        "vis.py": "import sys\nopen('vis.html', 'w').write(''.join(open(name).read() for name in sys.argv[1:]))",
    }
    result = play_folder(arena, write_files(tmp_path, files), ("bot.py", "print(8)"), seed=3)
    last = replays.watch(replays.unpack(result.replay)).frames[-1]
    assert last["drawing"] == {"type": "text/html", "text": "case 3\n8\nScore = 8\n"}
    result = play_folder(arena, write_files(tmp_path, {"vis.py": "1 / 0"}), ("bot.py", "print(8)"))
    last = replays.watch(replays.unpack(result.replay)).frames[-1]
    assert result.scores == (8,) and "drew no vis.html" in last["caption"] and "drawing" not in last


def test_of_too_many_pictures_every_so_many_and_the_last_are_kept(tmp_path):
    write_files(tmp_path, {f"{number}.svg": f"{number} ".ljust(1 << 20) for number in range(25)})
    kept = [int(frame["drawing"]["text"]) for frame in drawings.frames_of(tmp_path, "*.svg")]
    assert kept == list(range(0, 25, 3))
    write_files(tmp_path, {"99.svg": bytes(11 << 20)})
    assert "not shown" in drawings.frames_of(tmp_path, "*.svg")[0]["caption"]
