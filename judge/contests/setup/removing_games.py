"""Removing an uploaded game, or one of its versions, with the files that nothing else needs."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from judge.contests import changes
from judge.contests.changes import Applied, Approval, ChangeResult
from judge.contests.effects import Effect
from judge.contests.setup import game_checks, game_downloads, game_reports, uploading_games
from judge.errors import InputError
from judge.matches.bots import admitting
from judge.matches.folders.game import game_of
from judge.store import Database, audit, contests, erasure, jobs, uploads
from judge.store.audit import Act
from judge.store.uploads import GameVersion
from sandbox import Site
from sandbox.scratch import remove_tree
from submissions import Source, Workshop


def remove(db: Database, name: str, number: int | None, actor: str, token: str = "") -> ChangeResult:
    """Removes a game's version, or without a number all of them. Raises `NeedsApproval` first."""
    if number is None:
        versions = uploading_games.versions_of(db, name)
    else:
        versions = [uploading_games.version_numbered(db, name, number)]
    # Finding these takes time, so a preview goes without, and no writer is kept waiting.
    digests = _digests_in(db, versions) if token else set()
    approval = Approval(token=token, request=("remove", [each.bundle for each in versions]))
    result = changes.make_on_site(db, partial(_remove, db, versions, digests, actor), approval)
    _remove_cached(db, versions, digests)
    return result


def _remove(db: Database, versions: list[GameVersion], digests: set[str], actor: str) -> Applied:
    name = versions[0].name
    title = versions[0].title
    numbers = {each.number for each in versions}
    others = [each for each in uploading_games.versions_of(db, name) if each.number not in numbers]
    called = f"Version {versions[0].number} of {title}" if others else f"The game {title}"
    uses = game_reports.uses_of(db, name)
    if titles := dict.fromkeys(use.title for number in sorted(numbers) for use in uses.get(number, [])):
        raise InputError(f"{called} cannot be removed, since these contests use it: {', '.join(titles)}.")

    was_in_use = uploads.version_in_use(db, name)
    for version in versions:
        uploads.remove_game_version(db, version)
        if job := game_checks.job_of(db, version):
            jobs.delete(db, job)
    now = uploads.version_in_use(db, name)
    for record in contests.with_game(db, name):  # one that is over names a version for its copies
        if record.offered_referee and not uploads.version_in_use(db, name, record.offered_referee):
            contests.change(db, record.id, offered_referee=now.referee if now else "")
    erasure.delete_unused_blobs(db, digests)

    if others:
        audit.record(db, actor, "", Act.REMOVED_GAME_VERSION, game=name, version=versions[0].number)
    else:
        audit.record(db, actor, "", Act.REMOVED_GAME, game=name)
    effects = [Effect(f"{called} is deleted from this server, with its files. That cannot be undone.")]
    if others and was_in_use and was_in_use.number in numbers:
        effects.append(Effect(f"New contests take version {now.number}." if now else "No version is in use."))
    return Applied(f"{called} is removed.", effects)


def _digests_in(db: Database, versions: Iterable[GameVersion]) -> set[str]:
    """The digests of all that is stored or built for these versions."""
    digests = set()
    for version in versions:
        digests.add(version.referee)
        digests |= _digests_of(db, uploads.source(db, version.bundle))
    return digests


def _digests_of(db: Database, bundle: Source) -> set[str]:
    digests = set()
    for source in _sources_in(db, bundle):
        digests |= {source.digest(), *(each.digest for each in source.attachments.values())}
    return digests


def _sources_in(db: Database, bundle: Source) -> list[Source]:
    sources = [bundle]
    with suppress(InputError):  # a version that can no longer be read must still be removed
        game = game_of(bundle, db.folder / "cache")
        sources += game.program_sources()
        for bot in [*(f"house:{name}" for name in game.house_bots()), *map(str, game.starters())]:
            sources.append(admitting.read_argument(game, bot)[1])
    return sources


def clean_after_check(db: Database, version: GameVersion, bundle: Source) -> None:
    """Removes what a worker went on building for a version that was removed during its check."""
    if all(each.bundle != version.bundle for each in uploads.game_versions(db, version.name)):
        _remove_cached(db, [version], {version.referee, *_digests_of(db, bundle)})


def _remove_cached(db: Database, versions: list[GameVersion], digests: set[str]) -> None:
    remaining = uploads.every_game_version(db)
    unused = set(erasure.not_stored(db, digests)) - _digests_in(db, remaining)
    Workshop(Site(db.folder / "cache")).forget(unused)
    for version in versions:
        if version.bundle in unused:
            uploads.unload_version(db, version)
            remove_tree(db.folder / "cache" / "games" / version.bundle)
            game_downloads.forget(db, version)
