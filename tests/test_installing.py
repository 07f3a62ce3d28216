"""The two other ways to install, each used outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import install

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
def test_an_install_runs_a_league_and_has_its_pages(sources, tmp_path, kind):
    requirement = f"git+file://{sources}"
    if kind == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", sources], check=True, capture_output=True)
        (requirement,) = (sources / "dist").glob("*.whl")
    programs = install(tmp_path / "env", requirement)
    shutil.rmtree(sources)
    league = [programs / "judge", "league", "duragonball", "house:predictor", "house:gambler", "--json"]
    assert json.loads(subprocess.check_output(league, cwd=tmp_path))["matches"] == 2
    script = (
        "import pathlib, web.app, web.site.context, judge.store; site = web.site.context.Website(judge.store.Database(pathlib.Path('data')));"
        "client = web.app.create_app(site).test_client();"
        "print(web.__file__, *(client.get(path).status_code for path in ('/', '/static/site.js', '/games/snake/viewer.js')))"
    )
    where, *statuses = subprocess.check_output(
        [programs / "python", "-c", script], cwd=tmp_path, text=True
    ).split()
    assert (Path(where).is_relative_to(tmp_path), statuses) == (True, ["200"] * 3)
