"""A match, which is a value, its result, and the time that a batch of matches may take."""

import hmac
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from time import monotonic
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from games import Game, about, load_game
from judge.errors import InputError
from judge.matches.logged_data import data_in

SEED_BITS = 52  # exact in JavaScript too, with room to count calls on top

Params: TypeAlias = dict[str, str]
"""What a bot is given to try a variation of itself, as it was typed."""

Audience: TypeAlias = int
"""Names the people who may read what a bot writes, and from when. No process serves two audiences."""

AT_HOME: Audience = 0  # whoever typed the command

RUNNABLE: dict[str, Game[Any]] = {}
"""The game folders whose programs this process may run, by digest."""


def fingerprint_of(referee: str) -> str:
    """The short name of a game folder's version, which is the same on every machine."""
    return referee[:8]


class Match(Struct, frozen=True):
    game: str
    rules: int
    settings: dict[str, Any]
    programs: tuple[str, ...]  # digests, in seat order
    seed: int
    epoch: int = 0
    referee: str | UnsetType = UNSET  # the digest of a game folder's, which workers fetch as they do a bot
    params: tuple[Params, ...] | UnsetType = UNSET  # by seat, if any has some
    opening: str | UnsetType = UNSET  # from the book that the settings name
    is_option_trial: bool | UnsetType = UNSET  # the game's `option_trial` takes the place of its referee

    @staticmethod
    def of(game: Game[Any], settings: dict[str, Any], programs: Iterable[str] = (), seed: int = 0) -> "Match":
        return Match(game.name, game.rules_version, settings, tuple(programs), seed, 0, game.digest or UNSET)

    def with_params(self, params: Iterable[Params]) -> "Match":
        by_seat = tuple(params)
        return msgspec.structs.replace(self, params=by_seat if any(by_seat) else UNSET)

    def params_of(self, seat: int) -> Params:
        return self.params[seat] if self.params and seat < len(self.params) else {}

    def played_game(self) -> Game[Any]:
        if self.referee and self.referee not in RUNNABLE:
            raise InputError(
                f"That needs the referee of {self.game[:100]}, in the version that played, whose"
                f" fingerprint is {fingerprint_of(self.referee)}. Give its folder as --game."
            )
        return (RUNNABLE[self.referee] if self.referee else load_game(self.game)).under(self.settings)

    @property
    def sources(self) -> set[str]:
        """The digests of all that a worker needs for this match."""
        return {*self.programs, *([self.referee] if self.referee else [])}

    def bot_seed(self, seat: int) -> int:
        return derive_seed(str(self.seed).encode(), "bot", seat)


def derive_seed(secret: bytes, *labels: object) -> int:
    """A seed that reveals nothing of the secret, nor of the seeds for other labels."""
    digest = hmac.digest(secret, msgspec.json.encode(labels), "sha256")
    return int.from_bytes(digest[:8]) >> (64 - SEED_BITS)


def tidy_ranks(ranks: Sequence[int]) -> tuple[int, ...]:
    """Renumbers ranks as 1 plus the number of seats ahead, which keeps their order and ties.

    A plug-in may count in any way.
    """
    return tuple(1 + sum(other < rank for other in ranks) for rank in ranks)


class BotFault(Struct, frozen=True):
    move: Annotated[int, about("Which of the seat's answers, from 1.")]
    verdict: Annotated[str, about("The kind of fault, such as `timeout`.")]
    detail: Annotated[str, about("What happened, in words.")]


class SeatReport(Struct, omit_defaults=True):
    """What only a bot's owner and the organizer may see."""

    cpu_s: Annotated[float, about("Its CPU time in the match, in seconds.")] = 0.0
    wall_s: Annotated[float, about("The time that was waited for it, in seconds.")] = 0.0
    slowest_s: Annotated[float, about("The CPU time of its slowest answer.")] = 0.0
    moves: Annotated[int, about("How often it was asked.")] = 0
    legal_moves: Annotated[int, about("How many legal moves it made.")] = 0
    faults: Annotated[list[BotFault], about("Its faults, in their order.")] = []
    log: Annotated[str, about("What it printed. A long log loses its middle.")] = ""
    output: Annotated[str, about("Of a program that is run once for a whole case.")] = ""
    times_ms: Annotated[
        list[tuple[float, float]], about("CPU and wall time of each answer. Programs only.")
    ] = []
    notes: Annotated[dict[int, str], about("Its remarks on its moves, by answer, from 1.")] = {}
    denied: Annotated[list[str], about("What the sandbox refused, in words.")] = []
    runtime: Annotated[str, about("The version of its language.")] = ""
    startup_s: Annotated[float, about("The part of `cpu_s` that its start-up allowance covered.")] = 0.0
    acknowledgements: Annotated[int, about("The part of `moves` that answered other commands.")] = 0

    data: Annotated[dict[str, int | float | str], about("What it logged as [DATA] key = value.")] = {}
    log_marks: Annotated[
        list[tuple[int, int]], about("An answer, and the character of the log at which its part starts.")
    ] = []
    asked: Annotated[list[Any], about("What it was asked. Kept only where no page can work that out.")] = []
    argument_names: Annotated[list[str], about("The names of the arguments in `asked`.")] = []
    input: Annotated[bytes, about("A tester's talk with it, packed. The API leaves it out.")] = b""
    input_checksum: Annotated[int, about("In a game folder: the CRC-32 of all that it was sent.")] = 0

    def keep_log(self, parts: Iterable[tuple[int, str]], data_lines: bytes = b"") -> None:
        self.data = data_in(data_lines) if data_lines else {}
        self.log = ""
        self.log_marks = []
        for move, text in parts:
            if move and text:
                self.log_marks.append((move, len(self.log)))
            self.log += text

    def without_text(self) -> "SeatReport":
        """The report's counts, times and verdicts, without anything that the bot wrote."""
        faults = [replace(each, detail="") for each in self.faults]
        return replace(
            self,
            faults=faults,
            log="",
            log_marks=[],
            output="",
            notes={},
            data={},
            denied=[],
            asked=[],
            input=b"",
        )

    def without_input(self) -> "SeatReport":
        return replace(self, input=b"")

    @property
    def log_parts(self) -> list[tuple[int, str]]:
        """The log, cut by answer. Text that belongs to no answer is under 0."""
        bounds = pairwise([(0, 0), *self.log_marks, (0, len(self.log))])
        return [(move, self.log[start:end]) for (move, start), (_, end) in bounds if start < end]

    @property
    def played_moves(self) -> int:
        return self.moves - self.acknowledgements

    @property
    def numbered_by(self) -> str:
        """The word for what the numbers of the report's faults and notes count."""
        return "answer" if self.acknowledgements else "move"

    @property
    def charged_s(self) -> float:
        return max(self.cpu_s - self.startup_s, 0.0)

    @property
    def verdict(self) -> str:
        return self.faults[0].verdict if self.faults else "ok"

    @property
    def forbidden_acts(self) -> list[str]:
        """The acts to flag at the desk: what the kernel refused, or else what the `think` host did."""
        refusals = [
            fault.detail.partition("\n")[0][:200] for fault in self.faults if fault.verdict == "forbidden"
        ]
        return [f"It tried to {act}." for act in self.denied] or refusals[:1]


class Result(Struct):
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    seats: list[SeatReport]
    replay: bytes
    checksum: str  # the replay's
    worker: str = ""
    starved: bool = False  # a bot spent too much of its thinking time waiting for a core

    @property
    def moves(self) -> int:
        return sum(seat.moves for seat in self.seats)

    @property
    def played_moves(self) -> int:
        return sum(seat.played_moves for seat in self.seats)


class Budget:
    """The time that a batch of matches may take."""

    def __init__(self, seconds: float = math.inf, is_strict: bool = False) -> None:
        """Unless the budget is strict, one match is finished however long that takes."""
        self._deadline = monotonic() + seconds
        self._is_strict = is_strict
        self.has_results = False

    def is_over(self, in_s: float = 0.0) -> bool:
        return monotonic() + in_s > self._deadline

    def must_stop(self, in_s: float = 0.0) -> bool:
        """Whether the matches that are unfinished, or would be in so many seconds, are to be handed back."""
        return (self.has_results or self._is_strict) and self.is_over(in_s)

    def must_abandon(self) -> bool:
        """Whether to give up even what is costly to play again: a match of programs, or a batch in step."""
        return self._is_strict and self.is_over()
