"""The file of `judge marathon --best`: the best-known score by seed, and the game that they are of."""

import json
from pathlib import Path
from typing import Any

import click
import msgspec

from botjudge.cli.output import printable, replacing
from judge.errors import InputError
from judge.text.validation import read_text
from judge.text.words import number
from judge.workbench.lineup import Lineup


class _Origin(msgspec.Struct):
    name: str
    rules: int
    settings: dict[str, Any]


def _origin_of(lineup: Lineup) -> _Origin:
    return _Origin(lineup.game.name, lineup.game.rules_version, lineup.settings)


def _read(path: Path, lineup: Lineup) -> tuple[dict[int, float], _Origin | None]:
    text = read_text(path).strip() if path.exists() else ""
    try:
        content = msgspec.json.decode(text or "{}", type=dict[str, Any])
        origin = msgspec.convert(content.pop("game", None), _Origin | None)
        scores = msgspec.convert(content, dict[int, float], str_keys=True)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f'{path} must hold scores by seed, such as {{"1": 1179}}: {error}.') from error
    if origin and (difference := _difference(origin, _origin_of(lineup))):
        raise InputError(
            printable(
                f"{path} has scores of {difference}. Give --best another file,"
                ' or delete its "game" if those scores count here too.'
            )
        )
    return scores, origin


def _difference(theirs: _Origin, ours: _Origin) -> str:
    if theirs.name != ours.name:
        return f"the game {theirs.name[:100]}, not {ours.name}"
    if theirs.rules != ours.rules:
        return f"another version of {ours.name}"
    for key, value in ours.settings.items():
        if (other := theirs.settings.get(key, value)) != value:
            return f"{ours.name} with {key} = {json.dumps(other)[:100]}, not {json.dumps(value)[:100]}"
    return ""


def read_bests(path: Path, lineup: Lineup) -> dict[int, float]:
    """Refuses the scores of another game, or of other rules or settings."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no such folder.")
    scores, origin = _read(path, lineup)
    if scores and not origin:
        click.echo(
            f"Note: {path} does not say which game its scores are of."
            f" They are taken to be of {lineup.game.name} with these settings, and it will say so.",
            err=True,
        )
    return scores


def keep_bests(path: Path, lineup: Lineup, found: dict[int, float]) -> None:
    """The file is read again, since another run may have improved it meanwhile, and replaced in one step."""
    bests, _ = _read(path, lineup)
    better = min if lineup.game.lower_is_better else max
    for seed, score in found.items():
        is_known = seed in bests and (bests[seed] >= 0 or lineup.game.has_signed_scores)
        bests[seed] = better(score, bests[seed]) if is_known else score
    scores = {str(seed): number(bests[seed]) for seed in sorted(bests)}
    content = {"game": msgspec.to_builtins(_origin_of(lineup)), **scores}
    with replacing(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")
