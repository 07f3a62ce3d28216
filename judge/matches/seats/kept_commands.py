"""Programs given by `cmd:` that go on from one match of a batch to the next, where the game asks for that.

An engine may take as long to start as to play. Uploads are never kept, since their results would depend on
how matches fall into batches.
"""

from contextlib import ExitStack

from games import Prompt
from judge.matches.live_match import LiveMatch
from judge.matches.seats.programs import ProgramSeat
from judge.matches.seats.warm_bots import BotKey
from judge.matches.values import Audience
from sandbox import Process, Usage
from submissions import Source, Workshop
from submissions.sources import COMMAND


class KeptCommands:
    """The stopped processes of the last match."""

    def __init__(self) -> None:
        self._processes: dict[BotKey, list[Process]] = {}

    def keep(self, key: BotKey, process: Process) -> None:
        process.usage = Usage()
        process.log.clear()
        self._processes.setdefault(key, []).append(process)

    def take(self, key: BotKey) -> Process | None:
        return waiting.pop() if (waiting := self._processes.get(key)) else None

    def close(self) -> None:
        while self._processes:
            for process in self._processes.popitem()[1]:
                process.close()


def may_be_kept(live: LiveMatch, program: str, workshop: Workshop) -> bool:
    keeps = live.game.keeps_commands
    return keeps is not None and keeps(live.settings) and workshop.source(program).language == COMMAND


class KeptSeat(ProgramSeat):
    def __init__(
        self,
        live: LiveMatch,
        index: int,
        source: Source,
        workshop: Workshop,
        stack: ExitStack,
        kept: KeptCommands,
        audience: Audience,
    ) -> None:
        super().__init__(live, index, source, workshop, stack.enter_context(ExitStack()))
        self._kept = kept
        self._key = BotKey.at(live.match, index, fast=False, audience=audience)
        self._taken = kept.take(self._key)
        if self._taken:
            self._stack.enter_context(self._taken)
            self._log = self._taken.log

    def _start(self, prompt: Prompt) -> Process:
        return self._taken or super()._start(prompt)

    def finish(self) -> float:
        """Completes the seat's report.

        After a match without a fault, the program is kept, and is not told the game's farewell.
        """
        process = self._process
        usage = self.usage
        report = self._report
        if not process or self.gone or report.faults or process.denied:
            return super().finish()
        report.cpu_s = usage.cpu_s
        report.wall_s = usage.wall_s
        self._keep_log()
        self._stack.pop_all()
        self._kept.keep(self._key, process)
        return usage.starved_s
