"""Who may read what a bot writes in a match, and from when.

A process that has served one audience never serves another. So a bot that finds a way to keep something in
its process can still tell its owner only what they are shown at the same time.
"""

from itertools import takewhile

from judge.contests import times
from judge.contests.boards.fields import roster_as_of
from judge.contests.boards.plan import Target, next_daily
from judge.contests.contest import Contest
from judge.formats import Fixture
from judge.matches.values import Audience, derive_seed
from judge.store import Database, boards, entrants


def of_own_runs(contest: Contest, entrant_id: int) -> Audience:
    """An entrant's trials, practice games and comparisons, whose results they see at once."""
    return derive_seed(contest.record.secret, "audience", "own runs", entrant_id)


def of_person_game(key: str) -> Audience:
    return derive_seed(key.encode(), "audience")


class BoardAudiences:
    """The audiences of a board's matches: one for each player, and each time at which the matches become
    public.
    """

    def __init__(self, db: Database, contest: Contest, target: Target) -> None:
        self._secret = contest.record.secret
        self._target = target
        self._due: dict[float, set[int]] = {}  # by the cutoff of a daily board that is late, its players
        self._next_cutoff: float | None = None
        is_daily = contest.config.publish == "daily" and not target.pool.locked
        first_entry = entrants.first_event_at(db, contest.id) if is_daily else None
        if first_entry is not None and (
            daily := next_daily(contest, boards.of_contest(db, contest.id), first_entry)
        ):
            hour = contest.config.publish_hour
            zone = contest.config.zone
            self._next_cutoff = next(at for _, at in times.daily(daily[0], hour, zone) if at > db.now())
            for _, cutoff in takewhile(lambda day: day[1] <= db.now(), times.daily(daily[0], hour, zone)):
                versions = {
                    player for entry in roster_as_of(db, contest, cutoff).values() for player in entry.players
                }
                self._due[cutoff] = {*versions, *target.field.fillers, *target.field.baselines}

    def of(self, fixture: Fixture) -> tuple[Audience, ...]:
        """The audience of each seat of a match."""
        cutoffs = (cutoff for cutoff, players in self._due.items() if players.issuperset(fixture.players))
        first_board = next(cutoffs, self._next_cutoff)
        shown = (self._target.pool, self._target.format.exposure(fixture.label), first_board)
        return tuple(derive_seed(self._secret, "audience", shown, player) for player in fixture.players)
