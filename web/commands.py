"""The commands that belong to the site. They import it only when they run, so that `--help` stays quick."""

from pathlib import Path

import click

from judge.cli.output import write_file
from judge.errors import InputError

MAX_REPLAY_MB = 20


@click.command()
@click.argument("replay", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: REPLAY, ending in .html]"
)
def view(replay: Path, out: Path | None) -> None:
    """Write a replay as one self-contained HTML file.

    \b
    Example:
      judge view match.replay --out match.html
    """
    from web.viewing import read_any_replay, standalone_page

    if replay.stat().st_size > MAX_REPLAY_MB << 20:
        raise InputError(f"{replay} is too large: the limit is {MAX_REPLAY_MB} MB.")
    out = out or replay.with_suffix(".html")
    if out.resolve() == replay.resolve():
        raise InputError("That would overwrite the replay. Name another file with --out.")
    write_file(out, standalone_page(read_any_replay(replay.read_bytes())).encode())
    click.echo(out)
