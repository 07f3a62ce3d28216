"""A game's program gets the versions that it pins, or is refused. A bot gets others, with a warning."""

import hashlib
import json
import subprocess

import pytest

from judge.errors import RefereeFault
from judge.matches.arena import Arena
from sandbox import Site
from submissions import BuildFailure, Wiring, Workshop
from submissions.languages import go
from submissions.languages.cargo_versions import allows
from tests.submissions.test_uploads import read, zipped
from tests.support import play_folder

EXACT = Wiring(is_exact=True)
OF_A_BOT = Wiring()


def crate(folder, name, version, code=None, needs=""):
    """Unless it has other code, its `VERSION` tells which version it is."""
    code = code or f'pub const VERSION: &str = "{version}";\r\n'
    checksums = {"files": {"src/lib.rs": hashlib.sha256(code.encode()).hexdigest()}, "package": "a" * 64}
    return {
        f"{folder}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "{version}"\n[dependencies]\n{needs}',
        f"{folder}/src/lib.rs": code,
        f"{folder}/.cargo-checksum.json": json.dumps(checksums),
    }


def rust(need, name="dice", **locked):
    files = {
        "Cargo.toml": f'[package]\nname = "mine"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n{name} = {need}',
        "src/main.rs": f'fn main() {{ println!("{{}}", {name}::VERSION); }}',
    }
    if locked:
        entries = (f'[[package]]\nname = "{key}"\nversion = "{value}"\n' for key, value in locked.items())
        files["Cargo.lock"] = "version = 4\n" + "".join(entries)
    return files


def vendored(folder):
    config = f'[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "{folder}"'
    return {".cargo/config.toml": config, **crate(f"{folder}/dice", "dice", "0.7.1")}


def go_module(version):
    place, inside = "go/pkg/mod/cache/download/example.org/dice/@v", f"example.org/dice@{version}"
    files = {"go.mod": "module example.org/dice\n", "a.go": f'package dice\nconst Version = "{version}"'}
    return {
        f"{place}/{version}.info": json.dumps({"Version": version}),
        f"{place}/{version}.mod": files["go.mod"],
        f"{place}/{version}.zip": zipped({f"{inside}/{name}": text for name, text in files.items()}),
    }


def go_project(version):
    return {
        "go.mod": f"module mine\ngo 1.18\nrequire example.org/dice {version}\n",
        "main.go": 'package main\nimport ("os"; "example.org/dice")\nfunc main() { os.Stdout.WriteString(dice.Version) }',
    }


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


@pytest.fixture(scope="module")
def host(tmp_path_factory, cache_folder):
    libraries = {
        **crate("rust/dice-0.8.4", "dice", "0.8.4"),
        **crate("rust/dice-0.8.6", "dice", "0.8.6"),
        **crate("rust/cup", "cup", "1.0.0", "extern crate dice; pub use dice::VERSION;", 'dice = "0.8"'),
        **go_module("v1.1.0"),
        **go_module("v1.2.0"),
        "python/dice-2.0.dist-info/METADATA": "Name: dice\nVersion: 2.0\n",
        "javascript/dice/package.json": '{"version": "2.0.0"}',
        "java/dice-2.0.jar": zipped({"a": ""}),
    }
    folder = write(tmp_path_factory.mktemp("libraries"), libraries)
    (source := folder / "old.rs").write_text('pub const VERSION: &str = "?";')
    subprocess.run(["rustc", "--crate-type=rlib", source, "--out-dir", folder / "rust"], check=True)
    return Workshop(Site(cache_folder), folder)


def built(host, files, wiring=OF_A_BOT):
    return host.build(read("a.zip", zipped(files)), 256, wiring)


def printed_by(program):
    return subprocess.check_output(program.launch.command, cwd=program.launch.home, text=True).strip()


MET = {
    "an exact requirement": (rust('"=0.8.4"'), "0.8.4"),
    "a lock file": (rust('"0.8"', dice="0.8.4"), "0.8.4"),
    "a lock on a crate's crate": (rust('"1"', "cup", cup="1.0.0", dice="0.8.4"), "0.8.4"),
    "no pin": (rust('"0.8"'), "0.8.6"),
    "vendor": (rust('"=0.7.1"', dice="0.7.1") | vendored("vendor"), "0.7.1"),
    "vendored from git": (rust('{ git = "https://example.org/d" }') | vendored("deps"), "0.7.1"),
    "go.mod": (go_project("v1.1.0"), "v1.1.0"),
}


@pytest.mark.parametrize("kind", MET)
def test_a_games_program_gets_the_version_that_it_pins(host, kind):
    files, version = MET[kind]
    assert printed_by(built(host, files, EXACT)) == version


def test_a_vendored_bot_builds_with_its_own_crates_and_no_warning(host):
    program = built(host, MET["vendor"][0])
    assert (printed_by(program), program.warning) == ("0.7.1", "")


def test_a_bot_whose_vendored_crates_do_not_build_gets_those_of_the_host(host):
    program = built(host, rust('"0.7"') | vendored("deps") | {"deps/dice/src/lib.rs": "of a newer Rust"})
    assert printed_by(program) == "0.8.6"
    assert program.warning.splitlines() == [
        "It did not build with its vendored crates.",
        "Cargo.toml asks for dice 0.7, but the version here is 0.8.6.",
    ]


PYTHON, NODE = {"main.py": "print(1)"}, {"main.js": "console.log(1)"}
JAVA = {"Main.java": "class Main { public static void main(String[] words) {} }"}
UNMET = {
    "Cargo.toml asks for dice =0.8.5, but the version here is 0.8.6": rust('"=0.8.5"'),
    "Cargo.toml asks for dice 0.7, but": rust('"0.7"'),
    "Cargo.lock asks for dice 0.8.5, but": rust('"0.8"', dice="0.8.5"),
    "Cargo.toml asks for dice from https://example.org/d, but": rust('{ git = "https://example.org/d" }'),
    "Cargo.toml asks for old =1.0.0, but the version here is unknown": rust('"=1.0.0"', "old"),
    "go.mod asks for example.org/dice v1.0.0, but the version here is v1.2.0": go_project("v1.0.0"),
    "requirements.txt asks for Dice 1.0, but": PYTHON | {"requirements.txt": "absent==1\nDice==1.0 # old"},
    "pyproject.toml asks for numpy 1.19.5, but": {
        "main.py": "import numpy",
        "pyproject.toml": '[project]\ndependencies = ["numpy==1.19.5"]',
    },
    "uv.lock asks for dice 1.0, but": PYTHON | {"uv.lock": '[[package]]\nname = "dice"\nversion = "1.0"'},
    "package.json asks for dice 1.0.0, but": NODE | {"package.json": '{"dependencies": {"dice": "1.0.0"}}'},
    "package-lock.json asks for dice 2.0.1, but": NODE
    | {"package-lock.json": '{"packages": {"node_modules/dice": {"version": "2.0.1"}}}'},
    "pom.xml asks for dice 1.0, but the version here is 2.0": JAVA
    | {"pom.xml": "<d.v>1.0</d.v><artifactId>dice</artifactId>\n<version>${d.v}</version>"},
    "build.gradle asks for gson 1.7, but": JAVA | {"build.gradle": "implementation 'com.google:gson:1.7'"},
}


@pytest.mark.parametrize("words", UNMET)
def test_another_version_refuses_a_games_program_and_warns_a_bot(host, words):
    with pytest.raises(BuildFailure) as refusal:
        built(host, UNMET[words], EXACT)
    assert words in str(refusal.value)
    assert words in built(host, UNMET[words]).warning


def test_an_assembly_of_an_unknown_version_does_not_meet_a_pin(workshop, tmp_path):
    files = {
        "Ai.csproj": '<Project><PackageReference Include="Dice" Version="1.0.0" /></Project>',
        "Ai.cs": "class Ai { static void Main() {} }",
    }
    host = Workshop(workshop.site, write(tmp_path, {"csharp/Dice.dll": ""}))
    with pytest.raises(
        BuildFailure, match=r"Ai\.csproj asks for Dice 1\.0\.0, but the version here is unknown"
    ):
        built(host, files, EXACT)


def test_only_a_game_is_held_to_the_lock_on_a_crates_crate(host):
    files = rust('"1"', "cup", cup="1.0.0", dice="0.8.5")
    with pytest.raises(BuildFailure, match=r"Cargo\.lock asks for dice 0\.8\.5"):
        built(host, files, EXACT)
    assert built(host, files).warning == ""


@pytest.mark.parametrize(
    "files",
    [
        PYTHON | {"requirements.txt": "dice==2.0.0\nnumpy==1.19.5", "tools/requirements.txt": "dice==1"},
        PYTHON | {"pyproject.toml": "not TOML"},
        NODE | {"package.json": '{"dependencies": {"dice": "1.0.0"}}', "node_modules/dice/index.js": ""},
        JAVA | {"build.gradle": "implementation 'a:dice:1.0'", "libs/dice-1.0.jar": zipped({"a": ""})},
    ],
)
def test_a_pin_that_is_met_or_is_not_the_programs_does_no_harm(host, files):
    assert built(host, files, EXACT).warning == ""


def test_a_failed_build_file_refuses_a_games_program_and_warns_a_bot(host):
    files = {"Makefile": "a:\n\tgcc -DSIZE=50 a.c -labsent", "a.c": "int main() {}"}
    with pytest.raises(BuildFailure, match="absent"):
        built(host, files, EXACT)
    assert "Its build file could not be used" in built(host, files).warning


def test_an_older_go_stands_in_silently_only_if_its_loops_are_the_same(monkeypatch):
    monkeypatch.setattr(go, "ask", lambda *_: "go1.19.8")
    assert go._fitted("go 1.21", {}) == ("go 1.19", [])
    assert [each.wanted for each in go._fitted("go 1.22.1", {})[1]] == ["1.22.1"]


@pytest.mark.parametrize(
    ("requirement", "allowed", "refused"),
    [
        ("1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0"),
        ("^0.2.3", "0.2.3 0.2.10", "0.3.0"),
        ("0.0.3", "0.0.3", "0.0.4"),
        ("0", "0.0.1 0.9.0", "1.0.0"),
        ("~1.2", "1.2.0 1.2.9", "1.3.0"),
        ("1.2.*", "1.2.7", "1.3.0"),
        ("= 1.2", "1.2.7", "1.3.0"),
        ("=1.2.3", "1.2.3 1.2.3+build", "1.2.4 1.2.3-rc.1"),
        (">=1.2, <1.5", "1.2.0 1.4.9", "1.1.9 1.5.0"),
        ("*", "7.0.0", ""),
    ],
)
def test_requirements_are_read_as_cargo_does(requirement, allowed, refused):
    versions = [*allowed.split(), *refused.split()]
    assert [each for each in versions if allows(requirement, each)] == allowed.split()


def test_a_games_cases_come_from_its_vendored_crate_or_not_at_all(host, tmp_path):
    game = {
        "game.toml": 'name = "pinned"\nseats = 1\n[generator]\nsource = "tools"\narguments = ["{seed}"]\n'
        "[scorer]\nsource = 'score.py'\narguments = ['{input}', '{output}']\nscore = 'Score = (\\d+)'",
        "score.py": "import sys\nprint('Score =', open(sys.argv[1]).read().replace('.', ''))",
        **{f"tools/{name}": text for name, text in rust('"=0.7.1"').items()},
    }
    vendor = {f"tools/{name}": text for name, text in vendored("vendor").items()}
    bot = ("bot.py", "print(1)")
    with Arena(host) as arena:
        assert play_folder(arena, write(tmp_path / "whole", game | vendor), bot).scores == (71,)
        with pytest.raises(RefereeFault, match=r"asks for dice =0\.7\.1, but the version here is 0\.8\.6"):
            play_folder(arena, write(tmp_path / "bare", game), bot)


def test_the_verdict_tells_an_entrant_of_the_version_that_stood_in(world):
    world.add_contest(game="snake")
    ann = world.person("ann")
    files = {"main.py": "import numpy\nprint('2\\nL\\nU')", "requirements.txt": "numpy==1.19.5"}
    id = ann.submit(("bot.zip", zipped(files)))
    world.settle()
    found = ann.submission(id)
    assert (found["status"], found["warning"]) == ("accepted", True)
    assert "requirements.txt asks for numpy 1.19.5, but the version here is" in found["message"]


def test_a_games_own_crate_is_used_though_the_host_has_a_later_one(host, tmp_path):
    game = {
        "game.toml": 'name = "own"\nseats = 1\n[generator]\nsource = "tools"\nlibraries = "crates"\n'
        "reads_seed = true\n[scorer]\nsource = 'score.py'\narguments = ['{input}', '{output}']\n"
        "prints_only_score = true",
        "score.py": "import sys\nprint(open(sys.argv[1]).read().replace('.', ''))",
        **{f"tools/{name}": text for name, text in rust('"0.8"').items()},
        **crate("crates/dice-0.8.1", "dice", "0.8.1"),
    }
    with Arena(host) as arena:
        assert play_folder(arena, write(tmp_path, game), ("bot.py", "print(1)")).scores == (81,)
