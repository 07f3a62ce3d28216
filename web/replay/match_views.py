"""Matches as one of their players sees them, as far as the visitor may know of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flask import abort

from judge.contests.boards import counting
from judge.contests.contest import Contest
from judge.contests.occasions import occasion_of
from judge.contests.visibility import Access, Role, match_access, public_names, viewpoint
from judge.matches import replays
from judge.matches.frames import Viewpoint
from judge.matches.verdicts import UNANSWERED
from judge.store import entrants, results
from judge.store.results import MatchEntry, MatchRecord, Recording
from judge.text.names import name_key
from web.core.context import db, role_in
from web.replay.downloads import site_name


class MatchView(NamedTuple):
    match: MatchRecord
    seat: int
    opponents: list[str]
    can_watch: bool
    title: str  # the match's label, in words
    stage_title: str
    seated: list[int]  # the entrants
    is_baseline: bool  # the match counts for nobody's rank
    occasion: str  # such as its tie

    @property
    def against(self) -> str:
        return ", ".join(self.opponents) or self.title

    @property
    def is_unanswered(self) -> bool:
        return self.match.verdict == UNANSWERED

    @property
    def outcome(self) -> str:
        ranks = self.match.score.ranks
        if len(ranks) != 2:
            return f"Place {ranks[self.seat]} of {len(ranks)}" if len(ranks) > 2 else ""
        if ranks[0] == ranks[1]:
            return "Draw"
        return "Win" if ranks[self.seat] == 1 else "Loss"

    @property
    def scores(self) -> list[float]:
        """The player's own score, and in a duel the opponent's after it."""
        scores = self.match.score.scores
        return [scores[self.seat], *([scores[1 - self.seat]] if len(scores) == 2 else [])]


def visible_matches(
    contest: Contest, player: int, matches: Sequence[MatchRecord], names: Mapping[int, str]
) -> list[MatchView]:
    """A player's visible matches by stage and opponent: the order of play would tell who submitted when."""
    players = entrants.players(db(), {each for match in matches for each in match.players})
    role = role_in(contest)
    views = []
    baselines = entrants.baseline_ids(db(), contest.id)
    for match in matches:
        seated = [players[each].entrant_id for each in match.players]
        if access := match_access(contest, role, match, seated):
            seat = match.players.index(player)
            opponents = [names[each] for each in seated[:seat] + seated[seat + 1 :]]
            stage_title = contest.stage_title(match.stage)
            if match.locked and contest.window(match.stage):
                stage_title += ", final"
            views.append(
                MatchView(
                    match,
                    seat,
                    opponents,
                    access is Access.REPLAY,
                    contest.formats[match.stage].title_of(match.label),
                    stage_title,
                    seated,
                    not baselines.isdisjoint(seated),
                    contest.formats[match.stage].occasion_of(match.label),
                )
            )
    return sorted(
        views, key=lambda each: (-each.match.stage, not each.match.locked, *_order(each.match, each.against))
    )


def _order(match: MatchRecord | MatchEntry, against: str) -> tuple[str, int, str, int]:
    return against.casefold() if len(match.players) > 1 else "", len(match.label), match.label, match.key


class MatchList:
    """What `visible_matches` would give for these entries. Only a slice of it is ever read from the store."""

    def __init__(
        self, contest: Contest, player: int, rows: list[tuple[MatchEntry, str]], names: Mapping[int, str]
    ) -> None:
        """Each entry comes with the words that name its opponents."""
        self._contest = contest
        self._player = player
        self._names = names
        self._rows = sorted(rows, key=lambda row: _order(*row))

    def containing(self, words: str) -> "MatchList":
        key = name_key(words)
        rows = [row for row in self._rows if key in name_key(row[1])]
        return MatchList(self._contest, self._player, rows, self._names)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, span: slice) -> list[MatchView]:
        matches = results.of_player(db(), self._player, [entry.id for entry, _ in self._rows[span]])
        return visible_matches(self._contest, self._player, matches, self._names)


class Watched(NamedTuple):
    match: MatchRecord
    recording: Recording
    replay: replays.Replay  # with the reports that this visitor may read
    viewpoint: Viewpoint


def watched(contest: Contest, key: int, role: Role | None = None) -> Watched:
    """A match with its replay, as a role may see it.

    A match that is hidden is answered exactly as one that does not exist.
    """
    role = role_in(contest) if role is None else role
    match = results.by_key(db(), key)
    players = entrants.players(db(), match.players if match else ())
    seated = [entrants.by_id(db(), players[each].entrant_id) for each in match.players] if match else []
    owners = [each for each in seated if each and each.contest_id == contest.id]
    if (
        not match
        or not owners
        or not (access := match_access(contest, role, match, [each.id for each in owners]))
        or (not role.is_staff and counting.is_void(db(), contest, match))
    ):
        abort(404, "There is no such match, or it has not been published.")
    if access is not Access.REPLAY:
        abort(403, "Until the finals, a match can be watched only by those who played in it.")
    recording = results.recording(db(), match)
    reports = {
        seat: recording.reports[seat] for seat, each in enumerate(owners) if role.sees_private(each.id)
    }
    names = public_names(db(), contest) if contest.freeze else {each.id: each.name for each in owners}
    occasion = occasion_of(contest, match, recording.played_at, site_name())
    replay = replays.unpack(recording.replay).copy_for([names[each.id] for each in owners], reports, occasion)
    return Watched(match, recording, replay, viewpoint(contest, role, replay, list(reports)))
