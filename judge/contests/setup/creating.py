"""Creating a contest, the cautions about its config, and deleting it."""

import re
import secrets
import unicodedata
from itertools import chain, count
from typing import Any

from games import Game, load_game
from judge.contests import joining, times
from judge.contests.boards.plan import next_daily
from judge.contests.config import Config
from judge.contests.contest import Contest, find_by_id
from judge.contests.people import baselines
from judge.contests.uploads import languages
from judge.errors import InputError
from judge.matches.bots.admitting import house_bot
from judge.store import Database, audit, boards, contests, entrants, places, stages, uploads
from judge.store.audit import Act


def create(
    db: Database, config: Config, actor: str, rehearses: int | None = None, game: Game[Any] | None = None
) -> Contest:
    """Creates a contest.

    Without `game`, it is played by the newest version of the game that the config names.
    """
    game = game or uploads.find_game(db, config.game) or load_game(config.game)
    with db.transaction():
        if contests.by_slug(db, config.slug):
            raise InputError(f"There is already a contest with the slug {config.slug!r}.")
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


def cautions(db: Database, contest: Contest) -> list[str]:
    """What is allowed, but probably not what the organizer meant."""
    config = contest.config
    opens, closes = contest.entry_window
    found = []
    stored = boards.of_contest(db, contest.id)
    has_daily = any(board.kind == "daily" for board in stored) or next_daily(contest, stored, opens)
    if config.publish == "daily" and not has_daily and contest.phase(db.now()) in ("upcoming", "open"):
        found.append(
            "No daily leaderboard will appear before the deadline, since the last day never shows."
            ' For a short contest, set publish to "live".'
        )
    if (
        closes is not None
        and closes <= contest.record.created_at
        and not entrants.first_event_at(db, contest.id)
    ):
        found.append(f"The deadline, {times.in_words(closes, config.zone)}, is already past.")
    if config.access == "roster" and not places.of_contest(db, contest.id):
        found.append("Only people on the class list may enter, and it is still empty. Import one.")
    if entrants.baselines(db, contest.id) and not any(each.has_open_boards for each in contest.formats):
        found.append("No stage has a leaderboard, so the baselines will not play.")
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
