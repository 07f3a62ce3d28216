"""The bot is found and built among the tools, tests and leftovers that real projects have."""

import json
import os
import re
import shutil
import struct
import subprocess

import pytest

from games import load_game
from judge.matches.seats.programs import wiring_of
from sandbox import Site
from submissions import BuildFailure, Refusal, Workshop, recipes
from submissions.languages import make, rust
from tests.submissions.test_projects import (
    CARGO,
    GO_MAIN,
    MOVES,
    OTHER_MAIN,
    PICK,
    PUTS,
    RUST_MAIN,
    build,
    java,
)
from tests.submissions.test_uploads import read, zipped
from tests.support import play

C_MAIN = PUTS + PICK
NEEDS_FLAG = PUTS + PICK.replace("1", "YES")  # so that only its build file can build it
SHOWS_FILE = '#include <stdio.h>\nint main() {{ char s[9] = ""; fread(s, 1, 8, fopen("{}", "r")); puts(s); }}'
SHOWS_RESOURCE = '{}.class.getResourceAsStream("{}").transferTo(System.out);'
PYTHON = f"print({MOVES})"
READER = "import sys\nsys.stdin.readline()"
RUNNABLE = "def main():\n    input()\nif __name__ == '__main__':\n    main()"
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(a C)\n"
DATA = "2\nL\nU\n"
RUST_TOOLS = {"Cargo.toml": CARGO, "src/bin/gen.rs": RUST_MAIN, "src/bin/vis.rs": RUST_MAIN}


def crate(name, more=""):
    return CARGO.replace("mine", name) + more


def package(**keys):
    return json.dumps(keys)


ENTRIES = [
    ("fish.py", {"fish.py": RUNNABLE, "ui/fancy.py": f"import fish\n{RUNNABLE}", "nets/big.py": RUNNABLE}),
    ("fish.py", {"fish.py": RUNNABLE, "train.py": "import fish", "nets/big.py": RUNNABLE}),
    ("run.py", {"run.py": "import bot", "bot.py": RUNNABLE}),
    ("ai.c", {"ai.c": C_MAIN, "main.d": "main.o: main.c ai.h\n"}),
    ("ai.py", {"ai.py": PYTHON, "main.d": "obj/main.o obj/main.d: main.c\n", "main.ipynb": "{}"}),
    ("ai.py", {"ai.py": READER, "main.rb": ""}),
    ("contest.cpp", {"contest.cpp": C_MAIN, "convert.py": "", "main.hs": ""}),
    ("main.py", {"main.py": PYTHON, "Makefile": "test:\n\tpytest", "speed.c": OTHER_MAIN}),
    ("ai.py", {"ai.py": PYTHON, "Makefile": "bench: bench.c", "bench.c": OTHER_MAIN}),
    ("bot.py", {"bot.py": READER, "Makefile": "speed: speed.c", "speed.c": OTHER_MAIN}),
    ("ai.c", {"main.py": "import model", "Makefile": "ai:", "ai.c": C_MAIN}),
    ("ai.c", {"main.py": f"{READER}\nsubprocess.run('./ai')", "Makefile": "ai:", "ai.c": C_MAIN}),
    ("bot/main.c", {f"{top}/{name}": C_MAIN for top in ("arena", "bot") for name in ("main.c", "Makefile")}),
    ("src/ai.js", {"package.json": package(main="src/ai"), "src/ai.js": "", "index.js": ""}),
    (
        "b.js",
        {"package.json": package(main="a.js", scripts={"start": "node -r x ./b.js"}), "a.js": "", "b.js": ""},
    ),
    ("src/ai.ts", {"package.json": package(main="dist/ai.js"), "src/ai.ts": "", "src/main.ts": ""}),
    ("ai.js", {"package.json": package(main="index.js"), "index.js": "", "ai.js": "require('./index')"}),
    ("bot.js", {"package.json": package(main="web.js"), "web.js": "app.listen(80)", "bot.js": ""}),
    ("bot.js", {"package.json": '{"scripts": 1}', "a.js": "", "bot.js": ""}),
    ("main.py", {"main.py": "import x" + "봇" * 200, "a.py": ""}),
    ("main.js", {"main.js": "require('./x" + "봇" * 200 + "')", "a.js": ""}),
    ("src/bin/vis.rs", {**RUST_TOOLS, "judge.toml": 'program = "vis"', "sample.py": READER}),
    ("src/bin/vis.rs", {**RUST_TOOLS, "judge.toml": 'program = "vis"', "vis.py": READER}),
    ("src/bin/gen.rs", {**RUST_TOOLS, "judge.toml": 'program = "gen"', "sample.cpp": C_MAIN}),
    ("gen/main.rs", {"judge.toml": 'program = "gen"', "gen/main.rs": RUST_MAIN, "main.cpp": C_MAIN}),
    ("ai.c", {"judge.toml": 'program = "fast"', "Makefile": "fast: ai.c", "ai.c": C_MAIN, "bot.py": READER}),
    ("src/ai.cpp", {"src/ai.cpp": "using i32 = int;\ni32 main() {}", "shrink/shrink.py": PYTHON}),
    ("ai.py", {"ai.py": PYTHON, "again.c": "int again() {\n  return main();\n}"}),
    ("Ai/Start.cs", {"Ai/Start.cs": "static void Main(", "Ai.Tests/Program.cs": "static void Main("}),
]


@pytest.mark.parametrize(("entry", "files"), ENTRIES)
def test_the_bot_is_told_from_what_lies_beside_it(entry, files):
    assert read("a.zip", zipped(files)).entry == entry


REFUSALS = {
    "This is D": {"main.d": "import std.stdio: writeln;", "convert.py": ""},
    "This is Ruby": {"main.rb": "", "run_tests.py": READER},
    "cannot be the name of one": {"judge.toml": 'program = "a\\u0000b"', "a.cs": "Console."},
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_cause(words):
    with pytest.raises(Refusal, match=words):
        read("a.zip", zipped(REFUSALS[words]))


def test_the_search_for_a_main_reads_each_file_a_few_times(monkeypatch):
    searched, search = [], re.search
    monkeypatch.setattr(re, "search", lambda pattern, text: searched.append(text) or search(pattern, text))
    with pytest.raises(Refusal, match="has a main function"):
        read("a.zip", zipped({f"{number}.c": "int x;" for number in range(100)}))
    assert 0 < searched.count(b"int x;") <= 300


def native_dll():
    return (
        b"MZ".ljust(60, b"\0") + struct.pack("<I", 64) + b"PE\0\0".ljust(24, b"\0") + b"\x0b\x02" + bytes(400)
    )


PROJECTS = {
    "$ make -k -B -f Makefile build\nThe program is ai.": {
        "Makefile": "help:\n\t@echo Use make build\nclean:\n\trm ai.c\nbuild:\n\tcc -DYES=1 -o ai ai.c",
        "ai.c": NEEDS_FLAG,
    },
    "It starts from all.c.": {
        "all.c": '#include "pick.c"\n#include "main.c"',
        "pick.c": f"static {PICK}",
        "main.c": PUTS,
        "unused.c": PICK + "oops",
    },
    "It starts from whole.c.": {
        "whole.c": '#include "yes.c"\n#include "main.c"',
        "yes.c": "static int yes = 1;",
        "main.c": PUTS.replace("pick())", "yes && pick())"),
        "pick.c": PICK,
    },
    "the class ai.Inner": {
        "README.md": "",
        "src/ai/Inner.java": java("Inner", SHOWS_RESOURCE.format("Inner", "m"), "ai"),
        "src/ai/m": DATA,
    },
    "the class my.ai.Wrapped": {
        "src/my/ai/Wrapped.java": java("Wrapped", SHOWS_RESOURCE.format("Wrapped", "/my/ai/book/m"), "my.ai"),
        "src/my/ai/book/m": DATA,
    },
    "the class Lanes": {
        "Lanes.java": java(
            "Lanes",
            f"if (jdk.incubator.vector.IntVector.SPECIES_128.length() == 4) System.out.println({MOVES});",
        )
    },
    "It made tests/gen, and no program from ai.c": {
        "Makefile": "tests/gen:",
        "tests/gen.c": OTHER_MAIN,
        "ai.c": C_MAIN,
    },
    "It made maps, and no program from ai.c": {
        "Makefile": "maps:\n\tcc -o maps tools/cases.c",
        "tools/cases.c": OTHER_MAIN,
        "ai.c": C_MAIN,
    },
    "The program is .build/agent.": {
        "CMakeLists.txt": CMAKE + "add_executable(agent src/main.c)\nadd_executable(bot tools/main.c)",
        "src/main.c": C_MAIN,
        "tools/main.c": OTHER_MAIN,
    },
    "The program is ai. It was complete": {
        "Makefile": "all: check run\ncheck:\n\tno-such-tool\nai: ai.c\n\tcc -DYES=1 -o ai ai.c\nrun: ai\n\t./ai < missing.txt",
        "ai.c": NEEDS_FLAG,
    },
    "sanitizers are turned off": {
        "Makefile": "CFLAGS = -DYES=1 -fsanitize=address,undefined\nai:",
        "ai.c": NEEDS_FLAG,
    },
    "ai was built with a sanitizer": {
        "Makefile": "S = sanitize\nCFLAGS = -f$(S)=address\nai:",
        "ai.c": C_MAIN,
    },
    "The program is bin/ai.": {
        "Makefile": "all:\n\tmkdir -p bin lib\n\tcc -DYES=1 -shared -fPIC -o lib/libpick.so pick.c\n\tcc -o bin/ai ai.c -Llib -lpick",
        "ai.c": PUTS,
        "pick.c": PICK.replace("1", "YES"),
    },
    "The program is ../out/ai.": {
        "code/Makefile": "all:\n\tcc -DYES=1 -o ../out/ai ai.c",
        "code/ai.c": NEEDS_FLAG,
        "out/.keep": "",
    },
    "gcc -c ./../common/pick.c": {
        "code/Makefile": "all:\n\tno-such-cc ai.c",
        "code/ai.c": f'#include "pick.h"\n{PUTS}',
        "common/pick.h": "",
        "common/pick.c": PICK,
    },
    "The build made no program": {
        "Makefile": "all:\n\tcp old.exe ai\n\tchmod +x ai",
        "ai.c": C_MAIN,
        "old.exe": native_dll(),
    },
    "in src.\n$ make -k -B -f Makefile\nThe program is ai.\nIt runs in the top folder": {
        "src/Makefile": "ai:",
        "src/ai.c": SHOWS_FILE.format("data/m"),
        "data/m": DATA,
    },
    "It runs in an empty subfolder": {
        "CMakeLists.txt": CMAKE + "add_executable(ai ai.c)",
        "ai.c": SHOWS_FILE.format("../data/m"),
        "data/m": DATA,
    },
    "./make-table > table.h": {
        "Makefile": "ai:\n\t./make-table > table.h\n\tcc -o ai ai.c",
        "make-table": f"#!/bin/sh\r\necho '{PICK}'\r\n",
        "ai.c": f'#include "table.h"\n{PUTS}',
    },
    "$ g++ -c ./main.cpp -O2 -std=gnu++17 -pthread -o": {"main.cpp": C_MAIN},
    "$ cargo build --release --bin=bot --offline\nThe program is bot, from b/src/main.rs.": {
        "Cargo.toml": '[workspace]\nmembers = ["a", "b", "c", "gone"]\n[workspace.dependencies]\nmacroquad = "0.4"',
        "a/Cargo.toml": crate(
            "arena",
            '[dependencies]\nmacroquad.workspace = true\nitoa = { version = "1", features = ["none"] }',
        ),
        "a/src/main.rs": "use macroquad::prelude::*; fn main() {}",
        "b/Cargo.toml": crate("bot", '[dependencies]\nmoves = { path = "../c" }'),
        "b/src/main.rs": 'fn main() { println!("{}", moves::ALL); }',
        "c/Cargo.toml": crate("moves"),
        "c/src/lib.rs": f"pub const ALL: &str = {MOVES};",
    },
    "The program is zeta": {
        "Cargo.toml": crate("zeta"),
        "src/bin/alpha.rs": "fn main() {}",
        "src/bin/zeta.rs": RUST_MAIN,
    },
    "The program is two": {
        "Cargo.toml": '[workspace]\nmembers = ["*/"]\ndefault-members = ["two"]\nexclude = [".build"]',
        "one/Cargo.toml": crate("one"),
        "one/src/main.rs": "fn main() {}",
        "two/Cargo.toml": crate("two"),
        "two/src/main.rs": RUST_MAIN,
    },
    "not on offer: egui, plotters, winapi.\nCargo.toml asks for itoa 7, but the version here is 1.": {
        "Cargo.toml": CARGO
        + '[dependencies]\nitoa = "7"\negui = { version = "1", optional = true }\nplotters = { git = "https://example.org/p", optional = true }\n'
        '[target."cfg(windows)".dependencies]\nwinapi = "0.3"\n[features]\nfast = ["egui"]\nplot = ["dep:plotters", "plotters?/svg"]',
        "src/main.rs": RUST_MAIN.replace("{", "{ itoa::Buffer::new();", 1),
    },
    "It starts from ai.go": {"ai.go": GO_MAIN, "main.go": "package main\n/*\nfunc main() {}\n*/"},
    "It starts from v2.go": {
        "judge.toml": 'main = "v2.go"',
        "main.go": "package main\nfunc main() {}",
        "v2.go": f"//go:build ignore\n\n{GO_MAIN}",
    },
    "the class ai.Agent": {
        "pom.xml": "<project><modules><module>ai</module><module>gui</module></modules></project>",
        "ai/pom.xml": "<project><properties><main.class>ai.Agent</main.class></properties></project>",
        "ai/src/main/java/ai/Agent.java": java("Agent", f"System.out.println({MOVES});", "ai"),
        "gui/pom.xml": "<project/>",
        "gui/src/main/java/gui/Main.java": java("Main", "javafx.application.Application.launch();", "gui"),
    },
    "the class Fresh": {
        "src/main/java/Fresh.java": java(
            "Fresh", 'Fresh.class.getResourceAsStream("/m").transferTo(System.out);'
        ),
        "src/main/resources/m": DATA,
        "old.jar": zipped({"m": "0\n"}),
    },
    "./third_party/All.java": {
        "Ai.java": java("Ai", "System.out.println(moves.All.TEXT);"),
        "third_party/All.java": f"package moves; public class All {{ public static String TEXT = {MOVES}; }}",
        "third_party/tests/AllTest.java": "import org.junit.Test;",
    },
    "the class Above.\nIt runs in the top folder": {
        "ai/pom.xml": "<project/>",
        "ai/Above.java": java("Above", 'Show.file("data/m");'),
        "common/Show.java": "public class Show { static void file(String name) throws Exception { new java.io.FileInputStream(name).transferTo(System.out); } }",
        "data/m": DATA,
    },
    "the class Many": {
        "Many.java": java("Many", f"System.out.println({MOVES});"),
        **{f"{'봇 ' * 45}/" * 5 + f"{number}/res/a": "" for number in range(200)},
    },
    "./../Core/Moves.cs": {
        "Ai/Ai.csproj": '<Project><ProjectReference Include="..\\Core\\Core.csproj" /></Project>',
        "Ai/Program.cs": "class Ai { static void Main() { System.Console.WriteLine(Moves.All); } }",
        "Core/Core.csproj": '<Project><Compile Include="../Shared/*.cs" /></Project>',
        "Core/Moves.cs": "class Moves { public const string All = Shared.All; }",
        "Shared/All.cs": f"class Shared {{ public const string All = {MOVES}; }}",
        "Gui/Gui.csproj": "<Project/>",
        "Gui/Window.cs": "using Avalonia;",
    },
    "-optimize ./Ai.cs": {
        "Ai.cs": f"class Ai {{ static void Main() {{ System.Console.WriteLine({MOVES}); }} }}",
        "Ai.Tests/Fixture.cs": "using Moq;",
        "Check.cs": "using Xunit;",
        "native/fast.dll": native_dll(),
    },
}


def log_of_a_good_game(arena, files):
    result = play(arena, "snake", ("a.zip", zipped(files)))
    assert (result.scores, result.seats[0].faults, result.seats[0].denied) == ((35,), [], []), result.seats[
        0
    ].faults
    wiring = wiring_of(load_game("snake"))
    return arena.workshop.build(read("a.zip", zipped(files)), 256, wiring).build_log


@pytest.mark.parametrize("words", PROJECTS)
def test_it_plays_and_its_log_says_what_was_chosen(arena, words, cache_folder):
    log = log_of_a_good_game(arena, PROJECTS[words])
    assert (words in log, str(cache_folder) in log) == (True, False), log


DATA_READERS = {
    "go.mod": {
        "main.go": 'package main\nimport "os"\nfunc main() { m, _ := os.ReadFile("data/m"); os.Stdout.Write(m) }'
    },
    "Cargo.toml": {"src/main.rs": 'fn main() { print!("{}", std::fs::read_to_string("data/m").unwrap()); }'},
    "Ai.csproj": {
        "Ai.cs": 'class Ai { static void Main() { System.Console.Write(System.IO.File.ReadAllText("data/m")); } }'
    },
    "build.gradle": {"Ai.kt": 'fun main() { print(java.io.File("data/m").readText()) }'},
}


@pytest.mark.parametrize("build_file", DATA_READERS)
def test_data_above_the_build_folder_is_found_in_any_language(arena, build_file):
    files = {
        build_file: {"go.mod": "module ai", "Cargo.toml": CARGO}.get(build_file, ""),
        **DATA_READERS[build_file],
    }
    files = {f"ai/{name}": text for name, text in files.items()} | {"data/m": DATA}
    assert "It runs in the top folder" in log_of_a_good_game(arena, files)


def test_a_makefile_may_end_by_starting_the_bot(arena, monkeypatch):
    monkeypatch.setattr(recipes, "_COMPILER_IDLE_S", 3)
    files = {
        "Makefile": "all: run\nrun: ai\n\t./ai\nai: ai.c\n\tcc -DYES=1 -o ai ai.c",
        "ai.c": NEEDS_FLAG.replace("if (", "while (getchar() < 0); if ("),
    }
    assert "The program is ai." in log_of_a_good_game(arena, files)


FAILURES = {
    "is the bot: a/main.c, b/main.c": {
        "a/Makefile": "main:",
        "b/CMakeLists.txt": CMAKE + "add_executable(b main.c)",
        "a/main.c": C_MAIN,
        "b/main.c": C_MAIN,
    },
    "is the bot: a/main.go, b/main.go": {
        f"{top}/{name}": GO_MAIN for top in "ab" for name in ("go.mod", "main.go")
    },
    "is the bot: one, two": {
        "Cargo.toml": CARGO,
        "src/bin/one.rs": RUST_MAIN,
        "src/bin/two.rs": RUST_MAIN,
    },
    "mismatched types": {
        "Cargo.toml": CARGO + 'default-run = "v2"',
        "src/main.rs": RUST_MAIN,
        "src/bin/v2.rs": "fn main() { 1 }",
    },
    "main.c:1:.* error": {
        "Makefile": "all: main maps",
        "main.c": "int main() { oops }",
        "maps.c": OTHER_MAIN,
    },
    "main.c:1:.* .WAY. undeclared": {
        "Makefile": "help:\n\t@echo Ask me",
        "main.c": "int main() { return WAY; }",
    },
    "too long for one command": {
        "Ai.csproj": f"<StartupObject>{'A' * 200_000}</StartupObject>",
        "Ai.cs": "class Ai { static void Main() {} }",
    },
}


@pytest.mark.parametrize("words", FAILURES)
def test_no_other_program_plays_in_place_of_one_that_fails(workshop, words):
    with pytest.raises(BuildFailure, match=words):
        build(workshop, FAILURES[words])


def test_a_csharp_bot_may_bring_an_assembly(arena, tmp_path):
    (tmp_path / "Moves.cs").write_text(f"public class Moves {{ public static string All = {MOVES}; }}")
    subprocess.run(["mcs", "-target:library", "Moves.cs"], cwd=tmp_path, check=True)
    files = {
        "Ai.cs": "class Ai { static void Main() { System.Console.WriteLine(Moves.All); } }",
        "lib/Moves.dll": (tmp_path / "Moves.dll").read_bytes(),
    }
    assert "C#" in log_of_a_good_game(arena, files)


def test_only_compiled_code_is_kept_of_a_warm_up(workshop):
    text = (
        "import os, numba\nnumba.njit(lambda: 1)()\nopen('seen', 'w')\nopen('book', 'w')\nos.remove('gone')"
    )
    home = build(workshop, {"main.py": text, "book": "moves", "gone": ""}).launch.home
    assert sorted(path.name for path in home.iterdir()) == [
        ".numba",
        "__pycache__",
        "book",
        "gone",
        "main.py",
    ]
    assert ((home / "book").read_text(), len(list(home.glob(".numba/*/*.nbc")))) == ("moves", 1)


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("make", {"Makefile": "ai:", "ai.c": C_MAIN}),
        ("cmake", {"CMakeLists.txt": CMAKE + "add_executable(ai ai.c)", "ai.c": C_MAIN}),
        ("cargo", {"Cargo.toml": CARGO, "src/main.rs": RUST_MAIN}),
    ],
)
def test_a_skipped_build_file_is_named_and_is_used_once_its_tool_is_installed(
    workshop, monkeypatch, tool, files
):
    ask, which = make.ask, shutil.which
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", lambda name, **more: None if name == tool else which(name, **more))
        for module in (make, rust):
            patch.setattr(module, "ask", lambda name, *more: None if name == tool else ask(name, *more))
        assert f"not used, since this host has no {tool}." in build(workshop, files).build_log
    assert "by its" in build(workshop, files).build_log.splitlines()[0]


def test_a_failed_build_is_tried_again_when_a_library_is_added(tmp_path, cache_folder):
    (sources := tmp_path / "go/src").mkdir(parents=True)
    workshop = Workshop(Site(cache_folder), tmp_path)
    files = {"a.go": 'package main\nimport _ "moves"\nfunc main() {}'}
    with pytest.raises(BuildFailure, match="moves is not in the upload"):
        build(workshop, files)
    before = sources.stat()
    (sources / "moves").mkdir()
    (sources / "moves/a.go").write_text("package moves")
    os.utime(sources, ns=(before.st_atime_ns, before.st_mtime_ns))  # as for a change that lies deeper
    assert "It starts from" in build(workshop, files).build_log
