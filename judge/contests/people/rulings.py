"""Rulings on an entrant, and the entries that stand beside a published board which they cannot change."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec.structs import replace

from judge.contests import joining, lifecycle
from judge.contests.boards.fields import entry_of, present_roster
from judge.contests.boards.plan import Plan
from judge.contests.boards.roster import roster_at
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest, reloaded
from judge.contests.effects import Effect
from judge.contests.uploads import upload_trials
from judge.errors import InputError
from judge.matches.trials import Trial
from judge.store import Database, audit, entrants, results, uploads
from judge.store.audit import Act
from judge.store.boards import Board, Content
from judge.store.entrants import Entrant, Event, EventKind
from judge.text.names import clean_line

MAX_REASON = 1000
_ERASED_MIDWAY = "It was erased with its owner before all its matches were played."

Ruling: TypeAlias = Literal["withdraw", "disqualify", "reinstate"]

_WORDS = {  # for the audit log, and for the preview
    "withdraw": (Act.WITHDREW, "This bot is withdrawn:"),
    "disqualify": (Act.DISQUALIFIED, "This bot is disqualified, and its owner sees your reason:"),
    "reinstate": (Act.REINSTATED, "This bot is no longer disqualified:"),
    "readmit": (Act.READMITTED, "This bot is no longer withdrawn:"),
}


class LaterRuling(NamedTuple):
    entrant: int
    kind: Literal["disqualified", "withdrawn", "reinstated"]
    at: float


def apply(
    db: Database, contest: Contest, actor: str, entrant: Entrant, ruling: Ruling, reason: str = ""
) -> ChangeResult:
    """Withdraws, disqualifies or reinstates. Reinstating ends a disqualification, or else a withdrawal."""
    has_reason = ruling == "disqualify" or bool(reason.strip())
    reason = clean_line(reason, "reason", MAX_REASON) if has_reason else ""
    entry = entry_of(db, contest, entrant)
    if ruling == "reinstate" and entry.player in entrants.erased_players(db, contest.id):
        raise InputError("This bot was erased with its owner, so it cannot play again.")
    kind: EventKind = "readmit" if ruling == "reinstate" and not entry.is_disqualified else ruling
    is_news = {
        "withdraw": not entry.is_withdrawn,
        "disqualify": not entry.is_disqualified or reason != entry.reason,
        "readmit": entry.is_withdrawn,
    }
    if not is_news.get(kind, True):
        return Unchanged(f"Nothing has changed: this bot's state was “{entry.state}” already.")
    entrants.add_event(db, Event(entrant.id, db.now(), kind, None, None, reason))
    lifecycle.follow_roster(db, contest)
    act, text = _WORDS[kind]
    audit.record(db, actor, contest.slug, act, bot=entrant, reason=reason)
    effects = [Effect(text, ((entrant.name, ""),))]
    if kind == "reinstate" and entry.is_withdrawn:
        effects.append(
            Effect("It had withdrawn, and stays withdrawn. Reinstate it once more to end that too.")
        )
    if any(stage.is_public for stage in contest.stages):
        effects.append(Effect("All that the public has seen stands. The ruling is listed beside it."))
    return Applied("The ruling is recorded.", effects)


def drop_erased(db: Database, contest: Contest, actor: str, from_rejudge: bool = False) -> None:
    """Takes an erased bot out of the field if a board still needs matches of it, which cannot be played.

    Otherwise some rivals would have played it, and the rest would win by forfeit. In a rejudge that begins
    after the erasure they all do, which is fair.
    """
    if not (erased := entrants.erased_players(db, contest.id)):
        return
    for target in Plan(db, contest).due:
        if target.kind == "live" or (target.kind == "preview" and not from_rejudge):
            continue
        for row in target.format.ranked(target.field, dict(results.scores(db, target.pool))):
            if row.pending and row.player in erased and (entrant := entrants.by_id(db, erased[row.player])):
                apply(db, reloaded(db, contest), actor, entrant, "disqualify", _ERASED_MIDWAY)


def later_rulings(db: Database, contest: Contest, board: Board, content: Content) -> list[LaterRuling]:
    """The rulings that a fixed board does not follow, since they came too late."""
    if board.kind not in ("daily", "frozen", "final"):
        return []
    ranked = {line.entrant for line in content.lines}
    qualified = contest.stages[board.stage].qualified
    found = []
    present = present_roster(db, contest)
    extensions = contest.as_of_stage(board.stage).extensions if board.kind == "final" else {}
    for id, entry in roster_at(entrants.events(db, contest.id), board.cutoff, extensions).items():
        if id in ranked and entry.is_disqualified and entry.reason != _ERASED_MIDWAY:
            found.append(LaterRuling(id, "disqualified", entry.ruled_at))
        elif board.kind == "final" and id in ranked and present[id].is_withdrawn:
            found.append(LaterRuling(id, "withdrawn", entry.ruled_at))
        elif (
            id not in ranked
            and (board.kind != "frozen" or entry.ruled_at >= (board.cutoff or 0))
            and entry.ruled_at
            and entry.takes_part
            and (qualified is None or id in qualified)
        ):
            found.append(LaterRuling(id, "reinstated", entry.ruled_at))
    return sorted(found, key=lambda each: (each.at, each.entrant))


def rename(db: Database, contest: Contest, actor: str, entrant: Entrant, name: str) -> ChangeResult:
    """Renames a bot for good. It alone reaches back into what was published, since a name can offend."""
    if entrant.name_is_locked and name == entrant.name:
        return Unchanged("Nothing has changed: the bot had that name already.")
    name = joining.set_name(db, entrant, name, by_organizer=True)
    audit.record(db, actor, contest.slug, Act.RENAMED_BOT, bot=entrant, renamed=replace(entrant, name=name))
    effects = [
        Effect("This bot is renamed, and its members cannot change the name:", ((entrant.name, f"→ {name}"),))
    ]
    if name != entrant.name and any(stage.is_public for stage in contest.stages):
        effects.append(Effect("The name changes in the published results, and on the projector."))
    return Applied("The bot is renamed on every page, and its owner cannot change the name back.", effects)


def reject_upload(db: Database, contest: Contest, actor: str, id: int) -> Applied:
    """Rejects an upload that cannot be checked, and so holds up a board."""
    submission = uploads.by_id(db, id)
    if not submission or submission.contest_id != contest.id or not submission.is_waiting:
        raise InputError("That upload is no longer waiting.")
    upload_trials.conclude(
        db,
        submission,
        Trial(accepted=False, message="It could not be checked, and the organizer rejected it."),
    )
    entrant = entrants.by_id(db, submission.entrant_id)
    assert entrant
    audit.record(db, actor, contest.slug, Act.REJECTED_UPLOAD, submission=id, bot=entrant)
    return Applied(
        "The upload is rejected.", [Effect("This bot's upload is rejected unchecked:", ((entrant.name, ""),))]
    )
