"""The labs' runs, solves and similarity reports of format 2 open whole, now that all are jobs."""

import shutil
import sqlite3
from contextlib import closing

from judge.store import Database, jobs, reversi, similarity
from judge.store.similarity import MarkedPair, MarkedSource, SimilarityReport
from tests.released.make import FOLDER

# As that release wrote them.
ROWS = """
DELETE FROM lab_jobs; DELETE FROM reversi_solves; DELETE FROM similarity_reports;
INSERT INTO lab_jobs (id, function, argument, is_eager, created_at, value, error, progress, state) VALUES
    (1, 'monopoly', '{"seed":1}', 0, 11, '{"games":5}', NULL, 0.9, NULL),
    (2, 'monopoly', '{"seed":2}', 0, 12, NULL, NULL, 0.25, '[[1,2]]'),
    (3, 'monopoly', '{"seed":3}', 0, 13, NULL, 'It was stopped.', 0.5, NULL),
    (4, 'monopoly', '{"seed":4}', 0, 14, NULL, 'A worker died.', 0, NULL),
    (5, 'reversi', '{"board":"X"}', 1, 15, '{"value":8}', NULL, 0, NULL);
INSERT INTO monopoly_games VALUES (1, 1, 30, 2, '[]', '[]');
INSERT INTO reversi_solves (id, size, board, side, leaf_empties, state, value, line, error) VALUES
    (1, '4x4', 'a', 'X', 8, 'done', -10, '["a2"]', NULL),
    (2, '4x4', 'b', 'X', 8, 'running', NULL, NULL, NULL),
    (3, '4x4', 'c', 'X', 8, 'stopped', NULL, NULL, NULL),
    (4, '4x4', 'd', 'X', 8, 'stopped', NULL, NULL, 'A worker died.');
INSERT INTO similarity_reports VALUES (1, CAST(
    '{"made_at":20.0,"own":2,"earlier":0,"unread":[3],"pairs":[{"similarity":0.5,"sides":[
    {"submission":1,"spans":{"ボット.js":[[1,4]]}},{"submission":2,"spans":{"b.js":[[2,5]]}}]}]}' AS BLOB));
"""


def test_its_jobs_keep_their_results_and_those_under_way_go_on(tmp_path):
    shutil.copytree(FOLDER / "format-2/data", tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data/judge.db")) as old:
        old.executescript(ROWS)
    db = Database(tmp_path / "data")

    runs = [jobs.find(db, "monopoly", {"seed": seed}) for seed in (1, 2, 3, 4)]
    assert [(run.id, run.status, run.started_at, run.value, run.state, run.error) for run in runs] == [
        (1, "done", 11, {"games": 5}, None, ""),
        (2, "waiting", 12, None, [[1, 2]], ""),
        (3, "stopped", 13, None, None, ""),
        (4, "failed", 14, None, None, "A worker died."),
    ]
    assert db.rows("SELECT job_id, rounds FROM monopoly_games").fetchall() == [(1, 30)]
    assert jobs.find(db, "reversi", {"board": "X"}).value == {"value": 8}
    assert [(each.id, each.state, each.value, each.error) for each in reversi.solves(db)] == [
        (4, "stopped", None, True),
        (3, "stopped", None, False),
        (2, "running", None, False),
        (1, "done", -10, False),
    ]
    sides = MarkedSource(1, {"ボット.js": [(1, 4)]}), MarkedSource(2, {"b.js": [(2, 5)]})
    report = SimilarityReport(20.0, 2, 0, [3], [MarkedPair(0.5, sides)])
    assert similarity.report_of(similarity.search_of(db, 1)) == report
    assert similarity.report_of(similarity.start_search(db, 1)) == report  # it stays until the next is ready
    assert db.rows("PRAGMA foreign_key_check").fetchall() == []
