"""Plays one game between two engines. The first seat has White."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from games import (
    Ask,
    BadOpening,
    Choice,
    Fault,
    InvalidMove,
    Move,
    Outcome,
    Prompt,
    Referee,
    Reply,
    Seconds,
    Settings,
    Table,
    about,
)
from games.chess import uci
from games.chess.book import opening_of
from games.chess.rules import ChessPosition, Opening, opening_for

_Nodes = Annotated[int, Meta(ge=1, le=1_000_000_000)]
_Asking: TypeAlias = Generator[Sequence[Ask], Sequence[Any], None]
_DRAW = (0.5, 0.5)
_SETUP_S = 10.0  # for taking its options, which an engine's clock does not pay for


class ChessSettings(Settings, frozen=True, kw_only=True):
    game_s: Annotated[Seconds, about("CPU seconds on each side's clock at the start")] = 10.0
    increment_s: Annotated[float, Meta(ge=0, le=60), about("Seconds added to a clock after each move")] = 0.0
    nodes: Annotated[
        _Nodes | None, about("Nodes to search for a move, sent in place of the clocks, which still run")
    ] = None
    black_nodes: Annotated[_Nodes | None, about("Black's nodes, where they differ from White's")] = None
    openings: Annotated[bool, about("Whether games start from an opening that is drawn by lot")] = True
    book: Annotated[
        str | None, about("Your own openings: a file of EPD, FEN lines or PGN, which may be zipped")
    ] = None
    max_plies: Annotated[
        int, Meta(ge=10, le=2000), about("Moves of both sides together, after which a game is drawn")
    ] = 600
    keep_engines: Annotated[
        bool, about("Whether engines given by cmd: run on from game to game. Uploads never do")
    ] = False

    def __post_init__(self) -> None:
        if self.book and not self.openings:
            raise ValueError("A book is given, but openings are off. Remove one of these two settings.")

    @property
    def most_s(self) -> float:
        """The CPU time that one side can use in the longest game."""
        most_s = self.game_s + self.increment_s * (self.max_plies // 2)
        return min(most_s, self.match_s or most_s)


def _lost_by(seat: int) -> tuple[float, float]:
    return (1, 0) if seat else (0, 1)


def _opening_at(table: Table[ChessSettings]) -> Opening:
    if table.opening:
        return opening_of(table.opening)
    if table.settings.book:
        raise BadOpening("The match has a book, but was dealt no opening from it.")
    return opening_for(table.seed) if table.settings.openings else Opening("", ())


class _Game:
    def __init__(self, table: Table[ChessSettings], opening: Opening) -> None:
        self.table = table
        self.settings = table.settings
        self.position = ChessPosition(opening.fen)
        self.scores: tuple[float, float] | None = None
        # A book's line can be longer than the limit, so only the plies after it count.
        self._last_ply = self.settings.max_plies + (len(opening.moves) if table.opening else 0)
        self._declared: list[list[str]] = [[], []]
        self._used_s = [0.0, 0.0]
        self._setup_s = [0.0, 0.0]  # the part of the time used that went into taking options
        self._granted_s = [self.settings.game_s] * 2
        self._clocks_s = [min(self.settings.game_s, self.settings.most_s)] * 2
        if opening.fen:
            self._show(fen=opening.fen, opening=opening.name)
        else:
            self._show()

    def _show(self, **more: Any) -> None:
        if self.table.watched:
            clocks_ms = [round(1000 * each) for each in self._clocks_s]
            frame = {"board": self.position.squares(), "clocks_ms": clocks_ms, **more}
            if self.scores:
                frame["scores"] = self.scores
            else:
                frame["turn"] = self.position.turn
            self.table.show(frame)

    def _read_clock(self, seat: int) -> None:
        self._used_s[seat] = self.table.used_s(seat)
        left_s = min(self._granted_s[seat], self.settings.most_s) + self._setup_s[seat] - self._used_s[seat]
        self._clocks_s[seat] = max(left_s, 0.0)

    def _prompt(self, seat: int, **parts: Any) -> Prompt:
        limit_s = self._clocks_s[seat]
        budget_s = self.settings.most_s + self._setup_s[seat]
        return Prompt(seat=seat, limit_s=limit_s, budget_s=budget_s, max_bytes=uci.MAX_OUTPUT_BYTES, **parts)

    def greet(self, seat: int) -> _Asking:
        params = self.table.params(seat)
        (answer,) = yield [
            self._prompt(
                seat,
                text=uci.GREETING,
                frame=uci.end_of_greeting,
                parse=partial(uci.read_greeting, params=params),
                check=partial(uci.check_greeting, params=params),
                choices=lambda: [Choice([], is_automatic=True)],
            )
        ]
        if isinstance(answer, Fault):
            self._forfeit(seat, answer.verdict)
            return
        self._declared[seat] = answer
        self._read_clock(seat)
        if values := uci.values_for(answer, params):
            yield from self.set_options(seat, values)

    def set_options(self, seat: int, values: dict[str, str]) -> _Asking:
        (answer,) = yield [
            Prompt(
                seat=seat,
                text=uci.options_request(values),
                frame=uci.end_of_readyok,
                parse=uci.read_readyok,
                check=uci.check_readyok,
                limit_s=_SETUP_S,
                max_bytes=uci.MAX_OUTPUT_BYTES,
            )
        ]
        if isinstance(answer, Fault):
            self._forfeit(seat, answer.verdict)
        else:
            used_s = self.table.used_s(seat)
            self._setup_s[seat] = used_s - self._used_s[seat]
            self._used_s[seat] = used_s

    def take_turn(self) -> _Asking:
        seat = self.position.turn
        settings = self.settings
        nodes = settings.black_nodes if seat and settings.black_nodes else settings.nodes
        # Never both: an engine that sees a clock may stop by it, and then its games cannot be repeated.
        limit = f"nodes {nodes}" if nodes else uci.clock_limit(self._clocks_s, settings.increment_s)
        text = uci.search_request(self.position, self._declared[seat], limit) if self.table.live else b""
        (answer,) = yield [
            self._prompt(
                seat,
                text=text,
                frame=uci.end_of_search,
                parse=uci.read_search,
                check=self._check,
                choices=self._choices,
                recall=lambda move: None,
            )
        ]
        if isinstance(answer, Fault):
            self._forfeit(seat, answer.verdict)
        else:
            self._granted_s[seat] += settings.increment_s
            before_s = self._used_s[seat]
            self._read_clock(seat)
            self.play(answer, spent_ms=round(1000 * (self._used_s[seat] - before_s)))

    def _choices(self) -> list[Choice]:
        moves = self.position.legal_moves()
        return [Choice(move, self.position.san(move), (move[:2], move[2:4])) for move in moves]

    def _check(self, move: Move) -> None:
        if not self.position.allows(move):
            fen = self.position.fen
            legal = ", ".join(self.position.legal_moves())
            raise InvalidMove(f"It played {move!r:.50} in the position {fen}. The legal moves were {legal}.")

    def play(self, move: str, **more: Any) -> None:
        position = self.position
        seat = self.position.turn
        san = position.san(move) if self.table.watched else ""
        position.play(move)
        if position.ending or len(position.moves) >= self._last_ply:
            self.scores = _lost_by(1 - seat) if position.ending == "checkmate" else _DRAW
            more["ending"] = position.ending or "max_plies"
        self._show(seat=seat, move=move, san=san, **more)

    def _forfeit(self, seat: int, verdict: str) -> None:
        is_flag_fall = verdict == "timeout"
        self.scores = _DRAW if is_flag_fall and not self.position.could_mate(1 - seat) else _lost_by(seat)
        if is_flag_fall:
            self._clocks_s[seat] = 0.0
        self._show(seat=seat, ending=verdict)


def referee(table: Table[ChessSettings]) -> Referee:
    opening = _opening_at(table)
    game = _Game(table, opening)
    for seat in (0, 1):
        if not game.scores:
            yield from game.greet(seat)
    for move in opening.moves:
        if not game.scores:
            game.play(move, opening=opening.name)
    while not game.scores:
        yield from game.take_turn()
    for seat in (0, 1):
        table.tell(seat, b"quit\n")
    return Outcome(game.scores)


def option_trial(table: Table[ChessSettings]) -> Referee:
    """Asks one engine for its options, sets those that it is given, and has it search for a moment.

    Some values fail only then, such as the path of a missing network.
    """
    greetings = []

    def list_options(output: bytes) -> Reply:
        greetings.append(output)
        return Reply(uci.own_options(output), is_move=False)

    def ask(
        text: bytes, frame: Callable[[bytes, bool], int | None], parse: Callable[[bytes], Reply]
    ) -> Prompt:
        return Prompt(
            seat=0,
            text=text,
            frame=frame,
            parse=parse,
            check=lambda answer: None,
            limit_s=_SETUP_S,
            max_bytes=uci.MAX_OUTPUT_BYTES,
        )

    (options,) = yield [ask(uci.GREETING, uci.end_of_greeting, list_options)]
    if not isinstance(options, Fault):
        declared = uci.read_greeting(greetings[0], table.params(0)).move
        values = uci.values_for(declared, table.params(0))
        if values and all(each.takes(values[each.name]) for each in options if each.name in values):
            yield [ask(uci.options_request(values), uci.end_of_readyok, uci.read_readyok)]
            limit = "nodes 1" if table.settings.nodes else uci.clock_limit([1, 1], 0)
            search = uci.search_request(ChessPosition(), declared, limit)
            yield [ask(search, uci.end_of_search, uci.read_search)]
    table.tell(0, b"quit\n")
    return Outcome([0])
