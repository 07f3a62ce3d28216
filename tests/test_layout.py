"""Rules of the source's layout that no linter holds."""

import ast
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from judge.formats import FORMATS
from judge.store.migrations.schema import schema_text

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("botjudge", "games", "judge", "sandbox", "submissions", "web")
SOURCES = [
    path.relative_to(CHECKOUT)
    for package in PACKAGES
    for path in sorted((CHECKOUT / package).rglob("*.py"))
    if not {"house", "starters", "template"} & set(path.relative_to(CHECKOUT).parts)
]
PAGE_FILES = [
    path.relative_to(CHECKOUT)
    for pattern in ("web/templates/**/*.html", "web/static/*/*.js", "web/static/*/*.css")
    for path in sorted(CHECKOUT.glob(pattern))
    if path.parent.name != "ace"
]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in SOURCES:
        for node in ast.parse((CHECKOUT / path).read_text()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path))
    assert len(homes) > 100
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_only_the_formats_know_their_names():
    """A new format then needs only its own file and template."""
    names = "|".join(FORMATS)
    test = re.compile(
        rf"""(==|!=|\bin) [(\[{{]?["']({names})["']|isinstance\(.*\b(?i:{names})\b|output_only|Third place"""
    )
    files = [
        *SOURCES,
        *(
            path.relative_to(CHECKOUT)
            for kind in ("html", "js")
            for path in CHECKOUT.glob(f"web/**/*.{kind}")
        ),
    ]
    # A migration describes a format of the data, whose formats of play are a closed list.
    elsewhere = [path for path in files if not {"formats", "migrations"} & set(path.parts)]
    assert [str(path) for path in elsewhere if test.search((CHECKOUT / path).read_text())] == []
    assert test.search('if format.name == "knockout":') and test.search("isinstance(format, Marathon)")


def test_a_package_that_lists_its_modules_lists_them_all():
    listings = {
        path.parent: set(
            re.findall(r"\w+\.py", ast.get_docstring(ast.parse((CHECKOUT / path).read_text())) or "")
        )
        for path in SOURCES
        if path.name == "__init__.py"
    }
    listings = {folder: names for folder, names in listings.items() if len(names) > 1}
    assert len(listings) > 10
    for folder, names in listings.items():
        assert names == {path.name for path in SOURCES if path.parent == folder and path.name[0] != "_"}, (
            folder
        )


def test_the_schema_file_is_what_the_migrations_make():
    assert (CHECKOUT / "judge/store/schema.sql").read_text() == schema_text(), "Run `make docs`."


def test_no_folder_has_over_twenty_modules_or_templates():
    counts = Counter(path.parent for path in [*SOURCES, *PAGE_FILES])
    assert {str(folder): count for folder, count in counts.items() if count > 20} == {}


def test_no_line_of_a_page_is_over_140_characters():
    viewers = [path.relative_to(CHECKOUT) for path in CHECKOUT.glob("games/*/viewer.*")]
    assert len(PAGE_FILES) > 80 and len(viewers) > 10
    long_lines = [
        f"{path}:{number}"
        for path in [*PAGE_FILES, *viewers]
        for number, line in enumerate((CHECKOUT / path).read_text().splitlines(), 1)
        if len(line) > 140
    ]
    assert long_lines == []


def is_truth_value(node):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="bool")):
            return True
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.startswith(("is_", "has_"))
    return False


def trick_in(node):
    """What makes one node of a syntax tree harder to read than it need be, if anything."""
    match node:
        case ast.BinOp(op=ast.Mult() | ast.Add() | ast.Sub()) if any(
            map(is_truth_value, (node.left, node.right))
        ):
            return "arithmetic on a truth value"
        case ast.IfExp(body=ast.IfExp()) | ast.IfExp(orelse=ast.IfExp()):
            return "a nested conditional expression"
        case ast.For(iter=ast.IfExp()):
            return "a loop over a conditional expression"
        case ast.Call(func=ast.IfExp() | ast.BoolOp()):
            return "a conditional callee"
        case ast.Expr(value=ast.IfExp() | ast.BoolOp()):
            return "an expression in place of an if statement"
        case ast.FunctionDef() | ast.ClassDef() | ast.Module():
            if re.match(r"(It|Its|That|Those|These|They|Their|The same)\b", ast.get_docstring(node) or ""):
                return "a docstring that does not name its subject"
    return None


def tricks_in(text):
    nodes = ast.walk(ast.parse(text))
    return [f"{getattr(node, 'lineno', 1)}: {trick}" for node in nodes if (trick := trick_in(node))]


@pytest.mark.parametrize(
    "text",
    [
        '"text" * has_more',
        "1 + (a > b)",
        "x = a if b else c if d else e",
        "for a in b if c else (): pass",
        "(a if b else c)()",
        "a and b()",
        'def f(): "Those that play."',
    ],
)
def test_each_trick_is_found(text):
    assert len(tricks_in(text)) == 1


def test_the_source_is_written_plainly():
    """Games' solvers count with truth values for speed, and a released migration is never edited."""
    files = [path for path in SOURCES if path.parts[0] != "games" and "migrations" not in path.parts]
    assert [f"{path}:{each}" for path in files for each in tricks_in((CHECKOUT / path).read_text())] == []
