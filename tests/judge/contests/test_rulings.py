"""Rulings and withdrawals, before, during and after the show."""

import io

import pytest

from judge.archive import checking, packing
from tests.stand_ins import says
from tests.world import text_of

DESK = "/contests/cup/desk"
LEAGUE, KNOCKOUT = {"format": "league", "legs": 1}, {"format": "knockout", "draw": "seeded", "best_of": [3]}


def closed(world, size, *stages, **values):
    """bot1 beats everyone, bot2 everyone else, and so on."""
    world.add_contest(stages=list(stages), **values)
    world.enter(**{f"bot{rank}": says(10 * (size - rank)) for rank in range(1, size + 1)})
    world.close()


def rule(world, name, ruling):
    world.now += 1
    world.organizer.do(f"{DESK}/entrants/{world.person(name).entrant().id}/{ruling}", reason="Because.")
    world.settle()


def places(view):
    return [(place["rank"], place["name"]) for place in view["places"]]


def finish_show(world):
    while (view := world.step("skip"))["kind"] != "podium":
        pass
    return view


def ranks(world, board=""):
    return [(row["rank"], row["name"]) for row in world.standings(board=board)]


def published(world, board):
    return world.standings(board=board), world.stranger.api(
        f"/contests/cup/standings/details?board={board}"
    ).json


def later_rulings(world):
    return [
        (each["name"], each["kind"]) for each in world.stranger.api("/contests/cup/standings").json["rulings"]
    ]


def flaw_of_archive(world, tmp_path):
    (tmp_path / "cup.zip").write_bytes(world.archive())
    with packing.Reader(tmp_path / "cup.zip") as archive:
        return checking.first_flaw(archive, None, None)


def test_disqualifying_a_bot_that_was_shown_gives_away_no_further_place(quick, tmp_path):
    closed(quick, 21, LEAGUE)
    seen = [quick.step() for _ in range(11)][-1]
    assert places(seen)[0] == (11, "bot11")
    rule(quick, "bot15", "disqualify")
    assert quick.show() == seen
    assert places(quick.step()) == [(10, "bot10")]
    assert finish_show(quick)["disqualified"] == ["bot15"]
    assert ranks(quick) == [(rank, f"bot{rank}") for rank in range(1, 22)]
    assert later_rulings(quick) == [("bot15", "disqualified")]
    assert "bot15 was disqualified on" in quick.stranger.text("/contests/cup/leaderboard")
    assert "bot15" not in [row["name"] for row in quick.hidden_standings()]  # the list for prizes closes up
    assert flaw_of_archive(quick, tmp_path) is None


def test_a_cheat_who_is_still_hidden_takes_no_place_and_shown_places_stay(quick, tmp_path):
    closed(quick, 6, LEAGUE)
    seen = [quick.step() for _ in range(2)][-1]
    rule(quick, "bot1", "disqualify")
    assert quick.show() == seen
    assert places(quick.step()) == [(3, "bot4"), (5, "bot5"), (6, "bot6")]
    rule(quick, "bot1", "reinstate")  # the show has passed the place that it left vacant
    finish_show(quick)
    assert ranks(quick) == [(1, "bot2"), (2, "bot3"), (3, "bot4"), (5, "bot5"), (6, "bot6")]
    assert later_rulings(quick) == [("bot1", "reinstated")]
    assert flaw_of_archive(quick, tmp_path) is None


def test_a_ruling_that_is_taken_back_before_the_next_step_leaves_no_trace(quick):
    closed(quick, 4, LEAGUE)
    quick.step()
    for ruling in ("disqualify", "reinstate"):
        rule(quick, "bot1", ruling)
    assert places(finish_show(quick)) == [(rank, f"bot{rank}") for rank in range(1, 5)]


def test_going_back_does_not_make_a_place_unseen(quick):
    closed(quick, 4, LEAGUE)
    seen = [quick.step()["places"] for _ in range(3)]
    quick.step("restart")
    rule(quick, "bot3", "disqualify")
    assert [quick.step()["places"] for _ in range(3)] == seen


def test_a_cheat_found_in_the_middle_of_a_tie_forfeits_it_and_what_was_played_stays(quick):
    closed(quick, 4, KNOCKOUT)
    seen = [quick.step() for _ in range(3)][-1]
    assert (seen["kind"], seen["replay"]["names"]) == ("play", ["bot1", "bot4"])
    quick.organizer.do(f"{DESK}/entrants/{quick.person('bot1').entrant().id}/disqualify", reason="Because.")
    assert quick.show() == seen
    assert "still being played" in quick.organizer.post("/contests/cup/show/remote", move="next").text
    assert [row["final"] for row in quick.hidden_standings()] == [False] * 3
    quick.settle()
    assert quick.show() == seen
    tie = quick.step()["bracket"][0]
    assert (tie["decided_by"], tie["sides"][tie["winner"]]) == ("Walkover", "bot4")
    assert quick.step("back")["replay"] == seen["replay"]


@pytest.mark.parametrize("ruling", ["withdraw", "disqualify"])
@pytest.mark.parametrize("first", [KNOCKOUT, LEAGUE], ids=["knockout", "league"])
def test_a_revealed_stage_never_changes(quick, tmp_path, first, ruling):
    closed(quick, 8, first | {"advance": 3}, LEAGUE)
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    before = published(quick, "1-final")
    rule(quick, "bot1", ruling)
    assert published(quick, "1-final") == before
    assert "cannot be rejudged" in quick.organizer.post(f"{DESK}/rejudge/start").text
    quick.organizer.do(f"{DESK}/stages/1/start")
    quick.settle()
    finish_show(quick)
    assert (quick.names(), published(quick, "1-final")) == (["bot2", "bot3", "bot4"], before)
    assert flaw_of_archive(quick, tmp_path) is None


@pytest.mark.parametrize("is_revealed", [True, False])
def test_reinstating_draws_a_bracket_again_only_while_nobody_has_seen_it(quick, is_revealed):
    quick.add_contest(stages=[KNOCKOUT])
    quick.enter(**{f"bot{rank}": says(50 - 10 * rank) for rank in range(1, 5)})
    quick.settle()
    rule(quick, "bot1", "disqualify")
    quick.close()
    if is_revealed:
        quick.organizer.do(f"{DESK}/stages/0/reveal")
        before = published(quick, "1-final")
    rule(quick, "bot1", "reinstate")
    if is_revealed:
        assert (published(quick, "1-final"), later_rulings(quick)) == (before, [("bot1", "reinstated")])
    else:
        assert places(finish_show(quick))[0] == (1, "bot1")


def test_a_bot_that_withdrew_from_a_locked_knockout_plays_if_it_enters_again(quick):
    closed(quick, 4, KNOCKOUT)
    quick.person("bot1").do("/contests/cup/withdraw")
    quick.settle()
    quick.organizer.confirm(quick.organizer.press(f"{DESK}/edit", closes="2027-04-20T00:00"))
    quick.now += 1
    quick.enter(bot1=says(90))
    quick.close()
    assert places(finish_show(quick))[0] == (1, "bot1")


def test_reinstating_ends_a_disqualification_and_leaves_a_withdrawal(quick):
    quick.add_contest(publish="live")
    quick.enter(ann=says(1), bob=says(2))
    quick.settle()
    quick.person("ann").do("/contests/cup/withdraw")
    states = []
    for ruling in ("disqualify", "reinstate", "reinstate"):
        rule(quick, "ann", ruling)
        states.append((quick.person("ann").api("/contests/cup/entry").json["state"], "ann" in quick.names()))
    assert states == [("disqualified", False), ("withdrawn", False), ("in play", True)]


def test_a_past_stage_that_cannot_be_played_again_strikes_the_cheat_out(quick, tmp_path):
    closed(quick, 7, {"format": "tables", "games": 3, "advance": 3}, LEAGUE)
    before = [row["name"] for row in quick.hidden_standings()]
    quick.organizer.do(f"{DESK}/stages/1/start")
    rule(quick, before[0], "disqualify")
    finish_show(quick)
    assert quick.names(board="1-final") == before[1:]
    assert flaw_of_archive(quick, tmp_path) is None


def test_a_daily_board_lists_a_later_disqualification(quick):
    quick.add_contest()
    quick.enter(ann=says(20), bob=says(1))
    quick.settle("2027-04-14 10:00")
    rule(quick, "ann", "disqualify")
    assert (quick.names(), later_rulings(quick)) == (["ann", "bob"], [("ann", "disqualified")])
    assert "ann Disqualified" in quick.stranger.text("/contests/cup")


def test_a_result_that_comes_after_the_end_leaves_the_digest_alone(quick):
    quick.add_contest(stages=[LEAGUE])
    quick.enter(ann=says(20), bob=says(1))
    quick.organizer.do(f"{DESK}/close")
    while not any(hasattr(offer.item, "fixtures") for offer in quick.executor.in_flight):
        quick.scheduler.step(0)
        quick.executor.collect = lambda timeout_s, collect=quick.executor.collect: (
            [] if quick.contest().stage.is_drawn else collect(0)
        )
    quick.organizer.do(f"{DESK}/entrants/{quick.person('ann').entrant().id}/disqualify", reason="Because.")
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    digest = quick.stranger.api("/contests/cup").json["digest"]
    del quick.executor.collect
    quick.settle()
    quick.restart()
    assert quick.stranger.api("/contests/cup").json["digest"] == digest


def test_names_lock_with_entries(quick):
    quick.add_contest(stages=[LEAGUE, LEAGUE | {"open_days": 1}])
    ann = quick.person("ann")
    quick.enter(ann=says(1))
    ann.do("/contests/cup/name", name="Early")
    quick.close()
    assert quick.contest().phase(quick.now) == "open"  # the second stage
    assert "Names locked" in text_of(ann.post("/contests/cup/name", name="Late"))
    ann.submit(says(2), name="Late")
    ann.do("/contests/cup/submit", file=(io.BytesIO(says(2).encode()), "a.js"), name="Late", practice="1")
    assert ann.entrant().name == "Early"
    assert 'name="name"' not in ann.get("/contests/cup/submit").text


def test_revealing_without_the_show_takes_it_to_the_podium(quick):
    closed(quick, 4, KNOCKOUT)
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    assert places(quick.show())[0] == (1, "bot1")
    assert quick.step("back")["kind"] == "result"


def test_a_move_from_a_position_that_the_show_has_left_is_dropped(quick):
    closed(quick, 3, LEAGUE)
    remote = quick.organizer.get("/contests/cup/show/remote")
    answers = [quick.organizer.send(remote, move="next").json for _ in range(2)]
    assert (answers[0], places(quick.show())) == (answers[1], [(3, "bot3")])
    warnings = [
        quick.organizer.post("/contests/cup/show/remote", move="next").json["warning"] for _ in range(3)
    ]
    assert ["podium" in each for each in warnings] == [False, True, False]


def test_a_withdrawal_is_listed_only_for_as_long_as_it_lasts(quick):
    closed(quick, 2, LEAGUE, LEAGUE | {"open_days": 3})
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    quick.person("bot1").do("/contests/cup/withdraw")
    assert later_rulings(quick) == [("bot1", "withdrawn")]
    quick.now += 1
    quick.enter(bot1=says(50))
    quick.settle()
    assert later_rulings(quick) == []
