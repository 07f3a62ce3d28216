"""Searches a contest, and earlier ones of its game, for sources that are alike."""

import signal
from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from judge.contests.boards.fields import present_roster
from judge.contests.contest import Contest, listed
from judge.similarity.fingerprints import Fingerprint, code_of, fingerprint
from judge.similarity.pairs import MAX_PROGRAMS, Corpus, SimilarPair, starter_code
from judge.store import Database, entrants, uploads
from judge.store.similarity import MarkedPair, MarkedSource, SimilarityReport
from judge.store.uploads import Submission

MAX_PAIRS = 200
LEAST_SIMILARITY = 0.1
_READING_S = 10  # of CPU for one program: some text makes a lexer's patterns take for ever


def _counted(db: Database, contest: Contest) -> list[Submission]:
    found = (uploads.by_id(db, each.submission or 0) for each in present_roster(db, contest).values())
    erased = entrants.erased_players(db, contest.id)
    return [each for each in found if each and each.player not in erased]


def _time_out(*_: object) -> None:
    raise TimeoutError


def _read(db: Database, submission: Submission) -> Fingerprint:
    code = code_of(uploads.source(db, submission.program))
    signal.signal(signal.SIGVTALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _READING_S)
        return fingerprint(code)
    except (TimeoutError, RecursionError):
        return fingerprint({})
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def search(db: Database, contest: Contest, report: Callable[[int, int], None]) -> SimilarityReport:
    """`report` is told how many programs have been read, and of how many. It needs the main thread."""
    began_at = db.now()
    own = _counted(db, contest)[:MAX_PROGRAMS]
    earlier = [
        each for each in listed(db) if each.id < contest.id and each.config.game == contest.config.game
    ]
    entries = [*own, *(entry for each in reversed(earlier) for entry in _counted(db, each))][:MAX_PROGRAMS]
    authors = defaultdict(set)
    for searched in (contest, *earlier):
        for member in entrants.members_of_contest(db, searched.id):
            authors[member.entrant_id].add(member.user_id)
    prints = []
    for entry in entries:
        prints.append(_read(db, entry))
        report(len(prints), len(entries))

    def is_of_interest(pair: SimilarPair) -> bool:
        """Someone's own work from an earlier term is not."""
        is_own_work = authors[entries[pair.a].entrant_id] & authors[entries[pair.b].entrant_id]
        return pair.a < len(own) and (pair.b < len(own) or not is_own_work)

    corpus = Corpus(prints, starter_code([contest.game]))
    pairs = []
    for pair in islice(filter(is_of_interest, corpus.pairs()), MAX_PAIRS):
        if pair.similarity >= LEAST_SIMILARITY:
            first, second = corpus.marks(pair)
            sides = MarkedSource(entries[pair.a].id, first), MarkedSource(entries[pair.b].id, second)
            pairs.append(MarkedPair(pair.similarity, sides))
    unread = [entry.id for entry, each in zip(own, prints, strict=False) if not each.names]
    return SimilarityReport(began_at, len(own), len(entries) - len(own), unread, pairs)
