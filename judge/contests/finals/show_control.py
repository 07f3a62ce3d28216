"""The organizer's controls of the show."""

from typing import NamedTuple

from msgspec.structs import replace

from judge.contests import lifecycle
from judge.contests.contest import Contest, reloaded
from judge.contests.finals import advancing
from judge.contests.finals.show import PODIUM, ShowScript, cue_of, move_cue
from judge.errors import InputError
from judge.store import Database, audit, contests
from judge.store.audit import Act
from judge.text.validation import unknown

SPEEDS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
MOVES = ("next", "back", "skip", "restart")


class RemoteState(NamedTuple):
    position: str  # a move that names it is made only from there
    problem: str = ""
    warning: str = ""


def why_not_ready(db: Database, contest: Contest) -> str | None:
    if not contest.in_last_stage:
        return "The last stage has not been started. Start it at the desk, or rehearse there with house bots."
    return advancing.why_unfinished(db, contest)


def _position_of(contest: Contest) -> str:
    cue = cue_of(contest)
    return f"{cue.scene}/{cue.beat}"


def remote_state(db: Database, contest: Contest) -> RemoteState:
    problem = why_not_ready(db, contest)
    script = None if problem or contest.is_over else ShowScript.of(db, contest)
    if script and script.scenes[_after(script, *script.position(cue_of(contest)), "next")[0]].id == PODIUM:
        return RemoteState(
            _position_of(contest), "", "Next is the podium. It makes every result public, for good."
        )
    return RemoteState(_position_of(contest), problem or "")


def _after(script: ShowScript, index: int, beat: int, move: str) -> tuple[int, int]:
    scenes = script.scenes
    if move == "restart" or (move == "back" and not index):
        return 0, 0
    if move == "back":
        return (index, beat - 1) if beat else (index - 1, script.last_beat(index - 1))
    if move == "skip":
        end = index
        while end + 1 < len(scenes) and scenes[end + 1].section == scenes[index].section:
            end += 1
        if (index, beat) != (end, script.last_beat(end)):
            return end, script.last_beat(end)
    return (index, beat + 1) if beat < script.last_beat(index) else (min(index + 1, len(scenes) - 1), 0)


def step(db: Database, contest: Contest, move: str, actor: str, position: str | None = None) -> None:
    """Moves the show, unless it has left `position`. The podium reveals the whole contest."""
    if move not in MOVES:
        raise unknown("move", move, MOVES)
    with db.transaction():
        contest = reloaded(db, contest)
        if reason := why_not_ready(db, contest):
            raise InputError(f"The show is not ready. {reason}")
        if position not in (None, _position_of(contest)):
            return
        script = ShowScript.of(db, contest)
        assert script
        index, beat = _after(script, *script.position(cue_of(contest)), move)
        if index and not contest.stage.is_public:
            audit.record(db, actor, contest.slug, Act.BEGAN_SHOW)
        lifecycle.record_shown(db, contest, script.shown_with(index, beat))
        if script.scenes[index].id == PODIUM:
            advancing.reveal(db, reloaded(db, contest), actor, contest.stage.number)
        move_cue(db, contest, script.scenes[index].id, beat)


def set_speed(db: Database, contest: Contest, speed: float) -> None:
    if speed not in SPEEDS:
        raise InputError(f"The speed must be one of: {', '.join(f'{each:g}' for each in SPEEDS)}.")
    with db.transaction():
        contests.change(db, contest.id, cue=replace(cue_of(reloaded(db, contest)), speed=speed))
