"""Uploads after the deadline. Each meets only the baselines, as in the first stage, and takes no rank.

The roster leaves them out by their time of receipt. So an extension, or a later deadline, turns one into an
ordinary version. Their scores are kept apart from all results, and have no replays.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from judge.contests.boards.fields import field_from
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest
from judge.formats import Field, Fixture, Score
from judge.matches.game_record import fitted_settings
from judge.matches.values import Match, derive_seed
from judge.store import Database, contests, entrants, marks
from judge.work.tasks import Play


class LateUpload(NamedTuple):
    entrant: int
    submission: int
    player: int
    days: int


class LateUploads:
    def __init__(self, db: Database, contest: Contest) -> None:
        self._db = db
        self._contest = contest
        self._first_stage = contest.as_of_stage(0)
        self.epoch = self._first_stage.epoch.id

    def accepted(self, entrant: int | None = None) -> list[LateUpload]:
        """The late uploads that passed their trials: everyone's, or one entrant's."""
        contest = self._contest
        if not (contest.config.marks and contest.config.marks.late_days):
            return []
        return [
            LateUpload(each.entrant_id, each.submission, each.player, days)
            for each in entrants.events(self._db, contest.id, entrant)
            if each.submission and each.player and (days := contest.days_late(each.entrant_id, each.at))
        ]

    @cached_property
    def _scores(self) -> dict[Fixture, Score]:
        return marks.late_scores(self._db, self.epoch)

    def _field_of(self, upload: LateUpload) -> Field:
        entry = Entry()
        entry.enter(upload.player, upload.submission)
        return field_from(self._db, self._first_stage, {upload.entrant: entry}, locked=True)

    def lacking(self, upload: LateUpload) -> Iterator[Fixture]:
        field = self._field_of(upload)
        if not field.baselines:
            return iter(())
        lacking = self._first_stage.format.lacking(field, self._scores)
        return (each for each in lacking if field.seats == 1 or set(each.players) & set(field.baselines))

    def records(self, upload: LateUpload) -> dict[int, tuple[int, int, int]]:
        """An upload's wins, draws and losses so far, by the baseline's entrant."""
        field = self._field_of(upload)
        format = self._first_stage.format
        rows = format.standings(field, self._scores) if field.baselines else []
        return {
            field.entrants[each]: format.baseline_row(field, self._scores, rows, each).records[upload.player]
            for each in field.baselines
        }

    def task_for(self, upload: LateUpload, fixtures: list[Fixture]) -> Play:
        db = self._db
        contest = self._first_stage
        seeds = partial(derive_seed, marks.late_secret(db, contest.id))
        field = replace(self._field_of(upload), seed=seeds)
        players = entrants.players(db, field.everyone)
        programs = {id: each.program for id, each in players.items()}
        settings = fitted_settings(contest.game, contest.epoch.settings)
        book = contests.book_of(db, contest.game, settings)
        blank = Match.of(contest.game, settings, (), 0)
        return Play(
            [contest.format.match(field, each, blank, programs, book) for each in fixtures],
            [tuple(seeds("audience", player) for player in each.players) for each in fixtures],
            [each.program for each in players.values() if each.reference_only],
            deciding=True,
        )
