"""Advancing from one stage to the next, and revealing results."""

from judge.contests.contest import Contest, reloaded
from judge.contests.plan import Plan
from judge.contests.roster import roster_at
from judge.errors import InputError
from judge.store import Database, boards, contests, entrants, notices
from judge.store.boards import Board
from judge.store.entrants import Entrant


def _final_board(db: Database, contest: Contest) -> Board:
    plan = Plan(db, contest)
    if not plan.final:
        waiting_for = "its matches are still being played" if plan.is_locked else "entries have not locked"
        raise InputError(f"{contest.stage_title(contest.stage.number)} is not finished: {waiting_for}.")
    if any(target.kind in ("daily", "live") for target in plan.due):
        raise InputError("An earlier leaderboard is still being played. It must be published first.")
    return plan.final


def qualifiers(db: Database, contest: Contest, final: Board) -> list[int]:
    """The entrants who go on from the current stage, the best first. Those who withdrew make room."""
    lines, roster = boards.content(db, final).lines, roster_at(entrants.events(db, contest.id))
    places = contest.config.stages[final.stage].advancing(len(lines))
    return [line.entrant for line in lines if roster[line.entrant].is_active][:places]


def start_next_stage(db: Database, contest: Contest, actor: str) -> None:
    """For a knockout, this is the draw."""
    with db.transaction():
        number, contest = contest.stage.number, reloaded(db, contest)
        if contest.in_last_stage or contest.stage.number != number:
            raise InputError("There is no further stage to start.")
        if contest.stage.rejudge_epoch:
            raise InputError("A rejudge is under way. Apply or discard it first.")
        final = _final_board(db, contest)
        qualified = qualifiers(db, contest, final)
        boards.keep_advancement(db, contest.id, final)
        contests.add_stage(db, contest.id, number + 1, contest.stage.epoch, qualified)
        text = f"Started the stage {contest.stage_title(number + 1)}, with {len(qualified)} entrants."
        notices.audit(db, actor, contest.slug, text)


def starts_by_itself_at(contest: Contest) -> float | None:
    """The earliest time for the next stage, unless it waits for the organizer."""
    if contest.in_last_stage or contest.stage.rejudge_epoch:
        return None
    following = contest.config.stages[contest.stage.number + 1]
    if following.opens:
        return following.opens.timestamp()
    return 0.0 if following.automatic or following.takes_entries else None


def reveal(db: Database, contest: Contest, number: int, actor: str) -> None:
    """Publishes a stage's final standings and matches, and those of the stages before it."""
    with db.transaction():
        contest = reloaded(db, contest)
        if not 0 <= number <= contest.stage.number:
            raise InputError("That stage has not begun.")
        if number == contest.stage.number:
            _final_board(db, contest)
        for stage in contest.stages[: number + 1]:
            if stage.revealed_at is None:
                contests.change_stage(db, contest.id, stage, revealed_at=db.now())
                notices.audit(
                    db, actor, contest.slug, f"Revealed the stage {contest.stage_title(stage.number)}."
                )


def tell_finalists(db: Database, contest: Contest, actor: str) -> list[int]:
    """Lets those who go on see so, but not their ranks. Returns the entrants who had not been told before."""
    with db.transaction():
        contest = reloaded(db, contest)
        stage = contest.stage
        if stage.qualified is not None and contest.in_last_stage:
            finalists = stage.qualified
            stage = contest.stages[-2]
        else:
            finalists = qualifiers(db, contest, _final_board(db, contest))
        news = sorted(set(finalists) - set(stage.told))
        contests.change_stage(db, contest.id, stage, told=sorted(finalists))
        notices.audit(db, actor, contest.slug, f"Told {len(news)} finalists.")
    return news


def was_told(contest: Contest, entrant: Entrant) -> bool:
    return not contest.is_over and any(entrant.id in stage.told for stage in contest.stages[-2:])
