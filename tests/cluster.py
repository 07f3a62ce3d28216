"""A real Redis and real workers, on loopback."""

import os
import re
import signal
import socket
import subprocess
from contextlib import suppress

import redis

from tests.server import wait_for
from tests.support import JUDGE, without_compilers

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

    def start_worker(self, with_compilers=False):
        env = {**(os.environ if with_compilers else without_compilers(self.folder)), "JUDGE_REDIS": self.url}
        worker = subprocess.Popen(
            [*JUDGE, "worker", "--jobs", "1"], env=env, stdout=subprocess.PIPE, text=True
        )
        self.workers.append(worker)
        worker.name = re.match(r"Worker (\S+) is ready", worker.stdout.readline())[1]
        return worker

    def holds_work(self, worker):
        beat = self.connection.hget("judge:stations", worker.name)
        return beat and b'"held":[]' not in beat

    def close(self):
        for process in (*self.workers, self._redis):
            process.send_signal(signal.SIGKILL)
            process.wait()
