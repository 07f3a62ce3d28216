"""Contests, standings and matches."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any

import msgspec
from flask import Response, abort, request, url_for
from msgspec import Meta, Struct

from judge.archive.collecting import proof
from judge.contests.boards import counting
from judge.contests.contest import Contest, find
from judge.contests.finals import show
from judge.contests.stage_rules import stage_descriptions, stage_settings, stated_settings
from judge.contests.uploads import admission, languages
from judge.contests.visibility import Access, match_access, public_names
from judge.courses.marks import rules_in_words
from judge.formats.gauntlet import Gauntlet
from judge.matches.bots import admitting
from judge.matches.bots.starters import starters_of
from judge.store import Database, contests, entrants, notices, results
from judge.store.boards import Board
from judge.store.results import MatchRecord, Pool
from judge.text.words import plural
from web.api import keys, shapes
from web.api.routing import endpoint
from web.api.shapes import iso
from web.contest import cases, installing
from web.contest.published import Published, baseline_rows_of, board_name
from web.core.context import ID, contest_at, db, refuse_contest, role_in, visible_contests
from web.core.formatting import rule_page
from web.core.inputs import BoardChoice, Id
from web.core.security import by_account, limiter
from web.replay.bot_inputs import ReplayChoice, replay_response, seen_match
from web.replay.match_views import MatchView, watched
from web.show.wall import wall_view

_PAGE_SIZE = 20_000


class _Page(Struct):
    after: Annotated[Id, Meta(description="The `next` of the page before.")] = 0


def _frozen_at(contest: Contest) -> str | None:
    return iso(contest.freeze.at) if contest.freeze else None


def _summary(contest: Contest) -> shapes.ContestSummaryJson:
    config = contest.config
    opens, closes = contest.entry_window
    dates = iso(opens), None if closes is None else iso(closes)
    return shapes.ContestSummaryJson(
        contest.slug,
        config.title,
        config.game,
        contest.phase(db().now()),
        config.timezone,
        *dates,
        _frozen_at(contest),
    )


@endpoint("GET", "/contests")
def list_contests() -> shapes.ContestsJson:
    """All contests."""
    return shapes.ContestsJson(list(map(_summary, visible_contests())))


@endpoint("GET", "/contests/<slug>")
def describe_contest(slug: str) -> keys.ContestInFullJson:
    """A contest's public keys and announcements, and what its results can be checked against."""
    contest = contest_at(slug)
    public_keys = keys.as_json(contest.config, only_public=True)
    for stage, settings in zip(public_keys["stages"], stage_settings(contest), strict=True):
        stage["settings"] = settings
    return public_keys | msgspec.structs.asdict(_state(contest))


def _state(contest: Contest) -> shapes.ContestStateJson:
    return shapes.ContestStateJson(
        **msgspec.structs.asdict(_summary(contest)),
        languages=list(languages.allowed(db(), contest)),
        upload_mb=contest.upload_mb,
        settings=stated_settings(contest),
        announcements=[
            shapes.AnnouncementJson(iso(each.at), each.text)
            for each in notices.announcements(db(), contest.id)
        ],
        **proof(db(), contest)._asdict(),
    )


@endpoint("GET", "/contests/<slug>/rules")
def rules(slug: str) -> shapes.RulesJson:
    """The rule page."""
    contest = contest_at(slug)
    game = contest.game
    allowed = languages.allowed(db(), contest)
    starters = {
        language: url_for("game_files.starter", name=game.address, file_name=starter.name)
        for language, starter in starters_of(game, allowed).items()
    }
    return shapes.RulesJson(
        rule_page(contest),
        stage_descriptions(contest),
        _limits(contest),
        [
            shapes.LanguageJson(name, each.version, each.flags, list(each.libraries), starters.get(name))
            for name, each in allowed.items()
        ],
        list(game.house_bots()),
        dict(rules_in_words(contest.config.marks)) if contest.config.marks else {},
        contest.config.submissions_per_day,
    )


def _limits(contest: Contest) -> list[str]:
    config = contest.config
    limits = []
    if config.submissions_per_day:
        limits.append(
            f"You may submit {plural(config.submissions_per_day, 'time')} a day, {config.timezone} time."
            " Rejected uploads and practice do not count."
        )
    if config.baselines and contest.format.name != Gauntlet.name:
        limits.append(
            "Every bot also plays the baselines, which are the organizer's bots. Those matches are in a"
            " version's record, and change no rank. A baseline's row on the leaderboard is below as many"
            " bots as have beaten it."
        )
    takes_answers = contest.format.takes_answers
    settings = stated_settings(contest)
    if not takes_answers:
        limits.append(f"You may practise {admission.PRACTICE_PER_HOUR} times an hour.")
        limits.append(f"A bot has {settings['memory_mb']:,} MB of memory.")
        if match_s := settings.get("match_s"):
            limits.append(f"A bot has {match_s:g} s of CPU time for a whole match.")
    return [
        *limits,
        *admitting.published_limits(contest.game, takes_answers, contest.upload_mb, contest.config.settings),
    ]


def _later_rulings(published: Published, board: Board) -> list[shapes.LaterRulingJson]:
    names = published.names(board)
    return [
        shapes.LaterRulingJson(each.entrant, names[each.entrant], each.kind, iso(each.at))
        for each in published.later_rulings(board)
    ]


@endpoint("GET", "/contests/<slug>/standings")
def standings(slug: str, given: BoardChoice) -> shapes.StandingsJson:
    """A published board. It is empty before the first."""
    published = Published(contest_at(slug))
    board = published.chosen(given.board)
    rows: list[Any] = published.rows(board)
    baselines: list[Any] = baseline_rows_of(published.content(board), published.names(board)) if board else []
    return shapes.StandingsJson(
        rows,
        board_name(board) if board else None,
        bool(board and published.is_complete(board)),
        list(map(board_name, published.boards)),
        _later_rulings(published, board) if board else [],
        baselines,
        _frozen_at(published.contest),
    )


@endpoint("GET", "/contests/<slug>/standings/details")
def details(slug: str, given: BoardChoice) -> shapes.DetailsJson:
    """What a leaderboard shows under its table."""
    published = Published(contest_at(slug))
    content = published.content(published.chosen(given.board) or abort(404, "There is no board yet."))
    return shapes.DetailsJson(
        content.versus, content.details, {str(each.player): each.entrant for each in content.lines}
    )


def match_line(view: MatchView) -> shapes.MatchLineJson:
    match = view.match
    return shapes.MatchLineJson(
        key=str(match.key),
        stage=match.stage + 1,
        deciding=match.locked,
        label=match.label,
        title=view.title,
        seat=view.seat + 1,
        opponents=view.opponents,
        scores=list(match.score.scores),
        ranks=list(match.score.ranks),
        can_watch=view.can_watch,
    )


@endpoint("GET", f"/contests/<slug>/bots/<{ID}:id>")
def bot(slug: str, id: int, given: BoardChoice) -> shapes.BotJson:
    """One bot's place on a board, with the matches behind it."""
    published = Published(contest_at(slug))
    part = published.part_of(id, given.board)
    row: Any = next(each for each in published.rows(part.board) if each["id"] == id)
    ranks = {board_name(each): published.ranks(each)[id] for each in part.appearances}
    return shapes.BotJson(row, board_name(part.board), ranks, list(map(match_line, part.matches[:])))


@endpoint("GET", "/contests/<slug>/matches")
@limiter.limit("300 per hour", key_func=by_account)
def watchable_matches(slug: str, given: _Page) -> shapes.WatchableMatchesJson:
    """All the matches that you may watch, in pages, in the order of their keys."""
    contest = contest_at(slug)
    names = public_names(db(), contest)
    found = list(islice(_watchable(contest, given.after), _PAGE_SIZE))
    lines = [
        shapes.WatchableMatchJson(
            key=str(match.key),
            stage=match.stage + 1,
            deciding=match.locked,
            names=[names[each] for each in seated],
            scores=list(match.score.scores),
            ranks=list(match.score.ranks),
        )
        for match, seated in found
    ]
    return shapes.WatchableMatchesJson(lines, lines[-1].key if len(lines) == _PAGE_SIZE else None)


def _watchable(contest: Contest, after: int) -> Iterator[tuple[MatchRecord, list[int]]]:
    """The matches after a key, each with its entrants. Staff, too, get only what is not frozen."""
    role = role_in(contest)
    if contest.freeze:
        role = role._replace(is_staff=False)
    pools = [Pool(stage.epoch, stage.number, locked) for stage in contest.stages for locked in (False, True)]
    played = [match for pool in pools for match in results.of_pool(db(), pool) if match.key > after]
    players = entrants.players(db(), {player for match in played for player in match.players})
    for match in sorted(played, key=lambda each: each.key):
        seated = [players[each].entrant_id for each in match.players]
        may_watch = match_access(contest, role, match, seated) is Access.REPLAY
        if may_watch and not counting.is_void(db(), contest, match):
            yield match, seated


@endpoint("GET", f"/contests/<slug>/matches/<{ID}:key>")
def match(slug: str, key: int) -> shapes.MatchInFullJson:
    """A match that you may watch."""
    record, _, replay, _ = watched(contest_at(slug), key)
    seats = [
        shapes.SeatJson(name, replay.scores[seat], replay.ranks[seat], replay.reports.get(seat))
        for seat, name in enumerate(replay.names)
    ]
    return shapes.MatchInFullJson(str(key), record.stage + 1, record.label, replay.checksum, seats)


@endpoint("GET", f"/contests/<slug>/matches/<{ID}:key>/replay", answer=bytes)
def match_replay(slug: str, key: int, given: ReplayChoice) -> Response:
    """A match's replay, for `judge view`, `judge reproduce` and `judge verify`."""
    return replay_response(seen_match(contest_at(slug), key), given)


@endpoint("GET", "/contests/<slug>/cases")
def example_cases(slug: str) -> shapes.CasesJson:
    """The seeds of a marathon's example cases. Of a dialogue, a case has only the opening."""
    return shapes.CasesJson(list(cases.allowed_seeds(contest_at(slug))))


@endpoint("GET", "/contests/<slug>/cases.zip", answer=bytes)
def all_example_cases(slug: str) -> Response:
    """All of those cases. The status 202 means that they are being made: ask again."""
    return cases.as_zip(slug)


@endpoint("GET", f"/contests/<slug>/cases/<{ID}:seed>", answer=bytes)
def example_case(slug: str, seed: int) -> Response:
    """One of those cases. The status 202 means that it is being made: ask again."""
    return cases.one(slug, seed)


@endpoint("GET", "/contests/<slug>/for-bots.zip", answer=bytes)
def part_for_bots(slug: str) -> Response:
    """What a game folder gives its bots, with its viewer, for `judge reproduce` and `judge view`."""
    return installing.part_for_bots(slug)


@lru_cache(maxsize=16)
def _show_view(db: Database, slug: str, id: int, revision: int) -> tuple[bytes, str, bool]:
    contest = find(db, slug)
    body = msgspec.json.encode(show.view(db, contest) if contest else {})
    return body, hashlib.sha256(body).hexdigest()[:24], bool(contest and contest.config.hidden)


@endpoint("GET", "/contests/<slug>/show", answer=dict[str, Any])
def show_view(slug: str) -> Response:
    """The scene that the finals have reached. Send its ETag as If-None-Match to get 304 until it changes."""
    # A whole hall asks for this every second, so it is worked out once per step.
    body, tag, is_hidden = _show_view(db(), slug, *(contests.revision_of(db(), slug) or refuse_contest()))
    if is_hidden:
        contest_at(slug)
    return _unless_known(body, tag)


@endpoint("GET", "/contests/<slug>/wall", answer=dict[str, Any])
def wall(slug: str) -> Response:
    """What the wall shows. It has an ETag, as the show has."""
    contest = contest_at(slug)
    return _unless_known(*wall_view(db(), contest.id, contest.record.revision, int(db().now())))


def _unless_known(body: bytes, tag: str) -> Response:
    is_known = tag in request.headers.get("If-None-Match", "")
    headers = {"ETag": f'"{tag}"', "Judge-Time": f"{db().now():.3f}"}
    return Response(b"" if is_known else body, 304 if is_known else 200, headers, "application/json")
