"""A table as a spreadsheet or a learning platform saves it, to read and to fill in."""

import csv
import io
import re
import warnings
import zipfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from judge.errors import InputError
from judge.text.validation import unknown
from submissions.text import CODE_PAGES, Decoded, decode, known_encoding

MAX_SHEET_MB = 10
MAX_ROWS = 20_000
MAX_CELLS = 2_000_000
ENCODINGS = CODE_PAGES | {"mac-roman": "Western European, on an old Mac", "cp850": "Western European, in DOS"}

_MAX_UNPACKED_MB = 100
_DELIMITERS = ",;\t|"
_ROWS_TO_JUDGE = 60
_ADDRESS = re.compile(r"\s*[^\s@,;|]+@[^\s@,;|]+\s*")
_NOT_A_TABLE = "This is neither CSV nor an xlsx workbook. Save it as one of those."


class Sheet(ABC):
    """Rows of texts. Rows and columns are counted from 0."""

    rows: list[list[str]]
    decoded: Decoded | None = None  # of a text file
    delimiter = ""

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return cells[column] if column < len(cells) else ""

    @abstractmethod
    def with_numbers(self, column: int, numbers: Mapping[int, float]) -> bytes:
        """The file with numbers in some rows of a column, and all else as it was."""


def read_sheets(data: bytes, encoding: str | None = None) -> list[Sheet]:
    """A CSV file's one table, or a workbook's visible sheets. `encoding` replaces a guess."""
    if len(data) > MAX_SHEET_MB << 20:
        raise InputError(f"The file is too large: the limit is {MAX_SHEET_MB} MB.")
    if data.startswith(b"PK\x03\x04"):
        with _workbook(data, read_only=True, data_only=True) as book:
            return [_Worksheet(data, each) for each in book.worksheets[:20] if each.sheet_state == "visible"]
    return [_TextSheet(data, encoding)]


def _within_limits(rows: Iterable[list[str]]) -> list[list[str]]:
    """The rows, without the empty ones at the end."""
    kept: list[list[str]] = []
    cells = 0
    for number, row in enumerate(rows):
        cells += len(row)
        if cells > MAX_CELLS or (number >= MAX_ROWS and any(row)):
            raise InputError(
                f"The table is too large: the limits are {MAX_ROWS:,} rows and {MAX_CELLS:,} cells."
            )
        if number < MAX_ROWS:
            kept.append(row)
    while kept and not any(kept[-1]):
        kept.pop()
    return kept


# CSV


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _fitness(text: str, delimiter: str) -> tuple[int, int, int]:
    """How well a delimiter suits a text: by the addresses that it sets apart, and then by its even rows."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(_reader(io.StringIO(text, newline=""), delimiter), _ROWS_TO_JUDGE)
    addresses = sum(bool(_ADDRESS.fullmatch(cell)) for row in rows for cell in row)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return addresses, count, width


class _TextSheet(Sheet):
    def __init__(self, data: bytes, encoding: str | None) -> None:
        codec = encoding and known_encoding(encoding)
        if encoding and not codec:
            raise unknown("encoding", encoding, ENCODINGS)
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("This is a workbook in Excel's old format. Save it as xlsx or CSV.")
        decoded = decode(data, codec)
        if "\0" in decoded.text[:200]:
            raise InputError(_NOT_A_TABLE)
        if codec and decoded.bad_lines:
            raise InputError(
                f"Line {decoded.bad_lines[0]} is not in {decoded.encoding}. Choose another encoding."
            )
        self._data = data
        self._encoding = decoded.encoding
        self.decoded = decoded
        self.delimiter = max(_DELIMITERS, key=lambda each: _fitness(decoded.text, each))
        self.rows = _within_limits(self._parsed(decoded.text))

    def _parsed(self, text: str) -> Iterator[list[str]]:
        number = 0
        try:
            for number, cells in enumerate(_reader(io.StringIO(text, newline=""), self.delimiter), 1):  # noqa: B007
                # An unclosed quote would swallow the rows after it.
                if any("\n" in cell and self._has_a_row(cell) for cell in cells):
                    raise csv.Error("a quote is not closed")
                yield cells
        except csv.Error as error:
            raise InputError(f"The file cannot be read near row {max(number, 1)}: {error}.") from error

    def _has_a_row(self, cell: str) -> bool:
        later_lines = cell.split("\n")[1:]
        return any(self.delimiter in line and re.search(r"\w@\w", line) for line in later_lines)

    def with_numbers(self, column: int, numbers: Mapping[int, float]) -> bytes:
        codec = self._exact_codec()
        try:
            text = self._data.decode(codec, "surrogateescape")
        except UnicodeError as error:
            raise InputError(f"The file is damaged: it is not all in {codec}.") from error
        body = text.lstrip("\ufeff")
        has_decimal_commas = self._has_decimal_commas()
        records = list(self._records(body))
        for row, number in numbers.items():
            written = f"{number:f}".rstrip("0").rstrip(".")
            records[row] = self._with_cell(
                records[row], column, written.replace(".", ",") if has_decimal_commas else written
            )
        return (text.removesuffix(body) + "".join(records)).encode(codec, "surrogateescape")

    def _exact_codec(self) -> str:
        """The encoding under a name that keeps the byte-order mark as a character."""
        if self._encoding in ("utf-16", "utf-32"):
            return self._encoding + ("-le" if self._data.startswith(b"\xff") else "-be")
        return self._encoding.removesuffix("-sig")

    def _has_decimal_commas(self) -> bool:
        """As the file's own numbers have. If it has no fractions, semicolons say so."""
        found = (re.fullmatch(r"-?\d+([.,])\d{1,2}(?:\d{3})?", cell) for row in self.rows for cell in row)
        marks = Counter(each[1] for each in found if each)
        return marks[","] > marks["."] if marks else self.delimiter == ";"

    def _records(self, text: str) -> Iterator[str]:
        """The text of each row as it stands, with its line break."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in io.StringIO(text, newline=""):
                taken.append(line)
                yield line

        for _ in _reader(lines(), self.delimiter):
            yield "".join(taken)
            taken.clear()

    def _with_cell(self, record: str, column: int, text: str) -> str:
        line = record.rstrip("\r\n")
        delimiter = re.escape(self.delimiter)
        cell = rf"""{delimiter}((?: *"(?:[^"]|"")*")?[^{delimiter}]*)"""
        cells = re.findall(cell, self.delimiter + line)
        cells += [""] * (column + 1 - len(cells))
        is_quoted = cells[column].startswith('"') or self.delimiter in text
        cells[column] = f'"{text}"' if is_quoted else text
        return self.delimiter.join(cells) + record.removeprefix(line)


# Workbooks


@contextmanager
def _workbook(data: bytes, **options: bool) -> Iterator[Any]:
    import openpyxl  # here, since it takes long to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            if sum(each.file_size for each in packed.infolist()) > _MAX_UNPACKED_MB << 20:
                raise InputError(f"The workbook is too large: the limit is {_MAX_UNPACKED_MB} MB, unpacked.")
        with warnings.catch_warnings(action="ignore"):  # about styles that it does not know
            yield openpyxl.load_workbook(io.BytesIO(data), **options)
    except InputError:
        raise
    except Exception as error:  # the library raises many kinds for a file that is damaged
        raise InputError(_NOT_A_TABLE) from error


def _shown(cell: Any) -> str:
    """A cell's text. A whole number has the zeros that its format puts before it."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        digits = len(cell.number_format) if re.fullmatch("0{1,60}", cell.number_format or "") else 1
        return f"{int(value):0{digits}}"
    return "" if value is None else str(value)


class _Worksheet(Sheet):
    def __init__(self, data: bytes, worksheet: Any) -> None:
        self._data = data
        self._title = worksheet.title
        worksheet.reset_dimensions()  # some programs state them wrongly
        self.rows = _within_limits([_shown(cell) for cell in row] for row in worksheet.iter_rows())

    def with_numbers(self, column: int, numbers: Mapping[int, float]) -> bytes:
        saved = io.BytesIO()
        with _workbook(self._data, rich_text=True) as book:
            for row, number in numbers.items():
                book[self._title].cell(row + 1, column + 1).value = number
            book.save(saved)
        return saved.getvalue()
