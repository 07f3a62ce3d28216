"""The one path of the organizer's changes: previews, stale pages, and the rules that each stage keeps."""

import io
import zipfile

import pytest

from judge.contests import changes
from judge.store import notices
from judge.store.audit import AuditLog
from tests.judge.contests.test_rulings import DESK, KNOCKOUT, LEAGUE, closed, flaw_of_archive, rule
from tests.stand_ins import says
from tests.world import always, charges_to, form_in, text_of

EDIT = f"{DESK}/edit"
CUP = (LEAGUE | {"advance": 2}, KNOCKOUT)


def phase(world):
    return world.stranger.api("/contests/cup").json["phase"]


def edit(world, **typed):
    """Sends the contest's form, and confirms its preview if there is one."""
    return world.organizer.attempt(EDIT, **form_in(world.organizer.get(EDIT)) | typed)


@pytest.mark.parametrize("button", ["close", "announcements/1/delete"], ids=["with effects", "without"])
def test_a_post_without_a_revision_never_acts_unseen(quick, button):
    quick.add_contest(publish="live")
    quick.organizer.do(f"{DESK}/announcements", text="Hello")
    before = changes.revision_of(quick.db, quick.contest())
    quick.now += 1
    preview = quick.organizer.client.post(
        f"{DESK}/{button}", data={"csrf_token": quick.organizer.csrf_token()}
    )
    assert changes.revision_of(quick.db, quick.contest()) == before
    quick.organizer.confirm(preview)
    assert changes.revision_of(quick.db, quick.contest()) > before


def test_a_change_that_leaves_no_record_is_rolled_back(quick):
    def forgetful(db, contest, actor):
        notices.announce(db, contest.id, "Hello")
        return changes.Applied("Announced.")

    contest = quick.add_contest()
    with pytest.raises(changes.FalseResult, match="no entry in the audit log"):
        changes.make(quick.db, contest, "a test", forgetful, changes.Approval(revision=0))
    assert notices.announcements(quick.db, contest.id) == []


def test_a_change_that_writes_and_denies_it_is_rolled_back(quick):
    def stealthy(db, contest, actor):
        notices.announce(db, contest.id, "Hello")
        return changes.Unchanged("There was nothing to do.")

    contest = quick.add_contest()
    with pytest.raises(changes.FalseResult, match="wrote to the database"):
        changes.make(quick.db, contest, "a test", stealthy, changes.Approval(revision=0))
    assert notices.announcements(quick.db, contest.id) == []


def test_a_harmless_edit_saves_at_once_however_busy_the_contest_is(quick):
    quick.add_contest(closes="2027-04-20", publish="live")
    page = quick.organizer.get(EDIT)
    quick.enter(ann=says(1), bob=says(2))
    quick.settle()
    for _ in range(2):  # the second time, after going Back
        assert quick.organizer.send(page, title="New", closes="2027-04-25T10:00").status_code == 302
    assert quick.contest().config.title == "New"
    (entry, _) = AuditLog(quick.db, "cup")[0:100]
    assert (
        entry.text
        == "Changed Title from cup to New; Deadline from Wed 21 Apr 2027, 00:00 UTC to Sun 25 Apr 2027, 10:00 UTC."
    )


def test_a_stale_form_keeps_what_was_typed_and_says_what_has_changed(quick):
    quick.add_contest(stages=list(CUP))
    page = quick.organizer.get(EDIT)
    quick.enter(ann=says(1))
    quick.close()
    conflict = quick.organizer.send(page, about="A long text.\r\nOf two lines.")
    assert (conflict.status_code, phase(quick), quick.contest().config.about) == (409, "closed", "")
    assert "Deadline from none to Tue 13 Apr 2027, 10:00:02 UTC" in text_of(conflict)
    assert quick.organizer.send(conflict).status_code == 302
    assert (phase(quick), quick.contest().config.about) == ("closed", "A long text.\nOf two lines.")


def test_a_form_that_was_refused_is_still_known_to_be_stale(quick):
    quick.add_contest()
    refused = quick.organizer.press(EDIT, timezone="Nowhere")
    quick.close()
    assert quick.organizer.send(refused, timezone="UTC").status_code == 409


def test_correcting_the_time_zone_after_closing_is_previewed(quick):
    quick.set_time("2027-04-13 10:00", "Asia/Seoul")
    closed(quick, 3, *CUP, timezone="Asia/Seoul")
    preview = quick.organizer.press(EDIT, timezone="UTC")
    for words in (
        "Entries reopen, until Tue 13 Apr 2027, 10:00 UTC",
        "9.0 hours later",
        "hidden standings are dropped",
    ):
        assert words in text_of(preview)
    assert (phase(quick), quick.contest().config.timezone) == ("closed", "Asia/Seoul")
    assert form_in(quick.organizer.send(preview, keep_editing="1"))["timezone"] == ["UTC"]
    quick.organizer.confirm(preview)
    assert phase(quick) == "open"


def test_nothing_stale_is_exported_once_the_deadline_has_moved(quick):
    closed(quick, 3, *CUP)
    assert edit(quick, closes="2027-04-20T00:00").status_code == 302
    assert not any(row["final"] for row in quick.hidden_standings())
    quick.enter(newcomer=says(99))
    quick.settle()
    assert [(row["name"], row["final"]) for row in quick.hidden_standings()][:1] == [("newcomer", False)]


def test_a_deadline_in_the_past_names_whom_it_leaves_out_and_nobody_is_drawn(quick):
    quick.add_contest(stages=[CUP[0], KNOCKOUT | {"automatic": True}], publish="live")
    quick.enter(ann=says(1))
    quick.set_time("2027-04-13 12:00")
    quick.enter(ann=says(2), bob=says(3))
    quick.settle()
    preview = text_of(quick.organizer.press(EDIT, closes="2027-04-13T11:00"))
    for words in (
        "Entries close now",
        "left out: bob",
        "another version than they do now: ann",
        "starts by itself",
    ):
        assert words in preview
    preview = quick.organizer.press(EDIT, closes="2027-04-13T09:00")
    assert "left out: ann bob No bot is left in play" in text_of(preview)
    quick.organizer.confirm(preview)
    quick.settle()
    assert "No bot would go on" in quick.organizer.post(f"{DESK}/stages/1/start").text
    assert quick.person("ann").api("/contests/cup/entry").json["state"] == "no good version"
    quick.organizer.confirm(quick.organizer.press(EDIT, closes="2027-04-14T09:00"))
    quick.settle()
    assert quick.names() == ["bob", "ann"]


def test_a_ruling_is_previewed_with_the_ranks_and_the_finalists_that_it_changes(quick):
    closed(quick, 3, *CUP)
    quick.organizer.do(f"{DESK}/tell")
    page = f"{DESK}/entrants/{quick.person('bot1').entrant().id}"
    before = quick.hidden_standings(), notices.outbox(quick.db), AuditLog(quick.db)[0:100]
    preview = quick.organizer.press(page, f"{page}/disqualify", reason="Because.")
    for words in ("bot2 2 → 1 bot3 3 → 2 bot1 1 → no rank", "now go on: bot3", "get a correction: bot1"):
        assert words in text_of(preview)
    assert (quick.hidden_standings(), notices.outbox(quick.db), AuditLog(quick.db)[0:100]) == before
    quick.organizer.confirm(preview)
    assert [row["name"] for row in quick.hidden_standings()] == ["bot2", "bot3"]


def test_a_preview_is_applied_only_to_the_revision_that_it_showed(quick):
    closed(quick, 4, *CUP)
    preview = quick.organizer.press(DESK, f"{DESK}/stages/1/start")
    assert "These bots go on: bot1 bot2 These bots do not: bot3 bot4" in text_of(preview)
    quick.person("bot2").do("/contests/cup/withdraw")
    again = quick.organizer.send(preview)
    assert (again.status_code, quick.contest().stage.number) == (409, 0)
    assert all(words in text_of(again) for words in ("Withdrew bot2", "These bots go on: bot1 bot3"))
    quick.organizer.confirm(again)
    assert "has begun already" in text_of(quick.organizer.send(again, form_key="another tab's"))


def test_confirming_twice_makes_one_ruling(quick):
    closed(quick, 3, *CUP)
    for ruling in ("withdraw", "disqualify"):
        rule(quick, "bot1", ruling)
    page = f"{DESK}/entrants/{quick.person('bot1').entrant().id}"
    preview = quick.organizer.press(page, f"{page}/reinstate", reason="Because.")
    assert [quick.organizer.send(preview).status_code for _ in range(2)] == [302, 302]
    quick.restart()
    assert quick.organizer.send(preview).status_code == 302
    assert quick.organizer.send(preview, form_key="another tab's").status_code == 409
    assert quick.person("bot1").api("/contests/cup/entry").json["state"] == "withdrawn"


def test_uploads_in_the_last_seconds_do_not_keep_entries_from_being_closed(quick):
    quick.add_contest()
    preview = quick.organizer.press(DESK, f"{DESK}/close")
    quick.enter(ann=says(1))
    quick.settle()
    quick.organizer.confirm(preview)
    assert phase(quick) == "closed"


def test_two_changes_of_settings_are_both_pending_and_shown(quick):
    quick.add_contest(publish="live")
    quick.enter(ann=says(1), bob=says(2))
    quick.settle()
    for typed in ({"settings.rounds": "5"}, {"settings.memory_mb": "64"}):
        quick.organizer.press(EDIT, **typed)
    quick.organizer.do(f"{DESK}/rejudge/start")
    quick.close()
    assert "memory_mb from 256 to 64; rounds from 2 to 5" in quick.organizer.text(DESK)
    assert "Apply or discard it first" in quick.organizer.post(f"{DESK}/stages/0/reveal").text
    quick.organizer.confirm(quick.organizer.press(f"{DESK}/boards/1-preview", f"{DESK}/rejudge/apply"))
    assert quick.contest().config.settings == {
        "memory_mb": 64,
        "match_s": None,
        "start_s": 5.0,
        "rounds": 5,
        "stateful": False,
    }


def test_setting_a_value_back_ends_its_rejudge(quick):
    closed(quick, 2, LEAGUE)
    quick.organizer.press(EDIT, **{"settings.rounds": "5"})
    quick.organizer.confirm(quick.organizer.press(EDIT, **{"settings.rounds": "2"}))
    assert quick.contest().stage.rejudge_epoch is None


def test_each_stage_states_the_rules_that_it_was_played_by(world, tmp_path):
    world.add_contest(stages=[CUP[0], {"format": "knockout"}], settings={"rounds": 7})
    world.enter(a=always("attack"), b=charges_to(2))
    world.close()
    world.organizer.do(f"{DESK}/stages/1/start")
    world.settle()
    edit(world, **{"settings.rounds": "9", "settings.think_s": "0.5"})
    world.settle()
    world.organizer.do(f"{DESK}/rejudge/apply")
    world.organizer.do(f"{DESK}/stages/1/reveal")
    assert flaw_of_archive(world, tmp_path) is None
    archived = zipfile.ZipFile(tmp_path / "cup.zip").read("rules.html").decode()
    for page in (world.stranger.get("/contests/cup/rules").text, archived):
        assert ("7 rounds" in page, "9 rounds" in page) == (True, False)  # a tie sets its own rounds
        assert page.index("think_s = 1.") < page.index("Knockout") < page.index("think_s = 0.5.")
    stages = world.stranger.api("/contests/cup").json["stages"]
    assert [(each["settings"].get("rounds"), each["settings"]["think_s"]) for each in stages] == [
        (7, 1),
        (None, 0.5),
    ]
    assert "can no longer be changed" in text_of(edit(world, **{"settings.rounds": "3"}))


def test_new_settings_after_a_stage_is_revealed_are_for_the_later_ones(quick, tmp_path):
    closed(quick, 3, LEAGUE, LEAGUE)
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    quick.organizer.press(EDIT, **{"settings.rounds": "5"})
    quick.organizer.do(f"{DESK}/stages/1/start")
    quick.settle()
    quick.organizer.do(f"{DESK}/stages/1/reveal")
    assert [each["settings"]["rounds"] for each in quick.stranger.api("/contests/cup").json["stages"]] == [
        2,
        5,
    ]
    assert flaw_of_archive(quick, tmp_path) is None


@pytest.mark.parametrize("options", ['draw = "random"\nbest_of = [3]', 'draw = "seeded"\nbest_of = [5]'])
def test_a_drawn_stage_keeps_its_options(quick, options):
    closed(quick, 4, KNOCKOUT)
    assert "has been drawn" in text_of(edit(quick, **{"stages.0.options": options}))


def test_a_new_sample_size_after_the_draw_is_previewed_and_announced(quick):
    closed(quick, 3, LEAGUE)
    preview = quick.organizer.press(EDIT, **{"stages.0.options": "legs = 4"})
    assert "hidden ranks can change" in text_of(preview)
    quick.organizer.confirm(preview)
    quick.settle()
    assert "4 legs now decide it, up from 1" in quick.stranger.text("/contests/cup")
    assert quick.hidden_standings()[0]["wins"] == 8


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"opens": "2027-05-02T00:00", "closes": "2027-05-01T00:00"}, "“Deadline” must come after “Opens”."),
        ({"closes": "soon"}, "“Deadline” must be a date"),
        ({"publish_hour": "25"}, "“Hour of the daily board” must be a whole number <= 23"),
        ({"prizes": "1, x"}, "“The last place of each prize” has an entry that must be"),
        ({"stages.0.advance": "half"}, "Stage 1: “How many go on” must be"),
        ({"stages.0.options": f"legs = {'9' * 5000}"}, "thousands of digits"),
        ({"stages.0.options": f"legs = 0x{'f' * 5000}"}, "thousands of digits"),
        ({"stages.0.advance": "9" * 5000}, "“How many go on” must be"),
        ({"settings.rounds": "9" * 5000}, "'rounds' must be"),
        ({"timezone": "KST"}, "'Asia/Seoul'"),
        ({"timezone": "GMT+9"}, "Use a name such as"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_the_forms_errors_name_its_labels(quick, typed, words):
    quick.add_contest()
    response = quick.organizer.press(EDIT, **typed)
    assert (response.status_code, words in text_of(response)) == (400, True), text_of(response)


def test_a_number_of_thousands_of_digits_in_a_file_is_refused(quick):
    text = f'slug = "cup"\ngame = "duragonball"\npublish_hour = {"9" * 5000}'
    assert (
        "thousands of digits"
        in quick.organizer.post("/desk/import", file=(io.BytesIO(text.encode()), "a.toml")).text
    )


def test_the_audit_log_is_in_words(quick):
    quick.add_contest(stages=list(CUP))
    quick.now += 0.123456
    quick.organizer.press(
        EDIT, prizes="1 5", languages=["python"], **{"stages.1.options": "best_of = [3, 7]"}
    )
    quick.close()
    quick.organizer.do("/labs/reversi/solves", size="4")
    quick.organizer.do("/labs/reversi/solves/1/stop")
    log = " ".join(each.text for each in AuditLog(quick.db)[0:100])
    assert not set("[]{}'") & set(log)
    assert "123456" not in log
    for words in ("prize from 1, 2, 3 to 1, 5", "Stage 2, best_of from 3 to 3, 7", "Stopped the solve of 4"):
        assert words in log


def test_a_stage_that_begins_after_its_own_deadline_has_all_who_reached_it(quick):
    quick.add_contest(stages=[LEAGUE | {"advance": 3}, LEAGUE | {"closes": "2027-04-14"}])
    quick.enter(ann=says(10), bob=says(0))
    quick.set_time("2027-04-16 10:00")
    quick.enter(best=says(30))
    quick.settle()
    quick.now += 0.25
    preview = quick.organizer.press(DESK, f"{DESK}/close")
    assert "is past, so it takes no new versions" in text_of(preview)
    quick.organizer.confirm(preview)
    quick.now += 1
    quick.settle()
    assert [(row["name"], row["stage"]) for row in quick.hidden_standings()][:1] == [("best", "League 2")]
    quick.step()
    assert quick.organizer.press(EDIT, title="Still editable").status_code == 302


@pytest.mark.parametrize("typed", [{"stages.1.automatic": "true"}, {"stages.1.open_days": "3"}])
def test_an_edit_that_lets_the_next_stage_start_is_previewed(quick, typed):
    closed(quick, 3, *CUP)
    preview = text_of(quick.organizer.press(EDIT, **typed))
    assert ("Knockout starts by itself" in preview, "These bots go on: bot1 bot2" in preview) == (True, True)


def test_discarding_a_rejudge_that_holds_back_the_next_stage_is_previewed(quick):
    quick.add_contest(stages=[CUP[0], KNOCKOUT | {"automatic": True}])
    quick.enter(ann=says(10), bob=says(0))
    quick.organizer.do(f"{DESK}/rejudge/start")
    quick.close()
    assert "starts by itself" in text_of(quick.organizer.press(DESK, f"{DESK}/rejudge/discard"))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"replays": "public"}, "Anyone can watch"),
        ({"publish": "live"}, "become public"),
        ({"timezone": "Asia/Seoul"}, "9.0 hours earlier"),
    ],
)
def test_an_edit_that_publishes_something_or_shifts_the_deadline_is_previewed(quick, typed, words):
    quick.add_contest(closes="2027-04-20")
    quick.enter(ann=says(10), bob=says(0))
    quick.settle()
    assert words in text_of(quick.organizer.press(EDIT, **typed))


def test_the_time_zone_of_a_finished_contest_can_be_corrected(quick):
    quick.now += 0.25
    closed(quick, 2, LEAGUE, opens="2027-04-13T09:00:00")
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    typed = {"timezone": "Asia/Seoul", "opens": "2027-04-13T18:00", "closes": "2027-04-13T19:00:03"}
    assert quick.organizer.press(EDIT, **typed).status_code == 302


def test_legs_that_were_dropped_are_not_listed_as_deciding(quick):
    closed(quick, 3, LEAGUE | {"legs": 4})
    quick.organizer.confirm(quick.organizer.press(EDIT, **{"stages.0.options": "legs = 1"}))
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    assert (
        len(quick.stranger.api(f"/contests/cup/bots/{quick.person('bot1').entrant().id}").json["matches"])
        == 2
    )


def test_removing_the_stages_after_a_revealed_one_ends_the_contest(quick):
    closed(quick, 3, *CUP)
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    preview = quick.organizer.press(EDIT, **{"stages.1.format": ""})
    assert "The contest ends" in text_of(preview)
    quick.organizer.confirm(preview)
    assert (phase(quick), quick.show()["kind"]) == ("over", "podium")
