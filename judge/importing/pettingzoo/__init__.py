"""Makes a game folder of an environment of PettingZoo, the Farama Foundation's library of multi-agent games.

catalogue.py      which environments can be played, and what each needs
packages.py       fetches them with pip
documentation.py  reads an environment's arguments and its rule page from its source
"""

import json
from pathlib import Path
from typing import Any

from judge.importing.game_draft import GameDraft
from judge.importing.pettingzoo import catalogue, packages
from judge.importing.pettingzoo.catalogue import ZooEntry
from judge.importing.pettingzoo.documentation import ZooSource

WHAT = "FAMILY/ENV"

_FILES = Path(__file__).with_name("files")
_LIBRARIES = "libraries"
# The size of the pictures, by the argument that sets it. Each is drawn and stored in every match.
_PICTURE_SIZES = {"screen_height": 480, "screen_scaling": 6}
_CARD_TABLE_PIXELS = 800  # since the letters on it have a fixed size
_OWN_SETTINGS: dict[str, Any] = {
    "episodes": {"default": 1, "min": 1, "max": 1000, "about": "Games in a match. Their rewards are added"},
    "max_moves": {
        "default": 10_000,
        "min": 1,
        "max": 100_000,
        "about": "Moves of all seats together, after which a match ends with the rewards so far",
    },
    "pictures_mb": {
        "default": 6.0,
        "min": 0,
        "max": 12,
        "about": "MB of pictures in a replay. With 0 none are drawn, and matches are quicker",
    },
}
_QUESTION = {
    "arguments": {
        "observation": "what your agent observes, as the rule page describes it. An array is nested lists",
        "actions": "the numbers of the legal actions",
        "reward": "your reward since your last move",
        "seat": "which agent you are, from 0",
    },
    "answer": "one of actions",
    "choices": "actions",
}
_BOTS = """## Your bot

Your bot is a function `think(observation, actions, reward, seat)`, which returns one of `actions`.

| Argument | Is |
| --- | --- |
| `observation` | Your agent's observation, as above, in JSON. An array is nested lists of numbers |
| `actions` | The numbers of the legal actions |
| `reward` | Your reward since your last move |
| `seat` | Your place in the list of agents, from 0 |

Your score is the sum of your rewards. A match is $episodes game(s), and ends early after $max_moves moves.

A bot that fails or gives an illegal action scores 1 less than the lowest score of the match, and so ranks
last. In a game with an action mask, the match then ends. In any other, its agent takes action 0 from then on.
"""


def fill(draft: GameDraft, what: str) -> None:
    entry, version = catalogue.find(what)
    libraries = draft.folder / _LIBRARIES
    packages.install_game(draft, libraries, entry)
    source = ZooSource(libraries, entry)
    source.require_version(version)
    packages.install_its_needs(draft, libraries, entry)

    settings = source.settings()
    fixed = {name: size for name, size in _PICTURE_SIZES.items() if name in source.defaults}
    if entry.has_cards and fixed:
        fixed["screen_height"] = _CARD_TABLE_PIXELS
    environment = {
        "module": source.module,
        "arguments": fixed,
        "settings": list(settings),
        "seats_argument": entry.seats_argument,
        "action_names": source.action_names(),
    }
    draft.copy(_FILES)
    draft.write("environment.json", json.dumps(environment, indent=2) + "\n")
    draft.write("LICENSE", source.licence())
    credit = f"This is `{source.full_name}` of PettingZoo, and the text above is from its documentation."
    values = "".join(f"\n- `{name}` is ${name}" for name in settings)
    in_this_contest = f"## In this contest\n{values}\n\n" if settings else ""
    draft.write_rules(f"{source.rule_page()}\n\n{credit}", in_this_contest + _BOTS)
    draft.write_manifest(
        {
            "title": source.title,
            "summary": f"PettingZoo's {source.full_name}.",
            "seats": [entry.seats, entry.most_seats] if entry.most_seats else entry.seats,
            "usual_seats": entry.seats,
            "has_hidden_information": entry.has_cards,
            "settings": settings | _OWN_SETTINGS,
            "trial_settings": {"episodes": 1, "max_moves": 120},
            "stages": _stages_of(entry),
            "question": _QUESTION,
            "referee": {"source": "referee.py", "libraries": _LIBRARIES, "cpu_s": 600},
        }
    )
    draft.left_to_do += _advice(entry)


def _stages_of(entry: ZooEntry) -> list[dict[str, Any]]:
    """A league by total score where winning a match means little, and otherwise judge's usual stages."""
    if entry.seats == 2 and (entry.is_cooperative or entry.has_cards):
        return [{"format": "league", "legs": 10, "rank_by": "score"}]
    return []


def _advice(entry: ZooEntry) -> list[str]:
    if entry.is_cooperative and entry.seats > 2:
        return [
            "The seats of this game cooperate, but tables rank bots by who scores more than its partners."
        ]
    if entry.has_cards and not entry.is_cooperative:
        return [
            "A match is one hand, which luck decides. In a contest, raise the setting episodes to 100 or so."
        ]
    return []
