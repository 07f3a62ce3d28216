"""A real Redis and real workers, on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import redis

from judge.work.remote.queues import live_workers
from tests.server import wait_for
from tests.speed import forking
from tests.support import without_compilers

PASSWORD = "redis-password"


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers, self._redis = folder, [], None
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"

    def start_redis(self, tls=False):
        options = ["--port", self.port]
        if tls:
            key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
            request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
            subprocess.run(
                ["openssl", *request.split(), "-keyout", key, "-out", certificate],
                check=True,
                capture_output=True,
            )
            options = [
                "--port",
                0,
                "--tls-port",
                self.port,
                "--tls-cert-file",
                certificate,
                "--tls-key-file",
                key,
                "--tls-auth-clients",
                "no",
            ]
            self.url = f"{self.url.replace('redis:', 'rediss:', 1)}?ssl_ca_certs={certificate}"
        command = ["redis-server", *options, "--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD]
        self._redis = subprocess.Popen(list(map(str, command)), cwd=self.folder, stdout=subprocess.DEVNULL)

        def answers():
            with suppress(redis.ConnectionError):
                return self.connection.ping()

        self.connection = redis.Redis.from_url(self.url)
        wait_for(answers)

    def kill_redis(self):
        self._redis.kill()
        self._redis.wait()

    def start_worker(self, with_compilers=False, jobs=1, speed=None):
        env = {**(os.environ if with_compilers else without_compilers(self.folder)), "JUDGE_REDIS": self.url}
        # One machine has no cores of different speeds, and on a busy one the measure would vary.
        script = f"import botjudge.cli, judge.work.machine as m; m.measure_speed = lambda: {speed or 20.0}; botjudge.cli.main()"
        log = self.folder / f"worker{len(self.workers)}.log"
        with log.open("w") as errors:
            command = [sys.executable, "-P", "-c", script, "worker", "--jobs", str(jobs)]
            worker = forking.start(command, env=env, stdout=subprocess.PIPE, stderr=errors, text=True)
        self.workers.append(worker)
        worker.name, worker.log = re.match(r"Worker (\S+) is ready", worker.stdout.readline())[1], log
        return worker

    def holds_work(self, worker):
        return any(each.name == worker.name and each.busy for each in live_workers(self.connection).values())

    def rq_info(self):
        command = [Path(sys.executable).with_name("rq"), "info", "--raw", "--url", self.url]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def close(self):
        for process in filter(None, (*self.workers, self._redis)):
            process.send_signal(signal.SIGKILL)
            process.wait()
