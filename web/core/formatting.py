"""What templates use to show times, numbers, rule pages and long lists."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import msgspec
from flask import Flask, g, request
from markupsafe import Markup, escape
from msgspec import Struct

from judge.contests import times
from judge.contests.contest import Contest
from judge.contests.stage_rules import stated_settings
from judge.contests.visibility import Role
from judge.matches.verdicts import VERDICTS, advice_on
from judge.store import users
from judge.store.uploads import Submission
from judge.text.names import name_key
from judge.text.words import duration, file_size, one_of, plural, with_settings
from web.core.context import db, is_let_in, role_in, site, visitor
from web.core.inputs import Id, read_part
from web.core.markdown import markdown

ItemT = TypeVar("ItemT")

PAGE_SIZE = 100


@runtime_checkable
class Searchable(Protocol):
    """A long list that is read from the store a slice at a time."""

    def containing(self, words: str) -> "Searchable | Sequence[Any]": ...
    def __len__(self) -> int: ...
    def __getitem__(self, span: slice) -> list[Any]: ...


class _Paging(Struct):
    q: str = ""
    page: Id = 1
    runs: Id = 1  # the page of a second list


class Page(Generic[ItemT]):
    """The part of a list that the address asks for, by `page` and by the search `q`."""

    def __init__(
        self,
        items: Sequence[ItemT] | Searchable,
        text_of: Callable[[ItemT], str] | None = None,
        key: str = "page",
        size: int = 0,
    ) -> None:
        self._key = key
        size = size or PAGE_SIZE
        is_searchable = bool(text_of) or isinstance(items, Searchable)
        asked = read_part(_Paging)
        self.query = asked.q.strip()[:100] if is_searchable else ""
        self.offers_search = is_searchable and bool(self.query or len(items) > PAGE_SIZE // 4)
        if self.query and isinstance(items, Searchable):
            items = items.containing(self.query)
        elif self.query and text_of and not isinstance(items, Searchable):
            items = [item for item in items if name_key(self.query) in name_key(text_of(item))]
        self.total = len(items)
        self.count = max(-(-self.total // size), 1)
        self.number = min(max(getattr(asked, key), 1), self.count)
        self.start = (self.number - 1) * size
        self.items = items[self.start : self.start + size]

    def link(self, number: int) -> str:
        return f"?{urlencode({**request.args, self._key: number})}"


def when(instant: float, seconds: bool = False, both_zones: bool = False) -> Markup:
    """An instant in the contest's zone. With `both_zones`, the browser adds the visitor's own time."""
    zone = g.contest.config.zone if "contest" in g else ZoneInfo("UTC")
    exact = times.as_iso(instant, zone)
    tag = Markup(
        '<time datetime="{}" data-local>{}</time>' if both_zones else '<time datetime="{}">{}</time>'
    )
    return tag.format(exact, times.in_words(instant, zone, seconds))


def day(iso_date: str) -> str:
    value = date.fromisoformat(iso_date)
    return f"{value:%a} {value.day} {value:%b}"


def figure(value: float, decimals: int | None = None) -> str:
    if decimals is None:
        decimals = 0 if value == int(value) else 2
    return f"{value:,.{decimals}f}"


def score_line(scores: Sequence[float]) -> str:
    """Scores in a row, with dashes between them.

    With a negative score there are colons, since a dash would run into the minus sign.
    """
    return (" : " if min(scores, default=0) < 0 else "–").join(map(figure, scores))


def with_code(text: object) -> Markup:
    """A message, with what it has between backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def cpu_time(seconds: float) -> str:
    if seconds >= 1000:
        return f"{seconds:,.0f} s"
    if seconds >= 1:
        return f"{seconds:,.3g} s"
    return f"{1000 * seconds:.3g} ms"


def name_list(names: Sequence[str]) -> Markup:
    """Names in a row. Each is isolated, or one in a right-to-left script would reorder the rest."""
    return Markup(", ").join(Markup("<bdi>{}</bdi>").format(name) for name in names)


def versus(names: Sequence[str]) -> Markup:
    sides = [name_list([name]) for name in names]
    return Markup('<span class="muted"> v </span>').join(sides) if len(names) == 2 else name_list(names)


def rule_page(contest: Contest) -> str:
    """A contest's rule page, as Markdown with its settings filled in."""
    # A setting that is newer than the contest has its default.
    fields = msgspec.structs.fields(contest.game.settings)
    defaults = {each.name: each.default for each in fields if each.default is not msgspec.NODEFAULT}
    settings = defaults | stated_settings(contest)
    return with_settings(contest.rule_page(settings), settings)


def sender_of(submission: Submission) -> str:
    user = users.by_id(db(), submission.sent_by or 0)
    return user.name if user else ""


def _for_every_page() -> dict[str, Any]:
    return {
        "visitor": visitor(),
        "contest": g.get("contest"),
        "now": db().now(),
        "role": role_in(g.contest) if "contest" in g else Role(),
        "site": site(),
        "has_mail": site().has_mail,
        "health": site().health,
    }


def install(app: Flask) -> None:
    app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals["VERDICTS"] = VERDICTS
    app.add_template_global(sender_of)
    app.add_template_global(is_let_in)
    app.add_template_global(advice_on)
    app.context_processor(_for_every_page)
    for function in (
        when,
        day,
        duration,
        cpu_time,
        figure,
        file_size,
        score_line,
        with_code,
        one_of,
        plural,
        name_list,
        versus,
        markdown,
        zip,
    ):
        app.add_template_filter(function)
