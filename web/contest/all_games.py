"""A contest's public matches in one file, such as a PGN."""

import threading
from collections.abc import Generator, Iterator
from itertools import islice

from flask import Blueprint, Response, abort, stream_with_context

from judge.contests import visibility
from judge.contests.occasions import in_order, occasion_of
from judge.contests.visibility import Access, Role
from judge.errors import TooMany
from judge.matches import isolation, replays
from judge.matches.exports import export_texts
from judge.store import contests, results
from judge.store.boards import Board
from judge.store.results import MatchRecord
from web.contest.published import Published
from web.core.context import contest_at, db, role_in
from web.core.security import by_account, limiter
from web.replay.downloads import export_response, site_name

routes = Blueprint("all_games", __name__)

_MATCHES_PER_CALL = 10
_WAIT_S = 3
_writing = threading.Lock()  # every match is played over for the file, so one visitor is served at a time


@routes.get("/contests/<slug>/games.<suffix>")
@limiter.limit("60 per hour", key_func=by_account)
def download(slug: str, suffix: str) -> Response:
    """For each stage, the matches behind its latest public board that the visitor may watch."""
    contest = contest_at(slug)
    if suffix not in contest.game.joinable_exports:
        abort(404, "This game's matches do not come in that format.")
    role = role_in(contest)
    published = Published(contest)
    latest = {board.stage: board for board in published.boards}
    listed = {board: _watchable(published, board, role) for _, board in sorted(latest.items())}
    if not any(listed.values()):
        abort(404, "No match has been published yet that you may watch.")
    copies = (each for board, matches in listed.items() for each in _copies(published, board, role, matches))

    def texts() -> Generator[str, None, None]:
        if not _writing.acquire(timeout=_WAIT_S):
            raise TooMany("The server is writing such a file for someone else. Please try again in a minute.")
        try:
            yield ""
            while batch := list(islice(copies, _MATCHES_PER_CALL)):
                yield isolation.call(f"{contest.game.name} exports", export_texts, batch, suffix)
        finally:
            _writing.release()

    body = texts()
    next(body)  # so that a refusal comes before the answer has begun
    response = export_response(stream_with_context(body), f"{slug}.{suffix}")
    response.call_on_close(body.close)
    return response


def _watchable(published: Published, board: Board, role: Role) -> list[MatchRecord]:
    contest = published.contest
    if not contest.can_play(contests.epoch(db(), board.epoch)):
        return []
    counts = published.counts(board)
    entrant_of = published.content(board).roll.entrants
    last_public = visibility.last_public_result(contest, board.pool)
    found = []
    for match in results.of_pool(db(), board.pool):
        # Staff, too, get only what has been published.
        if (match.is_published or match.id <= last_public) and counts(match.fixture):
            seated = [entrant_of[player] for player in match.players]
            if visibility.match_access(contest, role, match, seated) is Access.REPLAY:
                found.append(match)
    return in_order(contest, found)


def _copies(
    published: Published, board: Board, role: Role, matches: list[MatchRecord]
) -> Iterator[replays.Replay]:
    """The replays with their names, and with the reports whose notes this role may read."""
    contest = published.contest
    names = published.names(board)
    entrant_of = published.content(board).roll.entrants
    for match in matches:
        seated = [entrant_of[player] for player in match.players]
        recording = results.recording(db(), match)
        reports = {
            seat: recording.reports[seat]
            for seat, entrant in enumerate(seated)
            if role.sees_private(entrant) or visibility.has_public_notes(contest)
        }
        occasion = occasion_of(contest, match, recording.played_at, site_name())
        replay = replays.unpack(recording.replay).copy_for(
            [names[each] for each in seated], reports, occasion
        )
        if visibility.viewpoint(contest, role, replay, ()) == "all":
            yield replay
