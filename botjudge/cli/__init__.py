"""The command line: a thin skin on the library. Each command is imported only when it is needed."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from games import UnknownGame
from judge.errors import InputError, RefereeFault, StoreError
from judge.stopping import exit_on_sigterm
from sandbox import SandboxError

_COMMANDS = {
    "serve": "botjudge.cli.server.serving:serve",
    "demo": "botjudge.cli.server.serving:demo",
    "export": "botjudge.cli.server.contests:export",
    "contest": "botjudge.cli.server.contests:contest",
    "game": "botjudge.cli.server.games:game",
    "roster": "botjudge.cli.server.roster:roster",
    "similar": "botjudge.cli.server.similar:similar",
    "user": "botjudge.cli.server.users:user",
    "doctor": "botjudge.cli.server.doctor:doctor",
    "add-language": "botjudge.cli.server.languages:add_language",
    "add-library": "botjudge.cli.server.libraries:add_library",
    "worker": "botjudge.cli.server.operations:worker",
    "backup": "botjudge.cli.server.operations:backup",
    "restore": "botjudge.cli.server.operations:restore",
    "play": "botjudge.cli.home.play:play",
    "league": "botjudge.cli.home.tournaments:league",
    "marathon": "botjudge.cli.home.marathon:marathon",
    "fairness": "botjudge.cli.home.fairness:fairness",
    "knockout": "botjudge.cli.home.tournaments:knockout",
    "tournament": "botjudge.cli.home.tournaments:any_format",
    "ladder": "botjudge.cli.home.ladder:ladder",
    "compare": "botjudge.cli.home.compare:compare",
    "tune": "botjudge.cli.home.tune:tune",
    "reproduce": "botjudge.cli.home.reproduce:reproduce",
    "verify": "botjudge.cli.home.replays:verify",
    "view": "botjudge.cli.home.replays:view",
    "decisions": "botjudge.cli.home.decisions:decisions",
    "login": "botjudge.cli.remote.login:login",
    "logout": "botjudge.cli.remote.login:logout",
    "rules": "botjudge.cli.remote.rules:rules",
    "submit": "botjudge.cli.remote.submit:submit",
    "standings": "botjudge.cli.remote.results:standings",
    "versions": "botjudge.cli.remote.results:versions",
    "matches": "botjudge.cli.remote.results:matches",
    "games": "botjudge.cli.home.games:games",
    "new": "botjudge.cli.home.starting:new",
    "new-game": "botjudge.cli.home.starting:new_game",
    "check-game": "botjudge.cli.home.starting:check_game",
    "monopoly": "botjudge.cli.labs.monopoly:monopoly",
    "reversi": "botjudge.cli.labs.reversi:reversi",
    "snake": "botjudge.cli.labs.snake:snake",
}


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
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, name = _COMMANDS[cmd_name].partition(":")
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
            from botjudge.cli.output import printable  # here, so that `--help` starts quickly

            raise _WrongCall(printable(str(error))) from error  # it may quote a server or a file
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
