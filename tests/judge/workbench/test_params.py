"""BOT@KEY=VALUE"""

import os

import pytest

from judge.errors import InputError
from judge.matches.bots.params import split_params, typed_params
from tests.support import judge, judge_json

JS = 'function think() { return PARAMS.N === 2 && PARAMS.ON === true ? PARAMS.MOVE : "charge"; }'
THINKERS = {
    "plain.js": JS,
    "changes.js": JS.replace("return", "PARAMS.N++; PARAMS.N -= 1 - (PARAMS.N > 3); return"),
    "guarded.js": f"if (typeof PARAMS === 'undefined') globalThis.PARAMS = {{}};\n{JS}",
    "global.js": f"const PARAMS = globalThis.PARAMS ?? {{}};\n{JS}",
    "typed.ts": f"declare const PARAMS: any;\n{JS}",
    "plain.py": 'def think(*_):\n    return PARAMS["MOVE"] if PARAMS.get("N") == 2 else "charge"',
}
GIVEN = "@MOVE=attack,N=2,ON=true"


@pytest.mark.parametrize("stateful", ["false", "true"])
@pytest.mark.parametrize("name", THINKERS)
def test_each_seat_of_one_think_function_has_its_own(tmp_path, name, stateful):
    (tmp_path / name).write_text(THINKERS[name])
    settings = ("--set", "rounds=1", "--set", f"stateful={stateful}")
    for command in ("play", "league"):
        found = judge_json(command, "duragonball", name, name + GIVEN, *settings, cwd=tmp_path)
        rows = found.get("seats") or found["standings"]
        assert [row["bot"].endswith(GIVEN) for row in rows if row["rank"] == 1] == [True]
        assert not any(row.get("faults") for row in rows)


def test_a_var_of_that_name_keeps_them(tmp_path):
    (tmp_path / "var.js").write_text(f"var PARAMS = PARAMS || {{}};\n{JS}")
    rows = judge_json("league", "duragonball", "house:charger", f"var.js{GIVEN}", cwd=tmp_path)["standings"]
    assert (rows[0]["bot"], rows[0]["wins"]) == (f"var{GIVEN}", 2)


def test_a_files_own_constant_of_that_name_is_its_own(tmp_path):
    (tmp_path / "own.js").write_text(f'const PARAMS = {{ N: 2, ON: true, MOVE: "attack" }};\n{JS}')
    rows = judge_json("league", "duragonball", "house:charger", "own.js@N=5", cwd=tmp_path)["standings"]
    assert (rows[0]["bot"], rows[0]["wins"]) == ("own@N=5", 2)


def test_a_program_has_them_in_its_environment_and_is_built_once(tmp_path):
    (tmp_path / "bot.c").write_text(
        '#include <stdio.h>\n#include <stdlib.h>\nint main() { fputs(getenv("WORD"), stderr); puts("0"); }'
    )
    env, made = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}, []
    for word in ("one", "$(two) words"):
        found = judge_json("play", "snake", f"bot.c@WORD={word}", cwd=tmp_path, env=env)
        assert found["seats"][0]["log"] == word
        made.append(set(tmp_path.glob("cache/judge/builds/*")))
    assert made[0] == made[1] != set()


def test_a_match_is_reproduced_with_its_parameters_unless_others_are_given(tmp_path):
    (tmp_path / "bot.js").write_text(JS)
    judge("play", "duragonball", f"bot.js{GIVEN}", "house:random", "--replay", "a.replay", cwd=tmp_path)
    command = ("reproduce", "a.replay", "--seat", 1)
    assert judge_json(*command, "bot.js", cwd=tmp_path)["first_difference"] is None
    assert judge_json(*command, "bot.js@N=3", status=1, cwd=tmp_path)["first_difference"]


def test_a_path_that_exists_is_never_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "a@X=1", "me@home.js"):
        (tmp_path / name).touch()
    assert split_params("a@X=1") == ("a@X=1", {})
    assert split_params("me@home.js@X=1, Y = a@b") == ("me@home.js", {"X": "1", "Y": "a@b"})
    assert split_params("cmd:ssh me@HOST=x bot") == ("cmd:ssh me@HOST=x bot", {})


@pytest.mark.parametrize("suffix", ["X=1,X=2", "X=0,5", "PATH=/", "JUDGE_SEED=1", "X=" + "1" * 1001])
def test_what_is_ambiguous_or_the_systems_is_refused(suffix):
    with pytest.raises(InputError):
        split_params(f"house:random@{suffix}")


def test_numbers_are_numbers_as_they_are_typed():
    typed = typed_params({"A": ".5", "B": "-3", "C": "1e-3", "D": "[1]", "E": "deep"})
    assert typed == {"A": 0.5, "B": -3, "C": 0.001, "D": "[1]", "E": "deep"}
