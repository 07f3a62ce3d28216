"""Projects build as their authors wrote them."""

from pathlib import Path

import pytest

from games import load_game
from judge.matches.arena import Arena
from judge.matches.seats.programs import wiring_of
from sandbox import Site
from submissions import BuildFailure, Refusal, Workshop, read_path, read_upload
from submissions.languages import LANGUAGES
from tests.submissions.test_uploads import read, zipped
from tests.support import play

MOVES = r'"2\nL\nU"'  # which score 35 on seed 1
PUTS = f"#include <stdio.h>\nint pick(void);\nint main() {{ if (pick()) puts({MOVES}); }}"
PICK = "int pick(void) { return 1; }"
OTHER_MAIN = "int main() { return 1; }"
CARGO = '[package]\nname = "mine"\nversion = "0.1.0"\nedition = "2021"\n'
RUST_MAIN = f"fn main() {{ println!({MOVES}); }}"
GO_MAIN = f'package main\nimport "fmt"\nfunc main() {{ fmt.Println({MOVES}) }}'


def java(name, body, package=""):
    return f"{package and f'package {package};'} public class {name} {{ public static void main(String[] a) throws Exception {{ {body} }} }}"


PROJECTS = {
    "It starts from ai.cpp": {
        "ai.cpp": PUTS,
        "pick.cpp": f"{PICK}\n/*\n{OTHER_MAIN}\n*/\n#ifdef SELF_TEST\n{OTHER_MAIN}\n#endif",
        "draw.cpp": "#include <SFML/Graphics.hpp>",
    },
    "It starts from b.c": {"a.c": PICK, "b.c": PUTS.replace("int main()", "#define GO main\nint GO()")},
    "gcc -c ./pick.c": {
        "main.cpp": PUTS.replace("int pick", 'extern "C" int pick'),
        "pick.c": "int pick(void) { int class = 1; return class; }",
    },
    "g++ -c ./pick.c": {"main.cpp": PUTS, "pick.c": PICK},
    "takes only those that it needs": {
        "main.c": PUTS,
        "old.c": "void gone(void); void f(void) { gone(); }",
        "vendor/pick.c": PICK,
    },
    "by its Makefile, in code.\n$ make": {
        "notes/plan.txt": "",
        "code/Makefile": "ai: ai.c table.h\r\n\tcc -o ai ai.c\r\ntable.h: gen.c\r\n\tcc -o gen gen.c && ./gen > table.h\r\n",
        "code/gen.c": f'#include <stdio.h>\nint main() {{ puts("{PICK}"); }}',
        "code/ai.c": f'#include "table.h"\n{PUTS}',
        "code/ai": b"\x7fELF from another machine",
    },
    "This was tried first, and failed.\nC++, by its makefile": {
        "makefile": "a:\n\tno-such-cc a.cpp",
        "a.cpp": PUTS + PICK,
    },
    "The program is .build/agent": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nfind_package(Threads REQUIRED)\nadd_library(core SHARED core/pick.c)\ntarget_compile_definitions(core PRIVATE YES=1)\n"
        "add_executable(agent src/run.c)\ntarget_link_libraries(agent core)\nadd_executable(unit_tests src/check.c)",
        "core/pick.c": PICK.replace("1", "YES"),
        "src/run.c": PUTS,
        "src/check.c": OTHER_MAIN,
        "build/CMakeCache.txt": "",
        "build/CMakeFiles/id.c": OTHER_MAIN,
    },
    "The program is two": {
        "judge.toml": 'program = "two"'.encode("utf-16"),
        "Makefile": "all: one two",
        "one.c": OTHER_MAIN,
        "two.c": PUTS + PICK,
    },
    "Python, from v2.py, in old": {
        "judge.toml": "main = 'old\\v2.py'\nroot = 'old'",
        "main.py": "",
        "old/v2.py": "print(open('m').read())",
        "old/m": "2\nL\nU",
    },
    "Python, from run.py, in ai": {
        "README.md": "",
        "ai/run.py": "print(open('m').read())",
        "ai/m": "2\nL\nU",
    },
    "Python, from ai/run.py.": {
        "README.md": "",
        "ai/run.py": "print(open('ai/m').read())",
        "ai/m": "2\nL\nU",
    },
    "Python, from main.py.": {
        "main.py": f"print({MOVES})",
        "tools/Cargo.toml": CARGO,
        "tools/src/main.rs": "fn main() {}",
    },
    "Cargo.toml.\nCargo.toml asks for itoa 1.0.999, but": {
        "Cargo.toml": CARGO
        + '[dev-dependencies]\ncriterion = "0.5"\n[dependencies]\nmoves = { path = "moves" }\nitoa = "1.0.999"',
        "Cargo.lock": "from a newer Cargo",
        "build.rs": 'fn main() { println!("cargo:rustc-env=COUNT=2"); }',
        "src/lib.rs": 'pub fn all() -> String { format!("{}\\n{}", env!("COUNT"), moves::ALL) }',
        "src/main.rs": 'fn main() { itoa::Buffer::new(); println!("{}", mine::all()); }',
        "src/bin/explore.rs": "fn main() {}",
        "moves/Cargo.toml": CARGO.replace("mine", "moves"),
        "moves/src/lib.rs": 'pub const ALL: &str = "L\\nU";',
        "target/CACHEDIR.TAG": "",
        **{f"target/debug/{number}.d": "" for number in range(2100)},
    },
    "The program is mine": {
        "Cargo.toml": CARGO.replace("2021", "2015"),
        "src/main.rs": RUST_MAIN + " fn async() {}",
    },
    "with the crates rand, serde_json": {
        "a.rs": f'fn main() {{ let _: u8 = rand::random(); println!("{{}}", serde_json::json!({MOVES}).as_str().unwrap()); }}'
    },
    "It starts from cmd/bot/run.go": {
        "README.md": "",
        "ai/go.mod": "module ai\r\n\r\ngo 1.99.0\r\ntoolchain go1.99.1\r\n",
        "ai/cmd/bot/run.go": 'package main\nimport "ai/plan"\nfunc main() { plan.Go() }',
        "ai/cmd/arena/main.go": "package main\nfunc main() {}",
        "ai/main.go": "//go:build ignore\n\npackage main\nfunc main() {}",
        "ai/plan/plan.go": 'package plan\nimport "os"\nfunc Go() { m, _ := os.ReadFile("m"); os.Stdout.Write(m) }',
        "ai/m": "2\nL\nU",
    },
    "the class com.example.Agent": {
        "pom.xml": "<project><mainClass>com.example.Agent</mainClass></project>",
        "src/main/java/com/example/Agent.java": java("Agent", "Util.say();", "com.example"),
        "src/main/java/com/example/Main.java": java("Main", "", "com.example"),
        "src/main/java/com/example/Util.java": 'package com.example; class Util { static void say() throws Exception { Util.class.getResourceAsStream("/m").transferTo(System.out); } }',
        "src/main/resources/m": "2\nL\nU\n",
        "src/test/java/AgentTest.java": "import org.junit.Test;",
    },
    "the class Start": {
        "Start.java": java("Start", f"System.out.println({MOVES});"),
        "Main.java": "class Main { // static void main(String[] a)\n void f() throws Exception { Start.main(null); } }",
    },
    "the class AgentKt": {
        "Agent.kt": "fun main() { println(Helper.MOVES) }",
        "Helper.java": f"public class Helper {{ public static String MOVES = {MOVES}; public static void main(String[] a) {{}} }}",
    },
    "C#, from all its sources": {
        "Ai.csproj": "<Project><StartupObject>Ai</StartupObject></Project>",
        "Ai.cs": "class Ai { static void Main() { System.Console.WriteLine(Moves.All); } }",
        "Lib/Moves.cs": f"class Moves {{ public const string All = {MOVES}; static void Main() {{}} }}",
        "obj/Debug/Info.cs": "generated",
    },
    "JavaScript, from main.js": {
        "a.js": f"for await (const chunk of process.stdin) break;\nconsole.log({MOVES});"
    },
    "JavaScript, from main.mjs": {
        "main.mjs": 'import lib from "./lib.js"; console.log(lib.all);',
        "lib.js": f"exports.all = {MOVES};",
    },
    "TypeScript, from src/index.ts": {
        "package.json": "{}",
        "src/index.ts": 'import { Move } from "./moves";\nconst fs = require("fs");\nif (require.main === module) fs.writeSync(1, `2\\n${Move.Left}\\nU\\n` as string);',
        "src/moves.ts": 'export enum Move { Left = "L" }',
    },
}


def build(workshop, files):
    return workshop.build(read("a.zip", zipped(files)), 256)


@pytest.mark.parametrize("words", PROJECTS)
def test_it_plays_and_its_log_says_what_was_chosen(arena, words, cache_folder):
    result = play(arena, "snake", ("a.zip", zipped(PROJECTS[words])))
    assert (result.scores, result.seats[0].faults, result.seats[0].denied) == ((35,), [], [])
    source = read("a.zip", zipped(PROJECTS[words]))
    log = arena.workshop.build(source, 256, wiring_of(load_game("snake"))).build_log
    assert (words in log, str(cache_folder) in log, f"{Path.home()}/" in log) == (
        True,
        False,
        False,
    ), log


FAILURES = {
    "Lone.java has no main": {
        "Lone.java": "public class Lone { int twice(int x) { return 2 * x; } } // no main"
    },
    "is the bot: a.c, b.c. To say which, add a file judge.toml": {
        "a.c": OTHER_MAIN,
        "b.c": OTHER_MAIN,
    },
    "b.c has no main": {"judge.toml": 'main = "b.c"', "a.c": OTHER_MAIN, "b.c": PICK},
    "makes no 'c', only: a": {"judge.toml": 'program = "c"', "Makefile": "a:", "a.c": OTHER_MAIN},
    "pick.c:1:.* error": {"main.c": PUTS, "pick.c": PICK.replace("1", "one")},
    "nowhere/json.hpp is not in the upload, and not available here. Available: nlohmann": {
        "a.cpp": f"#include <nowhere/json.hpp>\n{OTHER_MAIN}"
    },
    "tokio is not in the upload.*rand 0.*serde_json 1": {
        "Cargo.toml": CARGO + '[dependencies]\ntokio = "1"',
        "src/main.rs": "use tokio::spawn; fn main() {}",
    },
    "example.org/a.* is not in the upload.*only the standard library": {
        "go.mod": "module m\ngo 1.18\nrequire example.org/a v1.0.0",
        "main.go": 'package main\nimport _ "example.org/a"\nfunc main() {}',
    },
    "org.junit is not in the upload.*Gson 2.*\nAn organizer can add a library by putting it in libraries/java": {
        "A.java": "import org.junit.Test;" + java("A", "")
    },
    "main.ts, line 2": {"a.ts": "let a: number = 1;\nlet = = 1"},
    "cannot be used": {
        "Makefile": "a:\n\tcc -o a a.c -DOK && mkdir .bot",
        "a.c": "int main() { return OK; }",
    },
}


@pytest.mark.parametrize("words", FAILURES)
def test_a_failed_build_names_its_cause(workshop, words):
    with pytest.raises(BuildFailure, match=words):
        build(workshop, FAILURES[words])


REFUSALS = {
    "An organizer can add PHP with: judge add-language php": {"main.php": ""},
    "An organizer can add Zig, as judge's docs/languages.md": {"main.zig": ""},
    "This is Haskell, which cannot be used here. Choose from: JavaScript": {"Main.hs": "", "Lib.hs": ""},
    "This is Swift": {"main.swift": "", "plot.py": ""},
    "judge.toml cannot be read: .*unknown field `entry`": {"judge.toml": 'entry = "a.py"', "a.py": ""},
    "main = '../a.py', which is not in the upload": {"judge.toml": 'main = "../a.py"', "a.py": ""},
    "x.sh is no build file that C has": {"judge.toml": 'build = "x.sh"', "a.c": OTHER_MAIN, "x.sh": ""},
    "must be inside the root": {"judge.toml": 'main = "a.py"\nroot = "b"', "a.py": "", "b/c": ""},
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_cause(words):
    with pytest.raises(Refusal, match=words):
        read("a.zip", zipped(REFUSALS[words]))


def test_a_helper_is_never_run_in_place_of_a_language_that_is_not_on_offer():
    with pytest.raises(Refusal, match="This is Kotlin"):
        read_upload("a.zip", zipped(PROJECTS["the class AgentKt"]), ["java", "python"], False)


def test_a_folder_is_read_as_its_zip_is_without_what_its_builds_left(tmp_path):
    files = PROJECTS["Cargo.toml.\nCargo.toml asks for itoa 1.0.999, but"] | {"logs/": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).mkdir() if name.endswith("/") else (tmp_path / name).write_text(text)
    source = read_path(tmp_path, LANGUAGES, False)
    assert source == read("a.zip", zipped({f"top/{name}": text for name, text in files.items()}))
    assert (len(source.files), source.plan.empty_folders) == (8, ("logs",))


@pytest.mark.parametrize(
    ("game", "files", "words"),
    [
        (
            "snake",
            {"a.py": "import torch"},
            "torch is not in the upload, and not available here. Available: numpy",
        ),
        ("snake", {"a.js": "require('lodash')"}, "lodash is not in the upload"),
        (
            "duragonball",
            {"a.py": "import brain\ndef think(*all): pass", "brain.py": ""},
            "brain.py was left out",
        ),
        (
            "duragonball",
            {"a.js": "const b = require('./b');\nfunction think() {}", "b.js": ""},
            "b.js was left out",
        ),
        (
            "duragonball",
            {"a.ts": "type A = 1;\nexport function think(): A {\n  throw Error('no');\n}"},
            "Line 3",
        ),
        ("duragonball", {"a.ts": "function think(: A {}"}, "main.ts, line 1"),
    ],
)
def test_what_a_bot_lacks_is_a_plain_error(arena, game, files, words):
    report = play(arena, game, ("a.zip", zipped(files)), *["house:random"] * (game != "snake")).seats[0]
    assert (words in report.faults[0].detail, report.forbidden_acts) == (True, []), report.faults[0]


def test_an_organizers_crates_and_go_modules_can_be_used(tmp_path, cache_folder):
    module, downloads = "example.org/Moves@v1.2.0", "go/pkg/mod/cache/download/example.org/!moves/@v"
    files = {
        "rust/moves/Cargo.toml": CARGO.replace("mine", "moves"),
        "rust/moves/.cargo-checksum.json": '{"files": {}, "package": null}',
        "rust/moves/src/lib.rs": f"pub const ALL: &str = {MOVES};",
        f"{downloads}/list": "v1.2.0\n",
        f"{downloads}/v1.2.0.info": '{"Version": "v1.2.0"}',
        f"{downloads}/v1.2.0.mod": "module example.org/Moves\n",
        f"{downloads}/v1.2.0.zip": zipped(
            {
                f"{module}/go.mod": "module example.org/Moves\n",
                f"{module}/a.go": f"package moves\nconst All = {MOVES}",
            }
        ),
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    go = 'package main\nimport ("fmt"; moves "example.org/Moves")\nfunc main() { fmt.Println(moves.All) }'
    bots = [
        {
            "Cargo.toml": CARGO + '[dependencies]\nmoves = "0.1"',
            "src/main.rs": 'fn main() { println!("{}", moves::ALL) }',
        },
        {"go.mod": "module m\ngo 1.18\nrequire example.org/Moves v1.1.0", "main.go": go},
        {"main.go": go},
    ]
    with Arena(Workshop(Site(cache_folder), tmp_path)) as arena:
        assert [play(arena, "snake", ("a.zip", zipped(each))).seats[0].faults for each in bots] == [[]] * 3
        offered = [arena.workshop.libraries_on_offer(LANGUAGES[name])[-1] for name in ("rust", "go")]
    assert offered == ["moves 0.1.0", "example.org/Moves v1.2.0"]


def test_go_compiles_its_standard_library_once_where_no_build_can_alter_it(tmp_path):
    def shared():
        return {path: path.read_bytes() for path in (tmp_path / "go").rglob("*-d")}

    workshop = Workshop(Site(tmp_path))
    build(workshop, {"a.go": "package main\nfunc main() {}"})
    before = shared()
    build(workshop, {"a.go": 'package main\nfunc main() { print("a secret") }'})
    assert shared() == before != {}
    with pytest.raises(BuildFailure, match="Permission denied"):
        build(workshop, {"Makefile": f"a:\n\techo > {min(before)}", "a.c": "main"})
