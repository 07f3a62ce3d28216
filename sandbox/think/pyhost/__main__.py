"""Answers calls; ../__init__.py describes the wire format."""

import gc
import json
import marshal
import sys
import traceback
from types import FunctionType
from typing import Any

from .guards import Denied
from .policy import FILE, CompiledBot
from .world import BotGlobals

MAX_ANSWER = 10_000

Problem = tuple[str, str, int | None]


class History:
    """Unmarshalling is the quickest deep copy there is, so the marshalled form is kept until it changes."""

    def __init__(self) -> None:
        self._items: list[Any] = []
        self._packed = b""

    def update(self, start: int, items: list[Any]) -> None:
        if items or start != len(self._items):
            self._items[start:] = map(_interned, items)
            self._packed = b""

    def fresh_copy(self) -> Any:
        self._packed = self._packed or marshal.dumps(self._items)
        return marshal.loads(self._packed)


def _interned(value: Any) -> Any:
    if type(value) is list:
        return [_interned(item) for item in value]
    return sys.intern(value) if type(value) is str else value


def _explain(error: BaseException, think: object) -> Problem:
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE
    ]
    # With no line of the bot's under way, it was the call that failed, as for a wrong number of parameters.
    line = lines[-1] if lines else think.__code__.co_firstlineno if type(think) is FunctionType else None
    try:
        text = str(error)[:1000]
    except Exception:
        text = ""
    if isinstance(error, Denied):
        return "denied", text, line
    kind = "memory" if isinstance(error, MemoryError) else "threw"
    return kind, f"{type(error).__name__}: {text}".removesuffix(": "), line


def _call(
    world: BotGlobals, bot: CompiledBot, args: list[Any], histories: list[History]
) -> tuple[Any, Problem | None]:
    think = None
    try:
        exec(bot.code, world.globals)
        think = world.globals.get("think")
        if not callable(think):
            return None, ("unloadable", "The file defines no function called think.", None)
        for history in histories:
            args.append(history.fresh_copy() if bot.may_read(think, len(args)) else [])
        answer = think(*args)
    except BaseException as error:
        return None, _explain(error, think)
    if type(answer) is str and len(answer) < MAX_ANSWER:
        return answer, None
    try:
        if len(text := json.dumps(answer, allow_nan=False)) <= MAX_ANSWER:
            return json.loads(text), None
    except Exception:
        pass
    message = f"think returned a {type(answer).__name__} that is too large or has no JSON form."
    return None, ("unsendable", message, None)


def _send(reply: object) -> None:
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def main() -> None:
    _send("ready")
    source, params = json.loads(sys.stdin.buffer.readline())
    try:
        bot = CompiledBot(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        _send([[None], [[0, "", "unloadable", message, getattr(error, "lineno", None)]]])
        return
    world, reads_params = BotGlobals(), "PARAMS" in source
    slots: dict[tuple[int, int], History] = {}
    gc.freeze()
    gc.set_threshold(20_000)  # a call's arguments alone would set off the default
    _send([[None], []])
    for request in sys.stdin.buffer:
        values, notes = [], []
        for index, (slot, seed, args, news) in enumerate(json.loads(request)):
            histories = []
            for at in range(0, len(news), 2):
                histories.append(slots.get((slot, at)) or slots.setdefault((slot, at), History()))
                histories[-1].update(news[at], news[at + 1])
            world.begin(seed)
            if reads_params:
                world.globals["PARAMS"] = params.copy()
            value, problem = _call(world, bot, args, histories)
            log = world.end()
            values.append(value)
            if log or problem:
                notes.append([index, log, *(problem or (None, "", None))])
        _send([values, notes])


main()
