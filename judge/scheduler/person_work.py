"""Hands out the bots' turns in games against people. They come after uploads, and take few places."""

from collections.abc import Mapping
from typing import Any

from judge.contests.boards import audiences
from judge.scheduler.contest_state import ContestState
from judge.scheduler.retries import Attempts
from judge.scheduler.supplying import supply
from judge.store import Database, notices, practice
from judge.store.practice import PersonGame
from judge.work.executor import Executor
from judge.work.tasks import Advance, Advanced, TaskResult


class PersonWork:
    def __init__(self, db: Database, executor: Executor[Any]) -> None:
        self._db, self._executor = db, executor
        self._attempts = Attempts()

    def hand_out(self, states: Mapping[int, ContestState]) -> None:
        db, executor = self._db, self._executor
        out = {each.id for each in executor.in_flight if isinstance(each, PersonGame)}
        places = 1 if any(each.board_jobs for each in states.values()) else executor.jobs
        for game in practice.thinking_games(db) if executor.has_room(urgent=True) else ():
            if len(out) >= places or not executor.has_room(urgent=True):
                return
            if game.id not in out and (state := states.get(game.contest_id)) and state.may_hand_out(0):
                with state.isolated():
                    so_far = practice.game_content(db, game.id)[0]
                    audience = audiences.of_person_game(game.key)
                    task = Advance(game.match, audience, game.seat, so_far, game.given)
                    supply(db, executor, task)
                    executor.submit(task, game, "urgent")
                    out.add(game.id)

    def take_in(self, game: PersonGame, result: TaskResult) -> None:
        if (reason := self._attempts.why_given_up(game.id, result)) is not None:
            notices.add_fault(self._db, game.contest_id, f"In a game against a person: {reason}")
            practice.change_game(self._db, game.id, state="failed")
        elif isinstance(result, Advanced):
            practice.put_game_content(self._db, game.id, result.so_far, result.view)
