"""A game's statement as a rule page: one league's part of it, in Markdown, with its local pictures."""

import posixpath
import re
from typing import Any
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from judge.errors import InputError
from judge.importing.codingame.project import GameProject
from judge.importing.game_draft import GameDraft

_BEGIN = re.compile(r"\s*<!--\s+BEGIN\s+(.+)-->\s*")
_END = re.compile(r"\s*<!--\s+END\s+-->\s*")
_OWN_TAGS = {"const": "code", "var": "code", "action": "code", "keyword": "code", "center": "div"}
_DECORATION = re.compile(r"league_\w+\.png$")  # the badge of a league, on CodinGame's site


def read_statement(project: GameProject, league: int, draft: GameDraft) -> str:
    """The rules in Markdown, or nothing if there is no statement. Its pictures are written to the draft."""
    patterns = (r"statement_en\.html\.tpl", r"statement_en\.html?", r"statement_\w+\.html?(\.tpl)?")
    name = next(filter(None, (project.of_league(league, pattern) for pattern in patterns)), None)
    if not name:
        return ""
    page: Any = BeautifulSoup(_part_for(f"level{league}", project.text(name)), "html.parser")
    for tag in page.find_all(list(_OWN_TAGS)):
        tag.name = _OWN_TAGS[tag.name]
    for tag in page.find_all("h1"):  # the rule page has its own title
        tag.name = "h2"
    for tag in page.find_all("div", class_="title"):  # of a part of the protocol
        tag.name = "h3"
    for words in page.find_all(string=True):
        if "\xa0" in words and not words.strip():
            words.replace_with(" ")
    for image in page.find_all("img"):
        _place_picture(image, posixpath.dirname(name), project, draft)
    try:
        markdown = MarkdownConverter(heading_style="ATX", escape_underscores=False).convert_soup(page)
    except RecursionError as error:
        raise InputError(f"{name} cannot be read: its elements are nested too deeply.") from error
    return re.sub(r"\n\s*\n", "\n\n", markdown)


def _part_for(league: str, template: str) -> str:
    """A template without the parts for other leagues. As in the SDK, the innermost BEGIN decides."""
    kept = []
    is_shown = [True]
    for line in template.split("\n"):
        if begin := _BEGIN.fullmatch(line):
            is_shown.append(league in begin[1].split())
        elif _END.fullmatch(line):
            is_shown = is_shown[:-1] or [True]
        elif is_shown[-1]:
            kept.append(line)
    return "\n".join(kept)


def _place_picture(image: Any, folder: str, project: GameProject, draft: GameDraft) -> None:
    address = image.get("src", "")
    places = (posixpath.normpath(f"{each}/{unquote(address)}") for each in (folder, "config"))
    if name := next((place for place in places if place in project.files), None):
        place = f"pictures/{name.removeprefix('config/')}"
        draft.write(place, project.files[name])
        image["src"] = quote(place)
    elif _DECORATION.search(address) or not re.match("(https?:)?//", address):
        image.decompose()
    else:  # the rule page shows it as a link
        image["src"] = re.sub("^//", "https://", address)
        image["alt"] = image.get("alt") or "Picture"
