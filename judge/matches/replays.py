"""A replay is a match's value and its moves, as gzipped JSON. All else is rebuilt by the rules."""

import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import Struct

from games import Ask, Fault, InvalidMove, Outcome, Prompt, UnknownGame, load_game
from judge.errors import InputError
from judge.matches.game_record import why_unfit
from judge.matches.values import Match, SeatReport, tidy_ranks
from judge.matches.verdicts import VERDICTS

FORMAT = 1
MAX_PACKED_MB, MAX_UNPACKED_MB = 20, 64

Viewpoint: TypeAlias = int | Literal["public", "all"]
"""Whose view of a game with hidden information is wanted: a seat's, anyone's, or the referee's."""


class Replay(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    match: Match
    names: tuple[str, ...] = ()
    moves: list[Any]  # in the order asked; null where there was a fault
    faults: dict[int, str]  # the verdict, by index into moves
    clocks_ms: list[int]  # each clock that the referee read
    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    checksum: str = ""  # of all the above but the names. A contest's digest is made of these
    reports: dict[int, SeatReport] = {}  # by seat; only in a copy that was made for those seats' owner

    def pack(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), compresslevel=6, mtime=0)

    def true_checksum(self) -> str:
        facts = self.match, self.moves, self.faults, self.clocks_ms, list(map(float, self.scores)), self.ranks
        # Sorted, so that it holds for a replay that another tool has read and written again.
        text = msgspec.json.encode(msgspec.to_builtins(facts, str_keys=True), order="sorted")
        return hashlib.sha256(text).hexdigest()

    def sealed(self) -> "Replay":
        return msgspec.structs.replace(self, checksum=self.true_checksum())

    def copy_for(self, names: Sequence[str], reports: dict[int, SeatReport]) -> "Replay":
        return msgspec.structs.replace(self, names=tuple(names), reports=reports)


def read_packed(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            packed = file.read((MAX_PACKED_MB << 20) + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(packed) > MAX_PACKED_MB << 20:
        raise InputError(f"{path} is too large: the limit for a replay is {MAX_PACKED_MB} MB.")
    return packed


def gunzip(packed: bytes) -> bytes:
    if packed.lstrip()[:1] == b"{":  # some browsers unpack what they download
        return packed
    inflater = zlib.decompressobj(wbits=31)
    try:
        data = inflater.decompress(packed, MAX_UNPACKED_MB << 20)
    except zlib.error as error:
        raise InputError(f"This is not a replay, or it is damaged: {error}.") from error
    if inflater.unconsumed_tail:
        raise InputError(f"The replay is too large: the limit is {MAX_UNPACKED_MB} MB unpacked.")
    if not inflater.eof:
        raise InputError("The replay is cut short.")
    return data


def unpack(packed: bytes) -> Replay:
    try:
        replay = msgspec.json.decode(gunzip(packed), type=Replay)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"This is not a replay, or it is damaged: {error}.") from error
    if replay.format > FORMAT:
        raise InputError(f"The replay has format {replay.format}, from a newer version of judge.")
    return replay


def ranks_of(outcome: Outcome) -> tuple[int, ...]:
    if outcome.ranks:
        return tidy_ranks(outcome.ranks)
    return tuple(1 + sum(other > score for other in outcome.scores) for score in outcome.scores)


class RecordedQuestion(NamedTuple):
    """What one seat was asked, and what the replay has as its answer."""

    ask: Ask
    told: bytes  # to a program, since its last prompt
    answer: Any


def why_unplayable(match: Match) -> str | None:
    """Why the installed game cannot replay a match, in words for anyone."""
    try:
        problem = why_unfit(load_game(match.game), match.rules, match.settings)
    except UnknownGame:
        problem = "is missing or broken"
    remedy = (
        f"Install the version of {match.game[:100]} with rules version {match.rules} to watch or verify it."
    )
    return problem and f"The replay cannot be played here, since the installed game {problem}. {remedy}"


class Replayer:
    """The table of a referee that is fed recorded moves."""

    def __init__(
        self, replay: Replay, live: bool = False, watched: bool = False, viewpoint: Viewpoint = "all"
    ) -> None:
        match = replay.match
        try:
            self.game = match.played_game()
        except UnknownGame as error:
            raise InputError(f"The replay cannot be played here: {error}") from error
        if reason := why_unplayable(match):
            raise InputError(reason)
        self.settings = msgspec.convert(match.settings, self.game.settings)
        self.live, self.watched = live, watched
        self.seats, self.seed = len(match.programs), match.seed
        if self.seats not in self.game.seats:
            raise InputError(f"The replay has {self.seats} seats, which {self.game.title} cannot have.")
        if not set(replay.faults.values()) <= VERDICTS.keys() or len(replay.names) not in (0, self.seats):
            raise InputError("The replay is damaged: its faults or its names do not fit its match.")
        self.frames: list[Any] = []
        self.answered: list[list[int]] = []  # for each frame, how many answers each seat had given
        self.pauses: list[int] = []  # the numbers of frames after which a show pauses
        self.outcome = Outcome(())
        self.viewpoint = viewpoint if self.game.has_hidden_information else "all"
        self._replay = replay
        self._counts = [0] * self.seats
        self._told = [b""] * self.seats
        self._clocks_ms = iter(replay.clocks_ms)

    def show(self, frame: Any, views: Callable[[int | None], Any] | None = None) -> None:
        if self.viewpoint != "all":
            frame = views(None if self.viewpoint == "public" else self.viewpoint) if views else None
        if frame is None and (views or self.viewpoint != "all"):
            return
        self.add_frame(frame)
        if self.game.ends_chapter and self.game.ends_chapter(frame):
            self.pauses.append(len(self.frames))

    def add_frame(self, frame: Any) -> None:
        self.frames.append(msgspec.to_builtins(frame))  # a copy, since the referee may change its board
        self.answered.append([count * self.sees(seat) for seat, count in enumerate(self._counts)])

    def sees(self, seat: int) -> bool:
        return self.viewpoint in ("all", seat)

    def tell(self, seat: int, text: bytes) -> None:
        self._told[seat] += text

    def used_s(self, seat: int) -> float:
        return _next(self._clocks_ms, "clock readings") / 1000  # type: ignore[no-any-return]

    def questions(self) -> Iterator[RecordedQuestion]:
        """Plays the recorded moves by the rules. Raises `InputError` where they do not follow them."""
        referee, recorded = self.game.referee(self), enumerate(self._replay.moves)
        answers: Any = None
        while True:
            try:
                asks = referee.send(answers)
            except StopIteration as end:
                if next(recorded, None):
                    raise InputError("The replay has moves after the end of the game.") from None
                self.outcome = end.value
                return
            answers = []
            for ask in asks:
                answers.append(self._checked(ask, *_next(recorded, "moves")))
                self._counts[ask.seat] += 1
                told, self._told[ask.seat] = self._told[ask.seat], b""
                yield RecordedQuestion(ask, told, answers[-1])

    def _checked(self, ask: Ask, index: int, move: Any) -> Any:
        if index in self._replay.faults:
            return Fault(self._replay.faults[index])
        try:
            ask.check(move)
        except InvalidMove as error:
            raise InputError(f"Move {index + 1} of the replay breaks the rules: {error}") from error
        return move


def _next(items: Iterator[Any], what: str) -> Any:
    for item in items:
        return item
    raise InputError(f"The replay's {what} end before the game does.")


def watch(replay: Replay, viewpoint: Viewpoint = "all") -> Replayer:
    """A game that shows no frames of its own is shown as its moves."""
    replayer = Replayer(replay, watched=True, viewpoint=viewpoint)
    for _ in replayer.questions():
        pass
    if not replayer.frames:
        replayer = Replayer(replay, viewpoint=viewpoint)
        for ask, _, answer in replayer.questions():
            if replayer.sees(ask.seat):
                move = answer.verdict if isinstance(answer, Fault) else msgspec.json.encode(answer).decode()
                replayer.add_frame(f"Seat {ask.seat + 1}: {move}")
        replayer.add_frame(f"Scores: {_listed(replayer.outcome.scores)}")
    return replayer


def chapter_ends(replay: Replay) -> tuple[list[Any], list[int]]:
    """A replay's frames for an audience, and the numbers of frames after which a show pauses."""
    replayer = watch(replay, "public")
    return replayer.frames, sorted({len(replayer.frames), *replayer.pauses})


def limits_of(replay: Replay, seat: int) -> tuple[float | None, float | None]:
    """A seat's limits for a move and for the match. Only the referee knows them, so it is asked."""
    replayer = Replayer(replay)
    ask = next((each.ask for each in replayer.questions() if each.ask.seat == seat), None)
    budgets = replayer.settings.match_s, ask.budget_s if isinstance(ask, Prompt) else None
    return ask.limit_s if ask else None, min(filter(None, budgets), default=None)


def first_flaw(replay: Replay) -> str | None:
    """What does not follow from the rules, if anything. `InputError` means that there is no telling."""
    replayer = Replayer(replay)
    try:
        for _ in replayer.questions():
            pass
    except InputError as error:
        return str(error)
    scores, ranks = tuple(replayer.outcome.scores), ranks_of(replayer.outcome)
    if scores != replay.scores:
        return f"Its moves give the scores {_listed(scores)}, but it has {_listed(replay.scores)}."
    if ranks != tidy_ranks(replay.ranks):
        return f"Its moves give the ranks {_listed(ranks)}, but it has {_listed(replay.ranks)}."
    if replay.checksum != replay.true_checksum():
        return "It does not fit its checksum: a move, the seed or a setting was changed after the match."
    return None


def _listed(numbers: Sequence[float]) -> str:
    return ", ".join(f"{each:.10g}" for each in numbers[:20]) or "none"
