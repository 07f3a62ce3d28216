"""Uploaded games and their versions, as the desk, the API and the command line tell of them."""

from collections.abc import Iterator
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Struct

from games import about
from judge.contests import times
from judge.contests.contest import distinct_title, find_by_id
from judge.contests.setup import game_checks, uploading_games
from judge.contests.setup.game_checks import CheckState
from judge.matches.values import fingerprint_of
from judge.store import Database, contests, uploads
from judge.store.uploads import FileChanges, GameVersion
from judge.work.tasks import GameFinding


class VersionUse(Struct):
    """A contest that needs a version."""

    slug: Annotated[str, about("The contest's name in addresses.")]
    title: Annotated[str, about("The contest's name on pages.")]
    how: Annotated[
        Literal["plays", "will play", "played"],
        about("`will play` is in a rejudge or a later stage. Old replays need what was `played`."),
    ]


class GameVersionReport(Struct):
    """One version of an uploaded game."""

    game: Annotated[str, about("The game's name.")]
    number: Annotated[int, about("The version's number, from 1.")]
    title: Annotated[str, about("The game's name on pages.")]
    fingerprint: Annotated[str, about("Of the files that can alter results. Replays name it.")]
    uploaded_at: Annotated[str, about("When it was uploaded.")]
    uploaded_by: Annotated[str, about("Who uploaded it.")]
    size: Annotated[int, about("In bytes, unpacked.")]
    check: Annotated[
        CheckState,
        about("`failed` is a fault of the server. `unchecked` is from before games were checked."),
    ]
    progress: Annotated[float, about("Of the check, from 0 to 1.")]
    problem: Annotated[str, about("Why it is refused, or why the check failed.")]
    findings: Annotated[list[GameFinding], about("The result of each step of its check.")]
    in_use: Annotated[bool, about("Whether a new contest takes it.")]
    can_be_used: Annotated[bool, about("Whether it has passed, and using it changes anything.")]
    changes: Annotated[FileChanges | None, about("How it differs from an earlier version, if any.")]
    contests: Annotated[list[VersionUse], about("Those that need this version.")]

    @property
    def warnings(self) -> list[GameFinding]:
        return [each for each in self.findings if each.outcome == "warning"]


class UploadedGameReport(Struct):
    """An uploaded game, with its newest version first."""

    name: Annotated[str, about("The game's name in commands and contests.")]
    title: Annotated[str, about("The game's name on pages.")]
    version: Annotated[int | None, about("The number of the version in use.")]
    contests: Annotated[list[str], about("Their slugs.")]
    versions: Annotated[list[GameVersionReport], about("The newest first.")]


def of_every_game(db: Database) -> list[UploadedGameReport]:
    names = dict.fromkeys(each.name for each in uploads.every_game_version(db))
    return [of_game(db, name) for name in names]


def of_game(db: Database, name: str) -> UploadedGameReport:
    versions = uploading_games.versions_of(db, name)
    present = uploads.version_in_use(db, name)
    uses = uses_of(db, name)
    return UploadedGameReport(
        name=name,
        title=(present or versions[0]).title,
        version=present.number if present else None,
        contests=[each.slug for each in contests.with_game(db, name)],
        versions=[_report(db, each, present, uses.get(each.number, [])) for each in versions],
    )


def of_version(db: Database, version: GameVersion) -> GameVersionReport:
    uses = uses_of(db, version.name).get(version.number, [])
    return _report(db, version, uploads.version_in_use(db, version.name), uses)


def _report(
    db: Database, version: GameVersion, present: GameVersion | None, uses: list[VersionUse]
) -> GameVersionReport:
    job = game_checks.job_of(db, version)
    state = game_checks.state_of(job)
    check = game_checks.check_in(job)
    return GameVersionReport(
        game=version.name,
        number=version.number,
        title=version.title,
        fingerprint=fingerprint_of(version.referee),
        uploaded_at=times.as_iso(version.uploaded_at, ZoneInfo("UTC")),
        uploaded_by=version.uploader,
        size=version.size,
        check=state,
        progress=job.progress if job else 0.0,
        problem=job.error if job and state == "failed" else check.refusal,
        findings=check.findings,
        in_use=present is not None and present.number == version.number,
        can_be_used=state == "passed" and not uploading_games.is_used_everywhere(db, version),
        changes=version.changes,
        contests=uses,
    )


def uses_of(db: Database, name: str) -> dict[int, list[VersionUse]]:
    """The contests that need each of a game's versions, by its number."""
    found: dict[int, list[VersionUse]] = {}
    for record in contests.with_game(db, name):
        for referee, use in _referees_of(db, record.id):
            if referee and (version := uploads.version_in_use(db, name, referee)):
                uses = found.setdefault(version.number, [])
                if all(each.slug != use.slug for each in uses):
                    uses.append(use)
    return found


def _referees_of(db: Database, contest_id: int) -> Iterator[tuple[str, VersionUse]]:
    """Each referee that a contest needs, the present one first."""
    contest = find_by_id(db, contest_id)
    if not contest:
        return
    rehearsed = find_by_id(db, contest.record.rehearses or 0)
    title = f"{distinct_title(db, rehearsed)} (rehearsal)" if rehearsed else distinct_title(db, contest)
    if not contest.is_over:
        yield contest.epoch.referee, VersionUse(contest.slug, title, "plays")
        yield contest.record.offered_referee, VersionUse(contest.slug, title, "will play")
    for epoch in contests.epochs_of(db, contest_id):
        yield epoch.referee, VersionUse(contest.slug, title, "played")
