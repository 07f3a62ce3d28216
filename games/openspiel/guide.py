"""What turns one of OpenSpiel's games into a guided game. Each has a folder in `guided/`:

__init__.py   its subclass of `Guide`, as `GUIDE`
rules.md      its rules: a Jinja template, which is given `Guide.facts`
pictures/     cover.png, which `python -m tests.games.guided.covers` takes of the replay
house/        house bots of its own, beside those that all games share

A guide only reads the engine. Legal moves, chance and results are OpenSpiel's.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from games.referee import RuleOfThumb

CHANCE = -1  # in place of a seat
DRAW = "It is a draw."
Viewer: TypeAlias = int | Literal["all"] | None
"""Who is looking: a seat, None for the public, or "all" for someone who may see every secret."""

State: TypeAlias = dict[str, Any]
Frame: TypeAlias = dict[str, Any]


class NamedMove(NamedTuple):
    name: str  # as a person would say it: "e4", "Call 2", "Q♠"
    facts: Mapping[str, Any] = {}  # further fields of the move, for a bot
    cells: tuple[str, ...] = ()  # what a person clicks in the picture to make it, in order


class Guide(ABC):
    """Follows one game, from its deal to its end."""

    other_names: ClassVar[Sequence[str]] = ()  # what else people call the game, for a search
    games: ClassVar[int] = 1  # the default of the setting `games`: enough that luck does not decide a match
    ranks_by_score: ClassVar[bool] = False  # where close bots would split their legs by seat
    house_bots: ClassVar[Sequence[str]]  # three, the weakest first
    rule_of_thumb: ClassVar[RuleOfThumb]  # what the starters play by
    fields: ClassVar[Mapping[str, str]]  # each key of `known_to`, with its meaning in Markdown
    move_fields: ClassVar[Mapping[str, str]] = {}  # the same for the `facts` of a move
    example_turn: ClassVar[int] = 10  # the rule page's example and the cover are this far into a game
    cover_parameters: ClassVar[Mapping[str, Any]] = {}  # where the defaults make a poor picture
    frame_ms: ClassVar[int] = 600  # how long a replay shows one move
    variant_parameters: ClassVar[Sequence[str]] = ()  # with one of these changed, the game is not guided

    def __init__(self, engine: Any, parameters: Mapping[str, Any]) -> None:
        """`engine` is OpenSpiel's state, which the referee changes. `parameters` has all the defaults too."""
        self.engine = engine
        self.parameters = parameters
        self.seats: int = engine.num_players()

    @staticmethod
    def engine_fault(parameters: Mapping[str, Any]) -> str | None:
        """What the engine gets wrong with these parameters, if anything. They are then refused."""
        return None

    def facts(self) -> dict[str, Any]:
        """The values for rules.md. Where the engine has 0 for "the usual", give the true number."""
        return dict(self.parameters)

    def follow(self, moves: Mapping[int, int]) -> None:  # noqa: B027 (a guide may need no notes)
        """Takes notes on one step's actions, by seat or `CHANCE`, just before the engine makes them."""

    @abstractmethod
    def known_to(self, viewer: Viewer) -> State:
        """All that a viewer may know now, as fresh JSON values. It has the same keys for everyone."""

    @abstractmethod
    def move(self, seat: int, action: int) -> NamedMove:
        """A legal action of a seat that is to move. Only that seat is shown it."""

    @abstractmethod
    def picture(self, state: State) -> Frame:
        """Draws what `known_to` gave. Use nothing else but the parameters, so that no secret can get in."""

    def caption(self, moves: Mapping[int, int], viewer: Viewer) -> str:
        """Tells a viewer of one step, before `follow`. {0} stands for the first seat's name.

        With no caption the viewer gets no frame for the step. This default is for games of open moves.
        """
        played = [(seat, self.move(seat, action)) for seat, action in moves.items() if seat != CHANCE]
        return " ".join(f"{{{seat}}} plays {move.name}." for seat, move in played)

    def ending(self) -> str:
        """Tells everyone how a game that was played to its end came out, such as "{0} wins by 3 points."."""
        return result_in_words(self.engine.returns())


def result_in_words(returns: Sequence[float]) -> str:
    best = [seat for seat, amount in enumerate(returns) if amount == max(returns)]
    if len(best) == len(returns):
        return DRAW
    if len(best) == 1:
        return f"{{{best[0]}}} wins."
    return f"{seat_list(best)} share first place."


def seat_list(seats: Sequence[int]) -> str:
    """The seats' names, for a caption."""
    return ", ".join(f"{{{seat}}}" for seat in seats)
