"""Long jobs on a running server: they show progress, can be stopped, and outlast a restart."""

import io
import signal
import zipfile
from contextlib import suppress

import psutil
import pytest

from games.monopoly.board import DEFAULT
from judge.archive import checking, packing
from judge.health import status
from judge.labs.monopoly.config import to_text
from judge.scheduler import job_processes
from judge.store import Database, jobs
from tests.server import Server, wait_for
from tests.stand_ins import says
from tests.world import charges_to
from web.archive.job import Exports

DESK = "/contests/cup/desk"


def job_process(server):
    """The process of the job that is running, once there is one. It is halted, so the test sets the pace."""

    def found():
        for child in psutil.Process(server.process.pid).children():
            with suppress(psutil.Error):
                if job_processes.__name__ in child.cmdline():
                    return child
        return None

    process = wait_for(found, every_s=0.01)
    process.suspend()
    return process


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_an_export_and_a_search_outlast_a_crash_and_a_restart_and_can_be_stopped(world, tmp_path):
    world.set_time("2020-04-13 10:00")  # the server's clock is the real one
    world.add_contest(stages=[{"format": "league"}])
    world.enter(**{f"bot{mp}": charges_to(mp) for mp in range(3)})
    world.finish()
    with Server(world.folder, "--jobs", 1) as server:
        desk, db = server.desk(), Database(server.data)

        desk.post(f"{DESK}/archive/start")
        process = job_process(server)
        assert "The archive is being made" in desk.text(DESK)
        desk.post(f"{DESK}/archive/stop")
        wait_for(lambda: is_gone(process))
        assert "It was stopped" in desk.text(DESK)

        desk.post(f"{DESK}/similar/start")
        job_process(server).kill()  # as for a lack of memory
        desk.wait_for_words(f"{DESK}/sources", "3 sources of this contest")

        desk.post(f"{DESK}/archive/start", sources="1")
        process = job_process(server)
        server.stop(signal.SIGKILL)
        wait_for(lambda: is_gone(process))
        server.start()
        desk.wait_for_words(DESK, "Download the archive")
        archive = desk.get(f"{DESK}/archive.zip")
        assert "Warning" not in server.output

        server.restart()
        assert desk.get(f"{DESK}/archive.zip") == archive
        assert "3 sources of this contest" in desk.text(f"{DESK}/sources")
        (file,) = (db.folder / "jobs").iterdir()
        with packing.Reader(file) as reader:
            assert checking.first_flaw(reader, None, None) is None

        world.organizer.do(f"{DESK}/entrants/{world.person('bot0').entrant().id}/name", name="Polite")
        wait_for(lambda: not file.exists())
        assert "Download the archive" not in desk.text(DESK)


def test_a_lab_run_shows_progress_lets_others_by_goes_on_after_a_restart_and_stops(tmp_path):
    with Server(tmp_path / "data", "--jobs", 1) as server:
        server.add_contest('slug = "cup"\ngame = "duragonball"\npublish = "live"')
        desk, db = server.desk(), Database(server.data)
        desk.post("/labs/monopoly", kind="simulate", games="100000000", config=to_text(DEFAULT))
        wait_for(lambda: jobs.by_id(db, 1).progress)
        assert "% done" in desk.text("/labs/monopoly/runs/1")
        for mp in range(2):
            server.upload("cup", server.add_user(f"bot{mp}")["token"], "a.js", charges_to(mp).encode())
        server.complete_standings("cup", 2)
        wait_for(lambda: server.request("/api/v1/labs/reversi/position?size=4")[0] == 200)
        server.stop()
        before = jobs.by_id(db, 1).progress
        server.start()
        assert wait_for(lambda: (now := jobs.by_id(db, 1).progress) != before and now) > before
        assert b"It was stopped" in desk.post("/labs/monopoly/runs/1/stop")
        wait_for(lambda: not status.read(db).busy)
        stopped = jobs.by_id(db, 1)
        assert stopped.status == "stopped"
        assert "Simulate 100,000,000 games Stopped" in desk.text("/labs/monopoly")
        desk.post("/labs/monopoly/runs/1/resume")
        assert (
            wait_for(lambda: (now := jobs.by_id(db, 1).progress) != stopped.progress and now)
            > stopped.progress
        )


@pytest.fixture
def finished(quick):
    quick.add_contest(stages=[{"format": "league"}])
    quick.enter(**{f"bot{number}": says(number) for number in range(3)})
    quick.finish()
    return quick


def test_an_export_shows_its_progress_and_starts_once(finished, monkeypatch):
    monkeypatch.setattr(job_processes, "_REPORT_EVERY_S", 0)
    pages, note_progress = [], jobs.note_progress

    def look_at_the_desk(*values):
        note_progress(*values)
        pages.append(finished.organizer.text(DESK))
        assert "No archive is ready" in finished.organizer.get(f"{DESK}/archive.zip").text

    monkeypatch.setattr(jobs, "note_progress", look_at_the_desk)
    page = finished.organizer.get(DESK)
    for _ in range(2):
        finished.organizer.send(page, f"{DESK}/archive/start")
        finished.organizer.do(f"{DESK}/archive/start", sources="1")
    finished.settle()
    assert [f"{number} of 6 matches" in page for number, page in enumerate(pages, 1)] == [True] * 6
    archive = zipfile.ZipFile(io.BytesIO(finished.organizer.get(f"{DESK}/archive.zip").data))
    assert archive.testzip() is None
    assert [name for name in archive.namelist() if name.startswith("sources/")] == []


def test_what_a_stopped_run_sends_back_is_not_taken_for_the_next_runs(finished):
    finished.organizer.do(f"{DESK}/archive/start")
    (first,) = jobs.waiting(finished.db, Exports.name)
    finished.organizer.do(f"{DESK}/archive/stop")
    finished.organizer.do(f"{DESK}/archive/start")
    jobs.finish(finished.db, first, {})
    jobs.fail(finished.db, first, "Too late.")
    assert jobs.by_id(finished.db, first.id).is_waiting


def test_an_archive_stays_until_the_next_is_ready(finished):
    data = finished.archive()
    for action in ("start", "stop"):
        finished.organizer.do(f"{DESK}/archive/{action}", **({"sources": "1"} if action == "start" else {}))
        jobs.drop_outdated(finished.db)
        assert finished.organizer.get(f"{DESK}/archive.zip").data == data
        assert "with the sources" not in finished.organizer.text(DESK)
    assert finished.archive(sources="1") != data
    assert "with the sources" in finished.organizer.text(DESK)
    jobs.drop_outdated(finished.db)
    assert len(list((finished.folder / "jobs").iterdir())) == 1


def test_an_export_whose_file_a_restore_left_behind_is_offered_again(finished):
    data = finished.archive()
    (file,) = (finished.folder / "jobs").iterdir()
    file.unlink()
    assert "Download the archive" not in finished.organizer.text(DESK)
    assert finished.archive() == data


def test_a_search_that_was_running_during_an_erasure_begins_anew(finished):
    finished.organizer.do(f"{DESK}/similar/start")
    (search,) = jobs.waiting(finished.db, "similarity")
    finished.organizer.do("/desk/erase", email=finished.person("bot0").user.email)
    assert not jobs.is_wanted(finished.db, search)
    finished.settle()
    assert "2 sources of this contest" in finished.organizer.text(f"{DESK}/sources")
