"""Going on from a decided stage: to the next one, and to the public."""

from judge.contests import finalists, lifecycle
from judge.contests.boards.plan import Plan
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest, reloaded
from judge.contests.effects import Effect
from judge.contests.finals import freezing
from judge.contests.finals.show import PODIUM, move_cue
from judge.errors import InputError
from judge.store import Database, audit, stages
from judge.store.audit import Act
from judge.text.words import plural


class UnfinishedStage(InputError):
    """A change that must wait until the server has played the current stage."""


def why_unfinished(db: Database, contest: Contest) -> str | None:
    """Why the contest cannot go on from its current stage yet, if it cannot."""
    stage = contest.stage
    if not stage.is_decided:
        return f"{contest.stage_title(stage.number)} is not finished: {_why_undecided(contest, db.now())}"
    if stage.rejudge_epoch:
        return "A rejudge is under way. Apply or discard it first."
    if not stage.is_public and Plan(db, contest).due:
        return "An earlier leaderboard is still being played. It must be published first."
    return None


def _why_undecided(contest: Contest, now: float) -> str:
    """What the current stage waits for, and what the organizer can do."""
    phase = contest.phase(now)
    if phase == "upcoming":
        return "entries have not opened yet."
    if phase == "open":
        return "entries are still open. Close entries first."
    if not contest.stage.is_drawn and any(until > now for until in contest.extensions.values()):
        return "it waits for an extension. Wait until the extension is over, or end it."
    return (
        "entries are closed, and the deciding matches are still being played. Wait for them, and try again."
    )


def start_stage(db: Database, contest: Contest, actor: str, number: int) -> Applied:
    if number <= contest.stage.number:
        raise InputError("That stage has begun already.")
    if contest.in_last_stage:
        raise InputError("The contest is in its last stage, so there is none to start.")
    if number != contest.stage.number + 1:
        raise InputError(f"That stage is not the next one, which is stage {contest.stage.number + 2}.")
    if reason := why_unfinished(db, contest):
        raise UnfinishedStage(reason)
    if not (qualified := finalists.qualifiers(db, contest)):
        raise InputError(
            "No bot would go on. Move the deadline, reinstate a bot, or remove the later stages."
        )
    lifecycle.begin_next(db, contest, qualified)
    title = contest.stage_title(number)
    audit.record(db, actor, contest.slug, Act.STARTED_STAGE, stage=title, count=len(qualified))
    return Applied(f"The stage {title} has begun.")


def reveal(db: Database, contest: Contest, actor: str, number: int) -> ChangeResult:
    """Publishes a stage's final standings and matches, and those of the stages before it."""
    if not 0 <= number <= contest.stage.number:
        raise InputError("That stage has not begun.")
    if number == contest.stage.number and (reason := why_unfinished(db, contest)):
        raise UnfinishedStage(reason)
    hidden = [stage for stage in contest.stages[: number + 1] if stage.state != "revealed"]
    if not hidden:
        return Unchanged("The standings were public already.")
    for stage in hidden:
        lifecycle.reveal(db, contest, stage.number)
        audit.record(db, actor, contest.slug, Act.REVEALED_STAGE, stage=contest.stage_title(stage.number))
        if stage.number + 1 == len(contest.config.stages):
            move_cue(db, contest, PODIUM, 0)
    if contest.freeze and contest.freeze.stage <= number and contest.stages[number].state != "revealed":
        freezing.lift(db, contest, actor)
    return Applied("The standings are public now.")


def tell_finalists(db: Database, contest: Contest, actor: str) -> ChangeResult:
    """Lets those who go on see so, but not their ranks. In the last stage, it tells those who reached it."""
    stage = contest.stages[-2] if contest.in_last_stage and contest.stage.number else contest.stage
    if len(contest.config.stages) == 1 or contest.is_over:
        raise InputError("There is no further stage, so nobody goes on.")
    if not stage.is_decided:
        raise UnfinishedStage(str(why_unfinished(db, contest)))
    if stage.tells_finalists:
        return Unchanged("The finalists were told already. Whoever moves up or drops out is told then.")
    stages.change(db, contest.id, stage, tells_finalists=True)
    finalists.follow(db, reloaded(db, contest))
    count = len(finalists.told(reloaded(db, contest)) - set(stage.told))
    audit.record(db, actor, contest.slug, Act.TOLD_FINALISTS, count=count)
    effect = Effect("No rank is given away. Whoever moves up or drops out later is told then.")
    return Applied(f"Told {plural(count, 'finalist')}, {finalists.how_told(db)}.", [effect])
