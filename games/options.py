"""The options that a bot declares, in a game whose protocol has them. `BOT@KEY=VALUE` sets one."""

import re
from collections.abc import Sequence

from msgspec import Struct


class BotOption(Struct, frozen=True, omit_defaults=True):
    """One option. Without `bounds` and `choices`, it takes any text."""

    name: str
    bounds: tuple[int, int] | None = None  # the least and the most of a whole number
    choices: tuple[str, ...] = ()  # in any case of letters

    def takes(self, value: str) -> bool:
        if self.bounds:
            least, most = self.bounds
            return bool(re.fullmatch("-?[0-9]{1,19}", value)) and least <= int(value) <= most
        return not self.choices or value.lower() in (each.lower() for each in self.choices)

    @property
    def values_in_words(self) -> str:
        if self.bounds:
            return "a whole number from {} to {}".format(*self.bounds)
        return " or ".join(each or "no value" for each in self.choices) or "any text"


def name_meant(key: str, names: Sequence[str]) -> str | None:
    """The option's name that a parameter's key stands for. Case, spaces and punctuation are ignored."""
    if key in names:
        return key
    return next((name for name in names if _letters_of(name) == _letters_of(key)), None)


def _letters_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
