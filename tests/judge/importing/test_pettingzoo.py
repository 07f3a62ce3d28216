"""`judge new-game --from pettingzoo:FAMILY/ENV`, on the real package."""

import base64
import io
import json
import subprocess
import sys
import tomllib

import msgspec
import pytest
from PIL import Image

from judge import importing
from judge.errors import InputError, RefereeFault
from judge.importing.game_draft import GameDraft
from judge.importing.pettingzoo import packages
from judge.matches import replays
from judge.matches.folders.bundles import read_path
from judge.matches.folders.game import game_of
from judge.plugins import conformance
from tests.support import play, verdicts

# PettingZoo's own loop, with none of our code. It prints the rewards and the cards that each seat is dealt.
OWN_LOOP = """
import json, sys, pettingzoo
name, seed, arguments, moves = json.load(sys.stdin)
env = pettingzoo.make("aec", name, **arguments)
env.reset(seed=seed)
players = env.unwrapped.env.game.players if "holdem" in name else []
totals = dict.fromkeys(env.agents, 0)
for agent in env.agent_iter():
    _, reward, is_terminated, is_truncated, _ = env.last()
    totals[agent] += float(reward)
    env.step(None if is_terminated or is_truncated else moves.pop(0))
assert not moves
print(json.dumps([list(totals.values()), [[card.get_index() for card in each.hand] for each in players]]))
"""


class Zoo:
    """Games that are each made once. One download of the packages serves them all."""

    def __init__(self, folder, workshop):
        self.folder = folder
        self._workshop = workshop
        self._games = {}
        self._libraries = folder / "poker" / "libraries"
        importing.write_game("poker", folder / "poker", "pettingzoo:classic/texas_holdem_v4", print)

    def bring(self, name, what):
        def link(draft, libraries, entry):
            subprocess.run(["cp", "-al", self._libraries, libraries], check=True)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(packages, "install_game", link)
            importing.write_game(name, self.folder / name, f"pettingzoo:{what}", print)

    def game(self, name):
        if name not in self._games:
            if not (self.folder / name).exists():
                self.bring(name, f"classic/{name}")
            self._games[name] = game_of(read_path(self.folder / name), self._workshop.site.root)
            self._workshop.keep(self._games[name].rules)
        return self._games[name].allow(self._workshop)

    def own_result(self, name, result, **arguments):
        replay = replays.unpack(result.replay)
        asked = json.dumps([f"classic/{name}", replay.match.seed, arguments, replay.moves])
        command = [sys.executable, "-B", "-c", OWN_LOOP]
        printed = subprocess.check_output(command, input=asked, text=True, cwd=self._libraries)
        scores, hands = json.loads(printed.splitlines()[-1])
        return tuple(scores), hands


@pytest.fixture(scope="module")
def zoo(tmp_path_factory, workshop):
    return Zoo(tmp_path_factory.mktemp("zoo"), workshop)


def bot(answer):
    return "bot.py", f"def think(observation, actions, reward, seat):\n    return {answer}"


def frames_of(result, viewpoint="all"):
    return replays.watch(replays.unpack(result.replay), viewpoint).frames


def test_connect_four_has_the_packages_scores_and_pictures(zoo, arena):
    result = play(arena, zoo.game("connect_four"), "house:random", "house:random", seed=3)
    assert result.scores == zoo.own_result("connect_four", result)[0]
    assert sorted(result.scores) == [-1, 1]
    frames = frames_of(result)
    assert len(frames) == len(replays.unpack(result.replay).moves) + 1
    pictures = [base64.b64decode(frame["drawing"]["base64"]) for frame in frames]
    assert len(set(pictures)) == len(frames)
    assert Image.open(io.BytesIO(pictures[-1]), formats=["PNG"]).width > 400


def test_the_folder_has_the_documentation_and_the_licence_but_no_numpy(zoo, arena):
    game = zoo.game("connect_four")
    assert game.title == "Connect Four" and game.seats_people
    assert "## Observation Space" in game.rule_page()
    assert "{figure}" not in game.rule_page() and "Version History" not in game.rule_page()
    assert "MIT" in (zoo.folder / "connect_four" / "LICENSE").read_text()
    assert not list((zoo.folder / "poker" / "libraries").glob("numpy*"))
    bench = conformance.SamplePlayer(game, arena)
    conformance.is_declared_in_full(bench)
    conformance.has_bounded_and_described_settings(bench)
    conformance.plays_the_same_match_on_the_same_seed(bench)


def test_a_move_against_the_mask_scores_as_in_the_package(zoo, arena):
    result = play(arena, zoo.game("connect_four"), bot(0), bot(0), pictures_mb=0)
    assert result.scores == zoo.own_result("connect_four", result)[0] == (-1, 0)
    assert "The legal actions are [1, 2, 3, 4, 5, 6]" in result.seats[0].faults[0].detail
    assert not any("drawing" in frame for frame in frames_of(result))


@pytest.mark.parametrize(
    ("answer", "verdict"), [("True", "invalid_move"), ("[1]", "invalid_move"), ("1 / 0", "crash")]
)
def test_a_bot_that_fails_loses(zoo, arena, answer, verdict):
    result = play(arena, zoo.game("connect_four"), "house:random", bot(answer), pictures_mb=0)
    assert (result.scores, verdicts(result, 0), verdicts(result, 1)) == ((0, -1), [], [verdict])


def test_pictures_thin_out_to_fit_and_the_end_is_still_drawn(zoo, arena):
    result = play(
        arena, zoo.game("connect_four"), "house:random", "house:random", episodes=4, pictures_mb=0.05
    )
    frames = frames_of(result)
    sizes = [len(frame["drawing"]["base64"]) for frame in frames if "drawing" in frame]
    assert 5 < len(sizes) < len(frames) / 2 and "drawing" in frames[-1]
    assert sum(sizes[:-2]) < 0.05 * 2**20
    assert sum(frame["caption"].endswith("starts.") for frame in frames) == 4


def test_arguments_are_settings_and_rewards_add_up_without_a_mask(zoo, arena):
    game = zoo.game("rps")
    result = play(arena, game, bot("actions[-1]"), "house:random", num_actions=5, max_cycles=9, pictures_mb=0)
    assert result.scores == zoo.own_result("rps", result, num_actions=5, max_cycles=9)[0]
    assert replays.unpack(result.replay).moves[::2] == [4] * 9
    # A person in the second seat must not see the first seat's move before they choose.
    assert [frame["caption"].count("plays") for frame in frames_of(result)] == [0] + [2] * 9
    with pytest.raises(RefereeFault, match=r"PettingZoo refuses these settings: .*odd"):
        play(arena, game, bot(0), bot(0), num_actions=4)


def test_a_bot_that_fails_while_it_leads_still_ranks_last(zoo, arena):
    leader = bot("1 if observation == 3 else None")  # 3 is the first round, and paper beats rock
    result = play(arena, zoo.game("rps"), leader, bot(0), pictures_mb=0)
    assert (result.scores, result.ranks) == ((-2, -1), (2, 1))


def test_poker_has_the_packages_scores_and_no_seat_sees_anothers_cards(zoo, arena):
    game = zoo.game("poker")
    caller = bot("0 if 0 in actions else 3")
    result = play(arena, game, caller, caller, caller, seed=2**51 + 1)
    scores, hands = zoo.own_result("texas_holdem", result, num_players=3)
    assert result.scores == scores and any(scores)
    assert game.has_hidden_information and all("drawing" in frame for frame in frames_of(result))
    for viewpoint in (0, 1, 2, "public"):
        seen = msgspec.json.encode(frames_of(result, viewpoint)).decode()
        assert "drawing" not in seen and "(Call)" in seen
        shown = [[card in seen for card in hand] for hand in hands]
        assert shown == [[seat == viewpoint] * 2 for seat in range(3)]
    manifest = tomllib.loads((zoo.folder / "poker" / "game.toml").read_text())
    assert manifest["seats"] == [2, 6] and "num_players" not in manifest["settings"]
    assert [stage["rank_by"] for stage in game.stages] == ["score"]


@pytest.mark.parametrize(
    ("what", "words"),
    [
        ("atari/pong_v3", "need ROMs"),
        ("butterfly/pistonball_v6", "observations are pictures"),
        ("sisl/multiwalker", "actions are real numbers"),
        ("connect_four", "Use one of: classic/chess, classic/connect_four"),
        ("classic/connect_four_v1", "has classic/connect_four_v3, and no version 1"),
    ],
)
def test_what_cannot_be_played_is_refused(zoo, what, words):
    with pytest.raises(InputError, match=words):
        zoo.bring("refused", what)
    assert not (zoo.folder / "refused").exists()


def test_a_source_with_another_digest_is_not_built(tmp_path):
    with pytest.raises(InputError, match=r"(?i)hashes"):
        GameDraft("poker", tmp_path, print).build_python(tmp_path / "libraries", "rlcard==1.2.0", "0" * 64)
    assert not (tmp_path / "libraries" / "rlcard").exists()
