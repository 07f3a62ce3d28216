"""The most readable text that there is of a game that has no guide: a bot's `view`, and a replay's picture.

views.py has a bot's `observation`, which never changes. For some games that is a list of ids.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from games.openspiel.parameters import is_perfect
from games.openspiel.views import view_of

_COLOURS = re.compile(r"\x1b\[[\d;]*m")  # a terminal's
_CARD_SYMBOL = re.compile("[\U0001f0a0-\U0001f0df]")  # too small to read, and missing from many fonts
_RANKS = ["??", *"A23456789TJCQK", "--"]  # first the back of a card, and last a place with no card
_TAROK_TALON = 6  # cards


def readable_view(state: Any, seat: int) -> str:
    """What a seat may see."""
    kind = state.get_game().get_type()
    if is_perfect(kind):
        return whole_position(state)
    view = _SEAT_VIEWS.get(kind.short_name)
    return _tidied(view(state, seat) if view else view_of(state, seat, False))


def whole_position(state: Any) -> str:
    """The position with all its secrets."""
    return _tidied(_POSITIONS.get(state.get_game().get_type().short_name, str)(state))


def _tidied(text: str) -> str:
    text = _CARD_SYMBOL.sub(_card_name, _COLOURS.sub("", text))
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def _card_name(symbol: re.Match[str]) -> str:
    """Unicode has a row of 16 for each suit."""
    suit, rank = divmod(ord(symbol[0]) - 0x1F0A0, 16)
    return "SHDC"[suit] + _RANKS[rank] if 0 < rank < 15 else _RANKS[rank]


def _diagram(fen: str, skipped: str = ".") -> str:
    """A board in the notation of chess or shogi as rows of squares, and then the rest of the notation.

    A number stands for so many squares that are `skipped`.
    """
    board, rest = re.split(r"(?=[ \[])", fen, maxsplit=1)
    rows = []
    for row in board.split("/"):
        squares = re.findall(r"\+?.", re.sub(r"\d", lambda count: skipped * int(count[0]), row))
        rows.append("".join(square.rjust(2) for square in squares))
    return "\n".join([*rows, rest.strip()])


def _board_of(state: Any) -> str:
    return _diagram(str(state))


def _no_position(state: Any) -> str:
    return "All have chosen." if state.is_terminal() else "All choose at once."


def _present_view(state: Any, seat: int) -> str:
    """OpenSpiel's text for what a seat sees now, where that for all it has seen is harder to read."""
    return str(state.observation_string(seat))


def _coin_game(state: Any, seat: int) -> str:
    """The first line is the number of the seat's colour, which the board has as a letter."""
    colour, _, board = _present_view(state, seat).partition("\n")
    return f"Your colour: {chr(ord('a') + int(colour))}\n{board}"


def _dark_chess(state: Any, seat: int) -> str:
    return _diagram(view_of(state, seat, False))


def _deep_sea(state: Any, seat: int) -> str:
    return textwrap.fill(_present_view(state, seat), state.get_game().get_parameters()["size"])


def _dou_dizhu(state: Any, seat: int) -> str:
    """OpenSpiel's text has neither the bids nor the play to beat."""
    hand, played = _present_view(state, seat).splitlines()[:2]
    steps = [step for step in state.full_history() if step.player >= 0]
    moves = [(step.player, state.action_to_string(step.player, step.action)) for step in steps]
    bids = [(mover, name) for mover, name in moves if name.startswith("Bid")]
    lines = [hand, played, f"Bids: {', '.join(f'{name} by seat {mover}' for mover, name in bids) or 'none'}"]
    plays = [(mover, name) for mover, name in moves if not name.startswith(("Bid", "Pass"))]
    if plays:
        lines.append(f"Landlord: seat {bids[-1][0]}")
    if plays and not state.is_terminal():
        mover, name = plays[-1]
        is_new_trick = mover == state.current_player()
        lines.append("To beat: nothing" if is_new_trick else f"To beat: {name} by seat {mover}")
    return "\n".join(lines)


def _kriegspiel(state: Any, seat: int) -> str:
    """The seat's own pieces, and the umpire's latest words to it."""
    pieces = _present_view(state, seat).partition("\n")[0]
    umpire = view_of(state, seat, False).splitlines()[2:]
    return "\n".join([_diagram(pieces), *umpire[-2:]])


def _reconnaissance_chess(state: Any, seat: int) -> str:
    """On OpenSpiel's board a space is a square that was seen to be empty, and a number skips unseen ones."""
    board, *rest = view_of(state, seat, False).rsplit(" ", 5)
    return _diagram(" ".join([board.replace(" ", "."), *rest]), skipped="?")


def _skat(state: Any, seat: int) -> str:
    return re.sub(r"(?m)^(\w+|.*\)):", r"\1: ", _present_view(state, seat).replace("|", "\n"))


def _tarok_cards(state: Any, cards: Iterable[int | str]) -> str:
    return ", ".join(state.card_action_to_string(int(card)) for card in cards) or "none"


def _tarok_table(state: Any) -> list[str]:
    """What all can see. OpenSpiel's text is lists of ids: a hand, the bids, perhaps the talon, the tricks."""
    lines = [line for line in str(state).splitlines() if line.startswith(("Game phase", "Selected contract"))]
    after_bids = state.information_state_string(0).split(";")[2:]
    talon = after_bids[0].split(",") if after_bids else []
    if len(talon) == _TAROK_TALON:
        lines.append(f"The talon was: {_tarok_cards(state, talon)}")
    else:  # there are sets only while the declarer has to choose one
        sets = enumerate(state.talon_sets(), 1)
        lines += [f"Talon set {number}: {_tarok_cards(state, each)}" for number, each in sets]
    return [*lines, f"This trick: {_tarok_cards(state, state.trick_cards())}"]


def _tarok(state: Any, seat: int) -> str:
    return "\n".join([*_tarok_table(state), f"Your hand: {_tarok_cards(state, state.player_cards(seat))}"])


def _whole_tarok(state: Any) -> str:
    seats = range(state.num_players())
    hands = [f"Seat {seat}: {_tarok_cards(state, state.player_cards(seat))}" for seat in seats]
    return "\n".join([*_tarok_table(state), *hands])


def _universal_poker(state: Any, seat: int) -> str:
    return view_of(state, seat, False).strip("[]").replace("][", "\n")


_SEAT_VIEWS: Mapping[str, Callable[[Any, int], str]] = {
    "battleship": _present_view,
    "blackjack": _present_view,
    "coin_game": _coin_game,
    "cribbage": _present_view,
    "dark_chess": _dark_chess,
    "dark_hex": _present_view,
    "deep_sea": _deep_sea,
    "dou_dizhu": _dou_dizhu,
    "kriegspiel": _kriegspiel,
    "latent_ttt": _present_view,
    "phantom_ttt": _present_view,
    "rbc": _reconnaissance_chess,
    "skat": _skat,
    "solitaire": _present_view,
    "tarok": _tarok,
    "universal_poker": _universal_poker,
}
_POSITIONS: Mapping[str, Callable[[Any], str]] = {
    "antichess": _board_of,
    "blotto": _no_position,
    "chess": _board_of,
    "crazyhouse": _board_of,
    "dark_chess": _board_of,
    "kriegspiel": _board_of,
    "matching_pennies_3p": _no_position,
    "rbc": _board_of,
    "shogi": _board_of,
    "tarok": _whole_tarok,
}
