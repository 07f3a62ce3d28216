"""judge verify, judge view"""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Any

import click

from botjudge.cli.options import (
    allow_games,
    game_option,
    json_option,
    libraries_option,
    no_sandbox_option,
)
from botjudge.cli.output import print_json, printable, progress_bar, write_file
from games import load_game
from judge.archive import checking, packing
from judge.errors import InputError
from judge.matches import replays
from judge.matches.exports import export_shown, export_text
from judge.matches.game_record import stand_in
from judge.matches.values import fingerprint_of
from judge.text.validation import unknown
from judge.work.cores import Mapper, map_on_cores
from judge.workbench.exporting import occasion_at_home
from judge.workbench.lineup import open_game


@click.command()
@click.argument("path", metavar="REPLAY_OR_ARCHIVE", type=click.Path(exists=True, path_type=Path))
@click.option("--secret-hash", metavar="HEX", help="The hash that the contest showed when it opened.")
@click.option("--digest", metavar="HEX", help="The digest of its replays that it showed at its end.")
@game_option
@libraries_option
@no_sandbox_option
@json_option
def verify(
    path: Path,
    secret_hash: str | None,
    digest: str | None,
    game_paths: tuple[str, ...],
    libraries: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Check a replay or a contest's archive by the rules, and name the first thing that does not follow.

    No bot is run, and nothing in the file is executed. The exit status is 1 if it does not hold.

    \b
    Example:
      judge verify match.replay
    """
    given = {game.digest: game for game in allow_games(game_paths, no_sandbox, libraries)}
    if packing.is_archive(path):
        with packing.Reader(path) as archive:
            total = archive.manifest.match_count
            with progress_bar("Matches", total) as count_one:
                mapper: Mapper = map if given else map_on_cores  # only this process may run those referees
                problem = checking.first_flaw(archive, secret_hash, digest, count_one, mapper)
        facts = {
            "matches": total,
            "secret_hash": archive.manifest.secret_hash,
            "digest": archive.manifest.digest,
        }
        referees = {stage.game.digest for stage in archive.manifest.stages if stage.game}
        proved = checking.PROVED
        unproved = checking.unproved(bool(secret_hash), bool(digest))
    elif secret_hash or digest:
        raise InputError("--secret-hash and --digest belong to a contest's archive, and this is not one.")
    else:
        replay = replays.unpack(replays.read_packed(path))
        problem = replays.first_flaw(replay)
        facts = {"matches": 1, "checksum": replay.checksum}
        proved = "Every move is legal, and they give its scores."
        unproved = checking.UNPROVED_BY_A_REPLAY
        referees = {replay.match.referee} if replay.match.referee else set()
    if given and not referees & given.keys():
        raise _other_version(given, referees)
    if referees - given.keys():
        proved = checking.PROVED_WITHOUT_A_REFEREE if "digest" in facts else "It fits its checksum."
        unproved = [checking.REFEREE_NOT_RUN, *unproved]
    elif any(given[each].manifest.tester for each in referees):
        unproved = [checking.TESTER_NOT_RUN, *unproved]
    if as_json:
        print_json({"ok": not problem, "problem": problem, **facts, "unproved": unproved})
    elif problem:
        click.echo(printable(f"It does not hold. {problem}"))
    else:
        click.echo(f"It holds. {proved}\n")
        for name, value in facts.items():
            click.echo(printable(f"  {name.replace('_', ' ').capitalize() + ':':13}{value}"))
        click.echo("\nThis cannot prove:\n" + "\n".join(f"  - {each}" for each in unproved))
    if problem:
        raise SystemExit(1)


@click.command()
@click.argument("replay", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: REPLAY, ending in .FORMAT]"
)
@click.option(
    "--format",
    "suffix",
    metavar="FORMAT",
    help="html, or one that the game exports, such as pgn for chess. [default: by --out, or else html]",
)
@click.option(
    "--game",
    "game_path",
    metavar="PATH",
    help="A game's folder or zip, or its part for bots, for its viewer.",
)
def view(replay: Path, out: Path | None, suffix: str | None, game_path: str | None) -> None:
    """Write a replay as one self-contained HTML file, or in a format of its game.

    \b
    Example:
      judge view match.replay --out match.html
    """
    # The site is imported only here, so that the other commands start quickly.
    from web.replay.player import read_any_replay, standalone_page

    data = read_any_replay(replays.read_packed(replay))
    lacks_folder = data.pop("is_folder", False) and not game_path
    if lacks_folder:
        game = stand_in(data["game"][:100], 0, {}, None)
    else:
        game = open_game(game_path) if game_path else load_game(data["game"])
    formats = ["html", *game.exports]
    ending = out.suffix[1:].lower() if out else ""
    suffix = (suffix or (ending if ending in formats else "html")).lower()
    if suffix not in formats:
        raise unknown(f"{data['game']} format", suffix, formats)
    out = out or replay.with_suffix(f".{suffix}")
    if out.resolve() == replay.resolve():
        raise InputError("That would overwrite the replay. Name another file with --out.")
    text = standalone_page(data, game) if suffix == "html" else _exported(replay, data, game.title, suffix)
    write_file(out, text.encode())
    has_drawings = any(isinstance(frame, dict) and frame.get("drawing") for frame in data["frames"])
    if lacks_folder and not has_drawings:
        click.echo(
            "This uses the plain viewer. For the game's own, add --game with its folder, or with its part for"
            " bots from the contest's rule page.",
            err=True,
        )
    click.echo(out)


def _exported(path: Path, data: dict[str, Any], game_title: str, suffix: str) -> str:
    """A replay file in a format of its game. One that does not say when it was played has its file's date."""
    occasion = occasion_at_home(game_title, "match", date.fromtimestamp(path.stat().st_mtime))
    try:
        replay = replays.unpack(replays.read_packed(path))
    except InputError:  # it is from the game's original engine
        return export_shown(data["game"], suffix, data, occasion)
    return export_text(replay.copy_for(replay.names, replay.reports, replay.occasion or occasion), suffix)


def _other_version(given: Collection[str], played: Collection[str]) -> InputError:
    fingerprints = sorted(fingerprint_of(each) for each in played if each)
    if not fingerprints:
        return InputError("This was played by an installed game, so it needs no --game.")
    return InputError(
        f"The --game that you gave has the fingerprint {', '.join(map(fingerprint_of, given))}, but the"
        f" version that played has {' or '.join(fingerprints)}. On the server, `judge game list NAME` and the"
        " game's page at the desk show each version's fingerprint."
    )
