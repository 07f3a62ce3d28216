"""Writes a contest's archive, with pages that make it a static site. They work straight from the disk."""

import base64
import gzip
import html
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from games import Game
from judge.archive import collecting
from judge.archive.manifest import Manifest, source_file
from judge.archive.packing import Writer
from judge.contests.contest import Contest
from judge.contests.people.rulings import later_rulings
from judge.contests.stage_rules import stage_descriptions
from judge.events.look import SUFFIXES
from judge.matches.exports import export_text
from judge.matches.replays import Occasion, Replay, unpack, why_unplayable
from judge.store import Database, boards, contests
from judge.text.words import plural
from judge.work.cores import Mapper
from web.contest.accent import accent_style
from web.core.formatting import figure, rule_page, score_line, versus
from web.core.markdown import markdown
from web.replay.pictures import data_url, pictures_of
from web.replay.player import player_json
from web.replay.viewer_frame import STATIC, offline_player, static_text


class _Listed(NamedTuple):
    key: str
    stage: str
    names: tuple[str, ...]
    case: str  # of a one-player game
    scores: tuple[float, ...]
    occasion: str  # such as its tie
    is_superseded: bool


def write_archive(
    db: Database,
    contest: Contest,
    manifest: Manifest,
    file: IO[bytes],
    count_one: Callable[[], None],
    mapper: Mapper = map,
) -> None:
    writer = Writer(file)
    game = contest.game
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
    add_page("rules.html", "rules", text=_rules_with_pictures(writer, contest), descriptions=descriptions)
    _add_static_files(writer, game, contest.config.accent)
    formats = {stage.title: format for stage, format in stages}
    matches: dict[int, list[_Listed]] = defaultdict(list)
    played = ((stage, match) for stage in manifest.stages for match in stage.matches)
    shown = mapper(_shown, collecting.replays_of(db, contest, manifest))
    for (stage, match), (names, scores, replay, frames) in zip(played, shown, strict=True):
        case = formats[stage.title].title_of(match.label) if len(names) == 1 else ""
        occasion = formats[stage.title].occasion_of(match.label)
        listed = _Listed(match.key, stage.title, names, case, scores, occasion, match.is_superseded)
        for player in match.players:
            matches[manifest.players[player].entrant].append(listed)
        writer.add(match.file, replay)
        add_page(f"matches/{match.key}.html", "match", match=listed, packed=base64.b64encode(frames).decode())
        count_one()
    for name, book in collecting.books_of(db, contest, manifest).items():
        writer.add(name, book)
    for suffix in game.joinable_exports:
        with tempfile.TemporaryFile(dir=db.folder) as joined:
            for text in mapper(
                _exported, ((each, suffix) for each in collecting.replays_for_export(db, contest, manifest))
            ):
                joined.write(text.encode())
            joined.seek(0)
            writer.add(f"games.{suffix}", joined)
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
            matches[entrant],
            key=lambda each: (order[each.stage], each.occasion, each.names, len(each.case), each.case),
        )
        add_page(f"bots/{entrant}.html", "bot", name=name, matches=own, sources=sources)
    writer.finish(manifest)


def _shown(
    stored: tuple[bytes, list[str], Occasion],
) -> tuple[tuple[str, ...], tuple[float, ...], bytes, bytes]:
    """A match's names and scores, its replay with those names, and what its page plays."""
    replay = unpack(stored[0]).copy_for(stored[1], {}, stored[2])
    frames = gzip.compress(player_json(replay, "all"), 4, mtime=0)
    return replay.names, replay.scores, replay.pack(), frames


def _exported(wanted: tuple[Replay, str]) -> str:
    replay, suffix = wanted
    return "" if why_unplayable(replay.match) else export_text(replay, suffix)


def _add_own_pictures(db: Database, writer: Writer, contest: Contest) -> str | None:
    """The logo, whose path it returns, and those that the contest's text shows."""
    logo = None
    shown = unquote(str(markdown(contest.config.about, "own")))
    for name, picture in contests.pictures_of(db, contest.id).items():
        if name == contests.LOGO:
            writer.add(
                logo := f"own/logo{SUFFIXES[picture.media_type]}", contests.picture_data(db, contest.id, name)
            )
        elif f'"own/pictures/{name}"' in shown:
            writer.add(f"own/pictures/{name}", contests.picture_data(db, contest.id, name))
    return logo


def _rules_with_pictures(writer: Writer, contest: Contest) -> Markup:
    """Adds the game's pictures. An SVG goes into the page, since a file's script could run on its host."""
    paths = pictures_of(contest.game)
    vectors = {name: path for name, path in paths.items() if path.suffix.lower() == ".svg"}
    for name, path in paths.items():
        if name not in vectors:
            writer.add(f"static/pictures/{name}", path.read_bytes())

    def embedded(found: re.Match[str]) -> str:
        path = vectors.get(unquote(html.unescape(found["name"])))
        if not path:
            return found[0]
        download = " download" if found["key"] == "href" else ""
        return f'{found["key"]}="{data_url(path)}"{download}'

    page = str(markdown(rule_page(contest), "static"))
    return Markup(re.sub(r'(?P<key>src|href)="static/pictures/(?P<name>[^"]+)"', embedded, page))


def _add_static_files(writer: Writer, game: Game[Any], accent: str) -> None:
    style = static_text("core/base.css", "core/site.css", "replay/player.css") + accent_style(accent)
    writer.add("static/site.css", style.encode())
    writer.add("static/icon.svg", (STATIC / "core/icon.svg").read_bytes())
    writer.add("static/player.js", offline_player(game).encode())
