"""Usage: in_pdb.py FOLDER ARGUMENT... Runs Python's launcher of bots, and stops in pdb at the last move.

The folder has the bot's `input`, and the `sizes` of its moves. This runs with the bot's own import path, so
it imports nothing else of ours.
"""

import io
import json
import os
import pdb
import runpy
import sys
from importlib import import_module
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any


class _OwnCodeDebugger(pdb.Pdb):
    """Stops only in the bot's own files."""

    def __init__(self) -> None:
        super().__init__(stdin=os.fdopen(os.dup(0)), stdout=os.fdopen(os.dup(1), "w", buffering=1))
        self.has_stopped = False
        self._home = f"{Path.cwd()}{os.sep}"

    def stop_here(self, frame: FrameType) -> bool:
        is_own = frame.f_code.co_filename.startswith(self._home)
        return is_own and super().stop_here(frame)

    def preloop(self) -> None:
        self.has_stopped = True
        super().preloop()

    def set_quit(self) -> None:
        os._exit(0)  # an exception would count as the bot's own failure


class _MoveByMove(io.RawIOBase):
    """A program's stdin, which starts the debugger when the last move is read."""

    def __init__(self, sizes: list[int], debugger: pdb.Pdb) -> None:
        self._before_last = sum(sizes[:-1])
        self._debugger: pdb.Pdb | None = debugger

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        data = os.read(0, min(len(buffer), self._before_last or len(buffer)))
        buffer[: len(data)] = data
        if self._before_last:
            self._before_last -= len(data)
        elif debugger := self._debugger:
            self._debugger = None
            debugger.set_trace()
        return len(data)


def _stop_in_call(number: int, debugger: pdb.Pdb) -> None:
    """Has the launcher call `think` through the debugger, in the call with this number."""
    calls: Any = import_module("pylaunch.calls")
    load = calls._load

    def load_with_stop(*where: Any) -> Any:
        bot = load(*where)
        count = 0

        def think(*arguments: Any) -> Any:
            nonlocal count
            count += 1
            if count == number:
                return debugger.runcall(bot.think, *arguments)
            return bot.think(*arguments)

        return SimpleNamespace(think=think) if hasattr(bot, "think") else bot

    calls._load = load_with_stop


def main() -> None:
    folder = Path(sys.argv.pop(1))
    sizes = json.loads((folder / "sizes").read_text())
    debugger = _OwnCodeDebugger()
    with (folder / "input").open("rb") as file:
        os.dup2(file.fileno(), 0)
    if sys.argv[2] == "think":
        _stop_in_call(len(sizes), debugger)
    else:
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_MoveByMove(sizes, debugger)), "utf-8")
    try:
        runpy.run_module("pylaunch", run_name="__main__")
    except EOFError:  # the program asks for the next move
        if not debugger.has_stopped:
            raise
    finally:
        if not debugger.has_stopped:
            print("The bot ended before that move, or does not read it from sys.stdin.", file=sys.stderr)


if __name__ == "__main__":
    main()
