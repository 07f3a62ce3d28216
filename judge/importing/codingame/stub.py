"""Writes a starter in Python from stub.txt, which is how CodinGame describes a game's input and output."""

import builtins
import keyword
import re

_CONVERSIONS = {"int": "int", "long": "int", "bool": "int", "float": "float", "word": "", "string": ""}
_OPENING = (
    "# Write your moves with print(...), and debug text with print(..., file=sys.stderr).\nimport sys\n"
)


class UnknownStub(ValueError):
    """A stub with a line that is not understood."""


def starter_from(stub: str) -> str:
    program, *blocks = re.split(r"(?m)^\s*(INPUT|OUTPUT|STATEMENT)\s*$", stub)
    notes = dict(zip(blocks[::2], blocks[1::2], strict=True))
    meanings = dict(re.findall(r"(?m)^(\w+): *(.+)", notes.get("INPUT", "")))
    lines = [_OPENING]
    indent = ""
    for command in filter(None, map(str.strip, program.split("\n"))):
        if command == "gameloop":
            lines += ["", "while True:"]
            indent = "    "
            continue
        comments = [
            f"{_name(each)}: {meanings[each]}" for each in re.findall(r"(\w+):", command) if each in meanings
        ]
        if re.search(r"\bwrite\b", command):
            comments = notes.pop("OUTPUT", "").strip().splitlines()
        lines += [f"{indent}# {comment.strip()}" for comment in comments]
        lines += [indent + line for line in _code_of(command)]
    return "\n".join(lines) + "\n"


def _code_of(command: str) -> list[str]:
    verb, _, rest = command.partition(" ")
    rest = rest.strip()
    if verb == "read":
        return _reading(rest.split())
    if verb == "write":
        return [f"print({_printed(rest)})"]
    amount, _, inner = rest.partition(" ")
    if verb == "loop":
        return [f"for _ in range({_name(amount)}):", *(f"    {line}" for line in _code_of(inner.strip()))]
    if verb == "loopline":
        variables = inner.split()
        loop = f"for at in range(0, {len(variables)} * {_name(amount)}, {len(variables)}):"
        body = [f"    {_assignment(each, f'words[at + {place}]')}" for place, each in enumerate(variables)]
        return ["words = input().split()", loop, *body]
    raise UnknownStub(command)


def _reading(variables: list[str]) -> list[str]:
    if len(variables) == 1:
        return [_assignment(variables[0], "input()")]
    if all(re.fullmatch(r"\w+:(int|long|bool)", each) for each in variables):
        names = ", ".join(_name(each.partition(":")[0]) for each in variables)
        return [f"{names} = map(int, input().split())"]
    assignments = [_assignment(each, f"words[{place}]") for place, each in enumerate(variables)]
    return [f"words = input().split(maxsplit={len(variables) - 1})", *assignments]


def _assignment(variable: str, text: str) -> str:
    found = re.fullmatch(r"(\w+):([a-z]+)(\(\w+\))?", variable)
    if not found or found[2] not in _CONVERSIONS:
        raise UnknownStub(variable)
    conversion = _CONVERSIONS[found[2]]
    return f"{_name(found[1])} = {conversion}({text})" if conversion else f"{_name(found[1])} = {text}"


def _printed(what: str) -> str:
    if not (joined := re.fullmatch(r"join\((.*)\)", what)):
        return repr(what)
    parts = re.findall(r'"([^"]*)"|(\w+)', joined[1])
    return ", ".join(_name(variable) if variable else repr(words) for words, variable in parts)


def _name(word: str) -> str:
    """A number as it is, or a variable's name as Python would have it."""
    if not re.fullmatch(r"\d+|[A-Za-z]\w*", word, re.ASCII):
        raise UnknownStub(word)
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", word).lower()
    is_taken = keyword.iskeyword(name) or hasattr(builtins, name) or name in ("at", "sys", "words")
    return f"{name}_" if is_taken else name
