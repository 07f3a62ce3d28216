"""Playing the current stage again beside its present results, which stand until the rejudge is applied."""

from typing import Any

from msgspec.structs import replace

from judge.contests import lifecycle
from judge.contests.boards.plan import Plan
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.contest import Contest
from judge.contests.differences import setting_differences
from judge.contests.effects import Effect, rank_changes
from judge.errors import InputError
from judge.matches.game_record import fitted_settings
from judge.store import Database, audit, boards, contests, entrants, uploads
from judge.store.audit import Act
from judge.store.contests import Epoch


def wanted_settings(db: Database, contest: Contest) -> dict[str, Any]:
    """The game's settings, as the installed version takes them, with the changes that wait for a rejudge."""
    epoch = contest.stage.rejudge_epoch
    return fitted_settings(
        contest.coming_game, contests.epoch(db, epoch).settings if epoch else contest.config.settings
    )


def pending_changes(db: Database, contest: Contest) -> str:
    if not contest.stage.rejudge_epoch:
        return ""
    epoch = contests.epoch(db, contest.stage.rejudge_epoch)
    return setting_differences(
        contest.config.settings | _version_of(db, contest, contest.epoch),
        epoch.settings | _version_of(db, contest, epoch),
    )


def _version_of(db: Database, contest: Contest, epoch: Epoch) -> dict[str, int]:
    """An epoch's version of the game, as if it were a setting."""
    if epoch.referee and (version := uploads.version_in_use(db, contest.config.game, epoch.referee)):
        return {"the game's version": version.number}
    return {"the rules version": epoch.rules}


def start(db: Database, contest: Contest, actor: str, settings: dict[str, Any] | None = None) -> Applied:
    """Starts a rejudge, in place of any that is under way. Without `settings`, it keeps the pending ones."""
    if contest.stage.is_public:
        raise InputError("The public has seen results of this stage, so it cannot be rejudged.")
    settings = settings or wanted_settings(db, contest)
    lifecycle.set_rejudge(db, contest, contests.add_epoch(db, contest.id, contest.newest_game, settings))
    changes = setting_differences(contest.config.settings, settings)
    audit.record(db, actor, contest.slug, Act.STARTED_REJUDGE, changes=changes)
    effects = [playing_again(contest)]
    if contest.stage.rejudge_epoch:
        effects.append(Effect("The rejudge that is under way starts again."))
    return Applied("The rejudge has begun. Nothing changes until you apply it.", effects)


def playing_again(contest: Contest) -> Effect:
    """The effect of starting a rejudge."""
    return Effect(
        f"{contest.stage_title(contest.stage.number)}: the matches are played again. Entrants and the public"
        " see the present results until you apply the rejudge."
    )


def apply(db: Database, contest: Contest, actor: str) -> Applied:
    plan = Plan(db, contest)
    epoch = contest.stage.rejudge_epoch
    rejudged = plan.board_for(plan.preview)
    if not epoch or (plan.preview and not rejudged):
        raise InputError("There is no finished rejudge to apply.")
    changes = pending_changes(db, contest)
    effects = [
        Effect(f"The rejudge's matches replace the present ones{f', with {changes}' if changes else ''}.")
    ]
    if rejudged and not contest.stage.is_drawn and (live := plan.board_for(plan.current)):
        was, now = (
            {line.entrant: line.rank for line in boards.content(db, each).lines} for each in (live, rejudged)
        )
        effects += rank_changes("These current ranks change:", was, now, entrants.names(db, contest.id))
    contests.change(
        db, contest.id, config=replace(contest.config, settings=contests.epoch(db, epoch).settings)
    )
    lifecycle.change_epoch(db, contest, epoch)
    audit.record(db, actor, contest.slug, Act.APPLIED_REJUDGE, changes=changes)
    return Applied("The rejudge is applied.", effects)


def discard(db: Database, contest: Contest, actor: str) -> ChangeResult:
    if not contest.stage.rejudge_epoch:
        return Unchanged("No rejudge is under way.")
    changes = pending_changes(db, contest)
    effects = [Effect("The rejudge's matches are dropped, and the present results stand.")]
    if changes:
        effects.append(Effect(f"These changes are dropped: {changes}."))
    if contest.uploaded and contest.newest_game.digest != contest.epoch.referee:
        effects.append(
            Effect("The game's new version is dropped for the later stages too, unless you use it again.")
        )
        if contest.has_hidden_information and not contest.game.has_hidden_information:
            effects.append(
                Effect("Only that version declares hidden information. A match without views is shown whole.")
            )
    contests.change(db, contest.id, offered_referee=contest.epoch.referee)
    lifecycle.set_rejudge(db, contest, None)
    audit.record(db, actor, contest.slug, Act.DISCARDED_REJUDGE)
    return Applied("The rejudge is discarded.", effects)


def is_outdated(db: Database, contest: Contest) -> bool:
    """Whether a rejudge is pending that the installed game can no longer play."""
    if not contest.stage.rejudge_epoch or contest.load_error:
        return False
    return not contest.can_play(contests.epoch(db, contest.stage.rejudge_epoch))
