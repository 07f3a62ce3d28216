"""What a change does to a contest, in words and names.

No sentence holds a figure that moves by itself, such as a count of uploads: a preview would never stay true.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from judge.contests import finalists, times
from judge.contests.boards.fields import current_field
from judge.contests.boards.plan import next_daily
from judge.contests.contest import Contest
from judge.store import Database, boards, entrants
from judge.text.words import duration

_OPENINGS = {  # the keys that make something public, each with its value that does
    "publish": ("live", "The live standings, with the latest uploads, become public."),
    "replays": ("public", "Anyone can watch every published match."),
    "intervals": ("public", "Anyone can see how sure each published rank is."),
}


class Effect(NamedTuple):
    text: str
    # Each a bot's name, and what happens to it if the text does not say.
    items: tuple[tuple[str, str], ...] = ()


class Snapshot:
    """All that an organizer must not change unawares."""

    def __init__(self, db: Database, contest: Contest) -> None:
        self.contest = contest
        self.phase = contest.phase(db.now())
        self.names = entrants.names(db, contest.id)
        field = current_field(db, contest)
        self.versions = {field.entrants[player]: player for player in field.players}
        self.forfeits = {field.entrants[player] for player in field.walkovers}
        self.too_late = finalists.reinstated_too_late(db, contest)
        self.ranks = {
            board.stage: {line.entrant: line.rank for line in boards.content(db, board).lines}
            for board in boards.of_contest(db, contest.id)
            if board.kind == "final" and board.is_complete
        }
        self.through = finalists.qualifiers(db, contest)
        self.told = finalists.told(contest)
        self.now = db.now()
        self.told_in = [stage.tells_finalists for stage in contest.stages]
        stored = boards.of_contest(db, contest.id)
        self.has_boards = bool(stored)
        first_entry = entrants.first_event_at(db, contest.id)
        daily = next_daily(contest, stored, first_entry) if first_entry else None
        self.due_day = daily[0] if daily and daily[1] <= self.now and not contest.freeze else None
        self.next_starts_at = contest.next_stage_starts_at if self.phase == "closed" else None

    def naming(self, text: str, ids: Iterable[int]) -> list[Effect]:
        """An effect on these bots, if there are any. Their order tells nothing of their ranks."""
        items = tuple(sorted((self.names[id], "") for id in ids))
        return [Effect(text, items)] if items else []


def effects_between(before: Snapshot, after: Snapshot) -> list[Effect]:
    is_same_stage = before.contest.stage.number == after.contest.stage.number
    parts = (
        (_entries, _next_start, _deciding_matches, _field, _ranks, _going_on)
        if is_same_stage
        else (_next_stage,)
    )
    return [effect for part in (*parts, _notices, _publicity) for effect in part(before, after)]


def _entries(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    zone = after.contest.config.zone
    opens, closes = after.contest.entry_window
    was_closing = before.contest.entry_window.closes
    phase = after.phase if after.phase != before.phase else None
    if phase == "open":
        until = f"until {times.in_words(closes, zone)}" if closes else "with no deadline"
        yield Effect(f"Entries {'open now' if before.phase == 'upcoming' else 'reopen'}, {until}.")
    elif phase == "upcoming":
        verb = "close now, and open again" if before.phase == "open" else "reopen"
        yield Effect(f"Entries {verb} on {times.in_words(opens, zone)}.")
    elif phase == "closed":
        yield Effect("Entries close now. No later upload counts, and the deciding matches start.")
    is_surprising = before.phase == "closed" or zone != before.contest.config.zone
    if closes and was_closing and closes != was_closing and is_surprising:
        was = times.in_words(was_closing, before.contest.config.zone)
        way = f"{duration(abs(closes - was_closing))} {'later' if closes > was_closing else 'earlier'}"
        yield Effect(f"The deadline moves from {was} to {times.in_words(closes, zone)}, which is {way}.")


def _next_start(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    """Warns of a stage that the schedule will now start, since that cannot be previewed when it happens."""
    is_news = (
        before.next_starts_at != after.next_starts_at
        or before.contest.entry_window != after.contest.entry_window
    )
    if after.next_starts_at is not None and is_news:
        contest = after.contest
        when = (
            f"on {times.in_words(after.next_starts_at, contest.config.zone)}"
            if after.next_starts_at > after.now
            else "once this one is decided"
        )
        title = contest.stage_title(len(contest.stages))
        text = f"The stage {title} starts by itself, {when}. After that, the deadline cannot be moved."
        yield from after.naming(f"{text} These bots go on:", after.through) or [Effect(text)]
        yield from _missed_deadline(after, len(contest.stages))
        yield from _other_version(contest)


def _missed_deadline(after: Snapshot, number: int) -> Iterator[Effect]:
    closes = after.contest.config.stages[number].closes
    if closes and closes.timestamp() <= after.now:
        yield Effect(
            f"The deadline of {after.contest.stage_title(number)} is past, so it takes no new versions."
        )


def _deciding_matches(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    was = before.contest.stage
    now = after.contest.stage
    title = after.contest.stage_title(now.number)
    if was.is_drawn and not now.is_drawn:
        yield Effect(
            f"{title}: the deciding matches and the hidden standings are dropped. The stage is drawn and"
            f" decided again after the {'extension' if now.state == 'locked' else 'new deadline'}."
        )
    elif was.is_decided and not now.is_decided:
        yield Effect(f"{title}: further deciding matches are played, so the hidden ranks can change.")


def _field(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    was = before.versions
    now = after.versions
    yield from after.naming("These bots are left out:", was.keys() - now.keys())
    if was and not now:
        yield Effect("No bot is left in play.")
    yield from after.naming("These bots come into play:", now.keys() - was.keys())
    changed = (id for id in was.keys() & now.keys() if was[id] != now[id])
    yield from after.naming("These bots play with another version than they do now:", changed)
    yield from after.naming(
        "These bots forfeit every tie that the hall has not seen decided:", after.forfeits - before.forfeits
    )
    yield from after.naming(
        "These bots still play no further part in this stage, since what the public has seen stands:",
        after.too_late - before.too_late,
    )
    if after.contest.stage.is_drawn:
        yield from after.naming(
            "These bots no longer forfeit:", (before.forfeits - after.forfeits) & now.keys()
        )


def rank_changes(
    text: str, was: Mapping[int, int], now: Mapping[int, int], names: Mapping[int, str]
) -> list[Effect]:
    moves = tuple(
        (names[id], f"{was.get(id, 'no rank')} → {now.get(id, 'no rank')}")
        for id in {**now, **was}
        if was.get(id) != now.get(id)
    )
    return [Effect(text, moves)] if moves else []


def _ranks(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    for number in sorted(before.ranks.keys() & after.ranks.keys()):
        text = f"{after.contest.stage_title(number)}: these hidden ranks change:"
        yield from rank_changes(text, before.ranks[number], after.ranks[number], after.names)


def _going_on(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    if before.contest.stage.is_decided and after.contest.stage.is_decided:
        yield from after.naming("These bots no longer go on:", set(before.through) - set(after.through))
        yield from after.naming("These bots now go on:", set(after.through) - set(before.through))


def _next_stage(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    was = before.contest.stage
    now = after.contest.stage
    title = after.contest.stage_title(max(was.number, now.number))
    if now.number < was.number:
        yield Effect(f"The stage {title} is taken back, with its matches.")
        yield from _entries(before, after)
        return
    qualified = now.qualified or []
    yield from after.naming(f"The stage {title} begins, which cannot be undone. These bots go on:", qualified)
    yield from after.naming("These bots do not:", before.versions.keys() - set(qualified))
    yield from _missed_deadline(after, now.number)
    yield from _other_version(before.contest)


def _other_version(contest: Contest) -> Iterator[Effect]:
    """The effect of a new version of the game on the stage that follows the current one."""
    if change := contest.game_change:
        yield Effect(f"It is played with the installed game, which {change}.")
    elif contest.uploaded and contest.newest_game.digest != contest.epoch.referee:
        numbers = contest.version_numbers
        yield Effect(
            f"It is played with another version of the game than {contest.stage_title(contest.stage.number)}"
            f" was: version {numbers[contest.newest_game.digest]},"
            f" in place of version {numbers[contest.epoch.referee]}."
        )


def _notices(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    def is_corrected(id: int) -> bool:
        notice = finalists.notice_for(after.contest, id)
        return notice is not None and notice.kind == "corrected"

    yield from after.naming(
        "These were told that they are through, and get a correction:", filter(is_corrected, before.told)
    )
    yield from after.naming(
        "These are told that they are through:",
        after.told - (before.told if before.told_in == after.told_in[: len(before.told_in)] else set()),
    )


def _publicity(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    for was, now in zip(before.contest.stages, after.contest.stages, strict=False):
        if was.state != "revealed" and now.state == "revealed":
            yield Effect(
                f"{after.contest.stage_title(now.number)}: the final standings and matches become public."
                " No ruling or rejudge can change them after that."
            )
    if after.contest.freeze and not before.contest.freeze:
        yield Effect(
            "Entrants and the public see no newer standings or matches until the freeze is lifted, or the"
            " stage is revealed. Matches go on, and the desk shows them."
        )
    elif before.contest.freeze and not after.contest.freeze:
        yield Effect("The freeze ends, so the standings and matches that it held back become public.")
        if after.contest.has_results_out and not after.contest.is_over:
            yield Effect("The show is under way, and those standings may give its result away.")
    elif after.due_day and not before.due_day:
        yield Effect(
            f"The daily board of {after.due_day} is published now, with any later ones that are due."
        )
    if after.contest.is_over and not before.contest.is_over:
        yield Effect("The contest ends, and the secret behind its seeds is published.")
    for key, (value, text) in _OPENINGS.items():
        if (
            after.has_boards
            and getattr(before.contest.config, key) != getattr(after.contest.config, key) == value
        ):
            yield Effect(text)
