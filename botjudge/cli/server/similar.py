"""judge similar"""

from collections import Counter
from itertools import islice
from pathlib import Path

import click

import submissions
from botjudge.cli.options import json_option
from botjudge.cli.output import print_json, print_table, progress_bar
from games import game_names
from games.registry import working_games
from judge.errors import InputError
from judge.matches.bots.admitting import house_bot, name_of_path
from judge.similarity.fingerprints import Fingerprint, code_of, fingerprint
from judge.similarity.pairs import MAX_PROGRAMS, Corpus, starter_code
from judge.workbench.lineup import open_game
from submissions.languages import LANGUAGES


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option("--game", "game_name", help="Leave out this game's starters. [default: every installed game's]")
@click.option("--starter", "starters", multiple=True, metavar="BOT", help="Code that everyone was given.")
@click.option("--top", type=click.IntRange(1), default=100, show_default=True, help="How many pairs to list.")
@json_option
def similar(
    bots: tuple[str, ...], game_name: str | None, starters: tuple[str, ...], top: int, as_json: bool
) -> None:
    """List the pairs of sources that are most alike, whatever their names, comments and layout.

    A pair is a hint to read the two, and proves nothing.

    \b
    Example:
      judge similar bots/* a.js --game duragonball
    """
    if not 2 <= len(bots) <= MAX_PROGRAMS:
        raise InputError(f"Name from 2 to {MAX_PROGRAMS:,} bots.")
    # OpenSpiel's games all have the same starters.
    usual = {name.partition(".")[0]: name for name in game_names()}.values()
    games = [open_game(game_name)] if game_name else working_games(usual)

    def read(argument: str) -> Fingerprint:
        if argument.startswith("house:"):
            if not game_name:
                raise InputError(f"{argument} needs --game.")
            return fingerprint(code_of(house_bot(games[0], argument.removeprefix("house:"))))
        try:
            return fingerprint(code_of(submissions.read_path(Path(argument), LANGUAGES, think=False)))
        except submissions.Refusal as refusal:
            raise InputError(f"{argument}: {refusal}") from refusal

    given = [*starter_code(games), *map(read, starters)]
    prints = []
    with progress_bar("Sources", len(bots)) as count_one:
        for argument in bots:
            prints.append(read(argument))
            count_one()
    names = _names(bots)
    pairs = [(names[a], names[b], share) for a, b, share in islice(Corpus(prints, given).pairs(), top)]
    if as_json:
        print_json({"pairs": [dict(zip(("a", "b", "similarity"), each, strict=True)) for each in pairs]})
    elif pairs:
        print_table(
            ["One", "The other", "Alike"],
            [(a, b, f"{share:.0%}") for a, b, share in pairs],
            ["One", "The other"],
        )
    else:
        click.echo("No two of them share any code of their own.")


def _names(bots: tuple[str, ...]) -> list[str]:
    """The usual names, or the paths of those that would have the same."""
    short = [name_of_path(Path(each.removeprefix("house:"))) for each in bots]
    counts = Counter(short)
    return [name if counts[name] == 1 else path for name, path in zip(short, bots, strict=True)]
