"""Fifteen-land Monopoly. The fast simulator and the balancer are imported only when they are used."""

from pathlib import Path

from games import Game, Question
from games.monopoly.referee import MonopolySettings, referee

GAME = Game(
    name="monopoly",
    title="Monopoly",
    summary="Four players, fifteen lands and no salary. Buy, upgrade, sell, and outlast the others.",
    other_names=("property trading",),
    folder=Path(__file__).parent,
    rules_version=1,
    style="function",
    seats=range(4, 5),
    settings=MonopolySettings,
    referee=referee,
    lists_choices=True,
    question=Question(
        arguments={
            "question": '"buy", "upgrade" or "sell"',
            "land": "the one in question, from 0",
            "state": "the game as it stands; the rules list its keys",
        },
        answer="true or false. To sell, true for that land, or the number of another of yours",
        choices=(True,),
    ),
    score_unit="games won",
    stages=({"format": "tables", "advance": 8}, {"format": "tables", "games": 48}),
    sparring_partner="eager",
    trial_settings={"deals": 1},
    max_answers=200_000_000,  # the settings allow 400 games of 50,000 rounds
    seat_seconds=lambda settings: (
        0.02 * settings.deals,
        2 * 4 * settings.deals * settings.max_rounds * settings.think_s,
    ),
    demo={"settings": {"deals": 2}, "stages": [{"format": "tables", "open_games": 8, "games": 12}]},
)
