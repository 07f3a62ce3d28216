import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.text.spreadsheets import to_csv


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t1", "\r1", "＝1"])
def test_text_that_could_be_a_formula_is_marked_as_text(text):
    assert cells(to_csv([text], [[text]])) == [[f"'{text}"]] * 2


def test_numbers_stay_numbers():
    assert to_csv(["a", "b", "c"], [[-1, -0.5, None]]) == "a,b,c\r\n-1,-0.5,\r\n"


@given(st.text())
def test_any_text_stays_in_its_own_cell(text):
    _, (before, cell, after) = cells(to_csv(["a", "b", "c"], [[1, text, 2]]))
    assert (before, after) == ("1", "2")
    assert cell.endswith(text.replace("\0", ""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
