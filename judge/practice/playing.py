"""A person's game against a bot: who may start one, and the person's moves.

A game belongs to a contest, or else is one of the `exhibitions` of a `Game`, which anyone may play.
"""

import secrets
from typing import Any

from games import Game
from judge.contests import joining, reports
from judge.contests.contest import Contest
from judge.contests.uploads import admission, opponents
from judge.contests.visibility import role_of
from judge.errors import InputError, NotAllowed, TooMany
from judge.matches.books import dealt
from judge.matches.game_record import fitted_settings
from judge.matches.values import SEED_BITS, Match
from judge.store import Database, contests, entrants, practice
from judge.store.boards import Line
from judge.store.practice import PersonGame
from judge.store.users import User
from judge.text.validation import game_settings, unknown

WINNER = "the winner"  # as an opponent
PER_HOUR = 60
KEPT_DAYS = 7
MAX_THINKING = 200  # games that wait for a worker
MAX_THINKING_FOR_EXHIBITIONS = 20  # so that visitors leave room for the games of contests


def is_offered(contest: Contest) -> bool:
    return not contest.is_resting and contest.game.seats_people


def winner(db: Database, contest: Contest) -> Line | None:
    """The winner's line, if anyone may play it."""
    if not (contest.is_over and contest.config.play_winner and contest.seats > 1 and is_offered(contest)):
        return None
    first = next((line for _, _, line in reports.overall_ranks(db, contest)), None)
    if not first or first.player in entrants.erased_players(db, contest.id):
        return None
    return first


def why_not_allowed(db: Database, contest: Contest, user: User | None) -> str | None:
    """Why someone may not play the house bots and their own, if they may not."""
    is_staff, entrant = role_of(db, contest, user)
    if not user:
        return "Sign in to play against the house bots, or against a bot of your own."
    if is_staff:
        return None
    if not entrant and joining.needs_invite_code(db, contest, user):
        return "Run or submit a bot first, which asks for the invite code."
    if reason := joining.why_not_admitted(db, contest, user):
        return reason
    if admission.may_practise(db, contest, entrant, db.now()):
        return None
    return admission.why_closed(db, contest, entrant, db.now())


def start(db: Database, contest: Contest, user: User | None, opponent: str, seat: int | None) -> str:
    """Starts a game in a contest, and returns the game's key. Without a seat, one is drawn."""
    if not is_offered(contest):
        raise NotAllowed("This game cannot be played by hand.")
    game = contest.game
    opponent = opponent or game.sparring_partner
    settings = game.for_trial(fitted_settings(game, contest.config.settings))
    with db.transaction():
        _check_room(db, user, MAX_THINKING)
        owner, program = _bot_called(db, contest, user, opponent)
        match = Match.of(game, settings, [program] * contest.seats, secrets.randbits(SEED_BITS))
        match = dealt(contests.book_of(db, game, settings), match)
        return _add_game(db, user, match, opponent, seat, contest.id, owner)


def start_exhibition(db: Database, game: Game[Any], user: User | None, title: str, seat: int | None) -> str:
    """Like `start`, for one of a game's exhibitions."""
    if title not in game.exhibitions:
        raise unknown("opponent", title, game.exhibitions)
    exhibition = game.exhibitions[title]
    settings = game_settings(game, exhibition.get("settings", {}))
    with db.transaction():
        _check_room(db, user, MAX_THINKING_FOR_EXHIBITIONS)
        program = opponents.house_program(db, game.under(settings), exhibition["bot"])
        match = Match.of(game, settings, [program] * game.usual_seats, secrets.randbits(SEED_BITS))
        return _add_game(db, user, match, title, seat)


def _check_room(db: Database, user: User | None, most_thinking: int) -> None:
    if user and len(practice.games_of(db, user.id, db.now() - 3600)) >= PER_HOUR:
        raise TooMany(f"The limit is {PER_HOUR} new games an hour. Please wait a while.")
    if len(practice.thinking_games(db)) >= most_thinking:
        raise TooMany("The server has too many games to answer. Please try again in a moment.")


def _add_game(
    db: Database,
    user: User | None,
    match: Match,
    opponent: str,
    seat: int | None,
    contest_id: int | None = None,
    owner: int | None = None,
) -> str:
    seats = len(match.programs)
    if seat is None:
        seat = secrets.randbelow(seats)
    if seat not in range(seats):
        raise InputError(f"Choose a seat from 1 to {seats}.")
    now = db.now()
    key = secrets.token_urlsafe(16)
    practice.drop_idle_games(db, now - KEPT_DAYS * 86_400)
    practice.add_game(
        db,
        contest_id=contest_id,
        key=key,
        user_id=user and user.id,
        opponent=opponent,
        owner=owner,
        seat=seat,
        started_at=now,
        moved_at=now,
        match=match,
    )
    return key


def _bot_called(db: Database, contest: Contest, user: User | None, opponent: str) -> tuple[int | None, str]:
    """The opponent's entrant, which a house bot lacks, and the opponent's program."""
    player: int | None
    if opponent == WINNER:
        if not (line := winner(db, contest)):
            raise NotAllowed("The winner cannot be played at present.")
        player = line.player
    elif reason := why_not_allowed(db, contest, user):
        raise NotAllowed(reason)
    elif opponents.kind_and_id(opponent)[0] == "rival":
        raise NotAllowed("A rival can be challenged only by a bot.")
    else:
        player = opponents.player_of(db, contest, role_of(db, contest, user).entrant, opponent)
    if not player:
        return None, opponents.house_program(db, contest.game, opponent)
    found = entrants.players(db, [player])[player]
    return found.entrant_id, found.program


def belongs_to(game: PersonGame, contest: Contest | None, game_name: str) -> bool:
    """Whether a person's game is of this contest or, with none, an exhibition of the game of this name."""
    if contest:
        return game.contest_id == contest.id
    return game.contest_id is None and game.match.game == game_name


def may_see(db: Database, contest: Contest | None, user: User | None, game: PersonGame) -> bool:
    """Whether someone may see a game that `belongs_to` the contest, as long as they may play its bot."""
    if game.user_id not in (None, user and user.id):
        return False
    if not contest:
        return True
    if game.opponent == WINNER:
        return contest.config.play_winner
    return game.owner is None or role_of(db, contest, user).is_member(game.owner)


def move(db: Database, key: str, step: int, choice: int) -> None:
    """Makes the person's move. One for an earlier step, as from a second tap or tab, is ignored."""
    with db.transaction():
        game = practice.game_by_key(db, key)
        if not game or (game.state, game.step) != ("waiting", step):
            return
        choices = practice.game_content(db, game.id)[1].choices
        if choice not in range(len(choices)):
            raise InputError("That is not one of your legal moves.")
        given = [choices[choice].move]
        practice.change_game(db, game.id, state="thinking", step=step + 1, given=given, moved_at=db.now())
