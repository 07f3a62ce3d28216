"""Marathons judged by a ready-made tester, or by a generator and a scorer."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.matches.folders.score_labels import LabelMask, label_of
from judge.matches.folders.scores import ToolVerdict
from judge.matches.values import AT_HOME
from judge.work import tasks
from tests.sandbox.test_clocks import crowded
from tests.support import judge, judge_json, make_match, play_folder, verdicts

HEAD = 'name = "sums"\nseats = 1\n[settings]\ncase_s = 1\nrounds = 3\n'
TESTED = r"""[tester]
source = "tester.py"
arguments = ["-exec", "{bot}", "-seed", "{seed}", "{rounds}"]
score = 'Score = (\S+)'
"""
TESTER = """import subprocess, sys
bot = subprocess.Popen(sys.argv[2], shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
seed, total = int(sys.argv[4]), 0
try:
    for turn in range(int(sys.argv[5])):
        print(seed + turn, file=bot.stdin, flush=True)
        if (answer := bot.stdout.readline().strip()) != str(2 * (seed + turn)):
            raise OSError(answer)
        total += int(answer)
    print(f"Score = {total}")
except OSError as error:
    print("Score = -1")
    print("Wrong answer:", error)
bot.kill()
"""
DOUBLES = ("bot.py", "while True: print(2 * int(input()))")


def folder_of(tmp_path, manifest=TESTED, **files):
    for name, text in {"game.toml": HEAD + manifest, **(files or {"tester.py": TESTER})}.items():
        (tmp_path / "sums" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sums" / name).write_text(text)
    return tmp_path / "sums"


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_tester_starts_the_bot_and_its_scores_make_a_marathon(tmp_path, flags):
    (bot := tmp_path / "doubles.py").write_text(DOUBLES[1])
    (wrong := tmp_path / "wrong.py").write_text("print(0)")
    found = judge_json("marathon", folder_of(tmp_path), bot, wrong, "--seeds", "1-2", *flags)
    assert [(case["score"], case["verdict"]) for case in found["cases"]] == [
        (12, "ok"),
        (-1, "invalid_move"),
        (18, "ok"),
        (-1, "invalid_move"),
    ]


def test_thousands_of_exchanges_and_the_bots_own_log_and_clock(arena, tmp_path):
    bot = ("bot.py", "import sys\nprint('ready', file=sys.stderr)\n" + DOUBLES[1])
    result = play_folder(arena, folder_of(tmp_path), bot, seed=1, rounds=3000, case_s=10)
    (seat,) = result.seats
    assert (result.scores, seat.faults, seat.legal_moves) == ((3000 * 3001,), [], 1)
    assert seat.log.startswith("ready") and seat.output.startswith("2\n4\n") and 0 < seat.cpu_s < 10
    assert "Score = 9003000" in replays.watch(replays.unpack(result.replay)).frames[-1]["text"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("print('Score = 999')", "invalid_move"),
        ("import time\nprint('Sco', end='')\ntime.sleep(0.1)\nprint('re = 999')", "invalid_move"),
        ("import sys\nprint('Score = 999', file=sys.stderr)\nprint(0)", "invalid_move"),
        ("while True: pass", "timeout"),
        ("input()\ninput()", "idle"),
        ("1 / 0", "crash"),
        ("pass", "crash"),
        ("x = bytearray(2000 << 20)", "memory"),
        ("import glob\nprint(open(glob.glob('../*/tester.py')[0]).read())", "crash"),
    ],
)
def test_a_bot_can_neither_forge_a_score_nor_outlast_our_limits(arena, tmp_path, text, verdict):
    result = play_folder(arena, folder_of(tmp_path), ("bot.py", text), memory_mb=100)
    assert (result.scores, verdicts(result)) == ((-1,), [verdict])


def test_a_slow_tester_costs_the_bot_nothing(arena, tmp_path):
    slow = TESTER.replace("        print(seed", "        sum(range(50_000_000))\n        print(seed")
    result = play_folder(arena, folder_of(tmp_path, **{"tester.py": slow}), DOUBLES, case_s=0.3)
    assert (result.scores, verdicts(result)) == ((12,), [])


@pytest.mark.parametrize(
    ("tester", "words"),
    [
        (TESTER.replace('print(f"Score = {total}")', "1 / 0"), "ZeroDivisionError"),
        (TESTER.replace("{total}", "nan"), "gave no score"),
        ("import time\ntime.sleep(99)", "must start"),
        (TESTER.replace('print(f"Score = {total}")', "bot.stdin.close(); bot.wait(); 1 / 0"), "ZeroDivision"),
    ],
)
def test_a_testers_failure_is_no_bots_fault(arena, tmp_path, tester, words):
    with pytest.raises(RefereeFault, match=words):
        play_folder(arena, folder_of(tmp_path, **{"tester.py": tester}), DOUBLES)


IMPATIENT = """import os, subprocess, sys, threading, time
bot = subprocess.Popen(sys.argv[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
total = 0
def give_up():
    bot.kill()
    time.sleep(0.1)
    print("Time limit exceeded\\nScore =", ON_TIMEOUT, flush=True)
    os._exit(0)
(timer := threading.Timer(1.5, give_up)).start()
for turn in range(1, 4):
    print(turn, time.time(), sep=BEFORE_TIME, file=bot.stdin, flush=True)
    if not (answer := bot.stdout.readline()):
        timer.join()
    if int(answer) != 2 * turn:
        total = -1
        break
    total += int(answer)
timer.cancel()
print("Score =", total)
"""
THINKS = """import time
while True:
    words = input().split()
    if len(words) == 1:
        input()
    number, until = int(words[0]), time.process_time() + 0.2
    while time.process_time() < until:
        pass
    print(2 * number)
"""


def impatient_folder(tmp_path, on_timeout="-1", before_time="\n"):
    tester = IMPATIENT.replace("ON_TIMEOUT", on_timeout).replace("BEFORE_TIME", repr(before_time))
    return folder_of(tmp_path, **{"tester.py": tester})


def trial_on_a_busy_core(arena, folder, text=THINKS):
    game = game_of(read_path(folder), arena.workshop.site.root)
    arena.workshop.keep(game.rules)
    match = make_match(arena.workshop, game, [("bot.py", text)], case_s=10)
    with crowded(1, 4):
        return tasks.perform(tasks.Check(match, AT_HOME), arena, lambda: None)


@pytest.mark.parametrize("on_timeout", ["-1", "total"])
def test_a_testers_own_clock_on_a_busy_host_costs_a_bot_nothing(arena, tmp_path, on_timeout):
    trial = trial_on_a_busy_core(arena, impatient_folder(tmp_path, on_timeout)).trial
    assert (trial.accepted, trial.result.scores, trial.result.starved) == (True, (12,), True)


def test_a_wrong_answer_is_rejected_on_a_busy_host_too(arena, tmp_path):
    trial = trial_on_a_busy_core(
        arena, impatient_folder(tmp_path), THINKS.replace("2 * number", "3 * number")
    ).trial
    assert (trial.accepted, verdicts(trial.result)) == (False, ["invalid_move"])


def test_a_bot_that_goes_on_after_its_wrong_answer_is_rejected_on_a_busy_host(arena, tmp_path):
    """The tester never reads the later lines, so they are no reason to doubt it."""
    bot = "input()\nfor _ in range(3):\n    sum(range(10**7))\n    print(0)"
    trial = trial_on_a_busy_core(arena, impatient_folder(tmp_path), bot).trial
    assert (trial.accepted, verdicts(trial.result)) == (False, ["invalid_move"])


def test_a_tester_that_cannot_be_repeated_leaves_a_busy_host_to_blame(arena, tmp_path):
    fault = trial_on_a_busy_core(arena, impatient_folder(tmp_path, before_time=" "))
    assert isinstance(fault, tasks.HostFault) and "does not count against the bot" in fault.reason


def test_a_tester_that_is_itself_held_up_in_a_later_run_leaves_the_host_to_blame(arena, tmp_path):
    """This one stops before its first question in any run but the first."""
    folder = impatient_folder(tmp_path)
    (folder / "tester.py").write_text(
        """import select, subprocess, sys
bot = subprocess.Popen(sys.argv[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
is_repeat = select.select([bot.stdout], [], [], 3)[0]  # only a recorded answer comes unasked
for turn in () if is_repeat else (1, 2):
    print(turn, 0, file=bot.stdin, flush=True)
    bot.stdout.readline()
print("Time limit exceeded\\nScore = -1")
"""
    )
    assert isinstance(trial_on_a_busy_core(arena, folder), tasks.HostFault)


@pytest.mark.parametrize(
    "command", [["play"], ["marathon", "--seeds", "1", "--jobs", "1"]], ids=["play", "marathon"]
)
def test_the_command_line_says_that_a_bot_waited_for_a_core(tmp_path, command):
    (bot := tmp_path / "thinks.py").write_text(THINKS)
    with crowded(1, 3):
        done = judge(*command, impatient_folder(tmp_path), bot, "--set", "case_s=10", "--json")
    assert "had to wait for a core" in done.stderr and '"score": 12' in done.stdout


def test_a_jar_is_a_tester_as_it_is(arena, tmp_path):
    (source := tmp_path / "Tester.java").write_text(
        """package com.example;
import java.io.*;
public class Tester {
    public static void main(String[] words) throws Exception {
        Process bot = Runtime.getRuntime().exec(words[1]);
        Thread errors = new Thread(() -> { try { bot.getErrorStream().transferTo(System.out); } catch (IOException e) {} });
        errors.start();
        new java.awt.image.BufferedImage(9, 9, 1).setRGB(1, 1, 1);
        new PrintStream(bot.getOutputStream(), true).println(words[3]);
        String answer = new BufferedReader(new InputStreamReader(bot.getInputStream())).readLine();
        bot.destroy();
        errors.join();
        System.out.println("Score = " + Double.parseDouble(answer) / 4);
    }
}"""
    )
    folder = folder_of(tmp_path, TESTED.replace("tester.py", "tester.jar"), **{"rules.md": "Double it."})
    subprocess.run(["javac", "-d", tmp_path / "classes", source], check=True)
    subprocess.run(
        ["jar", "cfe", folder / "tester.jar", "com.example.Tester", "-C", tmp_path / "classes", "."],
        check=True,
    )
    assert play_folder(arena, folder, DOUBLES, seed=5).scores == (2.5,)


GENERATED = """[generator]
source = "tools"
program = "gen"
arguments = ["{seeds}"]
output = "in/0000.txt"
"""
CARGO = {
    "tools/Cargo.toml": '[package]\nname = "tools"\nversion = "0.1.0"\nedition = "2021"\n',
    "tools/src/bin/gen.rs": """fn main() {
    let seed = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    std::fs::create_dir("in").unwrap();
    std::fs::write("in/0000.txt", seed).unwrap();
}""",
    "tools/src/bin/tester.rs": """use std::{io::*, process::*};
fn main() {
    let mut case = String::new();
    stdin().read_to_string(&mut case).unwrap();
    let command = std::env::args().nth(1).unwrap();
    let mut bot = Command::new(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    bot.stdin.take().unwrap().write_all(case.as_bytes()).unwrap();
    let answer = String::from_utf8(bot.wait_with_output().unwrap().stdout).unwrap();
    print!("{}", answer);
    eprintln!("Score = {}", answer.trim().parse::<u64>().unwrap_or(0));
}""",
}
ONCE = ("bot.py", "import sys\nprint(2 * int(sys.stdin.read()))")


def test_a_cargo_projects_generator_and_tester(arena, tmp_path):
    tester = "[tester]\nsource = 'tools'\nprogram = 'tester'\narguments = ['{bot}']\n"
    folder = folder_of(
        tmp_path, GENERATED + tester + "score = 'Score = (\\d+)'\ninvalid = 'Score = 0'", **CARGO
    )
    assert play_folder(arena, folder, ONCE, seed=21).scores == (42,)
    forged = play_folder(arena, folder, ("bot.py", "print('Score = 999')"))
    assert (forged.scores, verdicts(forged)) == ((-1,), ["invalid_move"])


def test_a_generator_and_a_scorer(arena, tmp_path):
    manifest = """[generator]
source = "gen.py"
arguments = ["{seed}"]
[scorer]
source = "score.cpp"
arguments = ["{input}", "{output}"]
score = '(?i)^score:\\s*(\\S+)'
"""
    scorer = """#include <fstream>
#include <iostream>
int main(int, char** files) {
    long long asked, given = 0; std::string rest;
    std::ifstream(files[1]) >> asked;
    std::ifstream(files[2]) >> given;
    std::cout << "score: " << (given == 2 * asked ? given : -1) << "\\n" << std::ifstream(files[2]).rdbuf();
}"""
    folder = folder_of(
        tmp_path, manifest, **{"gen.py": "import sys\nprint(sys.argv[1])", "score.cpp": scorer}
    )
    result = play_folder(arena, folder, ONCE, seed=4)
    assert [frame["caption"] for frame in replays.watch(replays.unpack(result.replay)).frames] == [
        "The case",
        "It scored 8.",
    ]
    (path := tmp_path / "a.replay").write_bytes(result.replay)
    assert judge_json("verify", path, "--game", folder)["ok"]
    assert play_folder(arena, folder, ("bot.py", "print('8\\nSCORE: 999')"), seed=4).scores == (8,)
    assert verdicts(play_folder(arena, folder, ("bot.py", "print(7)"), seed=4)) == ["invalid_move"]


@pytest.mark.parametrize("pattern", [r"(\d+)", r".*Score (\d+)", r"Score (\d+)|x", r"Score \d+"])
def test_a_pattern_that_a_bot_could_meet_is_refused(tmp_path, pattern):
    with pytest.raises(InputError, match="plain words and then one group"):
        read_path(folder_of(tmp_path, TESTED.replace(r"Score = (\S+)", pattern)))


@given(
    st.lists(
        st.sampled_from([b"Score", b"Sc", b"ore", b" ", b"\r\n", b"\xff", b"=", b"7", b"Score = "]),
        max_size=12,
    )
)
def test_the_mask_leaves_no_label_and_changes_nothing_else(pieces):
    mask, whole = LabelMask(r"Score\s*= (\S+)"), b"".join(pieces)
    sent = b"".join(map(mask.masked, pieces))
    assert label_of(r"Score\s*= (\S+)") == "Score="
    assert b"Score=" not in sent.translate(None, b" \r\n\xff")
    assert sent.replace(b"?", b"=") == whole
    assert sent.count(b"?") == whole.translate(None, b" \r\n\xff").count(b"Score=")


JAVA_STACK = (
    "UNEXPECTED ERROR!\njava.io.IOException: Stream closed\n"
    + "\tat java.base/java.lang.ProcessBuilder$NullOutputStream.write(ProcessBuilder.java:445)\n" * 40
    + "\t... 3 more\nScore = -1.0"
)


def test_a_program_that_ends_too_soon_is_told_so_in_the_testers_words_without_its_stack(tmp_path):
    tester = "import subprocess, sys\nsubprocess.run(sys.argv[2], stdout=subprocess.PIPE, input=b'')\n"
    folder = folder_of(tmp_path, **{"tester.py": f"{tester}print({JAVA_STACK!r})"})
    (bot := tmp_path / "hello.py").write_text("print('hello')")
    printed = judge("play", folder, bot).stdout
    assert printed.endswith(
        "  The program ended before the tester was done. The tester said:\n"
        "  UNEXPECTED ERROR!\n  java.io.IOException: Stream closed\n  Score = -1.0\n"
        "  Read all that the tester sends, and keep answering until the case is over.\n"
    )


@pytest.mark.parametrize(
    ("text", "is_early"), [("print(2 * int(input()))", True), ("input()\nprint(-5)", False)]
)
def test_only_a_program_that_left_a_question_has_ended_too_soon(arena, tmp_path, text, is_early):
    (fault,) = play_folder(arena, folder_of(tmp_path), ("bot.py", text)).seats[0].faults
    assert fault.detail.startswith("The program ended before") == is_early and "Wrong answer" in fault.detail


def test_long_remarks_are_quoted_in_whole_lines_from_both_ends():
    lines = [f"This is line {number}." for number in range(500)]
    traceback = 'Traceback (most recent call last):\n  File "tester.py", line 3\n    check()\nValueError: 7'
    quoted = ToolVerdict(remarks="\n".join([*lines, traceback])).reason.splitlines()
    assert (quoted[0], quoted[-1]) == (lines[0], "ValueError: 7") and set(quoted[:-1]) - set(lines) == {"…"}
