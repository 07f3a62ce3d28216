"""Creating a contest, the cautions about its config, and deleting it."""

import re
import secrets
import unicodedata
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from games import Game, load_game
from judge.contests import joining, times
from judge.contests.boards.plan import next_daily
from judge.contests.config import Config, format_of
from judge.contests.contest import Contest, find_by_id
from judge.contests.contest_file import Finder, read_draft, stage_path
from judge.contests.keys.refusals import BadKey, Mistakes
from judge.contests.people import baselines
from judge.contests.setup import contest_books, estimates
from judge.contests.uploads import languages, starting_limits
from judge.errors import InputError
from judge.matches import books
from judge.matches.bots.admitting import house_bot
from judge.store import Database, audit, boards, contests, entrants, places, stages, uploads
from judge.store.audit import Act

_LARGEST_FIELD = 1_000_000
_AMPLE_FIELD = 16  # every format has matches for so many


def read_new(
    db: Database,
    values: Mapping[str, Any],
    find_game: Finder,
    folder: Path | None = None,
    mistakes: Mistakes | None = None,
) -> Config:
    """The config of a contest to create. A slug that is taken is refused together with all other mistakes."""
    mistakes = mistakes or Mistakes()
    config = read_draft(values, mistakes, folder, find_game=find_game)
    if mistakes.is_sound("game") and mistakes.is_sound("settings") and config.settings.get(books.SETTING):
        with mistakes.at("settings", books.SETTING):
            settings = contest_books.with_stored_book(db, find_game(config.game), config.settings, folder)
            config = replace(config, settings=settings)
    if mistakes.is_sound("slug"):
        with mistakes.at():
            _check_slug_is_free(db, config.slug)
    mistakes.refuse()
    return config


def _check_slug_is_free(db: Database, slug: str) -> None:
    if contests.by_slug(db, slug):
        raise BadKey(("slug",), f"There is already a contest with the slug {slug!r}.")


def create(
    db: Database, config: Config, actor: str, rehearses: int | None = None, game: Game[Any] | None = None
) -> Contest:
    """Creates a contest.

    Without `game`, it is played by the newest version of the game that the config names.
    """
    game = game or uploads.find_game(db, config.game) or load_game(config.game)
    with db.transaction():
        _check_slug_is_free(db, config.slug)
        id = contests.add(db, config.slug, config, secrets.token_bytes(32), rehearses)
        stages.add(db, id, 0, contests.add_epoch(db, id, game, config.settings), None)
        for number in range(1, game.seats[-1] if game.seats[-1] > 2 else 0):
            filler = joining.add_entrant(db, id, None, "house", f"House bot {number}")
            entrants.player_for(
                db, filler.id, uploads.keep_source(db, house_bot(game, game.sparring_partner))
            )
        audit.record(db, actor, config.slug, Act.CREATED_CONTEST)
        contest = find_by_id(db, id)
        assert contest
        baselines.follow_config(db, contest)
    return contest


def free_slug(db: Database, *names: str) -> str:
    """A slug that no contest has, from the first of the names that has Latin letters."""
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower() for name in names)
    words = next((each for each in plain if re.search("[a-z]", each)), "contest")
    stem = "-".join(re.findall("[a-z0-9]+", words[:50]) or ["contest"])
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(slug for slug in slugs if not contests.by_slug(db, slug))


def grave_cautions(config: Config, game: Game[Any], now: float) -> list[BadKey]:
    """The cautions which mean that a new contest, or a stage of it, could not be played."""
    return [*_past_deadlines(config, now), *_stages_without_matches(config, game)]


def _past_deadlines(config: Config, now: float) -> list[BadKey]:
    deadlines = {stage_path(number, "closes"): stage.closes for number, stage in enumerate(config.stages)}
    return [
        BadKey(path, f"The deadline, {times.in_words(closes.timestamp(), config.zone)}, is already past.")
        for path, closes in {("closes",): config.closes, **deadlines}.items()
        if closes and closes.timestamp() <= now
    ]


def _stages_without_matches(config: Config, game: Game[Any], stages_begun: int = 1) -> list[BadKey]:
    """The stages to come whose field is too small for a match, each at the key that makes it so small."""
    found = []
    most = _LARGEST_FIELD
    narrowest = 0  # the stage that lets the fewest go on
    for number, stage in enumerate(config.stages):
        format = format_of(stage)
        if number >= stages_begun and most < _AMPLE_FIELD and not estimates.match_count(game, format, most):
            text = f"With only {most} going on, stage {number + 1} ({format.title}) has no match to play."
            found.append(BadKey(stage_path(narrowest, "advance"), text))
        if stage.advancing(most) < most:
            most = stage.advancing(most)
            narrowest = number
    return found


def cautions(db: Database, contest: Contest) -> list[str]:
    """What is allowed, but probably not what the organizer meant."""
    config = contest.config
    opens = contest.entry_window.opens
    found = []
    stored = boards.of_contest(db, contest.id)
    has_daily = any(board.kind == "daily" for board in stored) or next_daily(contest, stored, opens)
    if config.publish == "daily" and not has_daily and contest.phase(db.now()) in ("upcoming", "open"):
        found.append(
            "No daily leaderboard will appear before the deadline, since the last day never shows."
            ' For a short contest, set publish to "live".'
        )
    if not entrants.first_event_at(db, contest.id):
        found.extend(map(str, _past_deadlines(config, contest.record.created_at)))
    found.extend(map(str, _stages_without_matches(config, contest.game, len(contest.stages))))
    if config.access == "roster" and not places.of_contest(db, contest.id):
        found.append("Only people on the class list may enter, and it is still empty. Import one.")
    if entrants.baselines(db, contest.id) and not any(each.has_open_boards for each in contest.formats):
        found.append("No stage has a leaderboard, so the baselines will not play.")
    found.extend(baselines.cautions_on_marks(db, contest))
    found.extend(starting_limits.cautions(db, contest))
    missing = [name for name in config.languages or () if name not in languages.allowed(db, contest)]
    if missing:
        found.append(f"This machine cannot run {', '.join(missing)}. `judge doctor` says what to install.")
    return found


def delete(db: Database, contest: Contest, actor: str) -> None:
    with db.transaction():
        peopled = {each.entrant_id for each in entrants.members_of_contest(db, contest.id)}
        ranked = (each for each in entrants.of_contest(db, contest.id) if each.kind == "ranked")
        if any(
            each.id in peopled and (not each.listed_as or uploads.of_entrant(db, each.id)) for each in ranked
        ):
            raise InputError("This contest has entrants, so it cannot be deleted.")
        contests.delete(db, contest.id)
        audit.record(db, actor, contest.slug, Act.DELETED_CONTEST)
