"""Plays a match: rounds of simultaneous turns, until one side has won more than half."""

from collections.abc import Generator, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias

from msgspec import Meta

from games import Ask, Call, Fault, InvalidMove, Move, Outcome, Referee, Seconds, Settings, Table, about
from games.duragonball.rules import ACTIONS, START_HP, TURNS_PER_ROUND, after_turn, leader

History: TypeAlias = list[tuple[str, str]]


class DuragonballSettings(Settings, frozen=True, kw_only=True):
    rounds: Annotated[int, Meta(ge=1, le=101), about("A match is the best of this many")] = 11
    think_s: Annotated[Seconds, about("CPU seconds for one call")] = 1.0
    extra_round: Annotated[bool, about("Whether a drawn match gets the knockout's extra round")] = False


class Round(NamedTuple):
    winner: int | None
    histories: tuple[History, History] | None  # from each seat's side; None if a fault ended the round


def referee(table: Table[DuragonballSettings]) -> Referee:
    wins = [0, 0]
    old_games: tuple[list[History], list[History]] = ([], [])
    rounds = table.settings.rounds
    last = rounds + 1 if table.settings.extra_round else rounds
    for number in range(1, last + 1):
        if number > rounds and wins[0] != wins[1]:
            break
        winner, histories = yield from _play_round(table, number, old_games)
        if histories:
            old_games[0].append(histories[0])
            old_games[1].append(histories[1])
        if winner is not None:
            wins[winner] += 1
        if table.watched:
            table.show({"kind": "result", "round": number, "winner": winner})
        if 2 * max(wins) > rounds:
            break
    return Outcome(wins)


def _play_round(
    table: Table[DuragonballSettings], number: int, old_games: tuple[list[History], list[History]]
) -> Generator[Sequence[Ask], Sequence[Any], Round]:
    think_s = table.settings.think_s
    watched = table.watched
    is_extra = number > table.settings.rounds
    hp_a = hp_b = START_HP
    mp_a = mp_b = 0
    history_a: History = []
    history_b: History = []
    known_to_a, known_to_b = (history_a, old_games[0]), (history_b, old_games[1])

    def show(kind: str, key: str, value: Any) -> None:
        turn = len(history_a)
        hp = [hp_a, hp_b]
        mp = [mp_a, mp_b]
        table.show({"kind": kind, "round": number, "turn": turn, "hp": hp, "mp": mp, key: value})

    if watched:
        show("start", "extra", is_extra)
    while hp_a and hp_b and len(history_a) < TURNS_PER_ROUND:
        a, b = yield (
            Call(0, think_s, _check_action, (hp_a, mp_a, hp_b, mp_b), known_to_a),
            Call(1, think_s, _check_action, (hp_b, mp_b, hp_a, mp_a), known_to_b),
        )
        if type(a) is Fault or type(b) is Fault:
            verdicts = [move.verdict if isinstance(move, Fault) else None for move in (a, b)]
            if watched:
                show("fault", "verdicts", verdicts)
            return Round(leader(verdicts[0] is None, verdicts[1] is None), None)
        (hp_a, mp_a), (hp_b, mp_b) = after_turn(hp_a, mp_a, a, mp_b, b), after_turn(hp_b, mp_b, b, mp_a, a)
        history_a.append((a, b))
        history_b.append((b, a))
        if watched:
            show("turn", "actions", [a, b])
        if is_extra and hp_a != hp_b:
            break
    return Round(leader(hp_a, hp_b), (history_a, history_b))


def _check_action(move: Move) -> None:
    if move not in ACTIONS:
        raise InvalidMove(f'think returned {move!r:.80}, but must return "charge", "attack" or "block".')
