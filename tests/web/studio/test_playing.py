"""A person's games against bots, which run in the real sandbox."""

import json
import re
from itertools import pairwise
from random import Random

import pytest

from games import load_game
from judge.matches.person import GameSoFar
from judge.practice import playing
from judge.store import practice
from tests.games.guided.open_deal import OPEN_DEAL
from tests.support import judge
from tests.world import always
from web.core.security import limiter

JSON = {"Accept": "application/json"}


class Seat:
    def __init__(self, visitor, venue="/contests/cup", **fields):
        self.visitor, self.world = visitor, visitor.world
        self.path = visitor.do(f"{venue}/play", **fields).location

    def state(self):
        self.world.settle()
        return self.visitor.get(self.path, headers=JSON).json

    def move(self, label):
        state = self.state()
        self.visitor.do(
            self.path, step=state["step"], choice=[each["label"] for each in state["choices"]].index(label)
        )
        return self.state()

    def play_out(self, most=400):
        """With random moves. Returns every state."""
        states, random = [self.state()], Random(1)
        while states[-1]["state"] == "waiting" and len(states) <= most:
            limiter.reset()
            self.visitor.do(
                self.path, step=states[-1]["step"], choice=random.randrange(len(states[-1]["choices"]))
            )
            states.append(self.state())
        return states

    def record(self) -> GameSoFar:
        return practice.game_content(
            self.world.db, practice.game_by_key(self.world.db, self.path.rpartition("/")[2]).id
        )[0]


@pytest.mark.parametrize(
    ("game", "settings", "most"),
    [
        ("duragonball", {"rounds": 1}, 400),
        ("reversi", {"size": 6}, 400),
        ("chess", {}, 5),
        ("monopoly", {}, 12),
        ("openspiel.tic_tac_toe", {}, 400),
        ("openspiel.matrix_rps", {}, 400),
        ("openspiel.backgammon", {}, 4),
    ],
)
def test_a_person_plays_a_house_bot_and_it_counts_for_nothing(world, game, settings, most):
    world.add_contest(game=game, settings=settings, publish="live")
    seat = Seat(world.person("ann"), seat=2)
    states = seat.play_out(most)
    assert states[-1]["state"] == ("over" if most == 400 else "waiting")
    assert bool(states[-1]["outcome"]) == (most == 400) and len(states) > 1
    assert seat.record().faults == {}
    for before, after in pairwise(states):
        frames = before["replay"]["frames"]
        assert after["replay"]["frames"][: len(frames)] == frames
    assert (world.count_results(), world.standings(), world.executor.in_flight) == (0, [], [])


def test_a_game_from_a_folder_is_played_by_its_listed_choices(world, tmp_path):
    judge("new-game", "dice", "--language", "python", cwd=tmp_path)
    (tmp_path / "cup.toml").write_text('slug = "cup"\ngame = "./dice"\nopens = 2020-01-01T00:00:00')
    judge("contest", "add", tmp_path / "cup.toml", "--data", world.folder)
    *decisions, end = Seat(world.person("ann")).play_out()
    assert end["outcome"].startswith("You ")
    assert decisions and all("the pot is" in each["replay"]["frames"][-1]["caption"] for each in decisions)


def test_a_game_that_lists_no_moves_is_not_offered(world):
    world.add_contest(game="snake")
    assert world.person("ann").get("/contests/cup/play").status_code == 404
    assert "Play it yourself" not in world.person("ann").text("/contests/cup")


def test_a_person_sees_only_their_own_card(world):
    world.add_contest(game="openspiel.kuhn_poker", settings={"games": 2})
    for visitor in (world.person("ann"), world.organizer):
        seat = Seat(visitor, seat=1)
        seen, seed = (
            json.dumps(seat.play_out()),
            world.db.value("SELECT match ->> 'seed' FROM person_games ORDER BY id DESC"),
        )
        assert "caption" in seen and not re.search(OPEN_DEAL, seen) and str(seed) not in seen


def test_a_move_counts_once_and_a_game_outlasts_a_restart(world):
    world.add_contest()
    seat = Seat(ann := world.person("ann"))
    seat.state()
    for choice in (0, 1):
        ann.do(seat.path, step=0, choice=choice)
    world.restart()
    assert (seat.state()["step"], len(seat.record().moves)) == (1, 2)
    assert ann.post(seat.path, step=1, choice=3).status_code == 400
    assert world.person("bob").get(seat.path).status_code == 404
    assert "Under way" in ann.text("/contests/cup/play")


def test_a_stateful_bot_remembers_between_the_persons_moves(world):
    world.add_contest(settings={"stateful": True})
    bot = "calls = []\ndef think(*a):\n    calls.append(1)\n    return 'attack' if len(calls) == 3 else 'charge'"
    version = (ann := world.person("ann")).submit(("bot.py", bot.encode()))
    world.settle()
    seat = Seat(ann, against=f"version:{version}", seat=1)
    for _ in range(4):
        seat.move("block")
    assert seat.record().moves[1::2] == ["charge", "charge", "attack", "charge"]
    assert world.person("bob").post("/contests/cup/play", against=f"version:{version}").status_code == 400


def test_visitors_play_the_winner_only_once_it_is_known_and_never_read_its_errors(world):
    world.add_contest(play_winner=True, stages=[{"format": "league"}])
    world.enter(
        ann='function think(hp, mp, a, b, h) { return h[0]?.[1] === "block" ? PRIVATE : "attack"; }',
        bob=always("charge"),
    )
    assert world.stranger.post("/contests/cup/play").status_code == 403
    world.close()
    assert world.stranger.post("/contests/cup/play", against=playing.WINNER).status_code == 403
    world.organizer.do("/contests/cup/desk/stages/0/reveal")
    assert "Play against the winner" in world.stranger.text("/contests/cup")
    faults = []
    for visitor in (world.stranger, world.person("ann")):
        seat = Seat(visitor, against=playing.WINNER, seat=1)
        assert seat.move("block")["replay"]["names"][1] == "ann"
        faults.append(seat.move("block")["fault"])
    assert faults[0] == "The bot failed: crashed." and "PRIVATE" in faults[1]


def test_new_games_are_limited_and_idle_ones_are_dropped(world):
    world.add_contest()
    ann = world.person("ann")
    first = Seat(ann)
    statuses = [ann.post("/contests/cup/play").status_code for _ in range(playing.PER_HOUR)]
    assert statuses == [302] * (playing.PER_HOUR - 1) + [429]
    world.now += (playing.KEPT_DAYS + 1) * 86_400
    Seat(ann)
    assert ann.get(first.path).status_code == 404


@pytest.mark.parametrize(("seat", "most_discs"), [(1, 3), (2, 13)])
def test_anyone_plays_the_solver_on_a_site_without_a_contest(world, seat, most_discs):
    game = Seat(world.stranger, "/games/reversi", against="the solver on 4×4", seat=seat)
    states = game.play_out()
    assert states[-1]["state"] == "over" and game.record().faults == {}
    assert states[-1]["replay"]["scores"][seat - 1] <= most_discs
    notes = [each["note"] for each in states if each["note"]]
    assert notes and all("is proven best" in note for note in notes)


def test_an_exhibition_is_found_only_at_its_own_address_and_by_its_own_person(world):
    world.add_contest(game="reversi", settings={"size": 4})
    ann = world.person("ann")
    exhibition, in_contest = Seat(ann, "/games/reversi").path, Seat(ann).path
    assert ann.get(exhibition.replace("/games/reversi", "/contests/cup")).status_code == 404
    assert ann.get(in_contest.replace("/contests/cup", "/games/reversi")).status_code == 404
    assert world.person("bob").get(exhibition).status_code == 404
    listed = ann.get("/games/reversi/play").text
    assert exhibition in listed and in_contest not in listed
    for name in ("duragonball", "nothing"):
        assert ann.get(f"/games/{name}/play").status_code == 404
    assert ann.post("/games/reversi/play", against="greedy").status_code == 400


def test_a_browser_remembers_the_latest_games_of_a_visitor_without_an_account(world):
    oldest, *paths = [Seat(world.stranger, "/games/reversi").path for _ in range(11)]
    for page in ("/games/reversi/play", "/labs/reversi"):
        listed = world.stranger.get(page)
        assert all(path in listed.text for path in paths) and oldest not in listed.text
        assert "no-store" in listed.headers["Cache-Control"]
        assert "Your games" not in world.app.test_client().get(page).text
    world.now += (playing.KEPT_DAYS + 1) * 86_400
    Seat(world.person("ann"), "/games/reversi")  # which drops the idle games
    assert "Your games" not in world.stranger.text("/games/reversi/play")


def test_visitors_leave_room_for_the_games_of_contests(world, monkeypatch):
    monkeypatch.setattr(playing, "MAX_THINKING_FOR_EXHIBITIONS", 1)
    world.add_contest()
    assert [world.stranger.post("/games/reversi/play").status_code for _ in range(2)] == [302, 429]
    assert world.person("ann").post("/contests/cup/play").status_code == 302


def test_in_a_contest_a_bots_notes_are_not_shown(world):
    world.add_contest(game="reversi", settings={"size": 4, "opening": 0})
    game = Seat(world.person("ann"), against="search", seat=2)
    assert game.state()["note"] == ""
    stored = practice.game_by_key(world.db, game.path.rpartition("/")[2])
    assert practice.game_content(world.db, stored.id)[1].note


def test_a_game_says_that_it_is_paused_while_its_contest_is(world, monkeypatch):
    world.add_contest()
    game = Seat(world.person("ann"))
    with monkeypatch.context() as upgraded:
        upgraded.setitem(vars(load_game("duragonball")), "rules_version", 99)
        world.restart()
        paused = game.state()
    world.restart()
    resumed = game.state()
    assert (paused["state"], paused["is_paused"]) == ("thinking", True)
    assert (resumed["state"], resumed["is_paused"]) == ("waiting", False)
