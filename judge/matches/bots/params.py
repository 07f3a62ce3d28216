"""A bot's parameters, as in `BOT@KEY=VALUE,KEY=VALUE`."""

import os
import re
from typing import Any

from judge.errors import InputError
from judge.matches.values import Params
from judge.text.validation import read_value

MAX_PARAMS = 100
MAX_PARAM_CHARS = 1000
_KEY = "[A-Za-z_][A-Za-z0-9_]*"
_SYSTEMS_KEYS = r"PATH|HOME|TMPDIR|LANG|(JUDGE|LD|LC|DENO|DYLD)_\w*|PYTHON\w+"


def suffix_of(params: Params) -> str:
    if not params:
        return ""
    return "@" + ",".join(f"{key}={value}" for key, value in params.items())


def check_params(params: Params) -> Params:
    if len(params) > MAX_PARAMS or any(len(key + value) > MAX_PARAM_CHARS for key, value in params.items()):
        raise InputError(f"The limit is {MAX_PARAMS} parameters, of {MAX_PARAM_CHARS} characters each.")
    for key, value in params.items():
        if not re.fullmatch(_KEY, key) or not value.isprintable() or "," in value:
            raise InputError(
                f"A parameter's name is as a variable's, and its value one line with no comma: {key!r}."
            )
        if re.fullmatch(_SYSTEMS_KEYS, key):
            raise InputError(f"{key} is the system's own variable. Give the parameter another name.")
    return params


def typed_params(params: Params) -> dict[str, Any]:
    """The parameters with numbers and truth values converted from text, as a bot gets them in `PARAMS`."""
    values = {key: read_value(re.sub(r"^(-?)\.", r"\g<1>0.", text)) for key, text in params.items()}
    return {key: value if isinstance(value, int | float) else params[key] for key, value in values.items()}


def split_params(argument: str) -> tuple[str, Params]:
    """`BOT@KEY=VALUE,KEY=VALUE` in its two parts. A path that exists is never split."""
    if os.path.lexists(argument):
        return argument, {}
    for found in re.finditer(rf"@(?={_KEY}=)", argument):
        bot = argument[: found.start()]
        pairs = [each.partition("=") for each in argument[found.end() :].split(",")]
        is_command = bot.startswith("cmd:") and " " not in argument[found.end() :]
        if is_command or bot.startswith("house:") or os.path.lexists(bot):
            params = {key.strip(): value.strip() for key, equals, value in pairs if equals}
            if len(params) < len(pairs):
                raise InputError(
                    f"{argument}: write parameters as BOT@KEY=VALUE,KEY=VALUE, with each key once."
                )
            return bot, check_params(params)
    return argument, {}
