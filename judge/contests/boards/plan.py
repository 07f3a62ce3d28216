"""The boards that a contest calls for at a given time, each with the field that plays for it."""

import hashlib
import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import msgspec

from judge.contests import times
from judge.contests.boards.fields import current_field, field_from, roster_as_of
from judge.contests.contest import Contest
from judge.formats import Field, Format
from judge.store import Database, boards, entrants, uploads
from judge.store.boards import Board, BoardKind
from judge.store.results import Pool

_HOUR_S = 3600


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
        facts = msgspec.json.encode((self.pool, self.format, self.field.roll, self.field.hour))
        return hashlib.sha256(facts).hexdigest()[:32]

    def is_met_by(self, board: Board) -> bool:
        return (board.kind, board.day, board.basis) == (self.kind, self.day, self.basis) and board.is_complete


def current_target(db: Database, contest: Contest) -> Target:
    """The current stage's final board once it is drawn, and before that its live one."""
    stage = contest.stage
    pool = Pool(stage.epoch, stage.number, stage.is_drawn)
    kind: BoardKind = "final" if stage.is_drawn else "live"
    return Target(kind, pool, contest.format, current_field(db, contest), contest.entry_window.closes)


def checked_until(db: Database, contest: Contest) -> float:
    """The instant before which every entry has been stored, and has its verdict."""
    stored_until = db.receipts.stored_until()  # first, or an upload that is stored in between would be missed
    return min(stored_until, uploads.earliest_unchecked(db, contest.id) or math.inf)


def next_daily(contest: Contest, stored: list[Board], first_entry: float) -> tuple[date, float] | None:
    """The first daily board that is not yet published, and its cutoff.

    No cutoff is in the last day before the deadline.
    """
    config = contest.config
    number = contest.stage.number
    window = contest.window(number)
    if (
        not window
        or config.publish != "daily"
        or contest.stage.state == "revealed"
        or not contest.format.has_open_boards
    ):
        return None
    after = max(window.opens, first_entry)
    first = times.local_day(after, config.zone)
    for board in stored:
        if board.kind == "daily" and board.stage == number:
            first = max(first, date.fromisoformat(board.day) + timedelta(days=1))
    due = next(
        (day, cutoff)
        for day, cutoff in times.daily(first, config.publish_hour, config.zone)
        if cutoff > after and day.isoformat() not in contest.stage.skipped_days
    )
    return (
        due if window.closes is None or due[1] <= times.days_later(window.closes, -1, config.zone) else None
    )


class Plan:
    """The boards that are due.

    The plan is derived afresh whenever the contest changes, and at `changes_at`.
    """

    def __init__(self, db: Database, contest: Contest) -> None:
        # Before the roster, so that a trial which ends meanwhile is in it.
        until = checked_until(db, contest)
        first_entry = entrants.first_event_at(db, contest.id)
        stage = contest.stage
        self.boards = boards.of_contest(db, contest.id)
        self.changes_at = math.inf
        without_budget = current_target(db, contest)
        self.current = self._by_the_hour(db, contest, without_budget)

        def while_open(kind: BoardKind, cutoff: float | None, day: str = "") -> Target:
            roster = roster_as_of(db, contest, cutoff, contest.extensions if kind == "live" else {})
            field = field_from(db, contest, roster, locked=False)
            if contest.format.keeps_history and kind == "daily" and cutoff is not None:
                later = entrants.players_new_since(db, contest.id, cutoff)
                field = msgspec.structs.replace(field, struck=(*field.struck, *later))
            return Target(kind, Pool(stage.epoch, stage.number, False), contest.format, field, cutoff, day)

        wanted = []
        if daily := next_daily(contest, self.boards, first_entry) if first_entry is not None else None:
            if until >= daily[1]:
                wanted.append(while_open("daily", daily[1], daily[0].isoformat()))
            elif (uploads.earliest_unchecked(db, contest.id) or math.inf) >= daily[1]:
                # Otherwise it waits for a verdict, which changes the contest.
                self.changes_at = min(self.changes_at, daily[1])
        has_live = contest.format.has_open_boards and contest.window(stage.number) is not None
        if contest.phase(db.now()) == "upcoming" and not self.boards:  # a new season has its bots already
            self.changes_at = min(self.changes_at, contest.entry_window.opens)
        elif has_live and not stage.is_drawn:
            # Even where nobody sees it, so that the daily boards are prompt.
            wanted.append(self.current)
        elif has_live and contest.config.publish == "live" and not stage.is_public:
            wanted.append(while_open("live", stage.deadline))
        if stage.state == "locked" and contest.extensions and contest.format.can_start_early:
            roster = roster_as_of(db, contest, stage.deadline)
            on_time = {
                entrant: entry for entrant, entry in roster.items() if entrant not in contest.extensions
            }
            field = field_from(db, contest, on_time, locked=True)
            pool = Pool(stage.epoch, stage.number, True)
            wanted.append(Target("early", pool, contest.format, field, stage.deadline))
        self.preview = None
        if stage.rejudge_epoch and (stage.is_drawn or has_live):
            pool = self.current.pool._replace(epoch=stage.rejudge_epoch)
            self.preview = replace(without_budget, kind="preview", pool=pool)
            wanted.append(self.preview)
        self.pools = {target.pool for target in wanted}
        self.due = [each for each in wanted if not self.board_for(each)]
        if stage.state == "drawn":
            self.due.insert(0, self.current)

    def _by_the_hour(self, db: Database, contest: Contest, target: Target) -> Target:
        """A live board whose format has a daily budget is due again every hour, while entries are open."""
        now = db.now()
        if not contest.format.keeps_history or contest.phase(now) != "open":
            return target
        hour = int(now // _HOUR_S)
        self.changes_at = (hour + 1) * _HOUR_S
        return replace(target, field=msgspec.structs.replace(target.field, hour=hour))

    def board_for(self, target: Target | None) -> Board | None:
        """A target's finished board, if that board is up to date."""
        return next(filter(target.is_met_by, self.boards), None) if target else None
