"""A real server in a process of its own, on loopback."""

import json
import re
import signal
import time
import urllib.error
import urllib.request
from html import unescape
from http.cookiejar import CookieJar
from urllib.parse import urlencode

from judge.contests.contest_file import read_toml
from judge.contests.setup import creating
from judge.people import accounts
from judge.store import Database
from tests.support import start_judge, without_compilers
from tests.world import forms_of

RELOAD_S = 0.5  # asking more often takes the cores from the matches that a test waits for


def wait_for(check, timeout_s=120, every_s=0.05):
    """The longer it has waited, the less often it checks."""
    started = time.monotonic()
    while not (found := check()):
        waited_s = time.monotonic() - started
        assert waited_s < timeout_s, "it did not happen in time"
        time.sleep(max(every_s, min(waited_s / 20, RELOAD_S)))
    return found


class Browser:
    def __init__(self, server, account):
        self._url, self.token = server.url, account["token"]
        self.cookies = CookieJar()
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(self.cookies)
        )
        self.post("/signin", email=account["email"], password=account["password"])

    def get(self, path, body=None):
        with self._opener.open(self._url + path, body, timeout=120) as response:
            return response.read()

    def text(self, path):
        return " ".join(unescape(re.sub(r"<[^>]+>", " ", self.get(path).decode())).split())

    def wait_for_words(self, path, words):
        wait_for(lambda: words in self.text(path), every_s=RELOAD_S)

    def post(self, path, **fields):
        fields["csrf_token"] = re.search(rb'name="csrf_token" value="([^"]+)"', self.get("/signin"))[1]
        page = self.get(path, urlencode(fields).encode())
        if b'name="approved"' in page:  # a preview, which is confirmed with its own form
            page = self.get(path, urlencode(forms_of(path, page.decode())[path], doseq=True).encode())
        return page


class Server:
    def __init__(self, data, *arguments, command="serve", program=None):
        self.data, self.port, self._program = data, 0, program
        self._arguments = [command, "--data", data, *arguments]
        self._log = data.with_name(f"{data.name}.log")

    @property
    def output(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("w") as log:
            options = {"stdout": log, "stderr": log, "env": without_compilers(self.data.parent)}
            self.process = start_judge(
                *self._arguments, "--port", self.port, program=self._program, **options
            )

        def address():
            assert self.process.poll() is None, self.output
            return re.search(r"(http://127.0.0.1:(\d+))", self.output)

        self.url, self.port = wait_for(address).groups()
        assert self.request("/healthz")[0] == 200

    def restart(self):
        self.stop()
        self.start()

    def health(self, words, is_there=True):
        """Waits until a problem with these words is on the list, or is not. Returns the status."""

        def status():
            status, answer = self.request("/healthz")
            assert answer["ok"] == (status == 200)
            return any(words in each for each in answer["problems"]) == is_there and status

        return wait_for(status)

    def desk(self):
        """An organizer's browser."""
        account = self._organizer = getattr(self, "_organizer", None) or self.add_user(
            "boss", is_organizer=True
        )
        return Browser(self, account)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def add_contest(self, text):
        creating.create(Database(self.data), read_toml(text), "a test")

    def add_user(self, name, is_organizer=False):
        db, password = Database(self.data), "long enough" if is_organizer else None
        user = accounts.add(db, f"{name}@example.org", name, password, is_organizer)
        return {"email": user.email, "password": password, "token": accounts.new_token(db, user)}

    def request(self, path, token=None, body=None, **headers):
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(urllib.request.Request(self.url + path, body, headers), timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            data, self.last_headers = response.read(), response.headers
        return response.status, json.loads(data) if "json" in response.headers["Content-Type"] else data

    def upload(self, slug, token, name, data):
        return self.post_file(f"/api/v1/contests/{slug}/submissions", token, name, data)

    def post_file(self, path, token, name, data):
        head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + data + b"\r\n--edge--\r\n"
        kind = {"Content-Type": "multipart/form-data; boundary=edge"}
        return self.request(path, token, body, **kind)

    def standings(self, slug):
        return self.request(f"/api/v1/contests/{slug}/standings")[1]

    def complete_standings(self, slug, count, timeout_s=120):
        def complete():
            answer = self.standings(slug)
            return answer["complete"] and len(answer["standings"]) == count and answer["standings"]

        return wait_for(complete, timeout_s, RELOAD_S)

    def sign_in(self, page, email, password):
        page.goto(f"{self.url}/signin")
        page.get_by_label("E-mail address").fill(email)
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()


def write_source(page, text):
    """Replaces all that the studio's editor holds, as pasting would."""
    page.locator(".ace_editor").click()
    page.keyboard.press("Control+a")
    page.get_by_role("textbox", name="Source code").evaluate(
        """(node, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            node.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )
