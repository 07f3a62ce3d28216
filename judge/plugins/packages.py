"""The installed packages that an entrant needs to play a game at home: judge, and perhaps a plug-in."""

import ipaddress
import json
import re
from contextlib import suppress
from importlib.metadata import Distribution, distribution, entry_points
from typing import Any
from urllib.parse import urlsplit

JUDGE = "botjudge"

# No credentials, no query (which may hold a token), and nothing that a shell would read.
_PLAIN_URL = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~/+-]*)?", re.ASCII)
_PLAIN_WORD = re.compile(r"[\w./-]+", re.ASCII)


def judge_package() -> Distribution:
    return distribution(JUDGE)


def plugin_package(game_name: str) -> Distribution | None:
    """The package of a game that is installed, and does not come with judge."""
    found = (point.dist for point in entry_points(group="judge.games", name=game_name))
    return next((package for package in found if package and package.name != JUDGE), None)


def own_game_names() -> set[str]:
    """The games that come with judge."""
    return judge_package().entry_points.select(group="judge.games").names


def python_versions() -> list[str]:
    """The versions of Python on which judge has been run."""
    classifiers = "\n".join(judge_package().metadata.get_all("Classifier") or [])
    return re.findall(r"Python :: (3\.\d+)$", classifiers, re.M)


def origin_of(package: Distribution) -> dict[str, Any]:
    """What pip noted about where a package came from. That is nothing for a package from an index."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(package.read_text("direct_url.json") or ""))
    return {}


def install_url(package: Distribution) -> str | None:
    """The address from which a package was installed, as pip takes it, if that is fit to publish."""
    origin = origin_of(package)
    if not _is_public(url := origin.get("url", "")):
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    folder = origin.get("subdirectory", "")
    return f"{url}#subdirectory={folder}" if _PLAIN_WORD.fullmatch(folder) else str(url)


def home_page(package: Distribution) -> str | None:
    labelled = [each.rpartition(",")[2].strip() for each in package.metadata.get_all("Project-URL") or []]
    return next(filter(_is_public, [*(package.metadata.get_all("Home-page") or []), *labelled]), None)


def _is_public(url: str) -> bool:
    if not _PLAIN_URL.fullmatch(url):
        return False
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_loopback
    return host != "localhost"
