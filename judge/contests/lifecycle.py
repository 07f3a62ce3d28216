"""The life of a stage. Every change of its state is made here, and all else only reads it.

open      It takes entries, or will, or waits for uploads that were received in time and are being stored.
locked    The deadline is recorded. It waits for extensions to end, and for the last uploads' trials.
drawn     The field and the rules are recorded. The deciding matches are being played.
decided   The final board is stored, and hidden. The show records each scene that it gives away.
revealed  The final board is public.

Invariants:
- A stage goes back to open only while none of it is public, and the next has not begun.
- It goes back to locked on the same terms, for an extension.
- It goes back to drawn when its field, sample size or epoch changes. The format decides what a ruling does
  to the field, and keeps every scene that was seen.
- Nothing about a revealed stage ever changes.

Each function must be called inside a transaction, with the contest as it stands in it.
"""

from collections.abc import Callable
from functools import cache
from itertools import takewhile

from msgspec.structs import replace

from judge.contests import times
from judge.contests.boards import standings
from judge.contests.boards.fields import current_field, field_from
from judge.contests.boards.plan import Target, checked_until, current_target
from judge.contests.boards.roster import roster_at
from judge.contests.config import format_of
from judge.contests.contest import Contest, reloaded
from judge.formats import Field, Results, Roll
from judge.formats.values import VERSION, RosterState
from judge.matches.game_record import fitted_settings
from judge.store import Database, boards, contests, entrants, results, stages
from judge.store.boards import Content
from judge.store.results import Pool
from judge.store.stages import Seen, StageRules


def begin_next(db: Database, contest: Contest, qualified: list[int]) -> None:
    """Begins the following stage. One whose bots are frozen is drawn at once."""
    stage = contest.stage
    final = boards.final(db, contest.id, contest.stage.number)
    assert stage.is_decided and final
    epoch = stage.epoch
    game = contest.newest_game
    if (
        contest.epoch.referee != game.digest
        or contest.game_change
        or contest.epoch.settings != contest.config.settings
    ):  # since this stage was played
        settings = fitted_settings(game, contest.config.settings)
        epoch = contests.add_epoch(db, contest.id, game, settings)
        contests.change(db, contest.id, config=replace(contest.config, settings=settings))
    boards.keep_advancement(db, contest.id, final)
    stages.add(db, contest.id, stage.number + 1, epoch, qualified)
    pass_deadline(db, reloaded(db, contest))


def take_back_latest(db: Database, contest: Contest) -> None:
    assert contest.stage.number and not contest.stage.is_public
    stages.delete(db, contest.id, contest.stage)


def can_pass_deadline(db: Database, contest: Contest) -> bool:
    """Whether `pass_deadline` has anything to do. This check needs no transaction."""
    closes = contest.entry_window.closes
    if closes is None or contest.stage.is_drawn:
        return False
    if contest.stage.state == "open":
        return db.receipts.stored_until() >= closes
    return checked_until(db, contest) >= (contest.last_deadline or closes)


def pass_deadline(db: Database, contest: Contest) -> None:
    """Locks the stage once the last upload that came in time is stored, and draws the stage once that upload
    has its verdict.
    """
    if contest.stage.state == "open" and can_pass_deadline(db, contest):
        stages.change(db, contest.id, contest.stage, state="locked", deadline=contest.entry_window.closes)
        contest = reloaded(db, contest)
    if contest.stage.state == "locked" and can_pass_deadline(db, contest):
        roll = _roll_after_rulings(db, contest, None, has_advanced=False, played=dict)
        boards.delete(db, contest.id, contest.stage.number, "early")
        stages.change(
            db, contest.id, contest.stage, state="drawn", roll=roll, rules=_configured_rules(contest)
        )


def _configured_rules(contest: Contest) -> StageRules:
    configured = contest.config.stages[contest.stage.number]
    is_hidden = None if contest.game.digest else contest.game.needs_fresh_seeds
    if contest.stage.rules:
        is_hidden = contest.stage.rules.has_hidden_information
    return StageRules(configured.format, configured.options, VERSION, is_hidden)


def reopen(db: Database, contest: Contest) -> None:
    """Undoes the lock and the draw. Results are kept, and count again wherever the same players meet."""
    _take_back_draw(db, contest, state="open", deadline=None)


def _take_back_draw(db: Database, contest: Contest, **changes: object) -> None:
    assert not contest.stage.is_public
    for kind in ("early", "final", "preview"):
        boards.delete(db, contest.id, contest.stage.number, kind)
    stages.change(db, contest.id, contest.stage, roll=None, rules=None, **changes)


def set_extensions(db: Database, contest: Contest, extensions: dict[int, float]) -> None:
    if contest.stage.is_drawn:
        _take_back_draw(db, contest, state="locked")
    stages.change(db, contest.id, contest.stage, extensions=extensions)


def follow_config(db: Database, contest: Contest) -> None:
    """Brings the current stage into line with an edit of its deadline or its sample size."""
    stage = contest.stage
    if stage.state != "open" and not stage.is_public and stage.deadline != contest.entry_window.closes:
        reopen(db, contest)
    elif stage.is_drawn and format_of(contest.config.stages[stage.number]) != contest.format:
        assert not stage.is_public
        _play_again(db, contest, rules=_configured_rules(contest))


def skip_boards_of_last_day(db: Database, contest: Contest) -> None:
    """Records the daily boards that the deadline has hidden, so that they stay hidden when the deadline
    moves.

    `contest` still has the old deadline. Entrants sent their last versions trusting that no board would come.
    """
    config = contest.config
    _, closes = contest.entry_window
    if closes is None or config.publish != "daily":
        return
    last_day_begins = times.days_later(closes, -1, config.zone)
    days = times.daily(times.local_day(last_day_begins, config.zone), config.publish_hour, config.zone)
    past = takewhile(lambda each: each[1] <= db.now(), days)
    hidden = {day.isoformat() for day, cutoff in past if cutoff > last_day_begins}
    stages.change(
        db, contest.id, contest.stage, skipped_days=sorted(hidden.union(contest.stage.skipped_days))
    )


def change_epoch(db: Database, contest: Contest, epoch: int) -> None:
    assert not contest.stage.is_public
    set_rejudge(db, contest, None)
    if contest.stage.is_drawn:
        _play_again(db, contest, epoch=epoch)
    else:
        stages.change(db, contest.id, contest.stage, epoch=epoch)


def set_rejudge(db: Database, contest: Contest, epoch: int | None) -> None:
    boards.delete(db, contest.id, contest.stage.number, "preview")
    stages.change(db, contest.id, contest.stage, rejudge_epoch=epoch)


def follow_roster(db: Database, contest: Contest) -> None:
    """Updates every stage that is drawn and not revealed, after a ruling or a change of baselines."""
    for stage in contest.stages:
        if stage.is_drawn and stage.state != "revealed":
            then = contest.as_of_stage(stage.number)
            played = _reader(db, Pool(stage.epoch, stage.number, True))
            field = current_field(db, then)
            roll = _roll_after_rulings(db, then, field, stage is not contest.stage, played)
            if roll != field.roll:
                _play_again(db, then, played, roll=roll)
    contests.touch(db, contest.id)


def _reader(db: Database, pool: Pool) -> Callable[[], Results]:
    return cache(lambda: dict(results.scores(db, pool)))


def _roll_after_rulings(
    db: Database, contest: Contest, drawn: Field | None, has_advanced: bool, played: Callable[[], Results]
) -> Roll:
    roster = roster_at(entrants.events(db, contest.id), contest.stage.deadline, contest.extensions)
    is_fixed = has_advanced or contest.stage.is_public
    kept = {player: drawn.entrants[player] for player in drawn.baselines} if drawn and is_fixed else None
    entered = field_from(db, contest, roster, locked=True, baselines=kept)
    state = RosterState(
        entered.roll,
        {entrant for entrant, entry in roster.items() if entry.is_withdrawn},
        {entrant for entrant, entry in roster.items() if entry.is_disqualified},
        {scene for scene, seen in stages.shown(db, contest.stage).items() if seen.is_whole},
        has_advanced,
        played,
    )
    return contest.format.after_rulings(drawn or entered, state)


def _play_again(
    db: Database, contest: Contest, played: Callable[[], Results] | None = None, **changes: object
) -> None:
    """Takes the stage back to drawn, and decides it at once if it lacks no match."""
    stages.change(db, contest.id, contest.stage, state="drawn", **changes)
    contest = reloaded(db, contest).as_of_stage(contest.stage.number)
    target = current_target(db, contest)
    read_scores = played or _reader(db, target.pool)
    scores = read_scores()
    if not next(target.format.lacking(target.field, scores), None):
        decide(db, contest, target, standings.work_out(target, scores))
    elif contest.stage.is_public:  # the projector goes on showing its scene from the old board
        boards.mark_incomplete(db, contest.id, contest.stage.number)
    else:
        boards.delete(db, contest.id, contest.stage.number, "final")


def decide(db: Database, contest: Contest, target: Target, content: Content) -> None:
    assert contest.stage.state == "drawn"
    standings.store(db, contest, target, content, is_complete=True)
    stages.change(db, contest.id, contest.stage, state="decided")


def record_shown(db: Database, contest: Contest, shown: dict[str, Seen]) -> None:
    stage = contest.stage
    assert stage.is_decided
    if shown and stage.state != "revealed":
        stages.change(db, contest.id, stage, shown=shown, shown_at=stage.shown_at or db.now())


def reveal(db: Database, contest: Contest, number: int) -> None:
    assert contest.stages[number].state == "decided"
    stages.change(db, contest.id, contest.stages[number], state="revealed", revealed_at=db.now())
