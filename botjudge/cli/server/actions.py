"""The commands of `judge contest` that do what the desk's buttons do: one for each action in the table."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import inspect

from botjudge.cli.options import ACTOR, data_option, json_option
from botjudge.cli.output import printable
from botjudge.cli.server.confirming import carry_out, print_result
from botjudge.cli.server.opening import open_contest
from judge.contests.actions import ID_FIELDS, Action
from judge.contests.contest import Contest
from judge.contests.finals.advancing import UnfinishedStage
from judge.contests.performing import ActionReport, perform
from judge.errors import InputError
from judge.store import Database
from judge.store.migrations.upgrading import has_server
from judge.text.validation import in_plain_words

_NO_SERVER = "No server is running on this data folder, so no match is played until `judge serve` starts."


def command_for(kind: type[Action]) -> click.Command:
    def run(slug: str, yes: bool, dry_run: bool, data: Path, as_json: bool, **fields: Any) -> None:
        action = _read_action(kind, fields)
        db, contest = open_contest(data, slug)
        report = carry_out(
            _preview(db, contest, action),
            partial(perform, db, contest, ACTOR, action),
            heading=f"{contest.config.title}: {action.summary()}",
            asks=kind.asks_first and not yes,
            dry_run=dry_run,
            as_json=as_json,
        )
        print_result(report, report.message, as_json)
        if report.state == "done" and not has_server(db.folder):
            click.echo(f"Note: {_NO_SERVER}", err=True)

    yes_help = "Do not ask first." if kind.asks_first else "Has no effect, since this command does not ask."
    example = f"judge contest {kind.verb} summer {kind.example}".rstrip()
    command = click.Command(
        kind.verb,
        callback=run,
        help=f"{kind.help()}\n\n\b\nExample:\n  {example}",
        params=[
            click.Argument(["slug"]),
            *_parameters_of(kind),
            click.Option(["--yes"], is_flag=True, help=yes_help, hidden=not kind.asks_first),
            click.Option(["--dry-run"], is_flag=True, help="Print the preview, and change nothing."),
        ],
    )
    return json_option(data_option(command))


def _parameters_of(kind: type[Action]) -> list[click.Parameter]:
    struct = inspect.type_info(kind)
    assert isinstance(struct, inspect.StructType)
    parameters: list[click.Parameter] = [click.Argument([name]) for name in kind.arguments]
    for field in struct.fields:
        if field.name not in (*kind.arguments, *ID_FIELDS):
            assert isinstance(field.type, inspect.Metadata) and field.type.extra_json_schema
            option = click.Option(
                [f"--{field.name.replace('_', '-')}"],
                required=field.required,
                metavar="TEXT" if isinstance(field.type.type, inspect.StrType) else "NUMBER",
                help=field.type.extra_json_schema["description"],
            )
            parameters.append(option)
    return parameters


def _read_action(kind: type[Action], typed: dict[str, str | None]) -> Action:
    """The action's own struct checks what was typed, as it does for the desk and the API."""
    given = {name: printable(text) for name, text in typed.items() if text is not None}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).partition(" - at `$.")
        name = path.rstrip("`")
        label = name.upper() if name in kind.arguments else f"--{name.replace('_', '-')}"
        raise InputError(f"{label} {in_plain_words(complaint)}, not {given[name]!r:.100}.") from error


def _preview(db: Database, contest: Contest, action: Action) -> ActionReport:
    try:
        return perform(db, contest, ACTOR, action)
    except UnfinishedStage as error:
        raise InputError(str(error) if has_server(db.folder) else f"{error} {_NO_SERVER}") from error
