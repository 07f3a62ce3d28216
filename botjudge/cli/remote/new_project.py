"""`judge new CONTEST_URL`: a folder with all that an entrant, or their coding agent, needs to start."""

import shlex
from pathlib import Path
from typing import Any

import click
import tomli_w

from botjudge.cli.addresses import client_at, plain_file_name
from botjudge.cli.output import make_folder, print_json, printable, write_file
from botjudge.cli.project import PROJECT_FILE
from botjudge.cli.remote.rules import render, rules_text
from botjudge.client import Client
from judge.errors import InputError
from judge.matches.bots.admitting import canonical_language
from judge.plugins.packages import python_versions
from sandbox.systems import has_sandbox


def new_project(address: str, language: str | None, out: Path | None, as_json: bool) -> None:
    with client_at(address) as client:
        folder = out or Path(plain_file_name(client.address.rpartition("/")[2]))
        kit = client.get("kit")
        chosen = canonical_language(language or kit["usual_language"])
        if language and chosen not in kit["starters"]:
            offered = ", ".join(kit["starters"]) or "none"
            raise InputError(f"This contest has no starter in {chosen}. It has: {offered}.")
        terms = _terms(client, kit, chosen)
        files = _files(client, kit, chosen, terms)
    _write(folder, files)
    if as_json:
        print_json({"path": str(folder), "language": chosen, "files": list(files), "play": terms["play"]})
        return
    click.echo(f"Wrote {folder}, with:\n\n" + "".join(f"  {name}\n" for name in files))
    if kit["takes_answers"] or chosen not in kit["starters"]:
        click.echo(f"Put your entry in {folder / terms['bot']}. Then run `judge submit --wait` in {folder}.")
        return
    commands = [shlex.join(["cd", str(folder)]), terms["play"], 'judge submit --note "The starter" --wait']
    click.echo(printable("Try it:\n\n" + "\n".join(f"  {each}" for each in commands if each)))


def _terms(client: Client, kit: dict[str, Any], language: str) -> dict[str, Any]:
    """The names and commands that the project's files have. Whatever a server sent stays one word there."""
    starter = kit["starters"].get(language)
    program = plain_file_name(starter["file"]) if starter else "bot"
    name = plain_file_name(kit["game"])
    game_file = ""
    if kit["game_file"]:
        game_file = f"{name}.zip" if kit["plays_at_home"] else f"{name}-for-bots.zip"
    game = game_file or name
    rival = shlex.quote(f"house:{kit['sparring_partner']}") if kit["sparring_partner"] else program
    unconfined = "" if has_sandbox() else " --no-sandbox"
    play = " ".join(["judge play", game, program, *[rival] * (kit["seats"] - 1)]) + unconfined
    return {
        "address": client.address,
        "site": client.site,
        "program": program,
        "bot": "answers" if kit["takes_answers"] else program,
        "game": game,
        "game_file": game_file,
        "game_option": f" --game {game_file}" if game_file else "",
        "play": play if kit["plays_at_home"] and starter else "",
        "unconfined": unconfined,
        "takes_answers": kit["takes_answers"],
        "python": python_versions()[-1],
    }


def _files(client: Client, kit: dict[str, Any], language: str, terms: dict[str, Any]) -> dict[str, bytes]:
    contest = client.get("")
    rules = client.get("rules")
    texts = {}
    if starter := kit["starters"].get(language):
        texts[terms["program"]] = starter["text"]
    texts["RULES.md"] = rules_text(client, contest, rules)
    keys = {"contest": client.address, "game": terms["game"], "bot": terms["bot"]}
    texts[PROJECT_FILE] = tomli_w.dumps(keys | {"settings": _without_nulls(kit["settings"])})
    if contest["agents_md"]:
        texts["AGENTS.md"] = render("AGENTS.md", contest=contest, rules=rules, **terms)
    texts[".github/workflows/submit.yml"] = render("github.yml", **terms)
    texts[".gitlab-ci.yml"] = render("gitlab.yml", **terms)
    texts[".gitignore"] = "losses/\n*.replay\n__pycache__/\njudge-data/\n"
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    if terms["game_file"]:
        files[terms["game_file"]] = client.download("game.zip" if kit["plays_at_home"] else "for-bots.zip")
    if kit["takes_answers"]:
        files["cases.zip"] = client.download("cases.zip")
    return files


def _without_nulls(settings: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null. A setting that is left out is not set."""
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value is not None
    }


def _write(folder: Path, files: dict[str, bytes]) -> None:
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} is there already. Name another folder with --out.")
    for name, data in files.items():
        make_folder((folder / name).parent)
        write_file(folder / name, data)
