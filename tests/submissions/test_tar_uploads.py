"""Uploads that are a tar.gz, as tar itself writes them."""

import gzip
import io
import shutil
import subprocess
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from submissions import Refusal, archives, limits, read_path, read_upload
from submissions.languages import LANGUAGES

FILES = {"main.py": b"import util\n", "util.py": b"x = 1\n", "data/w\xe9ights.bin": bytes(range(256))}


def read(data, name="submission.tar.gz"):
    return read_upload(name, data, LANGUAGES, False)


def packed(*members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for name, content, kind in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            info.type = kind
            info.linkname = "" if kind == tarfile.REGTYPE else "elsewhere"
            archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


def plain(name, content=b"print(1)"):
    return name, content, tarfile.REGTYPE


@pytest.mark.parametrize(
    "arguments",
    [
        ["-cz", "-C", "bot", "."],
        ["-cz", "bot"],
        ["-c", "bot"],  # as Safari unpacks it, or with the z forgotten
        ["-cz", "--format=pax", "bot"],
        ["-cz", "-C", "bot", "main.py", "main.py", "util.py", "data"],
    ],
)
def test_a_tar_is_read_as_its_folder_is(tmp_path, arguments):
    litter = {"._main.py": b"\0", "__pycache__/util.pyc": b"\0", ".venv/pyvenv.cfg": b""}
    for name, content in (FILES | litter).items():
        (tmp_path / "bot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bot" / name).write_bytes(content)
    (tmp_path / "bot" / ".venv" / "python").symlink_to(shutil.which("sh"))
    data = subprocess.run(["tar", *arguments], cwd=tmp_path, capture_output=True, check=True).stdout
    assert read(data).files == FILES
    assert read(data) == read(data, "download") == read_path(tmp_path / "bot", LANGUAGES, False)


REFUSALS = {
    "leads outside": lambda: packed(plain("../main.py")),
    "link or a special file": lambda: packed(plain("main.py"), ("data", b"", tarfile.SYMTYPE)),
    "'other' in the tar.gz is a link": lambda: packed(plain("main.py"), ("other", b"", tarfile.LNKTYPE)),
    "no tar in it": lambda: gzip.compress(b"print(1)"),
    "tar.gz is damaged": lambda: packed(plain("main.py", bytes(range(256)) * 99))[:-40],
    "limit is 100 MB unpacked": lambda: packed(plain("main.py", bytes(110 * limits.MB))),
    "limit is 2,000": lambda: packed(*(plain(f"{number}.py") for number in range(2001))),
    "damaged or incomplete": lambda: b"<html>Please sign in</html>",
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_the_cause(words):
    with pytest.raises(Refusal, match=words):
        read(REFUSALS[words]())


@given(st.dictionaries(st.integers(0, 2047), st.integers(0, 255), max_size=3))
def test_a_damaged_tar_is_refused_or_read(damage):
    data = bytearray(gzip.decompress(packed(plain("main.py"), plain("util.py"))))
    for place, byte in damage.items():
        data[place] = byte
    with suppress(Refusal):
        assert all(len(each) == 8 for each in archives.read_archive(bytes(data)).values())


def test_a_bot_is_not_named_after_half_a_suffix():
    assert archives.without_suffix("geese.v2.TAR.GZ") == archives.without_suffix("geese.v2.zip") == "geese.v2"
