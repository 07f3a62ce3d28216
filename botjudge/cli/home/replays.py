"""judge verify, judge view"""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Any

import click
import msgspec

from botjudge.cli.addresses import is_address, local_game_file, packed_replay, replay_from, replay_name
from botjudge.cli.home.replay_text import ReplayText, text_of_foreign_replay, text_of_replay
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

_OVERWRITES = "That would overwrite the replay. Name another file with --out."


@click.command()
@click.argument("path", metavar="REPLAY_OR_ARCHIVE")
@click.option("--secret-hash", metavar="HEX", help="The hash that the contest showed when it opened.")
@click.option("--digest", metavar="HEX", help="The digest of its replays that it showed at its end.")
@game_option
@libraries_option
@no_sandbox_option
@json_option
def verify(
    path: str,
    secret_hash: str | None,
    digest: str | None,
    game_paths: tuple[str, ...],
    libraries: str | None,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Check a replay or a contest's archive by the rules, and name the first thing that does not follow.

    No bot is run, and nothing in the file is executed. The exit status is 1 if it does not hold.
    The address of a match stands for its replay.

    \b
    Example:
      judge verify match.replay
    """
    given = {game.digest: game for game in allow_games(game_paths, no_sandbox, libraries)}
    if not is_address(path) and packing.is_archive(Path(path)):
        with packing.Reader(Path(path)) as archive:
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
        replay = replay_from(path)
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
@click.argument("replay")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: REPLAY, ending in .FORMAT; for text, stdout]",
)
@click.option(
    "--format",
    "suffix",
    metavar="FORMAT",
    help="html, text, or one that the game exports, such as pgn for chess. [default: by --out, or else html]",
)
@click.option(
    "--game",
    "game_path",
    metavar="PATH_OR_URL",
    help="A game's folder or zip, its part for bots, or its contest, for its viewer.",
)
@json_option
def view(replay: str, out: Path | None, suffix: str | None, game_path: str | None, as_json: bool) -> None:
    """Write a replay as one self-contained HTML file, as plain text, or in a format of its game.

    REPLAY is a file, or the address of a match or of an upload.

    \b
    Example:
      judge view match.replay --out match.html
    """
    packed = packed_replay(replay)
    if out and out.resolve() == Path(replay).resolve():
        raise InputError(_OVERWRITES)
    suffix = suffix.lower() if suffix else None
    if suffix == "text" or (not suffix and out and out.suffix.lower() == ".txt"):
        text = _as_text(packed)
        if not out:
            if as_json:
                print_json(msgspec.to_builtins(text))
            else:
                click.echo(printable("\n".join(text.lines())))
            return
        write_file(out, printable("\n".join([*text.lines(), ""])).encode())
    else:
        out = _write_view(replay, packed, out, suffix, game_path)
    if as_json:
        print_json({"path": str(out)})
    else:
        click.echo(out)


def _as_text(packed: bytes) -> ReplayText:
    try:
        replay = replays.unpack(packed)
    except InputError:
        from web.replay.player import read_any_replay

        return text_of_foreign_replay(read_any_replay(packed))
    return text_of_replay(replay)


def _write_view(
    replay: str, packed: bytes, out: Path | None, suffix: str | None, game_path: str | None
) -> Path:
    # The site is imported only here, so that the other commands start quickly.
    from web.replay.player import read_any_replay, standalone_page

    data = read_any_replay(packed)
    game_file = local_game_file(game_path) if game_path and is_address(game_path) else game_path
    lacks_folder = data.pop("is_folder", False) and not game_file
    if lacks_folder:
        game = stand_in(data["game"][:100], 0, {}, None)
    else:
        game = open_game(str(game_file)) if game_file else load_game(data["game"])
    formats = ["html", *game.exports]
    ending = out.suffix[1:].lower() if out else ""
    suffix = suffix or (ending if ending in formats else "html")
    if suffix not in formats:
        raise unknown(f"{data['game']} format", suffix, [*formats, "text"])
    out = out or replay_name(replay).with_suffix(f".{suffix}")
    if out.resolve() == Path(replay).resolve():
        raise InputError(_OVERWRITES)
    if suffix == "html":
        text = standalone_page(data, game)
    else:
        day = date.today() if is_address(replay) else date.fromtimestamp(Path(replay).stat().st_mtime)
        text = _exported(packed, data, occasion_at_home(game.title, "match", day), suffix)
    write_file(out, text.encode())
    has_drawings = any(isinstance(frame, dict) and frame.get("drawing") for frame in data["frames"])
    if lacks_folder and not has_drawings:
        click.echo(
            "This uses the plain viewer. For the game's own, add --game with its folder, or with its part for"
            " bots from the contest's rule page.",
            err=True,
        )
    return out


def _exported(packed: bytes, data: dict[str, Any], occasion: replays.Occasion, suffix: str) -> str:
    """A replay in a format of its game. `occasion` is for one that does not say where it was played."""
    try:
        replay = replays.unpack(packed)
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
