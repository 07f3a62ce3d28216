"""The command line: a thin skin on the library. Each command is imported only when it is needed."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import click

from games import UnknownGame
from judge.errors import InputError, RefereeFault, StoreError
from judge.stopping import exit_on_sigterm
from sandbox import SandboxError

_OWN_COMMANDS = {
    "contest": "judge.cli.contests:contest",
    "roster": "judge.cli.roster:roster",
    "similar": "judge.cli.similar:similar",
    "user": "judge.cli.users:user",
    "doctor": "judge.cli.doctor:doctor",
    "add-language": "judge.cli.languages:add_language",
    "worker": "judge.cli.operations:worker",
    "backup": "judge.cli.operations:backup",
    "restore": "judge.cli.operations:restore",
    "play": "judge.cli.play:play",
    "league": "judge.cli.tournaments:league",
    "marathon": "judge.cli.marathon:marathon",
    "fairness": "judge.cli.fairness:fairness",
    "knockout": "judge.cli.tournaments:knockout",
    "tournament": "judge.cli.tournaments:any_format",
    "compare": "judge.cli.compare:compare",
    "tune": "judge.cli.tune:tune",
    "reproduce": "judge.cli.replays:reproduce",
    "verify": "judge.cli.replays:verify",
    "submit": "judge.cli.submit:submit",
    "games": "judge.cli.starting:games",
    "new": "judge.cli.starting:new",
    "new-game": "judge.cli.starting:new_game",
    "check-game": "judge.cli.starting:check_game",
}


def _commands() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="judge.commands")} | _OWN_COMMANDS


class _WrongCall(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Windows gives a redirected stream a code page that lacks most names, and our tables' lines.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (place := _OWN_COMMANDS.get(cmd_name) or _commands().get(cmd_name)):
            return None
        module, _, name = place.partition(":")
        # Modules last as long as the process, so searching them for garbage only slows its start and exit.
        gc.disable()
        try:
            command: click.Command = getattr(import_module(module), name)
        finally:
            gc.freeze()
            gc.enable()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, UnknownGame) as error:
            raise _WrongCall(str(error)) from error
        except RefereeFault as error:
            raise click.ClickException(f"{error}\nThis is no fault of any bot.") from error
        except StoreError as error:
            raise click.ClickException(str(error)) from error
        except SandboxError as error:
            raise click.ClickException(
                f"{error}\nThis is no fault of any bot. Try `judge doctor`."
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="botjudge")
def main() -> None:
    """Run bot contests.

    \b
    Example:
      judge play duragonball mybot.js house:predictor
    """
    exit_on_sigterm(128 + signal.SIGTERM)  # so that unfinished files go
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would spin on the bots' cores
