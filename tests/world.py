"""A whole server in this process, with a clock that the test sets. Bots run in the real sandbox."""

import io
import re
from datetime import datetime
from html import unescape
from html.parser import HTMLParser
from zoneinfo import ZoneInfo

from games import load_game
from judge.contests import changes
from judge.contests.contest import find
from judge.contests.contest_file import read_config
from judge.contests.setup import creating, game_checks
from judge.courses import enrolment
from judge.health.checks import Health
from judge.people import accounts
from judge.scheduler.job_processes import run_job
from judge.scheduler.kinds.matches import Batch
from judge.scheduler.scheduler import Scheduler
from judge.store import Database, entrants, jobs, users
from tests.speed import shortcuts
from web.app import create_app
from web.archive.job import Exports
from web.core.context import Website

PASSWORD = "correct horse"
SECRET = b"so that every run has equal luck"


def always(action, remark=""):
    return f'function think() {{ return "{action}"; }} // {remark}\n'


def drops_rounds(count, noise=""):
    """It beats `charger`, after it has let the first so many rounds be drawn."""
    rest = f'old.length < {count} ? "charge" : {noise} "attack"'
    return f"function think(hp, mp, you_hp, you_mp, history, old) {{ return {rest}; }}"


def charges_to(mp, remark=""):
    return f'function think(hp, mp) {{ return mp >= {mp} ? "attack" : "charge"; }} // {remark}\n'


def house(name, game="duragonball"):
    path = load_game(game).house_bots()[name]
    return path.name, path.read_bytes()


def text_of(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


class _Forms(HTMLParser):
    """What a browser would send for each form of a page, by the address that it goes to."""

    def __init__(self, path, html):
        super().__init__()
        self.found, self._path, self._fields, self._open = {}, path, {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form" or "formaction" in given:
            self._fields = {} if tag == "form" else self._fields
            self.found[given.get("formaction") or given.get("action") or self._path] = self._fields
        elif tag == "input" and name and (given.get("type") != "checkbox" or "checked" in given):
            self._fields.setdefault(name, []).append(given.get("value", ""))
        elif tag in ("textarea", "select") and name:
            self._open, self._fields[name] = (tag, name), [""] * (tag == "textarea")
        elif tag == "option" and self._open and ("selected" in given or not self._fields[self._open[1]]):
            self._fields[self._open[1]] = [given.get("value", "")]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self._fields[self._open[1]] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self._open = None if tag in ("textarea", "select") else self._open


def forms_of(path, html):
    """The fields of each form of the page at `path`, by the address that it goes to."""
    return _Forms(path, html).found


def form_in(response, action=None):
    """The fields of a page's form. By default, of the one that posts to the page's own address."""
    return forms_of(response.request.path, response.text)[action or response.request.path]


def is_preview(response):
    return response.mimetype == "text/html" and 'name="approved"' in response.text


class Visitor:
    """One person's browser, and their API token."""

    def __init__(self, world, user=None):
        self.world, self.user = world, user
        self.token = user and accounts.new_token(world.db, user)
        self._client = None

    @property
    def client(self):
        if not self._client:
            self._client = self.world.app.test_client()
            if self.user:
                users.change(
                    self.world.db, self.user.id, password_hash=accounts.hashed(PASSWORD).text
                )  # which keeps the token
                signed_in = self.post("/signin", email=self.user.email, password=PASSWORD, stay="1")
                assert signed_in.status_code == 302
        return self._client

    def get(self, path, **options):
        return self.client.get(path, **options)

    def text(self, path):
        response = self.get(path)
        assert response.status_code == 200, (path, response.status_code)
        return text_of(response)

    def csrf_token(self):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.get("/signin").text)[1]

    def post(self, path, /, **fields):
        """Sends a form as from a page that was loaded just now. At a desk, the answer may be a preview."""
        marks = {"csrf_token": self.csrf_token()}
        at_desk = re.match(r"/contests/([^/]+)/desk/", path)
        if at_desk and (contest := self.world.contest(at_desk[1])):
            marks["revision"] = changes.revision_of(self.world.db, contest)
        return self.client.post(path, data=marks | fields)

    def attempt(self, path, /, **fields):
        """Like `post`, and confirms a preview with its own form. The answer may be a refusal."""
        response = self.post(path, **fields)
        return self.send(response) if is_preview(response) else response

    def do(self, path, **fields):
        """Like `attempt`, for a form that must be accepted."""
        response = self.attempt(path, **fields)
        assert response.status_code in (200, 302), text_of(response)
        return response

    def send(self, page, action=None, **typed):
        """Sends a form of a page, which may have been loaded long ago, as a browser would."""
        return self.client.post(action or page.request.path, data=form_in(page, action) | typed)

    def press(self, path, action=None, **typed):
        """Loads a page, and sends one of its forms."""
        return self.send(self.get(path), action, **typed)

    def confirm(self, preview):
        assert "Check this change" in preview.text, text_of(preview)
        response = self.send(preview)
        assert response.status_code == 302, text_of(response)

    def api(self, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.world.app.test_client().open(f"/api/v1{path}", headers=headers, **options)

    def upload(self, bot, slug="cup", **fields):
        """A bot is JavaScript text, or a file's name and bytes."""
        name, data = ("bot.js", bot.encode()) if isinstance(bot, str) else bot
        form = {"file": (io.BytesIO(data), name), **fields}
        return self.api(f"/contests/{slug}/submissions", method="POST", data=form)

    def submit(self, bot, slug="cup", **fields):
        response = self.upload(bot, slug, **fields)
        assert response.status_code == 201, response.json
        self.world.now += 1
        return response.json["id"]

    def submission(self, id):
        return self.api(f"/submissions/{id}").json

    def entrant(self, slug="cup"):
        return entrants.of_user(self.world.db, self.world.contest(slug).id, self.user.id)


class _Counting:
    """An executor that keeps a list of the matches that are handed out, since the store drops repeats."""

    def __init__(self, executor):
        self._executor, self.handed_out = executor, []

    def submit(self, task, offer, priority="boards"):
        if isinstance(offer.item, Batch):
            self.handed_out += [(offer.item.pool, fixture) for fixture in offer.item.fixtures]
        self._executor.submit(task, offer, priority)

    def __getattr__(self, name):
        return getattr(self._executor, name)


class _JobsInProcess:
    """Runs the server's jobs in this process, which alone has the world's clock and stand-in games."""

    def __init__(self, db):
        self._db, self._tasks = db, []

    @property
    def in_flight(self):
        return [offer for _, offer in self._tasks]

    def submit(self, task, offer):
        self._tasks.append((task, offer))

    def collect(self):
        tasks, self._tasks = self._tasks, []
        return [(offer, run_job(self._db, task)) for task, offer in tasks]


class World:
    visitor = Visitor

    def __init__(self, folder, executor, is_new=True, **site):
        self.folder, self.executor, self._site = folder, executor, site
        self.people, self._counting = {}, _Counting(executor)
        self.handed_out = self._counting.handed_out
        self.set_time("2027-04-13 10:00")
        shortcuts.give_database(folder)
        self.restart()
        self.stranger = self.visitor(self)
        self.organizer = self.person("organizer", is_organizer=True) if is_new else None

    def restart(self, **site):
        """Forgets all that is not in the database. Browsers keep their cookies."""
        while self.executor.in_flight:
            self.executor.collect(None)
        self._site |= site
        self.db = Database(self.folder, lambda: self.now)
        self.job_runner = _JobsInProcess(self.db)
        self.scheduler = Scheduler(self.db, self._counting, self.job_runner, [Exports])
        self.app = create_app(
            Website(self.db, monitor=Health(self.db, lambda: self.scheduler.problems), **self._site)
        )
        for person in self.people.values():
            if person._client:
                person._client.application = self.app

    def set_time(self, local, zone="UTC"):
        self.now = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone)).timestamp()

    def settle(self, at=None, zone="UTC"):
        if at:
            self.set_time(at, zone)
        self.scheduler.settle()

    def person(self, name, is_organizer=False):
        if name not in self.people:
            email = f"person{len(self.people)}@example.org"
            self.people[name] = self.visitor(
                self, enrolment.add_account(self.db, email, name, None, is_organizer)
            )
        return self.people[name]

    def add_contest(self, **values):
        config = read_config({"slug": "cup", "game": "duragonball", **values})
        creating.create(self.db, config, "a test")
        self.db.write("UPDATE contests SET secret = ?", SECRET)
        return self.contest(config.slug)

    def check_games(self):
        """Works until no uploaded game is being checked."""
        while jobs.waiting(self.db, game_checks.JOB_KIND):
            self.scheduler.step(0.1)

    def upload_game(self, data, name="game.zip"):
        """Uploads a game, waits for its check, and confirms its use if that is asked. Returns the last page."""
        page = self.organizer.do("/desk/games", file=(io.BytesIO(data), name)).location
        self.check_games()
        shown = self.organizer.get(page)
        if f"{page}/use" not in shown.text:
            return shown
        return self.organizer.get(self.organizer.do(f"{page}/use").location)

    def contest(self, slug="cup"):
        return find(self.db, slug)

    def enter(self, slug="cup", **bots):
        return {name: self.person(name).submit(bot, slug) for name, bot in bots.items()}

    def close(self, slug="cup"):
        self.now += 1
        self.organizer.do(f"/contests/{slug}/desk/close")
        self.now += 10
        self.settle()

    def standings(self, slug="cup", board=""):
        return self.stranger.api(f"/contests/{slug}/standings?board={board}").json["standings"]

    def names(self, slug="cup", board=""):
        return [row["name"] for row in self.standings(slug, board)]

    def hidden_standings(self, slug="cup"):
        return self.organizer.get(f"/contests/{slug}/desk/standings.json").json["standings"]

    def show(self, slug="cup"):
        return self.stranger.api(f"/contests/{slug}/show").json

    def step(self, move="next", slug="cup"):
        self.organizer.do(f"/contests/{slug}/show/remote", move=move)
        return self.show(slug)

    def archive(self, slug="cup", organizer=None, **fields):
        """The contest's archive, as the desk makes it."""
        organizer = organizer or self.organizer
        organizer.do(f"/contests/{slug}/desk/archive/start", **fields)
        self.settle()
        response = organizer.get(f"/contests/{slug}/desk/archive.zip")
        assert response.status_code == 200, organizer.text(f"/contests/{slug}/desk")
        return response.data

    def count_results(self):
        return self.db.value("SELECT count() FROM results")

    def finish(self, slug="cup"):
        """From open entries to everything revealed."""
        self.close(slug)
        while not (contest := self.contest(slug)).in_last_stage:
            self.organizer.do(f"/contests/{slug}/desk/stages/{contest.stage.number + 1}/start")
            self.settle()
        self.organizer.do(f"/contests/{slug}/desk/stages/{contest.stage.number}/reveal")
        assert self.contest(slug).is_over
