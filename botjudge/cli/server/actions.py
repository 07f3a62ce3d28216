"""The commands of `judge contest` that do what the desk's buttons do: one for each action in the table."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import inspect

from botjudge.cli.options import ACTOR, data_option, json_option
from botjudge.cli.output import print_json, printable
from botjudge.cli.server.opening import open_contest
from judge.contests.actions import ID_FIELDS, Action
from judge.contests.contest import Contest
from judge.contests.finals.advancing import UnfinishedStage
from judge.contests.performing import ActionReport, perform
from judge.errors import InputError
from judge.store import Database
from judge.store.upgrading import has_server
from judge.text.validation import in_plain_words

_NO_SERVER = "No server is running on this data folder, so no match is played until `judge serve` starts."


def command_for(kind: type[Action]) -> click.Command:
    def run(slug: str, yes: bool, dry_run: bool, data: Path, as_json: bool, **fields: Any) -> None:
        action = _read_action(kind, fields)
        db, contest = open_contest(data, slug)
        report = _preview(db, contest, action)
        while report.token:  # once, and again whenever the preview has stopped being true
            _print_preview(contest, action, report, to_stderr=as_json)
            if dry_run:
                _print_result(report, "That was a dry run, so nothing has changed.", as_json)
                return
            if kind.asks_first and not yes and not _is_confirmed():
                _print_result(report, "Nothing was changed.", as_json)
                sys.exit(1)
            report = perform(db, contest, ACTOR, action, report.token)
        _print_result(report, report.message, as_json)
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


def _print_preview(contest: Contest, action: Action, report: ActionReport, to_stderr: bool) -> None:
    lines = [report.message] if report.state == "stale" else []
    lines.append(f"{contest.config.title}: {action.summary()}")
    for effect in report.effects:
        lines.append(f"- {effect.text}")
        lines += [f"    {item.name}  {item.remark}".rstrip() for item in effect.items]
    lines += [f"- The audit log will say: {entry}" for entry in report.log]
    click.echo(printable("\n".join(lines)), err=to_stderr)


def _is_confirmed() -> bool:
    """Asks on stderr, so that stdout can be JSON. Any answer but yes is no."""
    click.echo("Go ahead? [y/N]: ", nl=False, err=True)
    answer = sys.stdin.buffer.readline(1000) if sys.stdin else b""
    if not (answer and sys.stdin.isatty()):  # a terminal has shown the end of the line
        click.echo(err=True)
    if not answer:
        raise InputError("There is no answer on stdin, so nothing was changed. Add --yes to go ahead.")
    return answer.strip().lower() in (b"y", b"yes")


def _print_result(report: ActionReport, text: str, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.to_builtins(report))
    else:
        click.echo(printable(text))
