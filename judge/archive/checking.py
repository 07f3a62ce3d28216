"""Whether all in an archive follows from its secret, its roster and its moves. No bot is run."""

import hashlib
import io
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias

import msgspec
from msgspec.structs import replace

from games import UnknownGame, load_game
from judge.archive.manifest import (
    ArchivedMatch,
    ArchivedStage,
    ArchivedStandings,
    book_file,
    digest_of,
    hash_of_secret,
    source_file,
)
from judge.archive.packing import Reader
from judge.contests.boards.roster import Entry, players_in_play
from judge.contests.boards.seeds import stage_seeds
from judge.contests.config import MAX_BASELINES, StageConfig
from judge.errors import InputError
from judge.formats import Field, Fixture, Roll, Score, read_format
from judge.matches import replays
from judge.matches.books import Book, named_book
from judge.matches.game_record import stand_in
from judge.matches.values import Match
from judge.work.cores import Mapper
from submissions import Attachment, Source

PROVED = (
    "Every match follows the rules, on the seed that the secret gives it. The fields follow from the roster,"
    " and the draw, the standings and who went on follow from the matches."
)
PROVED_WITHOUT_A_REFEREE = PROVED.replace("follows the rules, on", "fits its checksum, and has")
REFEREE_NOT_RUN = "that the moves are legal and give the scores, unless you give the game's folder as --game"
TESTER_NOT_RUN = "that the tester gave these scores, since it needs the bot. `judge reproduce` runs both"
_BOTS_NOT_RUN = (
    "that the bots made these moves, or had these time-outs and crashes. `judge reproduce` tests that, given"
    " a bot's source"
)
UNPROVED_BY_A_REPLAY = [
    _BOTS_NOT_RUN,
    "that it is the match that was played, unless its checksum is the one on the match's page",
]
_MAX_PLAYERS = 5000


def unproved(has_secret_hash: bool, has_digest: bool) -> list[str]:
    claims = [
        _BOTS_NOT_RUN,
        "that the roster has every upload at its true time, or that rulings and extensions were just",
        "that the organizer kept the secret from entrants, or chose the settings before seeing any result",
    ]
    if not has_secret_hash:
        claims.append(
            "that the secret was fixed at the start, unless you give --secret-hash as it was shown then"
        )
    if not has_digest:
        claims.append(
            "that these are the replays that were published, unless you give --digest from the contest's page"
        )
    return claims


class ArchiveFlaw(Exception):
    pass


def first_flaw(
    archive: Reader,
    secret_hash: str | None,
    digest: str | None,
    count_one: Callable[[], None] = lambda: None,
    mapper: Mapper = map,
) -> str | None:
    """The first thing that does not follow. `InputError` means that the archive cannot be checked."""
    manifest = archive.manifest
    try:
        if hash_of_secret(bytes.fromhex(manifest.secret)) != manifest.secret_hash:
            raise ArchiveFlaw("The secret does not have the hash that was published.")
        if secret_hash and secret_hash.strip().lower() != manifest.secret_hash:
            raise ArchiveFlaw("The secret does not have the hash that you gave.")
        if not {player.entrant for player in manifest.players.values()} <= manifest.names.keys():
            raise ArchiveFlaw("One of its programs belongs to no entrant.")
        checksums = [
            each
            for number in range(len(manifest.stages))
            for each in _StageCheck(archive, number).run(count_one, mapper)
        ]
        if digest_of(checksums) != manifest.digest:
            raise ArchiveFlaw(
                "The replays do not have the digest that was published: one was changed, added or left out."
            )
        if digest and digest.strip().lower() != manifest.digest:
            raise ArchiveFlaw("The replays do not have the digest that you gave.")
        _check_files(archive)
    except ArchiveFlaw as flaw:
        return str(flaw)
    return None


def _check_files(archive: Reader) -> None:
    manifest = archive.manifest
    for name, expected in manifest.files.items():
        if (data := archive.read(name)) is None or hashlib.sha256(data).hexdigest() != expected:
            raise ArchiveFlaw(f"The file {name[:200]} {'is missing' if data is None else 'was changed'}.")
    for id, player in manifest.players.items():
        if player.entry is not None:
            files = archive.files_in(source_file(id))
            large = {
                name: Attachment.of(partial(io.BytesIO, files.pop(name, b""))) for name in player.attachments
            }
            source = Source(player.language, player.entry, files, player.plan, large)
            if source.digest() != player.program:
                raise ArchiveFlaw(
                    f"{source_file(id)} is not the program that {manifest.names[player.entrant]} played."
                )


class _Claim(NamedTuple):
    file: str
    packed: bytes
    expected: Match
    substitutes: tuple[str | None, ...]  # by seat, the program that may have played for an erased one


_Problem: TypeAlias = str | InputError
"""What is wrong with a match, or why there is no telling. It is a value, so that the first is named first."""


def _examined(claim: _Claim | _Problem) -> tuple[Score, str] | _Problem:
    """The result and the checksum of a match that is sound, or else its problem."""
    if not isinstance(claim, _Claim):
        return claim
    try:
        replay = replays.unpack(claim.packed)
        seats = zip(claim.expected.programs, claim.substitutes, strict=True)
        programs = tuple(other if other in replay.match.programs else own for own, other in seats)
        expected = replace(claim.expected, programs=programs)
        for what in ("game", "rules", "referee", "programs", "seed", "settings", "params", "opening"):
            if (found := getattr(replay.match, what)) != (wanted := getattr(expected, what)):
                return f"has the {what} {found!s:.300}, but should have {wanted!s:.300}."
        if flaw := replays.first_flaw(replay):
            return f"does not follow. {flaw}"
    except InputError as error:
        return InputError(f"{claim.file}: {error}")
    return Score(replay.scores, replay.ranks), replay.checksum


class _StageCheck:
    def __init__(self, archive: Reader, number: int) -> None:
        self._archive = archive
        self._manifest = archive.manifest
        self._number = number
        self._stage: ArchivedStage = archive.manifest.stages[number]
        try:
            stage = self._stage
            name = self._manifest.game
            self._game = (
                stand_in(name, stage.rules, stage.settings, stage.game) if stage.game else load_game(name)
            )
        except UnknownGame as error:
            raise InputError(f"The archive cannot be checked here: {error}") from error
        self._format = read_format(self._stage.format, self._stage.options, self._game.seats)
        self._programs = {id: player.program for id, player in self._manifest.players.items()}
        self._results: dict[Fixture, Score] = {}

    def _flaw(self, text: str) -> ArchiveFlaw:
        return ArchiveFlaw(f"Stage {self._number + 1}, {self._stage.format}: {text}")

    def _name(self, player: int) -> str:
        known = self._manifest.players.get(player)
        return self._manifest.names[known.entrant] if known else f"an unknown player, {player}"

    def _title(self, fixture: Fixture | ArchivedMatch) -> str:
        return f"The match {' v '.join(map(self._name, fixture.players[:20]))} ({fixture.label[:100]})"

    def _field(self, roll: Roll) -> Field:
        seed = stage_seeds(bytes.fromhex(self._manifest.secret), self._number, locked=True)
        field = self._format.field(self._game, roll, seed, version=self._stage.format_version)
        return field.as_declared(self._stage.has_hidden_information)

    def run(self, count_one: Callable[[], None], mapper: Mapper) -> list[str]:
        """Checks the stage, and returns the checksums that it adds to the digest."""
        stage = self._stage
        both = [each for each in (stage.advanced_by, stage.standings) if each]
        for standings in both:
            self._check_roll(standings.roll)
        # A match that these standings do not count must still be sound.
        entrants = {id: player.entrant for id, player in self._manifest.players.items()}
        everyone = self._field(replace(stage.standings.roll, entrants=entrants))
        checksums = []
        for match, found in zip(stage.matches, mapper(_examined, self._claims(everyone)), strict=True):
            if isinstance(found, str):
                raise self._flaw(f"{self._title(match)} {found}")
            if isinstance(found, InputError):
                raise found
            self._results[Fixture(match.players, match.label)], checksum = found
            checksums.append(checksum)
            count_one()
        for standings in both:
            self._check_standings(standings)
        if self._number + 1 < len(self._manifest.stages):
            self._check_advancement(both[0], self._manifest.stages[self._number + 1])
        return checksums + stage.void_checksums

    def _left_by(self, at: float, *kinds: str) -> set[int]:
        return {each.entrant_id for each in self._manifest.roster if each.kind in kinds and each.at <= at}

    def _deadline_of(self, entrant: int) -> float:
        return self._stage.extensions.get(entrant, self._stage.deadline)

    def _carried_over(self) -> dict[int, int]:
        """Each entrant's best bot in the stage before, if this stage says that it plays those."""
        if not self._stage.plays_best_bots or not self._number:
            return {}
        before = self._manifest.stages[self._number - 1]
        standings = before.advanced_by or before.standings
        return {standings.roll.entrants[row.player]: row.player for row in standings.rows}

    def _check_roll(self, roll: Roll) -> None:
        """Checks that everyone plays their last version from before their deadline, unless they left or were
        disqualified.
        """
        manifest = self._manifest
        stage = self._stage
        if len(roll.players) > _MAX_PLAYERS:
            raise InputError(f"The archive has too many entrants: the limit is {_MAX_PLAYERS:,}.")
        latest: dict[int, Entry] = {}
        for event in sorted(manifest.roster, key=lambda each: each.at):
            if event.kind == "activate" and event.player and event.at < self._deadline_of(event.entrant_id):
                latest[event.entrant_id] = latest.pop(event.entrant_id, Entry())
                latest[event.entrant_id].enter(event.player, submission=None)
        known = {id: manifest.players[id].entrant for id in roll.entrants if id in manifest.players}
        if known != roll.entrants or not known.keys() >= roll.everyone:
            raise self._flaw("Its field has a program under the wrong entrant.")
        if len(roll.baselines) > MAX_BASELINES or any(known[each] in latest for each in roll.baselines):
            raise self._flaw("It has an entrant among its baselines, or too many of those.")
        present = {known[id] for id in roll.players}
        admitted = set(latest if stage.qualified is None else stage.qualified)
        for entrant in sorted((latest.keys() & admitted) - present):
            if entrant not in self._left_by(math.inf, "disqualify") | self._left_by(
                self._deadline_of(entrant), "withdraw"
            ):
                raise self._flaw(
                    f"{manifest.names.get(entrant, entrant)} had a bot in time, but is not in it."
                )
        entries = {entrant: entry for entrant, entry in latest.items() if entrant in present & admitted}
        in_play = players_in_play(entries, self._format.bots_in_play, self._carried_over())
        if roll.players != tuple(player for players in in_play.values() for player in players):
            raise self._flaw(
                "Its field is not everyone's last version before the deadline, in order of receipt."
            )
        if roll.seeding != tuple(in_play[each][-1] for each in stage.qualified or latest if each in in_play):
            raise self._flaw("Its seeding is not the order in which they qualified.")
        for players, kinds in (
            (roll.walkovers, ("withdraw", "disqualify")),
            ((*roll.unranked, *roll.struck), ("disqualify",)),
        ):
            for player in players:
                if known.get(player) not in self._left_by(math.inf, *kinds):
                    raise self._flaw(f"{self._name(player)} forfeits, but never left the contest.")
        if any(not 1 <= rank <= len(roll.players) for rank in roll.shown_ranks.values()) or (
            roll.shown_ranks and not roll.unranked
        ):
            raise self._flaw("It leaves places vacant that no disqualified bot had.")
        seats = self._format.seats_in(self._game)
        if seats > 2 and not seats - 1 <= len(roll.fillers) < self._game.seats[-1]:
            raise self._flaw("It has the wrong number of house bots for empty seats.")

    def _book(self) -> Book | None:
        if not (named := named_book(self._game, self._stage.settings)):
            return None
        file = book_file(named.digest)
        book = Book.unpack(self._archive.read(file) or b"")
        if book.digest != named.digest:
            raise self._flaw(f"Its opening book, {file}, is missing or was changed.")
        return book

    def _claims(self, field: Field) -> Iterator[_Claim | _Problem]:
        blank = replace(Match.of(self._game, self._stage.settings), rules=self._stage.rules)
        book = self._book()
        seen = set()
        for match in self._stage.matches:
            fixture = Fixture(match.players, match.label)
            try:
                if (packed := self._archive.read(match.file, replays.MAX_PACKED_MB)) is None:
                    yield f"is missing: there is no {match.file}."
                elif fixture in seen or len(match.players) != field.seats:
                    yield "is listed twice, or has the wrong number of seats."
                else:
                    yield _Claim(
                        match.file,
                        packed,
                        self._format.match(field, fixture, blank, self._programs, book),
                        tuple(self._manifest.players[each].substitute for each in fixture.players),
                    )
            except InputError as error:
                yield error
            except (KeyError, ValueError, IndexError):
                yield "is none that this format plays among these entrants."
            seen.add(fixture)

    def _check_standings(self, standings: ArchivedStandings) -> None:
        format = self._format
        field = self._field(standings.roll)
        # Before any schedule is drawn up, which for a forged archive could take for ever.
        if (due := format.fewest_matches(field)) > 2 * len(self._results) + 10_000:
            raise self._flaw(f"It should have {due:,} matches, but has {len(self._results):,}.")
        if missing := next(format.lacking(field, self._results), None):
            raise self._flaw(f"{self._title(missing)} is missing.")
        for row, published in zip_longest(format.ranked(field, self._results), standings.rows):
            if not row or not published:
                raise self._flaw("Its standings do not have one line for each bot.")
            if (row.rank, row.player) != (published.rank, published.player):
                given = f"{self._name(published.player)} as {published.rank}"
                raise self._flaw(f"The matches rank {self._name(row.player)} {row.rank}, but it has {given}.")
            for key in sorted(row.figures | published.figures):
                true = row.figures.get(key, math.nan)
                given_figure = published.figures.get(key, math.nan)
                if not abs(true - given_figure) <= format.figure_tolerance:
                    name = self._name(row.player)
                    raise self._flaw(
                        f"The matches give {name} {key} of {true:.10g}, not {given_figure:.10g}."
                    )
        baselines = [
            format.baseline_row(field, self._results, standings.rows, each) for each in field.baselines
        ]
        if baselines != standings.baselines:
            raise self._flaw("The baselines' records are not what the matches give.")
        if _as_json(format.details(field, self._results)) != standings.details:
            raise self._flaw("Its draw, bracket or breakdown is not what the secret and the matches give.")

    def _check_advancement(self, standings: ArchivedStandings, following: ArchivedStage) -> None:
        ranked = [standings.roll.entrants[row.player] for row in standings.rows]
        places = StageConfig(format=self._stage.format, advance=self._stage.advance).advancing(len(ranked))
        qualified = following.qualified or []
        may_be_passed_over = self._left_by(following.started_at, "withdraw", "disqualify") - set(qualified)
        if following.qualified != [each for each in ranked if each not in may_be_passed_over][:places]:
            raise self._flaw(f"Those who went on are not the best {places} who were still in the contest.")


def _as_json(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))
