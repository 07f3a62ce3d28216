"""Answers calls; ../__init__.py describes the wire format."""

import gc
import json
import marshal
import os
import sys
import traceback
from types import FunctionType
from typing import Any

from .guards import Denied
from .policy import FILE, CompiledBot
from .world import BotGlobals

MAX_ANSWER = 10_000
_FIRST_CALLS = 100
_SAMPLE_EVERY = 101  # calls

Problem = tuple[str, str, int | None]
Reply = tuple[list[Any], list[list[Any]]]


class History:
    """A list that each call gets a copy of.

    Unmarshalling is the quickest deep copy there is, so the marshalled form is kept until it changes.
    """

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
    line: int | None = None
    if lines:
        line = lines[-1]
    elif type(think) is FunctionType:
        # With no line of the bot's under way, the call itself failed, as for a wrong number of parameters.
        line = think.__code__.co_firstlineno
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


class Host:
    """Answers one bot's calls.

    Comparing all shared objects takes longer than a call, so at first it is done once for each request.

    That is before any match goes on to its next move. If anything has changed, the request's calls are made
    again, and from then on the objects are compared and put back after every call.
    """

    def __init__(self, bot: CompiledBot, params: dict[str, Any] | None) -> None:
        self._bot = bot
        self._params = params
        self._world = BotGlobals(bot.imports)
        self._slots: dict[tuple[int, int], History] = {}
        self._calls = 0
        self._is_wary = False
        self.is_spoiled = False  # something could not be put back, so only a new process can go on

    def answer(self, request: bytes) -> Reply | None:
        """Answers a request. Returns None if the host was spoiled before it had all the answers."""
        if not self._is_wary:
            reply = self._make_calls(request)
            if reply and not self._world.has_changed():
                return reply
            self._is_wary = True
            self.is_spoiled = not self._world.restore()
            if reply and len(reply[0]) == 1:  # a first call finds nothing changed
                return reply
        return self._make_calls(request)

    def _make_calls(self, request: bytes) -> Reply | None:
        world = self._world
        values: list[Any] = []
        notes: list[list[Any]] = []
        calls = [(seed, args, self._histories(slot, news)) for slot, seed, args, news in json.loads(request)]
        gc.freeze()  # so that the collection after each call looks only at that call's objects
        while calls:
            if self.is_spoiled or (values and self._finds_a_change()):
                return None
            seed, args, histories = calls.pop(0)
            world.begin(seed)
            if self._params is not None:
                world.globals["PARAMS"] = self._params.copy()
            value, problem = _call(world, self._bot, args, histories)
            del args  # the bot may have put its own objects in them
            log = world.end()
            if log or problem:
                notes.append([len(values), log, *(problem or (None, "", None))])
            values.append(value)
            self._calls += 1
            if self._is_wary and world.has_changed():
                self.is_spoiled = not world.restore()
        return values, notes

    def _finds_a_change(self) -> bool:
        """Looks for a change between two calls of one request.

        A later call might take away what an earlier one left.
        """
        is_sampled = self._calls < _FIRST_CALLS or self._calls % _SAMPLE_EVERY == 0
        return self._world.has_changed() if is_sampled else self._world.has_survivor()

    def _histories(self, slot: int, news: list[Any]) -> list[History]:
        histories = []
        for at in range(0, len(news), 2):
            histories.append(self._slots.get((slot, at)) or self._slots.setdefault((slot, at), History()))
            histories[-1].update(news[at], news[at + 1])
        return histories


def main() -> None:
    _send("ready")
    source, params = json.loads(sys.stdin.buffer.readline())
    try:
        bot = CompiledBot(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        _send([[None], [[0, "", "unloadable", message, getattr(error, "lineno", None)]]])
        return
    gc.freeze()
    gc.set_threshold(20_000)  # a call's arguments alone would set off the default
    host = Host(bot, params if "PARAMS" in source else None)
    _send([[None], []])
    for request in sys.stdin.buffer:
        _send(host.answer(request) or "spoiled")
        if host.is_spoiled:
            os._exit(0)  # without running the finalizers of what is left


main()
