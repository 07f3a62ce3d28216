"""A game's starter bots: its own files, and for the other languages those made from its `question`."""

import json
import keyword
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from games import Game, Question
from judge.matches.bots import rules_of_thumb
from submissions.languages import LANGUAGES, language_of

_TEMPLATES = Path(__file__).with_name("starter_templates")
# An argument cannot have a name that one of the languages, or a template, uses.
_TAKEN = frozenset(keyword.kwlist).union(
    """abstract arguments auto base bool boolean box byte case catch chan chance char checked choices const
    crate decimal default defer delegate delete do double enum eval event explicit export extends extern false
    final fixed float fn fun func function get go goto impl int interface internal json let lock long loop map
    match mod move mut namespace native new null object operator out override package params private protected
    pub public rand random range ref register select self short signed sizeof static string struct super
    switch template this throw trait true type typedef typeof union unsafe unsigned use using val var virtual
    void volatile when where""".split()
)


class Starter(NamedTuple):
    name: str
    text: str

    @property
    def bot_name(self) -> str:
        """The name of an entrant's copy. A Java file keeps its class's name."""
        return self.name.replace("starter", "bot")


def starters_of(game: Game[Any], languages: Collection[str] = LANGUAGES) -> dict[str, Starter]:
    """A game's starters, by language. Its own files come first."""
    own = _by_language(game.starters())
    templates = _templates() if game.question else {}
    found = {}
    for name in sorted(languages, key=lambda name: name not in own):
        if path := own.get(name):
            found[name] = Starter(path.name, path.read_text(encoding="utf-8"))
        elif game.question and (path := templates.get(name)):
            text = _environment().get_template(f"{path.name}.jinja").render(_terms(game.question))
            found[name] = Starter(path.name, text)
    return found


def usual_language(game: Game[Any], starters: Collection[str]) -> str:
    """Python, unless the game has starters of its own, and only in other languages."""
    own = _by_language(game.starters())
    languages = [name for name in starters if name in own] or list(starters)
    return "python" if "python" in languages else next(iter(languages), "python")


def first_rival(game: Game[Any], bot: str) -> str:
    """Whom to try a new bot against: the sparring partner, or itself if there are no house bots."""
    return f"house:{game.sparring_partner}" if game.house_bots() else bot


def _by_language(paths: Collection[Path]) -> dict[str, Path]:
    return {language.name: path for path in paths if (language := language_of(path.name))}


@cache
def _templates() -> dict[str, Path]:
    return _by_language([path.with_suffix("") for path in _TEMPLATES.glob("*.*.jinja")])


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def _terms(question: Question) -> dict[str, Any]:
    rule = question.rule_of_thumb
    place = rule.state if rule else question.choices
    source, *keys = place.split(".") if isinstance(place, str) else [""]
    choices = [] if source else [json.dumps(each) for each in question.choices or [None]]
    return {
        "arguments": [
            {"name": _usable(name), "meaning": _comment(meaning)}
            for name, meaning in question.arguments.items()
        ],
        "names": list(map(_usable, question.arguments)),
        "answer": _comment(question.answer).rstrip("."),
        "rule": rule and {"says": _comment(rule.says).rstrip("."), **rules_of_thumb.terms_of(rule)},
        "source": _usable(source),
        "keys": [json.dumps(key, ensure_ascii=False) for key in keys],
        "choices": choices,
        "quoted_choices": list(map(json.dumps, choices)),
        "python_choices": repr(list(map(json.loads, choices))),
    }


def _usable(name: str) -> str:
    return f"{name}_" if name in _TAKEN else name


def _comment(text: str) -> str:
    """Makes a text safe for a comment.

    Java reads an escape even in a comment, and C joins the next line to one that ends in a backslash.
    """
    return " ".join(text.replace("\\", "/").split())
