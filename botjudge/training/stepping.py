"""A match in the caller's process: the table of a real match, with the caller in every seat."""

import operator
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Self

from msgspec.structs import replace

from botjudge.training.questions import EnvQuestion, QuestionMaker, UntimedMatch, as_after_json
from games import Ask, Fault, Game, InvalidMove, Move, Prompt
from judge.errors import InputError
from judge.matches.books import Book, dealt
from judge.matches.making_inputs import has_tester
from judge.matches.replays import ranks_of
from judge.matches.values import Match
from judge.matches.verdicts import VERDICTS
from judge.text.validation import unknown
from judge.text.words import one_of
from judge.workbench.lineup import any_seed


class IllegalAnswer(InputError):
    """An answer that would be a fault in a real match."""

    def __init__(self, seat: int, reason: str) -> None:
        super().__init__(f"The answer of seat {seat} is not legal. {reason}")
        self.seat = seat

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args  # so that it can leave a trainer's worker process


class EnvTerms:
    """All that makes a match but its seed. A game folder's referee must have been allowed."""

    def __init__(self, game: Game[Any], settings: dict[str, Any], book: Book | None, seats: int) -> None:
        if seats not in game.seats:
            raise InputError(f"A match of {game.title} seats {one_of(game.seats)}, not {seats}.")
        self.blank = Match.of(game, settings, [""] * seats)
        if has_tester(self.blank):
            raise InputError(
                f"The tester of {game.title} starts each bot as a program and talks to it freely, so the game"
                " has no turns to step through. Use botjudge.play."
            )
        self.game = self.blank.played_game()
        self.book = book
        self.maker = QuestionMaker(game)


class Env:
    """A match that is played one turn at a time. `botjudge.env` makes one.

    `questions` has this turn's, with at most one for a seat. Once the match is over there are none, and
    `scores` and `ranks`, which were None, are lists by seat.
    """

    def __init__(self, terms: EnvTerms, seed: int | None) -> None:
        self.game: Game[Any] = terms.game
        self.seats: int = len(terms.blank.programs)
        self.questions: list[EnvQuestion] = []
        self.scores: list[float] | None = None
        self.ranks: list[int] | None = None
        self._asks: Sequence[Ask] = ()  # none while the referee runs, or once the match is over or closed
        self._live: UntimedMatch
        self._blank = terms.blank
        self._book = terms.book
        self._maker = terms.maker
        self._begin(seed)

    @property
    def settings(self) -> dict[str, Any]:
        """All of the game's settings."""
        return dict(as_after_json(self._blank.settings))

    def reset(self, seed: int | None = None) -> None:
        """Begins another match of this game, with a random seed unless one is given."""
        self.close()
        self._begin(seed)

    def _begin(self, seed: int | None) -> None:
        self.seed: int = any_seed() if seed is None else operator.index(seed)
        self._play_again([])
        self._unread = [b""] * self.seats  # what a program wrote beyond its last answer

    def step(self, answers: Iterable[Any]) -> None:
        """Plays one turn, with an answer for each of `questions`, in their order.

        An answer is what `think` returns. For a program it is the text that the program writes, or one of
        `legal`. A `Fault` stands for a bot that failed. An illegal answer raises `InputError`, and changes
        nothing.
        """
        asks = self._asks
        if not asks:
            raise InputError("This match is over or closed. Begin another with reset().")
        given = answers if type(answers) is list else _listed(answers)
        if len(given) != len(asks):
            raise InputError(f"This turn needs one answer for each question: {len(asks)}, not {len(given)}.")
        unread = self._unread.copy()
        moves = []
        for place, ask in enumerate(asks):
            move = given[place]
            if type(move) is Fault:
                moves.append(_checked_fault(move))
                continue
            try:
                if isinstance(ask, Prompt):
                    move = _move_of_program(ask, move, unread)
                elif type(move) is not int:
                    move = _as_move(move)
                ask.check(move)
            except InvalidMove as error:
                raise IllegalAnswer(ask.seat, str(error)) from None
            moves.append(move)
        self._asks = ()  # so that a referee that fails leaves the match closed
        following = self._live.advance(moves)
        if self._live.rejections:
            self._take_back_if_rejected(asks, moves)
        self._turns.append(moves)
        self._unread = unread
        self._ask(following)

    def copy(self) -> Self:
        """An independent match in the same position. It is played again from its start to get there."""
        if self.game.has_hidden_information:
            raise InputError(
                f"A position of {self.game.title} cannot be copied, since a search in the copy would see what"
                " is hidden from a bot, such as the cards of another seat."
            )
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._play_again(self._turns)
        return twin

    def close(self) -> None:
        """Ends a game folder's referee now. Otherwise it ends with the match, or with this object."""
        self._asks = ()
        self.questions = []
        self._live.close()

    def _play_again(self, turns: Sequence[list[Any]]) -> None:
        """Begins the match at a new table, and gives its referee the moves of these turns."""
        self.scores = None
        self.ranks = None
        match = dealt(self._book, replace(self._blank, seed=self.seed))
        self._turns = list(turns)
        self._asks = ()
        self._live = live = UntimedMatch(match, self.game)
        if self._blank.referee:
            weakref.finalize(self, _close_if_alive, weakref.ref(live))
        asks = live.advance()
        for moves in turns:
            for ask in asks:
                live.told[ask.seat] = b""
            if self._blank.referee:  # a scorer keeps its verdict from the check
                _check_again(asks, moves)
            asks = live.advance(moves)
        live.rejections.clear()
        self._ask(asks)

    def _take_back_if_rejected(self, asks: Sequence[Ask], moves: list[Any]) -> None:
        """A referee program says only afterwards that a move was illegal, and cannot go back by itself."""
        live = self._live
        for ask, move in zip(asks, moves, strict=True):
            if ask.seat in live.rejections and not isinstance(move, Fault):
                live.close()
                self._play_again(self._turns)
                raise IllegalAnswer(ask.seat, live.rejections[ask.seat])
        live.rejections.clear()

    def _ask(self, asks: Sequence[Ask]) -> None:
        live = self._live
        self._asks = asks
        self.questions = [self._maker.question(ask, live) for ask in asks]
        if live.outcome:
            self.scores = list(live.outcome.scores)
            self.ranks = list(ranks_of(live.outcome))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{self.game.name} on seed {self.seed}, after turn {len(self._turns)}>"


def _close_if_alive(reference: "weakref.ref[UntimedMatch]") -> None:
    if live := reference():
        live.close()


def _check_again(asks: Sequence[Ask], moves: list[Any]) -> None:
    for ask, move in zip(asks, moves, strict=True):
        if not isinstance(move, Fault):
            ask.check(move)


def _listed(answers: Iterable[Any]) -> list[Any]:
    if isinstance(answers, str | bytes | dict) or not isinstance(answers, Iterable):
        raise InputError(f"Give a list with one answer for each question, not {answers!r:.80}.")
    return list(answers)


def _checked_fault(fault: Fault) -> Fault:
    if fault.verdict not in VERDICTS:
        raise unknown("verdict", fault.verdict, VERDICTS)
    return fault


def _as_move(answer: Any) -> Move:
    try:
        return as_after_json(answer)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InvalidMove(f"{answer!r:.80} cannot be written as JSON: {error}.") from error


def _move_of_program(prompt: Prompt, answer: Any, unread: list[bytes]) -> Move:
    if not isinstance(answer, bytes):
        answer = _as_move(answer)
        listed = [each.move for each in prompt.choices()] if prompt.choices else []
        if listed and (answer in listed or not isinstance(answer, str)):
            return answer  # it is a move already, which the prompt's check will try
        if not isinstance(answer, str):
            raise InvalidMove(f"A program answers with text, and {answer!r:.80} is none.")
        answer = answer.encode()
    is_whole_line = answer.endswith(b"\n") or (not answer and unread[prompt.seat])
    output = unread[prompt.seat] + (answer if is_whole_line else answer + b"\n")
    length = prompt.frame(output, True)
    if length is None:
        text = output.decode(errors="replace")
        raise InvalidMove(f"{text!r:.200} is neither a whole answer of a program, nor a listed move.")
    if length > prompt.max_bytes:
        raise InvalidMove(f"It is too long: the limit is {prompt.max_bytes:,} bytes.")
    reply = prompt.parse(output[:length])
    if reply.complaint:
        raise InvalidMove(reply.complaint)
    unread[prompt.seat] = output[length:]
    return reply.move
