"""Repeated rock-paper-scissors. The action after a throw, in a circle, beats that throw."""

from collections.abc import Mapping
from typing import Any, ClassVar

from games.openspiel.guide import Frame, Guide, NamedMove, State, Viewer
from games.referee import RuleOfThumb

_NAMES = ("Rock", "Paper", "Scissors")
_LETTERS = "RPS"
_SHOWN = 8  # the latest rounds in the picture


def _winner(first: int, second: int) -> int | None:
    if first == second:
        return None
    return 0 if first == (second + 1) % 3 else 1


class RepeatedRps(Guide):
    other_names = ("rock paper scissors", "RPS", "RoShamBo", "scissors paper stone", "janken")
    frame_ms = 80
    house_bots = ("r226bot", "granite", "iocainebot")
    rule_of_thumb = RuleOfThumb(
        says="Plays the throw that would have done best against the opponent's throws so far",
        worth="move.would_win - move.would_lose",
    )
    fields: ClassVar = {
        "round": "How many rounds have been played",
        "rounds": "How many rounds the game has",
        "throws": "By seat, all its throws so far as one string of `R`, `P` and `S`, the first one first",
        "counts": "By seat, how often it has thrown rock, paper and scissors",
        "last_move": "By seat, the `action` of its latest throw. It is `null` in the first round",
        "wins": "By seat, how many rounds it has won",
    }
    move_fields: ClassVar = {
        "letter": "The throw's letter in `throws`",
        "would_win": "How many of your opponent's throws so far this throw beats",
        "would_lose": "How many of your opponent's throws so far beat this throw",
    }
    example_turn = 13

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        super().__init__(engine, parameters)
        self.rounds: int = engine.get_game().max_game_length()
        self.throws = ["", ""]
        self.counts = [[0, 0, 0], [0, 0, 0]]
        self.last_move: list[int] | None = None
        self.wins = [0, 0]

    def facts(self) -> dict[str, Any]:
        return {"rounds": self.rounds}

    def follow(self, moves: Mapping[int, int]) -> None:
        for seat, action in moves.items():
            self.throws[seat] += _LETTERS[action]
            self.counts[seat][action] += 1
        self.last_move = [moves[0], moves[1]]
        if (winner := _winner(moves[0], moves[1])) is not None:
            self.wins[winner] += 1

    def known_to(self, viewer: Viewer) -> State:
        return {
            "round": len(self.throws[0]),
            "rounds": self.rounds,
            "throws": list(self.throws),
            "counts": [list(counts) for counts in self.counts],
            "last_move": list(self.last_move) if self.last_move else None,
            "wins": list(self.wins),
        }

    def move(self, seat: int, action: int) -> NamedMove:
        theirs = self.counts[1 - seat]
        facts = {
            "letter": _LETTERS[action],
            "would_win": theirs[(action - 1) % 3],
            "would_lose": theirs[(action + 1) % 3],
        }
        return NamedMove(_NAMES[action], facts, (_LETTERS[action],))

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        number = len(self.throws[0]) + 1
        winner = _winner(moves[0], moves[1])
        if winner is None:
            return f"Round {number}: both throw {_NAMES[moves[0]].lower()}."
        return f"Round {number}: {{{winner}}} wins with {_NAMES[moves[winner]].lower()}."

    def picture(self, state: State) -> Frame:
        """A row of throws for each seat, with the latest at the right. A throw that won is green."""
        rounds = list(zip(*(throws[-_SHOWN:] for throws in state["throws"]), strict=True))
        winners = [_winner(_LETTERS.index(first), _LETTERS.index(second)) for first, second in rounds]
        table = []
        for seat, wins in enumerate(state["wins"]):
            cards = [
                {"face": letters[seat], "color": "green" if winner == seat else None}
                for letters, winner in zip(rounds, winners, strict=True)
            ]
            table.append([{"seat": seat, "note": f"has won {wins}", "cards": cards}])
        tiles = [{"face": name, "shape": "tile", "cell": name[0]} for name in _NAMES]
        table.append([{"label": f"{state['round']:,} of {state['rounds']:,} rounds played"}])
        table.append([{"label": "Your throw", "cards": tiles, "controls": True}])
        return {"table": table}

    def ending(self) -> str:
        first, second = self.wins
        if first == second:
            return f"It is a draw, with {first} rounds each."
        winner = 0 if first > second else 1
        return f"{{{winner}}} wins by {max(self.wins)} rounds to {min(self.wins)}."


GUIDE = RepeatedRps
