"""Games that ask by `Call`, answered by programs."""

import dataclasses
import io
import json
import zipfile
import zlib

import pytest

from games import Question, RuleOfThumb, load_game
from judge.errors import InputError
from judge.matches import replays
from judge.matches.bots.admitting import read_upload
from judge.matches.bots.starters import starters_of
from sandbox import Policy, Process
from submissions import Wiring
from tests.support import judge, judge_json, play, verdicts

GAME = load_game("duragonball").under({"stateful": True})
BLOCKER = ("bot.js", "function think() { return 'block'; }")


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "bot.zip", packed.getvalue()


def duel(arena, bot, **settings):
    return play(arena, "duragonball", bot, BLOCKER, **{"stateful": True, "rounds": 2, **settings})


def own_moves(result):
    return replays.unpack(result.replay).moves[::2]


COUNTS = "'charge' if calls % 3 else 'attack'"
JS_COUNTS = "++calls % 3 ? 'charge' : 'attack'"
PY_THINK = f"calls = 0\ndef think(*arguments):\n    global calls\n    calls += 1\n    print('seen')\n    return {COUNTS}\n"
JS_BODY = f"{{ console.log('seen'); return {JS_COUNTS}; }}"
REMEMBERING = {
    "python": ("bot.py", "print('loading')\n" + PY_THINK),
    "python with a main": ("bot.py", PY_THINK + "if __name__ == '__main__':\n    think(input('hp?'))\n"),
    "python package": zipped(
        {"main.py": "from brain.core import think\n", "brain/core.py": "import numpy\n" + PY_THINK}
    ),
    "python with an oddly named entry": zipped({"agent.py": PY_THINK, "notes.py": "x = 1"}),
    "python loop": (
        "bot.py",
        f"import sys, json\ndef think(calls):\n    return {COUNTS}\n"
        "for calls, line in enumerate(sys.stdin, 1):\n"
        "    print('seen', file=sys.stderr)\n    print(json.dumps(think(calls)))\n",
    ),
    "script": ("bot.js", f"// It needs no process.stdin\ncalls = 0;\nfunction think() {JS_BODY} // the end"),
    "module": ("bot.js", f"let calls = 0;\nexport default () => {JS_BODY};"),
    "async": ("bot.js", f"let calls = await 0;\nconst think = async () => {JS_BODY};"),
    "commonjs": zipped(
        {
            "index.js": "module.exports = require('./brain');\nif (require.main === module) process.stdin.x.y;",
            "brain.js": f"let calls = 0;\nexports.think = () => {JS_BODY};",
        }
    ),
    "typescript": ("bot.ts", f"let calls: number = 0;\nexport function think(hp: number): string {JS_BODY}"),
    "javascript loop": (
        "bot.js",
        f"let calls = 0;\nconst think = () => JSON.stringify({JS_COUNTS});\n"
        "require('readline').createInterface({ input: process.stdin })"
        ".on('line', () => { console.error('seen'); console.log(think()); });",
    ),
}


@pytest.mark.parametrize("bot", REMEMBERING.values(), ids=REMEMBERING)
def test_a_bot_remembers_for_one_match_and_logs_what_it_prints(arena, bot):
    for _ in range(2):
        result = duel(arena, bot)
        assert result.seats[0].faults == []
        assert own_moves(result)[:7] == ["charge", "charge", "attack"] * 2 + ["charge"]
        assert "seen" in result.seats[0].log


def test_without_the_setting_nothing_is_remembered_and_no_program_is_taken(arena):
    assert set(own_moves(duel(arena, ("bot.py", PY_THINK), stateful=False))) == {"charge"}
    with pytest.raises(InputError, match="cannot be used here"):
        duel(arena, ("bot.c", "int main() {}"), stateful=False)


@pytest.mark.parametrize(
    ("bot", "verdict", "words"),
    [
        (("a.py", "n = [0]\ndef think(*a):\n  n.append(1)\n  return 1 // n.pop(0) and 'block'"), "crash", "line 4: Zero"),
        (("a.py", "n = [set()]\ndef think(*a):\n  return n.pop() if n else 'block'"), "invalid_move", "no JSON form"),
        (("a.js", "let n = 0;\nfunction think() {\n return n++ ? 'block' : n.x.y; }"), "crash", "main.js, line 3: TypeError"),
        (("a.js", "let n = 0;\nfunction think() { if (n++) return 'block'; }"), "invalid_move", "undefined"),
        (("a.py", "input()\nprint('block')\nwhile input(): print('\"block\"')"), "invalid_move", "double quotes"),
    ],
)  # fmt: skip
def test_one_failed_call_loses_one_round(arena, bot, verdict, words):
    result = duel(arena, bot)
    assert verdicts(result) == [verdict]
    assert words in result.seats[0].faults[0].detail
    assert (result.seats[0].legal_moves, result.scores) == (50, (0, 1))
    assert replays.first_flaw(replays.unpack(result.replay)) is None


def test_a_bot_that_runs_out_of_time_is_not_started_again(arena):
    bot = "def think(hp, mp, you_hp, you_mp, history, old):\n    while history: pass\n    return 'block'"
    result = duel(arena, ("bot.py", bot), think_s=0.1, rounds=3)
    assert (verdicts(result), result.scores) == (["timeout"], (0, 2))


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_think_files_chance_comes_from_the_seed(arena, language):
    text = starters_of(dataclasses.replace(GAME, folder=GAME.folder / "none"))[language]
    first, again, other = (own_moves(duel(arena, tuple(text), seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_bots_in_all_languages_meet_in_one_league(tmp_path):
    paths = [
        judge_json("new", "duragonball", "--language", name, cwd=tmp_path)["path"]
        for name in starters_of(GAME)
    ]
    assert len(paths) == 10
    paths = [(tmp_path / path).rename(tmp_path / f"{n}_{path}") for n, path in enumerate(paths)]
    refusal = judge("league", "duragonball", *paths, status=2)
    assert "stateful" in refusal.stderr
    league = judge_json("league", "duragonball", *paths, "--set", "stateful=true", "--set", "rounds=1")
    assert len(league["standings"]) == 10
    assert league["matches"] == 90
    assert league["moves"] > 90 * 2 * 8  # a round without a fault lasts longer than that


@pytest.mark.parametrize("language", starters_of(GAME))
def test_a_made_starter_reads_any_json_and_picks_a_listed_choice(arena, language):
    question = Question(
        arguments={"type": "a C:\\users\\ path\nover two lines \\", "turn": "what is asked"},
        answer="one of turn.legal.moves.",
        choices="turn.legal.moves",
    )
    game = dataclasses.replace(GAME, folder=GAME.folder / "none", question=question)
    starter = starters_of(game)[language]
    source = read_upload(game, starter.name, starter.text.encode())
    launch = arena.workshop.build(source, 256, Wiring(by_calls=True)).launch
    clutter = {'a"]}': [[], {}, "\\", "é,:😀", -1.5e-7, None, True], "moves": 0}
    with Process(launch, Policy(site=arena.workshop.site, memory_mb=256)) as process:
        for move in (7, 'a "b" \\', [1, {"x": False}]):
            turn = {"clutter": clutter, "legal": {"first": clutter, "moves": [move]}}
            line = json.dumps([clutter, turn], separators=(",", ":"), ensure_ascii=False) + "\n"
            answer = process.exchange(line.encode(), lambda out, _: out.find(b"\n") + 1 or None, 20, 20, 999)
            assert json.loads(answer) == move


@pytest.mark.parametrize("language", starters_of(GAME))
def test_a_made_starter_follows_a_rule_of_thumb(arena, language):
    rule = RuleOfThumb(says="Aims at half the size", worth="move.bonus - abs(move.place - state.size / 2)")
    question = Question(arguments={"turn": "what is asked"}, answer="an action", rule_of_thumb=rule)
    game = dataclasses.replace(GAME, folder=GAME.folder / "none", question=question)
    starter = starters_of(game)[language]
    source = read_upload(game, starter.name, starter.text.encode())
    launch = arena.workshop.build(source, 256, Wiring(by_calls=True)).launch
    with Process(launch, Policy(site=arena.workshop.site, memory_mb=256)) as process:
        for size, bonus, best in ((5, 0, 11), (1, 0, 10), (5, 3, 12)):
            places = [(10, 1, 0), (11, 2.5, 0), (12, 4, bonus), (13, 2, 0)]
            moves = [{"action": action, "place": place, "bonus": more} for action, place, more in places]
            line = json.dumps([{"state": {"size": size, "moves": moves}}], separators=(",", ":")) + "\n"
            answer = process.exchange(line.encode(), lambda out, _: out.find(b"\n") + 1 or None, 20, 20, 999)
            assert json.loads(answer) == best


def test_a_rule_of_thumb_is_only_arithmetic():
    with pytest.raises(ValueError, match="may use numbers"):
        RuleOfThumb(says="Runs code", worth="exit(move.place)")


def test_a_stateful_seat_is_reproduced_from_all_its_input(arena, tmp_path):
    (path := tmp_path / "match.replay").write_bytes(duel(arena, ("bot.py", PY_THINK)).replay)
    (bot := tmp_path / "bot.py").write_text(PY_THINK)
    assert judge_json("reproduce", path, bot, "--seat", 1)["first_difference"] is None
    lines = judge("reproduce", path, "--seat", 1, "--dump", 2).stdout.splitlines()
    assert list(map(json.loads, lines)) == [[25, 0, 25, 0, [], []], [25, 1, 25, 0, [["charge", "block"]], []]]


def test_a_program_is_sent_its_whole_history_on_every_call(arena):
    bot = "import json, zlib\ndef think(*given):\n    print(zlib.crc32(json.dumps(given).encode()))\n    return 'attack'"
    result = duel(arena, ("bot.py", bot), rounds=3)
    questions = replays.Replayer(replays.unpack(result.replay)).questions()
    sent = [json.dumps([*ask.args, *ask.histories]) for ask, _, _ in questions if ask.seat == 0]
    assert result.seats[0].log.split() == [str(zlib.crc32(each.encode())) for each in sent]
