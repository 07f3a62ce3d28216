"""The organizer's controls of the show, and its rehearsal."""

from datetime import UTC, datetime
from itertools import cycle, islice

import msgspec
from msgspec.structs import replace

from judge.contests import advancing, editing, entries
from judge.contests.config import StageConfig
from judge.contests.contest import Contest, find, reloaded
from judge.contests.plan import GRACE_S, Plan
from judge.contests.show import ShowScript, cue_of
from judge.errors import InputError
from judge.matches.bots import house_bot
from judge.store import Database, contests, entrants, notices, uploads
from judge.store.entrants import Event
from judge.text.validation import unknown

SPEEDS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
MOVES = ("next", "back", "skip", "restart")
_REHEARSAL_BOTS, _MAX_REHEARSAL_BOTS = 8, 32


def why_not_ready(db: Database, contest: Contest) -> str | None:
    if not contest.in_last_stage:
        return "The last stage has not been started. Start it at the desk, or rehearse there with house bots."
    plan = Plan(db, contest)
    if not plan.is_locked:
        return "Entries have not locked yet."
    return None if plan.final else "Its matches are still being played. Try again in a moment."


def step(db: Database, contest: Contest, move: str, actor: str) -> None:
    """Moves the show. `skip` goes to the end of the scene. The podium reveals the whole contest."""
    if move not in MOVES:
        raise unknown("move", move, MOVES)
    with db.transaction():
        contest = reloaded(db, contest)
        if reason := why_not_ready(db, contest):
            raise InputError(f"The show is not ready. {reason}")
        script, cue = ShowScript.of(db, contest), cue_of(contest)
        assert script
        scene, beat = script.clamped(cue)
        last_beat = script.beats(scene) - 1
        if move == "restart":
            scene, beat = 0, 0
        elif move == "back":
            scene, beat = (scene, beat - 1) if beat else (max(scene - 1, 0), script.beats(scene - 1) - 1)
        elif beat < last_beat:
            beat = last_beat if move == "skip" else beat + 1
        elif scene < script.podium:
            scene, beat = scene + 1, 0
        if not cue.at:
            notices.audit(db, actor, contest.slug, "Began the show.")
        if scene == script.podium:
            advancing.reveal(db, contest, contest.stage.number, actor)
        ties_shown = max(cue.ties_shown, script.ties_shown_at(scene, beat))
        contests.change(
            db, contest.id, cue=replace(cue, scene=scene, beat=beat, at=db.now(), ties_shown=ties_shown)
        )


def set_speed(db: Database, contest: Contest, speed: float) -> None:
    if speed not in SPEEDS:
        raise InputError(f"The speed must be one of: {', '.join(f'{each:g}' for each in SPEEDS)}.")
    with db.transaction():
        contests.change(db, contest.id, cue=replace(cue_of(reloaded(db, contest)), speed=speed))


def rehearsal_slug(contest: Contest) -> str:
    return f"{contest.slug}~rehearsal"  # no contest file can have such a slug


def rehearse(db: Database, contest: Contest, actor: str) -> Contest:
    """An unlisted contest of just the last stage, among house bots. It replaces the rehearsal before it."""
    config, game, closes = contest.config, contest.game, db.now() - GRACE_S
    last, finalists = config.stages[-1], config.stages[-2].advance if len(config.stages) > 1 else None
    count = min(finalists, _MAX_REHEARSAL_BOTS) if isinstance(finalists, int) else _REHEARSAL_BOTS
    config = replace(
        config,
        slug=rehearsal_slug(contest),
        title=f"{config.title} (rehearsal)",
        opens=datetime.fromtimestamp(closes - 1, UTC),
        closes=datetime.fromtimestamp(closes, UTC),
        publish="daily",
        settings=game.for_trial(config.settings),
        stages=(
            StageConfig(format=last.format, options=msgspec.to_builtins(contest.formats[-1].shortened())),
        ),
    )
    with db.transaction():
        if earlier := find(db, config.slug):
            contests.delete(db, earlier.id)
        rehearsal = editing.create(db, config, actor, rehearses=contest.id)
        for name in islice(cycle(game.house_bots()), count):
            entrant = entries.add_entrant(
                db, rehearsal.id, None, "ranked", entries.free_name(db, rehearsal.id, name)
            )
            player = entrants.player_for(db, entrant.id, uploads.keep_source(db, house_bot(game, name)))
            entrants.add_event(db, Event(entrant.id, closes - 1, "activate", None, player, ""))
    return rehearsal
