"""Who plays a stage: from the roster until it is drawn, and after that as recorded."""

from collections.abc import Mapping

from judge.contests.boards.roster import Entry, players_in_play, roster_at
from judge.contests.boards.seeds import stage_seeds
from judge.contests.contest import Contest
from judge.formats import Field, Roll
from judge.store import Database, boards, entrants, stages
from judge.store.entrants import Entrant


def present_roster(db: Database, contest: Contest, entrant: int | None = None) -> dict[int, Entry]:
    """The roster with the versions that count for the current stage, of everyone or of one entrant."""
    return roster_at(
        entrants.events(db, contest.id, entrant), contest.entry_window.closes, contest.extensions
    )


def roster_as_of(
    db: Database, contest: Contest, cutoff: float | None, extensions: Mapping[int, float] = {}
) -> dict[int, Entry]:
    """The roster at a cutoff, with only as many of each entrant's versions as the current stage plays."""
    cutoffs = {cutoff, *extensions.values()}
    events = entrants.events_as_of(db, contest.id, cutoffs, contest.format.bots_in_play)
    return roster_at(events, cutoff, extensions)


def _carried_over(db: Database, contest: Contest) -> dict[int, int]:
    """Each entrant's best bot in the stage before, if the current stage plays those."""
    number = contest.stage.number
    earlier = boards.advancement(db, contest.id, number - 1) if contest.plays_best_bots(number) else None
    return {line.entrant: line.player for line in earlier.lines} if earlier else {}


def players_now(db: Database, contest: Contest, entries: Mapping[int, Entry]) -> dict[int, list[int]]:
    """Which of each entrant's versions play the current stage."""
    return players_in_play(entries, contest.format.bots_in_play, _carried_over(db, contest))


def baselines_in_order(db: Database, contest: Contest) -> list[Entrant]:
    """The baselines of the contest's file in its order, and then the uploaded."""
    listed = contest.config.baselines
    return sorted(
        entrants.baselines(db, contest.id),
        key=lambda each: listed.index(each.listed_as) if each.listed_as in listed else len(listed),
    )


def field_from(
    db: Database,
    contest: Contest,
    roster: dict[int, Entry],
    locked: bool,
    baselines: dict[int, int] | None = None,
) -> Field:
    """The field that a roster gives the current stage. `baselines`, by player, replace the present ones."""
    stage = contest.stage
    qualified = roster.keys() if stage.qualified is None else set(stage.qualified)
    entries = {
        entrant: entry for entrant, entry in roster.items() if entry.takes_part and entrant in qualified
    }
    in_play = players_now(db, contest, entries)
    owners = {player: entrant for entrant, players in in_play.items() for player in players}
    house = entrants.house_players(db, contest.id)
    if baselines is None:
        playing = baselines_in_order(db, contest) if contest.format.has_open_boards else []
        baselines = {each.baseline: each.id for each in playing if each.baseline}
    struck = []
    if contest.format.keeps_history and not locked:
        struck = entrants.players_of(
            db, [entrant for entrant, entry in roster.items() if entry.is_disqualified]
        )
    roll = Roll(
        players=tuple(owners),
        entrants=owners | house | baselines,
        seeding=tuple(in_play[entrant][-1] for entrant in stage.qualified or in_play if entrant in in_play),
        fillers=tuple(house),
        baselines=tuple(baselines),
        struck=tuple(struck),
    )
    return contest.format.field(
        contest.game, roll, stage_seeds(contest.record.secret, stage.number, locked), locked
    )


def current_field(db: Database, contest: Contest) -> Field:
    """The field of the current stage."""
    stage = contest.stage
    if stage.rules and (roll := stages.roll(db, stage)):
        seed = stage_seeds(contest.record.secret, stage.number, locked=True)
        field = contest.format.field(contest.game, roll, seed, version=stage.rules.version)
        return field.as_declared(stage.rules.has_hidden_information)
    return open_field(db, contest)


def open_field(db: Database, contest: Contest) -> Field:
    """The field of the current stage's live board."""
    roster = roster_as_of(db, contest, contest.entry_window.closes, contest.extensions)
    return field_from(db, contest, roster, locked=False)


def entry_of(db: Database, contest: Contest, entrant: Entrant) -> Entry:
    entry = present_roster(db, contest, entrant.id).get(entrant.id, Entry())
    if entry.is_active:
        (players,) = players_now(db, contest, {entrant.id: entry}).values()
        entry.playing = tuple(filter(None, map(entry.versions.get, players)))
    return entry
