"""The last stage, cut into scenes and beats for an audience.

Scene 0 is the title and the last is the podium. In between come the bracket and then a scene per tie, or,
for a stage with no bracket, the places from the last up. `view` gives out only what the cue has reached,
down to the frames of a match, so nothing later can be read from it or guessed from its size.
"""

from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from judge.contests.contest import Contest
from judge.contests.seeds import match_key
from judge.formats.knockout import Tie
from judge.matches import replays
from judge.store import Database, boards, entrants, results
from judge.store.boards import Board, Line
from judge.store.entrants import Entrant

_FIRST_TIE = 2
_PLACES_PER_SCENE = 10


class Cue(Struct, frozen=True):
    scene: int = 0
    beat: int = 0
    speed: float = 1.0
    at: float = 0.0  # when this beat began, so that a page which is reloaded can catch up
    ties_shown: int = 0  # how many results the hall has seen, even if the organizer has since gone back


class _Chapter(NamedTuple):
    game: int
    replay: replays.Replay
    frames: list[Any]
    start: int
    end: int


def cue_of(contest: Contest) -> Cue:
    return msgspec.convert(contest.record.cue or {}, Cue)


class ShowScript:
    def __init__(self, db: Database, contest: Contest, board: Board) -> None:
        self._db, self._contest, self._board = db, contest, board
        self._content = boards.content(db, board)
        self._names = entrants.names(db, contest.id)
        self._chapters: dict[int, list[_Chapter]] = {}
        self.has_bracket = contest.formats[-1].name == "knockout"
        self.bracket = msgspec.convert(self._content.details, list[Tie]) if self.has_bracket else []
        self.ties = [tie for tie in self.bracket if not tie.is_bye]
        lines = self._content.lines
        groups = [
            lines[start : start + _PLACES_PER_SCENE] for start in range(0, len(lines), _PLACES_PER_SCENE)
        ]
        self._groups = groups[::-1]
        self.podium = _FIRST_TIE + len(self.ties) if self.has_bracket else 1 + len(groups)

    @classmethod
    def of(cls, db: Database, contest: Contest) -> "ShowScript | None":
        last = len(contest.config.stages) - 1
        stored = boards.of_contest(db, contest.id)
        board = next((each for each in stored if (each.kind, each.stage) == ("final", last)), None)
        return cls(db, contest, board) if board else None

    def beats(self, scene: int) -> int:
        if not 0 < scene < self.podium:
            return 1
        if not self.has_bracket:
            return len(self._groups[scene - 1])
        return 1 if scene < _FIRST_TIE else len(self._chapters_of(scene)) + 2  # the line-up, and the result

    def clamped(self, cue: Cue) -> tuple[int, int]:
        """A walkover or a disqualification can shorten the script under a cue."""
        scene = min(cue.scene, self.podium if self._contest.is_over else self.podium - 1)
        return scene, min(cue.beat, self.beats(scene) - 1)

    def ties_shown_at(self, scene: int, beat: int) -> int:
        return min(max(scene - _FIRST_TIE + (beat == self.beats(scene) - 1), 0), len(self.ties))

    def _chapters_of(self, scene: int) -> list[_Chapter]:
        if scene not in self._chapters:
            ends_chapter = self._contest.game.ends_chapter
            found: list[_Chapter] = []
            for game, fixture in enumerate(self.ties[scene - _FIRST_TIE].played):
                match = results.by_key(
                    self._db, match_key(self._contest.record.secret, self._board.pool, fixture)
                )
                assert match
                replay = replays.unpack(results.recording(self._db, match).replay)
                frames = replays.watch(replay).frames
                pauses = {at for at, frame in enumerate(frames, 1) if ends_chapter and ends_chapter(frame)}
                ends = sorted(pauses | {len(frames)})
                found += (
                    _Chapter(game, replay, frames, *span) for span in zip([0, *ends], ends, strict=False)
                )
            self._chapters[scene] = found
        return self._chapters[scene]

    @cached_property
    def entrant_of(self) -> dict[int, int]:
        """The bracket's entrants, by player."""
        sides = {side for tie in self.bracket for side in tie.sides if side}
        return {id: player.entrant_id for id, player in entrants.players(self._db, sides).items()}

    def _name(self, player: int | None) -> str | None:
        return self._names[self.entrant_of[player]] if player else None

    def view(self, cue: Cue) -> dict[str, Any]:
        scene, beat = self.clamped(cue)
        if scene == 0:
            return {"kind": "title"}
        if scene == self.podium:
            return {"kind": "podium", "places": list(map(self._place, self._content.lines[:8]))}
        if not self.has_bracket:
            group = self._groups[scene - 1]
            hidden = len(group) - beat - 1
            return {"kind": "places", "hidden": hidden, "places": list(map(self._place, group[hidden:]))}
        bracket = self._bracket_after(self.ties_shown_at(scene, beat))
        if scene < _FIRST_TIE:
            return {"kind": "bracket", "bracket": bracket}
        tie, chapters = self.ties[scene - _FIRST_TIE], self._chapters_of(scene)
        shown = {"bracket": bracket, "tie": self.bracket.index(tie)}
        if 0 < beat <= len(chapters):
            return {"kind": "play", **shown, **self._play(tie, chapters[:beat])}
        return {"kind": "result" if beat else "line-up", **shown}

    def _place(self, line: Line) -> dict[str, Any]:
        figures = [
            f"{line.figures[each.key]:,.{each.decimals}f} {each.title.lower()}"
            for each in self._content.columns
        ]
        return {"rank": line.rank, "name": self._names[line.entrant], "figure": "".join(figures[:1])}

    def _bracket_after(self, ties_shown: int) -> list[dict[str, Any]]:
        undecided: set[int | None] = set()  # players whose way onward the hall does not know yet
        shown = []
        for tie in self.bracket:
            is_known = tie.is_bye or tie in self.ties[:ties_shown]
            sides = [None if side in undecided else self._name(side) for side in tie.sides]
            facts = {"name": tie.name, "round": tie.round, "best_of": tie.best_of, "is_bye": tie.is_bye}
            outcome = {
                "tally": tie.tally,
                "winner": tie.sides.index(tie.winner),
                "decided_by": tie.decided_by,
            }
            shown.append({**facts, "sides": sides, **(outcome if is_known else {})})
            if not is_known:
                undecided.update(tie.sides)
        return shown

    def _play(self, tie: Tie, chapters: list[_Chapter]) -> dict[str, Any]:
        game, replay, frames, start, end = chapters[-1]
        wins = dict.fromkeys(tie.sides, 0)
        for earlier, ranks in {each.game: each.replay.ranks for each in chapters if each.game < game}.items():
            for player, rank in zip(tie.played[earlier].players, ranks, strict=True):
                wins[player] += rank < max(ranks)
        part = {
            "names": list(map(self._name, tie.played[game].players)),
            "settings": replay.match.settings,
            "frames": frames[:end],
            "partial": True,
        }
        return {"replay": part, "start": start, "game": game + 1, "wins": list(wins.values())}


def view(db: Database, contest: Contest) -> dict[str, Any]:
    cue = cue_of(contest)
    script = ShowScript.of(db, contest) if cue.scene else None
    return {"speed": cue.speed, "at": cue.at, **(script.view(cue) if script else {"kind": "title"})}


def next_round_of(db: Database, contest: Contest, entrant: Entrant) -> int:
    """The round of their first tie whose result the hall has not seen; past the last, if there is none."""
    script = ShowScript.of(db, contest)
    if not script or not script.ties:
        return 0
    unseen = script.ties if not contest.is_over else []
    for tie in unseen[cue_of(contest).ties_shown :]:
        if entrant.id in (script.entrant_of[side] for side in tie.sides if side):
            return tie.round
    return script.ties[-1].round + 1
