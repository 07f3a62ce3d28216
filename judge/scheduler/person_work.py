"""Hands out the bots' turns in games against people. They come after uploads, and take few places."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from judge.scheduler.contest_state import ContestState
from judge.scheduler.retries import MAX_ATTEMPTS
from judge.store import Database, notices, person_games, uploads
from judge.store.person_games import PersonGame
from judge.work.executor import Executor
from judge.work.tasks import Advance, Advanced, HostFault, TaskResult


class PersonWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._db, self._executor = db, executor
        self._failures: Counter[int] = Counter()

    def hand_out(self, states: Mapping[int, ContestState]) -> None:
        db, executor = self._db, self._executor
        out = {each.id for each in executor.in_flight if isinstance(each, PersonGame)}
        places = 1 if any(each.board_jobs for each in states.values()) else executor.jobs
        for game in person_games.thinking(db) if executor.has_room(urgent=True) else ():
            if len(out) >= places or not executor.has_room(urgent=True):
                return
            if game.id not in out and (state := states.get(game.contest_id)) and state.may_hand_out(0):
                with state.isolated():
                    for program in game.match.sources:
                        executor.supply(program, lambda digest: uploads.source(db, digest))
                    so_far, _ = person_games.content(db, game.id)
                    executor.submit(Advance(game.match, game.seat, so_far, game.given), game, "urgent")
                    out.add(game.id)

    def take_in(self, game: PersonGame, result: TaskResult) -> None:
        failures = self._failures.pop(game.id, 0)
        if isinstance(result, Advanced):
            person_games.put_content(self._db, game.id, result.so_far, result.view)
        elif isinstance(result, HostFault):
            if (failures := failures + (result.kind != "handed back")) < MAX_ATTEMPTS:
                self._failures[game.id] = failures
            else:
                notices.add_fault(self._db, game.contest_id, f"In a game against a person: {result.reason}")
                person_games.change(self._db, game.id, state="failed")
