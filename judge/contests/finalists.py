"""Who goes on from a stage, and the notices that tell them so.

A notice is corrected if it stops being true.
"""

from typing import Literal, NamedTuple

from judge.contests.boards.fields import current_field, present_roster
from judge.contests.contest import Contest
from judge.store import Database, boards, entrants, facts, notices, stages
from judge.store.stages import Stage


class FinalistNotice(NamedTuple):
    kind: Literal["through", "pending", "corrected"]  # pending: told, and the stage is being played again
    stage_title: str
    is_undecided: bool = False  # the deadline moved, and the organizer has not told anyone since


def qualifiers(db: Database, contest: Contest) -> list[int]:
    """The entrants who go on from the current stage if it is decided, the best first.

    An entrant who leaves makes room for the next.
    """
    final = boards.final(db, contest.id, contest.stage.number)
    if contest.in_last_stage or not contest.stage.is_decided or not final:
        return []
    lines = boards.content(db, final).lines
    roster = present_roster(db, contest)
    places = contest.config.stages[final.stage].advancing(len(lines))
    return [line.entrant for line in lines if roster[line.entrant].is_active][:places]


def _through(db: Database, contest: Contest, stage: Stage) -> set[int]:
    """The entrants who go on from a stage, or who still may while the stage is played again."""
    if stage is contest.stage and stage.state != "drawn":
        return set(qualifiers(db, contest))
    candidates = stage.told if stage is contest.stage else contest.stages[stage.number + 1].qualified
    roster = present_roster(db, contest)
    active = {entrant for entrant in candidates or () if roster[entrant].is_active}
    return active - reinstated_too_late(db, contest)


def reinstated_too_late(db: Database, contest: Contest) -> set[int]:
    """The entrants who are in the contest again, but whom public results keep out of the current stage."""
    stage = contest.stage
    if not stage.is_public:
        return set()
    roll = current_field(db, contest).roll
    playing = {roll.entrants[player] for player in roll.players if not contest.format.is_out(roll, player)}
    roster = present_roster(db, contest)
    admitted = roster.keys() if stage.qualified is None else stage.qualified
    return {
        entrant for entrant in admitted if roster[entrant].ruled_at and roster[entrant].is_active
    } - playing


def why_not_playing(db: Database, contest: Contest, entrant: int) -> str | None:
    """What the owner of a bot that was reinstated too late is told."""
    if entrant not in reinstated_too_late(db, contest):
        return None
    return (
        "Your bot is reinstated, but the public had already seen it forfeit, or seen results without it."
        f" Those stand, so it plays no further part in the stage {contest.stage_title(contest.stage.number)}."
    )


def _telling(contest: Contest) -> Stage | None:
    """The stage whose notices are current: the latest that has any, until the one after it is revealed."""
    for stage in reversed(contest.stages[-2:]):
        if stage.tells_finalists or stage.corrected:
            return stage if stage is contest.stage or contest.stage.state != "revealed" else None
    return None


def follow(db: Database, contest: Contest) -> None:
    """Tells the entrants who now go on, and sends a correction to the entrants who no longer do."""
    stage = _telling(contest)
    if not stage or not stage.tells_finalists or contest.is_over:
        return
    through = _through(db, contest, stage)
    told = set(stage.told)
    if through == told and stage.is_drawn:
        return
    stages.change(
        db,
        contest.id,
        stage,
        told=sorted(through),
        corrected=sorted((told | set(stage.corrected)) - through),
        tells_finalists=stage.is_drawn,  # after a new deadline, the organizer says when to tell again
    )
    _mail(db, contest, through - told, "you are through", "Your bot {} has reached the next stage.")
    reason = "A ruling, a withdrawal or a change by the organizer means that it does not go on."
    if not stage.is_drawn:
        reason = "A deadline has moved, so who goes on is not decided yet."
    _mail(
        db, contest, told - through, "a correction", f"You were told that your bot {{}} was through. {reason}"
    )


def _mail(db: Database, contest: Contest, recipients: set[int], subject: str, text: str) -> None:
    site_url = facts.get(db, "mail_links_to", str)
    if site_url is None:
        return
    for id in sorted(recipients):
        entrant = entrants.by_id(db, id)
        assert entrant
        body = f"{text.format(entrant.name)}\n\n{site_url}/contests/{contest.slug}\n"
        for user in entrants.members(db, id):
            notices.post_letter(db, user.email, f"{contest.config.title}: {subject}", body)


def use_mail(db: Database, site_url: str | None) -> None:
    """Records whether the server sends mail, since the scheduler's decisions call for notices too."""
    facts.put(db, "mail_links_to", site_url)


def has_mail(db: Database) -> bool:
    return facts.get(db, "mail_links_to", str) is not None


def how_told(db: Database) -> str:
    return "on their own page and by mail" if has_mail(db) else "on their own page; this server sends no mail"


def told(contest: Contest) -> set[int]:
    stage = _telling(contest)
    return set(stage.told if stage else ())


def notice_for(contest: Contest, entrant: int) -> FinalistNotice | None:
    stage = _telling(contest)
    if not stage or contest.is_over:
        return None
    is_last = stage.number + 1 == len(contest.config.stages)  # the organizer removed the one after it
    title = "" if is_last else contest.stage_title(stage.number + 1)
    if entrant in stage.told:
        return FinalistNotice("through" if stage.is_decided else "pending", title)
    return (
        FinalistNotice("corrected", title, not stage.tells_finalists) if entrant in stage.corrected else None
    )
