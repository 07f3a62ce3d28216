"""Writes docs/commands.md from the commands' own help: `python -m botjudge.cli.reference`."""

from collections.abc import Iterator

import click

from botjudge.cli import main

_HEAD = """# Commands

Tables go to stdout and progress to stderr. A bot's fault is a result, with exit status 0. A wrong call
or an unusable file is one message, with status 2. `make docs` writes this page from the commands' own help.
"""


def contexts(
    command: click.Command = main, name: str = "judge", parent: click.Context | None = None
) -> Iterator[click.Context]:
    """A click context for each command that does something."""
    context = click.Context(command, parent, name, terminal_width=110, max_content_width=110)
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            if found := command.get_command(context, each):
                yield from contexts(found, each, context)
    else:
        yield context


def page() -> str:
    return "\n".join(
        [_HEAD, *(f"## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts())]
    )


if __name__ == "__main__":
    print(page(), end="")
