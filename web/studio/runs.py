"""An upload with its trial or practice game, as the studio and the upload's own page show it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from games import Game
from judge.contests.boards.fields import entry_of
from judge.contests.contest import Contest
from judge.contests.uploads import entries
from judge.contests.visibility import viewpoint
from judge.matches import replays
from judge.matches.bots.error_lines import ErrorLine, error_line
from judge.matches.frames import Viewpoint
from judge.matches.trials import Trial
from judge.matches.verdicts import CUT_SHORT
from judge.store import uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from web.core.context import db, role_in
from web.core.formatting import figure
from web.studio.uploading import place_in_queue
from web.studio.versions import Version, opponent_title, version_titles, versions_of


class Run(NamedTuple):
    title: str
    submission: Submission
    place: int | None  # in the queue
    trial: Trial | None
    opponent: str
    outcome: str
    error: ErrorLine | None
    viewpoint: Viewpoint
    way_back: Version | None
    same_as: str  # the title of an earlier version with the very same code, if there is one


def outcome_in_words(game: Game[Any], scores: Sequence[float], ranks: Sequence[int], seat: int) -> str:
    """A match's outcome, as the words that follow "You" or "It" in a sentence."""
    own = f"{figure(scores[seat])} {game.score_unit}".strip()
    if len(scores) == 1:
        return f"scored {own}"
    if game.is_cooperative and len(set(scores)) == 1:
        return f"scored {own} as a team"
    if len(scores) > 2:
        return f"took place {ranks[seat]} of {len(ranks)} with {own}"
    if ranks[0] == ranks[1]:
        verb = "drew"
    elif ranks[seat] == 1:
        verb = "won"
    else:
        verb = "lost"
    if min(scores) >= 0:
        return f"{verb} {figure(scores[seat])}\N{EN DASH}{figure(scores[1 - seat])}"
    is_only_a_verdict = sorted(scores) == [-1, 1]
    return verb if is_only_a_verdict else f"{verb} with {own}"


def run_of(contest: Contest, entrant: Entrant, version: Version) -> Run:
    submission = version.submission
    trial = uploads.trial(db(), version.submission.id)
    opponent = opponent_title(contest, entrant, submission.opponent).words if contest.seats > 1 else ""
    outcome = ""
    error = None
    way_back = None
    result = trial.result if trial and trial.accepted else None
    if result and CUT_SHORT not in replays.unpack(result.replay).faults.values():
        outcome = outcome_in_words(contest.game, result.scores, result.ranks, 0)
    if (submission.status == "rejected" or submission.has_warning) and not contest.format.takes_answers:
        error = error_line(submission.message, uploads.source(db(), submission.program))
    is_in_play = submission.has_warning and entry_of(db(), contest, entrant).submission == submission.id
    if is_in_play and (earlier := entries.way_back(db(), contest, entrant)):
        way_back = Version(version_titles(entrant)[earlier.id], earlier)
    seen: Viewpoint = "all"
    if trial and trial.result:
        seen = viewpoint(contest, role_in(contest), replays.unpack(trial.result.replay), [0])
    twins = (
        title
        for title, each in reversed(versions_of(entrant))
        if each.player == submission.player and each.id < submission.id and not each.is_practice
    )
    is_version = submission.status == "accepted" and not submission.is_practice
    same_as = next(twins, "") if is_version and contest.format.keeps_history else ""
    return Run(*version, place_in_queue(submission), trial, opponent, outcome, error, seen, way_back, same_as)
