"""A course's marks: the table, the grade files, and the way back into a platform's gradebook."""

import io
from pathlib import PurePath

import msgspec
from flask import render_template, send_file
from flask.typing import ResponseReturnValue

from judge.contests.people.baselines import cautions_on_marks
from judge.courses import grades
from judge.courses.columns import letter_of
from judge.courses.gradebook import Gradebook
from judge.courses.marks import rules_in_words
from judge.errors import InputError
from judge.text.names import plain_line
from web.core.context import contest_at, db
from web.core.formatting import Page
from web.desk import desk_routes
from web.desk.class_lists import SheetFields, sheet_values, title_of
from web.desk.exports import csv_response, json_response

routes = desk_routes("marks", for_assistants=("page",))


class _GradebookFields(SheetFields):
    file_name: str = ""
    column: str = ""  # its letter
    checked: str = ""  # the letter of the column that the page has described
    download: bool = False


@routes.get("/contests/<slug>/desk/marks")
def page(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    rows = grades.grades(db(), contest)
    return render_template(
        "desk/courses/marks.html",
        rules=rules_in_words(contest.config.marks) if contest.config.marks else [],
        cautions=cautions_on_marks(db(), contest),
        is_final=all(each.final for each in rows),
        page=Page(rows, lambda each: f"{each.name} {each.email} {each.id} {each.team or ''}"),
    )


@routes.get("/contests/<slug>/desk/grades.<any(csv, json, xlsx):suffix>")
def grade_file(slug: str, suffix: str) -> ResponseReturnValue:
    rows = grades.grades(db(), contest_at(slug))
    name = f"{slug}-grades.{suffix}"
    if suffix == "json":
        return json_response({"grades": msgspec.to_builtins(rows)}, name)
    if suffix == "xlsx":
        return send_file(io.BytesIO(grades.as_xlsx(rows)), as_attachment=True, download_name=name)
    return csv_response(grades.as_csv(rows), name)


@routes.post("/contests/<slug>/desk/gradebook")
def gradebook(slug: str, given: _GradebookFields) -> ResponseReturnValue:
    table, original = given.read()
    book = Gradebook(db(), contest_at(slug), table)
    columns = {letter_of(each): each for each in book.open_columns}
    if not columns:
        raise InputError(
            "The gradebook has no column for marks. Add the assignment there, and export it again."
        )
    name = plain_line(((given.file and given.file.filename) or given.file_name)[-200:]) or "gradebook.csv"
    filling = book.filling(columns[given.column]) if given.column in columns else None
    if filling and given.download and given.checked == given.column:
        path = PurePath(name)
        filled = io.BytesIO(book.filled(filling))
        return send_file(filled, "application/octet-stream", True, f"{path.stem}-filled{path.suffix}")
    return render_template(
        "desk/courses/gradebook.html",
        **sheet_values(table, original),
        file_name=name,
        is_repeat=given.download,
        column=given.column if filling else "",
        offered=[("", "Choose one"), *((letter, title_of(table, each)) for letter, each in columns.items())],
        notes=filling.notes if filling else book.notes(),
    )
