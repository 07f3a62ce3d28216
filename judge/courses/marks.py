"""Works marks out from results, with the reason for each part. Staff and students get them by one rule."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from judge.contests import reports, visibility
from judge.contests.boards.fields import present_roster
from judge.contests.boards.roster import Entry
from judge.contests.boards.standings import overall
from judge.contests.contest import Contest
from judge.contests.marking import BaselineMarks, Marking, count_of
from judge.courses.late_uploads import LateUpload, LateUploads
from judge.store import Database, boards, entrants, uploads
from judge.store.boards import Board
from judge.text.names import name_key
from judge.text.words import plural

_IN_PLAY = "Have a bot in play"


class BaselineRecord(Struct, frozen=True):
    wins: int = 0
    draws: int = 0
    losses: int = 0


class MarkPart(Struct, frozen=True):
    rule: str
    result: str
    marks: float  # below 0 for the cost of being late


class Earning(NamedTuple):
    """What one version earns."""

    parts: list[MarkPart]
    submission: int | None
    days_late: int = 0
    records: Mapping[str, BaselineRecord] = {}  # of a late version, by the key of a baseline's name

    @property
    def total(self) -> float:
        return round(sum(each.marks for each in self.parts), 2)


class Mark(NamedTuple):
    best: Earning
    others: list[Earning]  # of the version that was in time, and of late ones
    is_final: bool  # no result that it depends on is still to come
    is_playing: bool = False  # a late upload has games left


def records_on(
    db: Database, contest: Contest, stored: Sequence[Board]
) -> dict[str, dict[int, BaselineRecord]]:
    """The records against baselines, by baseline and entrant, each from the last stage in which they met."""
    names = entrants.names(db, contest.id)
    found: dict[str, dict[int, BaselineRecord]] = {
        each.name: {} for each in entrants.baselines(db, contest.id)
    }
    for board in stored:
        content = boards.content(db, board)
        for row in content.baselines:
            own = found.setdefault(names[content.roll.entrants[row.player]], {})
            own |= {
                content.roll.entrants[player]: BaselineRecord(*each) for player, each in row.records.items()
            }
    return found


def _beating(line: BaselineMarks) -> str:
    return f"Win at least {line.rate:g}% of the games against {line.title}"


def _reaching(top: int | str) -> str:
    return "Rank first" if top == 1 else f"Rank among the first {top}"


def rules_in_words(marking: Marking) -> list[tuple[str, str]]:
    """Each rule, and what it gives."""
    rules = [(_IN_PLAY, f"{marking.entered:g}")] if marking.entered else []
    rules += [(_beating(each), f"{each.marks:g}") for each in marking.baselines]
    rules += [(_reaching(each.top), f"{each.marks:g}") for each in marking.ranks]
    if cost := marking.late_cost:
        rules.append(
            (
                "Each day that is begun after the deadline",
                f"−{cost}" if isinstance(cost, str) else f"−{cost:g}",
            )
        )
    return rules


class Marker:
    """Marks from the hidden results as they stand, or from the public ones alone."""

    def __init__(self, db: Database, contest: Contest, marking: Marking, is_public: bool) -> None:
        self._db = db
        self._contest = contest
        self._marking = marking
        if is_public:
            self.boards = list({each.stage: each for each in visibility.public_boards(db, contest)}.values())
            self._has_final_results = contest.is_over
        else:
            self.boards = reports.deciding_boards(db, contest)
            self._has_final_results = contest.in_last_stage and contest.stage.is_decided
        self._roster = present_roster(db, contest)
        self._records = {name_key(name): each for name, each in records_on(db, contest, self.boards).items()}
        self._late = LateUploads(db, contest)

    @cached_property
    def _ranks(self) -> dict[int, int]:
        """Over all stages, without the disqualified."""
        order = [line.entrant for _, line in overall(self._db, self.boards)]
        kept = [each for each in order if not self._roster.get(each, Entry()).is_disqualified]
        return {entrant: rank for rank, entrant in enumerate(kept, 1)}

    @cached_property
    def _names(self) -> dict[int, str]:
        return entrants.names(self._db, self._contest.id)

    def mark_of(self, entrant: int) -> Mark:
        """The best of what the version in time and each late one earn. `entrant` is 0 for someone without."""
        entry = self._roster.get(entrant, Entry())
        if entry.is_disqualified:
            return Mark(
                Earning([MarkPart(_IN_PLAY, "It is disqualified", 0)], None), [], self._has_final_results
            )
        records = {
            name: own[entrant] for name, own in self._records.items() if entrant in own and entry.takes_part
        }
        by_rank = self._for_rank(self._ranks.get(entrant) if entry.takes_part else None)
        parts = [*self._for_playing(entry.takes_part, records), *by_rank]
        late = self._late.accepted(entrant) if entrant else []
        earnings = [Earning(parts, entry.submission if entry.takes_part else None)]
        earnings += [self._late_earning(each, by_rank) for each in late]
        best = max(earnings, key=lambda each: each.total)
        is_playing = any(next(self._late.lacking(each), None) for each in late)
        is_final = self._has_final_results and not is_playing and not self._awaits_uploads(entrant)
        return Mark(best, [each for each in earnings if each is not best], is_final, is_playing)

    def _awaits_uploads(self, entrant: int) -> bool:
        if not self._marking.late_days:
            return False
        unchecked = (each for each in uploads.of_entrant(self._db, entrant) if each.is_waiting)
        may_send = self._contest.days_late(entrant, self._db.now()) > 0
        return may_send or any(not each.is_practice for each in unchecked)

    def _late_earning(self, upload: LateUpload, by_rank: list[MarkPart]) -> Earning:
        """A late upload leaves the marks for the rank of the version in time as they are."""
        records = {
            name_key(self._names[id]): BaselineRecord(*each)
            for id, each in self._late.records(upload).items()
        }
        parts = self._for_playing(True, records)
        cost = round(self._marking.cost_of(upload.days, sum(each.marks for each in parts)), 2)
        lateness = MarkPart("Send it in time", f"{plural(upload.days, 'day')} late", 0 - cost)
        return Earning([*parts, lateness, *by_rank], upload.submission, upload.days, records)

    def _for_playing(self, is_in_play: bool, records: Mapping[str, BaselineRecord]) -> list[MarkPart]:
        marking = self._marking
        parts = []
        if marking.entered:
            parts.append(
                MarkPart(_IN_PLAY, "Yes", marking.entered) if is_in_play else MarkPart(_IN_PLAY, "No", 0)
            )
        for line in marking.baselines:
            record = records.get(name_key(line.title), BaselineRecord())
            games = record.wins + record.draws + record.losses
            is_beaten = games > 0 and round(100 * record.wins / games, 9) >= line.rate
            result = f"Won {record.wins} of {games}" if games else "No games"
            parts.append(MarkPart(_beating(line), result, line.marks if is_beaten else 0))
        return parts

    def _for_rank(self, rank: int | None) -> list[MarkPart]:
        if not (lines := self._marking.ranks):
            return []
        size = len(self._ranks)
        reached = [each for each in lines if rank and rank <= count_of(each.top, size)]
        result = f"Rank {rank} of {size}" if rank else "No rank"
        if not reached:
            easiest = max(lines, key=lambda each: count_of(each.top, max(size, 1)))
            return [MarkPart(_reaching(easiest.top), result, 0)]
        best = max(reached, key=lambda each: each.marks)
        return [MarkPart(_reaching(best.top), result, best.marks)]


def counted_versions(db: Database, contest: Contest) -> list[int]:
    """Each entrant's version that plays, and the late one that earns its mark."""
    roster = present_roster(db, contest)
    counted = [each.submission for each in roster.values()]
    if (marking := contest.config.marks) and marking.late_days:
        marker = Marker(db, contest, marking, is_public=False)
        counted += [marker.mark_of(entrant).best.submission for entrant in roster]
    return list(dict.fromkeys(filter(None, counted)))
