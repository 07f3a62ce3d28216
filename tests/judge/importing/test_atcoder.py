"""The template for AtCoder, on stand-ins for its tools. Cargo downloads from a folder in place of a registry."""

import tomllib

import pytest

from judge import importing
from judge.errors import InputError
from judge.importing.atcoder import commands
from judge.matches import replays
from tests.games.folders.support import write_files
from tests.submissions.test_pinned_versions import crate
from tests.submissions.test_uploads import zipped
from tests.support import judge, judge_json, play_folder

MANIFEST = """[package]
name = "tools"
version = "1.0.0"
edition = "2021"
[dependencies]
dice = "0.7"
[target.'cfg(target_arch = "wasm32")'.dependencies]
browser = { version = "1", features = ["canvas"] }
"""
GEN = """fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    std::fs::create_dir_all("in").unwrap();
    std::fs::write("in/0000.txt", format!("{}\\n", dice::roll(text.trim().parse().unwrap()))).unwrap();
}"""
READS = "let read = |at| std::fs::read_to_string(std::env::args().nth(at).unwrap()).unwrap();"
VIS = f"""fn main() {{
    {READS}
    let most: u64 = read(1).trim().parse().unwrap();
    let answer: u64 = read(2).trim().parse().unwrap();
    if answer > most {{ println!("Too much"); }}
    println!("Score = {{}}", if answer > most {{ 0 }} else {{ answer }});
    std::fs::write("vis.html", format!("<html><body>{{answer}} of {{most}}</body></html>")).unwrap();
}}"""
TESTER = """use std::io::*;
use std::process::*;
fn main() {
    if std::env::args().len() < 2 { eprintln!("Usage: {} <command>", "tester"); return; }
    let case = read_to_string(stdin()).unwrap();
    let command = std::env::args().nth(1).unwrap();
    let mut bot = Command::new(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _ = bot.stdin.as_mut().unwrap().write_all(case.as_bytes());
    let mut answer = String::new();
    BufReader::new(bot.stdout.take().unwrap()).read_line(&mut answer).unwrap();
    print!("{}", answer);
    eprintln!("Score = {}", 2 * answer.trim().parse::<u64>().unwrap_or(0));
}"""
ECHO = ("bot.py", "print(input())")


def dice(folder, version):
    """A case is 700 times the last number of the crate's version, plus the seed."""
    code = f"pub fn roll(seed: u64) -> u64 {{ 700 * {version[-1]} + seed % 100 }}"
    return crate(f"{folder}/dice-{version}", "dice", version, code)


def locked(name, version):
    source = "registry+https://github.com/rust-lang/crates.io-index"
    return (
        f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "{source}"\nchecksum = "{"a" * 64}"\n'
    )


TOOLS = {
    "Cargo.toml": MANIFEST,
    "Cargo.lock": f"version = 3\n{locked('browser', '1.0.0')}{locked('dice', '0.7.1')}"
    '[[package]]\nname = "tools"\nversion = "1.0.0"\ndependencies = ["browser", "dice"]\n',
    "seeds.txt": "0\n1\n2\n",
    "in/0000.txt": "a case from before\n",
    "vis.html": "a picture from before",
    "src/bin/gen.rs": GEN,
    "src/bin/vis.rs": VIS,
}


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The folder that cargo downloads from. It is empty."""
    folder = tmp_path / "registry"
    folder.mkdir()
    config = f'[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "{folder}"\n'
    monkeypatch.setenv("CARGO_HOME", str(write_files(tmp_path / "cargo", {"config.toml": config})))
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    return folder


def bring(tmp_path, files, libraries=None):
    tools = write_files(tmp_path / "tools", files)
    left_to_do = importing.write_game("ahc", tmp_path / "ahc", f"atcoder:{tools}", print, libraries)
    return tmp_path / "ahc", " ".join(left_to_do)


def drawings(result):
    frames = replays.watch(replays.unpack(result.replay)).frames
    return [frame["drawing"]["text"] for frame in frames if "drawing" in frame]


def test_a_zip_of_gen_and_vis_becomes_a_marathon_by_total_from_seed_0(tmp_path, registry, arena):
    browser = crate("browser", "browser", "1.0.0", "// Large", "[features]\ncanvas = []")
    write_files(registry, dice(".", "0.7.1") | dice(".", "0.7.2") | browser)
    as_on_windows = {f"tools/{name}": text.replace("\n", "\r\n") for name, text in TOOLS.items()}
    (tmp_path / "tools.zip").write_bytes(zipped(as_on_windows))
    printed = judge("new-game", "ahc", "--from", "atcoder:tools.zip", cwd=tmp_path).stdout
    assert all(words in printed for words in ("statement", "case_s", "lower_is_better", "gives no answer"))
    game = tmp_path / "ahc"
    assert sorted(each.name for each in (game / "crates").iterdir()) == ["browser-1.0.0", "dice-0.7.1"]
    assert "Large" not in (game / "crates/browser-1.0.0/src/lib.rs").read_text()
    assert (game / "tools/Cargo.toml").read_bytes() == as_on_windows["tools/Cargo.toml"].encode()
    assert not (game / "tools/in").exists()

    write_files(tmp_path, {"all.py": ECHO[1], "greedy.py": "print(705)"})
    result = judge_json("marathon", "./ahc", "greedy.py", "all.py", cwd=tmp_path)
    assert [each["seed"] for each in result["cases"] if each["bot"] == "all"] == list(range(10))
    standings = [(row["bot"], row["score"], row["invalid"]) for row in result["standings"]]
    assert standings == [("all", sum(range(700, 710)), 0), ("greedy", 5 * 705, 5)]

    assert drawings(play_folder(arena, game, ECHO, seed=0)) == ["<html><body>700 of 700</body></html>"]
    assert play_folder(arena, game, ("bot.py", "print('junk')")).seats[0].verdict == "invalid_move"


def test_a_tester_scores_and_vis_draws_with_the_hosts_crates_and_a_sample(tmp_path, registry, arena):
    libraries = write_files(tmp_path / "libraries", dice("rust", "0.7.1") | dice("rust", "0.7.2"))
    more = {"src/bin/tester.rs": TESTER, "sample.py": "print(int(input()) - 1)", "seeds.txt": "0\n77\n"}
    game, left_to_do = bring(tmp_path, TOOLS | more, libraries)
    assert "seeds.txt has others" in left_to_do
    assert (game / "starters/sample.py").read_text() == more["sample.py"]
    result = play_folder(arena, game, "house:random", seed=3)
    assert (result.scores, drawings(result)) == ((1404,), ["<html><body>702 of 703</body></html>"])
    assert play_folder(arena, game, ("bot.py", "print('Score = 9')")).seats[0].verdict == "invalid_move"


def test_the_first_contests_gen_reads_stdin_and_its_vis_prints_a_bare_number(tmp_path, registry, arena):
    from_a_file = "std::fs::read_to_string(std::env::args().nth(1).unwrap())"
    oldest = {
        "src/bin/gen.rs": GEN.replace(from_a_file, "std::io::read_to_string(std::io::stdin())"),
        "src/bin/vis.rs": f"""fn main() {{ {READS}
            eprintln!("{{}}", read(2));
            println!("{{}}", if read(1) == read(2) {{ read(1).trim().parse().unwrap() }} else {{ 0 }});
            std::fs::write("out.svg", "<svg/>").unwrap(); }}""",
        "seeds.txt": "1\n2\n",
    }
    game, _ = bring(tmp_path, TOOLS | oldest | dice("vendor", "0.7.1"))
    assert tomllib.loads((game / "game.toml").read_text())["stages"][0]["first_seed"] == 1
    result = play_folder(arena, game, ECHO, seed=2)
    assert (result.scores, drawings(result)) == ((702,), ["<svg/>"])
    assert play_folder(arena, game, ("bot.py", "print(999)")).seats[0].verdict == "invalid_move"


def test_a_contest_on_the_uploaded_game_ranks_by_the_lowest_total(tmp_path, registry, world):
    game, _ = bring(tmp_path, TOOLS | dice("vendor", "0.7.1"))
    manifest = (game / "game.toml").read_text().replace("lower_is_better = false", "lower_is_better = true")
    manifest = manifest.replace(
        'format = "marathon"', 'format = "marathon", examples = 1, provisional = 1, system = 2'
    )
    (game / "game.toml").write_text(manifest)
    files = {
        each.relative_to(game).as_posix(): each.read_bytes() for each in game.rglob("*") if each.is_file()
    }
    world.upload_game(zipped(files))
    world.organizer.do("/desk/new", game="ahc", slug="cup")
    ids = world.enter(high=("bot.py", b"print(9)"), low=("bot.py", b"print(2)"))
    world.settle()
    assert "Example 0" in world.person("low").text(f"/submissions/{ids['low']}")
    world.finish()
    assert [(row["name"], row["score"]) for row in world.standings()] == [("low", 4), ("high", 18)]
    (tmp_path / "cup.zip").write_bytes(world.archive())
    judge("verify", tmp_path / "cup.zip", "--game", game)


def test_another_version_of_a_locked_crate_is_refused_with_what_to_run(tmp_path, registry):
    write_files(registry, dice(".", "0.7.2"))
    libraries = write_files(tmp_path / "libraries", dice("rust", "0.7.2"))
    with pytest.raises(InputError, match=r"stand in: dice 0\.7\.1\.") as refusal:
        bring(tmp_path, TOOLS, libraries)
    assert f"cd {tmp_path / 'tools'} && cargo vendor" in str(refusal.value)
    assert not (tmp_path / "ahc").exists()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"gen.exe": "MZ", "README.md": ""}, "version for Windows has no sources"),
        ({f"{top}/{name}": text for top in "ab" for name, text in TOOLS.items()}, "Give one of: a/, b/"),
        (TOOLS | {"src/bin/vis.rs": "fn main() {}"}, "vis prints no line"),
        (TOOLS | {"Cargo.lock": "[[package"}, "Cargo.lock cannot be read"),
    ],
)
def test_what_is_not_a_contests_tools_is_named(tmp_path, registry, files, words):
    with pytest.raises(InputError, match=words):
        bring(tmp_path, files)


@pytest.mark.parametrize(
    ("tester", "arguments"),
    [
        (TESTER, ["{bot}"]),
        (TESTER.replace("{} <command>", "{} <input> <command>"), ["{input}", "{bot}"]),
        (TESTER.replace("let case", 'std::fs::read_dir("in"); let case'), None),
    ],
)
def test_a_testers_usage_says_how_it_gets_the_case(tester, arguments):
    files = {name: text.encode() for name, text in (TOOLS | {"src/bin/tester.rs": tester}).items()}
    assert commands.tables_for(files).get("tester", {}).get("arguments") == arguments
