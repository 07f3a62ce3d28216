"""Runs a bot on a match's input, outside the sandbox and with no clock, and stops it at one move.

The bot is built and started as for a match. How it is stopped depends on its language: in_pdb.py is put
before Python's launcher, in_inspector.mjs before that of a JavaScript `think` file, and any other program
waits for that move's input until its owner has attached a debugger.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from games import Game
from judge.errors import InputError
from judge.matches.bots.admitting import Bot
from judge.matches.bots.params import typed_params
from judge.matches.seats.programs import wiring_of
from judge.matches.values import Match
from judge.text.words import plural
from sandbox import Launch, Policy, think
from sandbox.scratch import Scratch
from submissions import BuildFailure, Workshop

_HERE = Path(__file__).parent
_USUAL_INSPECTOR_PORT = 9229  # where browsers and editors look by themselves


class SeatInput(NamedTuple):
    """What one seat read in a match."""

    texts: Sequence[bytes]  # by move
    farewell: bytes
    seed: int
    limit_s: float  # of the first move
    is_calls: bool  # each text is a line with the arguments of `think`
    is_stateless: bool

    def up_to(self, move: int) -> Sequence[bytes]:
        """What a bot must read to come to a move. For a stateless bot, that is the move's own arguments."""
        if move > len(self.texts):
            times = plural(len(self.texts), "time")
            raise InputError(f"There is no move {move}: the bot was asked {times}.")
        return self.texts[move - 1 if self.is_stateless else 0 : move]


def debug(
    game: Game[Any],
    match: Match,
    bot: Bot,
    given: SeatInput,
    move: int,
    workshop: Workshop,
    tell: Callable[[str], None],
) -> None:
    assert not workshop.site.confined
    texts = given.up_to(move)
    wiring = wiring_of(game)
    seed = given.seed
    if given.is_stateless:  # one call is run as the only one of a program that remembers
        wiring = replace(wiring, by_calls=True)
        seed += move - 1
    memory_mb = match.settings["memory_mb"]
    try:
        launch = workshop.build(bot.source, memory_mb, wiring).launch
    except BuildFailure as failure:
        raise InputError(f"The bot does not build. {failure}") from failure
    env = {
        **os.environ,
        **bot.params,
        **launch.env,
        "JUDGE_PARAMS": json.dumps(typed_params(bot.params)),
        "JUDGE_SEED": str(seed),
        "JUDGE_LIMIT_S": f"{given.limit_s:g}",
    }
    scratch = Scratch(Policy(site=workshop.site, memory_mb=memory_mb), launch)
    try:
        run = _Run(launch, scratch.path / launch.subfolder, env, texts, tell)
        if "pylaunch" in launch.command:
            run.in_pdb()
        elif any(word.endswith("calls.mjs") for word in launch.command):
            run.in_inspector(given.is_stateless)
        else:
            run.for_attaching(move)
    finally:
        scratch.remove()


@dataclass
class _Run:
    launch: Launch
    folder: Path
    env: dict[str, str]
    texts: Sequence[bytes]  # the last is that of the move to stop at
    tell: Callable[[str], None]

    def in_pdb(self) -> None:
        command = list(self.launch.command)
        at = command.index("pylaunch")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "input")
            path.write_bytes(b"".join(self.texts))
            sizes = Path(folder, "sizes")
            sizes.write_text(json.dumps(list(map(len, self.texts))))
            command[at - 1 : at + 1] = [str(_HERE / "in_pdb.py"), folder]
            self.tell("In Python's debugger: n is the next line, p NAME prints, c goes on, and q quits.")
            self._wait_for(self._start(command))

    def in_inspector(self, is_stateless: bool) -> None:
        address = f"127.0.0.1:{_free_port()}"
        command = list(self.launch.command)
        command[2:2] = [f"--inspect-wait={address}", "--preload", str(_HERE / "in_inspector.mjs")]
        self.env["JUDGE_STOP_AT"] = str(len(self.texts))
        if is_stateless:
            self.env["JUDGE_THINK_RUNTIME"] = (Path(think.__file__).parent / "jshost/runtime.js").as_uri()
        self.tell(
            f"Attach a JavaScript debugger to {address}, such as chrome://inspect or your editor's."
            " It stops just before think is called."
        )
        with tempfile.TemporaryFile() as file:
            file.write(b"".join(self.texts))
            file.seek(0)
            self._wait_for(self._start(command, file))

    def for_attaching(self, move: int) -> None:
        process = self._start(list(self.launch.command), subprocess.PIPE)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(b"".join(self.texts[:-1]))
            process.stdin.flush()
            self.tell(
                f"The bot is process {process.pid}, and has been sent all before move {move}. Once it has"
                f" answered that, attach your debugger, as in `gdb -p {process.pid}`, and set a breakpoint."
                f" Then press Enter here to send move {move}."
            )
            sys.stdin.readline()
            process.stdin.write(self.texts[-1])
        self._wait_for(process)

    def _start(self, command: list[str], stdin: Any = None) -> subprocess.Popen[bytes]:
        if command[0].startswith("./"):
            command[0] = str(self.folder / command[0])
        try:
            return subprocess.Popen(command, stdin=stdin, cwd=self.folder, env=self.env)
        except OSError as error:
            raise InputError(f"The bot cannot be started: {error.strerror}.") from error

    def _wait_for(self, process: subprocess.Popen[bytes]) -> None:
        try:
            process.wait()
        finally:
            process.kill()


def _free_port() -> int:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", _USUAL_INSPECTOR_PORT))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
