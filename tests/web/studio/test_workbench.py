"""An entrant's tools on the site, and the organizer's view of how sure the ranks are."""

import json

from judge.practice import comparing
from tests.support import judge, judge_json
from tests.world import always, charges_to, drops_rounds, house

FLAKY = 'function think(hp, mp, you) { return you < 4 ? oops : "attack"; }'


def compare(person, new, old, **fields):
    return person.api("/contests/cup/comparisons", method="POST", data={"new": new, "old": old, **fields})


def test_two_versions_are_compared_without_touching_the_standings(world):
    world.add_contest(publish="live", settings={"rounds": 3})
    ann, bob = world.person("ann"), world.person("bob")
    old, new = ann.submit(always("block")), ann.submit(house("predictor"), practice="1")
    bob.submit(house("random"))
    world.settle()
    before = world.standings(), world.count_results()
    assert "Is my new version better?" in ann.text("/contests/cup/submit")
    page = ann.do("/contests/cup/comparisons", new=new, old=old, against="house").location
    assert "Waiting" in ann.text(page)
    assert compare(ann, new, old).status_code == 429
    world.restart()
    world.settle()
    assert "Practice 1 is better than version 1." in ann.text(page)
    assert (world.standings(), world.count_results()) == before
    assert bob.get(page).status_code == 404


def test_the_site_compares_scores_as_well(world):
    world.add_contest()
    ann = world.person("ann")
    new, old = ann.submit(charges_to(2)), ann.submit(drops_rounds(11))
    world.settle()
    assert compare(ann, new, old, by="luck").status_code == 400
    page = ann.do("/contests/cup/comparisons", new=new, old=old, by="score").location
    world.restart()
    world.settle()
    text = ann.text(page)
    assert "Version 1 is better than version 2 by score." in text
    assert "gains +6 a game, exactly" in text and "Neither had a fault" in text


def test_comparisons_are_limited_and_of_ones_own_good_versions(world):
    world.add_contest(settings={"rounds": 1})
    ann, bob = world.person("ann"), world.person("bob")
    first, second, broken = (
        ann.submit(bot) for bot in (always("block"), always("attack"), "function think( {")
    )
    theirs = bob.submit(always("charge"))
    world.settle()
    assert [compare(ann, first, other).status_code for other in (first, broken, theirs, "x")] == [400] * 4
    for _ in range(comparing.PER_HOUR):
        ann.do(f"/comparisons/{compare(ann, second, first).json['id']}/stop")
    assert "an hour" in compare(ann, second, first).json["error"]
    world.now += 3601
    id = compare(ann, second, first).json["id"]
    world.settle()
    assert ann.api(f"/comparisons/{id}").json["finding"]["deterministic"]


def test_a_report_leaves_out_the_start_up_that_was_free(world):
    world.add_contest(game="reversi", publish="live", settings={"size": 4})
    name, source = house("greedy", "reversi")
    slow_starter = b"import time\nwhile time.process_time() < 0.5: pass\n" + source
    id = world.enter(ann=(name, slow_starter), bob=(name, source))["ann"]
    world.settle()
    times = world.person("ann").api(f"/submissions/{id}/report").json["times"]
    assert 0 < times["mean_move_s"] <= times["slowest_move_s"] <= times["heaviest_match_s"] < 0.5
    assert "of it free, for starting up" in world.person("ann").text(f"/submissions/{id}")


def test_a_report_has_opponents_faults_and_times_but_nothing_unpublished(world):
    world.add_contest(settings={"rounds": 3, "think_s": 0.5, "match_s": 30})
    id = world.enter(ann=FLAKY, bob=always("charge"), cy=always("attack"))["ann"]
    ann = world.person("ann")
    world.settle()
    early = ann.api(f"/submissions/{id}/report").json
    assert (early["matches"], early["opponents"], early["times"]["move_limit_s"]) == (0, [], 0.5)
    world.settle("2027-04-14 09:01")
    report = ann.api(f"/submissions/{id}/report").json
    assert [(each["opponent"], each["behind"]) for each in report["opponents"]] == [("bob", 2), ("cy", 2)]
    (fault,) = report["faults"]
    assert (fault["verdict"], fault["matches"], "oops" in fault["detail"]) == ("crash", 4, True)
    times = report["times"]
    assert (
        0
        < times["mean_move_s"]
        <= times["slowest_move_s"]
        <= times["heaviest_match_s"]
        < times["match_limit_s"]
        == 30
    )
    assert "of 500 ms" in ann.text(f"/submissions/{id}/report")
    assert world.person("bob").get(f"/submissions/{id}/report").status_code == 404


def test_a_server_game_is_reproduced_at_home_with_one_command(world, tmp_path):
    world.add_contest(publish="live", settings={"rounds": 3})
    id = world.enter(bob=house("random"), ann=house("gambler"))["ann"]
    world.settle()
    ann = world.person("ann")
    key = next(
        each["key"] for each in ann.api(f"/submissions/{id}/matches").json["matches"] if each["seat"] == 2
    )
    (tmp_path / "match.replay").write_bytes(ann.api(f"/contests/cup/matches/{key}/replay").data)
    found = judge_json("reproduce", tmp_path / "match.replay", "house:gambler")
    assert (found["first_difference"], found["same_program"]) == (None, True)


def test_intervals_are_the_organizers_until_made_public_and_decide_nothing(world):
    world.add_contest(slug="shy", publish="live", settings={"rounds": 1})
    world.add_contest(publish="live", settings={"rounds": 1}, intervals="public")
    bots = {name: house("random") for name in ("ann", "bob", "cy", "di")}
    for slug in ("shy", "cup"):
        world.enter(slug, **bots)
    world.settle()
    assert "interval" not in world.standings("shy")[0]
    assert "Likely rank" not in world.stranger.text("/contests/shy/leaderboard")
    assert "Likely rank" in world.organizer.text("/contests/shy/desk/boards/1-live")
    assert "Likely rank" in world.stranger.text("/contests/cup/leaderboard")
    rows = world.standings()
    assert [row["points"] for row in rows] == sorted((row["points"] for row in rows), reverse=True)
    assert all(row["interval"][0] <= row["rank"] <= row["interval"][1] for row in rows)
    assert max(row["interval"][1] - row["interval"][0] for row in rows) >= 2  # the same code, so noise alone


def test_a_prize_within_noise_is_shown_and_more_legs_settle_it(world):
    world.add_contest(publish="live", settings={"rounds": 1}, stages=[{"format": "league"}], prizes=[1])
    world.enter(ann=charges_to(2), bob=always("charge"))
    world.settle()

    def cutoff():
        (found,) = world.organizer.api("/contests/cup/desk").json["boards"][0]["cutoffs"]
        return found

    assert (cutoff()["place"], cutoff()["is_settled"]) == (1, False)
    assert "Within noise" in world.organizer.text("/contests/cup/desk")
    legs = cutoff()["needed"]
    world.organizer.do("/contests/cup/desk/effort", amount=legs)
    assert f"{legs} legs now decide it" in world.stranger.text("/contests/cup")
    world.close()
    assert world.hidden_standings()[0]["wins"] == legs
    assert cutoff()["is_settled"]
    assert world.person("ann").api("/contests/cup/desk").status_code == 403


def test_submit_follows_the_trial_to_its_verdict_in_every_game(server, tmp_path):
    token = server.add_user("author")["token"]
    for game in ("duragonball", "monopoly", "paperio", "reversi", "snake"):
        server.add_contest(f'slug = "{game}"\ngame = "{game}"\ncloses = 2099-01-01')
        (folder := tmp_path / game).mkdir()
        judge("new", game, "--out", folder)
        options = ("--to", f"{server.url}/contests/{game}/submit", "--token", token)
        assert (
            judge_json("submit", folder, *options, "--name", "나의 bot", "--practice")["status"] == "accepted"
        )
    (tmp_path / "bad.py").write_text("print(\n")
    rejected = judge("submit", tmp_path / "bad.py", *options, "--json", status=1)
    assert "SyntaxError" in json.loads(rejected.stdout)["message"]
    assert "Accepted" in judge("submit", folder / "bot.py", *options).stdout
    assert "account page" in judge("submit", folder, *options[:3], "wrong", status=2).stderr
    assert (
        "no such contest"
        in judge("submit", folder, "--to", f"{server.url}/contests/x", *options[2:], status=2).stderr
    )
    server.stop()
    assert "cannot be reached" in judge("submit", folder, *options, status=2).stderr
