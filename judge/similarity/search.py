"""Searches a contest and earlier ones of its game. It is a process of its own, so no page waits for it.

It prints how many programs it has read, and of how many.
"""

import os
import signal
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

from judge.contests.boards.fields import present_roster
from judge.contests.contest import Contest, find_by_id, listed
from judge.similarity.fingerprints import Fingerprint, code_of, fingerprint
from judge.similarity.pairs import MAX_PROGRAMS, Corpus, SimilarPair, starter_code
from judge.store import Database, entrants, similarity, uploads
from judge.store.similarity import MarkedPair, MarkedSource, SimilarityReport
from judge.store.uploads import Submission

MAX_PAIRS, LEAST_SIMILARITY = 200, 0.1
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


def search(db: Database, contest: Contest) -> SimilarityReport:
    began_at, own = db.now(), _counted(db, contest)[:MAX_PROGRAMS]
    earlier = [
        each for each in listed(db) if each.id < contest.id and each.config.game == contest.config.game
    ]
    entries = [*own, *(entry for each in reversed(earlier) for entry in _counted(db, each))][:MAX_PROGRAMS]
    authors, prints = defaultdict(set), []
    for member in (
        member for each in (contest, *earlier) for member in entrants.members_of_contest(db, each.id)
    ):
        authors[member.entrant_id].add(member.user_id)
    for entry in entries:
        prints.append(_read(db, entry))
        print(len(prints), len(entries), flush=True)

    def is_of_interest(pair: SimilarPair) -> bool:
        """Someone's own work from an earlier term is not."""
        is_own_work = authors[entries[pair.a].entrant_id] & authors[entries[pair.b].entrant_id]
        return pair.a < len(own) and (pair.b < len(own) or not is_own_work)

    corpus, pairs = Corpus(prints, starter_code([contest.game])), []
    for pair in islice(filter(is_of_interest, corpus.pairs()), MAX_PAIRS):
        if pair.similarity >= LEAST_SIMILARITY:
            first, second = corpus.marks(pair)
            sides = MarkedSource(entries[pair.a].id, first), MarkedSource(entries[pair.b].id, second)
            pairs.append(MarkedPair(pair.similarity, sides))
    unread = [entry.id for entry, each in zip(own, prints, strict=False) if not each.names]
    return SimilarityReport(began_at, len(own), len(entries) - len(own), unread, pairs)


def main(folder: str, contest_id: str) -> None:
    os.nice(10)  # matches come first
    db = Database(Path(folder))
    if contest := find_by_id(db, int(contest_id)):
        similarity.put(db, contest.id, search(db, contest))


if __name__ == "__main__":
    main(*sys.argv[1:])
