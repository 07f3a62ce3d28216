import pyspiel

from tests.games.guided.positions import positions, watched


def bowls_of(engine):
    """The pits and the stores, by seat."""
    seeds = [int(each) for each in engine.observation_tensor(0)]
    return [seeds[1:7], seeds[8:14]], [seeds[7], seeds[0]]


def test_the_state_agrees_with_the_engine():
    seen = set()
    for engine, seat, state in positions("mancala", games=60):
        pits, stores = bowls_of(engine)
        assert (state["pits"], state["stores"]) == (pits, stores)
        if engine.history():
            last = engine.full_history()[-1]
            assert state["last_move"] == {"seat": last.player, "pit": last.action - (1, 8)[last.player]}
        else:
            assert state["last_move"] is None
        assert engine.is_terminal() or [move["pit"] for move in state["moves"]] == [
            pit for pit in range(6) if pits[seat][pit]
        ]
        for move in state["moves"]:
            child = engine.child(move["action"])
            assert move["name"] == f"pit {move['pit'] + 1}"
            assert move["seeds"] == pits[seat][move["pit"]]
            assert move["gain"] == bowls_of(child)[1][seat] - stores[seat]
            sown_in_the_store = (move["pit"] + move["seeds"] + 7) // 13
            assert move["captures"] == move["gain"] - sown_in_the_store
            assert move["moves_again"] == (f"Current player: {seat}" in str(child))
            seen.add((move["seeds"] >= 13, move["captures"] > 0))
    assert len(seen) == 4  # with and without a full round, and a capture


def test_the_game_ends_with_an_empty_row_and_the_pits_count():
    for engine, seat, state in positions("mancala", games=60):
        assert engine.is_terminal() == (0 in map(sum, state["pits"]))
        if engine.is_terminal():
            seeds = state["stores"][seat] + sum(state["pits"][seat])
            assert engine.returns()[seat] == (1 if seeds > 24 else 0 if seeds == 24 else -1)


def test_the_third_pit_gives_another_move_at_the_start():
    engine = pyspiel.load_game("mancala").new_initial_state().child(3)
    assert bowls_of(engine) == ([[4, 4, 0, 5, 5, 5], [4] * 6], [1, 0]) and engine.current_player() == 0


def test_the_picture_runs_counter_clockwise_and_the_ending_counts_its_seeds():
    frames = watched("mancala")["all"]
    (left,), *pits, (right,) = frames[-1]["track"]
    assert (left["seat"], right["seat"]) == (1, 0)
    assert [upper["label"] + lower["label"] for upper, lower in pits] == ["61", "52", "43", "34", "25", "16"]
    seeds = right["count"] + sum(lower["count"] for _, lower in pits)
    assert frames[-1]["notes"][0].endswith(f"= {seeds}")
    most = max(seeds, 48 - seeds)
    assert frames[-1]["caption"].startswith(f"{{{int(seeds < 24)}}} wins, with {most} seeds to {48 - most}")
