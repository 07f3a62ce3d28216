"""The bots' turns in games against people."""

from collections.abc import Hashable

from judge.contests.boards import audiences
from judge.scheduler.kind import Kind, Offer
from judge.store import practice
from judge.store.practice import PersonGame
from judge.work.tasks import Advance, Advanced


class Turns(Kind[PersonGame]):
    title = "games against people"

    def places(self) -> int:
        return 1 if self.load.has_boards_to_play else self.load.executor.jobs

    def wanted(self) -> list[Offer[PersonGame]]:
        # Anyone can start an exhibition against a slow bot, so the games of contests go first.
        games = sorted(practice.thinking_games(self.db), key=lambda game: game.contest_id is None)
        return [Offer(self, game, "urgent", game.contest_id) for game in games]

    def pieces(self, game: PersonGame) -> list[Hashable]:
        return [game.id]

    def task_for(self, game: PersonGame) -> Advance:
        so_far, _ = practice.game_content(self.db, game.id)
        return Advance(game.match, audiences.of_person_game(game.key), game.seat, so_far, game.given)

    def take_in(self, game: PersonGame, result: Advanced) -> None:
        practice.put_game_content(self.db, game.id, result.so_far, result.view)

    def give_up(self, game: PersonGame, reason: str) -> None:
        practice.change_game(self.db, game.id, state="failed")
