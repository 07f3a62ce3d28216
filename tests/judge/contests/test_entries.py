"""From an upload to the live leaderboard."""

import pytest

from judge.contests.uploads import upload_trials
from judge.matches.trials import Trial
from judge.store import uploads
from tests.world import always, charges_to

BROKEN = "function think(hp) {\n  console.log('hp is', hp);\n  return history[0][1];\n}"


@pytest.fixture
def live(world):
    world.add_contest(publish="live", closes="2027-04-14")
    return world


def test_uploads_play_the_whole_league(live):
    assert live.standings() == []
    ids = live.enter(charger=always("charge"), attacker=always("attack"), blocker=always("block"))
    assert live.person("charger").submission(ids["charger"])["status"] == "queued"
    live.settle()
    assert live.person("charger").submission(ids["charger"])["status"] == "accepted"
    rows = [
        [row[key] for key in ("rank", "name", "points", "wins", "draws", "losses")]
        for row in live.standings()
    ]
    assert rows == [[1, "attacker", 8, 2, 2, 0], [2, "blocker", 4, 0, 4, 0], [3, "charger", 2, 0, 2, 2]]


def test_a_bot_that_dies_at_once_shows_its_author_why(live):
    author = live.person("author")
    id = author.submit(BROKEN)
    live.settle()
    assert author.submission(id)["status"] == "rejected"
    page = author.text(f"/submissions/{id}")
    for words in (
        "Line 3: ReferenceError",
        "return history[0][1];",
        "Check the first move",
        "hp is 25",
        "deno run",
        "Deno 2.",
    ):
        assert words in page
    assert live.standings() == []


def test_a_broken_upload_never_replaces_the_last_good_one(live):
    good = live.enter(author=always("attack"), rival=always("charge"))["author"]
    live.settle()
    before, author = live.standings(), live.person("author")
    bad = author.submit("function think( {")
    live.settle()
    assert "your last good version stays in play" in author.submission(bad)["message"]
    assert author.submission(good)["active"]
    assert (live.standings(), len(live.handed_out)) == (before, 2)


def test_a_bot_that_only_sometimes_faults_is_accepted_with_a_warning(live):
    id = live.enter(author='function think(a, b, c, d, h) { return h.length == 5 ? null : "attack"; }')[
        "author"
    ]
    live.settle()
    verdict = live.person("author").submission(id)
    assert (verdict["status"], verdict["warning"]) == ("accepted", True)
    assert "Warning" in verdict["message"]


def test_a_resubmission_plays_only_its_own_matches(live):
    live.enter(**{f"bot{mp}": charges_to(mp) for mp in range(5)})
    live.settle()
    assert len(live.handed_out) == 20
    live.enter(bot2=always("block"))
    live.settle()
    assert len(live.handed_out) == 28
    live.enter(bot2=charges_to(2))  # the earlier program, whose results are still there
    live.restart()
    live.settle()
    assert len(live.handed_out) == 28
    assert all(row["wins"] + row["draws"] + row["losses"] == 8 for row in live.standings())


def test_a_late_result_of_an_old_version_changes_nothing(live):
    live.enter(author=always("charge"), rival=always("attack"))
    while not any(hasattr(offer.item, "fixtures") for offer in live.executor.in_flight):
        live.scheduler.step(0)
    newer = uploads.by_id(live.db, live.person("author").submit(always("block")))
    upload_trials.conclude(live.db, newer, Trial(accepted=True, message=""))
    live.settle()
    assert live.count_results() == 4
    assert [row["draws"] for row in live.standings()] == [2, 2]


def test_the_later_upload_counts_whichever_check_ends_first(live):
    author = live.person("author")
    first, second = (uploads.by_id(live.db, author.submit(always(action))) for action in ("charge", "attack"))
    for submission in (second, first):
        upload_trials.conclude(live.db, submission, Trial(accepted=True, message=""))
    assert [author.submission(each.id)["active"] for each in (first, second)] == [False, True]


def test_equal_points_go_by_the_time_of_the_last_submission(live):
    live.enter(first=always("block"), second=always("block"))
    live.settle()
    assert live.names() == ["first", "second"]
    live.enter(first=always("block"))
    live.settle()
    assert live.names() == ["second", "first"]
    assert "Ahead by earlier submission" in live.stranger.text("/contests/cup/leaderboard")


def test_an_organizers_entry_is_tried_and_never_ranked(world):
    world.add_contest(publish="live", opens="2027-05-01", invite_code="secret")
    id = world.organizer.submit(always("attack"))
    world.settle("2027-05-02 10:00")
    assert (world.organizer.submission(id)["status"], world.standings()) == ("accepted", [])


def test_contests_do_not_mix(live):
    live.add_contest(slug="other", publish="live")
    live.enter(a=always("attack"), b=always("charge"))
    live.enter("other", a=always("charge"), c=always("attack"))
    live.settle()
    assert (live.names(), live.names("other")) == (["a", "b"], ["c", "a"])


@pytest.mark.parametrize(
    ("contest", "bot", "status", "words"),
    [
        ({"opens": "2027-05-01"}, always("attack"), 403, "Entries open on Sat 1 May 2027"),
        ({"closes": "2027-04-13T10:00:00"}, always("attack"), 403, "Entries closed"),
        ({"invite_code": "open sesame"}, always("attack"), 403, "needs an invite code"),
        ({"languages": ["python"]}, always("attack"), 400, "JavaScript, which cannot be used here"),
        ({}, ("bot.js", b""), 400, "empty"),
        ({}, ("bot.zip", b"PK\x03\x04 and no more"), 400, "damaged"),
        ({}, ("bot.js", bytes(23 << 20)), 413, "20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_its_cause_and_stores_nothing(world, contest, bot, status, words):
    world.add_contest(**contest)
    response = world.person("author").upload(bot)
    assert (response.status_code, world.db.value("SELECT count() FROM blobs")) == (status, 0)
    assert words in response.json["error"]


def test_the_invite_code_is_needed_once(world):
    world.add_contest(invite_code="Open Sesame")
    author = world.person("author")
    assert "not the invite code" in author.upload(always("attack"), invite_code="open").json["error"]
    author.submit(always("attack"), invite_code=" open sesame ")
    assert author.upload(always("block")).status_code == 201


def test_the_daily_limit_spares_rejected_uploads_and_lifts_at_local_midnight(world):
    world.add_contest(submissions_per_day=1, timezone="Asia/Seoul")
    author = world.person("author")
    author.submit(BROKEN)
    world.settle()
    author.submit(always("attack"))
    world.set_time("2027-04-13 23:59", "Asia/Seoul")
    assert author.upload(always("block")).status_code == 429
    author.submit(always("block"), practice="1")
    world.set_time("2027-04-14 00:00", "Asia/Seoul")
    assert author.upload(always("block")).status_code == 201


def test_the_final_waits_for_an_upload_that_was_received_in_time(live):
    live.enter(early=always("charge"), late=always("charge"))
    live.settle("2027-04-14 23:59:59.999")
    live.person("late").submit(always("attack"))
    assert live.person("early").upload(always("attack")).status_code == 403
    live.now += 3600  # the server was down, so it is still unchecked
    assert "entries are closed, and" in live.organizer.post("/contests/cup/desk/stages/0/reveal").text
    live.settle()
    assert [(row["name"], row["points"], row["final"]) for row in live.hidden_standings()] == [
        ("late", 6, True),
        ("early", 0, True),
    ]


def test_practice_stays_open_once_entries_lock(live):
    live.enter(author=always("charge"), rival=always("attack"))
    live.settle("2027-04-16 00:00")
    before, author = live.hidden_standings(), live.person("author")
    id = author.submit(charges_to(3), practice="1", against="predictor")
    live.settle()
    assert [author.submission(id)[key] for key in ("status", "active")] == ["accepted", False]
    assert author.get(f"/submissions/{id}/replay.json").json["names"] == ["author", "house:predictor"]
    assert live.hidden_standings() == before


def test_the_original_bytes_are_kept(live):
    saved = f"// 공격\r\n{always('attack')}".encode("cp949")
    author = live.person("author")
    id = author.submit(("내 봇.JS.txt", saved))
    assert author.get(f"/submissions/{id}/original").data == saved
    assert "// 공격" in author.text(f"/submissions/{id}")
