"""judge rules"""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from botjudge.cli.addresses import client_at, is_address
from botjudge.cli.options import json_option, read_settings, set_option
from botjudge.cli.output import print_json, printable
from botjudge.cli.remote.choosing import chosen_client
from botjudge.client import Client
from judge.contests.times import in_words, read_zone
from judge.errors import InputError
from judge.matches.bots.admitting import published_limits
from judge.text.words import with_settings
from judge.workbench.lineup import open_game


@click.command()
@click.argument("game_or_url", required=False)
@set_option
@json_option
def rules(game_or_url: str | None, changes: tuple[str, ...], as_json: bool) -> None:
    """Print the rules of a game, or of a contest with its settings, dates and limits.

    Without an argument, it is the project's contest, or that of the last login.

    \b
    Example:
      judge rules duragonball
    """
    if game_or_url and not is_address(game_or_url):
        answer = _of_a_game(game_or_url, changes)
        text = render("game_rules.md", rules=answer)
    elif changes:
        raise InputError("A contest has its own settings. --set is for the rules of a game.")
    else:
        with client_at(game_or_url) if game_or_url else chosen_client() as client:
            answer = client.get("rules")
            text = rules_text(client, client.get(""), answer)
    if as_json:
        print_json(answer)
    else:
        click.echo(printable(text), nl=False)


def _of_a_game(name: str, changes: tuple[str, ...]) -> dict[str, Any]:
    game = open_game(name)
    settings = read_settings(game, changes)
    game = game.under(settings)
    return {
        "title": game.title,
        "text": with_settings(game.rule_page(settings), settings),
        "limits": published_limits(game, takes_answers=False),
        "house_bots": list(game.house_bots()),
    }


def rules_text(client: Client, contest: dict[str, Any], rules: dict[str, Any]) -> str:
    text = rules["text"].replace("](pictures/", f"]({client.site}/games/{quote(contest['game'])}/pictures/")
    return render("contest_rules.md", address=client.address, contest=contest, rules=rules | {"text": text})


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.jinja").render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["when"] = _when
    return templates


def _when(instant: str, zone: str) -> str:
    return in_words(datetime.fromisoformat(instant).timestamp(), read_zone(zone))
