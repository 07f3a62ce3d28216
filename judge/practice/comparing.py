"""An entrant's comparison of two versions on the server, a batch of games at a time."""

from functools import partial
from itertools import islice

from judge.contests.boards import audiences
from judge.contests.contest import Contest, find_by_id
from judge.contests.uploads import admission, answer_files
from judge.errors import InputError, NotAllowed, TooMany
from judge.formats import Fixture
from judge.matches.books import dealt
from judge.matches.bots import admitting
from judge.matches.game_record import fitted_settings
from judge.matches.values import Match, Result, derive_seed
from judge.store import Database, contests, entrants, practice, uploads
from judge.store.entrants import Entrant
from judge.store.practice import ComparisonRecord
from judge.work.tasks import Play
from judge.workbench.comparison import Comparison, GameResult
from judge.workbench.evidence import Measure

PER_HOUR = 10
MAX_GAMES = 2000
MAX_SECONDS = 600  # of the workers' time


def is_offered(db: Database, contest: Contest, entrant: Entrant) -> bool:
    return not answer_files.case_count(contest) and admission.may_practise(db, contest, entrant, db.now())


def ask(
    db: Database, contest: Contest, entrant: Entrant, new: int, old: int, against_house: bool, by: Measure
) -> int:
    """Starts a comparison. `new` and `old` are the entrant's submissions."""
    with db.transaction():
        if not is_offered(db, contest, entrant):
            raise NotAllowed("Versions cannot be compared in this contest at present.")
        good = {each.id for each in uploads.of_entrant(db, entrant.id) if each.status == "accepted"}
        if new == old or not good.issuperset((new, old)):
            raise InputError("Choose two different uploads of yours that passed their trials.")
        if any(each.is_running for each in practice.comparisons_of(db, entrant.id)):
            raise TooMany("You have a comparison under way. Let it finish, or stop it.")
        if (
            practice.comparisons_counted_against(db, contest.id, entrant.id, since=db.now() - 3600)
            >= PER_HOUR
        ):
            raise TooMany(f"The limit is {PER_HOUR} comparisons an hour. `judge compare` at home has none.")
        return practice.add_comparison(
            db,
            entrant_id=entrant.id,
            new=new,
            old=old,
            against=contest.game.usual_house_bots() if against_house and contest.seats > 1 else [],
            seats=contest.seats,
            epoch=contest.stage.epoch,
            asked_at=db.now(),
            measure=by,
        )


class Running:
    def __init__(self, db: Database, record: ComparisonRecord, contest: Contest) -> None:
        self._db = db
        self.record = record
        self.contest = contest
        self._versions = [each for id in (record.new, record.old) if (each := uploads.by_id(db, id))]
        self._comparison = Comparison(
            record.seats,
            len(record.against),
            partial(derive_seed, contest.record.secret, "compare", record.id),
            MAX_GAMES,
            contest.game.lower_is_better,
            is_one_program=self._versions[0].program == self._versions[1].program,
            by=record.measure,
            has_signed_scores=contest.game.has_signed_scores,
        )

    @staticmethod
    def of(db: Database, record: ComparisonRecord | None) -> "Running | None":
        entrant = record and entrants.by_id(db, record.entrant_id)
        contest = entrant and find_by_id(db, entrant.contest_id)
        return Running(db, record, contest) if record and record.is_running and contest else None

    def next_batch(self) -> tuple[list[Fixture], Play]:
        db = self._db
        game = self.contest.game
        comparison = self._comparison
        with db.transaction():
            names = self.record.against or [game.sparring_partner]
            house = [uploads.keep_source(db, admitting.house_bot(game, name)) for name in names]
        programs = [*(each.program for each in self._versions), *house]
        unplayed = comparison.unplayed(practice.comparison_games(db, self.record.id))
        fixtures = list(islice(unplayed, 100 if game.is_stateless else 10))
        settings = fitted_settings(game, contests.epoch(db, self.record.epoch).settings)
        book = contests.book_of(db, game, settings)
        matches = [
            dealt(
                book,
                Match.of(game, settings, map(programs.__getitem__, each.players), comparison.seed_of(each)),
                comparison.turn_of(each),
            )
            for each in fixtures
        ]
        players = entrants.players(db, [each.player for each in self._versions]).values()
        reference_only = [each.program for each in players if each.reference_only]
        audience = audiences.of_own_runs(self.contest, self.record.entrant_id)
        return fixtures, Play.for_one(audience, matches, reference_only)

    def take_in(self, results: list[tuple[Fixture, Result]]) -> None:
        db = self._db
        id = self.record.id
        played = practice.comparison_games(db, id) | {
            int(fixture.label): GameResult.of(each) for fixture, each in results
        }
        spent_s = self.record.spent_s + sum(seat.wall_s for _, each in results for seat in each.seats)
        finding = self._comparison.finding(played)
        with db.transaction():
            practice.continue_comparison(db, id, played, finding, spent_s)
            if finding.verdict != "undecided" or len(played) >= MAX_GAMES or spent_s >= MAX_SECONDS:
                practice.end_comparison(db, id)
