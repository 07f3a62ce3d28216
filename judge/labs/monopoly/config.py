"""The original simulator's config.ini, with an optional [Rules] section of ours.

configparser would drop the comments and the layout on writing, so this keeps the lines.
"""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from games.monopoly import parameters
from games.monopoly.board import LANDS, SEATS, Land, PlayerSetup, Rates, Rules, Scenario
from judge.errors import InputError
from judge.text.validation import convert, in_plain_words, unknown

_SECTION = re.compile(r"\s*\[([^\]]*)\]\s*(?:[#;].*)?")
_ENTRY = re.compile(r"(?P<lead>\s*(?P<key>[^=:#;\s][^=:]{0,99}?)\s*[=:]\s*)(?P<rest>.*)")
_REMARK = re.compile(r"\s[#;]")
_PLAYERS = [f"Player{number}" for number in range(1, SEATS + 1)]
_LANDS = [f"Land{number}" for number in range(1, LANDS + 1)]
_TITLES = {title.lower(): title for title in ("Rate", "Rules", *_PLAYERS, *_LANDS)}

PartT = TypeVar("PartT", bound=msgspec.Struct)


class ConfigFile:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._sections: dict[str, dict[str, tuple[int, str]]] = {}  # each key's line and value
        self._read_lines()
        for title in ("Rate", *_PLAYERS, *_LANDS):
            if title not in self._sections:
                raise InputError(f"The section [{title}] is missing.")
        self._players = [title for title in self._sections if title in _PLAYERS]
        self._lands = [title for title in self._sections if title in _LANDS]
        self.board = Scenario(
            self._part("Rate", Rates),
            tuple(self._part(title, PlayerSetup) for title in self._players),
            tuple(self._part(title, Land, owner=self._owner(title)) for title in self._lands),
            self._part("Rules", Rules),
        )
        if sum(not player.status for player in self.board.players) < 2:
            raise InputError("At least two of the [Player] sections must have status = 0.")

    def _read_lines(self) -> None:
        title = ""
        entries = None
        for number, line in enumerate(self._lines):
            if len(line) > 1000:
                raise InputError(f"Line {number + 1} is too long: the limit is 1,000 characters.")
            if header := _SECTION.fullmatch(line):
                name = "".join(header[1].split()).lower()
                if name not in _TITLES and name.startswith(("land", "player")):
                    raise InputError(
                        f"There is no section [{header[1]}]: the last are Player{SEATS}, Land{LANDS}."
                    )
                if (title := _TITLES.get(name, name)) in self._sections:
                    raise InputError(f"The section [{title}] comes twice.")
                entries = self._sections[title] = {}
            elif (entry := _ENTRY.fullmatch(line)) and entries is not None:
                if (key := entry["key"].lower()) in entries:
                    raise InputError(f"[{title}] has the key {key!r} twice.")
                entries[key] = number, _REMARK.split(f" {entry['rest']}")[0].strip()
            elif line.strip() and not line.lstrip().startswith(("#", ";")):
                raise InputError(
                    f"Line {number + 1} is no [section], nor a key = value in one: {line.strip()!r:.80}."
                )

    def _part(self, title: str, kind: type[PartT], **known: Any) -> PartT:
        """Reads one section.

        The original simulator ignores unknown keys, and so do we, except in our own section.
        """
        typed = {key: text for key, (_, text) in self._sections.get(title, {}).items()}
        values = {
            key: text if key == "name" else _number(text)
            for key, text in typed.items()
            if key in kind.__struct_fields__ or kind is Rules
        }
        try:
            if kind is Land and "location" in typed and _number(typed["location"]) not in range(1, LANDS + 1):
                raise InputError(f"The key 'location' must be from 1 to {LANDS}, not {typed['location']!r}.")
            return convert(values | known, kind, "key")
        except InputError as error:
            raise InputError(f"[{title}]: {error}") from error

    def _owner(self, title: str) -> int | None:
        text = self._sections[title].get("owner", (0, ""))[1]
        if text.lower() in ("", "none"):
            return None
        if f"Player{text}" not in self._players or self._part(f"Player{text}", PlayerSetup).status:
            raise InputError(
                f"[{title}]: The key 'owner' must be None or the number of a player who is in, not {text!r}."
            )
        return self._players.index(f"Player{text}")

    def text_with(self, board: Scenario) -> str:
        """The file's text, with only the values changed that differ on this board."""
        places = {name: ("Rate", name) for name in parameters.RATES} | {
            name: ("Rules", name) for name in Rules.__struct_fields__
        }
        for names, titles, key in (
            (parameters.MONEY, self._players, "money"),
            (parameters.STARTS, self._players, "location"),
            (parameters.PRICES, self._lands, "price"),
        ):
            places |= {name: (title, key) for name, title in zip(names, titles, strict=True)}
        lines = list(self._lines)
        old = parameters.values_of(self.board)
        new_rules = []
        for name, value in parameters.values_of(board).items():
            title, key = places[name]
            if value != old[name] and key in self._sections.get(title, {}):
                number, text = self._sections[title][key]
                entry = _ENTRY.fullmatch(lines[number])
                assert entry
                lines[number] = f"{entry['lead']}{value}{entry['rest'].removeprefix(text)}"
            elif value != old[name]:
                new_rules.append(f"{key} = {value}")
        if new_rules:
            headers = [
                at
                for at, line in enumerate(lines)
                if (found := _SECTION.fullmatch(line)) and found[1].strip().lower() == "rules"
            ]
            at = headers[0] + 1 if headers else len(lines)
            lines[at:at] = new_rules if headers else ["[Rules]", *new_rules, ""]
        return "\n".join(lines)


def _number(text: str) -> Any:
    try:
        value = float(text)
    except ValueError:
        return text.lower()
    return int(value) if value.is_integer() else value


def _demand(name: str, error: msgspec.ValidationError) -> str:
    if name.endswith("_order"):
        return f"must be one of {', '.join(parameters.choices_of(name))}"
    return (
        in_plain_words(str(error).partition(" - at")[0])
        .replace(">=", "of at least")
        .replace("<=", "of at most")
    )


def with_changes(board: Scenario, changes: Mapping[str, Any]) -> Scenario:
    for name, value in changes.items():
        if name not in (*parameters.ALL, *parameters.GROUPS):
            raise unknown("parameter", name, (*parameters.ALL, *parameters.GROUPS))
        try:
            parameters.changed(board, {"min_step": 1, "max_step": 100, name: value})
        except msgspec.ValidationError as error:
            raise InputError(f"{name} cannot be {value!r:.50}: it {_demand(name, error)}.") from error
    try:
        return parameters.changed(board, changes)
    except msgspec.ValidationError as error:
        raise InputError(str(error).partition(" - at")[0]) from error


def to_text(board: Scenario) -> str:
    lines = ["[Rate]", f"toll = {board.rates.toll}", f"upgrade = {board.rates.upgrade}", ""]
    for number, player in enumerate(board.players, 1):
        lines += [f"[Player{number}]", f"money = {player.money}", f"location = {player.location}", ""]
    for number, land in enumerate(board.lands, 1):
        lines += [f"[Land{number}]", f"name = {land.name}", f"price = {land.price}", ""]
    return "\n".join(lines)
