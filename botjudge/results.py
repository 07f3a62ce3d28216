"""Results as the library returns them and `--json` prints them."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from judge.formats.bracket import Bracket
from judge.matches import replays
from judge.matches.exports import export_text
from judge.matches.values import BotFault, Result
from judge.text.validation import unknown
from judge.text.words import number
from judge.work.tournament import Tournament
from judge.workbench.decisions import SeatDecision, decisions_in
from judge.workbench.exporting import occasion_at_home
from judge.workbench.lineup import Lineup, allow_referee
from judge.workbench.slices import PlayedMatch


class MatchReplay:
    """A recorded match. `names`, `scores` and `ranks` are by seat."""

    def __init__(self, replay: replays.Replay, allow_referee: Callable[[], None] | None = None) -> None:
        """`allow_referee` is called before the referee is needed, which matters for a game folder."""
        self._replay = replay
        self._allow_referee = allow_referee
        self.game: str = replay.match.game
        self.seed: int = replay.match.seed
        self.settings: dict[str, Any] = replay.match.settings
        self.names: tuple[str, ...] = replay.names
        self.scores: tuple[float, ...] = replay.scores
        self.ranks: tuple[int, ...] = replay.ranks

    @cached_property
    def frames(self) -> list[Any]:
        """All that the game's viewer is given, as JSON values. Their shape is the game's own."""
        return list(msgspec.json.decode(msgspec.json.encode(replays.watch(self._replay).frames)))

    @cached_property
    def decisions(self) -> list[SeatDecision]:
        """What each seat was asked and what it answered, in the order of the match."""
        if self._allow_referee:
            self._allow_referee()
        return list(decisions_in(self._replay))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `judge view`, `judge reproduce` and `read_replay`."""
        Path(path).write_bytes(self._replay.pack())

    def export(self, format: str) -> str:
        """The match in a format of its game, such as "pgn" for chess."""
        offered = self._replay.match.played_game().exports
        if format not in offered:
            raise unknown(f"{self.game} format", format, offered)
        return export_text(self._replay, format)

    def __repr__(self) -> str:
        return f"<{self.game} on seed {self.seed}: {' v '.join(self.names)}>"


class SeatResult(Struct, frozen=True):
    """One seat of a match. Times are in seconds, unless their name says otherwise."""

    bot: str
    score: int | float
    rank: int
    cpu_s: float
    wall_s: float
    slowest_s: float
    moves: int
    legal_moves: int
    faults: list[BotFault]
    log: str
    output: str
    times_ms: list[tuple[float, float]]
    notes: dict[int, str]
    denied: list[str]
    runtime: str
    startup_s: float
    acknowledgements: int

    def __getitem__(self, key: str) -> Any:
        """Gives a field by its key, so that code which read `--json` works unchanged."""
        return asdict(self)[key]


class MatchResult(Struct, frozen=True):
    """What `judge play --json` prints, and the replay."""

    seed: int
    moves: int
    seats: list[SeatResult]
    replay: MatchReplay


class TournamentResult(Struct, frozen=True):
    """What `judge tournament --json` prints."""

    seed: int
    matches: int
    moves: int
    standings: list[dict[str, Any]]  # the best first, each with `rank`, `bot` and the format's figures
    rounds: list[list[dict[str, Any]]]  # of a bracket: its ties
    house_bots: list[str]  # the house bots that filled empty seats
    results: list[dict[str, Any]]  # of each match: its `seed`, and its `seats` as in a ladder's matches


def match_result(lineup: Lineup, result: Result) -> MatchResult:
    seats = [
        msgspec.convert(
            {**asdict(report), "bot": name, "score": number(score), "rank": rank},
            SeatResult,
            from_attributes=True,
        )
        for name, score, rank, report in zip(
            lineup.names, result.scores, result.ranks, result.seats, strict=True
        )
    ]
    occasion = occasion_at_home(lineup.game.title, "match")
    replay = replays.unpack(result.replay).copy_for(lineup.names, dict(enumerate(result.seats)), occasion)
    recorded = MatchReplay(replay, partial(allow_referee, lineup.game, lineup.setup))
    return MatchResult(lineup.seed, result.moves, seats, recorded)


def _results_of(played: Tournament, names: dict[int, str]) -> list[dict[str, Any]]:
    results = []
    for fixture in sorted(played.results, key=lambda each: (each.players, each.label)):
        score = played.results[fixture]
        verdicts, data = zip(*played.remarks_on(fixture), strict=True)
        seed = played.format.seed_of(played.field, fixture)
        match = PlayedMatch(0, seed, fixture.players, score.scores, score.ranks, verdicts, data)
        results.append(match.as_json(names))
    return results


def tournament_result(played: Tournament, lists_matches: bool = True) -> TournamentResult:
    format = played.format
    names = {player: bot.title for player, bot in enumerate(played.seating.bots)}
    rounds: dict[int, list[dict[str, Any]]] = {}
    ties = format.bracket(played.field, played.results) if isinstance(format, Bracket) else []
    for tie in ties:
        assert tie.winner is not None
        rounds.setdefault(tie.round, []).append(
            {
                "name": tie.name,
                "bots": [names[side] for side in tie.sides if side is not None],
                "score": list(map(number, tie.tally)),
                "winner": names[tie.winner],
                "decided_by": tie.decided_by,
            }
        )
    rows = format.standings(played.field, played.results)
    standings = [{"rank": row.rank, "bot": names[row.player], **row.figures} for row in rows]
    house = [bot.name for bot in played.fillers]
    results = _results_of(played, names) if lists_matches else []
    return TournamentResult(
        played.seed, len(played.results), played.moves, standings, list(rounds.values()), house, results
    )
