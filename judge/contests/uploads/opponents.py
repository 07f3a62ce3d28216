"""Whom a practice game or a person may play: a house bot by its name, `version:ID`, or `rival:ID`."""

import re
from typing import Any

from games import Game
from judge.contests.boards.fields import present_roster
from judge.contests.contest import Contest
from judge.errors import InputError, NotAllowed
from judge.matches.bots import admitting
from judge.store import Database, entrants, uploads
from judge.store.entrants import Entrant
from judge.text.validation import unknown


def kind_and_id(opponent: str) -> tuple[str, int]:
    """An opponent's kind, which is "version", "rival" or "house", and its id. A house bot's is 0."""
    found = re.fullmatch(r"(version|rival):([0-9]{1,15})", opponent)
    return (found[1], int(found[2])) if found else ("house", 0)


def has_challenges(contest: Contest) -> bool:
    return contest.config.challenges and contest.seats > 1


def why_no_challenges(db: Database, contest: Contest) -> str | None:
    if not has_challenges(contest):
        return "This contest has no challenges."
    # Games between locked bots would give the results away, and a new version would show who went on.
    is_known = not contest.freeze and all(each.state == "revealed" for each in contest.stages[:-1])
    if contest.is_over or (contest.phase(db.now()) == "open" and is_known):
        return None
    return "Challenges are paused while entries are closed, or results are hidden or frozen."


def take_challenges(db: Database, contest: Contest, entrant: Entrant, is_open: bool) -> None:
    if is_open and not has_challenges(contest):
        raise NotAllowed("This contest has no challenges.")
    if is_open and entrant.kind != "ranked":
        raise NotAllowed("Only a bot that takes a rank can be challenged.")
    entrants.change(db, entrant.id, takes_challenges=is_open)


def rivals(db: Database, contest: Contest, entrant: Entrant | None) -> dict[int, int]:
    """The players of those whom an entrant may challenge now, by entrant."""
    if why_no_challenges(db, contest):
        return {}
    roster = present_roster(db, contest)
    players = {}
    for rival in entrants.of_contest(db, contest.id):
        is_self = entrant is not None and entrant.id == rival.id
        entry = roster.get(rival.id)
        if rival.takes_challenges and not is_self and entry and entry.is_active and entry.player:
            players[rival.id] = entry.player
    return players


def player_of(db: Database, contest: Contest, entrant: Entrant | None, opponent: str) -> int | None:
    """An opponent's player, or None for a house bot. Raises `InputError` unless the entrant may play it."""
    kind, id = kind_and_id(opponent)
    if kind == "house":
        if opponent and opponent not in contest.game.house_bots():
            raise unknown("house bot", opponent, contest.game.house_bots())
        return None
    if contest.seats == 1:
        raise InputError("This game is played alone.")
    if kind == "version":
        version = uploads.by_id(db, id)
        if not (version and entrant and version.entrant_id == entrant.id and version.status == "accepted"):
            raise InputError("Choose an upload of your own that passed its trial.")
        return version.player
    if not (player := rivals(db, contest, entrant).get(id)):
        raise NotAllowed(why_no_challenges(db, contest) or "That bot takes no challenges at present.")
    return player


def house_program(db: Database, game: Game[Any], name: str) -> str:
    """The stored program of a house bot, or of the sparring partner if the game no longer has that one."""
    source = admitting.house_bot(game, name if name in game.house_bots() else game.sparring_partner)
    with db.transaction():
        return uploads.keep_source(db, source)
