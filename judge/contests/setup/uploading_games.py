"""The games that a server has: the installed ones, and the folders that organizers have uploaded.

An upload is stored as a version, and checked by a worker. One that passes is put in use at once, unless that
would change a contest under way. It then waits until an organizer has seen the preview, and confirms.
"""

from contextlib import suppress
from functools import partial
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from games import Game
from games.registry import is_known
from judge.contests import changes, lifecycle
from judge.contests.changes import Applied, Approval, ChangeResult, NeedsApproval, Unchanged
from judge.contests.contest import Contest, distinct_title, listed, reloaded
from judge.contests.contest_file import read_config
from judge.contests.differences import setting_differences
from judge.contests.effects import Effect
from judge.contests.setup import game_checks, new_defaults, rejudging
from judge.contests.setup.new_defaults import NewDefaults
from judge.errors import InputError
from judge.matches.bots import admitting
from judge.matches.folders.game import FolderGame, game_of
from judge.matches.folders.manifest import ONLY_FOR_BOTS, read_manifest
from judge.matches.game_record import fitted_settings
from judge.store import Database, audit, contests, jobs, results, uploads
from judge.store.audit import Act
from judge.store.jobs import Job
from judge.store.uploads import FileChanges, GameVersion
from judge.text.validation import installed_game, unknown
from judge.text.words import value_in_words
from judge.work.tasks import Computed, GameCheck, GameFinding
from submissions import Source

_FIXED = ("seats", "style")  # contests have been laid out by these
_MOST_NAMES = 100  # of changed files


def find_game(db: Database, name: str) -> Game[Any]:
    if game := uploads.find_game(db, name):
        return game
    if not is_known(name) and uploads.game_versions(db, name):
        raise InputError(f"The game {name} is uploaded, but no version of it has passed its check yet.")
    return installed_game(name)


def versions_of(db: Database, name: str) -> list[GameVersion]:
    """The versions of an uploaded game, the newest first. Refuses any other name."""
    if versions := uploads.game_versions(db, name):
        return versions
    raise unknown("uploaded game", name, sorted({each.name for each in uploads.every_game_version(db)}))


def version_numbered(db: Database, name: str, number: int) -> GameVersion:
    for version in versions_of(db, name):
        if version.number == number:
            return version
    raise InputError(f"The game {name} has no version {number}.")


# Uploading


def upload(db: Database, bundle: Source, actor: str) -> GameVersion:
    """Stores a game's files as a version, and starts its check. The same files are the same version."""
    game = game_of(bundle, db.folder / "cache")
    if game.manifest.is_part_for_bots:
        raise InputError(ONLY_FOR_BOTS)
    read_config({"slug": "check", "game": game.name}, game=game)
    for name in game.house_bots():
        admitting.read_argument(game, f"house:{name}")
    digest = bundle.digest()
    with db.transaction():
        _refuse_if_unfit(db, game)
        version = next((each for each in uploads.game_versions(db, game.name) if each.bundle == digest), None)
        if not version:
            version = uploads.add_game_version(db, game, actor, _file_changes(db, game))
            audit.record(db, actor, "", Act.UPLOADED_GAME_VERSION, game=game.name, version=version.number)
        game_checks.start(db, version)
    if game_checks.state_of(game_checks.job_of(db, version)) == "passed":
        with suppress(NeedsApproval):
            use(db, version, actor)
    return version


def _refuse_if_unfit(db: Database, game: FolderGame) -> None:
    before = uploads.find_game(db, game.name)
    own = _contests_of(db, game.name)
    if not before and (is_known(game.name) or own):
        raise InputError(f"An installed game is called {game.name}. Give this one another name.")
    playing = [each for each in own if not each.is_over]
    for what in _FIXED:
        if before and playing and getattr(before, what) != getattr(game, what):
            raise InputError(
                f"{distinct_title(db, playing[0])} is being played, so the game's {what} cannot change."
                " Upload this as a new game, under another name."
            )


def _contests_of(db: Database, name: str) -> list[Contest]:
    return [each for each in listed(db) if each.config.game == name]


def _file_changes(db: Database, game: FolderGame) -> FileChanges | None:
    present = uploads.version_in_use(db, game.name)
    if not present:
        return None
    old = _contents_of(uploads.load_version(db, present).bundle)
    new = _contents_of(game.bundle)
    differing: dict[str, Literal["added", "changed", "removed"]] = {}
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            differing[name] = "added"
        elif name not in new:
            differing[name] = "removed"
        elif old[name] != new[name]:
            differing[name] = "changed"
    first = dict(list(differing.items())[:_MOST_NAMES])
    return FileChanges(present.number, first, len(differing), present.referee != game.digest)


def _contents_of(bundle: Source) -> dict[str, object]:
    """What each file holds, for comparing. A folder of libraries counts as one file."""
    return {**bundle.files, **{f"{folder}/": each.digest for folder, each in bundle.attachments.items()}}


# The end of a check


def take_in_check(db: Database, job: Job, result: Computed) -> None:
    if result.progress is None:
        _conclude(db, job, msgspec.convert(result.value, GameCheck))
    else:
        jobs.save_slice(db, job, result.value, result.progress)


def give_up_check(db: Database, job: Job, reason: str) -> None:
    """Ends a check that the workers could not finish. A game that has played its match is still taken."""
    so_far = game_checks.check_in(job)
    if so_far.match_s:
        unfinished = GameFinding("The other checks run.", "warning", reason)
        _conclude(db, job, replace(so_far, findings=[*so_far.findings, unfinished]))
    else:
        jobs.fail(db, job, reason)


def _conclude(db: Database, job: Job, check: GameCheck) -> None:
    """Stores a check's result. If nobody need confirm the version, it is put in use in the same moment."""
    try:
        with db.transaction():
            is_wanted = jobs.is_wanted(db, job)
            jobs.finish(db, job, msgspec.to_builtins(check))
            if is_wanted and not check.refusal:
                version = game_checks.version_of(db, job)
                use(db, version, version.uploader or "the server")
    except (NeedsApproval, InputError):  # whoever asks to use the version is told the same
        jobs.finish(db, job, msgspec.to_builtins(check))


# Putting a version in use


def use(db: Database, version: GameVersion, actor: str, token: str = "") -> ChangeResult:
    """Makes a version the one that contests play. Raises `NeedsApproval` if that changes one under way."""
    approval = Approval(token=token, request=("use", version.bundle))
    return changes.make_on_site(db, partial(_use, db, version, actor), approval)


def is_in_use(db: Database, bundle: Source) -> bool:
    """Whether these very files are the version that a new contest takes."""
    present = uploads.version_in_use(db, read_manifest(bundle.entry_text()).name)
    return present is not None and present.bundle == bundle.digest()


def is_used_everywhere(db: Database, version: GameVersion) -> bool:
    """Whether a version is the one in use, and no contest has discarded it."""
    present = uploads.version_in_use(db, version.name)
    if not present or present.number != version.number:
        return False
    return all(each.newest_game.digest == version.referee for each in _contests_of(db, version.name))


def _use(db: Database, version: GameVersion, actor: str) -> ChangeResult:
    version = version_numbered(db, version.name, version.number)  # it may have been removed meanwhile
    called = f"Version {version.number} of {version.title}"
    if is_used_everywhere(db, version):
        return Unchanged(f"{called} is in use already.")
    if game_checks.state_of(game_checks.job_of(db, version)) != "passed":
        raise InputError(f"{called} has not passed its check, so it cannot be used.")
    game = uploads.load_version(db, version)
    _refuse_if_unfit(db, game)
    game_checks.stop_others(db, version)
    uploads.put_in_use(db, version)
    audit.record(db, actor, "", Act.USED_GAME_VERSION, game=version.name, version=version.number)
    messages = [f"{called} is in use."]
    effects = []
    for contest in _contests_of(db, version.name):
        if contest.is_over:  # a copy of the contest takes this version
            contests.change(db, contest.id, offered_referee=version.referee)
            continue
        contests.touch(db, contest.id)  # its rule page or its house bots may have changed
        result = changes.make_with_effects(db, contest, actor, partial(_follow, version=version))
        messages.append(result.message)
        if contest.phase(db.now()) != "upcoming":
            title = distinct_title(db, contest)
            effects += [Effect(f"{title}: {each.text}", each.items) for each in result.effects]
    return Applied(" ".join(filter(None, messages)), effects)


def _follow(db: Database, contest: Contest, actor: str, version: GameVersion) -> ChangeResult:
    """Brings one contest that is not over to a version."""
    if contest.newest_game.digest == version.referee:
        return Unchanged("")
    had_hidden_information = contest.has_hidden_information
    old_game = contest.coming_game
    old_settings = contest.config.settings | rejudging.wanted_settings(db, contest)
    contests.change(db, contest.id, offered_referee=version.referee)
    audit.record(db, actor, contest.slug, Act.CHANGED_GAME_VERSION, version=version.number)
    contest = reloaded(db, contest)
    defaults = NewDefaults({}, {})
    if not contest.has_results_out:  # or else it has nothing left to play
        defaults = new_defaults.between(contest, old_settings, old_game, contest.coming_game)
    settings = fitted_settings(contest.coming_game, old_settings | defaults.followed)
    message, effects = _change_epoch(db, contest, actor, f"version {version.number}", settings)
    effects += _effects_on_settings(old_settings, settings, defaults)
    if contest.has_hidden_information and not had_hidden_information:
        effects.append(Effect("It has hidden information. That holds at once, also for earlier matches."))
    return Applied(f"{distinct_title(db, contest)} {message}", effects)


def _effects_on_settings(old: dict[str, Any], new: dict[str, Any], defaults: NewDefaults) -> list[Effect]:
    effects = []
    followed = {key: new[key] for key in defaults.followed}
    if differences := setting_differences(old, old | followed):
        effects.append(
            Effect(f"These settings were left at their defaults, and follow the new ones: {differences}.")
        )
    staying = [
        f"{key} at {value_in_words(new[key]):.100}, where the new default is {value_in_words(default):.100}"
        for key, default in defaults.overridden.items()
        if new[key] == old[key]
    ]
    if staying:
        effects.append(
            Effect(f"These settings were changed for this contest, and stay: {'; '.join(staying)}.")
        )
    if differences := setting_differences(old | followed, new):
        effects.append(Effect(f"These settings change with it: {differences}."))
    return effects


def _change_epoch(
    db: Database, contest: Contest, actor: str, called: str, settings: dict[str, Any]
) -> tuple[str, list[Effect]]:
    """Returns what is said of the contest afterwards, and the effects."""
    stage = contest.stage
    if contest.newest_game.digest == contest.epoch.referee and settings == contest.config.settings:
        effects = [Effect(f"It goes on playing {called}, in its later stages too.")]
        if stage.rejudge_epoch:  # which was only for another version
            lifecycle.set_rejudge(db, contest, None)
            effects.append(Effect("The rejudge that is under way is dropped."))
        return "goes on playing by it.", effects
    if stage.is_public:
        if not contest.in_last_stage:
            for_later = replace(contest.config, settings=contest.config.settings | settings)
            contests.change(db, contest.id, config=for_later)
        text = f"The public has seen results of this stage, so only later stages are played by {called}."
        return "plays its later stages by it.", [Effect(text)]
    if results.any_in(db, stage.epoch, stage.number):
        started = rejudging.start(db, contest, actor, settings)
        effects = [Effect(f"A rejudge with {called} begins."), *started.effects]
        return "is being rejudged. Nothing changes there until you apply that at its desk.", effects
    contests.change(db, contest.id, config=replace(contest.config, settings=settings))
    lifecycle.change_epoch(db, contest, contests.add_epoch(db, contest.id, contest.newest_game, settings))
    text = f"It is played by {called} from now on. This stage has no results yet, so none is lost."
    return "plays by it from now on.", [Effect(text)]
