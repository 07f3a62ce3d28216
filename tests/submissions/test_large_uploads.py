"""A contest that takes trained models."""

import hashlib
import random
import zipfile

import pytest

from judge.contests.contest_file import read_toml
from judge.errors import InputError
from tests.server import Server, wait_for
from tests.submissions.test_uploads import zipped
from tests.support import judge, judge_json

MODEL = random.Random(1).randbytes(25 << 20)
BOT = f"import hashlib\nassert hashlib.md5(open('net/model.bin', 'rb').read()).hexdigest() == '{hashlib.md5(MODEL).hexdigest()}'\nprint(0)"
UPLOAD = zipped({"main.py": BOT, "net/model.bin": MODEL, "logs/": ""}, zipfile.ZIP_STORED)
CONTEST = 'slug = "{}"\ngame = "snake"\n{}\n[[stages]]\nformat = "marathon"\nexamples = 1\nprovisional = 1\nsystem = 1'


def test_a_model_goes_from_the_upload_through_redis_to_the_archive(cluster, tmp_path):
    cluster.start_redis()
    cluster.start_worker()
    with Server(tmp_path / "data", "--redis", cluster.url) as server:
        server.add_contest(CONTEST.format("large", "upload_mb = 26"))
        server.add_contest(CONTEST.format("usual", ""))
        token, desk = server.add_user("ann")["token"], server.desk()
        status, answer = server.upload("usual", token, "a.zip", UPLOAD)
        assert (status, "limit is 20 MB" in answer["error"]) == (413, True)
        assert "limit is 26 MB" in server.upload("large", token, "a.zip", UPLOAD + bytes(2 << 20))[1]["error"]
        assert "An upload may have 26 MB" in desk.text("/contests/large/rules")

        id = server.upload("large", token, "a.zip", UPLOAD)[1]["id"]
        wait_for(lambda: server.request(f"/api/v1/submissions/{id}", token)[1]["status"] == "accepted")
        assert "net/model.bin 26.2 MB" in desk.text(f"/submissions/{id}")
        assert desk.get(f"/submissions/{id}/original") == UPLOAD
        desk.post("/contests/large/desk/close")
        desk.wait_for_words("/contests/large/desk", "Present the finals")
        desk.post("/contests/large/desk/stages/0/reveal")
    judge("export", "large", tmp_path / "a.zip", "--sources", "--data", server.data)
    assert judge_json("verify", tmp_path / "a.zip")["ok"]
    assert (tmp_path / "a.zip").stat().st_size > len(MODEL)


def test_the_limit_has_a_ceiling():
    with pytest.raises(InputError, match="200"):
        read_toml(CONTEST.format("a", "upload_mb = 201"))
