"""judge snake"""

from typing import IO

import click

from botjudge.cli.options import json_option, read_settings, set_option
from botjudge.cli.output import print_json, printable
from games.snake import GAME
from games.snake.answers import MAX_BYTES, BadAnswer, read_moves
from games.snake.cases import case_for
from games.snake.rules import score_of

_TAKES_NEGATIVE_SEEDS = {"ignore_unknown_options": True}


seed_argument = click.argument("seed", type=click.IntRange(-(2**63), 2**63 - 1))


@click.group()
def snake() -> None:
    """Make and score single cases of SnakeCharmer."""


@snake.command(context_settings=_TAKES_NEGATIVE_SEEDS)
@seed_argument
@json_option
def case(seed: int, as_json: bool) -> None:
    """Print a case as a solver receives it.

    \b
    Example:
      judge snake case 1
    """
    found = case_for(seed)
    if as_json:
        print_json({"seed": seed, "N": found.size, "V": found.kinds, "snake": found.digits})
    else:
        click.echo(found.text, nl=False)


@snake.command(context_settings=_TAKES_NEGATIVE_SEEDS)
@seed_argument
@click.argument("file", type=click.File("rb"))
@set_option
@json_option
def score(seed: int, file: IO[bytes], changes: tuple[str, ...], as_json: bool) -> None:
    """Score the answer in FILE, or on stdin if FILE is -. An invalid one scores -1.

    \b
    Example:
      judge snake case 1 | ./solver | judge snake score 1 - --set strict=true
    """
    found = case_for(seed)
    strict = read_settings(GAME, changes)["strict"]
    try:
        points = score_of(found, read_moves(file.read(MAX_BYTES), found.size, strict))
        facts = {"score": points, "reason": None, "at_move": None, "message": ""}
    except BadAnswer as error:
        facts = {"score": -1, "reason": error.reason, "at_move": error.move, "message": str(error)}
    if as_json:
        print_json(facts)
    else:
        click.echo(printable(f"Score: {facts['score']}\n{facts['message']}".strip()))
