"""judge add-library"""

import click


@click.command("add-library")
def add_library() -> None:
    """Add Python libraries for bots to a data folder."""
    raise click.ClickException("This command is not finished yet.")
