"""Random games through the real referee, beside the engine, for the tests of guided games."""

import random
from typing import NamedTuple

import msgspec
import pyspiel

from games import game_names, load_game
from games.openspiel import referee
from games.openspiel.guided import guide_of

GUIDED = [name.partition(".")[2] for name in game_names() if "." in name and guide_of(name.partition(".")[2])]


class Position(NamedTuple):
    engine: pyspiel.State  # a copy
    seat: int
    state: dict  # `turn["state"]`, as after JSON. At the end it has no moves


class Table:
    live = True
    opening = ""

    def __init__(self, name, parameters=None, seats=0, seed=1, watched=False, games=1):
        game = load_game(f"openspiel.{name}")
        self.settings = game.settings(parameters=parameters or {}, games=games)
        self.seats = seats or game.usual_seats
        self.seed = seed
        self.watched = watched
        self.frames = {viewer: [] for viewer in ["all", None, *range(self.seats)]}

    def show(self, frame, views):
        for viewer, frames in self.frames.items():
            if (view := frame if viewer == "all" else views(viewer)) is not None:
                frames.append(as_sent(view))


def as_sent(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def at_random(turn, chance):
    return chance.choice(turn["actions"])


def positions(name, parameters=None, seats=0, games=10, choose=at_random):
    """Every question of some games, and each seat's state at each game's end."""
    for seed in range(games):
        table = Table(name, parameters, seats, seed)
        chance = random.Random(seed)
        game = referee._OneGame(table, 0, [0] * table.seats, [[] for _ in range(table.seats)])
        playing, answers = game.play(), None
        while True:
            try:
                turns = [as_sent(ask.args[0]) for ask in playing.send(answers)]
            except StopIteration:
                break
            for turn in turns:
                yield Position(game._state.clone(), turn["seat"], turn["state"])
            answers = [choose(turn, chance) for turn in turns]
        for seat in range(table.seats):
            yield Position(game._state.clone(), seat, as_sent(game.known_to(seat, ()))["state"])


def watched(
    name, parameters=None, seats=0, seed=1, games=1, choose=at_random, on_ask=lambda table, ask: None
):
    """The frames of a match, by viewer: "all", None for the public, and each seat."""
    table = Table(name, parameters, seats, seed, watched=True, games=games)
    chance = random.Random(seed)
    playing, answers = referee.referee(table), None
    while True:
        try:
            asks = playing.send(answers)
        except StopIteration:
            return table.frames
        for ask in asks:
            on_ask(table, ask)
        answers = [choose(ask.args[0], chance) for ask in asks]
