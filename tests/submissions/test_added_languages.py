"""Languages that an organizer adds by a file."""

import shutil

from submissions.languages.defined import EXAMPLES
from tests.server import Server, wait_for
from tests.submissions.test_uploads import zipped
from tests.support import judge, judge_json, without_compilers

UP = """'{"command": "up"}'"""
BOTS = {
    "ruby": {
        "ai.rb": "#!/usr/bin/env ruby\nrequire 'json'\nrequire_relative 'up'\n$stdout.sync = true\n$stdin.each_line { |line| puts UP if JSON.parse(line)['type'] == 'tick' }",
        "up.rb": f"UP = {UP}",
    },
    "php": {
        "ai.php": "<?php require 'up.php'; while ($line = fgets(STDIN)) if (json_decode($line)->type == 'tick') echo UP, PHP_EOL;",
        "up.php": f"<?php const UP = {UP};",
    },
    "lua": {
        "ai.lua": "local up = require 'up'\nfor line in io.lines() do if line:find('tick_num') then print(up); io.flush() end end",
        "up.lua": f"return {UP}",
    },
}


def test_the_examples_play_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_DATA", str(tmp_path / "data"))
    for name, files in BOTS.items():
        (tmp_path / f"{name}.zip").write_bytes(zipped(files))
    assert "This is Ruby" in judge("play", "snake", tmp_path / "ruby.zip", status=2).stderr
    for name in BOTS:
        judge("add-language", name)
    assert "there already" in judge("add-language", "lua", status=2).stderr
    seats = judge_json("play", "paperio", *tmp_path.glob("*.zip"), "--set", "ticks=30")["seats"]
    assert [(each["faults"], each["legal_moves"] > 0, each["denied"]) for each in seats] == [
        ([], True, [])
    ] * 3


def test_the_doctor_proves_each_and_names_what_is_wrong_with_the_rest(tmp_path):
    lua = (EXAMPLES / "lua.toml").read_text()
    files = {path.name: path.read_bytes() for path in EXAMPLES.iterdir()} | {
        "compiled.toml": """title = "Ours"\r\nsuffixes = [".ours"]\r\nversion = ["gcc", "--version"]\r
build = ["gcc", "-x", "c", "{sources}", "-o", "{program}"]\r\nrun = ["{program}"]\r
echo = 'int main() { for (char c; read(0, &c, 1);) write(1, &c, 1); }'""".encode("utf-16"),
        "mute.toml": lua.replace(".lua", ".mute").replace("print(line)", "print(1)").encode(),
        "typo.toml": lua.replace("suffixes", "suffix").encode(),
        "twin.toml": lua.replace(".lua", ".py").encode(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    found = judge_json("doctor", "--libraries", tmp_path)
    assert {"ruby", "php", "lua", "compiled"} <= found["languages"].keys()
    problems = {each["name"]: each["detail"] for each in found["details"]["languages"] if not each["ok"]}
    assert "answered" in problems["mute"]
    assert "unknown field `suffix`" in problems["typo.toml"]
    assert "a suffix of Python" in problems["twin.toml"]


def test_a_contest_takes_one(tmp_path):
    judge("add-language", "lua", "--data", tmp_path / "data")
    (tmp_path / "a.toml").write_text('slug = "cup"\ngame = "snake"\nlanguages = ["lua"]')
    without_compilers(tmp_path)
    for name in ("lua", "luac"):
        (tmp_path / "tools" / name).symlink_to(shutil.which(name))
    with Server(tmp_path / "data") as server:
        judge("contest", "add", tmp_path / "a.toml", "--data", server.data)
        token = server.add_user("ann")["token"]
        assert "Choose from: Lua" in server.upload("cup", token, "a.py", b"print(0)")[1]["error"]
        address = f"/api/v1/submissions/{server.upload('cup', token, 'a.lua', b'print(0)')[1]['id']}"
        wait_for(lambda: server.request(address, token)[1]["status"] == "accepted")
