"""Baselines: house bots and uploads by staff that meet every entrant, and take no rank."""

from judge.contests import lifecycle
from judge.contests.changes import Applied
from judge.contests.config import MAX_BASELINES
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.matches.bots.admitting import house_bot
from judge.store import Database, audit, entrants, uploads
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.text.names import clean_line, name_key


def put(db: Database, contest: Contest, name: str, program: str, listed_as: str = "") -> Entrant:
    """Adds a baseline, or gives the one of that name another program."""
    key = f"\n{name_key(name)}"  # no bot's name has such a key, so neither can block the other
    known = entrants.by_name_key(db, contest.id, key)
    if known and known.baseline and known.listed_as != listed_as:
        raise InputError(f"There is a baseline called {name} already.")
    if not (known and known.baseline) and len(entrants.baselines(db, contest.id)) >= MAX_BASELINES:
        raise InputError(f"The limit is {MAX_BASELINES} baselines.")
    id = known.id if known else entrants.add(db, contest.id, "baseline", name, key)
    entrants.change(db, id, baseline=entrants.player_for(db, id, program), listed_as=listed_as)
    return known or Entrant(id, contest.id, "baseline", name)


def uploaded(db: Database, contest: Contest) -> dict[str, str]:
    """The programs of those that are uploads by staff, by name."""
    names = {
        each.baseline: each.name
        for each in entrants.baselines(db, contest.id)
        if each.baseline and not each.listed_as
    }
    players = entrants.players(db, names.keys())
    return {name: players[player].program for player, name in names.items()}


def follow_config(db: Database, contest: Contest) -> None:
    """Brings the house bots among the baselines into line with the contest's key `baselines`."""
    _require_open(contest)
    present = {each.listed_as: each for each in entrants.baselines(db, contest.id) if each.listed_as}
    for dropped in present.keys() - set(contest.config.baselines):
        entrants.change(db, present[dropped].id, baseline=None)
    for wanted in contest.config.baselines:
        if wanted not in present:
            name = wanted.removeprefix("house:")
            put(db, contest, name, uploads.keep_source(db, house_bot(contest.coming_game, name)), wanted)
    lifecycle.follow_roster(db, contest)


def _require_open(contest: Contest) -> None:
    if contest.has_results_out:
        raise InputError("The results are out, so the baselines can no longer be changed.")


def add_upload(db: Database, contest: Contest, actor: str, submission_id: int, name: str) -> Applied:
    _require_open(contest)
    submission = uploads.by_id(db, submission_id)
    name = clean_line(name, "baseline's name")
    sender = submission and entrants.by_id(db, submission.entrant_id)
    if not submission or not sender or (sender.contest_id, sender.kind) != (contest.id, "test"):
        raise InputError("Only an upload by this contest's staff can be a baseline.")
    if submission.status != "accepted":
        raise InputError("Only an upload that has passed its trial can be a baseline.")
    baseline = put(db, contest, name, submission.program)
    lifecycle.follow_roster(db, contest)
    audit.record(db, actor, contest.slug, Act.ADDED_BASELINE, submission=submission.id, bot=baseline)
    return Applied(f"The baseline {name} now meets every entrant. They see its moves, but not its source.")


def remove_upload(db: Database, contest: Contest, actor: str, baseline: Entrant) -> Applied:
    _require_open(contest)
    if not baseline.baseline or baseline.listed_as:
        raise InputError("That is not one of the uploaded baselines.")
    entrants.change(db, baseline.id, baseline=None)
    lifecycle.follow_roster(db, contest)
    audit.record(db, actor, contest.slug, Act.REMOVED_BASELINE, bot=baseline)
    return Applied("The baseline is removed. Boards that were published keep it.")
