"""A home ladder's standings, whole and in slices, and its matches. Rows are as the commands' JSON."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, TypeAlias

from msgspec.structs import replace

from judge.formats import Fixture, Score
from judge.formats.ladder import FAR_AHEAD, STILL_NEW
from judge.formats.marathon import OnSeeds
from judge.formats.rating.bradley_terry import Ratings, as_margin, as_rating, performances
from judge.formats.rating.history import ResultHistory
from judge.formats.values import outcome_of
from judge.home_ladder.keeping import HomeLadder
from judge.home_ladder.playing import matches_in
from judge.matches import replays
from judge.matches.replays import Replay
from judge.store import results
from judge.text.words import number
from judge.workbench import slices
from judge.workbench.slices import Appearance, PlayedMatch, Slicing

JsonRow: TypeAlias = dict[str, Any]


class LadderTables:
    """A ladder's results as they are now."""

    def __init__(self, ladder: HomeLadder) -> None:
        self.ladder = ladder
        self.field = ladder.field()
        self.names = ladder.names()
        self.versions = {each.player: each for each in ladder.versions()}

    @cached_property
    def matches(self) -> list[PlayedMatch]:
        """All matches, in the order in which they were played."""
        stored = [
            (match, tuple(each.verdict for each in reports), tuple(each.data for each in reports))
            for match, reports in results.with_reports(self.ladder.db, self.ladder.pool)
            if all(player in self.names for player in match.players)  # or it was added a moment ago
        ]
        values = matches_in(self.ladder, self.field, [match.fixture for match, _, _ in stored])
        return [
            PlayedMatch(
                match.key, value.seed, match.players, match.score.scores, match.score.ranks, verdicts, data
            )
            for (match, verdicts, data), value in zip(stored, values, strict=True)
        ]

    @cached_property
    def appearances(self) -> list[Appearance]:
        parameters_of = self.field.case_parameters if self.ladder.is_solo else None
        seeds = {each.seed for each in self.matches}
        cases = {seed: parameters_of(seed) for seed in seeds} if parameters_of else {}
        return slices.appearances_in(self.matches, cases)

    def show(self, by: str | None = None, where: Sequence[str] = ()) -> JsonRow:
        """The standings, of the results that meet the conditions. With `by`, also those of each group."""
        if by is None and not where and not self.ladder.is_solo:
            return {"standings": self._rated()}
        chosen = slices.where(self.appearances, where)
        found: JsonRow = {
            "standings": self._standings(chosen) if where or self.ladder.is_solo else self._rated()
        }
        if by is not None:
            groups = slices.grouped(chosen, Slicing.read(by, self.appearances))
            found["groups"] = [{"value": value, "standings": self._standings(each)} for value, each in groups]
        return found

    def _standings(self, appearances: Sequence[Appearance]) -> list[JsonRow]:
        own: dict[int, list[Appearance]] = defaultdict(list)
        for each in appearances:
            if each.player in self.field.players:
                own[each.player].append(each)
        figures = self._shares(own) if self.ladder.is_solo else self._performances(own)
        measure = "score" if self.ladder.is_solo else "rating"
        order = sorted(figures, key=lambda player: (-figures[player][measure], player))
        return [self._row(rank, player, figures[player]) for rank, player in enumerate(order, 1)]

    def _row(self, rank: int, player: int, figures: JsonRow) -> JsonRow:
        return {"rank": rank, "bot": self.names[player], **figures, "note": self.versions[player].note}

    # Several seats

    @cached_property
    def _history(self) -> ResultHistory:
        return ResultHistory(results.scores(self.ladder.db, self.ladder.pool))

    def _rated(self) -> list[JsonRow]:
        self._history.standing(self.field.players, is_exact=True)
        rows = self.ladder.contest.format.standings(replace(self.field, history=self._history), {})
        keys = ("rating", "margin", "games", "wins", "draws", "losses")
        return [
            self._row(
                row.rank,
                row.player,
                {key: row.figures[key] for key in keys}
                | {"is_new": row.note == STILL_NEW, "is_far_ahead": row.note == FAR_AHEAD},
            )
            for row in rows
        ]

    def _performances(self, own: dict[int, list[Appearance]]) -> dict[int, JsonRow]:
        """Each bot's rating in some of its games, against its opponents' ratings in all of theirs."""
        everyone = list(self.names)
        places = {player: place for place, player in enumerate(everyone)}
        standing = self._history.standing(everyone, is_exact=True)
        games = [
            (each.seat, [places[player] for player in each.match.players], each.match.ranks)
            for appearances in own.values()
            for each in appearances
        ]
        strength, information = performances(
            Ratings(standing.strength, standing.information, standing.prior), games
        )
        return {
            player: {
                "rating": as_rating(float(strength[places[player]])),
                "margin": as_margin(1 / float(information[places[player]])),
                "games": len(appearances),
                **slices.record_of(appearances),
            }
            for player, appearances in own.items()
        }

    def head_to_head(self, where: Sequence[str] = ()) -> list[JsonRow]:
        """How often each bot finished ahead of each other that it has met, level with it, and behind it."""
        tallies: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
        for each in slices.where(self.appearances, where):
            for player, rank in zip(each.match.players, each.match.ranks, strict=True):
                if player != each.player and {player, each.player} <= self.versions.keys():
                    tallies[each.player, player][outcome_of(each.match.ranks[each.seat], rank)] += 1
        return [
            {
                "bot": self.names[own],
                "against": self.names[other],
                "wins": wins,
                "draws": draws,
                "losses": losses,
            }
            for (own, other), (wins, draws, losses) in sorted(tallies.items())
        ]

    # One seat

    @cached_property
    def shares(self) -> dict[int, float | None]:
        """By match, its share of any version's best score on its seed. None if it is invalid."""
        seeds = tuple(dict.fromkeys(each.seed for each in self.matches))
        format = OnSeeds(seeds=seeds, known={})
        labels = dict(zip(seeds, format.ranked_cases(self.field), strict=True))
        places = {seed: place for place, seed in enumerate(seeds)}
        scores = {
            Fixture(each.players, labels[each.seed]): Score(each.scores, each.ranks) for each in self.matches
        }
        shares = format.shares(replace(self.field, players=tuple(self.versions)), scores)
        found = {each.key: shares[each.players[0]][places[each.seed]] for each in self.matches}
        return {key: None if share is None or share < 0 else share for key, share in found.items()}

    def _shares(self, own: dict[int, list[Appearance]]) -> dict[int, JsonRow]:
        figures = {}
        for player, appearances in own.items():
            shares = [self.shares[each.match.key] for each in appearances]
            valid = [each.match.scores[0] for each in appearances if self.shares[each.match.key] is not None]
            figures[player] = {
                "score": round(100 * fmean(share or 0 for share in shares), 3),
                "total": number(sum(valid)),
                "games": len(shares),
                "bests": shares.count(1),
                "invalid": shares.count(None),
            }
        return figures

    # Matches

    def chosen_matches(
        self, bot: str | None = None, where: Sequence[str] = (), only_lost: bool = False
    ) -> list[PlayedMatch]:
        """The matches in which a bot, or any, meets the conditions."""
        player = None if bot is None else self.ladder.version(bot).player
        chosen = {
            each.match.key: each.match
            for each in slices.where(self.appearances, where)
            if player in (None, each.player) and (not only_lost or self._is_lost(each))
        }
        return list(chosen.values())

    def _is_lost(self, appearance: Appearance) -> bool:
        if self.ladder.is_solo:
            return self.shares[appearance.match.key] != 1
        return appearance.match.ranks[appearance.seat] > 1

    def as_json(self, match: PlayedMatch) -> JsonRow:
        return {"id": str(match.key), **match.as_json(self.names)}

    def replay_of(self, match: PlayedMatch) -> Replay:
        """A match's replay, with its names and all its logs."""
        stored = results.by_key(self.ladder.db, match.key)
        assert stored
        recording = results.recording(self.ladder.db, stored)
        names = [self.names[player] for player in match.players]
        return replays.unpack(recording.replay).copy_for(names, dict(enumerate(recording.reports)))
