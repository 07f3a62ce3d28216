"""Creating a contest, changing it while it runs, and rejudging."""

import secrets
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from games import load_game
from judge.contests import entries, languages, times
from judge.contests.config import Config, to_values
from judge.contests.contest import Contest, find_by_id, reloaded
from judge.contests.plan import Plan, next_daily
from judge.errors import InputError
from judge.matches.bots import house_bot
from judge.store import Database, boards, contests, entrants, notices, results, uploads


def create(db: Database, config: Config, actor: str, rehearses: int | None = None) -> Contest:
    game = load_game(config.game)
    with db.transaction():
        if contests.by_slug(db, config.slug):
            raise InputError(f"There is already a contest with the slug {config.slug!r}.")
        id = contests.add(db, config.slug, config, secrets.token_bytes(32), rehearses)
        contests.add_stage(db, id, 0, contests.add_epoch(db, id, game.rules_version, config.settings), None)
        for number in range(1, game.seats[-1] if game.seats[-1] > 2 else 0):
            filler = entries.add_entrant(db, id, None, "house", f"House bot {number}")
            entrants.player_for(
                db, filler.id, uploads.keep_source(db, house_bot(game, game.sparring_partner))
            )
        notices.audit(db, actor, config.slug, "Created the contest.")
        contest = find_by_id(db, id)
    assert contest
    return contest


def cautions(db: Database, contest: Contest) -> list[str]:
    """What is allowed, but probably not what the organizer meant."""
    config, (opens, closes) = contest.config, contest.entry_window
    found = []
    stored = boards.of_contest(db, contest.id)
    has_daily = any(board.kind == "daily" for board in stored) or next_daily(contest, stored, opens)
    if config.publish == "daily" and not has_daily and contest.phase(db.now()) in ("upcoming", "open"):
        found.append(
            "No daily leaderboard will appear before the deadline, since the last day never shows."
            ' For a short contest, set publish to "live".'
        )
    if (
        closes is not None
        and closes <= contest.record.created_at
        and not entrants.first_event_at(db, contest.id)
    ):
        found.append(f"The deadline, {times.in_words(closes, config.zone)}, is already past.")
    missing = [name for name in config.languages or () if name not in languages.allowed(db, contest)]
    if missing:
        found.append(f"This machine cannot run {', '.join(missing)}. `judge doctor` says what to install.")
    return found


def save(db: Database, contest: Contest, config: Config, actor: str) -> bool:
    """True if the game's settings changed after matches were played: those wait for a rejudge's preview."""
    with db.transaction():
        contest = reloaded(db, contest)
        old, stage = contest.config, contest.stage
        _check_change(db, contest, config)
        is_played = results.any_in(db, stage.epoch, stage.number)
        needs_rejudge = is_played and config.settings != old.settings
        if needs_rejudge:
            start_rejudge(db, contest, config.settings, actor)
            config = replace(config, settings=old.settings)
        elif config.settings != old.settings:
            epoch = contests.add_epoch(db, contest.id, contest.game.rules_version, config.settings)
            contests.change_stage(db, contest.id, stage, epoch=epoch, rejudge_epoch=None)
        contests.change(db, contest.id, config=config)
        if changes := _differences(to_values(old), to_values(config)):
            notices.audit(db, actor, contest.slug, f"Changed {changes}.")
    return needs_rejudge


def _check_change(db: Database, contest: Contest, config: Config) -> None:
    old, number = contest.config, contest.stage.number
    if (config.slug, config.game) != (old.slug, old.game):
        raise InputError("The slug and the game cannot be changed. Create another contest instead.")
    is_fixed = contest.show_has_begun or contest.is_over  # by then, the secret behind all seeds is out
    if len(config.stages) <= number or (is_fixed and len(config.stages) != len(old.stages)):
        raise InputError("Stages cannot be removed once they have begun, nor added once the results are out.")
    after = Contest(contest.record, config, contest.stages)
    for stage in contest.stages:
        index, title = stage.number, f"Stage {stage.number + 1}"
        is_settled = index < number or stage.revealed_at is not None or contest.show_has_begun
        if is_settled and (after.formats[index], after.window(index)) != (
            contest.formats[index],
            contest.window(index),
        ):
            raise InputError(f"{title} has been decided, so its dates and options can no longer be changed.")
        if index < number and config.stages[index].advance != old.stages[index].advance:
            raise InputError(f"{title} has been decided, so the number who advance can no longer be changed.")
        if config.stages[index].format != old.stages[index].format and results.any_in(db, stage.epoch, index):
            raise InputError(f"{title} has results, so its format can no longer be changed.")


def _differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    return "; ".join(
        key if key in ("about", "invite_code") else f"{key} from {old.get(key)} to {new.get(key)}"
        for key in old | new
        if old.get(key) != new.get(key)
    )


def close_entries(db: Database, contest: Contest, actor: str) -> None:
    with db.transaction():
        contest = reloaded(db, contest)
        if contest.phase(db.now()) != "open":
            raise InputError("Entries are not open.")
        config, number, now = contest.config, contest.stage.number, datetime.fromtimestamp(db.now(), UTC)
        stages = list(config.stages)
        stages[number] = replace(stages[number], closes=now, open_days=None)
        save(
            db,
            contest,
            replace(config, stages=tuple(stages)) if number else replace(config, closes=now),
            actor,
        )


def start_rejudge(db: Database, contest: Contest, settings: dict[str, Any], actor: str) -> None:
    """Plays the current stage again beside the old results, which stand until `apply_rejudge`."""
    with db.transaction():
        epoch = contests.add_epoch(db, contest.id, contest.game.rules_version, settings)
        contests.change_stage(db, contest.id, contest.stage, rejudge_epoch=epoch)
        changes = _differences(contest.config.settings, settings)
        notices.audit(db, actor, contest.slug, f"Started a rejudge{f', with {changes}' if changes else ''}.")


def apply_rejudge(db: Database, contest: Contest, actor: str) -> None:
    with db.transaction():
        contest = reloaded(db, contest)
        plan, epoch = Plan(db, contest), contest.stage.rejudge_epoch
        if not epoch or (plan.preview and not plan.board_for(plan.preview)):
            raise InputError("There is no finished rejudge to apply.")
        config = replace(contest.config, settings=contests.epoch(db, epoch).settings)
        contests.change_stage(db, contest.id, contest.stage, epoch=epoch, rejudge_epoch=None)
        # The show starts again, or its next step would give away the new results.
        contests.change(db, contest.id, config=config, cue=None)
        notices.audit(db, actor, contest.slug, "Applied the rejudge.")


def discard_rejudge(db: Database, contest: Contest, actor: str) -> None:
    with db.transaction():
        contests.change_stage(db, contest.id, contest.stage, rejudge_epoch=None)
        notices.audit(db, actor, contest.slug, "Discarded the rejudge.")


def delete(db: Database, contest: Contest, actor: str) -> None:
    with db.transaction():
        if any(each.kind == "ranked" and each.user_id for each in entrants.of_contest(db, contest.id)):
            raise InputError("This contest has entrants, so it cannot be deleted.")
        contests.delete(db, contest.id)
        notices.audit(db, actor, contest.slug, "Deleted the contest.")
