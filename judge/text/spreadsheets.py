"""CSV that a spreadsheet opens without running anything in it."""

import csv
import io
from collections.abc import Iterable, Sequence

# A spreadsheet takes a cell that starts so for a formula, whether or not the cell is quoted.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def to_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table as CSV.

    Numbers stay numbers, and None is an empty cell. Text that could pass for a formula gets a `'`.
    """
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_defused, headings))
    writer.writerows(map(_defused, row) for row in rows)
    return text.getvalue()


def _defused(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell).replace("\0", "")  # some spreadsheets skip these, and then find a formula
    is_risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_risky else text
