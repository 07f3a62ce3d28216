"""The two other ways to install, each used outside the checkout."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.server import Server
from tests.support import install, judge, without_compilers
from tests.world import charges_to

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture
def sources(tmp_path):
    """The working tree as it is now, in a repository of its own."""
    names = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    folder = tmp_path / "sources"
    for name in names.splitlines():
        if (CHECKOUT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_runs_a_league_and_has_its_pages_and_its_library(sources, tmp_path, kind, server):
    requirement = f"git+file://{sources}"
    if kind == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", sources], check=True, capture_output=True)
        (requirement,) = (sources / "dist").glob("*.whl")
    programs = install(tmp_path / "env", requirement)
    shutil.rmtree(sources)
    league = [programs / "judge", "league", "duragonball", "house:predictor", "house:gambler", "--json"]
    assert json.loads(subprocess.check_output(league, cwd=tmp_path))["matches"] == 2
    script = (
        "import pathlib, web.app, web.core.context, judge.store; site = web.core.context.Website(judge.store.Database(pathlib.Path('data')));"
        "client = web.app.create_app(site).test_client();"
        "print(web.__file__, *(client.get(path).status_code for path in ('/', '/static/core/site.js', '/static/ace/ace.js', '/games/snake/viewer.js')))"
    )
    where, *statuses = subprocess.check_output(
        [programs / "python", "-c", script], cwd=tmp_path, text=True
    ).split()
    assert (Path(where).is_relative_to(tmp_path), statuses) == (True, ["200"] * 4)

    examples = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/library.md").read_text(), re.S)
    (tmp_path / "examples.py").write_text("\n".join([*examples, "print(botjudge.__file__)"]))
    (tmp_path / "mybot.js").write_text(charges_to(2))
    server.add_contest('slug = "cup"\ntitle = "Cup"\ngame = "duragonball"\npublish = "live"')
    env = {"JUDGE_CONTEST": f"{server.url}/contests/cup", "JUDGE_TOKEN": server.add_user("ann")["token"]}
    server.upload("cup", server.add_user("bob")["token"], "bot.js", charges_to(3).encode())
    run = partial(subprocess.check_output, cwd=tmp_path, env=os.environ | env, text=True)
    printed = run([programs / "python", "examples.py"])
    assert "It attacked" in printed and "\naccepted " in printed and str(tmp_path / "env") in printed
    (tmp_path / "typed.py").write_text("import botjudge\nreveal_type(botjudge.play('', []).seats[0].rank)")
    assert 'int"' in run(
        [sys.executable, "-m", "mypy", "--python-executable", programs / "python", "typed.py"]
    )


def test_an_install_that_cannot_get_the_editor_works_and_says_so(sources, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        environment = {**os.environ, "NPM_CONFIG_REGISTRY": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        build = [sys.executable, "-m", "build", "--wheel", sources]
        subprocess.run(build, check=True, capture_output=True, env=environment)
    programs = install(tmp_path / "env", *(sources / "dist").glob("*.whl"))
    with Server(tmp_path / "data", program=[programs / "judge"]) as server:
        server.add_contest('slug = "cup"\ngame = "duragonball"')
        page = server.desk().get("/contests/cup/submit").decode()
    assert ("<textarea" in page, "/ace/" in page) == (True, False)
    report = judge("doctor", program=[programs / "judge"], env=without_compilers(tmp_path), cwd=tmp_path)
    assert "entrants get a plain field" in report.stdout
