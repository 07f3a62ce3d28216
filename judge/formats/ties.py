"""The ties of a bracket: how one is decided, how a ruling affects them, and how they are shown."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from judge.formats.scenes import Namer, Scene, View
from judge.formats.values import Field, Fixture, Results, Roll, RosterState, Score

DRAW = "The draw"
WALKOVER = "Walkover"


class Tie(Struct, kw_only=True):
    """One pairing of the bracket. A side is None while it is unknown, or for a bye."""

    name: str  # an opaque id, as in its fixtures' labels
    round: int  # from 0
    best_of: int
    sides: tuple[int | None, int | None]
    is_bye: bool = False
    played: list[Fixture] = []
    due: Fixture | None = None  # the next match to be played
    tally: tuple[float, float] = (0, 0)
    winner: int | None = None
    decided_by: str = ""  # if not simply by the tally

    @property
    def loser(self) -> int | None:
        if self.winner is None:
            return None
        return self.sides[1] if self.sides[0] == self.winner else self.sides[0]

    def fixture(self, game: int) -> Fixture:
        """One of its matches, from 0. The sides swap seats for each."""
        players = tuple(side for side in self.sides[:: -1 if game % 2 else 1] if side is not None)
        return Fixture(players, f"{self.name}/{self.best_of}/{game}")


def decide(tie: Tie, field: Field, results: Results) -> None:
    first, second = tie.sides
    if tie.is_bye:
        tie.winner = first
        tie.decided_by = "Bye"
    if first is None or second is None:
        return
    earlier = min(first, second, key=field.players.index)
    present = [player for player in (first, second) if field.walkovers.get(player, tie.round + 1) > tie.round]
    if len(present) < 2:
        tie.winner = present[0] if present else earlier
        tie.decided_by = WALKOVER
        return

    wins = [0, 0]
    totals = [0.0, 0.0]
    for game in range(1 if field.series else tie.best_of):
        step = -1 if game % 2 else 1
        fixture = tie.fixture(game)
        if fixture not in results:
            tie.due = fixture
            return
        tie.played.append(fixture)
        scores = results[fixture].scores[::step]
        ranks = results[fixture].ranks[::step]
        for side in (0, 1):
            if ranks[side] < ranks[1 - side]:
                wins[side] += 1
            totals[side] += scores[side]
        tie.tally = (totals[0], totals[1]) if field.series else (wins[0], wins[1])
        if 2 * max(wins) > tie.best_of:
            break
    if wins[0] != wins[1]:
        tie.winner = first if wins[0] > wins[1] else second
    elif totals[0] != totals[1]:
        better = min if field.lower_is_better and field.version > 1 else max
        tie.winner = first if totals[0] == better(totals) else second
        tie.decided_by = "Total score"
    else:
        tie.winner = earlier
        tie.decided_by = "Earlier submission"


def with_walkovers(field: Field, state: RosterState, ties: Sequence[Tie]) -> Roll:
    """The roll in which those who have left forfeit every tie whose result the hall has not seen.

    `ties` need be the bracket only once the hall has seen something. A forfeit that it has seen stands.
    """
    unseen = [tie for tie in ties if not tie.is_bye and tie.name not in state.seen]
    past_the_last = max((tie.round + 1 for tie in ties), default=0)
    walkovers = dict(field.walkovers)
    open_to_change = () if state.has_advanced else field.players
    for player in open_to_change:
        has_left = field.entrants[player] in state.withdrawn or field.entrants[player] in state.disqualified
        if has_left and player not in walkovers:
            walkovers[player] = next((tie.round for tie in unseen if player in tie.sides), past_the_last)
        elif player in walkovers and not has_left:
            forfeited = (tie for tie in ties if player in tie.sides and tie.round >= walkovers[player])
            if not any(tie.name in state.seen for tie in forfeited):
                del walkovers[player]
    unranked = tuple(player for player in field.players if field.entrants[player] in state.disqualified)
    return replace(field.roll, walkovers=walkovers, unranked=unranked)


def tie_scenes(bracket: Sequence[Tie], name: Namer, heading: Callable[[Tie], View]) -> list[Scene]:
    """The draw, and then each tie in turn. `heading` gives a tie's `name`, and where it is drawn.

    It may put one in a `section`, or say that it `is_aside`. One that `is_conditional` exists only because of
    the result before it, so it is left out until that is shown.
    """

    def bracket_before(end: int) -> list[View]:
        undecided: set[int | None] = set()  # players whose way onward the hall does not know yet
        shown = []
        for index, tie in enumerate(bracket):
            sides = [None if side is None or side in undecided else name(side) for side in tie.sides]
            view = heading(tie) | {
                "round": tie.round,
                "best_of": tie.best_of,
                "is_bye": tie.is_bye,
                "sides": sides,
            }
            if view.get("is_conditional") and index > end:
                break
            if tie.is_bye or index < end:
                view |= {
                    "tally": tie.tally,
                    "winner": tie.sides.index(tie.winner),
                    "decided_by": tie.decided_by,
                }
            else:
                undecided.update(tie.sides)
            shown.append(view)
        return shown

    def view_of(kind: str, index: int) -> View:
        decided = index + 1 if kind == "result" else index
        return {"kind": kind, "bracket": bracket_before(decided), "tie": index}

    def during(index: int, earlier: Sequence[Score]) -> View:
        in_side_order = [score.ranks[:: -1 if game % 2 else 1] for game, score in enumerate(earlier)]
        wins = [sum(ranks[side] < ranks[1 - side] for ranks in in_side_order) for side in (0, 1)]
        return view_of("play", index) | {"game": len(earlier) + 1, "wins": wins}

    scenes = [Scene(DRAW, DRAW, lambda: {"kind": "bracket", "bracket": bracket_before(0)})] if bracket else []
    for index, tie in enumerate(bracket):
        if not tie.is_bye:
            is_abandoned = tie.decided_by == WALKOVER
            scenes.append(
                Scene(
                    tie.name,
                    tie.name,
                    partial(view_of, "result", index),
                    partial(view_of, "line-up", index),
                    list(map(tie.fixture, range(tie.best_of))) if is_abandoned else tie.played,
                    partial(during, index),
                    is_abandoned,
                )
            )
    return scenes
