"""judge add-language"""

import shlex
from pathlib import Path

import click

from botjudge.cli.options import data_option
from botjudge.cli.output import write_file
from judge.errors import InputError
from submissions.languages.defined import EXAMPLES


@click.command("add-language")
@click.argument("name", type=click.Choice(sorted(each.stem for each in EXAMPLES.glob("*.toml"))))
@data_option
def add_language(name: str, data: Path) -> None:
    """Add one of the example languages to a data folder. For any other, copy its file and change it.

    \b
    Example:
      judge add-language ruby
    """
    path = data / "libraries" / f"{name}.toml"
    if path.exists():
        raise InputError(f"{path} is there already.")
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent} cannot be made: {error.strerror}.") from error
    write_file(path, (EXAMPLES / path.name).read_bytes())
    proof = shlex.join(["judge", "doctor", "--libraries", str(path.parent)])
    click.echo(f"Wrote {path}. Prove it, and then restart the server:\n\n  {proof}")
