"""From the database to what an archive holds, and to the proof that the contest's own pages show."""

import tempfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple

from judge.archive import manifest
from judge.archive.manifest import Manifest, digest_of, hash_of_secret, source_file
from judge.contests.boards import counting
from judge.contests.contest import Contest
from judge.contests.occasions import in_order, occasion_of
from judge.contests.visibility import has_public_notes
from judge.errors import InputError
from judge.matches.folders.bundles import as_zip
from judge.matches.replays import Occasion, Replay, unpack
from judge.store import Database, boards, contests, entrants, results, uploads
from judge.store.boards import Board, Content
from judge.store.results import MatchRecord

_SITE = "judge"  # an archive outlives its server's address


class Proof(NamedTuple):
    secret_hash: str
    secret: str | None  # this and the next field are set once the contest is over
    digest: str | None


def _final_boards(db: Database, contest: Contest) -> tuple[Board, ...]:
    return tuple(board for board in boards.of_contest(db, contest.id) if board.kind == "final")


def proof(db: Database, contest: Contest) -> Proof:
    secret = contest.record.secret
    if not contest.is_over:
        return Proof(hash_of_secret(secret), None, None)
    return Proof(
        hash_of_secret(secret), secret.hex(), _digest(db, _final_boards(db, contest), contest.record.revision)
    )


@lru_cache(maxsize=32)
def _digest(db: Database, finals: tuple[Board, ...], revision: int) -> str:
    return digest_of(each for board in finals for each in results.checksums(db, board.pool))


def require_over(contest: Contest) -> None:
    if not contest.is_over:
        raise InputError(
            f"{contest.slug} is not over. An archive holds the secret behind all seeds, so the last stage"
            " must be revealed first. For a private copy, use `judge backup`."
        )


def collect(db: Database, contest: Contest, with_sources: bool) -> Manifest:
    require_over(contest)
    stages = [_stage(db, contest, board) for board in _final_boards(db, contest)]
    events = entrants.events(db, contest.id)
    rolls = [each.roll for stage in stages for each in (stage.standings, stage.advanced_by) if each]
    seated = {player for stage in stages for match in stage.matches for player in match.players}
    seated.update(*(roll.entrants for roll in rolls))
    players = entrants.players(db, seated)
    named = {event.entrant_id for event in events} | {player.entrant_id for player in players.values()}
    secret = contest.record.secret
    game = contest.game
    # The staff's own solutions may be set again next term.
    private = ("baseline", "house") if game.sparring_partner in game.private_house_bots else ("baseline",)
    kept_back = {each.id for each in entrants.of_contest(db, contest.id) if each.kind in private}
    return Manifest(
        slug=contest.slug,
        title=contest.config.title,
        game=contest.config.game,
        about=contest.config.about,
        secret=secret.hex(),
        secret_hash=hash_of_secret(secret),
        digest=_digest(db, _final_boards(db, contest), contest.record.revision),
        names={id: name for id, name in entrants.names(db, contest.id).items() if id in named},
        players={
            id: _player(db, each, with_sources and each.entrant_id not in kept_back)
            for id, each in sorted(players.items())
        },
        roster=[manifest.ArchivedEvent(each.entrant_id, each.at, each.kind, each.player) for each in events],
        stages=stages,
    )


def _stage(db: Database, contest: Contest, board: Board) -> manifest.ArchivedStage:
    number = board.stage
    epoch = contests.epoch(db, board.epoch)
    stage = contest.stages[number]
    final = boards.content(db, board)
    earlier = counting.superseded_standings(db, contest, board)
    counts = counting.counted_on(db, contest, board, final)
    has_counted = counting.deciding(db, contest.id, board)
    played = results.of_pool(db, board.pool)
    assert stage.rules and stage.deadline is not None
    return manifest.ArchivedStage(
        title=contest.stage_title(number),
        format=stage.rules.format,
        options=stage.rules.options,
        format_version=stage.rules.version,
        has_hidden_information=stage.rules.has_hidden_information,
        advance=contest.config.stages[number].advance,
        rules=epoch.rules,
        game=epoch.game if epoch.referee else None,
        settings=epoch.settings,
        started_at=stage.started_at,
        deadline=stage.deadline,
        extensions=contest.as_of_stage(number).extensions,
        qualified=stage.qualified,
        plays_best_bots=contest.plays_best_bots(number),
        standings=_standings(final),
        advanced_by=_standings(earlier) if earlier else None,
        matches=[
            manifest.ArchivedMatch(str(each.key), each.players, each.label, not counts(each.fixture))
            for each in played
            if has_counted(each.fixture)
        ],
        void_checksums=sorted(
            unpack(results.replay(db, each.key)).checksum for each in played if not has_counted(each.fixture)
        ),
    )


def _player(db: Database, player: entrants.PlayerRecord, with_source: bool) -> manifest.ArchivedPlayer:
    if player.erased_program:
        return manifest.ArchivedPlayer(
            player.entrant_id, player.erased_program, "", substitute=player.program
        )
    known = player.entrant_id, player.program, player.language
    if not with_source:
        return manifest.ArchivedPlayer(*known)
    source = uploads.source(db, player.program)
    return manifest.ArchivedPlayer(*known, source.entry, source.plan, list(source.attachments))


def _standings(content: Content) -> manifest.ArchivedStandings:
    return manifest.ArchivedStandings(
        content.roll, [line.row for line in content.lines], content.details, content.baselines
    )


def replays_of(
    db: Database, contest: Contest, archived: Manifest
) -> Iterator[tuple[bytes, list[str], Occasion]]:
    """Each replay as it is stored, with its seats' names and its occasion, in the manifest's order."""
    for stage in archived.stages:
        for match in _records_of(db, stage):
            recording = results.recording(db, match)
            occasion = occasion_of(contest, match, recording.played_at, _SITE)
            yield recording.replay, _names_in(archived, match), occasion


def replays_for_export(db: Database, contest: Contest, archived: Manifest) -> Iterator[Replay]:
    """The replays by stage and round, with the reports whose notes are public."""
    for stage in archived.stages:
        for match in in_order(contest, _records_of(db, stage)):
            recording = results.recording(db, match)
            reports = dict(enumerate(recording.reports)) if has_public_notes(contest) else {}
            occasion = occasion_of(contest, match, recording.played_at, _SITE)
            yield unpack(recording.replay).copy_for(_names_in(archived, match), reports, occasion)


def _records_of(db: Database, stage: manifest.ArchivedStage) -> Iterator[MatchRecord]:
    for match in stage.matches:
        record = results.by_key(db, int(match.key))
        assert record
        yield record


def _names_in(archived: Manifest, match: MatchRecord) -> list[str]:
    return [archived.names[archived.players[player].entrant] for player in match.players]


def books_of(db: Database, contest: Contest, archived: Manifest) -> dict[str, bytes]:
    """The stages' opening books by path. With them, `judge verify` checks what each match was dealt."""
    books = (contests.book_of(db, contest.game, stage.settings) for stage in archived.stages)
    return {manifest.book_file(book.digest): book.pack() for book in books if book}


def referees_of(db: Database, archived: Manifest) -> Iterator[tuple[str, bytes]]:
    """An uploaded game in each version that played, for `judge verify --game`. It goes with the sources."""
    if any(player.entry for player in archived.players.values()):
        for digest in {stage.game.digest for stage in archived.stages if stage.game}:
            rules = uploads.source(db, digest)
            yield f"sources/game-{digest[:7]}.zip", as_zip(rules.files, rules.attachments)


def sources_of(db: Database, archived: Manifest) -> Iterator[tuple[str, IO[bytes]]]:
    for id, player in archived.players.items():
        if player.entry is not None:
            source = uploads.source(db, player.program)
            with tempfile.TemporaryFile(dir=db.folder) as packed:
                source.write_zip(packed)
                packed.seek(0)
                yield source_file(id), packed
