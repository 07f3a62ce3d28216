"""The PGN of a whole tournament or contest, its tags, and who gets the evaluations."""

import io
import os
import re
import zipfile
from datetime import date, datetime

import pytest

import botjudge
from botjudge.cli.home import tournaments
from games.chess import uci
from judge.formats import read_format
from judge.matches import exports, replays
from judge.workbench.lineup import local_setup, make_lineup
from tests.games.chess.test_books import BLACK_TO_MOVE, tag_values
from tests.games.chess.test_game import FOOLS_MATE, engine
from tests.support import judge, play
from tests.web.studio.test_playing import Seat
from tests.world import text_of

SHORT = ("--set", "max_plies=12", "--set", "nodes=50")
TODAY = f"{date.today():%Y.%m.%d}"


def scoring(centipawns):
    """An engine that plays the fool's mate, and always gives this score."""
    info = f"info depth 7 score cp {centipawns} pv }} [SECRET"
    name, source = engine(f"print('{info}\\nbestmove', 'f2f3 e7e5 g2g4 d8h4'.split()[plies], flush=True)")
    return name, source.encode()


def scores_in(pgn):
    return set(re.findall(r"\{([-+][\d.]+)/7 \d+\.\d{3}s\}", pgn))


@pytest.mark.parametrize(
    ("info", "evaluation"),
    [
        ("depth 12 score cp 25 pv e2e4", "+0.25/12"),
        ("depth 1 score cp -1234 lowerbound", "-12.34/1"),
        ("score cp 0", "0.00/0"),
        ("depth 9 score mate 3", "+M5/9"),
        ("depth 9 score mate -2", "-M4/9"),
        ("string +0.25 } [Event", ""),
    ],
)
def test_an_evaluation_is_written_as_cutechess_does(info, evaluation):
    assert uci.evaluation_in(uci.read_search(f"info {info}\nbestmove e2e4\n".encode()).note) == evaluation


def test_a_league_is_one_file_with_all_tags(tmp_path):
    (book := tmp_path / "book.epd").write_text(BLACK_TO_MOVE)
    (path := tmp_path / "games.PGN").write_text("an earlier run")
    bots = ["cmd:stockfish@Hash=1", "house:search", "house:search"]
    judge("league", "chess", *bots, *SHORT, "--set", f"book={book}", "--export", path)
    pgn = path.read_text()
    tags = "Event Site Date Round White Black Result FEN PlyCount SetUp Termination TimeControl"
    assert pgn.startswith("[Event") and re.findall(r"^\[(\w+) ", pgn, re.M) == tags.split() * 6
    assert sorted(tag_values(pgn, "Round")) == ["1"] * 3 + ["2"] * 3
    assert set(tag_values(pgn, "White")) == {"stockfish@Hash=1", "house:search", "house:search #2"}
    assert (set(tag_values(pgn, "Event")), set(tag_values(pgn, "Date"))) == ({"Chess league"}, {TODAY})
    assert len(re.findall(r"\n\n3\.\.\. \S+ \{[-+]?[\d.]+/\d+ \d\.\d{3}s\} 4\. ", pgn)) == 6
    assert max(map(len, pgn.splitlines())) <= 79


def test_the_library_exports_a_knockout_a_comparison_and_a_match(tmp_path):
    path = tmp_path / "games.pgn"
    bots = ["house:search", "house:random"]
    options = {"seed": 1, "settings": {"max_plies": 12, "nodes": 50}}
    result = botjudge.tournament("chess", bots, "knockout", {"best_of": [2]}, export=path, **options)
    assert len(tag_values(path.read_text(), "Result")) == result.matches
    assert "Final, game 2" in tag_values(path.read_text(), "Stage")
    botjudge.compare("chess", *bots, max_games=2, export=path, **options)
    assert sorted(tag_values(path.read_text(), "Round")) == ["1.1", "1.2"]
    pgn = botjudge.play("chess", bots, **options).replay.export("pgn")
    assert pgn.count("{book}") == 8 and tag_values(pgn, "Date") == [TODAY]


def test_a_resumed_run_exports_the_earlier_games_too(tmp_path):
    (bot := tmp_path / "bot.py").write_bytes(scoring(11)[1])
    lineup = make_lineup("chess", [str(bot)] * 2, 1, {"openings": False}, local_setup(), 1)
    league = read_format("league", {"legs": 4}, lineup.game.seats)
    path = tmp_path / "games.pgn"
    seen = []

    def interrupt_once(fixture, result):
        seen.append(fixture)
        if len(seen) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tournaments.run(lineup, league, False, None, interrupt_once, path)
    tournaments.run(lineup, league, False, None, interrupt_once, path)
    assert seen[2:4] == seen[:2]
    assert sorted(tag_values(path.read_text(), "Round")) == list("1234")
    assert path.read_text().count("{+0.11/7 ") == 16


def test_a_file_that_cannot_be_exported_to_is_refused_first(tmp_path):
    league = ("league", "chess", "house:random", "house:random", "--export")
    assert "must end in .pgn" in judge(*league, tmp_path / "games.txt", status=2).stderr
    assert "cannot be written" in judge(*league, tmp_path / "no/games.pgn", status=2).stderr
    other = ("league", "duragonball", "house:random", "house:turtle", "--export", tmp_path / "games.pgn")
    assert "must end in .jsonl" in judge(*other, status=2).stderr
    assert "has no format" in judge("play", *other[1:], status=2).stderr


def test_a_replay_keeps_its_date_and_an_older_one_has_its_files(arena, tmp_path):
    path = tmp_path / "game.replay"
    long_ago = datetime(2020, 2, 3, 12).timestamp()

    def pgn():
        os.utime(path, (long_ago, long_ago))
        judge("view", path, "--format", "pgn")
        return (tmp_path / "game.pgn").read_text()

    judge(
        "play",
        "chess",
        "house:search",
        "house:random",
        *SHORT,
        "--replay",
        path,
        "--export",
        tmp_path / "a.pgn",
    )
    assert tag_values(pgn(), "Date") == tag_values((tmp_path / "a.pgn").read_text(), "Date") == [TODAY]
    path.write_bytes(play(arena, "chess", FOOLS_MATE, FOOLS_MATE, openings=False).replay)
    assert tag_values(pgn(), "Date") + tag_values(pgn(), "Event") == ["2020.02.03", "Chess match"]


def test_an_export_is_given_notes_and_no_log(arena):
    result = play(arena, "chess", scoring(11), scoring(22), openings=False)
    replay = replays.unpack(result.replay).copy_for(["a", "b"], {1: result.seats[1]})
    pgn = exports.export_text(replay, "pgn")
    assert scores_in(pgn) == {"+0.22"} and "SECRET" not in pgn
    assert re.search(r"1\. f3 \{\d\.\d{3}s\} 1\.\.\. e5 \{\+0\.22/7 ", pgn)


def start_contest(world, **keys):
    usual = {"stages": [{"format": "league"}], "settings": {"openings": False}, "publish": "live"}
    world.add_contest(game="chess", title='The "Spring" Cup', timezone="Pacific/Kiritimati", **usual | keys)
    world.enter(ann=scoring(11), bob=scoring(22), cy=scoring(33))
    world.settle()


@pytest.mark.parametrize("notes", ["private", "public"])
def test_a_contests_pgn_follows_the_rules_of_visibility(world, notes):
    def pgn_for(visitor, path="/contests/cup/games.pgn"):
        response = visitor.get(path)
        return response.text if response.status_code == 200 else response.status_code

    start_contest(world, notes=notes)
    ann = world.person("ann")
    everyones = {"+0.11", "+0.22", "+0.33"}
    assert pgn_for(world.stranger) == 404
    assert 'href="/contests/cup/games.pgn"' in ann.get("/contests/cup/leaderboard").text
    own = pgn_for(ann)
    assert len(tag_values(own, "Result")) == 4 and scores_in(own) == {"+0.11"}
    assert set(tag_values(own, "Event")) == {'The \\"Spring\\" Cup'}
    assert set(tag_values(own, "Date") + tag_values(own, "Site")) == {"2027.04.14", "http://localhost"}
    staffs = pgn_for(world.organizer)
    assert len(tag_values(staffs, "Result")) == 6 and scores_in(staffs) == everyones

    world.close()  # the deciding games are played, and stay hidden
    assert (pgn_for(ann), pgn_for(world.organizer), pgn_for(world.stranger)) == (own, staffs, 404)

    world.organizer.do("/contests/cup/desk/stages/0/reveal")
    public = everyones if notes == "public" else set()
    whole = pgn_for(world.stranger)
    assert tag_values(whole, "Round") == list("111222") and scores_in(whole) == public
    key = world.db.value("SELECT key FROM results WHERE locked")
    assert bool(scores_in(pgn_for(world.stranger, f"/contests/cup/matches/{key}/replay.pgn"))) == bool(public)
    assert not replays.unpack(world.stranger.get(f"/contests/cup/matches/{key}/replay.gz").data).reports
    with zipfile.ZipFile(io.BytesIO(world.archive())) as archive:
        assert archive.read("games.pgn").decode() == whole.replace("http://localhost", "judge")
        assert 'href="games.pgn"' in archive.read("index.html").decode()


def test_a_freeze_holds_for_the_pgn(world):
    start_contest(world, replays="public")
    before = world.stranger.get("/contests/cup/games.pgn").text
    assert len(tag_values(before, "Result")) == 6 and not scores_in(before)
    world.organizer.do("/contests/cup/desk/wall/freeze")
    world.enter(dee=scoring(44), ann=scoring(55))
    world.settle()
    assert world.stranger.get("/contests/cup/games.pgn").text == before
    refused = world.organizer.press("/contests/cup/desk/edit", notes="public")
    assert "can no longer be made public" in text_of(refused)


def test_a_game_by_hand_has_a_pgn_once_it_is_over(world):
    world.add_contest(game="chess", title="Cup", settings={"max_plies": 10})
    seat = Seat(ann := world.person("ann"), against="search", seat=1)
    link = f"{seat.path}/replay.pgn"
    assert f'href="{link}"' in ann.get(seat.path).text
    assert ann.get(link).status_code == 404
    seat.play_out()
    pgn = ann.get(link).text
    assert [tag_values(pgn, tag) for tag in ("Event", "Date", "White")] == [["Cup"], ["2027.04.13"], ["ann"]]
    assert not re.search(r"/\d+ ", pgn.partition("\n\n")[2].replace("1/2-1/2", ""))
    assert world.person("eve").get(link).status_code == 404
