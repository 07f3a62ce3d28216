"""A tiny game and an executor without processes, for tests that take thousands of steps.

Its matches are real ones, with replays that verify. Only the bots are not run: each answers the number in its source.
"""

import re
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints
from typing import Annotated

from msgspec import Meta

from games import Call, Game, Outcome, Settings, load_game, registry
from judge.matches.live_match import LiveMatch
from judge.matches.trials import Trial
from judge.matches.values import derive_seed
from judge.people import accounts
from judge.work.executor import WorkerInfo
from judge.work.tasks import Check, Checked, Played
from tests.world import Visitor, World


class Rounds(Settings, frozen=True, kw_only=True):
    rounds: Annotated[int, Meta(ge=1, le=9)] = 2


def referee(table):
    totals = [0] * table.seats
    for round in range(table.settings.rounds):
        moves = yield [Call(seat, 1.0, lambda move: None, ()) for seat in range(table.seats)]
        for seat, move in enumerate(moves):
            totals[seat] += move + derive_seed(str(table.seed).encode(), round, seat) % 3
        table.show(list(totals))
    return Outcome(totals)


GAME = Game(
    name="highest",
    title="Highest",
    summary="The highest number wins, with some luck.",
    folder=load_game("duragonball").folder,  # for a rule page, and for house bots whose sources are only read
    rules_version=1,
    style="function",
    seats=range(1, 4),
    usual_seats=2,
    settings=Rounds,
    referee=referee,
    ends_chapter=lambda frame: True,
)


def install_game(monkeypatch):
    points = EntryPoints([*registry._installed(), EntryPoint(GAME.name, f"{__name__}:GAME", "judge.games")])
    monkeypatch.setattr(registry, "_installed", cache(lambda: points))


def says(number, remark=""):
    """A bot. Without a number, it fails its trial."""
    return f"function think() {{ return {number}; }} // {remark}\n"


class StandInExecutor:
    """Finishes one task at each `collect`, the oldest first, so that a test can stop between any two."""

    jobs, problems = 2, ()
    workers = (WorkerInfo(name="stand-in", jobs=jobs),)

    def __init__(self):
        self._numbers, self._tasks = {}, []

    @property
    def in_flight(self):
        return [ticket for _, ticket in self._tasks]

    def supply(self, program, read):
        if program not in self._numbers:
            found = re.search(r"return (\d+|None);", read(program).entry_text())
            self._numbers[program] = 1 if not found else None if found[1] == "None" else int(found[1])

    def has_room(self, urgent=False):
        return len(self._tasks) < self.jobs + urgent

    def submit(self, task, ticket, priority="boards"):
        self._tasks.append((task, ticket))

    def collect(self, timeout_s):
        if not self._tasks:
            return []
        task, ticket = self._tasks.pop(0)
        if isinstance(task, Check):
            return [
                (
                    ticket,
                    Checked(Trial(accepted=self._numbers[task.match.programs[0]] is not None, message="")),
                )
            ]
        return [(ticket, Played(list(map(self._play, task.matches))))]

    def _play(self, match):
        live = LiveMatch(match, lambda seat: 0.0, None)
        asks = live.advance()
        while asks:
            asks = live.advance([self._numbers[match.programs[ask.seat]] for ask in asks])
        return live.result([0] * live.seats)


class _QuickVisitor(Visitor):
    """It is signed in without a password, whose hash takes longer than a whole contest here."""

    @property
    def client(self):
        if not self._client:
            self._client = self.world.app.test_client()
            if self.user:
                key = accounts.new_session(self.world.db, self.user, "A test")
                with self._client.session_transaction() as session:
                    session["_user_id"] = key
        return self._client

    def csrf_token(self):
        self._csrf_token = getattr(self, "_csrf_token", None) or super().csrf_token()
        return self._csrf_token


class QuickWorld(World):
    visitor = _QuickVisitor

    def __init__(self, folder, **site):
        super().__init__(folder, StandInExecutor(), **site)

    def restart(self, **site):
        super().restart(**site)
        self.db.connection.execute("PRAGMA synchronous = OFF")

    def add_contest(self, **values):
        return super().add_contest(**{"game": GAME.name, **values})
