"""Writes a contest's archive, with pages that make it a static site. They work straight from the disk."""

import gzip
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader

from games import Game
from judge.archive import collecting
from judge.archive.manifest import Manifest, source_file
from judge.archive.packing import Writer
from judge.contests.contest import Contest
from judge.contests.rulings import later_rulings
from judge.contests.stage_rules import stage_descriptions
from judge.errors import TooMany
from judge.events.look import SUFFIXES
from judge.matches.replays import Replay, unpack
from judge.store import Database, boards, pictures
from judge.text.words import plural
from judge.work.cores import Mapper
from web.rendering.accent import accent_style
from web.rendering.formatting import figure, rule_page, score_line, versus
from web.rendering.markdown import markdown
from web.rendering.pictures import pictures_of
from web.rendering.replay_player import (
    STATIC,
    as_base64,
    module_url,
    player_json,
    viewer_script,
    viewer_style,
)


class _Listed(NamedTuple):
    key: str
    stage: str
    names: tuple[str, ...]
    case: str  # of a one-player game
    scores: tuple[float, ...]


def write_archive(
    db: Database,
    contest: Contest,
    manifest: Manifest,
    file: IO[bytes],
    count_one: Callable[[], None] = lambda: None,
    mapper: Mapper = map,
) -> None:
    writer, game = Writer(file), contest.game
    templates = Environment(
        loader=PackageLoader("web"), autoescape=True, lstrip_blocks=True, auto_reload=False
    )
    templates.filters |= {each.__name__: each for each in (figure, markdown, plural, score_line, versus)}

    logo = _add_own_pictures(db, writer, contest)

    def add_page(path: str, template: str, **values: Any) -> None:
        page = templates.get_template(f"archive/{template}.html")
        writer.add(
            path,
            page.render(
                manifest=manifest, game=game, logo=logo, root="../" * path.count("/"), **values
            ).encode(),
        )

    stages = list(zip(manifest.stages, contest.formats, strict=True))
    descriptions = stage_descriptions(contest)
    finals = [board for board in boards.of_contest(db, contest.id) if board.kind == "final"]
    later = [later_rulings(db, contest, board, boards.content(db, board)) for board in finals]
    add_page("index.html", "index", stages=stages, descriptions=descriptions, later_rulings=later)
    add_page("rules.html", "rules", text=rule_page(contest), descriptions=descriptions)
    _add_static_files(writer, game, contest.config.accent)
    formats = {stage.title: format for stage, format in stages}
    matches: dict[int, list[_Listed]] = defaultdict(list)
    played = ((stage, match) for stage in manifest.stages for match in stage.matches)
    shown = mapper(_shown, collecting.replays_of(db, manifest))
    for (stage, match), (names, scores, replay, frames) in zip(played, shown, strict=True):
        case = formats[stage.title].title_of(match.label) if len(names) == 1 else ""
        listed = _Listed(match.key, stage.title, names, case, scores)
        for player in match.players:
            matches[manifest.players[player].entrant].append(listed)
        writer.add(match.file, replay)
        add_page(f"matches/{match.key}.html", "match", match=listed, packed=as_base64(frames))
        count_one()
    for name, data in collecting.sources_of(db, manifest):
        writer.add(name, data)
    for name, packed in collecting.referees_of(db, manifest):
        writer.add(name, packed)
    order = {stage.title: -number for number, stage in enumerate(manifest.stages)}
    for entrant, name in manifest.names.items():
        sources = [
            source_file(id) for id, each in manifest.players.items() if each.entrant == entrant and each.entry
        ]
        own = sorted(
            matches[entrant], key=lambda each: (order[each.stage], each.names, len(each.case), each.case)
        )
        add_page(f"bots/{entrant}.html", "bot", name=name, matches=own, sources=sources)
    writer.finish(manifest)


def _shown(stored: tuple[bytes, list[str]]) -> tuple[tuple[str, ...], tuple[float, ...], bytes, bytes]:
    """A match's names and scores, its replay with those names, and what its page plays."""
    replay = unpack(stored[0]).copy_for(stored[1], {})
    return replay.names, replay.scores, replay.pack(), gzip.compress(_patiently(replay), 4, mtime=0)


def _patiently(replay: Replay) -> bytes:
    while True:
        with suppress(TooMany):  # pages had the referee
            return player_json(replay, "all")


def _add_own_pictures(db: Database, writer: Writer, contest: Contest) -> str | None:
    """The logo, whose path it returns, and those that the contest's text shows."""
    logo, shown = None, unquote(str(markdown(contest.config.about, "own")))
    for name, picture in pictures.of_contest(db, contest.id).items():
        if name == pictures.LOGO:
            writer.add(logo := f"own/logo{SUFFIXES[picture.media_type]}", pictures.data(db, contest.id, name))
        elif f'"own/pictures/{name}"' in shown:
            writer.add(f"own/pictures/{name}", pictures.data(db, contest.id, name))
    return logo


def _add_static_files(writer: Writer, game: Game[Any], accent: str) -> None:
    sheets = (STATIC / "base.css", STATIC / "site.css", STATIC / "player.css", *viewer_style(game))
    writer.add(
        "static/site.css", b"".join(sheet.read_bytes() for sheet in sheets) + accent_style(accent).encode()
    )
    for name, path in pictures_of(game).items():
        writer.add(f"static/pictures/{name}", path.read_bytes())
    writer.add("static/icon.svg", (STATIC / "icon.svg").read_bytes())
    # Browsers refuse to load modules from a folder, so a plain script carries them in.
    viewer, player = module_url(viewer_script(game)), module_url(STATIC / "player.js")
    script = f'document.querySelector("[data-player]").dataset.viewer = "{viewer}";\nimport("{player}");\n'
    writer.add("static/player.js", script.encode())
