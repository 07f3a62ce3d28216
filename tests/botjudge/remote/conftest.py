import pytest

from tests.server import Server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One real server for a module, whose tests each add a contest."""
    with Server(tmp_path_factory.mktemp("site") / "data") as server:
        yield server


@pytest.fixture(autouse=True)
def laptop(tmp_path, monkeypatch):
    """An entrant's own folder, with no login."""
    (folder := tmp_path / "laptop").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in ("JUDGE_CONTEST", "JUDGE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return folder
