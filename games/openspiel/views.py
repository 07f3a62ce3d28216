"""What a seat is told of an OpenSpiel game: OpenSpiel's text, less anything that the rules keep from it.

A corrected text keeps its shape where it can, so that a bot written for OpenSpiel's can still read it.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from games.openspiel import import_pyspiel


def view_of(state: Any, seat: int, is_perfect: bool) -> str:
    """With nothing hidden, the position. Otherwise all that the seat has seen, if the game keeps that."""
    kind = state.get_game().get_type()
    if kind.provides_observation_string and (is_perfect or not kind.provides_information_state_string):
        text = str(state.observation_string(seat))
    else:
        text = str(state.information_state_string(seat))
    correct = CORRECTIONS.get(kind.short_name)
    return correct(text, state, seat) if correct else text


def name_of(state: Any, seat: int, action: int) -> str:
    name = str(state.action_to_string(seat, action))
    # Its marks for check would tell where the unseen king is.
    return name.rstrip("+#") if name[-1:] in "+#" and str(state.get_game()).startswith("dark_chess") else name


def _dark_chess(text: str, state: Any, seat: int) -> str:
    """The clock of the fifty-move rule tells whether the unseen move was a pawn's, so it is always 0."""
    position = str(state).split()
    if position[3] != "-" and state.current_player() != seat:
        # OpenSpiel has an en passant square only if an enemy pawn can use it, which gives that pawn away.
        position[3] = "-"
        parameters = {**state.get_game().get_parameters(), "fen": " ".join(position)}
        game = import_pyspiel().load_game("dark_chess", parameters)
        text = game.new_initial_state().observation_string(seat)
    *visible, _, move_number = text.split()
    return " ".join([*visible, "0", move_number])


def _dark_hex(text: str, state: Any, seat: int) -> str:
    """The line before the last counts the tries of both seats. It is made to count those that are listed."""
    *board, _, tries = text.split("\n")
    return "\n".join([*board, str(len(tries.split())), tries])


def _euchre(text: str, state: Any, seat: int) -> str:
    """At the end OpenSpiel shows the whole deal, with the cards that were never played."""
    if not state.is_terminal():
        return text
    dealer = text.partition("\n")[0]
    play = text[text.index("\nUpcard:") :]
    return dealer + re.sub(r"\nDealer discard: .*\n", "", play)


def _go_fish(text: str, state: Any, seat: int) -> str:
    """OpenSpiel lists a draw as a request to player -3, with the rank that was drawn."""
    return re.sub(r"asked -3 for \d+ recieved 1", "drew a card", text)


def _hearts(text: str, state: Any, seat: int) -> str:
    """At the end OpenSpiel shows the cards that every seat passed."""
    if not state.is_terminal():
        return text
    direction = text.partition("\n")[0]
    return f"{direction}\n\n{text[text.index('Tricks:') :]}"


def _kriegspiel(text: str, state: Any, seat: int) -> str:
    """The umpire refuses a try in private."""
    return text.replace("? Illegal move.\n", "")


def _phantom_go(text: str, state: Any, seat: int) -> str:
    """While the rival is to move, the report on the previous move would tell whether a try has failed."""
    return text.partition("Previous move")[0] if state.current_player() == 1 - seat else text


def _reconnaissance_chess(text: str, state: Any, seat: int) -> str:
    """The last field marks an illegal move, but OpenSpiel shows it to the seat that did not make the move."""
    return f"{text[:-1]}-"


CORRECTIONS: Mapping[str, Callable[[str, Any, int], str]] = {
    "dark_chess": _dark_chess,
    "dark_hex": _dark_hex,
    "euchre": _euchre,
    "go_fish": _go_fish,
    "hearts": _hearts,
    "kriegspiel": _kriegspiel,
    "phantom_go": _phantom_go,
    "rbc": _reconnaissance_chess,
}
