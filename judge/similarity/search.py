"""Searches a contest, and earlier ones of its game, for sources that are alike, and for the staff's."""

import signal
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from judge.contests.contest import Contest, listed
from judge.contests.people.own_work import OwnWork
from judge.courses.marks import counted_versions
from judge.matches.bots.admitting import house_bot
from judge.similarity.fingerprints import Fingerprint, Hashes, all_runs, code_of, fingerprint
from judge.similarity.pairs import MAX_PROGRAMS, Corpus, share_of, starter_code
from judge.similarity.passages import passages_of
from judge.similarity.solutions import MAX_SOLUTIONS, uploaded_solutions
from judge.store import Database, entrants, uploads
from judge.store.similarity import MarkedPair, MarkedSource, SimilarityReport
from judge.store.uploads import Submission
from submissions import Source

MAX_PAIRS = 200
LEAST_SIMILARITY = 0.1
_READING_S = 10  # of CPU for one program: some text makes a lexer's patterns take for ever
_VERSIONS_TAKEN = 5  # of the uploads that someone had from another entrant, the last so many are read


class _Program(NamedTuple):
    source: MarkedSource  # with nothing marked yet
    contest_id: int
    entrant_id: int | None  # a house bot has none
    fingerprint: Fingerprint
    runs: Hashes  # those that were not given to everyone


class _Match(NamedTuple):
    similarity: float
    first: _Program
    second: _Program
    shared: Hashes

    def marked(self) -> MarkedPair:
        first, second = (
            replace(each.source, spans=each.fingerprint.spans_of(self.shared))
            for each in (self.first, self.second)
        )
        passages = passages_of(self.first.fingerprint, self.second.fingerprint, self.shared)
        return MarkedPair(self.similarity, (first, second), passages)


def _counted(db: Database, contest: Contest) -> list[Submission]:
    found = (uploads.by_id(db, each) for each in counted_versions(db, contest))
    erased = entrants.erased_players(db, contest.id)
    return [each for each in found if each and each.player not in erased]


def _time_out(*_: object) -> None:
    raise TimeoutError


def _read(source: Source) -> Fingerprint:
    code = code_of(source)
    signal.signal(signal.SIGVTALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _READING_S)
        return fingerprint(code)
    except (TimeoutError, RecursionError):
        return fingerprint({})
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class _Search:
    def __init__(self, db: Database, contest: Contest) -> None:
        self._db = db
        self._contest = contest
        earlier = [
            each for each in listed(db) if each.id < contest.id and each.config.game == contest.config.game
        ]
        self._contests = {each.id: each for each in (contest, *reversed(earlier))}
        self._counted = {entry.id: entry for each in self._contests.values() for entry in _counted(db, each)}
        self._starters = starter_code([contest.game])
        self._given = all_runs(self._starters)
        self._fingerprint = lru_cache(MAX_PROGRAMS + MAX_SOLUTIONS)(self._read_program)
        self._own_work = OwnWork(db, self._runs_taken)
        self._origins: dict[int, dict[int, Hashes]] = {}  # by submission

    def run(self, secret_house_bots: list[str], report: Callable[[int, int], None]) -> SimilarityReport:
        began_at = self._db.now()
        counted = list(self._counted.values())[:MAX_PROGRAMS]
        programs = []
        for entry in counted:
            programs.append(
                self._program(MarkedSource(entry.id), entry.contest_id, entry.entrant_id, entry.program)
            )
            report(len(programs), len(counted))
        own = [each for each in programs if each.contest_id == self._contest.id]
        solutions = [*self._uploaded_solutions(), *self._house_solutions(secret_house_bots)]
        copies = [match for each in own for match in self._nearest_solutions(each, solutions)]
        copies.sort(key=lambda each: each.similarity, reverse=True)
        return SimilarityReport(
            began_at,
            own=len(own),
            earlier=len(programs) - len(own),
            unread=[each.source.submission for each in own if not each.fingerprint.names],
            pairs=[each.marked() for each in self._pairs(programs)],
            solutions=len(solutions),
            staff_pairs=[each.marked() for each in copies],
        )

    def _read_program(self, digest: str) -> Fingerprint:
        return _read(uploads.source(self._db, digest))

    def _program(self, source: MarkedSource, contest_id: int, entrant_id: int, digest: str) -> _Program:
        read = self._fingerprint(digest)
        return _Program(source, contest_id, entrant_id, read, read.own_runs(self._given))

    def _uploaded_solutions(self) -> list[_Program]:
        found = [
            each for contest in self._contests.values() for each in uploaded_solutions(self._db, contest)
        ]
        return [
            self._program(each.source, each.contest_id, each.entrant_id, each.program)
            for each in found[:MAX_SOLUTIONS]
        ]

    def _house_solutions(self, secret: list[str]) -> Iterator[_Program]:
        """The secret house bots, without the code that they share with those that entrants have."""
        game = self._contest.game
        if not secret:
            return
        public = [_read(house_bot(game, name)) for name in game.house_bots() if name not in secret]
        given = all_runs([*self._starters, *public])
        for name in secret:
            source = house_bot(game, name)
            read = _read(source)
            marked = MarkedSource(0, house_bot=name, digest=source.digest())
            yield _Program(marked, self._contest.id, None, read, read.own_runs(given))

    def _runs_taken(self, taken: list[Submission]) -> list[int]:
        """The runs of an entrant's last few uploads, its last few versions, and the one that counts."""
        taken = [each for each in taken if each.contest_id in self._contests]
        entries = [each for each in taken if each.status == "accepted" and not each.is_practice]
        counted = [each for each in taken if each.id in self._counted]
        digests = {
            each.program for each in (*taken[-_VERSIONS_TAKEN:], *entries[-_VERSIONS_TAKEN:], *counted)
        }
        runs: list[int] = all_runs(map(self._fingerprint, digests)).tolist()
        return runs

    def _origins_of(self, program: _Program) -> dict[int, Hashes]:
        id = program.source.submission
        if not id or not program.entrant_id:
            return {}
        if id not in self._origins:
            found = self._own_work.origins(program.entrant_id, set(program.fingerprint.hashes.tolist()))
            self._origins[id] = {origin: np.fromiter(runs, np.uint64) for origin, runs in found.items()}
        return self._origins[id]

    def _match(self, first: _Program, second: _Program) -> _Match:
        """What two programs share, apart from the work that people took from one to the other."""
        shared = np.intersect1d(first.runs, second.runs, assume_unique=True)
        sizes = len(first.runs), len(second.runs)
        if share_of(len(shared), *sizes) >= LEAST_SIMILARITY:
            ours = self._origins_of(first)
            theirs = self._origins_of(second)
            if common := [np.intersect1d(ours[each], theirs[each]) for each in ours.keys() & theirs.keys()]:
                shared = np.intersect1d(shared, first.fingerprint.own_runs(np.concatenate(common)))
        return _Match(round(float(share_of(len(shared), *sizes)), 3), first, second, shared)

    def _pairs(self, programs: list[_Program]) -> list[_Match]:
        corpus = Corpus([each.fingerprint for each in programs], self._starters)
        programs = [each._replace(runs=runs) for each, runs in zip(programs, corpus.own_runs, strict=True)]
        best: list[_Match] = []
        for pair in corpus.pairs():
            # Leaving out own work only lowers a figure, so no later pair can do better than this one's.
            is_full = len(best) == MAX_PAIRS and best[-1].similarity >= pair.similarity
            if is_full or pair.similarity < LEAST_SIMILARITY:
                break
            is_one_entrant = programs[pair.a].entrant_id == programs[pair.b].entrant_id  # with a late version
            if programs[pair.a].contest_id == self._contest.id and not is_one_entrant:
                match = self._match(programs[pair.a], programs[pair.b])
                if match.similarity >= LEAST_SIMILARITY:
                    best = sorted([*best, match], key=lambda each: each.similarity, reverse=True)[:MAX_PAIRS]
        return best

    def _nearest_solutions(self, program: _Program, solutions: list[_Program]) -> list[_Match]:
        """The nearest of this contest, which its assistants may read, and an earlier one if nearer."""
        matches = (self._match(program, each) for each in solutions)
        alike = [each for each in matches if each.similarity >= LEAST_SIMILARITY]
        # Of equals, this contest's comes first.
        alike.sort(key=lambda each: (each.similarity, each.second.contest_id), reverse=True)
        here = [each for each in alike if each.second.contest_id == self._contest.id]
        if alike and alike[0].second.contest_id != self._contest.id:
            return [alike[0], *here[:1]]
        return here[:1]


def search(
    db: Database, contest: Contest, secret_house_bots: list[str], report: Callable[[int, int], None]
) -> SimilarityReport:
    """`report` is told how many programs have been read, and of how many. It needs the main thread."""
    return _Search(db, contest).run(secret_house_bots, report)
