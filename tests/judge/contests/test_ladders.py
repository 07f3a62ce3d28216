"""Contests in the formats `ladder` and `gauntlet`, from uploads to a verified archive."""

from judge.contests.boards.fields import current_field, present_roster, roster_as_of
from judge.store import boards, entrants, results
from tests.support import judge
from tests.world import always, drops_rounds, text_of

LADDER = {"format": "ladder", "margin": 300, "daily_games": 0, "games": 2}
QUICK = {"settings": {"rounds": 3}}


def add_ladder(world, publish="live", then=(), **options):
    world.add_contest(**QUICK, publish=publish, stages=[LADDER | options, *then])


def games_by_name(world, board=""):
    return {row["name"]: row["games"] for row in world.standings(board=board)}


def verify(world, tmp_path):
    (tmp_path / "cup.zip").write_bytes(world.archive())
    judge("verify", tmp_path / "cup.zip")


def test_a_new_version_is_rated_and_its_rivals_keep_their_results(world):
    add_ladder(world)
    world.enter(Ann=always("attack"), Bob=always("charge"), Cy=always("charge", "too"))
    world.settle()
    assert world.names()[0] == "Ann"
    before = games_by_name(world)
    world.enter(Cy=always("block"))
    world.settle()
    after = games_by_name(world)
    assert after["Ann"] >= before["Ann"] and after["Bob"] > before["Bob"]

    count = world.count_results()
    world.enter(Cy=always("charge", "too"))
    world.settle()
    assert world.count_results() == count and games_by_name(world)["Cy"] == before["Cy"]

    standings = world.standings()
    world.restart()
    world.settle()
    assert world.count_results() == count and world.standings() == standings
    assert len(world.handed_out) == len(set(world.handed_out))


def test_the_daily_budget_is_played_hour_by_hour_and_not_again_after_a_restart(world):
    add_ladder(world, daily_games=10)  # which for three bots is 75 matches a day
    world.enter(Ann=always("attack"), Bob=always("charge"), Cy=always("block"))
    world.settle()
    count = world.count_results()
    world.settle("2027-04-13 10:50")
    assert world.count_results() == count
    world.settle("2027-04-13 11:00")
    assert world.count_results() == count + 3
    world.restart()
    world.enter(Ann=always("attack"))
    world.settle()
    assert world.count_results() == count + 3


def test_a_daily_board_and_its_matches_have_nothing_of_a_later_version(world):
    add_ladder(world, publish="daily")
    world.enter(Ann=always("attack"), Bob=always("charge"))
    world.settle()
    world.enter(Bob=always("charge", "second"))
    world.settle()
    published = world.count_results()
    world.set_time("2027-04-14 09:00")
    world.enter(Cy=always("block"))
    world.settle()
    assert world.names() == ["Ann", "Bob"] and games_by_name(world)["Ann"] == published
    assert (
        world.db.value("SELECT count() FROM results WHERE is_published") == published < world.count_results()
    )
    points = boards.ratings_of(world.db, world.person("Ann").entrant().id, 0)
    assert [each.rating for each in points] == [world.standings()[0]["rating"]]


def test_a_disqualified_entrants_results_stop_counting_with_those_of_its_old_versions(world):
    add_ladder(world)
    world.enter(Ann=always("attack"), Bob=always("charge"))
    world.settle()
    world.enter(Bob=always("charge", "second"), Cy=always("block"))
    world.settle()
    before = games_by_name(world)
    judge(
        "contest",
        "disqualify",
        "cup",
        world.person("Bob").user.email,
        "--reason",
        "Copied",
        "--yes",
        "--data",
        world.folder,
    )
    world.settle()
    games = games_by_name(world)
    assert set(games) == {"Ann", "Cy"} and games["Ann"] == games["Cy"] != before["Ann"]


def test_a_ruling_after_the_draw_plays_nothing_again_and_the_archive_verifies(world, tmp_path):
    add_ladder(world)
    world.enter(Ann=always("attack"), Bob=always("charge"), Cy=drops_rounds(1), Di=always("block"))
    world.close()
    pool = results.Pool(world.contest().epoch.id, 0, True)
    deciding = dict(results.scores(world.db, pool))
    di = world.person("Di").entrant().id
    world.organizer.do(f"/contests/cup/desk/entrants/{di}/disqualify", reason="Copied")
    world.settle()
    assert dict(results.scores(world.db, pool)) == deciding and world.contest().stage.is_decided
    world.organizer.do("/contests/cup/desk/stages/0/reveal")
    assert sorted(world.names()) == ["Ann", "Bob", "Cy"]
    (player,) = entrants.players_of(world.db, [di])
    without = [each for each in deciding if player not in each.players]
    assert sum(games_by_name(world).values()) == 2 * len(without)
    verify(world, tmp_path)


def test_of_several_bots_the_best_is_ranked_and_goes_on(world, tmp_path):
    add_ladder(world, bots=2, then=[{"format": "knockout", "best_of": [1]}])
    world.enter(Ann=always("charge", "first"), Bob=always("charge"))
    best = world.enter(Ann=always("attack"))["Ann"]
    world.enter(Ann=always("charge", "third"))
    world.settle()
    assert len(current_field(world.db, world.contest()).players) == 3
    assert world.names() == ["Ann", "Bob"] and world.standings()[0]["version"] == 2
    world.finish()
    best_player = world.db.value("SELECT player FROM submissions WHERE id = ?", best)
    assert best_player in current_field(world.db, world.contest()).players
    assert world.names() == ["Ann", "Bob"]
    verify(world, tmp_path)


def test_the_short_roster_is_the_whole_one_with_fewer_versions(world):
    add_ladder(world, bots=2)
    for remark in "abcbbdb":
        world.enter(Ann=always("attack", remark), Bob=always("block", remark * 2))
        world.settle()
    contest = world.contest()
    short = roster_as_of(world.db, contest, None)
    whole = present_roster(world.db, contest)
    assert [(id, each.players) for id, each in short.items()] == [
        (id, each.players[-2:]) for id, each in whole.items()
    ]


def test_a_gauntlet_needs_no_options_and_follows_the_order_of_its_baselines(world, tmp_path):
    plain = world.add_contest(slug="plain", stages=[{"format": "gauntlet"}])
    assert plain.config.baselines[0] == "house:random" and len(plain.config.baselines) > 2
    order = ["house:charger", "house:predictor"]
    world.add_contest(**QUICK, publish="live", baselines=order, stages=[{"format": "gauntlet", "games": 2}])
    world.enter(Ann=always("charge"), Bob=always("attack"))
    world.settle()
    assert [(row["name"], row["points"]) for row in world.standings()] == [("Bob", 1), ("Ann", 0)]
    assert world.count_results() == 6
    world.finish()
    verify(world, tmp_path)


def test_a_bots_page_has_its_rating_over_time_and_its_matches_against_replaced_versions(world):
    add_ladder(world, bots=2)
    world.enter(Ann=always("charge"), Bob=always("charge"))
    world.settle()
    world.set_time("2027-04-14 10:00")
    world.enter(Ann=always("attack"), Bob=always("charge", "second"))
    world.enter(Bob=always("charge", "third"))
    world.settle()
    ann, bob = (world.person(name).entrant().id for name in ("Ann", "Bob"))
    page = world.stranger.text(f"/contests/cup/bots/{ann}")
    assert "Rating over time" in page and "Version 1, from" in page and "Version 2, from" in page
    assert "Its other bots in play Version 1:" in page
    assert "Matches" in world.stranger.text(f"/contests/cup/bots/{bob}")
    assert "All matches are played" in world.stranger.text("/contests/cup/leaderboard")


def test_a_gauntlets_pages_say_who_is_next_and_how_near(world):
    world.add_contest(
        **QUICK, publish="live", baselines=["house:charger"], stages=[{"format": "gauntlet", "games": 2}]
    )
    world.enter(Ann=always("charge"))
    world.settle()
    page = world.stranger.text(f"/contests/cup/bots/{world.person('Ann').entrant().id}")
    wins_short = 2 if world.standings()[0]["losses"] else 1
    assert f"It has to beat charger next, and is {wins_short} win" in page.replace(" ,", ",")
    assert "Who is next" in world.stranger.text("/contests/cup/leaderboard")


def test_a_gauntlets_board_has_the_later_baselines_above_the_earlier(world):
    order = ["house:predictor", "house:charger", "house:turtle"]
    world.add_contest(**QUICK, publish="live", baselines=order, stages=[{"format": "gauntlet", "games": 2}])
    world.enter(Ann=always("charge"))
    world.settle()
    baselines = world.stranger.api("/contests/cup/standings").json["baselines"]
    assert [each["name"] for each in baselines] == ["turtle", "charger", "predictor"]
    assert "house:predictor" in world.stranger.text("/contests/cup/rules")


def test_the_desk_keeps_a_gauntlets_order_and_can_change_it(world):
    page = world.organizer.get("/desk/new?game=duragonball&kind=gauntlet")
    made = world.organizer.send(page, "/desk/new", slug="cup")
    assert made.status_code == 302, text_of(made)
    first, second, *rest = world.contest().config.baselines
    assert [first, second, *rest] == [f"house:{each}" for each in world.contest().game.house_bots_by_strength]
    (later,) = (each for each in entrants.baselines(world.db, world.contest().id) if each.listed_as == second)
    world.organizer.do(f"/contests/cup/desk/baselines/{later.id}/earlier")
    world.organizer.press("/contests/cup/desk/edit", title="Another title")
    assert world.contest().config.baselines == (second, first, *rest)
    assert current_field(world.db, world.contest()).baselines[0] == later.baseline
