"""Prints a change's preview, and asks before the change is made."""

import sys
from collections.abc import Callable

import click
import msgspec

from botjudge.cli.output import print_json, printable
from judge.contests.performing import ActionReport
from judge.errors import InputError


def carry_out(
    report: ActionReport,
    confirm: Callable[[str], ActionReport],
    heading: str,
    asks: bool,
    dry_run: bool,
    as_json: bool,
) -> ActionReport:
    """Takes a change from its first report to its last. `confirm` is given a preview's token.

    The command ends here if it is a dry run, or if the answer is no.
    """
    while report.token:  # once, and again whenever the preview has stopped being true
        _print_preview(heading, report, to_stderr=as_json)
        if dry_run:
            print_result(report, "That was a dry run, so nothing has changed.", as_json)
            sys.exit(0)
        if asks and not _is_confirmed():
            print_result(report, "Nothing was changed.", as_json)
            sys.exit(1)
        report = confirm(report.token)
    return report


def _print_preview(heading: str, report: ActionReport, to_stderr: bool) -> None:
    lines = [report.message] if report.state == "stale" else []
    lines.append(heading)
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


def print_result(report: ActionReport, text: str, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.to_builtins(report))
    else:
        click.echo(printable(text))
