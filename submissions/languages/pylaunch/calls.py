"""Makes a program of a file that defines `think`: a line of arguments in, and a line of JSON out."""

import builtins
import json
import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import TracebackType
from typing import Any

Report = Callable[[type[BaseException], BaseException, TracebackType | None], None]


def serve(entry: Path, module: str, report: Report) -> None:
    """Answers calls until the input ends.

    A line that begins with ! tells of a call that failed, after which the bot goes on.
    """
    questions = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)  # all that it prints goes to its log
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    random.seed(seed := int(os.environ.get("JUDGE_SEED", 0)))
    vars(builtins)["PARAMS"] = json.loads(os.environ.get("JUDGE_PARAMS", "{}"))
    think = getattr(_load(entry, module), "think", None)
    if not callable(think):
        sys.exit(f"{entry.name} defines no function called think.")
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 2**32)
    for line in questions:
        try:
            answer = _encoded(think(*json.loads(line)))
        except MemoryError:
            raise
        except Exception as error:
            report(type(error), error, error.__traceback__)
            answer = "!" + json.dumps(["crash", _described(error, think)])
        print(answer, file=answers, flush=True)


def _load(entry: Path, module: str) -> Any:
    if "." in module:
        return import_module(module)
    name = "bot" if module in ("__main__", *sys.stdlib_module_names) else module
    spec = spec_from_file_location(name, entry)
    assert spec and spec.loader
    sys.modules[name] = loaded = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def _encoded(answer: Any) -> str:
    try:
        return json.dumps(answer, allow_nan=False, default=lambda value: value.tolist())  # numpy's
    except (AttributeError, TypeError, ValueError, RecursionError):
        return "!" + json.dumps(["invalid_move", f"think returned {answer!r:.80}, which has no JSON form."])


def _described(error: Exception, think: object) -> str:
    from traceback import extract_tb

    home = f"{Path.cwd()}{os.sep}"
    text = f"{type(error).__name__}: {error!s:.1000}"
    for frame in reversed(extract_tb(error.__traceback__)):
        if frame.filename.startswith(home):
            return (
                f"{frame.filename.removeprefix(home)}, line {frame.lineno}: {text}\n    {frame.line!s:.200}"
            )
    if code := getattr(think, "__code__", None):  # the call failed, as for a wrong number of parameters
        return f"{code.co_filename.removeprefix(home)}, line {code.co_firstlineno}: {text}"
    return text
