"""`judge decisions`: what bots were shown and what they answered, as data to learn from."""

import click


@click.command()
def decisions() -> None:
    """Write the decisions of many matches as JSON lines."""
