"""The manual of game folders against what the code reads."""

from pathlib import Path

import pytest
from msgspec import Struct

from judge.matches.folders import manifest, referee

MANUAL = Path(__file__).parents[3] / "docs" / "game-folders.md"
STRUCTS = [
    each
    for module in (manifest, referee)
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, Struct) and each.__module__ == module.__name__
]


@pytest.mark.parametrize("struct", STRUCTS, ids=lambda each: each.__name__)
def test_every_key_of_game_toml_and_of_the_protocol_is_in_the_manual(struct):
    text = MANUAL.read_text(encoding="utf-8")
    forms = ("`{}`", "`[{}]`", "`[[{}]]`", "`[{}.", '"{}":')
    missing = [key for key in struct.__struct_fields__ if not any(form.format(key) in text for form in forms)]
    assert missing == []
