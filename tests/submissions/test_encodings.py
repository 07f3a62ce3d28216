"""Files that are not Unicode: a guess is always reported, and can be replaced by a named encoding."""

import io
import unicodedata
import zipfile

import pytest

from submissions import Refusal, read_upload, text
from submissions.languages import LANGUAGES
from tests.support import judge

STRAY_BYTE = (
    'MARKS = "⚔⚡⚡"\n\n\ndef think(*_):\n    return "attack" if len(MARKS) == 3 else "charge"  # it'.encode()
    + b"\x92s three\n"
)


def read(name, data):
    notes = []
    return read_upload(name, data, LANGUAGES, False, tell=notes.append), notes


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def test_a_guess_names_the_encoding_the_line_that_is_not_utf8_and_the_lines_that_it_affects():
    (note,) = read("bot.py", STRAY_BYTE)[1]
    assert note.startswith("bot.py is not UTF-8 at line 5. It was read as cp1252 (Western European),")
    assert "affects lines 1 and 5." in note


@pytest.mark.parametrize(
    "data",
    [
        b"x = 1\n" * 100_000 + b"# caf\xe9\n",
        "x = 'é'\n# caf".encode() + b"\xe9",
        b"\xef\xbb\xbfx = 1\n# caf\xe9\n",
        b"x = '\x1b\x01'\n# caf\xe9\n",
        b"# coding: utf-8\n# caf\xe9\n",
        b"# coding: base64\n# caf\xe9\n",
    ],
    ids=["far down", "at the very end", "after a mark", "among controls", "called UTF-8", "called nonsense"],
)
def test_no_stray_byte_goes_unreported(data):
    (note,) = read("bot.py", data)[1]
    assert f"line {len(data.splitlines())}." in note


def test_naming_utf8_keeps_the_strings_around_a_stray_byte():
    source, (note,) = read("bot.py", b"# coding: utf-8\n" + STRAY_BYTE)
    assert '"⚔⚡⚡"' in source.entry_text()
    assert "other bytes at line 6." in note


@pytest.mark.parametrize(
    ("name", "first_lines", "encoding", "word"),
    [
        ("bot.py", "# coding: cp1254", "cp1254", "Ayşe"),
        ("bot.py", "#!/usr/bin/python\n# -*- coding: latin-1 -*-", "latin-1", "crème"),
        ("bot.js", "// coding: koi8-r", "koi8-r", "ход"),
    ],
)
def test_a_coding_line_settles_it(name, first_lines, encoding, word):
    source, notes = read(name, f'{first_lines}\nx = "{word}"\n'.encode(encoding))
    assert word in source.entry_text()
    assert notes == []


def test_the_manifest_settles_it_for_the_files_that_are_not_unicode():
    files = {"main.py": "import util  # Ayşe".encode("cp1254"), "util.py": "# Ayşe".encode()}
    (note,) = read("bot.zip", zipped(files))[1]
    assert note.startswith("main.py is not UTF-8.") and "judge.toml" in note
    source, notes = read("bot.zip", zipped(files | {"judge.toml": 'encoding = "Windows-1254"'}))
    assert all("Ayşe" in source.files[name].decode() for name in files)
    assert notes == []
    with pytest.raises(Refusal, match="encoding = 'punycode', which is unknown"):
        read("bot.zip", zipped(files | {"judge.toml": 'encoding = "punycode"'}))


def test_a_guess_at_the_names_in_a_zip_is_reported():
    packed = zipped({"main.py": "", "XXXXXXXXXXXX.txt": "1"})
    source, (note,) = read("bot.zip", packed.replace(b"X" * 12, "학습된가중치".encode("cp949")))
    assert "학습된가중치.txt" in source.files
    assert "read as cp949 (Korean), which is a guess: '학습된가중치.txt'" in note
    assert read("bot.zip", packed.replace(b"X" * 12, "가중치들".encode()))[1] == []


def test_one_western_name_among_plain_ones_is_read_as_western():
    rows = "".join(f"s{each}@example.org,Student Number{each}\n" for each in range(30))
    assert (
        "José García" in text.decode(f"email,name\na@example.org,José García\n{rows}".encode("cp1252")).text
    )


def test_an_entrant_is_warned_with_the_verdict(world):
    world.add_contest()
    ann = world.person("ann")
    ids = [ann.submit(("bot.py", STRAY_BYTE), **fields) for fields in ({}, {"practice": "true"})]
    world.settle()
    for id in ids:
        assert "Warning: bot.py is not UTF-8 at line 5." in ann.submission(id)["message"]
        assert "not UTF-8 at line 5." in ann.text(f"/submissions/{id}")


def test_the_commands_report_a_guess(tmp_path):
    (tmp_path / "bot.py").write_bytes(STRAY_BYTE)
    played = judge("play", "duragonball", tmp_path / "bot.py", "house:turtle")
    assert "bot.py is not UTF-8 at line 5." in played.stderr
    (tmp_path / "cup.toml").write_bytes('slug = "cup"\ngame = "snake"\ntitle = "Été"'.encode("cp1252"))
    added = judge("contest", "add", tmp_path / "cup.toml", "--data", tmp_path / "data")
    assert "cup.toml is not UTF-8" in added.stderr and "affects line 3." in added.stderr


def test_the_desk_reports_a_guess_in_a_contest_file_and_in_a_game(world):
    def page_after(path, name, data):
        return world.organizer.text(world.organizer.do(path, file=(io.BytesIO(data), name)).location)

    contest = 'slug = "cup"\ngame = "snake"\ntitle = "Ayşe"'.encode("cp1254")
    assert "a guess and affects line 3." in page_after("/desk/import", "cup.toml", contest)
    named = b"# coding: cp1254\n" + contest.replace(b"cup", b"bowl")
    assert "a guess" not in page_after("/desk/import", "cup.toml", named)
    assert world.contest("bowl").config.title == "Ayşe"
    game = {
        "game.toml": 'name = "nim"\nseats = 2\n[referee]\nsource = "referee.py"',
        "referee.py": "input()",
        "rules.md": "# Nim\nRègles du jeu, très simples".encode("cp1252"),
    }
    assert "rules.md is not UTF-8" in page_after("/desk/games", "nim.zip", zipped(game))


@pytest.mark.parametrize(
    ("name", "packed_as"),
    [
        ("веса.txt", "веса.txt".encode("cp866")),
        ("größe.txt", "größe.txt".encode("cp850")),
        ("váhy/síť.txt", "váhy/síť.txt".encode("cp852")),
        ("données/été.txt", unicodedata.normalize("NFD", "données/été.txt").encode()),
        (unicodedata.normalize("NFD", "été.txt"), unicodedata.normalize("NFD", "été.txt").encode()),
    ],
)
def test_a_file_gets_the_name_by_which_the_code_opens_it(name, packed_as):
    stand_in = "X" * len(packed_as)
    packed = zipped({"main.py": f"open('{name}')", stand_in: "1"}).replace(stand_in.encode(), packed_as)
    source, notes = read("bot.zip", packed)
    assert (source.files[name], notes) == (b"1", [])


def test_two_spellings_of_one_name_stay_two_files():
    files = {"main.py": "open('été')", "été": "1", unicodedata.normalize("NFD", "été"): "2"}
    assert read("bot.zip", zipped(files))[0].files.keys() == files.keys()
