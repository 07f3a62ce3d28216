"""The last stage before an audience: the title, the format's scenes, and the podium.

`view` gives out only what the cue has reached, down to the frames of a match, so nothing later can be read
from it or guessed from its size.
"""

import zlib
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.contests.boards.fields import present_roster
from judge.contests.boards.seeds import match_key
from judge.contests.contest import Contest
from judge.contests.visibility import is_secret
from judge.formats import Score
from judge.formats.scenes import Scene, View, place_view
from judge.matches import isolation, replays
from judge.matches.frames import Viewpoint
from judge.store import Database, boards, contests, entrants, results, stages
from judge.store.boards import Board
from judge.store.stages import Seen

TITLE = ""
PODIUM = "podium"
_ON_THE_PODIUM = 8
_KEPT_MATCHES = 32


class Cue(Struct, frozen=True):
    scene: str = TITLE
    beat: int = 0
    speed: float = 1.0
    at: float = 0.0  # when this beat began, so that a page which is reloaded can catch up


class _Chapter(NamedTuple):
    game: int
    replay: replays.Replay
    packed_frames: bytes
    start: int
    end: int


def cue_of(contest: Contest) -> Cue:
    return msgspec.convert(contest.record.cue or {}, Cue)


def move_cue(db: Database, contest: Contest, scene: str, beat: int) -> None:
    contests.change(db, contest.id, cue=replace(cue_of(contest), scene=scene, beat=beat, at=db.now()))


def _frames_of(contest: Contest, replay: replays.Replay, packed: bytes) -> tuple[bytes, list[int]] | None:
    """A replay's packed frames and its chapters' ends, if the game can show them."""
    if not replays.why_unplayable(replay.match):
        with suppress(isolation.RefereeEnded):
            return _played_over(packed, "public" if is_secret(contest, replay) else "all")
    return None


@lru_cache(_KEPT_MATCHES)
def _played_over(packed: bytes, seen_by: Viewpoint) -> tuple[bytes, list[int]]:
    """Every page of the show asks each second, and a tie of long matches takes longer than that to play."""
    replay = replays.unpack(packed)
    return isolation.call(replay.match.game, _packed_chapters, replay, seen_by)


def _packed_chapters(replay: replays.Replay, seen_by: Viewpoint) -> tuple[bytes, list[int]]:
    frames, ends = replays.chapter_ends(replay, seen_by)
    return zlib.compress(msgspec.json.encode(frames), 1), ends


def _opening_beats(scene: Scene) -> int:
    """How many beats of a scene come before its first chapter."""
    return 0 if scene.opening is None else 1


class ShowScript:
    """The scenes of a final board. A position in it is a scene's index and a beat."""

    def __init__(self, db: Database, contest: Contest, board: Board) -> None:
        self._db = db
        self._contest = contest
        self._board = board
        self._content = boards.content(db, board)
        self._names = entrants.names(db, contest.id)
        self._rows = [line.row for line in self._content.lines]
        self._shown = stages.shown(db, contest.stage)
        self._chapters: dict[str, list[_Chapter]] = {}
        self._unplayable: set[str] = set()  # scenes that go on without their matches
        self.scenes = [
            Scene(TITLE, TITLE, lambda: {"kind": "title"}),
            *contest.format.scenes(self._rows, self._content.details, self._name),
            Scene(PODIUM, PODIUM, self._podium),
        ]

    @classmethod
    def of(cls, db: Database, contest: Contest) -> "ShowScript | None":
        board = boards.final(db, contest.id, len(contest.config.stages) - 1)
        return cls(db, contest, board) if board else None

    def _name(self, player: int) -> str:
        return self._names[self._content.roll.entrants[player]]

    def position(self, cue: Cue) -> tuple[int, int]:
        index = next((index for index, scene in enumerate(self.scenes) if scene.id == cue.scene), 0)
        beat = min(cue.beat, self.last_beat(index))
        return index, 0 if self._is_held(self.scenes[index]) else beat

    def _is_held(self, scene: Scene) -> bool:
        """Whether its matches can no longer be shown, so that its result must wait for the presenter."""
        is_known = self._contest.is_over or self._shown.get(scene.id, Seen(0, False)).is_whole
        return scene.id in self._unplayable and not is_known

    def last_beat(self, index: int) -> int:
        scene = self.scenes[index]
        return _opening_beats(scene) + len(self._chapters_of(scene))

    def shown_with(self, index: int, beat: int) -> dict[str, Seen]:
        """What the hall has seen, once it has also seen all up to this position."""
        shown = dict(self._shown)
        for at, scene in enumerate(self.scenes[1 : min(index + 1, len(self.scenes) - 1)], 1):
            before = shown.get(scene.id, Seen(0, False))
            if at < index or beat == self.last_beat(index):
                shown[scene.id] = Seen(before.chapters, True)
            else:
                chapters = beat + 1 - _opening_beats(scene)
                shown[scene.id] = Seen(max(before.chapters, chapters), before.is_whole)
        return shown

    def _chapters_of(self, scene: Scene) -> list[_Chapter]:
        if scene.id not in self._chapters:
            secret = self._contest.record.secret
            limit = self._shown.get(scene.id, Seen(0, False)).chapters if scene.is_abandoned else None
            found: list[_Chapter] = []
            for game, fixture in enumerate(scene.matches):
                match = results.by_key(self._db, match_key(secret, self._board.pool, fixture))
                if not match or (limit is not None and len(found) >= limit):
                    break
                packed = results.recording(self._db, match).replay
                replay = replays.unpack(packed)
                if not (made := _frames_of(self._contest, replay, packed)):
                    self._unplayable.add(scene.id)
                    found.clear()
                    break
                frames, ends = made
                found += (
                    _Chapter(game, replay, frames, *span) for span in zip([0, *ends], ends, strict=False)
                )
            self._chapters[scene.id] = found[:limit]
        return self._chapters[scene.id]

    def view(self, cue: Cue) -> View:
        index, beat = self.position(cue)
        scene = self.scenes[index]
        if beat == self.last_beat(index):
            return {"kind": "title"} if self._is_held(scene) else scene.closing()
        if scene.opening and not beat:
            return scene.opening()
        chapters = self._chapters_of(scene)
        game, replay, packed_frames, start, end = chapters[beat - _opening_beats(scene)]
        earlier = {
            each.game: Score(each.replay.scores, each.replay.ranks) for each in chapters if each.game < game
        }
        part = {
            "names": list(map(self._name, scene.matches[game].players)),
            "settings": replay.match.settings,
            "frames": msgspec.json.decode(zlib.decompress(packed_frames))[:end],
            "partial": True,
        }
        beside = scene.during(list(earlier.values())) if scene.during else {}
        return {**beside, "kind": "play", "replay": part, "start": start}

    def _podium(self) -> View:
        places = [place_view(row, self._content.columns, self._name) for row in self._rows[:_ON_THE_PODIUM]]
        roster = present_roster(self._db, self._contest)
        roll = self._content.roll
        out = sorted(
            self._name(player) for player in roll.players if roster[roll.entrants[player]].is_disqualified
        )
        return {"kind": "podium", "places": places, **({"disqualified": out} if out else {})}


def view(db: Database, contest: Contest) -> View:
    cue = cue_of(contest)
    script = ShowScript.of(db, contest) if cue.scene != TITLE else None
    return {"speed": cue.speed, "at": cue.at, **(script.view(cue) if script else {"kind": "title"})}
