"""Rules of the source's layout that no linter holds."""

import ast
import re
from collections import defaultdict
from pathlib import Path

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
