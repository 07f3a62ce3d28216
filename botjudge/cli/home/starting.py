"""judge new, judge new-game, judge check-game"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from botjudge.cli.addresses import is_address
from botjudge.cli.options import json_option, libraries_option, no_sandbox_option, playing_setup
from botjudge.cli.output import make_folder, print_json, printable, write_file
from botjudge.cli.remote.new_project import new_project
from games import Game
from judge import importing
from judge.errors import InputError
from judge.matches.arena import Arena
from judge.matches.bots.admitting import language_named, languages_of
from judge.matches.bots.starters import first_rival, starters_of, usual_language
from judge.plugins import conformance, scaffold
from judge.workbench.lineup import open_game
from sandbox.systems import has_sandbox
from submissions import Workshop

_as_typed = subprocess.list2cmdline if sys.platform == "win32" else shlex.join


@click.command()
@click.argument("game_name", metavar="GAME_OR_URL")
@click.option("--language", help="[default: python]")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="A file, or a folder for it. [default: here; for a project, a folder named after the contest]",
)
@json_option
def new(game_name: str, language: str | None, out: Path | None, as_json: bool) -> None:
    """Write a starter bot that plays at once or, given a contest's address, a whole project.

    A project also has the contest's rules and settings, an AGENTS.md for coding agents, and workflows that
    submit on a push to GitHub or GitLab.

    \b
    Example:
      judge new reversi --language cpp
    """
    if is_address(game_name):
        new_project(game_name, language, out, as_json)
        return
    game = open_game(game_name)
    usual_languages = languages_of(game)
    game = game.under({"stateful": True})
    starters = starters_of(game, languages_of(game))
    chosen = language_named(language or usual_language(game, starters), game)
    if chosen not in starters:
        raise InputError(f"{game.title} has no starter in {chosen}. It has: {', '.join(starters) or 'none'}.")
    starter = starters[chosen]
    path = out or Path()
    if path.is_dir() or not (path.suffix or path.exists()):
        make_folder(path)
        path /= starter.bot_name
    if path.suffix != (suffix := Path(starter.name).suffix):
        raise InputError(f"The file's name must end in {suffix}, which tells its language.")
    if path.exists():
        raise InputError(f"{path} is there already. Name another file with --out.")
    write_file(path, starter.text.encode())
    rivals = [first_rival(game, str(path))] * (game.usual_seats - 1)
    flags = [] if chosen in usual_languages else ["--set", "stateful=true"]
    if not has_sandbox():
        flags.append("--no-sandbox")
    command = _as_typed(["judge", "play", game_name, str(path), *rivals, *flags])
    if as_json:
        print_json({"path": str(path), "language": chosen, "play": command})
    else:
        click.echo(f"Wrote {path}. Try it:\n\n  {command}")


@click.command("new-game")
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), help="The folder to make. [default: NAME]")
@click.option(
    "--language",
    help="Write a game folder with a referee program in this language, python or cpp, in place of a plug-in.",
)
@click.option(
    "--from",
    "source",
    metavar="SOURCE",
    help="Make a game folder of somebody else's game: kaggle:ENV, pettingzoo:FAMILY/ENV, codingame:JAR,"
    " topcoder:JAR, atcoder:TOOLS_FOLDER or pacman:FOLDER.",
)
@libraries_option
@no_sandbox_option
def new_game(
    name: str,
    out: Path | None,
    language: str | None,
    source: str | None,
    libraries: str | None,
    no_sandbox: bool,
) -> None:
    """Write a small working game to change into your own, or bring in somebody else's.

    The small game is an installable plug-in, or with --language a game folder. A game that is brought in
    is checked as by check-game, and the exit status is 1 if a check fails.

    \b
    Example:
      judge new-game mygame
      judge new-game connectx --from kaggle:connectx
    """
    folder = out or Path(name)
    if source is not None:
        if language:
            raise InputError(
                "Give --from or --language, not both: a game that is brought in has its referee."
            )
        scaffold.check_place(name, folder)
        _bring_game(name, folder, source, playing_setup(no_sandbox, libraries).workshop())
        return
    if language:
        referee = scaffold.write_folder(name, folder, language)
        path = _as_typed([str(folder)])
        click.echo(f"Wrote {folder}. Its referee is {referee}. Check it and play it:\n")
        click.echo(f"  judge check-game {path}\n  judge play {path} house:random house:careful\n")
        click.echo("For a contest, upload a zip of the folder at the desk.")
        return
    package = scaffold.write(name, folder)
    install = _as_typed([sys.executable, "-m", "pip", "install", "--editable", str(folder.absolute())])
    click.echo(
        f"Wrote {folder}. The game is in {package / '__init__.py'}. Install it, check it and play it:\n"
    )
    click.echo(f"  {install}\n  judge check-game {name}\n  judge play {name} house:random house:careful")


def _bring_game(name: str, folder: Path, source: str, workshop: Workshop) -> None:
    try:
        left_to_do = importing.write_game(
            name, folder, source, lambda text: click.echo(printable(text), err=True), workshop.libraries
        )
    except KeyboardInterrupt:
        click.echo(f"\n{folder} was not written.", err=True)
        raise
    path = str(folder) if len(folder.parts) > 1 else f".{os.sep}{folder}"
    check_command = _as_typed(["judge", "check-game", path])
    try:
        click.echo(f"Wrote {folder}. Checking it:\n")
        game = open_game(path)
        is_ok = all(each["ok"] for each in _run_checks(game, workshop, is_printed=True))
    except KeyboardInterrupt:
        _print_left_to_do(left_to_do)
        click.echo(f"\n{folder} is written, but its checks were stopped. To check it, run: {check_command}")
        raise
    _print_left_to_do(left_to_do)
    if not is_ok:
        click.echo(f"\nThe folder is kept. Fix what failed, and run: {check_command}")
        raise SystemExit(1)
    bots = [f"house:{game.sparring_partner}"] * game.usual_seats
    flags = [] if workshop.site.confined else ["--no-sandbox"]
    click.echo("\nPlay it, and add it to your server:\n")
    click.echo(f"  {_as_typed(['judge', 'play', path, *bots, *flags])}")
    click.echo(f"  {_as_typed(['judge', 'game', 'add', path])}")


def _print_left_to_do(left_to_do: list[str]) -> None:
    if left_to_do:
        click.echo(printable("\nLeft to do:\n" + "\n".join(f"  - {each}" for each in left_to_do)))


def _run_checks(game: Game[Any], workshop: Workshop, is_printed: bool) -> list[dict[str, Any]]:
    checks = []
    with Arena(workshop) as arena:
        for title, problem in conformance.run(game, arena):
            checks.append({"check": title, "ok": not problem, "problem": problem})
            if is_printed:
                line = f"FAILED {title}\n{indent(problem, ' ' * 7)}" if problem else f"ok     {title}"
                click.echo(printable(line))
    return checks


@click.command("check-game")
@click.argument("game_name", metavar="GAME")
@libraries_option
@no_sandbox_option
@json_option
def check_game(game_name: str, libraries: str | None, no_sandbox: bool, as_json: bool) -> None:
    """Check a game's files, settings, determinism, replays and handling of faults.

    The exit status is 1 if any check fails.

    \b
    Example:
      judge check-game duragonball
    """
    game = open_game(game_name)
    checks = _run_checks(game, playing_setup(no_sandbox, libraries).workshop(), is_printed=not as_json)
    is_ok = all(each["ok"] for each in checks)
    if as_json:
        print_json({"ok": is_ok, "checks": checks})
    if not is_ok:
        raise SystemExit(1)
