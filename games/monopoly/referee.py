"""Plays a match: each deal of dice four times, with the bots moving one seat on each time."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from games import (
    Ask,
    Call,
    Choice,
    Fault,
    InvalidMove,
    Move,
    Outcome,
    Referee,
    Seconds,
    Settings,
    Table,
    about,
)
from games.monopoly import board as boards
from games.monopoly.board import (
    CENTS,
    LANDS,
    SEATS,
    Cash,
    DiceStep,
    Land,
    Name,
    PlayerSetup,
    Price,
    Rate,
    Rounds,
    Scenario,
    Square,
)
from games.monopoly.dice import key_of
from games.monopoly.rules import Decision, GameState

_BY_SEAT = Meta(min_length=SEATS, max_length=SEATS)
_BY_LAND = Meta(min_length=LANDS, max_length=LANDS)
_STARTS = (0, 4, 8, 12)


class MonopolySettings(Settings, frozen=True, kw_only=True):
    deals: Annotated[int, Meta(ge=1, le=100), about("Sets of dice in a match, each played four times")] = 5
    rotate: Annotated[bool, about("Whether each deal is played again with the seats rotated")] = True
    think_s: Annotated[Seconds, about("CPU seconds for one call")] = 1.0
    toll: Annotated[Rate, about("The share of a land's price that a visitor pays, per level")] = 0.1
    upgrade: Annotated[Rate, about("The share of its price that an upgrade costs, per level")] = 0.5
    cash: Annotated[tuple[Cash, ...], _BY_SEAT, about("Each seat's money at the start")] = (100,) * SEATS
    starts: Annotated[tuple[Square, ...], _BY_SEAT, about("Each seat's first square, from 0 to 15")] = _STARTS
    prices: Annotated[tuple[Price, ...], _BY_LAND, about("Of the fifteen lands")] = boards.PRICES
    names: Annotated[tuple[Name, ...], _BY_LAND, about("Of the fifteen lands")] = boards.NAMES
    min_step: Annotated[DiceStep, about("The shortest move")] = 1
    max_step: Annotated[DiceStep, about("The longest move")] = 4
    max_rounds: Annotated[Rounds, about("After so many, the richest player wins")] = 500

    def __post_init__(self) -> None:
        self.board()

    def board(self) -> Scenario:
        return Scenario(
            boards.Rates(self.toll, self.upgrade),
            tuple(map(PlayerSetup, self.cash, self.starts)),
            tuple(map(Land, self.names, self.prices)),
            boards.Rules(self.min_step, self.max_step, max_rounds=self.max_rounds),
        )


def settings_for(board: Scenario) -> dict[str, Any]:
    """The settings that put a contest on this board. The lab's usual limit on rounds is too long for bots."""
    is_limited = board.rules.max_rounds != boards.Rules().max_rounds
    return {
        "toll": board.rates.toll,
        "upgrade": board.rates.upgrade,
        "cash": [player.money for player in board.players],
        "starts": [player.location for player in board.players],
        "prices": [land.price for land in board.lands],
        "names": [land.name for land in board.lands],
        "min_step": board.rules.min_step,
        "max_step": board.rules.max_step,
        "max_rounds": board.rules.max_rounds if is_limited else MonopolySettings().max_rounds,
    }


def left_out_of_contests(board: Scenario) -> list[str]:
    """What this board has that no setting can hold, in words."""
    rules = board.rules
    usual = boards.Rules()
    features = {
        "the lands' owners": any(land.owner is not None for land in board.lands),
        "the lands' levels": any(land.level > 1 or land.upgradespent for land in board.lands),
        "the players who start bankrupt": any(player.status for player in board.players),
        **{
            f"the rule {name} = {getattr(rules, name)}": getattr(rules, name) != getattr(usual, name)
            for name in ("turn_order", "buy_chance", "upgrade_chance", "sell_order")
        },
    }
    return [words for words, is_there in features.items() if is_there]


def referee(table: Table[MonopolySettings]) -> Referee:
    settings = table.settings
    wins = [0.0] * SEATS
    number = 0
    for deal in range(settings.deals):
        for shift in range(SEATS if settings.rotate else 1):
            bots = [(seat + shift) % SEATS for seat in range(SEATS)]
            number += 1
            if table.watched:
                table.show({"game": number, "bots": bots})
            winners = yield from _play_game(table, key_of(table.seed, deal), bots)
            for seat in winners:
                wins[bots[seat]] += 1 / len(winners)
            if table.watched:
                table.show({"winners": winners})
    return Outcome([round(each, 6) for each in wins])


def _play_game(
    table: Table[MonopolySettings], key: int, bots: list[int]
) -> Generator[Sequence[Ask], Sequence[Any], list[int]]:
    """Plays one game, and returns the seats that won."""
    seen = [(None, 1)] * LANDS

    def show_turn(seat: int, event: str) -> None:
        lands = list(zip(game.owner, game.level, strict=True))
        changed = [(land, *lands[land]) for land in range(LANDS) if lands[land] != seen[land]]
        seen[:] = lands  # type: ignore[assignment]
        table.show([game.round, seat, game.at[seat], event, _money(game.cash), changed])

    game = GameState(table.settings.board(), key, show_turn if table.watched else None)
    failed = set()
    steps = game.play()
    answer = None
    while decision := _advance(steps.send, answer):
        answer = decision.question == "sell"  # what one that has failed is taken to say
        if decision.seat not in failed:
            state = _state(game, decision) if table.live else None
            args = (decision.question, decision.land, state)
            check = _checker(game, decision)
            choices = partial(_choices, game, decision)
            (said,) = yield [Call(bots[decision.seat], table.settings.think_s, check, args, (), choices)]
            if isinstance(said, Fault):
                failed.add(decision.seat)
            else:
                answer = said
        if decision.question == "sell" and answer is True:
            answer = decision.land  # type: ignore[assignment]
    standings = [(game.playing[seat], seat not in failed, game.wealth_of(seat)) for seat in range(SEATS)]
    return [seat for seat in range(SEATS) if standings[seat] == max(standings)]


def _advance(send: Callable[[Any], Decision], answer: Any) -> Decision | None:
    try:
        return send(answer)
    except StopIteration:
        return None


def _money(amounts: Sequence[int]) -> list[float]:
    return [each / CENTS if each % CENTS else each // CENTS for each in amounts]


def _state(game: GameState, decision: Decision) -> dict[str, Any]:
    return {
        "me": decision.seat,
        "round": game.round,
        "amount": _money([decision.amount])[0],
        "cash": _money(game.cash),
        "at": game.at,
        "playing": game.playing,
        "price": [land.price for land in game.board.lands],
        "owner": game.owner,
        "level": game.level,
        "worth": _money(game.worth),
        "toll": game.board.rates.toll,
        "upgrade": game.board.rates.upgrade,
    }


def _choices(game: GameState, decision: Decision) -> list[Choice]:
    names = [land.name for land in game.board.lands]
    (amount,) = _money([decision.amount])
    if decision.question == "sell":
        return [
            Choice(land, f"Sell {names[land]}, towards a toll of {amount:g}", (str(land),))
            for land in game.lands_of(decision.seat)
        ]
    offer = f"{decision.question.capitalize()} {names[decision.land]} for {amount:g}"
    return [Choice(True, offer, (str(decision.land),)), Choice(False, f"Do not {decision.question}")]


def _checker(game: GameState, decision: Decision) -> Callable[[Move], None]:
    def check(move: Move) -> None:
        if decision.question != "sell":
            if not isinstance(move, bool):
                raise InvalidMove(
                    f"Asked to {decision.question}, think returned {move!r:.80}, not true or false."
                )
        elif move is not True and (type(move) is not int or move not in game.lands_of(decision.seat)):
            own = game.lands_of(decision.seat)
            raise InvalidMove(
                f"Asked to sell, think returned {move!r:.80}, not true or one of its lands: {own}."
            )

    return check
