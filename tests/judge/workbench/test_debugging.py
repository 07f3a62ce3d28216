"""`judge reproduce --debug`, and logs at home."""

import re
import subprocess

import pytest

from sandbox.runtimes import deno_path
from tests.support import judge, judge_json, start_judge

DRAWS = """
import random
calls = 0
def think(hp, mp, you_hp, you_mp, history, old_games):
    global calls
    calls += 1
    print(drawn := random.random())
    return "block"
"""
DRAWS_IN_JAVASCRIPT = """
const first = Math.random();
function think(hp, mp, you_hp, you_mp, history) {
  console.log("drew", first + Math.random(), history.length);
  return "block";
}
"""
# Attaches as an editor would, and prints the length of `history` where the bot is stopped.
INSPECTOR = """
const targets = await (async () => {
  for (;;) {
    try { return await (await fetch(`http://${Deno.args[0]}/json`)).json(); }
    catch { await new Promise((resolve) => setTimeout(resolve, 100)); }
  }
})();
const socket = new WebSocket(targets[0].webSocketDebuggerUrl);
const send = (id, method, params) => socket.send(JSON.stringify({ id, method, params }));
socket.onopen = () => { send(1, "Debugger.enable"); send(2, "Runtime.runIfWaitingForDebugger"); };
socket.onmessage = ({ data }) => {
  const { id, method, params, result } = JSON.parse(data);
  if (method === "Debugger.paused") {
    send(3, "Debugger.evaluateOnCallFrame", { callFrameId: params.callFrames[0].callFrameId, expression: "given[4].length" });
  }
  if (id === 3) { console.log(result.result.value); Deno.exit(); }
};
"""


def log_of_a_match(folder, name, source, *options):
    (folder / name).write_text(source)
    command = ["play", "duragonball", name, "house:random", "--set", "rounds=1", "--replay", "a.replay"]
    return judge_json(*command, "--seed", 1, "--log", *options, cwd=folder)["seats"][0]["log"]


def debugging(bot, move):
    return ["reproduce", "a.replay", bot, "--seat", 1, "--debug", move, "--no-sandbox"]


@pytest.mark.parametrize(("stateful", "calls"), [("false", 1), ("true", 3)])
def test_a_think_file_stops_with_its_memory_and_its_chance(tmp_path, stateful, calls):
    log = log_of_a_match(tmp_path, "bot.py", DRAWS, "--set", f"stateful={stateful}")
    done = judge(*debugging("bot.py", 3), input="n\nn\np calls, len(history), drawn\nq\n", cwd=tmp_path)
    assert f"({calls}, 2, {log.split()[2]})" in done.stdout
    assert "add --no-sandbox" in judge(*debugging("bot.py", 3)[:-1], status=2, cwd=tmp_path).stderr
    assert "There is no move 999" in judge(*debugging("bot.py", 999), status=2, cwd=tmp_path).stderr


def test_a_python_program_stops_when_it_has_read_the_move(tmp_path):
    source = "import json\nwhile True:\n    history = json.loads(input())[4]\n    print('\"block\"')\n"
    log_of_a_match(tmp_path, "bot.py", source, "--set", "stateful=true")
    done = judge(*debugging("bot.py", 3), input="p 'seen', len(history)\nc\n", cwd=tmp_path)
    assert "('seen', 2)" in done.stdout and "Traceback" not in done.stderr


@pytest.mark.parametrize("stateful", ["false", "true"])
def test_javascript_stops_for_an_inspector(tmp_path, stateful):
    log = log_of_a_match(tmp_path, "bot.js", DRAWS_IN_JAVASCRIPT, "--set", f"stateful={stateful}")
    (tmp_path / "inspector.js").write_text(INSPECTOR)
    with start_judge(*debugging("bot.js", 3), stderr=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            address = re.search(r"127\S+\d", process.stderr.readline() + process.stderr.readline())[0]
            inspector = [deno_path(), "run", f"--allow-net={address}", tmp_path / "inspector.js", address]
            stopped = subprocess.run(
                inspector, capture_output=True, text=True, timeout=120, env={"NO_COLOR": "1"}
            )
            assert stopped.stdout == "2\n", stopped.stderr
            assert log.splitlines()[2] in process.stderr.read()
        finally:
            process.terminate()


def test_any_other_program_waits_for_its_debugger(tmp_path):
    source = '#include <stdio.h>\nint main() { for (int c; (c = getchar()) > 0;) if (c == 10) puts("\\"block\\""), fflush(stdout); }'
    log_of_a_match(tmp_path, "bot.c", source, "--set", "stateful=true")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start_judge(*debugging("bot.c", 3), text=True, cwd=tmp_path, **pipes) as process:
        assert re.search(r"gdb -p \d+", process.stderr.readline() + process.stderr.readline())
        assert [process.stdout.readline(), process.stdout.readline()] == ['"block"\n'] * 2
        assert process.poll() is None
        process.stdin.close()
        assert process.stdout.read() == '"block"\n'


def test_a_log_that_is_asked_for_at_home_is_kept_whole(tmp_path):
    source = 'def think(*_):\n    print("x" * 50_000)\n    return "block"'
    whole = log_of_a_match(tmp_path, "bot.py", source, "--set", "stateful=true")
    assert len(whole) > 100_000 and "left out" not in whole
    again = judge_json("reproduce", "a.replay", "bot.py", "--seat", 1, "--log", cwd=tmp_path)
    assert again["report"]["log"] == whole
    cut = log_of_a_match(tmp_path, "bot.py", source, "--set", "stateful=true", "--log-kb", 2)
    assert len(cut) < 2200 and "left out" in cut
