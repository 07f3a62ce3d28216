"""Reads from the tools' sources how each is called, and what it prints and draws."""

import re
from collections.abc import Mapping
from typing import Any

from judge.errors import InputError
from judge.importing.atcoder.download import text_of

_COMMENT = re.compile(r"(?m)^\s*//.*")
_USUAL_WORDS = "Score ="
_SCORE_WORDS = re.compile(r'(?i)println!\(\s*"(?:\\n)*([a-z ]*score ?[=:]) ?\{')
_BARE_NUMBER = re.compile(r'\bprintln!\(\s*"\{\w*\}"')
_DRAWING = re.compile(r'"([\w-]+\.(?:html|svg|png))"')
_USAGE = re.compile(r'"Usage: \{\w*\} ([^"]*)"')
# The tools score a wrong answer 0, or give up on it with no score.
_GIVING_UP = r"^thread '.*panicked at|^Your program .*terminated unexpectedly"


def tables_for(files: Mapping[str, bytes]) -> dict[str, dict[str, Any]]:
    """The tools' tables of game.toml, without the keys that say where their sources are."""
    library = _code_of(files, r"src/(?!bin/).*\.rs")
    gen, tester, vis = (_code_of(files, rf"src/bin/{name}(/.*)?\.rs") for name in ("gen", "tester", "vis"))
    tables = {"generator": _generator(gen)}
    drawing = _DRAWING.findall(vis)
    judges_files = {"program": "vis", "arguments": ["{input}", "{output}"]}
    if drawing:
        judges_files["draws"] = drawing[-1]

    if _starts_the_bot(tester, library):
        tables["tester"] = _tester(tester, library)
        if drawing:
            # In some contests, the tester adds its own lines to the bot's, and vis needs those too.
            prints_answers = re.search(r"\bprint(ln)?!", tester + library)
            answers = "{tester_output}" if prints_answers else "{output}"
            tables["visualiser"] = judges_files | {"arguments": ["{input}", answers]}
    elif vis:
        tables["scorer"] = judges_files | _scoring("vis", vis, library)
    elif scorer := _code_of(files, r"src/bin/score\.rs"):
        tables["scorer"] = judges_files | {"program": "score"} | _scoring("score", scorer, library)
    else:
        raise InputError("These tools have neither src/bin/vis.rs nor a tester, so nothing gives a score.")
    return tables


def _code_of(files: Mapping[str, bytes], pattern: str) -> str:
    code = "\n".join(text_of(content) for name, content in files.items() if re.fullmatch(pattern, name))
    return _COMMENT.sub("", code)


def _generator(code: str) -> dict[str, Any]:
    takes_arguments = re.search(r"\bargs(_os)?\(|::parse\(\)|::from_args\(", code)
    seed = {"arguments": ["{seeds}"]} if takes_arguments else {"reads_seed": True}
    return {"program": "gen", **seed, "output": "in/0000.txt"}


def _starts_the_bot(tester: str, library: str) -> bool:
    """Whether there is a tester that starts a bot, and is not an entrant's own runner of all of in/."""
    return bool(tester) and "Command::new" in tester + library and "read_dir" not in tester


def _tester(code: str, library: str) -> dict[str, Any]:
    """A tester reads the case from stdin, unless its usage names a file before the command."""
    usage = _USAGE.search(code)
    takes_a_file = usage and re.match(r"<?in(put|\.txt|_file)", usage[1])
    arguments = ["{input}", "{bot}"] if takes_a_file else ["{bot}"]
    if not _SCORE_WORDS.search(code + library):
        raise _no_score("tester")
    return {"program": "tester", "arguments": arguments, **_scoring("tester", code, library)}


def _scoring(program: str, code: str, library: str) -> dict[str, Any]:
    if found := _SCORE_WORDS.findall(library + code):
        words = _USUAL_WORDS if _USUAL_WORDS in found else found[-1].strip()
        return {"score": rf"{words} ?([^\s,]+)", "invalid": rf"^{words} ?0$|{_GIVING_UP}"}
    if _BARE_NUMBER.search(code):
        return {"prints_only_score": True, "invalid": rf"\A0$|{_GIVING_UP}"}
    raise _no_score(program)


def _no_score(program: str) -> InputError:
    return InputError(
        f'The tools\' {program} prints no line such as "Score = 123". If it was changed, use the tools as'
        " AtCoder gives them."
    )
