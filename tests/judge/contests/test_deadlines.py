"""The lock against slow uploads, and against a clock that jumps."""

import socket
import threading

import pytest

from judge.contests.uploads import entries
from tests.judge.contests.test_rulings import DESK, KNOCKOUT, LEAGUE
from tests.server import wait_for
from tests.stand_ins import says
from tests.world import text_of
from web import server

AUTOMATIC = [LEAGUE | {"advance": 2}, KNOCKOUT | {"automatic": True}]


@pytest.mark.parametrize("name", ["newcomer", "weak"])
def test_the_lock_and_the_daily_board_wait_for_an_upload_however_long_it_takes_to_store(
    quick, monkeypatch, name
):
    quick.add_contest(stages=AUTOMATIC, closes="2027-04-15T12:00:00")
    quick.enter(strong=says(20), fair=says(10), weak=says(0))
    quick.settle("2027-04-14 08:59:59")
    store = entries.submit

    def slowly(*arguments):
        quick.settle("2027-04-15 13:00")
        assert (quick.contest().stage.state, quick.standings()) == ("open", [])
        return store(*arguments)

    monkeypatch.setattr(entries, "submit", slowly)
    quick.person(name).submit(says(50))
    quick.settle()
    assert quick.names()[0] == name
    assert [(row["name"], row["stage"]) for row in quick.hidden_standings()[:2]] == [
        (name, "Knockout"),
        ("strong", "Knockout"),
    ]


def test_an_upload_that_is_refused_holds_up_nothing(quick):
    quick.add_contest(stages=AUTOMATIC, closes="2027-04-14T12:00:00")
    assert quick.person("ann").upload(("bot.js", b"")).status_code == 400
    quick.settle("2027-04-14 12:00")
    assert quick.contest().stage.is_decided


def test_an_upload_has_its_receipt_while_it_waits_for_a_thread(quick, monkeypatch):
    """On the real HTTP server, with its only thread held by another request."""
    quick.add_contest()
    entered, release = threading.Event(), threading.Event()
    quick.app.add_url_rule("/slow", "slow", lambda: str(entered.set() or release.wait(60)))
    monkeypatch.setattr(server, "_THREADS", 1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        http = server.http_server(quick.app, listener)
        running = threading.Thread(target=http.run, daemon=True)
        running.start()
        slow, upload = (socket.create_connection(listener.getsockname(), 60) for _ in range(2))
        slow.sendall(b"GET /slow HTTP/1.0\r\n\r\n")
        assert entered.wait(60)
        received = quick.now
        upload.sendall(b"POST /api/v1/contests/cup/submissions HTTP/1.0\r\nContent-Length: 1\r\n\r\nx")
        wait_for(lambda: len(quick.db.receipts._open))
        quick.now += 100
        assert quick.db.receipts.stored_until() == received
        release.set()
        assert upload.recv(100).startswith(b"HTTP/1.0 401")
        wait_for(lambda: quick.db.receipts.stored_until() == quick.now)
        slow.close(), upload.close()
        http.trigger.pull_trigger(lambda: http.asyncore.close_all(http._map))
        running.join(60)
        http.task_dispatcher.shutdown()


def jump(world, then=lambda: None):
    now = world.now
    world.now += 40 * 86_400
    then()
    world.settle()
    world.now = now + 5
    world.settle()


def test_the_desk_withdraws_boards_that_are_dated_in_the_future(quick):
    quick.add_contest(closes="2027-08-01", replays="public")
    quick.enter(ann=says(20), bob=says(10))
    quick.settle("2027-04-14 10:00")
    quick.enter(cy=says(30))
    jump(quick, lambda: quick.enter(ann=says(0)))
    quick.enter(ann=says(50))
    quick.settle()
    assert "Dated in the future: 40 daily boards, uploads" in quick.organizer.text(DESK)
    quick.organizer.confirm(quick.organizer.press(DESK, f"{DESK}/future/withdraw"))
    assert quick.stranger.api("/contests/cup/standings").json["boards"] == ["1-2027-04-14"]
    keys = [key for (key,) in quick.db.rows("SELECT key FROM results")]
    assert (
        sum(quick.stranger.api(f"/contests/cup/matches/{key}").status_code == 200 for key in keys)
        == 2
        < len(keys)
    )
    assert "are withdrawn" in quick.stranger.text("/contests/cup")
    assert "Nothing in this contest is dated" in text_of(quick.organizer.post(f"{DESK}/future/withdraw"))
    quick.settle("2027-04-15 10:00")
    assert quick.names() == [
        "ann",
        "cy",
        "bob",
    ]  # her last upload counts, and not the one with the later date


def test_a_lock_that_a_jump_of_the_clock_caused_is_undone_by_itself(quick):
    quick.add_contest(closes="2027-04-20", publish="live")
    quick.enter(ann=says(20), bob=says(10))
    jump(quick)
    assert quick.person("cy").upload(says(1)).status_code == 201
    assert not any(row["final"] for row in quick.hidden_standings())


def test_the_desk_takes_back_a_stage_that_a_jump_of_the_clock_started(quick):
    quick.add_contest(closes="2027-04-20", publish="live", stages=AUTOMATIC)
    quick.enter(ann=says(20), bob=says(10))
    jump(quick)
    preview = quick.organizer.press(DESK, f"{DESK}/future/withdraw")
    assert all(words in text_of(preview) for words in ("Knockout is taken back", "Entries reopen"))
    quick.organizer.confirm(preview)
    quick.enter(cy=says(30))
    quick.settle("2027-04-21 01:00")
    assert [row["name"] for row in quick.hidden_standings()] == ["cy", "ann", "bob"]
