"""A contest key is declared in one place, and everything else follows from that."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest
from msgspec import defstruct

from judge.contests.contest_file import read_config
from judge.contests.keys.declaring import Key, keys_of
from judge.contests.setup import key_reference

CHECKOUT = Path(__file__).parents[4]


def test_keys_that_are_added_to_config_py_alone_are_found_everywhere(tmp_path):
    """In a process of its own, since the keys must be there before anything imports the config."""
    tests = Path(__file__).with_name("with_trial_keys.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.judge.contests.keys.trial_keys", tests]
    command.append(f"--basetemp={tmp_path}/run")
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_reference_page_is_current():
    assert (CHECKOUT / "docs/contest-keys.md").read_text() == key_reference.page(), "run `make docs`"


@pytest.mark.parametrize(
    ("field", "words"),
    [
        (("size", int, 1), "must be declared as"),
        (("size", Annotated[int | None, Key("Size")], 1), "must be None"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(field, words):
    with pytest.raises(TypeError, match=words):
        keys_of(defstruct("Trial", [field]))


def test_only_an_organizer_gets_the_keys_that_are_not_public(quick):
    config = quick.add_contest(invite_code="dragon", closes="2027-05-01T12:00:07.25", upload_mb=50).config
    public = quick.stranger.api("/contests/cup")
    assert (public.json["upload_mb"], "dragon" in public.text) == (50, False)
    statuses = [
        each.api("/contests/cup/desk/keys").status_code for each in (quick.stranger, quick.person("ann"))
    ]
    assert statuses == [401, 403]
    assert read_config(quick.organizer.api("/contests/cup/desk/keys").json) == config
