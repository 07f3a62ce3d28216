"""A later deadline for one entrant. The stage locks for all others, and is drawn when the last one ends."""

from judge.contests import lifecycle, times
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.errors import InputError
from judge.store import Database, audit
from judge.store.audit import Act
from judge.store.entrants import Entrant


def why_impossible(contest: Contest, entrant: Entrant) -> str | None:
    stage = contest.stage
    if entrant.kind != "ranked":
        return "Staff have no deadline."
    if stage.is_public:
        return "Results of this stage are public, so it is too late for an extension."
    if not contest.window(stage.number):
        return "A later stage has begun with frozen bots, so it is too late for an extension."
    if contest.entry_window.closes is None:
        return "There is no deadline to extend."
    if stage.qualified is not None and entrant.id not in stage.qualified:
        return "This bot did not qualify for the current stage."
    return None


def grant(db: Database, contest: Contest, actor: str, entrant: Entrant, instant: str) -> ChangeResult:
    """Sets an entrant's deadline. `instant` is written as a contest file's `closes` is."""
    if reason := why_impossible(contest, entrant):
        raise InputError(reason)
    zone = contest.config.zone
    closes = contest.entry_window.closes or 0
    until = times.read_instant(instant, zone, is_end=True, what="The new deadline").timestamp()
    when = times.in_words(until, zone)
    if until <= closes:
        raise InputError(f"{when} is not after the contest's deadline, {times.in_words(closes, zone)}.")
    if contest.extensions.get(entrant.id) == until:
        return Unchanged(f"Nothing has changed: the deadline of {entrant.name} was {when} already.")
    if until <= db.now():
        raise InputError(f"{when} is already past.")
    lifecycle.set_extensions(db, contest, contest.stage.extensions | {entrant.id: until})
    audit.record(db, actor, contest.slug, Act.EXTENDED, bot=entrant, until=when)
    return Applied(
        f"{entrant.name} may submit until {when}.",
        [
            Effect(
                f"This bot's deadline becomes {when}. The final standings wait for it:", ((entrant.name, ""),)
            )
        ],
    )


def end(db: Database, contest: Contest, actor: str, entrant: Entrant) -> Applied:
    """Ends an extension now. What was sent under it counts."""
    if not contest.is_extended(entrant.id, db.now()) or contest.stage.is_drawn:
        raise InputError("This bot has no extension that is still running.")
    lifecycle.set_extensions(db, contest, contest.stage.extensions | {entrant.id: db.now()})
    audit.record(db, actor, contest.slug, Act.ENDED_EXTENSION, bot=entrant)
    return Applied(
        "The extension is ended.", [Effect("This bot's extension ends now:", ((entrant.name, ""),))]
    )
