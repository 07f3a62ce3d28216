"""The floors of the source. `lint-imports` holds their order, and these hold what it cannot."""

import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import judge.contests

CHECKOUT = Path(__file__).parents[1]
LINTER = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["importlinter"]


@pytest.fixture(scope="module")
def imports():
    """What each module imports, also inside its functions."""
    graph = grimp.build_graph(*LINTER["root_packages"], cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_the_drawing_in_the_docs_has_the_linters_floors():
    drawing = re.search(r"```text\n(.*?)```", (CHECKOUT / "docs/architecture.md").read_text(), re.DOTALL)[1]
    drawn = {"": []}
    for indent, floor in re.findall(r"^( {4})?(\w+(?: \| \w+)*)", drawing, re.MULTILINE):
        package = drawn[""][-1] if indent else ""
        drawn.setdefault(package, []).append(floor)
    contracts = [each for each in LINTER["contracts"] if each["type"] == "layers"]
    assert drawn == {each.get("containers", [""])[0]: each["layers"] for each in contracts}
    assert len(drawing.splitlines()) <= 40


def test_no_modules_import_each_other_in_a_circle(imports):
    """The linter sees no circle that goes through a package's own `__init__.py`."""
    assert len(list(TopologicalSorter(imports).static_order())) > 400  # it raises at a circle, and names it


def test_a_part_of_contests_imports_only_those_listed_before_it(imports):
    order = re.findall(r"^(\w+)(?:\.py|/) ", judge.contests.__doc__, re.MULTILINE)

    def floor_of(module):
        found = re.match(r"judge\.contests\.(\w+)", module)
        return order.index(found[1]) if found else -1

    upwards = [
        (module, imported)
        for module in imports
        for imported in imports[module]
        if 0 <= floor_of(module) < floor_of(imported)
    ]
    assert upwards == []


def test_only_games_are_found_by_entry_point():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert list(project["entry-points"]) == ["judge.games"]
