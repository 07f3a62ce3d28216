"""Trouble on the host never becomes a build's failure."""

import os
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest

from judge.work import doctor
from sandbox import SandboxError, Site
from submissions import BuildFailure, Workshop, read_upload, recipes
from submissions.languages import LANGUAGES
from submissions.languages.language import BINARY, Recipe, compiler


def build(folder, language, text=None):
    name, text = f"a{LANGUAGES[language].suffixes[0]}", text or LANGUAGES[language].echo
    return Workshop(Site(folder)).build(read_upload(name, text.encode(), LANGUAGES, think=False), 256)


# With less patience, a short build shows what a long one would.
@pytest.mark.parametrize(("language", "idle_s"), [("cpp", 0.2), ("go", 10)])
def test_a_build_shares_a_core_with_eight_busy_loops(tmp_path, monkeypatch, language, idle_s):
    monkeypatch.setattr(recipes, "_COMPILER_IDLE_S", idle_s)
    cores = os.sched_getaffinity(0)
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        for _ in range(8):
            stack.callback(stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"])).kill)
        assert os.access(build(tmp_path, language).launch.home / BINARY, os.X_OK)


def test_a_build_that_stood_still_is_tried_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(recipes, "_COMPILER_IDLE_S", 0.05)
        stalled = replace(
            LANGUAGES["c"],
            recipes=lambda project: [Recipe("by waiting", [compiler(["/usr/bin/sleep", "600"], [])])],
        )
        patch.setitem(LANGUAGES, "c", stalled)
        with pytest.raises(BuildFailure, match="sat idle"):
            build(tmp_path, "c")
    assert build(tmp_path, "c")


def test_a_failure_while_the_host_lacks_memory_is_the_hosts(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(recipes, "out_of_memory_kills", iter([3, 4]).__next__)
        with pytest.raises(SandboxError, match="ran out of memory"):
            build(tmp_path, "c", "int main( {")
    assert not list(tmp_path.glob("builds/*/failed"))
    with pytest.raises(BuildFailure):
        build(tmp_path, "c", "int main( {")
    assert list(tmp_path.glob("builds/*/failed"))


def test_a_language_that_fails_its_self_test_is_in_the_log(workshop, monkeypatch, caplog):
    monkeypatch.setattr(doctor, "LANGUAGES", {"c": replace(LANGUAGES["c"], echo="int main( {")})
    doctor.require_essentials(workshop)
    assert "C is not on offer. It is installed, but its self-test fails" in caplog.text
