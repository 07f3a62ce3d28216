"""Whether a match has secrets: its game declares so, or it has a view that differs from its frame."""

from typing import Any

from games import UnknownGame, load_game
from games.registry import is_built_in
from judge.errors import InputError, TooMany
from judge.matches import isolation
from judge.matches.frames import Views, hides_something
from judge.matches.replays import Replay, Replayer

_MAX_REMEMBERED = 10_000
_by_checksum: dict[str, bool] = {}


def has_secrets(replay: Replay) -> bool:
    """Whether a replay has secrets.

    True also if its game cannot be asked, since a secret that is given away cannot be taken back.
    """
    if replay.shown:
        seats = len(replay.match.programs)
        return replay.shown.has_hidden_information or any(
            hides_something(frame.whole, frame.view_of, seats) for frame in replay.shown.frames if frame.views
        )
    try:
        game = load_game(replay.match.game)
    except UnknownGame:
        return True
    if game.has_hidden_information or is_built_in(game):  # the tests hold ours to what they declare
        return game.has_hidden_information
    return _plug_in_has_secrets(replay)


def _plug_in_has_secrets(replay: Replay) -> bool:
    found = _by_checksum.get(replay.checksum)
    if found is None:
        try:
            found = isolation.call(replay.match.game, _shows_secrets, replay)
        except TooMany:
            raise
        except InputError:
            return True
        if len(_by_checksum) >= _MAX_REMEMBERED:
            _by_checksum.clear()
        _by_checksum[replay.checksum] = found
    return found


class _SecretFinder(Replayer):
    has_found_one = False

    def show(self, frame: Any, views: Views = None) -> None:
        self.has_found_one = self.has_found_one or hides_something(frame, views, self.seats)


def _shows_secrets(replay: Replay) -> bool:
    finder = _SecretFinder(replay, watched=True)
    finder.play_out()
    return finder.has_found_one
