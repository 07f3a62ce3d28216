"""Finds what has become public in a contest, and words it for a chat."""

import re

from judge.contests import times
from judge.contests.boards.fields import present_roster
from judge.contests.contest import Contest
from judge.contests.visibility import public_boards, public_names
from judge.store import Database, boards, notices
from judge.store.boards import Board
from judge.store.notices import NewsItem, NewsKind
from judge.text.words import duration, plural

WARNINGS_S = (600, 3600, 86_400)  # before the deadline
LEADER_EVERY_S = 120  # at the most

# Each chat has an escape of its own or none, so signs that are markup in any become ones that look the same.
_MARKUP = re.compile(r"[@<>&*~`|\[\]#\\:]|(?<![^\W_])_|_(?![^\W_])|\.(?=[^\W\d_]{2})")
_ALIKE = dict(zip("@<>&*~`|[]#\\:_.", "＠‹›＆∗∼ˋ∣［］＃＼∶＿․", strict=True))


def as_text(name: str) -> str:
    """An entrant's name, so that it pings nobody, links nowhere and formats nothing."""
    return _MARKUP.sub(lambda found: _ALIKE[found[0]], name)


def _subject_of(board: Board) -> str:
    return f"{board.stage} {board.day or board.kind}"


def _warning(contest: Contest, now: float) -> str | None:
    opens, closes = contest.entry_window
    if closes is None or contest.phase(now) != "open":
        return None
    ahead_s = next((each for each in WARNINGS_S if opens < closes - each <= now), None)
    return f"{closes} {ahead_s}" if ahead_s else None


def _leader(db: Database, board: Board) -> str | None:
    """The stage and the entrant that leads a board, once the leader has played all its matches and is ahead
    on merit.
    """
    lines = boards.content(db, board).lines
    return (
        f"{board.stage} {lines[0].entrant}"
        if len(lines) > 1 and not (lines[0].pending or lines[0].note)
        else None
    )


def _tells_of_leaders(contest: Contest) -> bool:
    """Whether a new leader is news.

    It is not during a freeze, nor during the show, whose audience would take the leader for the winner.
    """
    return not contest.freeze and not contest.has_results_out


class NewsFinder:
    def __init__(self, db: Database) -> None:
        self._db = db
        # By contest, since a large board is slow to read.
        self._leaders: dict[int, tuple[Board, str | None]] = {}

    def follow(self, contest: Contest) -> None:
        """Records each public fact that is not yet news."""
        db = self._db
        public = public_boards(self._db, contest)
        known = notices.news_of(db, contest.id)
        facts: list[tuple[NewsKind, str]] = [
            ("announcement", f"{each.id} {each.at}")
            for each in reversed(notices.announcements(db, contest.id))
        ]
        facts += (("board", _subject_of(each)) for each in public if each.kind in ("daily", "final"))
        if warning := _warning(contest, db.now()):
            facts.append(("deadline", warning))
        told = {(each.kind, each.subject) for each in known}
        facts = [each for each in facts if each not in told]
        if public and public[-1].kind != "final" and _tells_of_leaders(contest):
            if self._leaders.get(contest.id, [None])[0] != public[-1]:
                self._leaders[contest.id] = public[-1], _leader(db, public[-1])
            leader = self._leaders[contest.id][1]
            last = latest_leader(known)
            if leader and not (last and (last.subject == leader or last.at > db.now() - LEADER_EVERY_S)):
                facts.append(("leader", leader))
        for kind, subject in facts:
            notices.add_news(db, contest.id, kind, subject)


def latest_leader(items: list[NewsItem]) -> NewsItem | None:
    return next((each for each in reversed(items) if each.kind == "leader"), None)


def in_words(db: Database, contest: Contest, item: NewsItem, site_url: str) -> str | None:
    """A news item as a message, or None if the item is no longer true."""
    home = f"{site_url}/contests/{contest.slug}"
    now = db.now()
    if item.kind == "announcement":
        found = (x for x in notices.announcements(db, contest.id) if f"{x.id} {x.at}" == item.subject)
        return next((f"{each.text}\n{home}" for each in found), None)
    if item.kind == "deadline":
        if item.subject != _warning(contest, now) or not (closes := contest.entry_window.closes):
            return None
        when = times.in_words(closes, contest.config.zone)
        return f"Entries close in {duration(closes - now)}, on {when}.\n{home}/submit"
    public = public_boards(db, contest)
    if item.kind == "leader":
        if not public or _leader(db, public[-1]) != item.subject or not _tells_of_leaders(contest):
            return None
        name = public_names(db, contest, public[-1])[int(item.subject.split()[1])]
        return f"{as_text(name)} takes the lead.\n{home}/leaderboard"
    if not (board := next((each for each in public if _subject_of(each) == item.subject), None)):
        return None
    lines = boards.content(db, board).lines
    names = public_names(db, contest, board)
    out = {id for id, entry in present_roster(db, contest).items() if entry.is_disqualified}
    if board.kind == "daily":
        heading = f"The leaderboard of {board.day} is out, with {plural(len(lines), 'bot')}."
    elif contest.is_over and board == public[-1]:
        heading = "The contest is over. The podium:"
    else:
        heading = f"{contest.stage_title(board.stage)}: the final standings are out."
    places = []
    for line in lines[:3]:
        remark = " (disqualified)" if line.entrant in out else ""
        places.append(f"Place {line.rank}: {as_text(names[line.entrant])}{remark}")
    return "\n".join([heading, *places, f"{home}/leaderboard"])
