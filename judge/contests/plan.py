"""The boards that a contest calls for at a given time, each with the field that plays for it."""

import hashlib
import math
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import dropwhile

import msgspec

from judge.contests import times
from judge.contests.contest import Contest
from judge.contests.roster import roster_at
from judge.contests.seeds import stage_seeds
from judge.formats import Field, Format, Roll
from judge.store import Database, boards, entrants, uploads
from judge.store.boards import Board, BoardKind
from judge.store.entrants import Event
from judge.store.results import Pool

GRACE_S = 3.0
"""After a cutoff, for uploads that were received in time and are still being stored."""


@dataclass(frozen=True)
class Target:
    kind: BoardKind
    pool: Pool
    format: Format
    field: Field
    cutoff: float | None = None
    day: str = ""

    @cached_property
    def basis(self) -> str:
        facts = msgspec.json.encode((self.pool, self.format, self.field.roll))
        return hashlib.sha256(facts).hexdigest()[:32]

    def is_met_by(self, board: Board) -> bool:
        return (board.kind, board.day, board.basis) == (self.kind, self.day, self.basis) and board.is_complete


def field_of(
    db: Database, contest: Contest, events: list[Event], cutoff: float | None, locked: bool
) -> Field:
    """The field of the current stage."""
    stage, roster = contest.stage, roster_at(events, cutoff)
    qualified = roster.keys() if stage.qualified is None else set(stage.qualified)
    players = {
        entrant: entry.player
        for entrant, entry in roster.items()
        if entry.player and entrant in qualified and (entry.is_active or entrant in stage.walkovers)
    }
    house = entrants.house_players(db, contest.id)
    walkovers = {
        players[entrant]: round for entrant, round in sorted(stage.walkovers.items()) if entrant in players
    }
    entrant_of = {player: entrant for entrant, player in players.items()}
    roll = Roll(
        players=tuple(players.values()),
        entrants=entrant_of | house,
        seeding=tuple(players[entrant] for entrant in stage.qualified or players if entrant in players),
        fillers=tuple(house),
        walkovers=walkovers,
        unranked=tuple(player for player in walkovers if roster[entrant_of[player]].is_disqualified),
    )
    seed = stage_seeds(contest.record.secret, stage.number, locked)
    return contest.formats[stage.number].field(contest.game, roll, seed, locked)


def next_daily(contest: Contest, stored: list[Board], first_entry: float) -> tuple[date, float] | None:
    """The first daily board not yet published, and its cutoff, which is never in the last day."""
    config, number = contest.config, contest.stage.number
    window = contest.window(number)
    if not window or config.publish != "daily" or not contest.formats[number].runs_while_open:
        return None
    after = max(window.opens, first_entry)
    first = times.local_day(after, config.zone)
    for board in stored:
        if board.kind == "daily" and board.stage == number:
            first = max(first, date.fromisoformat(board.day) + timedelta(days=1))
    due = next(dropwhile(lambda each: each[1] <= after, times.daily(first, config.publish_hour, config.zone)))
    return (
        due if window.closes is None or due[1] <= times.days_later(window.closes, -1, config.zone) else None
    )


class Plan:
    """Derived afresh whenever the contest changes, and at `changes_at`."""

    def __init__(self, db: Database, contest: Contest) -> None:
        self._db, self._contest, self._now = db, contest, db.now()
        # In this order: an upload whose trial ends in between is then still waited for.
        self._unchecked = uploads.earliest_unchecked(db, contest.id) or math.inf
        self._events = entrants.events(db, contest.id)
        self.boards = boards.of_contest(db, contest.id)
        self.changes_at = math.inf
        stage, closes = contest.stage, contest.entry_window.closes
        self.is_locked = closes is not None and self._has_passed(closes)

        wanted = []
        self.current = self._target("final" if self.is_locked else "live", stage.epoch, closes)
        if self.is_locked:
            wanted.append(self.current)
        daily = next_daily(contest, self.boards, self._events[0].at) if self._events else None
        if daily and self._has_passed(daily[1]):
            wanted.append(self._target("daily", stage.epoch, daily[1], daily[0].isoformat()))
        if contest.formats[stage.number].runs_while_open and contest.window(stage.number):
            if not self.is_locked:  # even where nobody sees it, so that the daily boards are prompt
                wanted.append(self.current)
            elif contest.config.publish == "live" and stage.revealed_at is None:
                wanted.append(self._target("live", stage.epoch, closes))
        self.preview = None
        if stage.rejudge_epoch and self.current in wanted:
            self.preview = self._target("preview", stage.rejudge_epoch, closes)
            wanted.append(self.preview)
        self.pools = {target.pool for target in wanted}
        self.due = [target for target in wanted if not self.board_for(target)]

    def board_for(self, target: Target | None) -> Board | None:
        """The finished board, if it is up to date."""
        return next(filter(target.is_met_by, self.boards), None) if target else None

    @property
    def final(self) -> Board | None:
        return self.board_for(self.current) if self.is_locked else None

    def _has_passed(self, cutoff: float) -> bool:
        """Whether every upload before the cutoff has its verdict."""
        if self._now < cutoff + GRACE_S:
            self.changes_at = min(self.changes_at, cutoff + GRACE_S)
            return False
        return self._unchecked >= cutoff

    def _target(self, kind: BoardKind, epoch: int, cutoff: float | None, day: str = "") -> Target:
        contest, number = self._contest, self._contest.stage.number
        locked = self.is_locked and kind in ("final", "preview")
        field = field_of(self._db, contest, self._events, cutoff, locked)
        return Target(kind, Pool(epoch, number, locked), contest.formats[number], field, cutoff, day)
