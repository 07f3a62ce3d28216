"""CSV and workbooks that a spreadsheet opens without running anything in them."""

import csv
import io
from collections.abc import Iterable, Sequence

from judge.text.names import plain_line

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


def to_xlsx(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A table as a workbook. Text stays text, also where it looks like a number or a formula."""
    import openpyxl  # here, since it takes long to import

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in (headings, *rows):
        sheet.append([plain_line(each) if isinstance(each, str) else each for each in row])
    for cells in sheet.iter_rows():
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"
                cell.number_format = "@"
    sheet.freeze_panes = "A2"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def as_typed(cell: str) -> str:
    """A cell without what keeps a spreadsheet from taking it for a formula: '-Red-, or ="007"."""
    if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA_STARTS):
        return cell[1:]
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _defused(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell).replace("\0", "")  # some spreadsheets skip these, and then find a formula
    is_risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_risky else text
