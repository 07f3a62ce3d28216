"""PettingZoo's environments: what their source does not state of those that can be played, and the rest."""

import re
from dataclasses import dataclass

from judge.errors import InputError

_POKER = ("rlcard", "termcolor")


@dataclass(frozen=True)
class ZooEntry:
    family: str
    name: str
    seats: int = 2
    most_seats: int = 0  # if the number can be chosen, by the argument below
    seats_argument: str = ""
    needs: tuple[str, ...] = ()  # packages, besides those that every environment needs
    has_cards: bool = False  # which its rendering shows to everyone
    is_cooperative: bool = False

    @property
    def distribution(self) -> str:
        return "mpe2" if self.family == "mpe" else "pettingzoo"

    @property
    def further_packages(self) -> tuple[str, ...]:
        return ("scipy", *self.needs) if self.family == "mpe" else self.needs

    @property
    def package(self) -> str:
        return "mpe2" if self.family == "mpe" else f"pettingzoo.{self.family}"


_ENTRIES = (
    ZooEntry("classic", "chess", needs=("chess",)),
    ZooEntry("classic", "connect_four"),
    ZooEntry("classic", "go"),
    ZooEntry(
        "classic", "hanabi", 2, 5, "players", ("shimmy", "open_spiel"), has_cards=True, is_cooperative=True
    ),
    ZooEntry("classic", "leduc_holdem", needs=_POKER, has_cards=True),
    ZooEntry("classic", "rps"),
    ZooEntry("classic", "texas_holdem", 2, 6, "num_players", _POKER, has_cards=True),
    ZooEntry("classic", "texas_holdem_no_limit", 2, 6, "num_players", _POKER, has_cards=True),
    ZooEntry("classic", "tictactoe"),
    ZooEntry("butterfly", "knights_archers_zombies", 4, is_cooperative=True),
    ZooEntry("sisl", "pursuit", 2, 8, "n_pursuers", ("scipy",), is_cooperative=True),
    ZooEntry("mpe", "collect_treasure", 8, is_cooperative=True),
    ZooEntry("mpe", "simple_adversary", 3),
    ZooEntry("mpe", "simple_crypto", 3),
    ZooEntry("mpe", "simple_formation", 4, is_cooperative=True),
    ZooEntry("mpe", "simple_line", 4, is_cooperative=True),
    ZooEntry("mpe", "simple_push"),
    ZooEntry("mpe", "simple_reference", is_cooperative=True),
    ZooEntry("mpe", "simple_speaker_listener", is_cooperative=True),
    ZooEntry("mpe", "simple_spread", 3, is_cooperative=True),
    ZooEntry("mpe", "simple_tag", 4),
    ZooEntry("mpe", "simple_world_comm", 6),
)
_SEES_PICTURES = "its observations are pictures, which are too large to send to a bot at every move"
_REFUSALS = {  # by family, or by family and name
    "atari": "Atari's games need ROMs, which pip does not have",
    "butterfly/cooperative_pong": _SEES_PICTURES,
    "butterfly/pistonball": _SEES_PICTURES,
    "magent": "MAgent's games have more agents than a match has seats",
    "mpe/simple": "it is a test for one agent, and not a game",
    "sisl/multiwalker": "its actions are real numbers, and a bot here chooses from a list",
}


def find(what: str) -> tuple[ZooEntry, str]:
    """The entry for a name such as classic/go_v6, and the version that the name asks for, if any."""
    family, _, rest = what.lower().partition("/")
    family = "mpe" if family == "mpe2" else family
    name, *version = re.split(r"[_-]v(?=\d+$)", rest)
    if reason := _REFUSALS.get(family) or _REFUSALS.get(f"{family}/{name}"):
        raise InputError(f"{what:.100} cannot be played here: {reason}.")
    for entry in _ENTRIES:
        if (entry.family, entry.name) == (family, name):
            return entry, "".join(version)
    known = ", ".join(f"{each.family}/{each.name}" for each in _ENTRIES)
    raise InputError(f"{what!r:.100} is not an environment of PettingZoo. Use one of: {known}.")
