import html
import re

import pytest

from games.monopoly import parameters
from games.monopoly.board import DEFAULT
from judge.errors import InputError
from judge.labs.monopoly.config import ConfigFile, to_text
from judge.store import Database
from judge.text.validation import decode_text
from tests.support import judge, judge_json
from tests.world import house, text_of

TEXT = to_text(DEFAULT)
NAMED = (
    TEXT.replace("Taipei", "臺北市")
    .replace("Yilan", "宜蘭縣")
    .replace("Hualien", "花蓮縣")
    .replace("Taitung", "臺東縣")
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "big5"])
def test_a_config_however_it_was_saved(encoding):
    untidy = "; 地圖, coding: big5\n" + NAMED.replace("[Land", "[ LAND ").replace(
        "price = ", "\tPrice:"
    ).replace("toll = 0.1", "TOLL=0.10 # a tenth\nid = 9")
    assert (
        ConfigFile(decode_text(untidy.replace("\n", "\r\n").encode(encoding))).board
        == ConfigFile(NAMED).board
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[Land7]", "[Other]", "[Land7] is missing"),
        ("[Land7]", "[Land6]", "[Land6] comes twice"),
        ("[Land7]", "[Land16]", "no section [Land16]"),
        ("toll = 0.1", "", "[Rate]: The key 'toll' is missing"),
        ("toll = 0.1", "toll = nan", "[Rate]: The key 'toll' must be"),
        ("price = 70", "price = 7.5", "[Land1]: The key 'price' must be a whole number"),
        ("price = 70", "price = -1", "[Land1]: The key 'price' must be a whole number >= 1"),
        ("price = 70", "price = 70\nowner = 9", "[Land1]: The key 'owner'"),
        ("location = 4", "location = far", "[Player2]: The key 'location'"),
        ("price = 70", "price 70", "Line 23"),
        ("[Land1]", "[Rules]\nturn_order = rotate\n[Land1]", "Did you mean 'rotating'?"),
    ],
)
def test_a_senseless_value_names_its_section_and_key(old, new, words):
    with pytest.raises(InputError) as caught:
        ConfigFile(TEXT.replace(old, new))
    assert words in str(caught.value)


def test_a_file_is_written_back_in_its_own_layout():
    file = ConfigFile("# mine\n" + TEXT.replace("price = 70", "Price=70  ; the capital"))
    board = parameters.changed(file.board, {"price1": 35, "max_step": 6})
    assert file.text_with(board).startswith(
        "# mine\n" + TEXT.replace("price = 70", "Price=35  ; the capital")
    )
    assert ConfigFile(file.text_with(board)).board == board


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "config.ini").write_text(NAMED.replace("Tainan", "<b>$x$"))
    return lambda *arguments, **options: (judge if options else judge_json)(
        "monopoly", *arguments, "--seed", 1, cwd=tmp_path, **options
    )


def test_simulate_reports_and_stores_every_game(lab, tmp_path):
    found = lab("simulate", "config.ini", "--games", 6000, "--every-game", "--html", "report.html")
    db = Database(tmp_path / "judge-data")
    assert db.value("SELECT avg(rounds) FROM monopoly_games") == pytest.approx(found["rounds_mean"])
    assert db.value("SELECT avg(winner = 4) FROM monopoly_games") == pytest.approx(found["win_rate"][3])
    assert db.value("SELECT value FROM jobs")["win_rate"] == found["win_rate"]
    page = (tmp_path / "report.html").read_text()
    assert (page.count("data:image/svg+xml"), "<b>" in page, "is favoured" in page, "臺北市 (4" in page) == (
        5,
        False,
        True,
        True,
    )
    assert (
        "reached the limit of 20 rounds"
        in lab("simulate", "config.ini", "--games", 10, "--set", "max_rounds=20", status=0).stdout
    )
    assert "Did you mean 'toll'?" in lab("simulate", "config.ini", "--set", "tol=1", status=2).stderr


def test_a_sweep_shows_the_effect(lab):
    found = lab("sweep", "config.ini", "money1", "--values", "50:150:50", "--games", 3000)
    wins = [each["win_rate"][0] for each in found["results"]]
    assert (found["values"], wins) == ([50, 100, 150], sorted(wins))


def test_balancing_keeps_what_is_locked_and_says_when_it_cannot(lab, tmp_path):
    quick = (
        "balance",
        "config.ini",
        "--effort",
        0.03,
        "--max-win",
        0.06,
        "--max-no-income",
        0.2,
        "--max-bankruptcies",
        0.15,
    )
    found = lab(*quick, "--out", "fair.ini", "--lock", "rates,money2")
    before, after = (ConfigFile((tmp_path / name).read_text()).board for name in ("config.ini", "fair.ini"))
    assert found["balanced"]
    assert 0 < found["distance"] == pytest.approx(parameters.distance(before, after))
    assert (after.rates, after.players[1], [each.location for each in after.players]) == (
        before.rates,
        before.players[1],
        [0, 4, 8, 12],
    )
    assert lab("simulate", "fair.ini")["spreads"]["no_income_rate"] < 0.2
    assert (
        "could not be met"
        in lab(*quick, "--out", "same.ini", "--lock", "rates,money,prices", status=0).stdout
    )
    assert "never overwritten" in lab(*quick, "--out", "./config.ini", status=2).stderr


def test_from_the_lab_page_to_a_contest_on_that_board(world):
    config = TEXT.replace("price = 70", "price = 33")
    refused = world.organizer.post(
        "/labs/monopoly", kind="simulate", games="10", config=config.replace("33", "x")
    )
    assert "[Land1]: The key 'price'" in text_of(refused)
    run = world.organizer.do("/labs/monopoly", kind="simulate", games="2000", config=config).location
    assert "Running" in world.organizer.text(run)
    world.settle()
    assert "What 2,000 games show" in world.organizer.text(run)
    assert world.organizer.get(f"{run}/charts/4.svg").text.count("Taipei") == 1
    form = world.organizer.get(
        html.unescape(re.search(r'href="(/desk/new[^"]+)', world.organizer.get(run).text)[1])
    ).text
    fields = {
        name: html.unescape(value)
        for name, value in re.findall(r'name="(settings\.\w+|game)"[^>]* value="([^"]*)"', form)
    }
    world.organizer.do("/desk/new", slug="cup", publish="live", **fields)
    assert world.contest().config.settings["prices"][:2] == [33, 30]
    world.enter(
        eager=house("eager", "monopoly"),
        never=("a.js", b"function think(question) { return question == 'sell'; }"),
    )
    world.settle()
    assert world.names() == ["eager", "never"]
