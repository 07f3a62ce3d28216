"""A contest as it stands: its stages, and when each takes entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec

from games import Game, UnknownGame, load_game
from judge.contests import times
from judge.contests.config import Config, format_of
from judge.formats import Format
from judge.matches.bots.admitting import UPLOAD_MB
from judge.matches.game_record import stand_in, why_unfit
from judge.store import Database, contests, stages, uploads
from judge.store.contests import ContestRecord, Epoch, Freeze
from judge.store.stages import Stage

Phase: TypeAlias = Literal["upcoming", "open", "closed", "over"]


class Window(NamedTuple):
    opens: float
    closes: float | None  # None until the organizer sets a deadline


@dataclass(frozen=True)
class Contest:
    record: ContestRecord
    config: Config
    stages: list[Stage]  # the stages that have begun; the first begins with the contest
    epochs: dict[int, Epoch]  # the stages' epochs, by id
    uploaded: Mapping[str, Game[Any]] = field(default_factory=dict)  # the versions that it needs, by referee
    version_numbers: Mapping[str, int] = field(default_factory=dict)  # of those, by referee

    @property
    def id(self) -> int:
        return self.record.id

    @property
    def upload_mb(self) -> int:
        """The limit on an upload's size.

        Answer files are scored in memory, so their limit cannot be raised.
        """
        return min(self.config.upload_mb, UPLOAD_MB) if self.format.takes_answers else self.config.upload_mb

    @property
    def slug(self) -> str:
        return self.record.slug

    @property
    def freeze(self) -> Freeze | None:
        return self.record.freeze

    @property
    def epoch(self) -> Epoch:
        """The epoch of the current stage."""
        return self.epochs[self.stage.epoch]

    @cached_property
    def load_error(self) -> str | None:
        """Why the contest's game cannot be loaded, if it cannot."""
        try:
            if not self.uploaded:
                load_game(self.config.game)
        except UnknownGame as error:
            return str(error)
        return None

    @cached_property
    def game(self) -> Game[Any]:
        """The installed game, or else a stand-in that can only describe itself."""
        if self.load_error:
            game = stand_in(self.config.game, self.epoch.rules, self.config.settings, self.epoch.game)
        else:
            game = self.uploaded.get(self.epoch.referee) or self.newest_game
        return game.under(self.epoch.settings)

    @property
    def newest_game(self) -> Game[Any]:
        """The version for a new epoch: of an uploaded game, the newest that the contest has not discarded."""
        referee = self.record.offered_referee or self.epoch.referee
        return self.uploaded.get(referee) or load_game(self.config.game)

    @property
    def coming_game(self) -> Game[Any]:
        """The game whose settings the organizer edits."""
        return self.newest_game.under(self.epoch.settings) if self.uploaded else self.game

    @property
    def has_hidden_information(self) -> bool:
        """Whether the game hides information.

        A new version's declaration holds at once, also for earlier matches, since a rejudge takes time.
        """
        return self.game.has_hidden_information or self.coming_game.has_hidden_information

    def can_play(self, epoch: Epoch) -> bool:
        return bool(epoch.referee) or not (
            self.load_error or why_unfit(self.game, epoch.rules, epoch.settings)
        )

    @cached_property
    def game_change(self) -> str | None:
        """How the installed game differs from the one that the current stage is played by, if it does."""
        return None if self.load_error else why_unfit(self.game, self.epoch.rules, self.epoch.settings)

    @property
    def is_resting(self) -> bool:
        """Whether the contest's matches and trials are paused until its game is fixed, or until a rejudge."""
        needs_old_game = not (self.stage.is_public and self.stage.is_decided)
        return bool(self.load_error or (self.game_change and needs_old_game))

    def rule_page(self, settings: Mapping[str, Any]) -> str:
        """The rule page of the game as it was played, with `$name` for each setting."""
        if (record := self.epoch.game) and (self.load_error or self.game_change):
            return record.rule_page
        return self.game.rule_page(settings)

    @cached_property
    def formats(self) -> list[Format]:
        """Each stage's format: as recorded for one that is drawn, and otherwise as configured."""
        drawn = {stage.number: stage.rules for stage in self.stages}
        return [format_of(drawn.get(number) or stage) for number, stage in enumerate(self.config.stages)]

    @property
    def format(self) -> Format:
        """The format of the current stage."""
        return self.formats[self.stage.number]

    @property
    def stage(self) -> Stage:
        """The latest stage to have begun."""
        return self.stages[-1]

    @property
    def seats(self) -> int:
        """The number of seats at a match of the current stage."""
        return self.format.seats_in(self.game)

    @property
    def in_last_stage(self) -> bool:
        return len(self.stages) == len(self.config.stages)

    @property
    def has_results_out(self) -> bool:
        """Whether the public has seen any result of the last stage."""
        return self.in_last_stage and self.stage.is_public

    @property
    def is_over(self) -> bool:
        return self.in_last_stage and self.stage.state == "revealed"

    @property
    def next_stage_starts_at(self) -> float | None:
        """The earliest time for the next stage, unless it waits for the organizer."""
        if self.in_last_stage or self.stage.rejudge_epoch or self.is_resting:
            return None
        return self.config.stages[self.stage.number + 1].starts_by_itself_at

    def as_of_stage(self, number: int) -> "Contest":
        """The contest as if no later stage had begun."""
        return replace(self, stages=self.stages[: number + 1])

    def stage_title(self, number: int) -> str:
        names = [format.title for format in self.formats]
        title = names[number]
        if names.count(title) == 1:
            return title
        return f"{title} {names[: number + 1].count(title)}"

    def window(self, number: int) -> Window | None:
        """The dates of entry of a stage that has begun. None for a stage whose bots are frozen."""
        stage = self.config.stages[number]
        started_at = self.stages[number].started_at
        if number and not stage.takes_entries:
            return None
        if number:
            opens = max(stage.opens.timestamp() if stage.opens else 0, started_at)
            # A later stage may begin after its own deadline. The versions that reached it must still count.
            closes = max(stage.closes.timestamp(), started_at) if stage.closes else None
        else:
            opens = self.opens
            closes = self.config.closes.timestamp() if self.config.closes else None
        if stage.open_days:
            return Window(opens, times.days_later(opens, stage.open_days, self.config.zone))
        return Window(opens, closes)

    def plays_best_bots(self, number: int) -> bool:
        """Whether a stage plays each entrant's best bot of the stage before, in place of its latest version.

        That is so after a stage in which entrants had several bots, until a stage takes entries again.
        """
        if self.window(number):
            return False
        return self.formats[number - 1].bots_in_play > 1 or self.plays_best_bots(number - 1)

    @property
    def opens(self) -> float:
        return self.config.opens.timestamp() if self.config.opens else self.record.created_at

    @property
    def entry_window(self) -> Window:
        """The latest window, whose deadline decides the versions that play the current stage."""
        return next(filter(None, map(self.window, reversed(range(len(self.stages))))))

    @cached_property
    def extensions(self) -> dict[int, float]:
        """The extended deadlines, by entrant. Only those after the end of `entry_window` are included."""
        closes = self.entry_window.closes
        granted = next(each for each in reversed(self.stages) if self.window(each.number)).extensions
        return {entrant: until for entrant, until in granted.items() if closes and until > closes}

    def is_extended(self, entrant: int, now: float) -> bool:
        """Whether an entrant has an extension that is still running."""
        return self.extensions.get(entrant, 0) > now

    def deadline_of(self, entrant: int | None) -> float | None:
        return self.extensions.get(entrant or 0, self.entry_window.closes)

    @property
    def late_uploads_end(self) -> float | None:
        """Until when anyone may send a late upload, in a contest that takes them."""
        days = self.config.marks and self.config.marks.late_days
        return (
            times.days_later(self.last_deadline, days, self.config.zone)
            if days and self.last_deadline
            else None
        )

    def days_late(self, entrant: int | None, instant: float) -> int:
        """Which day after an entrant's deadline an instant is in, from 1. 0 unless late uploads are taken."""
        deadline = self.deadline_of(entrant)
        allowed = self.config.marks and self.config.marks.late_days
        if deadline is None or not allowed or instant < deadline:
            return 0
        ends = (times.days_later(deadline, day, self.config.zone) for day in range(1, allowed + 1))
        return next((day for day, end in enumerate(ends, 1) if instant < end), 0)

    @property
    def last_deadline(self) -> float | None:
        return max(self.extensions.values(), default=self.entry_window.closes)

    def phase(self, now: float) -> Phase:
        opens, closes = self.entry_window
        if self.is_over:
            return "over"
        if self.stage.state != "open" or (closes is not None and now >= closes):
            return "closed"
        return "open" if now >= opens else "upcoming"


def _load(db: Database, record: ContestRecord | None) -> Contest | None:
    if not record:
        return None
    begun = stages.of_contest(db, record.id)
    epochs = {id: contests.epoch(db, id) for id in {stage.epoch for stage in begun}}
    config = msgspec.convert(record.config, Config)
    referees = {record.offered_referee, *(each.referee for each in epochs.values())} - {""}
    versions = list(filter(None, (uploads.version_in_use(db, config.game, each) for each in referees)))
    games = {each.referee: uploads.load_version(db, each) for each in versions}
    return Contest(record, config, begun, epochs, games, {each.referee: each.number for each in versions})


def find(db: Database, slug: str) -> Contest | None:
    return _load(db, contests.by_slug(db, slug))


def find_by_id(db: Database, id: int) -> Contest | None:
    return _load(db, contests.by_id(db, id))


def reloaded(db: Database, contest: Contest) -> Contest:
    """The contest as it is now, for a decision inside a transaction."""
    latest = find_by_id(db, contest.id)
    assert latest
    return latest


def listed(db: Database) -> list[Contest]:
    return list(filter(None, (_load(db, record) for record in contests.listed(db))))


def titled(db: Database, title: str) -> list[ContestRecord]:
    """The contests that have a title, whatever its capitals and spaces."""
    words = title.casefold().split()
    return [each for each in contests.listed(db) if each.config["title"].casefold().split() == words]


def distinct_title(db: Database, contest: Contest) -> str:
    """A contest's title, with its slug if another contest has the same title."""
    title = contest.config.title
    has_namesake = any(each.id != contest.id for each in titled(db, title))
    return f"{title} ({contest.slug})" if has_namesake else title
