"""Hands the labs' tasks to workers that no match needs."""

from typing import Any, NamedTuple

import msgspec

from judge.scheduler.lab import Jobs, Lab
from judge.scheduler.retries import Attempts
from judge.scheduler.solves import RunningSolves
from judge.store import Database
from judge.work.executor import Executor
from judge.work.tasks import Compute, Computed, TaskResult


class LabTicket(NamedTuple):
    lab: Lab
    task: Compute


class LabWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._labs: list[Lab] = [Jobs(db, is_eager=True), Jobs(db, is_eager=False), RunningSolves(db)]
        self._executor = executor
        self._attempts = Attempts()

    def hand_out(self, eager: bool) -> None:
        for lab in (each for each in self._labs if each.is_eager == eager and self._executor.has_room(eager)):
            out = [
                each.task
                for each in self._executor.in_flight
                if isinstance(each, LabTicket) and each.lab is lab
            ]
            for task in lab.wanted():
                if not self._executor.has_room(eager) or (eager and out):
                    break
                if task not in out:
                    self._executor.submit(task, LabTicket(lab, task), "urgent" if eager else "idle")
                    out.append(task)

    def take_in(self, ticket: LabTicket, outcome: TaskResult) -> None:
        if (reason := self._attempts.why_given_up(msgspec.json.encode(ticket.task), outcome)) is not None:
            ticket.lab.give_up(ticket.task, reason)
        elif isinstance(outcome, Computed):
            ticket.lab.take_in(ticket.task, outcome)
