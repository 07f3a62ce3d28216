"""An opening book of one's own: reading it, dealing it, and keeping it out of matches and pages."""

import gzip
import io
import json
import re
import zipfile
from collections import Counter
from itertools import product

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import botjudge
from games import load_game
from games.chess.book import opening_of
from judge.contests.contest import find
from judge.errors import InputError
from judge.matches import replays
from judge.matches.books import files as book_files
from judge.store import Database, results
from tests.drawing import seek, viewer_of
from tests.support import judge, judge_json
from tests.world import form_in, house, is_preview, text_of

BLACK_TO_MOVE = "r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3"
ENDING = "8/5k2/8/3p4/8/2P5/4K3/8 w - - 0 41"
THIRD = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq c6 0 2"
POSITIONS = f"{BLACK_TO_MOVE}\n{ENDING}\n{THIRD}\n"
SHORT = {"max_plies": 10, "nodes": 50}
BOTS = ["house:random", "house:search"]


def read(text, name="book"):
    data = text.encode() if isinstance(text, str) else text
    book = book_files.read_book(load_game("chess"), name, data, lambda note: None)
    return sorted(
        (each.fen or "", " ".join(each.moves), each.name) for each in map(opening_of, book.openings)
    )


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def many_positions(count):
    """Two kings and three pawns, and then every move number."""
    ranks = [f"{file or ''}P{7 - file or ''}" for file in range(8)]
    places = product(range(1, 200), ranks, ranks, ranks)
    return [f"k7/8/8/{a}/{b}/{c}/8/K7 w - - 0 {number}" for number, a, b, c in places][:count]


def tag_values(pgn, tag):
    return re.findall(rf'^\[{tag} "(.*)"\]$', pgn, re.M)


def test_epd_and_fen_lines_are_read():
    text = f"""# A comment

{BLACK_TO_MOVE}
8/5k2/8/3p4/8/2P5/4K3/8 w - - bm Kd3; id "Key squares; 1"; hmvc 4; fmvn 50;
  8/5k2/8/3p4/8/2P5/4K3/8\tb - -
{BLACK_TO_MOVE} ; 0.35
"""
    assert read(text) == [
        ("8/5k2/8/3p4/8/2P5/4K3/8 b - - 0 1", "", ""),
        ("8/5k2/8/3p4/8/2P5/4K3/8 w - - 4 50", "", "Key squares; 1"),
        (BLACK_TO_MOVE, "", ""),
    ]


PGN = f"""% made by hand
{{A book [of two]}}

[Event "One [1]"]
[Opening "Grünfeld \\"main\\""]
[Variation "Exchange"]

1.d4 {{book, 1-0
[%clk 0:01:00]}} Nf6 $1 2. c4!? (2. Nf3 (2. g3) g6) 2... g6 ; the rest [is ignored
3. Nc3 d5 1/2-1/2

[FEN "{BLACK_TO_MOVE}"] [SetUp "1"]
[ECO "C65"]

3...Ng8-f6 4. 0-0
[FEN "{ENDING}"]

*
"""


@pytest.mark.parametrize(
    "saved",
    [
        PGN.encode(),
        PGN.replace("\n", "\r\n").encode("utf-8-sig"),
        PGN.encode("utf-16"),
        gzip.compress(PGN.encode()),
        zipped({"books/b.pgn": PGN, "__MACOSX/books/._b.pgn": "x", "README.md": "x"}),
    ],
    ids=["plain", "Windows", "UTF-16", "gzip", "zip"],
)
def test_pgn_is_read_however_it_is_saved(saved):
    assert read(saved) == [
        ("", "d2d4 g8f6 c2c4 g7g6 b1c3 d7d5", 'Grünfeld "main", Exchange'),
        (ENDING, "", ""),
        (BLACK_TO_MOVE, "g8f6 e1g1", "C65"),
    ]


def test_lines_of_moves_need_no_tags():
    found = read("1. e4 e5\n2. Nf3\n1. d4 d5 *\n1. c4 1-0 1. g3\n")
    assert [moves for _, moves, _ in found] == ["c2c4", "d2d4 d7d5", "e2e4 e7e5 g1f3", "g2g3"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hello", "is not a position"),
        ("8/5k2/8/3p5/8/2P5/4K3/8 w - -", "eight squares"),
        ("8/8/8/3p4/8/2P5/4K3/8 w - -", "one king"),
        ("P7/5k2/8/8/8/8/4K3/8 w - -", "last rank"),
        ("8/5k2/4P3/8/8/8/4K3/8 w - -", "not to move is in check"),
        ("8/5k2/8/8/8/3p4/4K3/8 b - -", "not to move is in check"),
        ("8/5k2/8/3p4/8/2P5/4K3/8 w K -", "needs the king on e1"),
        ("8/5k2/8/3p4/8/2P5/4K3/8 w - e6", "No pawn has just passed e6"),
        ("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -", "Chess960"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", "already over"),
        ("7k/8/6K1/8/8/8/8/8 b - -", "already over"),
        ("8/5k2/8/3p4/8/2P5/4K3/8 w - - 100 90", "already over"),
        (f"{ENDING} moves e2d3", "Moves after a position"),
    ],
)
def test_a_bad_position_is_named_with_its_line(line, words):
    with pytest.raises(InputError, match=f"^book, line 5: .*{words}"):
        read(f"{POSITIONS}\n{line}\n{ENDING}\n")


@pytest.mark.parametrize(
    ("game", "line", "words"),
    [
        ("\n1. e4 e5\n2. Ke3 *", 8, "Ke3 is illegal"),
        ("\n1. e4 -- *", 7, "is not a move"),
        ("\n1. f3 e5 2. g4 Qh4# 0-1", 5, "already over"),
        ("\n1. e4 {oops\n\n[Event]", 7, "never closed"),
        ("\n1. e4 (1. d4 *", 5, "never closed"),
        ('[FEN "8/8"]\n\n*', 6, "not a position"),
        ('[Variant "Atomic"]\n\n*', 6, "not played here"),
        ("[Site here]\n\n*", 6, "not a tag"),
    ],
)
def test_a_bad_game_is_named_with_its_line(game, line, words):
    with pytest.raises(InputError, match=f"^book, line {line}: .*{words}"):
        read(f'[Event "1"]\n\n1. e4 *\n\n[Event "2"]\n{game}\n')


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("b.epd", b"\n# nothing\n", "has no openings"),
        ("b.zip", zipped({"a.epd": ENDING, "b.epd": ENDING}), "must hold one book"),
        ("b.zip", zipped({"a.epd": ENDING})[:-30], "is damaged"),
        ("b.bin", bytes(range(64)), "A book is a text file"),
        ("b.gz", gzip.compress(b"\n" * (2 << 20)), "the limit for a book is 1 MB"),
    ],
    ids=["empty", "two", "cut", "Polyglot", "large"],
)
def test_a_file_that_is_no_book_is_refused(monkeypatch, name, data, words):
    monkeypatch.setattr(book_files, "MAX_BOOK_MB", 1)
    with pytest.raises(InputError, match=words):
        read(data, name)


def test_a_long_book_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(book_files, "MAX_OPENINGS", 50)
    lines = many_positions(1000)
    places = sorted(lines.index(fen) for fen, _, _ in read("\n".join(lines)))
    assert len(places) == 50 and places[0] == 0 and places[-1] > 950
    with pytest.raises(InputError, match="line 1000: 'k7/8' is not a position"):
        read("\n".join([*lines[:999], "k7/8"]))


@pytest.mark.parametrize(
    "command",
    [
        ("league", "--legs", 6),
        ("compare", "--max-games", 6),
        ("tournament", "--format", "swiss", "--option", "rounds=1", "--option", "legs=6"),
    ],
    ids=lambda command: command[0],
)
def test_every_opening_is_played_once_with_each_colour(tmp_path, command):
    (tmp_path / "book.epd").write_text(POSITIONS)
    settings = ("--set", "book=book.epd", "--set", "max_plies=10")
    judge(command[0], "chess", *BOTS, *command[1:], *settings, "--export", "all.pgn", cwd=tmp_path)
    pgn = (tmp_path / "all.pgn").read_text()
    played = sorted(zip(tag_values(pgn, "FEN"), tag_values(pgn, "White"), strict=True))
    assert played == sorted(product(POSITIONS.splitlines(), ["random", "search"]))


def test_a_tournaments_match_is_repeated_by_its_seed(tmp_path):
    (tmp_path / "book.epd").write_text("\n".join(many_positions(500)))
    settings = ("--set", "book=book.epd", "--set", "max_plies=10")
    (fails := tmp_path / "fails.py").write_text("1 / 0")
    league = judge_json("league", "chess", fails, BOTS[0], *settings, "--keep-losses", "lost", cwd=tmp_path)
    lost = replays.unpack((tmp_path / "lost/loss-01.replay").read_bytes())
    judge(*league["worst"][0]["command"].split()[1:], "--replay", "again.replay", cwd=tmp_path)
    assert replays.unpack((tmp_path / "again.replay").read_bytes()).match == lost.match


def test_a_replay_verifies_without_the_book_and_a_forged_opening_does_not(tmp_path):
    (book := tmp_path / "book.zip").write_bytes(zipped({"book.epd": "\n".join(many_positions(3000))}))
    played = botjudge.play("chess", ["cmd:stockfish", BOTS[1]], 1, {"book": book, **SHORT})
    played.replay.save(path := tmp_path / "game.replay")
    book.unlink()
    assert [seat.faults for seat in played.seats] == [[], []]
    assert judge_json("verify", path)["ok"] and gzip.decompress(path.read_bytes()).count(b"k7/8/") == 1
    replay = replays.unpack(path.read_bytes())
    for opening in ("8/8/8/8/8/8/8/8 w - - 0 1||", "|e5|", ""):
        forged = replace(replay, match=replace(replay.match, opening=opening)).sealed()
        assert "opening cannot be played" in replays.first_flaw(forged)


def test_a_books_moves_are_sent_and_do_not_count_for_the_limit(tmp_path):
    (book := tmp_path / "book.pgn").write_text(
        "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 *"
    )
    played = botjudge.play("chess", [BOTS[1]] * 2, 1, {"book": book, **SHORT})
    assert len(played.replay.frames) == 1 + 12 + 10
    played.replay.save(path := tmp_path / "game.replay")
    assert (
        "position startpos moves e2e4 e7e5 g1f3" in judge("reproduce", path, "--seat", 1, "--dump", 2).stdout
    )


def test_a_book_is_neither_ignored_nor_overwritten(tmp_path):
    (book := tmp_path / "book.pgn").write_text("1. e4 *")
    league = ("league", "chess", *BOTS, "--set", f"book={book}")
    assert "openings are off" in judge(*league, "--set", "openings=false", status=2).stderr
    assert "overwrite the book" in judge(*league, "--export", book, status=2).stderr
    book.unlink()
    assert "cannot be read" in judge(*league, status=2).stderr


def test_the_viewer_numbers_the_moves_from_the_books_position(tmp_path, new_page):
    (book := tmp_path / "book.pgn").write_text(f'[FEN "{BLACK_TO_MOVE}"]\n\n3... Nf6 4. O-O Be7 *')
    botjudge.play("chess", BOTS, 1, {"book": book, **SHORT}).replay.save(tmp_path / "game.replay")
    judge("view", tmp_path / "game.replay")
    page = new_page()
    page.goto((tmp_path / "game.html").as_uri())
    seek(page, 2)
    moves = viewer_of(page).get_by_label("Moves", exact=True)
    expect(moves).to_have_text("3. … Nf6 4. O-O", use_inner_text=True)
    expect(page.locator(".player-caption")).to_have_text("4. O-O is from the opening book.")


def test_a_contest_file_names_a_book_beside_it(tmp_path):
    (tmp_path / "book.epd").write_text(POSITIONS + "oops\n")
    (file := tmp_path / "cup.toml").write_text(
        'slug = "cup"\ngame = "chess"\n[settings]\nbook = "book.epd"\n'
    )
    add = ("contest", "add", file, "--data", tmp_path / "data")
    assert "book.epd, line 4" in judge(*add, status=2).stderr
    (tmp_path / "book.epd").write_text(POSITIONS)
    judge(*add)
    shown = find(Database(tmp_path / "data"), "cup").config.settings["book"]
    assert re.search(r"book\.epd \(3 openings, [0-9a-f]{16}\)", shown)


def test_a_book_goes_from_the_desk_to_a_verified_archive(world, tmp_path):
    def upload(text):
        return io.BytesIO(zipped({"book.epd": text})), "my book.zip"

    desk = world.organizer
    form = form_in(desk.get("/desk/new?game=chess")) | {"slug": "cup", "settings.max_plies": "10"}
    refused = desk.client.post("/desk/new", data=form | {"book_file": upload(POSITIONS + "oops")})
    assert refused.status_code == 400 and "my book.zip, line 4" in text_of(refused)
    assert desk.client.post("/desk/new", data=form | {"book_file": upload(POSITIONS)}).status_code == 302
    assert "my book.zip (3 openings" in world.stranger.text("/contests/cup/rules")

    edit = "/contests/cup/desk/edit"
    assert "does not have the book" in text_of(desk.press(edit, **{"settings.book": "/etc/passwd"}))
    lines = many_positions(2000)
    answer = desk.press(edit, book_file=upload("\n".join(lines)), revision="")
    assert is_preview(answer)
    desk.confirm(answer)
    assert "k7/8/" not in desk.get(edit).text and "(2,000 openings" in desk.get(edit).text

    world.enter(ann=house("search", "chess"), bob=house("random", "chess"))
    world.settle()
    world.finish()
    keys = [key for (key,) in world.db.rows("SELECT key FROM results")]
    dealt = Counter(replays.unpack(results.replay(world.db, key)).match.opening for key in keys)
    assert {each.rstrip("|") for each in dealt} <= set(lines) and set(dealt.values()) == {2}
    with zipfile.ZipFile(io.BytesIO(world.archive())) as archive:
        archive.extractall(folder := tmp_path / "archive")
    assert judge_json("verify", folder)["ok"]
    (book,) = (folder / "books").iterdir()
    book.write_text(f"{ENDING}||")
    manifest = json.loads((folder / "contest.json").read_text())
    del manifest["files"][f"books/{book.name}"]
    (folder / "contest.json").write_text(json.dumps(manifest))
    assert "opening book" in judge("verify", folder, status=1).stdout
