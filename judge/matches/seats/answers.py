"""One-player cases answered by files instead of by a program. Nothing of the entrant's is run."""

from functools import cache
from typing import Any

from games import Game, InvalidMove, Prompt, load_game
from judge.matches import isolation
from judge.matches.game_record import fitted_settings
from judge.matches.live_match import LiveMatch
from judge.matches.seats.programs import judged_output
from judge.matches.values import Match
from judge.matches.verdicts import UNANSWERED
from submissions import Source

ANSWERS = "answer files"
"""In place of a language. Such a source has a file per case, named by its seed."""


class AnswerFileSeat:
    charged_s = 0.0

    def __init__(self, live: LiveMatch, index: int, source: Source) -> None:
        self._live = live
        self._index = index
        self._answer = source.files.get(str(live.seed))

    def answer(self, ask: Any) -> Any:
        report = self._live.reports[self._index]
        report.moves += 1
        if self._answer is None:
            return self._live.fault(
                self._index, report.moves, UNANSWERED, "No valid answer has been uploaded."
            )
        return judged_output(self._live, ask, self._answer)

    def finish(self) -> float:
        return 0.0


def _begin(name: str, settings: dict[str, Any], seed: int) -> tuple[LiveMatch, Prompt]:
    game = load_game(name)
    live = LiveMatch(Match.of(game, fitted_settings(game, settings), ("",), seed), lambda seat: 0.0, None)
    (prompt,) = live.advance()
    assert isinstance(prompt, Prompt)
    return live, prompt


def takes_answer_files(game: Game[Any]) -> bool:
    """Whether files can answer a game, which needs a whole case to be one question."""
    return game.style == "program" and not game.digest and 1 in game.seats and _asks_once(game.name)


@cache
def _asks_once(name: str) -> bool:
    return isolation.call(_helper_for(name), _is_whole_run, name)


def _is_whole_run(name: str) -> bool:
    return _begin(name, {}, 1)[1].whole_run


def score_answer(game: Game[Any], settings: dict[str, Any], seed: int, answer: bytes) -> float:
    """An answer's score. Raises `InvalidMove`, with the reason."""
    return isolation.call(_helper_for(game.name), _score_answer, game.name, settings, seed, answer)


def _score_answer(name: str, settings: dict[str, Any], seed: int, answer: bytes) -> float:
    live, prompt = _begin(name, settings, seed)
    if len(answer) > prompt.max_bytes:
        raise InvalidMove(f"It is too long: the limit is {prompt.max_bytes:,} bytes.")
    move = prompt.parse(answer).move
    prompt.check(move)
    live.advance([move])
    assert live.outcome
    return live.outcome.scores[0]


def _helper_for(game: str) -> str:
    """The name of the helper process that scores a game's answers.

    Replays have another helper, since an upload at the deadline must not wait for them.
    """
    return f"{game} answers"
