"""The trial that an upload gets, and its verdict."""

from msgspec.structs import replace

from judge.contests.boards import audiences
from judge.contests.boards.roster import roster_at
from judge.contests.contest import Contest
from judge.contests.uploads import languages, opponents
from judge.matches.books import dealt
from judge.matches.bots.error_lines import note_on_name
from judge.matches.game_record import fitted_settings
from judge.matches.trials import Trial
from judge.matches.values import Match, derive_seed
from judge.store import Database, contests, entrants, uploads
from judge.store.entrants import Event
from judge.store.uploads import Submission
from judge.work.tasks import Check


def trial_task(db: Database, contest: Contest, submission: Submission) -> Check:
    game = contest.game
    secret = contest.record.secret
    rival = next(iter(entrants.players(db, [submission.opponent_player or 0]).values()), None)
    if rival:
        opponent = rival.program
    else:  # without house bots, it plays itself
        opponent = (
            opponents.house_program(db, game, submission.opponent)
            if game.house_bots()
            else submission.program
        )
    programs = (submission.program, *[opponent] * (contest.seats - 1))
    full = fitted_settings(game, contest.config.settings)
    if submission.is_practice:
        settings = full
        seed = derive_seed(secret, "practice", submission.seed_of or submission.id)
    else:
        settings = game.for_trial(full)
        # With hidden information each trial has its own seed, or the first would give the deal away.
        label = (submission.id,) if game.needs_fresh_seeds else ()
        seed = derive_seed(secret, "trial", submission.entrant_id, *label)
    seated = entrants.players(db, [submission.player, submission.opponent_player or 0]).values()
    slow = [each.program for each in seated if each.reference_only]
    audience = audiences.of_own_runs(contest, submission.entrant_id)
    match = dealt(contests.book_of(db, game, settings), Match.of(game, settings, programs, seed))
    return Check(match, audience, full, slow, submission.is_practice)


def conclude(db: Database, submission: Submission, trial: Trial, activates: bool = True) -> None:
    """Records the verdict. A good entry becomes active as of its time of receipt."""
    is_entry = not submission.is_practice
    if submission.message:  # what was noticed when its files were read
        trial = replace(
            trial, message=f"{trial.message}\nWarning: {submission.message}", warning=trial.accepted
        )
    message = trial.message
    if trial.warning or not trial.accepted:
        message += note_on_name(message, uploads.source(db, submission.program), submission.file_name)
    with db.transaction():
        events = entrants.events(db, submission.contest_id, submission.entrant_id)
        in_play = next((each.submission for each in roster_at(events, None).values() if each.is_active), None)
        old = uploads.by_id(db, in_play) if is_entry and in_play else None
        if old and not trial.accepted:
            message += "\nThis upload was not entered: your last good version stays in play."
        elif old and trial.warning and trial.result and not old.has_warning and old.id < submission.id:
            message += "\nIt replaces a version that had no warning. You can go back to that on its page."
        if not uploads.conclude(db, submission.id, trial, message):
            return
        if trial.chosen:  # from now on it is a program of its own, so that every match runs the same one
            program = uploads.keep_source(db, uploads.source(db, submission.program).started(trial.chosen))
            player = entrants.player_for(db, submission.entrant_id, program)
            submission = uploads.amend(db, submission, player=player)
        if trial.reference_only:
            uploads.keep_off_fast_path(db, submission.program)
        if trial.result:
            entrants.set_match_s(db, submission.player, trial.match_s)
            entrants.add_forbidden_acts(db, submission.player, trial.result.seats[0].forbidden_acts)
        if is_entry and trial.accepted and activates:
            languages.record_libraries(db, submission.program, submission.language)
            at = submission.received_at
            entrants.add_event(
                db, Event(submission.entrant_id, at, "activate", submission.id, submission.player, "")
            )
        if is_entry:
            contests.touch(db, submission.contest_id)
