"""A game's `RuleOfThumb`, in the terms that the starters' templates use."""

import json
import re
from typing import Any

from games.referee import FORMULA_FIELD, RuleOfThumb

_WHOLE_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")


def terms_of(rule: RuleOfThumb) -> dict[str, Any]:
    """Each number that the formula reads becomes a variable, such as `move_column` for `move.column`."""
    fields = dict.fromkeys(FORMULA_FIELD.findall(rule.worth))
    formula = FORMULA_FIELD.sub(r"\1_\2", rule.worth)

    def variables(owner: str) -> list[dict[str, str]]:
        return [{"name": f"{owner}_{key}", "key": json.dumps(key)} for each, key in fields if each == owner]

    return {
        "of_state": variables("state"),
        "of_move": variables("move"),
        "formula": rule.worth,
        "python_formula": FORMULA_FIELD.sub(r'\1["\2"]', rule.worth),
        "float_formula": _WHOLE_NUMBER.sub(r"\g<0>.0", formula),  # for languages that divide whole numbers
    }
