"""A released data folder has the same boards, and the same place in its show, in whichever phase it was."""

import gzip
import json

import pytest

from judge.archive import checking, packing
from judge.people import accounts
from judge.store import Database, migrations
from tests.released.make_phases import FOLDER, rest_of_show, seen_of
from tests.released.test_promises import has_all_of
from tests.world import Visitor, World

every_format = pytest.mark.parametrize(
    "name", sorted(path.name.split(".")[0] for path in FOLDER.glob("*.db.gz"))
)


def unpacked(name, folder):
    folder.mkdir()
    (folder / "judge.db").write_bytes(gzip.decompress((FOLDER / f"{name}.db.gz").read_bytes()))
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


@every_format
def test_every_contest_is_as_it_was_and_goes_on_as_it_would_have(name, tmp_path, executor):
    facts = unpacked(name, tmp_path / "data")
    world = World(tmp_path / "data", executor, is_new=False)
    world.now = facts["now"]
    world.people = {
        who: Visitor(world, accounts.find(world.db, email)) for who, email in facts["emails"].items()
    }
    world.organizer = world.people["organizer"]
    del facts["seen"]["cheat-pending"], facts["shows"]["cheat-pending"]  # the release changed a shown place
    for slug, seen in facts["seen"].items():  # before the scheduler has run
        assert has_all_of(world.show(slug), seen["show"]), slug
    assert {slug for slug in facts["seen"] if world.contest(slug).stage.state == "drawn"} == {
        "ruling-pending",
        "unplayed",
    }

    world.settle()
    for row in facts["seen"]["reopened"][
        "hidden"
    ]:  # the release went on exporting the board that was dropped
        row.clear()
    for slug, seen in facts["seen"].items():
        now = seen_of(world, slug)
        assert has_all_of(now, seen), slug
        assert now["boards"].keys() == seen["boards"].keys()
    assert not any(row["final"] for row in world.hidden_standings("reopened"))
    podium = rest_of_show(world, "cheat-pending")[-1]
    assert [place["rank"] for place in podium["places"] if place["name"] not in podium["disqualified"]] == [
        1,
        2,
        3,
        5,
    ]
    for slug, views in facts["shows"].items():
        assert has_all_of(rest_of_show(world, slug), views), slug
        if views:
            (tmp_path / "a.zip").write_bytes(world.organizer.do(f"/contests/{slug}/desk/archive").data)
            with packing.Reader(tmp_path / "a.zip") as archive:
                assert checking.first_flaw(archive, None, None) is None


def test_a_migration_that_fails_halfway_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    unpacked("format-1", tmp_path / "data")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "name_key", lambda name: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Database(tmp_path / "data")
    assert Database(tmp_path / "data").value("SELECT count() FROM stages WHERE state = 'revealed'") == 4
