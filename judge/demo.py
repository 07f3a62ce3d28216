"""Fills a data folder with contests under way. Only uploads are backdated: every result is really played."""

from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from games import Game
from games.registry import working_games
from judge.contests import joining
from judge.contests.contest import Contest
from judge.contests.contest_file import read_config
from judge.contests.setup import creating
from judge.contests.uploads import entries
from judge.errors import InputError
from judge.matches.bots.starters import Starter, starters_of
from judge.people import accounts
from judge.store import Database, contests, facts, notices
from judge.store.users import User

_DAY_S = 86_400
_SIGN_INS = {"Organizer": "organizer@example.org", "Entrant": "entrant@example.org"}
_ABOUT = (
    "## This is a demo\n\nIts entrants are the game's house and starter bots. Sign in and try to beat them."
)


def prepare(db: Database) -> list[tuple[str, str, str]]:
    """Returns each sign-in's role, address and a new password."""
    with db.transaction():
        if not facts.get(db, "is_demo", bool):
            if contests.revisions(db):
                raise InputError(
                    f"{db.folder} holds real contests. Give the demo a folder of its own, with --data."
                )
            _fill(db)
            facts.put(db, "is_demo", True)
    sign_ins = []
    for role, email in _SIGN_INS.items():
        user = _account(db, email, f"Demo {role.lower()}", role == "Organizer")
        password = accounts.random_password()
        accounts.set_password(db, user, password)
        sign_ins.append((role, email, password))
    return sign_ins


def _account(db: Database, email: str, name: str, is_organizer: bool = False) -> User:
    return accounts.find(db, email) or accounts.add(db, email, name, None, is_organizer)


def _fill(db: Database) -> None:
    shown = (
        game for game in working_games() if "." not in game.name or game.name == "openspiel.connect_four"
    )
    games = sorted(shown, key=lambda game: not game.is_stateless)
    for game in games:
        contest = _create(
            db,
            game,
            game.name.rpartition(".")[2],
            f"{game.title} Open",
            -1,
            8,
            publish="live",
            replays="public",
        )
        for turn, (name, bot) in enumerate(_shipped_bots(game).items()):
            _enter(db, contest, name, bot, 60 * turn)
        notices.announce(db, contest.id, "Entries are open. Start from a starter bot on the **My bot** page.")
        # The first game is one of think functions, whose days of history take only seconds to play.
        if game is games[0]:
            _fill_finals(db, game)
            _fill_ladder(db, game)


def _fill_finals(db: Database, game: Game[Any]) -> None:
    stages = [{"format": "league", "advance": 8}, {"format": "knockout", "automatic": True}]
    contest = _create(db, game, "cup", f"{game.title} Cup", -7, -0.05, stages=stages)
    shipped = _shipped_bots(game)
    for turn, (name, bot) in enumerate(reversed(shipped.items())):
        _enter(db, contest, name, bot, turn * 0.45 * _DAY_S)
    for day, bot in zip(count(0.2), list(shipped.values())[::3]):  # one entrant keeps changing its bot
        _enter(db, contest, "shapeshifter", bot, 1.7 * day * _DAY_S)
    notices.announce(db, contest.id, "Entries are closed. The organizer presents the finals from the desk.")


def _fill_ladder(db: Database, game: Game[Any]) -> None:
    stages = [{"format": "ladder", "margin": 120}]
    contest = _create(db, game, "ladder", f"{game.title} Club", -10, None, stages=stages, replays="public")
    shipped = _shipped_bots(game)
    for turn, (name, bot) in enumerate(shipped.items()):
        _enter(db, contest, name, bot, turn * 0.25 * _DAY_S)
    for day, (name, bot) in enumerate(list(shipped.items())[::2]):
        _enter(db, contest, "shapeshifter", bot, 1.2 * day * _DAY_S, f"Plays like {name}")


def _shipped_bots(game: Game[Any]) -> dict[str, Starter]:
    house = {
        name: Starter(path.name, path.read_text("utf-8"))
        for name, path in game.house_bots().items()
        if name in game.usual_house_bots() and name not in game.house_bot_files  # each is one file's upload
    }
    scripts = starters_of(game, ("javascript", "python")).values()
    return house | {f"starter {Path(each.name).suffix[1:]}": each for each in scripts}


def _create(
    db: Database, game: Game[Any], slug: str, title: str, opens: float, closes: float | None, **more: Any
) -> Contest:
    """Creates a contest. `opens` and `closes` are in days from now."""
    hour = db.now() // 3600 * 3600
    dates = {
        key: datetime.fromtimestamp(hour + round(24 * days) * 3600, UTC)
        for key, days in (("opens", opens), ("closes", closes))
        if days is not None
    }
    values = {"slug": slug, "game": game.name, "title": title, "about": _ABOUT, **dates, **game.demo, **more}
    return creating.create(db, read_config(values), "the demo")


def _enter(db: Database, contest: Contest, name: str, bot: Starter, after_s: float, note: str = "") -> None:
    user = _account(db, f"{name.replace(' ', '-')}@example.org", f"The bot {name}")
    upload = entries.Upload(bot.name, bot.text.encode(), contest.opens + 60 + after_s, note=note)
    entries.submit(db, contest, joining.join(db, contest, user, name), upload)
