"""Who plays a stage: from the roster until it is drawn, and after that as recorded."""

from judge.contests.boards.roster import Entry, roster_at
from judge.contests.boards.seeds import stage_seeds
from judge.contests.contest import Contest
from judge.formats import Field, Roll
from judge.store import Database, entrants, stages
from judge.store.entrants import Entrant


def present_roster(db: Database, contest: Contest, entrant: int | None = None) -> dict[int, Entry]:
    """The roster with the versions that count for the current stage, of everyone or of one entrant."""
    return roster_at(
        entrants.events(db, contest.id, entrant), contest.entry_window.closes, contest.extensions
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
    players = {
        entrant: entry.player
        for entrant, entry in roster.items()
        if entry.player and entry.takes_part and entrant in qualified
    }
    house = entrants.house_players(db, contest.id)
    if baselines is None:
        playing = entrants.baselines(db, contest.id) if contest.format.has_open_boards else ()
        baselines = {each.baseline: each.id for each in playing if each.baseline}
    roll = Roll(
        players=tuple(players.values()),
        entrants={player: entrant for entrant, player in players.items()} | house | baselines,
        seeding=tuple(players[entrant] for entrant in stage.qualified or players if entrant in players),
        fillers=tuple(house),
        baselines=tuple(baselines),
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
    return field_from(db, contest, present_roster(db, contest), locked=False)


def entry_of(db: Database, contest: Contest, entrant: Entrant) -> Entry:
    return present_roster(db, contest, entrant.id).get(entrant.id, Entry())
