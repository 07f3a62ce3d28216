"""A contest that a release stored has all its keys in the form, the file and the API."""

import shutil

import pytest

from judge.contests.contest import listed
from judge.contests.contest_file import read_config, read_toml
from judge.contests.differences import config_differences
from judge.courses import enrolment
from tests.released.make import FOLDER
from tests.released.test_phases import every_format, unpacked
from tests.world import Visitor, World, text_of


def check_every_contest(world):
    organizer = Visitor(world, enrolment.add_account(world.db, "new@example.org", "New", None, True))
    contests = listed(world.db)
    assert contests
    for contest in contests:
        desk = f"/contests/{contest.slug}/desk"
        saved = organizer.press(f"{desk}/edit")
        assert saved.status_code == 302, (contest.slug, text_of(saved))
        assert world.contest(contest.slug).config == contest.config
        in_file = read_toml(organizer.get(f"{desk}/contest.toml").text, find_game=lambda _, c=contest: c.game)
        assert config_differences(contest.config, in_file) == []
        in_api = read_config(organizer.api(f"{desk}/keys").json, game=contest.game)
        assert config_differences(contest.config, in_api) == []


@every_format
def test_in_every_phase(name, tmp_path, executor):
    facts = unpacked(name, tmp_path / "data")
    world = World(tmp_path / "data", executor, is_new=False)
    world.now = facts["now"]
    check_every_contest(world)


@pytest.mark.parametrize("data", sorted(FOLDER.glob("format-*/data")), ids=lambda path: path.parent.name)
def test_in_a_whole_data_folder(data, tmp_path, executor):
    shutil.copytree(data, tmp_path / "data")
    check_every_contest(World(tmp_path / "data", executor, is_new=False))
