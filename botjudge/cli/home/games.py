"""judge games"""

import click

from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, print_table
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
            }
            for each in found
        ]
        print_json({"games": listed})
    else:
        rows = [[each.name, each.title, ", ".join(map(str, each.seats))] for each in found]
        print_table(["Game", "Title", "Seats"], rows, left=("Game", "Title"))
