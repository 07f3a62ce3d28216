import compileall
import gc
import os
import re
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from judge.matches.arena import Arena
from judge.work.local import LocalExecutor
from judge.work.worker import Setup
from sandbox import Site
from submissions import Workshop
from tests.cluster import Cluster
from tests.drawing import chromium
from tests.plugin import Plugin
from tests.server import Server
from tests.speed import forking, shortcuts
from tests.stand_ins import QuickWorld, install_game
from tests.world import World

pytest_plugins = ["tests.speed.cpu_time"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

CHECKOUT = Path(__file__).parents[1]
REFERENCE_DATA = CHECKOUT.parent / "shared" / "games"


def pytest_configure():
    """Keeps bytecode even under PYTHONDONTWRITEBYTECODE, or each command and bot would compile ours again."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would spin
    for package in ("botjudge", "games", "judge", "sandbox", "submissions", "web"):
        compileall.compile_dir(CHECKOUT / package, rx=re.compile("/(house|starters|template)/"), quiet=2)


def pytest_collection_finish():
    """The collected tests and all they import are a large heap that never becomes garbage."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """One for the whole run, so that each bot is built once, and never the user's own."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    os.environ["XDG_CACHE_HOME"] = str(folder)
    os.environ["XDG_CONFIG_HOME"] = str(base / "config")  # nor are the user's logins read
    (folder / "judge").mkdir(parents=True, exist_ok=True)
    return folder / "judge"


@pytest.fixture(scope="session", autouse=True)
def shared_work(cache_folder):
    (folder := cache_folder.with_name("shortcuts")).mkdir(exist_ok=True)
    shortcuts.take(folder)
    with forking.templates(folder):
        yield


@pytest.fixture(scope="session")
def workshop(cache_folder):
    return Workshop(Site(cache_folder))


@pytest.fixture
def arena(workshop):
    with Arena(workshop) as arena:
        yield arena


@pytest.fixture(scope="module")
def warm_arena(workshop):
    """For many short matches against the same rival."""
    with Arena(workshop) as arena:
        yield arena


@pytest.fixture(scope="session")
def executor(cache_folder, shared_work):
    with LocalExecutor(Setup(str(cache_folder)), jobs=2, has_spare=True) as executor:
        yield executor


@pytest.fixture
def world(tmp_path, executor):
    yield World(tmp_path / "data", executor)
    while executor.in_flight:
        executor.collect(None)


@pytest.fixture
def stand_in_game(monkeypatch):
    install_game(monkeypatch)


@pytest.fixture
def quick(tmp_path, stand_in_game):
    """A world with mail, whose bots are not run."""
    return QuickWorld(tmp_path / "data", has_mail=True, url="http://localhost")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    plugin = Plugin(tmp_path / "plugin", monkeypatch)
    plugin.install()
    return plugin


@pytest.fixture
def cluster(tmp_path):
    with closing(Cluster(tmp_path)) as cluster:
        yield cluster


@pytest.fixture
def server(tmp_path):
    """A real `judge serve`, on a data folder of its own."""
    with Server(tmp_path / "data") as server:
        yield server


@pytest.fixture(scope="session")
def reference_data():
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the original engines' data, in ../shared/games, is not beside this clone")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens pages, each with cookies of its own. A script error or a blocked resource fails the test."""
    from playwright.sync_api import expect

    contexts, errors = [], []
    patience_ms = 120_000  # a page may wait for matches, which share the cores with other tests
    expect.set_options(timeout=patience_ms)

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(patience_ms)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
