"""No OpenSpiel game tells a seat, or the public, more than its rules do.

A random game gets a *twin*, in which one secret step is changed, or one failed try is left out. Both are then
played by our referee, up to where the rules let the difference show. Those who are not in on the secret must
get the same questions and the same frames in both. `RULES` says what the rules make known. It is written from
the rules, and does not use a seat's text except to read an umpire's announcement.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import msgspec
import pyspiel
import pytest

from games import Fault, load_game
from games.openspiel import referee, views
from games.openspiel.catalogue import catalogue
from games.openspiel.guided import guide_of
from games.openspiel.parameters import is_perfect, load, type_of

TWINS = 20
MOST_STEPS = 100
SEED = 7


def never(*_):
    return False


def always(*_):
    return True


@dataclass
class Rules:
    # Of a chance step, by its number among them and by the state: whether it tells every seat something.
    is_face_up: Callable = never
    is_secret_move: Callable = never  # of the state in which it is made
    knowers: int = 1  # how many seats may learn one secret
    announced: Callable = never  # what the rules make known of a state, besides who is to move
    shows_secrets: Callable = never  # of a state: the twin ends before it
    is_shown_after_a_turn: bool = False
    has_failed_tries: bool = False
    parameters: dict = field(default_factory=dict)


def numbered(*numbers):
    return lambda number, state: number in numbers


def after_the_deal(number, state):
    return number >= state.num_players()


def is_turned_up_in_dou_dizhu(number, state):
    """The first step of chance says which card of the deal."""
    return number == 0 or number == 1 + state.history()[0]


def at_the_end(state):
    return state.is_terminal()


def is_kuhn_showdown(state):
    """All have checked, or a bet was called."""
    return state.is_terminal() and str(state).count("b") != 1


def is_leduc_showdown(state):
    return state.is_terminal() and str(state).count("Fold") < state.num_players() - 1


def last_step_of_the_deal(state):
    return not state.child(state.legal_actions()[0]).is_chance_node()


def latest_move_has(*words):
    def has(state):
        last = state.full_history()[-1]
        name = "" if last.player < 0 else state.action_to_string(last.player, last.action)
        return any(word in name for word in words)

    return has


def go_fish_counts(state):
    hands = (line.split(":") for line in str(state).splitlines()[2 : 2 + state.num_players()])
    counts = [(sum(int(each) for each in cards if each.isdigit()), books) for cards, books in hands]
    booked = {rank for rank in "abcdefghijklm" if rank not in "".join(str(state).splitlines()[2:])}
    return counts, booked


def lines_of_seats(*starts):
    """Those lines of each seat's text that are announcements."""

    def lines(state):
        texts = (state.observation_string(seat) for seat in range(state.num_players()))
        return [line for text in texts for line in text.splitlines() if line.startswith(starts)]

    return lines


def pieces_of(state, seat):
    """Of a chess position. Seat 1 is White."""
    board = str(state).split()[0]
    squares = "".join("." * int(each) if each.isdigit() else each for each in board)
    return [each if each.isalpha() and each.isupper() == bool(seat) else "." for each in squares]


def for_the_rival(known):
    """What the rules tell the seat that did not make the secret move."""
    return lambda state, mover: known(state, 1 - mover)


def dark_chess_sight(state, seat):
    """The squares that its pieces can reach show what is on them, and so do its legal moves."""
    position = str(state).split()
    if state.current_player() != seat:
        position[3] = "-"
    seen = pyspiel.load_game("dark_chess", {"fen": " ".join(position)}).new_initial_state()
    return seen.observation_string(seat).split()[0]


def reconnaissance(state, seat):
    board, _, _, capture, *_ = state.observation_string(seat).rsplit(" ", 5)
    return pieces_of(state, seat), board, capture


def umpire(state, seat):
    """What was said of the legal moves, in public."""
    said = [line.partition(" ")[2] for line in state.information_state_string(seat).splitlines()[2:]]
    return pieces_of(state, seat), [each for each in said if each != "Illegal move."]


def phantom_go_captures(state, seat):
    text = state.observation_string(seat)
    board, _, report = text.partition("Previous move")
    return board, report if state.current_player() != 1 - seat else ""


def public(known):
    return lambda state, mover: known(state)


PHANTOM = Rules(is_secret_move=always, has_failed_tries=True, shows_secrets=at_the_end)
CARDS = Rules()
RULES = {
    "battleship": Rules(
        is_secret_move=lambda state: state.move_number() < 10,
        shows_secrets=lambda state: state.move_number() > 10,
    ),
    "blackjack": Rules(is_face_up=lambda number, state: number != 2, knowers=0, shows_secrets=at_the_end),
    "bridge": Rules(
        parameters={"use_double_dummy_result": False},  # the solver takes seconds for each deal
        shows_secrets=lambda state: state.is_terminal() or "Dummy is" in state.observation_string(0),
    ),
    "coin_game": Rules(is_face_up=after_the_deal),
    "colored_trails": Rules(is_face_up=always, is_secret_move=lambda s: s.current_player() < 2, knowers=2),
    "coordinated_mp": Rules(is_face_up=always, is_secret_move=always),
    "crazy_eights": Rules(
        is_face_up=lambda number, state: (
            number == 0
            or (last_step_of_the_deal(state) and all(step.player < 0 for step in state.full_history()))
        )
    ),
    "cribbage": Rules(
        is_face_up=lambda number, state: "Phase: Play" in state.observation_string(0),
        is_secret_move=lambda state: "Phase: Card" in state.observation_string(0),
        announced=public(lines_of_seats("Scores")),
    ),
    "dark_chess": Rules(is_secret_move=always, announced=for_the_rival(dark_chess_sight)),
    "dark_hex": PHANTOM,
    "dark_hex_ir": PHANTOM,
    "dou_dizhu": Rules(
        is_face_up=is_turned_up_in_dou_dizhu, knowers=2
    ),  # the landlord gets what is not dealt
    "euchre": Rules(
        is_face_up=numbered(0, 21), is_secret_move=lambda state: state.current_phase().name == "DISCARD"
    ),
    "first_sealed_auction": Rules(is_face_up=after_the_deal, is_secret_move=always),
    "gin_rummy": Rules(is_face_up=numbered(20)),
    "go_fish": Rules(announced=public(go_fish_counts)),
    "hanabi": Rules(knowers=-1, shows_secrets=latest_move_has("Play", "Discard", "Reveal")),
    "hearts": Rules(
        is_face_up=numbered(0),
        is_secret_move=lambda state: state.history()[0] != 0 and state.move_number() < 1 + 52 + 12,
        knowers=2,
    ),
    "kriegspiel": Rules(is_secret_move=always, announced=for_the_rival(umpire), has_failed_tries=True),
    "kuhn_poker": Rules(shows_secrets=is_kuhn_showdown),
    "latent_ttt": Rules(is_secret_move=always, is_shown_after_a_turn=True),
    "leduc_poker": Rules(is_face_up=after_the_deal, shows_secrets=is_leduc_showdown),
    "lewis_signaling": CARDS,
    "liars_dice": Rules(shows_secrets=at_the_end),
    "liars_dice_ir": CARDS,
    "oh_hell": Rules(is_face_up=lambda number, state: number < 2 or last_step_of_the_deal(state)),
    "phantom_go": Rules(
        is_secret_move=always, announced=for_the_rival(phantom_go_captures), has_failed_tries=True
    ),
    "phantom_ttt": PHANTOM,
    "phantom_ttt_ir": PHANTOM,
    "rbc": Rules(is_secret_move=always, announced=for_the_rival(reconnaissance)),
    "sheriff": Rules(is_secret_move=lambda state: state.move_number() == 0),
    "skat": Rules(is_secret_move=lambda state: "discard" in state.observation_string(0).lower()),
    "social_deduction": Rules(is_face_up=lambda number, state: number > 0, knowers=2),
    "spades": CARDS,
    "tiny_bridge_2p": CARDS,
    "tiny_bridge_4p": CARDS,
    "tiny_hanabi": CARDS,
    "trade_comm": Rules(
        is_face_up=always, is_secret_move=lambda state: state.move_number() > 2, shows_secrets=at_the_end
    ),
    "universal_poker": Rules(is_face_up=after_the_deal),
}
# Their twins cannot be made by changing one step, so each has a test of its own below.
WITH_OWN_TWINS = {"bargaining", "coop_box_pushing", "deep_sea", "solitaire", "tarok"}


def random_history(game, chance):
    state = game.new_initial_state()
    while not state.is_terminal() and state.move_number() < MOST_STEPS:
        state.apply_action(chance.choice(state.legal_actions()))
    return state.history()


def state_after(game, history):
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def secret_steps(game, rules, history):
    state, chance_steps = game.new_initial_state(), 0
    for index, action in enumerate(history):
        if state.is_chance_node():
            if not rules.is_face_up(chance_steps, state):
                yield index
            chance_steps += 1
        elif rules.is_secret_move(state):
            yield index
        state.apply_action(action)


def failed_tries(game, history):
    movers = [step.player for step in state_after(game, history).full_history()]
    return [index for index, (mover, following) in enumerate(pairwise(movers)) if mover == following]


def twins(game, rules, history, chance):
    """Two histories that differ in a secret, and how many seats may know of the difference."""
    secrets = list(secret_steps(game, rules, history))
    if not secrets:
        return None
    failed = failed_tries(game, history) if rules.has_failed_tries else []
    steps = state_after(game, history).full_history()
    rare = failed or [each for each in secrets if steps[each].player >= 0]  # a deal has far more steps
    index = chance.choice(rare if rare and chance.random() < 0.5 else secrets)
    state = state_after(game, history[:index])
    mover, knowers = state.current_player(), rules.knowers % game.num_players()
    others = [each for each in state.legal_actions() if each != history[index]]
    if index in failed:
        own, twin = history[: index + 1], history[:index]
    elif others:
        own, twin = history[: index + 1], [*history[:index], chance.choice(others)]
    else:
        return None
    own_rest, twin_rest = history[index + 1 :], history[index + 1 :]
    if mover < 0 and game.num_players() > 2 and rules.knowers > 0:
        # Where the whole pack is dealt, two cards have to change places.
        later = [each for each in secrets if each > index and history[each] == twin[-1]]
        if later and all(
            step.player < 0 for step in state_after(game, history[: later[0] + 1]).full_history()
        ):
            twin_rest[later[0] - index - 1] = history[index]
            knowers = min(2 * knowers, game.num_players() - 1)
    first, second, found = state_after(game, own), state_after(game, twin), None
    for own_action, twin_action in [*zip(own_rest, twin_rest, strict=True), (None, None)]:
        if first.current_player() != second.current_player():
            break
        if rules.announced(first, mover) != rules.announced(second, mover):
            break
        if rules.shows_secrets(first) or rules.shows_secrets(second):
            break
        if first.is_terminal() and first.returns() != second.returns():
            break
        if not first.is_chance_node():
            found = first.full_history(), second.full_history(), knowers
        if twin_action not in second.legal_actions() or (found and rules.is_shown_after_a_turn):
            break
        first.apply_action(own_action)
        second.apply_action(twin_action)
    return found


class RecordingTable:
    """Keeps all that the referee sends to each seat, and under None to the public."""

    live = watched = True
    seed = SEED

    def __init__(self, settings, seats):
        self.settings = settings
        self.seats = seats
        self.told = {viewer: [] for viewer in [*range(seats), None]}

    def show(self, frame, views):
        for viewer, told in self.told.items():
            if (view := views(viewer)) is not None:
                told.append(view)


def told_in(name, seats, steps, monkeypatch):
    """What each viewer gets if these steps are played, and the seat that is then to move forfeits."""
    game, waiting = load_game(f"openspiel.{name}"), list(steps)
    table = RecordingTable(game.settings(parameters=RULES[name].parameters, games=1), seats)
    monkeypatch.setattr(referee._OneGame, "_drawn", lambda self, outcomes: waiting.pop(0).action)
    monkeypatch.setattr(referee._OneGame, "_forfeited", lambda self: [0.0] * seats)
    playing, answers = game.referee(table), None
    while True:
        try:
            (ask,) = playing.send(answers)
        except StopIteration:
            return table.told
        table.told[ask.seat].append(msgspec.to_builtins((ask.args, ask.histories, ask.choices())))
        answers = [waiting.pop(0).action if waiting else Fault("crash")]


def first_leak(name, seats, monkeypatch):
    rules = RULES[name]
    game = load(name, rules.parameters, seats, 1)
    chance = random.Random(SEED)
    compared = 0
    for _ in range(30 * TWINS):
        if found := twins(game, rules, random_history(game, chance), chance):
            *histories, knowers = found
            first, second = (told_in(name, seats, each, monkeypatch) for each in histories)
            differing = [viewer for viewer in first if first[viewer] != second[viewer]]
            if None in differing or len(differing) > knowers:
                pairs = ((viewer, zip(first[viewer], second[viewer], strict=False)) for viewer in differing)
                return {
                    viewer: next((two for two in told if two[0] != two[1]), "more") for viewer, told in pairs
                }
            compared += 1
            if compared == TWINS:
                return None
    raise AssertionError(f"Only {compared} twins were found.")


def test_every_game_with_hidden_information_is_covered():
    hidden = {name for name in catalogue().games if not is_perfect(type_of(name))}
    assert hidden == RULES.keys() | WITH_OWN_TWINS


@pytest.mark.parametrize("name", RULES)
def test_a_secret_changes_nothing_for_those_who_may_not_know_it(name, monkeypatch):
    seats = catalogue().games[name].seats
    for count in {seats[0], seats[-1]}:
        assert first_leak(name, count, monkeypatch) is None


@pytest.mark.parametrize("name", ["dark_chess", "dark_hex", "go_fish", "kriegspiel", "rbc"])
def test_twins_find_the_leak_in_openspiels_own_text(name, monkeypatch):
    monkeypatch.delitem(views.CORRECTIONS, name)
    assert first_leak(name, 2, monkeypatch)


RAW_WITH_RULES = [name for name in RULES if not guide_of(name)]


@pytest.mark.parametrize("name", [name for name in RAW_WITH_RULES if RULES[name].is_secret_move is not never])
def test_twins_find_a_secret_move_that_the_catalogue_calls_public(name, monkeypatch):
    listing = msgspec.structs.replace(catalogue().games[name], open_moves=True, secret_moves=None)
    monkeypatch.setitem(catalogue().games, name, listing)
    assert first_leak(name, listing.seats[0], monkeypatch)


@pytest.mark.parametrize("name", RAW_WITH_RULES)
def test_the_public_is_told_of_just_the_moves_that_the_rules_make_public(name, monkeypatch):
    rules, seats = RULES[name], catalogue().games[name].seats[0]
    game = load(name, rules.parameters, seats, 1)
    for seed in range(5):
        history = random_history(game, random.Random(seed))
        while state_after(game, history).is_chance_node():
            history.pop()
        steps, secrets = state_after(game, history).full_history(), set(secret_steps(game, rules, history))
        movers = [step.player for at, step in enumerate(steps) if step.player >= 0 and at not in secrets]
        captions = (frame["caption"] for frame in told_in(name, seats, steps, monkeypatch)[None])
        assert [int(each[1]) for each in captions if re.match(r"\{\d\}(:| plays)", each)] == movers


def played_to_the_end(name, seed):
    state, chance = (
        load(name, {}, catalogue().games[name].seats[0], seed).new_initial_state(),
        random.Random(seed),
    )
    while not state.is_terminal():
        state.apply_action(chance.choice(state.legal_actions()))
    return state


@pytest.mark.parametrize(("name", "secret"), [("hearts", "Passed Cards"), ("euchre", "Dealer discard")])
def test_the_end_of_a_deal_shows_the_tricks_but_not_what_was_laid_away(name, secret):
    state = next(each for seed in range(50) if secret in str(each := played_to_the_end(name, seed)))
    view = views.view_of(state, 0, False)
    assert "Tricks:" in view and "Points:" in view and secret not in view
    assert not any(line.strip().startswith(("S ", "H ", "D ", "C ")) for line in view.splitlines())


def test_a_double_step_in_dark_chess_does_not_find_the_pawn_beside_it():
    def seen_after_e4(black_pawns):
        fen = f"4k3/8/8/8/{black_pawns}/8/3PP3/K7 w - - 0 1"
        state = load("dark_chess", {"fen": fen}, 2, 1).new_initial_state()
        state.apply_action(state.string_to_action("e4"))
        return views.view_of(state, 1, False)

    assert seen_after_e4("5p2") == seen_after_e4("7p")


def test_a_rival_who_forfeits_at_phantom_go_keeps_its_failed_try_to_itself():
    game = load("phantom_go", {}, 2, 1)
    before, after = state_after(game, [40]), state_after(game, [40, 40])
    assert before.observation_string(0) != after.observation_string(0)
    assert views.view_of(before, 0, False) == views.view_of(after, 0, False)


def test_a_bargainer_is_told_the_pool_and_its_own_values_alone():
    game, told = load("bargaining", {}, 2, 1), {}
    for deal in game.new_initial_state().legal_actions():
        state = state_after(game, [deal])
        instance = state.instance()
        for seat in (0, 1):
            known = seat, tuple(instance.pool), tuple(instance.values[seat])
            told.setdefault(known, set()).add(views.view_of(state, seat, False))
    assert len(told) < 1900 and all(len(texts) == 1 for texts in told.values())


def test_a_tarok_player_is_told_its_own_hand_alone():
    state = load("tarok", {}, 3, 1).new_initial_state()
    state.apply_action(0)
    hands = [views.view_of(state, seat, False).rstrip(";").split(",") for seat in range(3)]
    assert [len(hand) for hand in hands] == [16] * 3 and len({card for hand in hands for card in hand}) == 48


def told_with(name, answer, parameters=None, seed=SEED):
    """What each viewer gets if `answer` chooses for all. The game ends when that gives a fault."""
    game = load_game(f"openspiel.{name}")
    table = RecordingTable(game.settings(parameters=parameters or {}), game.usual_seats)
    table.seed = seed
    playing, answers = game.referee(table), None
    while True:
        try:
            asks = playing.send(answers)
        except StopIteration:
            return table.told
        for ask in asks:
            table.told[ask.seat].append(msgspec.to_builtins((ask.args, ask.histories, ask.choices())))
        answers = [answer(ask.args[0]) for ask in asks]
        if any(isinstance(each, Fault) for each in answers):
            return table.told


def those_who_can_tell(first, second):
    return {viewer for viewer in first if first[viewer] != second[viewer]}


def first_action(turn):
    return turn["actions"][0]


def named(turn, name):
    return turn["actions"][turn["names"].index(name)]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_bargainers_values_change_nothing_for_the_other(seat, monkeypatch):
    game, alike = load("bargaining", {}, 2, 1), {}
    for deal in game.new_initial_state().legal_actions():
        instance = state_after(game, [deal]).instance()
        known = tuple(instance.pool), tuple(instance.values[1 - seat])
        alike.setdefault(known, {})[tuple(instance.values[seat])] = deal
    pairs = [list(deals.values())[:2] for deals in alike.values() if len(deals) > 1][:TWINS]
    assert len(pairs) == TWINS
    for pair in pairs:
        told = []
        for deal in pair:
            monkeypatch.setattr(referee._OneGame, "_drawn", lambda self, outcomes, deal=deal: deal)
            told.append(told_with("bargaining", first_action))
        assert those_who_can_tell(*told) == {seat}


def test_a_box_pushers_turning_changes_nothing_for_its_partner():
    def told(move):
        return told_with("coop_box_pushing", lambda turn: named(turn, move if turn["seat"] else "turn left"))

    assert those_who_can_tell(told("stay"), told("turn right")) == {1}


def test_the_squares_that_a_diver_does_not_visit_change_nothing():
    def boards(seed):
        """After each step. They show where each square's first action leads, and the diver as x."""
        game = load("deep_sea", {"seed": seed}, 1, 1)
        return [str(state_after(game, [0] * steps)) for steps in range(6)]

    def dive(seed):
        path = [board.index("x") for board in boards(seed)]
        return path, [boards(seed)[0 if square else 1][square] for square in path]

    twin = next(seed for seed in range(999) if dive(seed) == dive(42) and boards(seed) != boards(42))
    first, second = (told_with("deep_sea", first_action, {"seed": seed}) for seed in (42, twin))
    assert not those_who_can_tell(first, second)


def test_the_cards_that_lie_face_down_in_solitaire_change_nothing(monkeypatch):
    """Chance decides a card when it is turned up. The twins agree on the stock and each pile's top."""

    def told(later):
        def drawn(self, outcomes):
            return outcomes[0 if self._state.move_number() < 31 else later][0]

        monkeypatch.setattr(referee._OneGame, "_drawn", drawn)
        return told_with("solitaire", first_action)[0]

    first, second = told(0), told(-1)
    move = next(at for at, each in enumerate(first) if "plays" in str(each))
    assert first[: move + 1] == second[: move + 1] and first != second


def test_a_discard_at_tarok_changes_nothing_for_the_others():
    def told(seed, which):
        def answer(turn):
            if "Bidding" in turn["view"]:
                return named(turn, "Two" if turn["seat"] == 2 else "Pass")
            if "Talon exchange" in turn["view"] and " of " in turn["names"][0]:
                return turn["actions"][which]
            return Fault("crash") if "Tricks" in turn["view"] and turn["seat"] == 2 else first_action(turn)

        return told_with("tarok", answer, seed=seed)

    for seed in range(5):
        assert those_who_can_tell(told(seed, 0), told(seed, -1)) == {2}


def test_a_tarok_player_is_told_of_no_card_that_another_holds(monkeypatch):
    """One step deals all the cards, by the engine's own generator, so there is no twin of a deal."""
    checked = []
    call = referee._OneGame._call

    def checking(self, seat, actions):
        asked, state = call(self, seat, actions), self._state
        (turn,) = asked.args
        from_talon = set(re.split(", |: |\n", "".join(re.findall("The talon was.*", turn["view"]))))
        others = [card for other in range(3) if other != seat for card in state.player_cards(other)]
        unseen = set(map(state.card_action_to_string, others)) - from_talon
        words = {*re.split(", |: |\n", turn["view"]), *(move["name"] for move in turn["moves"])}
        checked.append(unseen & words)
        return asked

    monkeypatch.setattr(referee._OneGame, "_call", checking)
    for seed in range(10):
        told_with("tarok", first_action, seed=seed)
    assert len(checked) > 300 and not any(checked)
