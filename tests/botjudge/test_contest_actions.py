"""`judge contest close` and the other actions, at the command line."""

import json
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from botjudge.cli import main
from judge.courses import enrolment
from judge.store import Database
from judge.store.audit import AuditLog
from tests.judge.contests.test_rulings import KNOCKOUT, LEAGUE
from tests.judge.courses.helpers import import_list
from tests.server import wait_for
from tests.stand_ins import says
from tests.support import JUDGE, judge, judge_json
from tests.world import Visitor, always, charges_to

GUIDE = Path(__file__).parents[2] / "docs/scripting.md"
STAGES = [LEAGUE | {"advance": 2}, KNOCKOUT]


@pytest.fixture
def run(quick, monkeypatch):
    """Runs `judge contest` on the quick world's folder, by that world's clock."""
    monkeypatch.setattr(Database, "existing", lambda folder: Database(folder, lambda: quick.now))

    def run(line, answer="", status=0):
        words = ["contest", *shlex.split(line), "--data", str(quick.folder)]
        # A command remembers its first help option, and the test of docs/commands.md expects this one.
        result = CliRunner().invoke(main, words, answer, catch_exceptions=False, help_option_names=["--help"])
        assert result.exit_code == status, result.output
        return result

    on_sigterm = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, on_sigterm)


@pytest.fixture
def cup(quick):
    quick.add_contest(stages=STAGES, publish="live")
    quick.enter(ann=says(30), bob=says(20), cy=says(10))  # person1@example.org, and so on
    quick.settle()
    return quick


def log_of(world):
    return [(entry.actor, entry.text) for entry in AuditLog(world.db)[0:100]]


def test_the_guides_example_prints_what_the_guide_shows(quick, run):
    quick.add_contest(slug="summer", title="Summer Cup", stages=STAGES)
    for name, number in {"ann": 30, "bob": 20, "cy": 10}.items():
        account = enrolment.add_account(quick.db, f"{name}@example.org", name, None)
        Visitor(quick, account).submit(says(number), "summer")
    examples = re.findall(r"```console\n\$ judge contest (.*?)\n(.*?)```", GUIDE.read_text(), re.S)
    assert len(examples) == 3
    for line, shown in examples:
        printed = run(line, answer="y\n").output.partition("Note: No server")[0]
        assert printed == shown.replace("[y/N]: y", "[y/N]: ")
        quick.now += 10
        quick.settle()
    run("reveal summer --yes")
    assert quick.names("summer") == ["bob", "cy"]


@pytest.mark.parametrize(
    ("line", "answer", "status", "words"),
    [
        ("close cup", "n\n", 1, "Nothing was changed."),
        ("close cup", "\n", 1, "Nothing was changed."),
        ("close cup", b"\xff\n", 1, "Nothing was changed."),
        ("close cup", "", 2, "Add --yes"),
        ("freeze cup", "", 2, "Add --yes"),
        ("close cup --dry-run --yes", "", 0, "dry run"),
        ("extend cup person1@example.org 2099-01-01 --dry-run", "", 2, "no deadline to extend"),
    ],
)
def test_nothing_changes_without_a_yes(cup, run, line, answer, status, words):
    before = cup.contest().record, log_of(cup)
    assert words in run(line, answer, status).output
    assert (cup.contest().record, log_of(cup)) == before


def test_stdout_has_only_json_while_it_asks(cup, run):
    declined = run("close cup --json", "no\n", status=1)
    assert "Entries close now" in declined.stderr
    assert json.loads(declined.stdout)["state"] == "preview"
    done = json.loads(run("close cup --json", "yes\n").stdout)
    assert (done["state"], done["message"]) == ("done", "Entries are closed.")
    assert done["effects"] == json.loads(declined.stdout)["effects"] != []


@pytest.mark.parametrize(
    "line",
    [
        "freeze cup",
        "disqualify cup person1@example.org --reason Because.",
        "withdraw cup person1@example.org",
        "rename cup person1@example.org --name Polite",
        "announce cup Hello",
        "limit-matches cup --match-s 5",
        "add-assistant cup person1@example.org",
    ],
)
def test_a_second_run_has_nothing_to_do_and_does_not_ask(cup, run, line):
    assert json.loads(run(f"{line} --yes --json").stdout)["state"] == "done"
    after_first = log_of(cup)
    assert after_first[0][0] == "the command line"
    assert json.loads(run(f"{line} --json").stdout)["state"] == "unchanged"
    assert log_of(cup) == after_first


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("close cap", "Did you mean 'cup'?"),
        ("advance cup", "entries are still open. Close entries first. No server is running"),
        ("advance cup --stage 3", "There is no stage 3. This contest has only 2 stages."),
        ("reveal cup --stage 3", "There is no stage 3. This contest has only 2 stages."),
        ("reveal cup --stage 3 --json", "There is no stage 3."),
        ("reveal cup --stage 2", "That stage has not begun."),
        ("reveal cup --stage 0", "--stage must be a whole number >= 1, not '0'."),
        ("declare cup many", "AMOUNT must be a whole number, not 'many'."),
        (f"reject-upload cup {2**70}", "SUBMISSION must be a whole number"),
        ("limit-matches cup --match-s nan", "match_s"),
        ("disqualify cup person1@example.org", "Missing option '--reason'"),
        ("disqualify cup person1@example.org --reason ' '", "reason"),
        (f"disqualify cup person1@example.org --reason {'x' * 1001}", "reason"),
        ("disqualify cup nobody@example.org --reason Because.", "neither on the class list nor"),
        ("disqualify cup \udcff --reason Because.", "neither on the class list nor"),
        ("reinstate cup person0@example.org", "has no bot in this contest"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_a_wrong_call_is_one_message(cup, run, line, words):
    before = log_of(cup)
    result = run(f"{line} --yes", status=2)
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert words in result.stderr
    assert log_of(cup) == before


def test_a_listed_person_is_found_before_they_have_an_account(quick, run):
    quick.add_contest(access="roster", team_size=2)
    import_list(quick, "email,team\nann@example.org,Red\nbob@example.org,Red")
    run("disqualify cup BOB@example.org --reason Because. --yes")
    assert log_of(quick)[0] == ("the command line", "Disqualified Red. Because.")


def test_a_contest_is_run_to_its_end_beside_a_server(server):
    server.add_contest(
        'slug = "cup"\ngame = "duragonball"\n[settings]\nrounds = 1\n'
        '[[stages]]\nformat = "league"\nlegs = 1\nadvance = 2\n[[stages]]\nformat = "knockout"\nbest_of = [1]\n'
    )
    bots = {"ann": charges_to(1), "bob": always("charge"), "cy": always("block")}
    for name, source in bots.items():
        assert server.upload("cup", server.add_user(name)["token"], "bot.js", source.encode())[0] == 201
    token = server.add_user("boss", is_organizer=True)["token"]
    data = ("--data", server.data)

    def post(verb, **fields):
        headers = {"Content-Type": "application/json"}
        path = f"/api/v1/contests/cup/actions/{verb}"
        return server.request(path, token, json.dumps(fields).encode(), **headers)

    def wait_until_possible(verb):
        wait_for(lambda: post(verb)[0] == 200, every_s=0.3)

    assert "No server" not in judge("contest", "close", "cup", "--yes", *data).stderr
    wait_until_possible("advance")

    # While the command waits for its answer, a ruling through the API changes who goes on.
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*JUDGE, "contest", "advance", "cup", *data], text=True, **pipes) as command:
        assert command.stderr.read(len("Go ahead?")) == "Go ahead?"
        ruling = {"email": "ann@example.org", "reason": "Because."}
        preview = post("disqualify", **ruling)[1]
        assert post("disqualify", **ruling, token=preview["token"])[1]["state"] == "done"
        printed, asked_again = command.communicate("y\ny\n", timeout=120)
    first, second = printed.split("is not true now")
    assert re.search(r"go on:\n +ann\n", first) and re.search(r"go on:\n +bob\n +cy\n", second)
    assert "Go ahead?" in asked_again and command.returncode == 0

    wait_until_possible("reveal")
    assert judge_json("contest", "reveal", "cup", "--yes", *data)["state"] == "done"
    assert {row["name"] for row in server.standings("cup")["standings"]} == {"bob", "cy"}
    actors = {entry.text.split()[0]: entry.actor for entry in AuditLog(Database(server.data), "cup")[0:100]}
    assert (actors["Disqualified"], actors["Started"]) == ("boss@example.org", "the command line")
