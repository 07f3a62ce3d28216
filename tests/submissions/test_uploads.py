"""Uploads as people save and pack them."""

import contextlib
import io
import stat
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from submissions import Refusal, archives, limits, read_path, read_upload, text
from submissions.languages import LANGUAGES

CODE = "// {}\nfunction think() {{\n  return 'attack';\n}}\n"
PLAIN = CODE.format("plain")


def read(name, data, think=False):
    return read_upload(name, data, LANGUAGES, think)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bot.js", PLAIN.encode("utf-8-sig")),
        ("bot.js", PLAIN.encode("utf-16")),
        ("bot.js", PLAIN.encode("utf-16-be")),
        ("bot.js", PLAIN.replace("\n", "\r\n").encode()),
        ("BOT.JS", PLAIN.encode()),
        ("bot.js.txt", PLAIN.encode()),
        ("bot", PLAIN.encode()),
        ("C:\\내 문서\\мой бот (1).js", PLAIN.encode()),
        (
            "bot.zip",
            zipped({"My bot/bot.js": PLAIN, "My bot/.DS_Store": "x", "__MACOSX/My bot/._bot.js": "\0"}),
        ),
        ("BOT.ZIP", zipped({"a\\b\\Bot.JS.txt": PLAIN.encode("utf-16"), "a\\b\\readme.md": "hello"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_however_it_was_saved_it_is_the_same_program(name, data):
    assert read(name, data, think=True) == read("bot.js", PLAIN.encode(), think=True)


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp949", "상대의 다음 행동을 예측해서 공격한다"),
        ("cp932", "相手の行動を予測する機能"),
        ("cp1251", "Предсказываем следующий ход противника"),
        ("cp950", "預測對手的下一步是否成功"),
    ],
)
def test_comments_in_a_legacy_code_page_are_read(encoding, comment):
    assert read("bot.js", CODE.format(comment).encode(encoding)).entry_text() == CODE.format(comment)


JAVA_MAIN = "package a.b; class App { public static void main(String[] x) {} }"


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        (
            {"bot/__init__.py": "", "bot/__main__.py": "from . import util", "bot/util.py": ""},
            "bot/__main__.py",
        ),
        (
            {"top/run.py": "import helper", "top/helper.py": "", "top/tests/test_it.py": "import run"},
            "run.py",
        ),
        (
            {"src/ai.cpp": "int main() {}", "src/util.cpp": "", "lib/json.hpp": "", "plot.py": ""},
            "src/ai.cpp",
        ),
        (
            {"src/main/java/a/b/App.java": JAVA_MAIN, "src/main/java/a/b/Util.java": "", "libs/x.jar": "PK"},
            "src/main/java/a/b/App.java",
        ),
        ({"index.js": "require('./lib')", "lib.js": "", "node_modules/x/main.js": ""}, "index.js"),
    ],
)
def test_the_entry_point_is_found_as_a_person_would(files, entry):
    assert read("bot.zip", zipped(files)).entry == entry


def with_link():
    link = zipfile.ZipInfo("main.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "elsewhere"})


def with_flag(offset, value):
    data = bytearray(zipped({"main.py": "x" * 1000}))
    struct.pack_into("<H", data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


REFUSALS = {
    "is the bot: a.py, b.py, .*, f.py.*judge.toml": lambda: zipped({f"{name}.py": "" for name in "abcdef"}),
    "no source file": lambda: zipped({"notes.pdf": "x"}),
    "has a main function": lambda: zipped({"a.cpp": "", "b.cpp": ""}),
    "no files in it": lambda: zipped({"__MACOSX/._a": ""}),
    "'../main.py' leads outside": lambda: zipped({"../main.py": ""}),
    "'/tmp/main.py' leads outside": lambda: zipped({"/tmp/main.py": ""}),
    "is a link": with_link,
    "encrypted": lambda: with_flag(8, 1),
    "damaged": lambda: zipped({"main.py": "print(1)"})[:-30],
    "damaged or incomplete": lambda: with_flag(24, 10),
    "unusual method": lambda: zipped({"main.py": ""}, zipfile.ZIP_BZIP2),
    "both a file and a folder": lambda: zipped({"a": "", "a/main.py": ""}),
    "limit is 20 MB": lambda: b"#" * (20 * limits.MB + 1),
    "limit is 100 MB unpacked": lambda: zipped({"main.py": bytes(101 * limits.MB)}),
    "limit is 2,000": lambda: zipped({f"{number}.py": "" for number in range(2001)}),
    "limit is 20 folders": lambda: zipped({"a/" * 21 + "main.py": ""}),
    "RAR archive": lambda: b"Rar!\x1a\x07\x00",
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_cause(words):
    with pytest.raises(Refusal, match=words):
        read("bot.zip", REFUSALS[words]())


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"\x7fELF\x02\x01\x01\0\0\0" * 9, "not a text file"), (b"{\\rtf1 x}", "rich text"), (b" \n", "empty")],
)
def test_what_is_no_source_is_refused(data, words):
    with pytest.raises(Refusal, match=words):
        read("bot.py", data)


def test_a_folder_is_read_as_its_zip_is(tmp_path):
    files = {"main.py": "import util", "util.py": "", ".git/config": ""}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert read_path(tmp_path, LANGUAGES, False) == read("a.zip", zipped(files))


parts = st.sampled_from(["a", "b c", "봇", "..", ".", "", "C:", "main.py", "\\", "__MACOSX"])


@given(
    st.dictionaries(
        st.lists(parts, min_size=1, max_size=4).map("/".join).filter(bool), st.binary(max_size=20), max_size=5
    )
)
def test_no_name_in_a_zip_leads_outside(files):
    with contextlib.suppress(Refusal):
        for name, data in archives.read_archive(zipped(files)).items():
            assert not {"", ".", ".."} & set(name.split("/"))
            assert data in files.values()


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=6))
def test_a_damaged_zip_is_refused_or_read_whole(damage):
    data = bytearray(zipped({"main.py": "import util\n" * 9, "util.py": "x = 1\n"}))
    for at, byte in damage:
        data[at % len(data)] = byte
    with contextlib.suppress(Refusal):
        assert set(read("bot.zip", bytes(data)).files.values()) <= {b"import util\n" * 9, b"x = 1\n", b""}


@given(st.binary(max_size=200))
def test_any_bytes_are_refused_or_become_clean_text(data):
    with contextlib.suppress(Refusal):
        assert "\r" not in read("bot.py", data).entry_text()


@settings(max_examples=1000)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff\x1a")),
    st.sampled_from(["{}", CODE * 9, "# coding: cp1251\n{}", "%PDF-{}", "\x1b[1m{}"]),
)
def test_valid_utf8_comes_back_unchanged(words, around):
    decoded = text.decode(around.replace("{}", words).encode())
    assert (decoded.text, decoded.note("bot.js")) == (around.replace("{}", words), "")
