"""The kinds of work. A new one is a file here, with a subclass of `Kind`, and its place in the list below."""

from typing import Any

from judge.scheduler.kind import Kind
from judge.scheduler.kinds.comparisons import Comparisons
from judge.scheduler.kinds.downloads import BotInputs, ExampleCases
from judge.scheduler.kinds.game_checks import GameChecks
from judge.scheduler.kinds.labs import MonopolyRuns, ReversiAnalyses
from judge.scheduler.kinds.late_uploads import LateGames
from judge.scheduler.kinds.matches import Matches
from judge.scheduler.kinds.similarity import SimilaritySearches
from judge.scheduler.kinds.solves import ReversiSolves
from judge.scheduler.kinds.trials import Trials
from judge.scheduler.kinds.turns import Turns

KINDS: tuple[type[Kind[Any]], ...] = (
    # Someone is waiting for these at a page.
    Trials,
    Turns,
    GameChecks,
    BotInputs,
    ExampleCases,
    ReversiAnalyses,
    Matches,
    LateGames,
    # These get the workers that no match needs.
    Comparisons,
    MonopolyRuns,
    ReversiSolves,
    # This takes no worker.
    SimilaritySearches,
)
"""In the order in which they are given free workers."""
