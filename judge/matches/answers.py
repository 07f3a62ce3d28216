"""One-player cases answered by files instead of by a program. Nothing of the entrant's is run."""

from typing import Any

import msgspec

from games import Game, InvalidMove, Prompt
from judge.matches.live_match import LiveMatch
from judge.matches.values import Match

ANSWERS = "answer files"
"""In place of a language. Such a source has a file per case, named by its seed."""


def _begin(game: Game[Any], settings: dict[str, Any], seed: int) -> tuple[LiveMatch, Prompt]:
    live = LiveMatch(Match.of(game, settings, ("",), seed), lambda seat: 0.0, None)
    (prompt,) = live.advance()
    assert isinstance(prompt, Prompt)
    return live, prompt


def takes_answer_files(game: Game[Any]) -> bool:
    """Whether files can answer a game, which needs a whole case to be one question."""
    defaults = msgspec.to_builtins(game.settings())
    return game.style == "program" and 1 in game.seats and _begin(game, defaults, 1)[1].whole_run


def case_text(game: Game[Any], settings: dict[str, Any], seed: int) -> bytes:
    live, prompt = _begin(game, settings, seed)
    return live.told[0] + prompt.text


def score_answer(game: Game[Any], settings: dict[str, Any], seed: int, answer: bytes) -> float:
    """Raises `InvalidMove`, with the reason."""
    live, prompt = _begin(game, settings, seed)
    if len(answer) > prompt.max_bytes:
        raise InvalidMove(f"It is too long: the limit is {prompt.max_bytes:,} bytes.")
    move = prompt.parse(answer).move
    prompt.check(move)
    live.advance([move])
    assert live.outcome
    return live.outcome.scores[0]
