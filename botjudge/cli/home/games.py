"""judge games"""

from collections.abc import Sequence
from typing import Any

import click

from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, print_table
from games import Game
from games.openspiel.catalogue import is_raw
from games.registry import working_games


@click.command()
@json_option
def games(as_json: bool) -> None:
    """List the games that can be played.

    \b
    Example:
      judge games
    """
    found = working_games()
    if as_json:
        listed = [
            {
                "name": each.name,
                "title": each.title,
                "seats": each.usual_seats,
                "possible_seats": [*each.seats],
                "guided": each.is_guided,
            }
            for each in found
        ]
        print_json({"games": listed})
        return
    _print_games([each for each in found if not each.is_guided and not is_raw(each)])
    if guided := [each for each in found if each.is_guided]:
        click.echo("\nGuided games. Each has its whole rules, a structured state and a drawn replay:\n")
        _print_games(guided)
    if raw := [each for each in found if is_raw(each)]:
        click.echo("\nGames with the engine's raw text. A bot reads the position as text:\n")
        _print_games(raw)


def _print_games(found: Sequence[Game[Any]]) -> None:
    rows = [[each.name, each.title, ", ".join(map(str, each.seats))] for each in found]
    print_table(["Game", "Title", "Seats"], rows, left=("Game", "Title"))
