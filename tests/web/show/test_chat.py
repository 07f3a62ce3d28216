"""Messages to a real receiver on loopback."""

import json
import re
import socket
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from apprise.plugins.discord import NotifyDiscord

from judge.errors import InputError, Problem
from judge.events.chat import Chat
from judge.events.news import as_text
from judge.events.receivers import read_address
from tests.proxies import make_certificate
from tests.server import wait_for
from tests.stand_ins import says

DESK = "/contests/cup/desk"


class Inbox(ThreadingHTTPServer):
    def __init__(self):
        self.messages, self.paths, self.status, self.is_free = [], [], 200, threading.Event()
        self.refusals = {}  # the status for a message with this word
        self.is_free.set()
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                inbox.is_free.wait(60)
                status = inbox.receive(body)
                inbox.paths.append(self.path)
                self.send_response(status)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?key=SECRET"

    def receive(self, body):
        refusals = (status for word, status in self.refusals.items() if word in body["message"])
        status = next(refusals, self.status)
        if status == 200:
            self.messages.append(body["message"])
        return status

    def take(self):
        taken, self.messages = self.messages, []
        return [each.rpartition("\n")[0] or each for each in taken]


class Discord(Inbox):
    def receive(self, body):
        """Its "Execute Webhook" takes content of up to 2,000 characters."""
        if not 0 < len(body["content"]) <= 2000:
            return 400
        self.messages.append(body["content"])
        return 204


class Teams(Inbox):
    def __init__(self, folder):
        super().__init__()
        key, certificate = make_certificate(folder)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"workflows://127.0.0.1:{self.server_port}/flow/signature"
        self.certificate = certificate

    def receive(self, body):
        """Keeps the lines that a card shows: a single line feed is a space, and a backslash is a backslash."""
        text = body["attachments"][0]["content"]["body"][-1]["text"]
        self.messages.append([line.replace("\n", " ") for line in re.split(r"\n\n|\r", text)])
        return 202


@pytest.fixture
def new_inbox():
    made = []

    def start(inbox=None):
        made.append(inbox or Inbox())
        threading.Thread(target=made[-1].serve_forever, daemon=True).start()
        return made[-1]

    yield start
    for each in made:
        each.is_free.set()
        each.shutdown()
        each.server_close()


def deliver(world, chat=None):
    """Without a chat, as after a restart."""
    world.settle()
    chat, idle = chat or Chat(world.db, "http://localhost", list), 0
    while idle < 2:
        chat.step()
        idle = 0 if chat.is_busy else idle + 1
        time.sleep(0.005)


def test_a_contest_is_told_from_its_first_announcement_to_its_podium_and_each_thing_once(quick, new_inbox):
    stages = [{"format": "league", "advance": 2}, {"format": "knockout"}]
    quick.add_contest(publish="live", closes="2027-04-13T14:00:00", stages=stages)
    inbox, organizer = new_inbox(), quick.organizer
    organizer.do(f"{DESK}/announcements", text="Before the chat was added")
    organizer.press(f"{DESK}/event", f"{DESK}/chats", url=inbox.url)
    assert "SECRET" not in organizer.get(f"{DESK}/event").text + organizer.text(f"{DESK}/audit")

    def told(at=None):
        quick.settle(at)
        deliver(quick)
        return inbox.take()

    organizer.do(f"{DESK}/announcements", text="Pizza is here")
    assert told() == ["Pizza is here"] and inbox.paths == ["/hook?key=SECRET"]
    quick.enter(ann=says(5), bob=says(1))
    assert told() == ["ann takes the lead."]
    quick.enter(**{"@everyone": says(9)})
    assert told() == []
    assert told("2027-04-13 11:00") == ["＠everyone takes the lead."]
    organizer.do(f"{DESK}/wall/freeze")
    quick.enter(bob=says(20))
    assert told("2027-04-13 13:01") == ["Entries close in 59 minutes, on Tue 13 Apr 2027, 14:00 UTC."]
    assert [each[:27] for each in told("2027-04-13 13:55")] == ["Entries close in 5.0 minute"]
    assert told("2027-04-13 14:01") == []
    organizer.do(f"{DESK}/stages/1/start")
    quick.settle()
    quick.step()
    assert told() == []
    organizer.do(f"{DESK}/stages/1/reveal")
    assert told() == [
        "League: the final standings are out.\nPlace 1: bob\nPlace 2: ＠everyone\nPlace 3: ann",
        "The contest is over. The podium:\nPlace 1: bob\nPlace 2: ＠everyone",
    ]
    assert told() == []


def test_a_daily_contest_tells_nothing_before_its_board_and_a_hidden_one_nothing_at_all(quick, new_inbox):
    inbox = new_inbox()
    quick.add_contest()
    quick.add_contest(slug="class", hidden=True, access="roster")
    for slug in ("cup", "class"):
        quick.organizer.do(f"/contests/{slug}/desk/chats", url=inbox.url)
    quick.organizer.do("/contests/class/desk/announcements", text="Private")
    quick.enter(ann=says(5), bob=says(1))
    deliver(quick)
    assert inbox.take() == []
    quick.settle("2027-04-14 09:01")
    deliver(quick)
    assert [each.partition("\n")[0] for each in inbox.take()] == [
        "The leaderboard of 2027-04-14 is out, with 2 bots.",
        "ann takes the lead.",
    ]


def test_a_hanging_or_failing_receiver_holds_up_no_other_and_catches_up(quick, new_inbox):
    quick.add_contest()
    hanging, failing, good = new_inbox(), new_inbox(), new_inbox()
    hanging.is_free.clear()
    failing.status = 500
    for each in (hanging, failing, good):
        quick.organizer.do(f"{DESK}/chats", url=each.url)
    for text in ("One", "Two"):
        quick.organizer.do(f"{DESK}/announcements", text=text)
    chat = Chat(quick.db, "http://localhost", list)
    wait_for(
        lambda: chat.step() or (len(good.messages) == 2 and "Failed" in quick.organizer.text(f"{DESK}/event"))
    )
    assert hanging.messages == [] and len(failing.paths) == 1
    hanging.is_free.set()
    failing.status = 200
    quick.now += 11
    deliver(quick, chat)
    assert hanging.take() == failing.take() == good.take() == ["One", "Two"]


def announce(world, *texts):
    for text in texts:
        world.organizer.do(f"{DESK}/announcements", text=text)


@pytest.mark.parametrize("start", ["discord.com/api", "canary.discord.com/api/v10"])
def test_discord_gets_a_long_announcement_in_parts_and_in_its_thread(quick, new_inbox, monkeypatch, start):
    discord = new_inbox(Discord())
    monkeypatch.setattr(NotifyDiscord, "notify_url", f"http://127.0.0.1:{discord.server_port}")
    quick.add_contest(title="A long title " * 7)
    url = f"https://{start}/webhooks/123456789/{'a' * 64}?thread_id=42"
    assert read_address(url)[1] == "Discord, at discord.com"  # so it goes to the stand-in
    quick.organizer.do(f"{DESK}/chats", url=url)
    words = [f"wörd{number}" for number in range(1100)]
    announce(quick, " ".join(words), "Pizza is here")
    deliver(quick)
    assert re.findall(r"wörd\d+", " ".join(discord.messages)) == words
    assert "Pizza is here" in discord.messages[-1]
    assert {path.partition("?")[2] for path in discord.paths} == {"thread_id=42"}


def test_teams_shows_each_line_as_it_was_typed(quick, new_inbox, tmp_path, monkeypatch):
    teams = new_inbox(Teams(tmp_path))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(teams.certificate))
    quick.add_contest()
    quick.organizer.do(f"{DESK}/chats", url=teams.url)
    lines = ["Pizza is here (room 1.02)!", "Bring:", "- a plate", "- a fork", "Long text. " * 200 + "End"]
    announce(quick, "\n".join(lines))
    deliver(quick)
    assert teams.messages == [[*lines, "http://localhost/contests/cup"]]


def test_a_refused_message_is_not_sent_again_and_holds_up_nothing(quick, new_inbox):
    quick.add_contest()
    inbox = new_inbox()
    inbox.refusals = {"Two": 400}
    quick.organizer.do(f"{DESK}/chats", url=inbox.url)
    announce(quick, "One", "Two", "Three")
    deliver(quick)
    deliver(quick)
    assert (inbox.take(), len(inbox.paths)) == (["One", "Three"], 3)


@pytest.mark.parametrize(
    ("refusals", "told"),
    [({"One": 500, "Two": 403}, ["Three"]), ({"": 503}, ["One", "Two", "Three"])],
    ids=["two messages fail", "the receiver is down"],
)
def test_later_news_passes_a_message_that_keeps_failing_but_an_outage_loses_none(
    quick, new_inbox, refusals, told
):
    quick.add_contest()
    inbox = new_inbox()
    inbox.refusals = refusals
    quick.organizer.do(f"{DESK}/chats", url=inbox.url)
    announce(quick, "One", "Two", "Three")
    chat = Chat(quick.db, "http://localhost", list)
    for _ in range(4):
        deliver(quick, chat)
        quick.now += 100
    inbox.refusals = {}
    deliver(quick, chat)
    assert inbox.take() == told


def test_a_problem_that_lasts_is_told_only_to_the_organizers_own_address(quick, new_inbox):
    quick.add_contest()
    own, hall, problems = new_inbox(), new_inbox(), [Problem("disk", "The disk is full.", "/a/path")]
    quick.organizer.press("/desk", "/desk/chats", url=own.url)
    quick.organizer.do(f"{DESK}/chats", url=hall.url)
    chat, told = Chat(quick.db, "http://localhost", lambda: problems), []
    for is_mended in (False, False, False, True):
        problems *= not is_mended
        deliver(quick, chat)
        told.append(own.take())
        quick.now += 31
    assert (
        told == [[], ["The disk is full."], [], ["No longer a problem: The disk is full."]]
        and hall.take() == []
    )


def test_the_test_button_says_what_became_of_its_message(server, new_inbox):
    server.add_contest('slug = "cup"\ngame = "duragonball"')
    desk, inbox = server.desk(), new_inbox()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for number, url in enumerate((inbox.url, f"http://127.0.0.1:{deaf.getsockname()[1]}/SECRET"), 1):
            desk.post(f"{DESK}/chats", url=url)
            desk.post(f"{DESK}/chats/{number}/test")
        page = wait_for(lambda: "Testing" not in (text := desk.text(f"{DESK}/event")) and text)
    assert "Delivered" in page and "Failed A Connection error" in page
    assert inbox.take() == ["This is a test. Messages will appear here."] and "SECRET" not in server.output


@pytest.mark.parametrize(
    "name",
    [
        "@here",
        "<!channel>",
        "<@U1>",
        "[x](http://a.example)",
        "a.example",
        "*a* _b_ `c` ||d||",
        "<at>x</at>",
        "&lt;",
    ],
)
def test_a_name_has_no_markup_left(name):
    assert not set(as_text(name)) & set("@<>[]*_`|&:.")
    assert as_text("my_bot v1.2 (김)") == "my_bot v1.2 (김)"


def test_addresses_are_read_without_sending_anything():
    assert read_address(" <https://hooks.slack.com/services/T0/B0/XYZ>\n")[1] == "Slack, at hooks.slack.com"
    assert (
        read_address(f"https://discord.com/api/webhooks/123456789/{'a' * 64}")[1] == "Discord, at discord.com"
    )
    assert (
        "Teams"
        in read_address("https://x.logic.azure.com/workflows/abc/triggers/manual/paths/invoke?sig=abc")[1]
    )
    for bad in (
        "",
        "hello",
        "http://[",
        "syslog://",
        "workflows://x/a/b?template=/etc/passwd",
        "https://" + "x" * 2000,
    ):
        with pytest.raises(InputError):
            read_address(bad)
