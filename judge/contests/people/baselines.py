"""Baselines: house bots and uploads by staff that meet every entrant, and take no rank."""

from judge.contests import lifecycle
from judge.contests.changes import Applied
from judge.contests.config import MAX_BASELINES
from judge.contests.contest import Contest
from judge.errors import InputError
from judge.formats import Roll
from judge.matches.bots.admitting import house_bot
from judge.store import Database, audit, entrants, uploads
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.text.names import clean_line, name_key
from judge.text.words import plural

_ENOUGH_FOR_MARKS = 10  # games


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


def missing_for_marks(db: Database, contest: Contest) -> list[str]:
    """The baselines that give marks, and do not play."""
    playing = {name_key(each.name) for each in entrants.baselines(db, contest.id)}
    wanted = contest.config.marks.baselines if contest.config.marks else ()
    return list(dict.fromkeys(each.title for each in wanted if name_key(each.title) not in playing))


def cautions_on_marks(db: Database, contest: Contest) -> list[str]:
    """What makes the marks for beating baselines other than the teacher means."""
    if not (contest.config.marks and contest.config.marks.baselines):
        return []
    found = [
        f"Nobody gets the marks for beating {name}, which is no baseline. Add it, or edit the marks."
        for name in missing_for_marks(db, contest)
    ]
    format = contest.formats[0]
    games = format.baseline_games(format.field(contest.game, Roll.of_size(2), lambda *_: 0))
    if games < _ENOUGH_FOR_MARKS:
        option = (
            f" Raise {format.sample_size.option} in the first stage's options." if format.sample_size else ""
        )
        found.append(
            f"The marks for a baseline rest on only {plural(games, 'game')}, so luck can decide them.{option}"
        )
    return found
