"""judge worker, judge backup, judge restore"""

import signal
from pathlib import Path

import click

from botjudge.cli.options import (
    data_option,
    jobs_option,
    json_logs_option,
    libraries_option,
    memory_option,
    require_linux,
)
from botjudge.cli.output import printable
from botjudge.cli.server import logs
from judge.errors import InputError
from judge.workbench.lineup import local_setup


@click.command()
@click.option(
    "--redis",
    "url",
    envvar="JUDGE_REDIS",
    required=True,
    metavar="URL",
    help="The server's Redis. Also JUDGE_REDIS.",
)
@jobs_option
@memory_option
@libraries_option
@json_logs_option
def worker(url: str, jobs: int | None, memory_mb: int | None, libraries: str | None, json_logs: bool) -> None:
    """Judge for a server on another machine. Ctrl-C hands back the work in hand.

    \b
    Example:
      judge worker --redis redis://:PASSWORD@server:6379
    """
    require_linux()
    from judge.work.remote.worker import WorkerMachine

    logs.start(json_logs)
    machine = WorkerMachine(url, local_setup(libraries, memory_mb=memory_mb), jobs)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: machine.stop.set())
    facts = machine.info
    languages = ", ".join(each.name for each in facts.languages if each.ok)
    click.echo(
        f"Worker {facts.name} is ready: {facts.jobs} at a time, at speed {facts.speed}, in {languages}."
    )
    machine.run()


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@data_option
def backup(file: Path, force: bool, data: Path) -> None:
    """Write a consistent copy of all data, with the libraries, to one file. The server may be running.

    \b
    Example:
      judge backup monday.db
    """
    from judge.store import Database, backups

    backups.back_up(Database.existing(data), file, force)
    click.echo(f"Wrote {file}. It holds passwords' hashes, sources and hidden results, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Set aside the data that is there, in the same folder.")
@data_option
def restore(file: Path, force: bool, data: Path) -> None:
    """Make a data folder from a backup. No server may be running on that folder.

    \b
    Example:
      judge restore monday.db --data restored
    """
    from judge.health.restoring import what_is_lacking
    from judge.store import backups
    from judge.store.migrations.upgrading import sole_server

    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{data} cannot be made: {error.strerror}.") from error
    with sole_server(data):
        restored = backups.restore(file, data, force)
    click.echo(f"Restored into {data}{', with its libraries' if restored.has_libraries else ''}.")
    for path in restored.set_aside:
        click.echo(f"What was there is now {path}.")
    if lacking := list(what_is_lacking(restored.needs, data)):
        heading = "Warning: this site needs things that are not here. Matches that need them will wait."
        click.echo(printable("\n  ".join([heading, *lacking])), err=True)
