"""A rehearsal of the show, among house bots."""

from datetime import UTC, datetime
from itertools import cycle, islice

import msgspec
from msgspec.structs import replace

from judge.contests import joining
from judge.contests.config import StageConfig
from judge.contests.contest import Contest, find
from judge.contests.setup import creating, new_defaults, rejudging
from judge.errors import InputError
from judge.matches.bots.admitting import house_bot
from judge.matches.game_record import fitted_settings
from judge.store import Database, contests, entrants, uploads
from judge.store.entrants import Event

_REHEARSAL_BOTS = 8
_MAX_REHEARSAL_BOTS = 32


def rehearsal_slug(contest: Contest) -> str:
    return f"{contest.slug}~rehearsal"  # no contest file can have such a slug


def rehearse(db: Database, contest: Contest, actor: str) -> Contest:
    """An unlisted contest of just the last stage, among house bots. It replaces the rehearsal before it."""
    config = contest.config
    game = contest.coming_game
    closes = db.now() - 1
    if not game.usual_house_bots():
        raise InputError("A rehearsal is played by house bots, and this game has none.")
    settings = new_defaults.for_a_copy(contest, rejudging.wanted_settings(db, contest))
    last = config.stages[-1]
    finalists = config.stages[-2].advance if len(config.stages) > 1 else None
    count = min(finalists, _MAX_REHEARSAL_BOTS) if isinstance(finalists, int) else _REHEARSAL_BOTS
    config = replace(
        config,
        slug=rehearsal_slug(contest),
        title=f"{config.title[:150]} (rehearsal)",  # a title has a limit
        opens=datetime.fromtimestamp(closes - 1, UTC),
        closes=datetime.fromtimestamp(closes, UTC),
        publish="daily",
        baselines=(),
        settings=game.for_trial(fitted_settings(game, settings)),
        stages=(
            StageConfig(format=last.format, options=msgspec.to_builtins(contest.formats[-1].shortened())),
        ),
    )
    with db.transaction():
        if earlier := find(db, config.slug):
            contests.delete(db, earlier.id)
        rehearsal = creating.create(db, config, actor, rehearses=contest.id, game=contest.newest_game)
        contests.copy_pictures(db, contest.id, rehearsal.id)
        for name in islice(cycle(game.usual_house_bots()), count):
            entrant = joining.add_entrant(
                db, rehearsal.id, None, "ranked", joining.free_name(db, rehearsal.id, name)
            )
            player = entrants.player_for(db, entrant.id, uploads.keep_source(db, house_bot(game, name)))
            entrants.add_event(db, Event(entrant.id, closes - 1, "activate", None, player, ""))
    return rehearsal
