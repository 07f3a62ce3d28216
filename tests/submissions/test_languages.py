"""Each language builds real projects and plays a real game."""

import subprocess

import pytest

from games import load_game
from judge.matches.arena import Arena
from judge.matches.bots.admitting import read_upload
from judge.work.doctor import examine
from sandbox import Site
from submissions import Workshop, limits
from tests.submissions.test_uploads import zipped
from tests.support import play

UP = r'"{\"command\": \"up\"}"'
PAPERIO_BOTS = {
    "a.py": f"#!/usr/bin/env python3\nimport numpy\ninput()\nwhile input(): print({UP})",
    "readline.js": f'#!/usr/bin/env node\nrequire("readline").createInterface(process.stdin).on("line", (line) => line.includes("tick") && console.log({UP}));',
    "events.js": f'process.stdin.setEncoding("utf8"); process.stdin.on("data", (text) => text.includes("tick_num") && process.stdout.write({UP} + "\\n"));',
    "sync.js": f'const fs = require("fs"), b = Buffer.alloc(1e5); for (;;) if (b.subarray(0, fs.readSync(0, b)).includes("tick_num")) fs.writeSync(1, {UP} + "\\n");',
    "module.mjs": f'import {{ createInterface }} from "node:readline"; for await (const line of createInterface({{ input: process.stdin }})) if (line.includes("tick")) console.log({UP});',
    "a.c": f'#include <stdio.h>\n#include <string.h>\nchar s[99999]; int main() {{ while (fgets(s, 99999, stdin)) if (strstr(s, "tick")) puts({UP}), fflush(0); }}',
    "a.cpp": '#include <iostream>\n#include <nlohmann/json.hpp>\nint main() { for (std::string s; getline(std::cin, s);) if (nlohmann::json::parse(s)["type"] == "tick") std::cout << nlohmann::json{{"command", "up"}} << std::endl; }',
    "Main.java": """public class Main { public static void main(String[] a) throws Exception { var in = new java.util.Scanner(System.in);
        while (in.hasNextLine()) if (new org.json.JSONObject(in.nextLine()).getString("type").equals("tick"))
        System.out.println(new com.google.gson.Gson().toJson(java.util.Map.of("command", "up"))); } }""",
    "a.rs": f'fn main() {{ for line in std::io::stdin().lines() {{ if line.unwrap().contains("tick") {{ println!("{{}}", {UP}); }} }} }}',
    "a.go": f'package main\nimport ("bufio"; "fmt"; "os"; "strings")\nfunc main() {{ for in := bufio.NewScanner(os.Stdin); in.Scan(); {{ if strings.Contains(in.Text(), "tick") {{ fmt.Println({UP}) }} }} }}',
}


@pytest.mark.parametrize("name", PAPERIO_BOTS)
def test_it_plays_paperio(arena, name):
    report = play(arena, "paperio", (name, PAPERIO_BOTS[name]), ticks=60).seats[0]
    assert (report.faults, report.legal_moves, report.denied) == ([], 10, [])


ANSWER = 35  # of the moves L and U on seed 1
PROJECTS = {
    "python package": {
        "bot/__init__.py": "",
        "bot/__main__.py": "from .games import MOVES\nprint(2, *MOVES, sep='\\n')",
        "bot/games.py": "MOVES = 'LU'",
    },
    "python with data": {
        "top/main.py": "import games\nprint(open('data/moves.txt').read())",
        "top/games.py": "",
        "top/data/moves.txt": "2\nL\nU",
    },
    "javascript": {
        "main.js": "require('fs').readFileSync('/dev/stdin', 'utf8'); console.log(require('./lib/moves'))",
        "lib/moves.js": "module.exports = '2\\nL\\nU'",
    },
    "c++": {
        "src/main.cpp": '#include <cstdio>\n#include "moves.h"\nint main() { puts(moves()); }',
        "src/moves.cpp": 'const char* moves() { return "2\\nL\\nU"; }',
        "include/moves.h": "const char* moves();",
    },
    "rust": {
        "src/main.rs": 'mod moves; fn main() { println!("{}", moves::ALL); }',
        "src/moves.rs": 'pub const ALL: &str = "2\\nL\\nU";',
        "Cargo.toml": "",
    },
    "go": {
        "go.mod": "module bot\ngo 1.18",
        "main.go": 'package main\nimport ("bot/moves"; "fmt")\nfunc main() { fmt.Println(moves.All) }',
        "moves/moves.go": 'package moves\nconst All = "2\\nL\\nU"',
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_of_several_files_builds(arena, name):
    result = play(arena, "snake", ("bot.zip", zipped(PROJECTS[name])))
    assert result.scores == (ANSWER,), result.seats[0].faults


def test_java_in_nested_folders_with_a_jar_beside_it(arena, tmp_path):
    (tmp_path / "Moves.java").write_text(
        'package lib; public class Moves { public static String ALL = "2\\nL\\nU"; }'
    )
    subprocess.run(["javac", "-d", tmp_path, tmp_path / "Moves.java"], check=True)
    jar = zipped({"lib/Moves.class": (tmp_path / "lib" / "Moves.class").read_bytes()})
    app = "package a.b; public class App { public static void main(String[] x) { System.out.println(lib.Moves.ALL); } }"
    assert play(
        arena, "snake", ("bot.zip", zipped({"src/main/java/a/b/App.java": app, "libs/moves.jar": jar}))
    ).scores == (ANSWER,)


@pytest.mark.parametrize("start", ["// 入力を読む機能", "// coding: cp932\n// 機能"])
def test_a_shift_jis_comment_that_ends_in_a_backslash_byte_swallows_no_code(arena, start):
    text = f'{start}\n#include <stdio.h>\nint main() {{ // 機能\nputs("2\\nL\\nU");\n}}'
    assert play(arena, "snake", ("a.c", text.encode("cp932"))).scores == (ANSWER,)


def test_two_characters_are_too_few_to_tell_and_the_guess_names_their_line(caplog):
    text = '#include <stdio.h>\nint main() { // 機能\nputs("2\\nL\\nU");\n}'
    read_upload(load_game("snake"), "a.c", text.encode("cp932"))
    assert "a.c is not UTF-8" in caplog.text and "is a guess and affects line 2" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.py", "\nprint(", "line 2"),
        ("a.js", "\nlet = = 1", "line 2"),
        ("a.cpp", "\nint main() { return nothing; }", "main.cpp:2"),
        ("a.c", '#pragma GCC error "\\xff\\xfe"\nint main() {}', "\ufffd"),
        ("Main.java", "\nclass Main { int x = ; }", "Main.java:2"),
    ],
)
def test_the_compilers_complaint_reaches_the_owner(arena, cache_folder, name, text, words):
    (fault,) = play(arena, "snake", (name, text)).seats[0].faults
    assert (fault.verdict, words in fault.detail, str(cache_folder) in fault.detail) == (
        "build_failed",
        True,
        False,
    ), fault.detail


def test_a_build_has_a_time_limit(arena, monkeypatch):
    monkeypatch.setattr(limits, "BUILD_CPU_S", 1)
    slow = "#define A(x) x x x x x x x x x x\nint main() { int n = 0; A(A(A(A(A(A(A(n++;))))))) }"
    assert "The build was stopped" in play(arena, "snake", ("a.c", slow)).seats[0].faults[0].detail


def test_a_build_is_cached_by_content(tmp_path):
    with Arena(Workshop(Site(tmp_path))) as arena:
        for name, text in (("a.py", "print(0)\n"), ("b.PY", "print(0)\r\n"), ("a.py", "print(0) \n")):
            play(arena, "snake", (name, text))
    assert len(list((tmp_path / "builds").iterdir())) == 2


def test_numba_compiles_at_build_time_and_never_for_the_wrong_case(arena):
    text = """import sys, numba
SIZE = int(input())
@numba.njit
def add(a, b): return a + b
@numba.njit
def size(): return SIZE
print(add(1, 2), size(), sum(add.stats.cache_hits.values()), file=sys.stderr)
print(0)"""
    assert [play(arena, "snake", ("a.py", text), seed=seed).seats[0].log for seed in (1, 2)] == [
        "3 7 1\n",
        "3 49 1\n",
    ]


def test_an_organizers_libraries_can_be_used_and_are_listed(tmp_path, cache_folder):
    for name, text in {
        "python/moves.py": "ALL = '2\\nL\\nU'",
        "c/moves.h": '#define ALL "2\\nL\\nU"',
        "javascript/moves/index.js": "module.exports = '2\\nL\\nU'",
        "javascript/moves/package.json": '{"version": "1.2.3"}',
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    bots = {
        "a.py": "import moves; print(moves.ALL)",
        "a.c": "#include <stdio.h>\n#include <moves.h>\nint main() { puts(ALL); }",
        "a.js": "console.log(require('moves'))",
    }
    with Arena(Workshop(Site(cache_folder), tmp_path)) as arena:
        assert [play(arena, "snake", bot).scores[0] for bot in bots.items()] == [ANSWER] * 3
        assert (
            play(arena, "snake", ("a.py", "import moves; open(moves.__file__, 'a')")).seats[0].verdict
            == "forbidden"
        )
        listed = {each.name: each.libraries for each in examine(arena.workshop).languages}
    assert (listed["javascript"], listed["c"], listed["python"][-1]) == (
        ["moves 1.2.3"],
        ["moves.h"],
        "moves.py",
    )


def test_an_installed_program_plays_but_no_upload_can_name_one(arena, world):
    assert play(arena, "snake", "cmd:printf '2\\nL\\nU\\n'").scores == (ANSWER,)
    world.add_contest(game="snake")
    assert world.person("a").upload(("cmd:printf 0", b"cmd:printf 0")).status_code == 400
