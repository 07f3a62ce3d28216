"""`botjudge.env`."""

import copy
import gc
import json
import pickle
import re
import zlib
from random import Random

import numpy as np
import psutil
import pytest

import botjudge
from botjudge import Fault, InputError
from judge.plugins import scaffold
from tests.games.folders import private_games
from tests.games.folders.support import game_with
from tests.games.test_testers import folder_of
from tests.support import OWN_GAMES

FOUR = "openspiel.connect_four"
SHORT = {
    "chess": {"max_plies": 20},
    "duragonball": {"rounds": 3},
    "monopoly": {"deals": 1, "max_rounds": 20},
    "paperio": {"ticks": 200, "bonus_one_in": 20},
    "reversi": {"size": 6},
    "snake": {},
    FOUR: {"games": 2},
    "openspiel.goofspiel": {},
    "openspiel.leduc_poker": {"games": 5},
    "openspiel.pig": {"parameters": {"winscore": 20}},
}
# A replay has the move. These are the texts of programs, some of whose moves the game does not list.
AS_WRITTEN = {
    "chess": lambda move: f"info depth 1\nbestmove {move}" if isinstance(move, str) else move,
    "paperio": lambda move: json.dumps({"command": move}),
    "reversi": lambda move: f"= {move or ''}\n\n",
    "snake": lambda moves: "\n".join([str(len(moves)), *moves]),
}
CLOCKS = re.compile(r'(time_left(?:": | black | white )|[wb]time )\d+')


def without_clocks(given):
    return CLOCKS.sub(r"\1", given) if isinstance(given, str) else given


def check_against(match, env, as_written=lambda move: move):
    decisions = iter(match.replay.decisions)
    while env.scores is None:
        recorded = [next(decisions) for _ in env.questions]
        assert [(each.seat, without_clocks(each.input)) for each in env.questions] == [
            (each.seat, without_clocks(each.input)) for each in recorded
        ]
        env.step([Fault(each.fault) if each.fault else as_written(each.answer) for each in recorded])
    assert list(decisions) == env.questions == []
    assert list(zip(env.scores, env.ranks, strict=True)) == [(each.score, each.rank) for each in match.seats]


def spoil(value):
    if isinstance(value, list | dict):
        for each in list(value.values() if isinstance(value, dict) else value):
            spoil(each)
        value.clear()


def play_on(env, seed):
    """Plays at random to the end, and returns all questions."""
    chance, asked = Random(seed), []
    while env.scores is None:
        asked += env.questions
        env.step([chance.choice(each.legal) for each in env.questions])
    return asked


@pytest.mark.parametrize("game", sorted({*OWN_GAMES, *SHORT}))
def test_it_is_the_match_that_play_plays(game):
    env = botjudge.env(game, 5, SHORT[game], seats=2 if game == "paperio" else None)
    match = botjudge.play(game, ["house:random"] * env.seats, 5, SHORT[game])
    check_against(match, env, AS_WRITTEN.get(game, lambda move: move))


@pytest.mark.parametrize(
    ("game", "move"), [("duragonball", '["charge", "attack"][args[1] > 0]'), (FOUR, 'args[0]["actions"][-1]')]
)
def test_inputs_are_what_a_real_bot_gets(tmp_path, game, move):
    source = f"def think(*args):\n    print(repr(list(args)))\n    return {move}\n"
    if game == "duragonball":  # whose bots must name their arguments to be given the histories
        source = source.replace("*args):", "a, b, c, d, e, f):\n    args = a, b, c, d, e, f")
    source = source.replace("repr(list(args))", "sum(at * ord(x) for at, x in enumerate(repr(list(args))))")
    (tmp_path / "bot.py").write_text(source)
    settings = {"rounds": 2} if game == "duragonball" else {"games": 2}
    match = botjudge.play(game, [tmp_path / "bot.py"] * 2, 3, settings)
    env, sums = botjudge.env(game, 3, settings), [[], []]
    while env.scores is None:
        for each in env.questions:
            sums[each.seat].append(str(sum(at * ord(x) for at, x in enumerate(repr(each.input)))))
        env.step([eval(move, {"args": each.input}) for each in env.questions])
    assert sums == [seat.log.split() for seat in match.seats] and len(sums[0]) > 5


def test_an_opening_is_dealt_from_the_book_as_in_a_match(tmp_path):
    (book := tmp_path / "book.pgn").write_text("1. e4 e5 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n")
    settings = {"book": book, "max_plies": 10}
    env = botjudge.env("chess", 1, settings)
    openings = set()
    for seed in (1, 2):
        env.reset(seed)
        match = botjudge.play("chess", ["house:random"] * 2, seed, settings)
        check_against(match, env)
        openings.add(match.replay.decisions[2].input.partition("\n")[0])
    assert len(openings) == 2


@pytest.mark.parametrize("game", ["duragonball", "monopoly", "reversi", FOUR])
def test_a_kept_question_does_not_change_and_a_changed_one_changes_nothing(game):
    kept = play_on(botjudge.env(game, 2, SHORT[game]), 1)
    env, chance, seen = botjudge.env(game, 2, SHORT[game]), Random(1), []
    while env.scores is None:
        seen += [copy.deepcopy((each.input, each.legal)) for each in env.questions]
        answers = [chance.choice(each.legal) for each in env.questions]
        for each in env.questions:
            spoil([each.input, each.legal])
        env.step(answers)
        answers.clear()
    assert [(each.input, each.legal) for each in kept] == seen


def test_every_openspiel_game_gives_plain_json_that_it_never_uses_again():
    for game in filter(lambda name: name.startswith("openspiel."), botjudge.game_names()):
        spoiled, untouched = (botjudge.env(game, 2, {"games": 2}) for _ in range(2))
        chance = Random(1)
        for _ in range(70):
            assert spoiled.questions == untouched.questions, game
            if spoiled.scores is not None:
                break
            answers = [chance.choice(each.legal) for each in spoiled.questions]
            for each in spoiled.questions:
                assert each.input == json.loads(json.dumps(each.input)), game
                spoil(each.input)
            spoiled.step(answers)
            untouched.step(answers)


def test_a_question_outlives_its_match_and_can_be_sent_to_another_process():
    env = botjudge.env(FOUR, 1)
    asked = []
    for column in (0, 1, 2):
        asked += env.questions
        env.step([column])
    asked += env.questions
    env.reset(2)
    histories = [pickle.loads(pickle.dumps(asked[turn])).input[0]["history"] for turn in (1, 0, 3, 2)]
    assert histories == [[0], [], [0, 1, 2], [0, 1]]


@pytest.mark.parametrize(
    ("game", "answers", "words"),
    [
        (FOUR, [7], "seat 0 is not legal.*one of the turn's actions"),
        (FOUR, [True], "not legal"),
        (FOUR, [object()], "JSON"),
        (FOUR, [], "one answer for each question: 1, not 0"),
        (FOUR, 3, "Give a list"),
        (FOUR, [Fault("bored")], "verdict"),
        ("duragonball", ["charge", "dance"], "seat 1 is not legal"),
        ("duragonball", "charge", "Give a list"),
        ("reversi", ["? no"], "refused"),
        ("chess", ["uciok"], "neither a whole answer"),
        ("chess", [5], "not answered with a move"),
        ("snake", [5], "answers with text"),
        ("paperio", ["{}", "up"], "seat 1.*not JSON"),
        ("paperio", ["{}", " " * 70_000], "too long"),
        ("snake", ["1\nX"], "not legal"),
    ],
)
def test_an_illegal_answer_is_named_and_changes_nothing(game, answers, words):
    seats = 2 if game == "paperio" else None
    env, untouched = (botjudge.env(game, 1, seats=seats) for _ in range(2))
    with pytest.raises(InputError, match=words):
        env.step(answers)
    good = {"paperio": ['{"command": "up"}'] * 2, "snake": ["0"]}.get(game)
    for each in (env, untouched):
        each.step(good or [question.legal[0] for question in each.questions])
    assert (env.questions, env.scores) == (untouched.questions, untouched.scores)


def test_numpys_values_are_answers_and_a_fault_costs_what_the_rules_say():
    env = botjudge.env(FOUR, np.int64(1))
    env.step(np.array([3]))
    assert env.questions[0].input[0]["history"] == [3]
    env.step([Fault("timeout")])
    assert (env.scores, env.ranks) == ([1, -1], [1, 2])
    with pytest.raises(InputError, match="over"):
        env.step([])


@pytest.mark.parametrize("game", ["duragonball", "monopoly", "reversi", FOUR])
def test_a_copy_goes_its_own_way_from_the_same_position(game):
    env = botjudge.env(game, 4, SHORT[game])
    for _ in range(12):
        env.step([each.legal[-1] for each in env.questions])
    first, second, here = env.copy(), copy.deepcopy(env), env.questions
    elsewhere = play_on(first, 1)
    assert env.questions == second.questions == here and env.scores is None
    assert play_on(env, 2) == play_on(second, 2) != elsewhere
    assert env.copy().scores == env.scores == second.scores


def test_a_position_with_hidden_information_is_not_copied():
    with pytest.raises(InputError, match="hidden"):
        botjudge.env("openspiel.leduc_poker").copy()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["duragonbal"], "duragonball"),
        (["duragonball", 1, {"round": 1}], "rounds"),
        (["duragonball", 1, None, 3], "seats 2, not 3"),
        (["./gone"], "gone"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        botjudge.env(*arguments)


def test_a_folders_referee_plays_as_in_a_match_and_takes_back_what_it_rejects(tmp_path):
    scaffold.write_folder("dice", dice := tmp_path / "dice", "python")
    match = botjudge.play(dice, ["house:random"] * 3, 8)
    env = botjudge.env(dice, 8, seats=3)
    with pytest.raises(InputError, match='must return "roll" or "hold"'):
        env.step(["dance"])
    check_against(match, env)
    env.reset(8)
    env.step(["roll"])
    twin, here = env.copy(), env.questions
    with pytest.raises(InputError):
        env.step([None])
    assert env.questions == here and here[0].legal == ["roll", "hold"]
    assert play_on(env, 1) == play_on(twin, 1)


def test_a_folders_referee_is_confined_and_ends_with_its_env(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("mine")
    referee = f"""try: text = open({str(secret)!r}).read()
except OSError: text = "refused"
say(ask=[dict(seat=0, text=text)])
hear()
say(scores=[1])"""
    before = set(psutil.Process().children())
    dropped, closed = (botjudge.env(game_with(tmp_path, referee)) for _ in range(2))
    assert closed.questions[0].input == "refused\n"
    referees = set(psutil.Process().children()) - before
    gc.disable()
    try:
        closed.close()
        del dropped
        assert len(referees) >= 2 and not referees & set(psutil.Process().children())
    finally:
        gc.enable()


def test_a_program_in_a_folder_is_told_and_framed_as_in_a_match(tmp_path):
    referee = private_games.TALKS.replace("VIEWS", "[]").replace("PUBLIC", "None")
    folder = game_with(tmp_path, referee, head='seats = 2\nstyle = "program"')
    (bot := tmp_path / "bot.py").write_text(private_games.LOGS_ITS_CARDS)
    match = botjudge.play(folder, [bot, bot], 2)
    env = botjudge.env(folder, 2)
    assert match.seats[1].log.startswith(env.questions[1].input) and "you are 1" in env.questions[1].input
    with pytest.raises(InputError, match="whole answer"):
        env.step(["a\ngo", "no end"])
    check_against(match, env)


def test_what_a_program_writes_beyond_an_answer_begins_its_next(tmp_path):
    referee = """heard = []
for text in ("first", "", ""):
    say(ask=[dict(seat=0, text=text)])
    heard.append(hear()["move"])
import zlib
say(scores=[zlib.crc32(repr(heard).encode())])"""
    env = botjudge.env(game_with(tmp_path, referee))
    for answer in ("a\nb", "", "c"):
        env.step([answer])
    assert env.scores == [zlib.crc32(b"['a', 'b', 'c']")]


def test_a_generator_and_a_scorer_are_stepped_and_a_tester_is_refused(tmp_path):
    manifest = """[generator]\nsource = "gen.py"\narguments = ["{seed}"]
[scorer]\nsource = "score.py"\narguments = ["{output}"]\nprints_only_score = true\n"""
    files = {
        "gen.py": "import sys\nprint(sys.argv[1])",
        "score.py": "import sys\nprint(open(sys.argv[1]).read())",
    }
    env = botjudge.env(folder_of(tmp_path / "scored", manifest, **files), 6)
    assert env.questions[0].input == "6\n"
    with pytest.raises(InputError, match="not legal"):
        env.step(["-1"])
    env.step(["12"])
    assert env.scores == env.copy().scores == [12]
    with pytest.raises(InputError, match="tester"):
        botjudge.env(folder_of(tmp_path))
