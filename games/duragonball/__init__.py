"""Duragonball: the duel of the NDC 2019 Nekodong AI challenge."""

from pathlib import Path

from games import Game, Question
from games.duragonball.referee import DuragonballSettings, referee
from games.duragonball.rules import ACTIONS, TURNS_PER_ROUND

GAME = Game(
    name="duragonball",
    title="Duragonball",
    summary="A duel of charge, attack and block. Both choose at once, so guess what your opponent will do.",
    other_names=("Dragon Ball", "charge and attack"),
    folder=Path(__file__).parent,
    rules_version=1,
    style="function",
    seats=range(2, 3),
    settings=DuragonballSettings,
    referee=referee,
    house_bots_by_strength=("random", "mirror", "turtle", "charger", "gambler", "berserker", "predictor"),
    question=Question(
        arguments={
            "hp": "yours",
            "mp": "yours",
            "you_hp": "your opponent's",
            "you_mp": "your opponent's",
            "history": "this round so far, as [your action, their action] pairs",
            "old_games": "the histories of this match's earlier rounds",
        },
        answer='"charge", "attack" or "block"',
        choices=ACTIONS,
        example=(25, 1, 25, 0, [["charge", "block"]], []),
    ),
    score_unit="rounds won",
    stages=({"format": "league", "advance": 8}, {"format": "knockout"}),
    series=lambda best_of: {"rounds": best_of, "extra_round": True},
    trial_settings={"rounds": 3},
    seat_seconds=lambda settings: (
        0.003 * settings.rounds,
        settings.rounds * TURNS_PER_ROUND * settings.think_s,
    ),
    ends_chapter=lambda frame: frame["kind"] == "result",
)
