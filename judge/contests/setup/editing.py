"""Changing a contest's config while it runs."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from judge.contests import joining, lifecycle
from judge.contests.changes import Applied, ChangeResult, Unchanged
from judge.contests.config import Config, format_of
from judge.contests.contest import Contest, reloaded
from judge.contests.contest_file import stage_path
from judge.contests.differences import config_differences, setting_differences
from judge.contests.effects import Effect
from judge.contests.finals import freezing
from judge.contests.finals.show import PODIUM, move_cue
from judge.contests.keys.declaring import Milestones
from judge.contests.keys.edit_rules import check_edit
from judge.contests.keys.refusals import BadKey, Mistakes
from judge.contests.people import baselines, teams
from judge.contests.setup import contest_books, rejudging
from judge.errors import InputError
from judge.formats import Format
from judge.matches import books
from judge.matches.bots import admitting
from judge.matches.game_record import fitted_settings
from judge.store import Database, audit, boards, contests, entrants, notices, results, uploads
from judge.store.audit import Act
from judge.store.stages import Stage
from judge.text.validation import game_settings


def save(
    db: Database, contest: Contest, actor: str, config: Config, mistakes: Mistakes | None = None
) -> ChangeResult:
    """Saves a config. Its settings are the wanted ones, which may have to wait for a rejudge.

    For a draft, `mistakes` are those found in reading it. They are refused together with the edit's own.
    """
    _check(db, contest, config, mistakes or Mistakes())
    settings = config.settings
    is_later = contest.stage.is_public
    is_untouched = settings == rejudging.wanted_settings(db, contest)
    waits = not is_later and results.any_in(db, contest.stage.epoch, contest.stage.number)
    if waits or is_untouched:
        config = replace(config, settings=contest.config.settings)
    effects = _change_options(db, contest, config)
    if changes := config_differences(contest.config, config):
        contests.change(db, contest.id, config=config)
        if reloaded(db, contest).entry_window != contest.entry_window:
            lifecycle.skip_boards_of_last_day(db, contest)
        lifecycle.follow_config(db, reloaded(db, contest))
        if (config.access, config.domains) != (contest.config.access, contest.config.domains):
            effects += _shutting_out(db, contest, reloaded(db, contest))
        if config.baselines != contest.config.baselines:
            _follow_baselines(db, reloaded(db, contest))
        # The stages after a revealed one may have been removed.
        if reloaded(db, contest).is_over and not contest.is_over:
            move_cue(db, contest, PODIUM, 0)
            freezing.lift(db, contest, actor)
        audit.record(db, actor, contest.slug, Act.CHANGED_CONTEST, changes="; ".join(changes))
    if not changes and (is_untouched or is_later):
        return Unchanged("Saved. Nothing was different.")
    if is_untouched:
        return Applied("Saved.", effects)
    if is_later:
        return Applied("Saved. The game's new settings are for the later stages alone.", effects)
    edited = reloaded(db, contest)
    if not waits:
        if not changes:  # the settings are back to those in force
            return rejudging.discard(db, edited, actor)
        lifecycle.change_epoch(db, edited, contests.add_epoch(db, contest.id, contest.newest_game, settings))
        return Applied("Saved.", effects)
    if (
        settings == fitted_settings(contest.game, contest.config.settings)
        and not contest.game_change
        and contest.epoch.referee == contest.coming_game.digest
    ):
        return Applied(
            "Saved, and the rejudge is discarded.", [*effects, *rejudging.discard(db, edited, actor).effects]
        )
    rejudging.start(db, edited, actor, settings)
    return Applied("Saved. The game's new settings take effect once you apply the rejudge below.", effects)


def _shutting_out(db: Database, before: Contest, after: Contest) -> list[Effect]:
    people = sorted(joining.shut_out(db, after) - joining.shut_out(db, before))
    text = (
        "These people have entered, and can no longer upload or practise."
        " They still see the contest, and their bots stay in play unless you withdraw them:"
    )
    return [Effect(text, tuple((name, f"of {bot}") for name, bot in people))] if people else []


def _follow_baselines(db: Database, contest: Contest) -> None:
    try:
        baselines.follow_config(db, contest)
    except InputError as error:  # the uploaded baselines can have taken a name, or all the places
        raise BadKey(("baselines",), str(error)) from error


def _check(db: Database, contest: Contest, config: Config, mistakes: Mistakes) -> None:
    """Checks each key's own rule, and then the rules that concern several keys or the uploads."""

    def team_sizes() -> dict[str, int]:
        return {team.name: teams.size_of(db, team) for team in entrants.of_contest(db, contest.id)}

    has_schedule = all(map(mistakes.is_sound, ("timezone", "opens", "closes", "stages")))
    milestones = Milestones(len(contest.stages), contest.has_results_out, team_sizes)
    check_edit(wanted_config(db, contest), config, milestones, mistakes)
    if mistakes.is_sound("settings"):
        with mistakes.at():
            _check_stateful(db, contest, config)
        with mistakes.at("settings", books.SETTING):
            contest_books.with_stored_book(db, contest.coming_game, config.settings)
    if has_schedule and mistakes.is_read("stages"):
        edited = Contest(contest.record, config, contest.stages, contest.epochs)
        for stage in contest.stages:
            with mistakes.at():
                _check_stage(db, contest, edited, stage)
    mistakes.refuse()


def _check_stateful(db: Database, contest: Contest, config: Config) -> None:
    if contest.game.stateful and contest.game.under(config.settings).is_stateless:
        sent = {program for _, program in entrants.programs_sent(db, contest.id)}
        sent.update(baselines.uploaded(db, contest).values())
        if not all(admitting.is_think_file(uploads.source(db, program)) for program in sent):
            raise BadKey(
                ("settings", "stateful"),
                "Entrants have uploaded programs, so it is too late to switch stateful off.",
            )


def _check_stage(db: Database, contest: Contest, edited: Contest, stage: Stage) -> None:
    number = stage.number
    was = contest.formats[number]
    now = format_of(edited.config.stages[number])
    changed = stage_path(number, "options" if now.name == was.name else "format")
    if number == 0 and now.takes_answers != was.takes_answers and entrants.programs_sent(db, contest.id):
        raise BadKey(
            stage_path(0, "options"),
            "Entrants have uploaded, so it is too late to switch between programs and answer files.",
        )
    if stage is not contest.stage or stage.is_public:
        _check_dates_stay(contest, edited, number)
        if now != was:
            raise BadKey(changed, "It has been decided, so its format and options can no longer be changed.")
    if now.name != was.name:
        has_daily = any(
            (each.stage, each.kind) == (number, "daily") for each in boards.of_contest(db, contest.id)
        )
        if has_daily or results.any_in(db, stage.epoch, number):
            raise BadKey(changed, "It has results, so its format can no longer be changed.")
    stays_drawn = stage.is_drawn and edited.entry_window.closes == contest.entry_window.closes
    if stays_drawn and now != was and now != _with_sample_size(was, _sample_size(now)):
        free = f", other than {was.sample_size.option!r}" if was.sample_size else ""
        raise BadKey(changed, f"It has been drawn, so its format and options can no longer be changed{free}.")


def _check_dates_stay(contest: Contest, edited: Contest, number: int) -> None:
    was = contest.window(number)
    now = edited.window(number)
    if now == was:
        return
    reason = "has been decided, so its dates can no longer be changed."
    if edited.config.timezone != contest.config.timezone:
        raise BadKey(("timezone",), f"Stage {number + 1} {reason} A new time zone moves them too.")
    name = "opens" if now and was and now.opens != was.opens else "closes"
    if number == 0:  # its dates are the contest's own
        raise BadKey((name,), f"Stage 1 {reason}")
    raise BadKey(stage_path(number, name), f"It {reason}")


def _change_options(db: Database, contest: Contest, config: Config) -> list[Effect]:
    """Deals with new options of the current stage, before they are saved."""
    number = contest.stage.number
    was = contest.format
    now = format_of(config.stages[number])
    title = contest.stage_title(number)
    if now.name != was.name:
        boards.delete(db, contest.id, number, "live")
        boards.delete(db, contest.id, number, "frozen")
    elif contest.stage.is_drawn and now.sample_size and _sample_size(now) != _sample_size(was):
        return [Effect(f"This is announced: “{_announce_sample_size(db, contest, _sample_size(now))}”")]
    elif now != was and not contest.stage.is_drawn and results.any_in(db, contest.stage.epoch, number):
        return [
            Effect(f"{title}: the standings are worked out again by the new options, so ranks can change.")
        ]
    return []


def _sample_size(format: Format) -> int:
    return int(getattr(format, format.sample_size.option)) if format.sample_size else 0


def _with_sample_size(format: Format, amount: int) -> Format:
    return replace(format, **{format.sample_size.option: amount}) if format.sample_size else format


def _announce_sample_size(db: Database, contest: Contest, amount: int) -> str:
    size = contest.format.sample_size
    present = _sample_size(contest.format)
    assert size
    text = (
        f"{contest.stage_title(contest.stage.number)}: {amount:,} {size.unit}s now decide it,"
        f" {'up' if amount > present else 'down'} from {present:,}."
    )
    notices.announce(db, contest.id, text)
    return text


def declared_sample_size(contest: Contest) -> int:
    """The sample size of the current stage's deciding matches, or 0 if its format has none."""
    return _sample_size(contest.format)


def declare_sample_size(db: Database, contest: Contest, actor: str, amount: int) -> Applied:
    """Raises the sample size for everyone, and says so on the contest's front page."""
    size = contest.format.sample_size
    present = _sample_size(contest.format)
    if not size:
        raise InputError("This stage has no legs or cases to add to.")
    if not present < amount <= size.most:
        raise InputError(
            f"The number of {size.unit}s must be more than {present:,}, and at most {size.most:,}."
        )
    options = msgspec.json.decode(msgspec.json.encode(_with_sample_size(contest.format, amount)))
    effects = list(_save_stage(db, contest, actor, options=options).effects)
    if not contest.stage.is_drawn:  # after the draw, saving announces it
        effects.append(Effect(f"This is announced: “{_announce_sample_size(db, contest, amount)}”"))
    return Applied("It is declared, and announced on the contest's page.", effects)


def close_entries(db: Database, contest: Contest, actor: str) -> Applied:
    if contest.phase(db.now()) != "open":
        raise InputError("Entries are not open.")
    now = datetime.fromtimestamp(db.now(), UTC)
    if contest.stage.number:
        _save_stage(db, contest, actor, closes=now, open_days=None)
    else:
        save(db, contest, actor, replace(wanted_config(db, contest), closes=now))
    return Applied("Entries are closed.")


def change_settings(db: Database, contest: Contest, actor: str, values: dict[str, Any]) -> ChangeResult:
    """Saves some of the game's settings, and says in an effect which stages they are for."""
    config = wanted_config(db, contest)
    settings = game_settings(contest.game, config.settings | values)
    result = save(db, contest, actor, replace(config, settings=settings))
    if isinstance(result, Unchanged):
        return result
    stages = "the later stages" if contest.stage.is_public else "this stage and any later ones"
    effects = [Effect(f"This changes {setting_differences(config.settings, settings)}, for {stages}.")]
    if reloaded(db, contest).stage.rejudge_epoch:
        effects.append(rejudging.playing_again(contest))
    return Applied(result.message, [*effects, *result.effects])


def wanted_config(db: Database, contest: Contest) -> Config:
    """The config as the organizer last saved it, with the settings that wait for a rejudge."""
    return replace(contest.config, settings=rejudging.wanted_settings(db, contest))


def _save_stage(db: Database, contest: Contest, actor: str, **values: Any) -> ChangeResult:
    number = contest.stage.number
    stages = list(contest.config.stages)
    stages[number] = replace(stages[number], **values)
    return save(db, contest, actor, replace(wanted_config(db, contest), stages=tuple(stages)))
