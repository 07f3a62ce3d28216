"""A bot's parameters, as in `BOT@KEY=VALUE,KEY=VALUE`."""

import os
import re
from pathlib import Path
from typing import Any

from judge.errors import InputError
from judge.matches.values import Params
from judge.text.validation import read_value

MAX_PARAMS = 100
MAX_PARAM_CHARS = 1000
_KEY = "[A-Za-z_][A-Za-z0-9_]*"
_OPTION_NAME = r"[A-Za-z_][A-Za-z0-9_().-]*(?: [A-Za-z0-9_(][A-Za-z0-9_().-]*)*"  # as in Skill Level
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


def with_absolute_paths(params: Params) -> Params:
    """For a command's options: it runs in a scratch folder, from where a relative path would lead nowhere."""

    def absolute(value: str) -> str:
        is_path = re.search("[./]", value) and os.path.lexists(value)
        return str(Path(value).absolute()) if is_path else value

    return {key: absolute(value) for key, value in params.items()}


def paths_in(params: Params) -> list[Path]:
    """The files and folders that a command's options name, such as a network or a list of tablebases."""
    named = (Path(part) for value in params.values() for part in value.split(os.pathsep))
    found = (path for path in named if path.is_absolute() and os.path.lexists(path))
    return [path for path in found if path.resolve().parts[1:2] not in ((), ("dev",), ("proc",), ("sys",))]


def key_of(typed: str, has_options: bool) -> str:
    """A parameter's key. An option's name may have spaces and brackets, which become underscores."""
    key = typed.strip()
    if has_options and re.fullmatch(_OPTION_NAME, key):
        return re.sub(r"\W+", "_", key.rstrip(")"))
    return key


def split_params(argument: str, has_options: bool = False) -> tuple[str, Params]:
    """`BOT@KEY=VALUE,KEY=VALUE` in its two parts. A path that exists is never split.

    `has_options` is for a game whose bots declare options.
    """
    if os.path.lexists(argument):
        return argument, {}
    for found in re.finditer(rf"@(?={_OPTION_NAME if has_options else _KEY}=)", argument):
        bot = argument[: found.start()]
        pairs = [each.partition("=") for each in argument[found.end() :].split(",")]
        if has_options:  # a space after the @ is an option's, unless the command has other spaces too
            has_further_words = " " in bot and any(" " in value for _, _, value in pairs)
        else:
            has_further_words = " " in argument[found.end() :]
        is_command = bot.startswith("cmd:") and not has_further_words
        if is_command or bot.startswith("house:") or os.path.lexists(bot):
            params = {key_of(key, has_options): value.strip() for key, equals, value in pairs if equals}
            if len(params) < len(pairs):
                raise InputError(
                    f"{argument}: write parameters as BOT@KEY=VALUE,KEY=VALUE, with each key once."
                )
            return bot, check_params(params)
    return argument, {}
