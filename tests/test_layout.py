"""Rules of the source's layout that no linter holds."""

import ast
from collections import defaultdict
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("games", "judge", "sandbox", "submissions", "web")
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
