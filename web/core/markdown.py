"""Markdown as safe HTML. Its only images are a game's or a contest's: pages load none from elsewhere."""

import re
from functools import lru_cache
from itertools import accumulate
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_MAX_OPEN_BRACKETS = 100
_PARSER = MarkdownIt("js-default", {"html": False, "maxNesting": 20})
_PARSER_WITHOUT_LINKS = MarkdownIt("js-default", {"html": False, "maxNesting": 20}).disable(["image", "link"])


@lru_cache(maxsize=256)
def markdown(text: str, files: str = "") -> Markup:
    """Markdown as safe HTML.

    `files` is the address under which `pictures/` is found, if the text may show pictures.
    """
    # Each open bracket starts a search for its end, which takes seconds in a text of little else.
    depths = accumulate(
        re.findall(r"[\[\]]", text),
        lambda depth, each: depth + 1 if each == "[" else max(depth - 1, 0),
        initial=0,
    )
    parser = _PARSER if max(depths) <= _MAX_OPEN_BRACKETS else _PARSER_WITHOUT_LINKS
    blocks = parser.parse(text)
    for block in blocks:
        block.children = block.children and _with_own_pictures(block.children, files)
    page = parser.renderer.render(blocks, parser.options, {})
    page = re.sub(r' style="text-align:(\w+)">', r' class="\1">', page)  # no inline styles
    return Markup(
        page.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace(
            "</table>", "</table></div>"
        )
    )


def plain_words(text: str) -> str:
    """What a Markdown text says, on one line and without its markup."""
    return Markup(markdown(text)).striptags()


def _with_own_pictures(tokens: list[Token], files: str) -> list[Token]:
    """Points images and links at the game's pictures. Any other image becomes a link to it."""
    kept = []
    is_in_link = False
    for token in tokens:
        is_in_link = token.type == "link_open" or (is_in_link and token.type != "link_close")
        key = "src" if token.type == "image" else "href"
        address = str(token.attrs.get(key, ""))
        path = address.removeprefix("./")
        if files and path.startswith("pictures/") and ".." not in unquote(path).split("/"):
            token.attrs[key] = f"{files}/{path}"
        elif token.type == "image":
            words = Token("text", "", 0, content=token.content or address)
            link = [Token("link_open", "a", 1, attrs={"href": address}), words, Token("link_close", "a", -1)]
            kept += [words] if is_in_link else link
            continue
        kept.append(token)
    return kept
