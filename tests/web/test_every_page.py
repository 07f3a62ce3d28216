"""Follows every link in a real browser, and inspects one page of each kind."""

import shutil
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

from judge.contests.setup import uploading_games
from judge.matches.folders.bundles import read_path
from judge.people import accounts, terminals
from judge.plugins import scaffold
from judge.store import Database
from judge.text.names import MAX_NAME
from tests.released.make import FOLDER
from tests.server import Server
from tests.world import PASSWORD
from web.app import create_app
from web.core.context import Website

NOT_PAGES = {
    "static", "game_files.frame", "game_files.script", "game_files.style",
    "game_files.all_pictures", "game_files.picture", "game_files.starter", "game_files.folder",
    "entry.replay", "entry.original", "wall.replay", "look.style", "look.picture",
    "matches.replay", "editor.export", "exports.table", "exports.finished_archive", "monopoly_lab.chart", "monopoly_lab.download",
    "monitoring.health", "monitoring.metrics", "installing.wheel", "marks.grade_file", "sources.download",
    "cases.as_zip", "cases.one", "installing.part_for_bots", "entry.bot_input", "matches.bot_input",
    "uploaded_games.download", "game_files.page",
    "sign_on_test.start", "sign_on_test.result",
    "wall.open_link", "installing.wheel_by_key",
    "sign_on.start", "sign_on.callback", "account.session_state", "all_games.download", "play.export", "play.export_exhibition",
}  # fmt: skip
IN_A_COURSE = {"accounts.join", "teams.page", "teams.invitation", "sources.pair"}  # that test inspects them
BY_MAIL_OR_FORM = {
    "account.new_token",
    "accounts.confirm",
    "accounts.reset",
    "accounts.second_step",
    "monopoly_lab.run",
}
IN_THE_STUDIO = {"entry.changes_between", "play.game", "play.exhibition"}  # likewise


def flaws_of(page):
    """On a light desktop and on a dark phone."""
    flaws = []
    for scheme, width, rules in (("light", 1200, None), ("dark", 360, ["color-contrast"])):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 800})
        options = {"resultTypes": ["violations"], **({"runOnly": rules} if rules else {})}
        flaws += [
            f"{scheme}: {each['id']} at {each['nodes'][0]['target']}"
            for each in Axe().run(page, options=options).response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            flaws.append(f"it scrolls sideways at {width} pixels")
    return flaws


def tour(page, url, routes, waiting, seen):
    """Opens each kind of page that is linked to and not in `seen`, and yields its path."""
    while waiting:
        path = waiting.pop(0)
        endpoint = routes.match(urlsplit(path).path)[0]
        if endpoint not in seen | NOT_PAGES | IN_THE_STUDIO and not endpoint.startswith("api."):
            seen.add(endpoint)
            assert page.goto(url + path).status == 200, path
            page.locator("[data-player]", has_text="Loading").wait_for(state="detached")
            links = page.evaluate("[...document.links].map(link => link.href)")
            waiting += [link.removeprefix(url) for link in links if link.startswith(url)]
            yield path


def test_every_page_is_accessible_fits_a_phone_and_logs_no_error(tmp_path, new_page):
    shutil.copytree(FOLDER / "format-1/data", tmp_path / "data")
    db = Database(tmp_path / "data")
    accounts.add(db, "boss@example.org", "Boss", PASSWORD, is_organizer=True)
    db.write("UPDATE entrants SET name = id || ?", "W" * (MAX_NAME - 1))
    db.write("UPDATE users SET name = ?", "W" * accounts.MAX_PERSON_NAME)
    scaffold.write_folder("dice", tmp_path / "dice", "python")
    (tmp_path / "dice" / "referee.py").write_text("def (")
    uploading_games.upload(db, read_path(tmp_path / "dice"), "boss@example.org")
    routes = create_app(Website(db)).url_map.bind("")
    visits = {
        None: ["/", "/contests/spring/leaderboard", "/forgot", "/labs/reversi", "/games/reversi/play"],
        "person1@example.org": ["/contests/spring/submit"],
        "boss@example.org": [
            "/contests/spring/desk",
            "/contests/spring/show/remote",
            "/labs/monopoly",
            "/account/second-factor",
            f"/account/terminal?code={terminals.begin(db, 'W' * terminals.MAX_COMPUTER_NAME).user}",
        ],
    }
    flaws, seen, errors = {}, set(), []
    with Server(db.folder) as server:
        for email, starts in visits.items():
            page = new_page()
            page.on(
                "console", lambda line: line.type == "error" and errors.append((line.text, line.location))
            )
            if email:
                server.sign_in(page, email, PASSWORD)
            skipped = set() if email else {"entry.submit"}  # a stranger gets only an invitation there
            seen |= skipped
            flaws |= {path: flaws_of(page) for path in tour(page, server.url, routes, starts, seen)}
            seen -= skipped
    assert {path: found for path, found in flaws.items() if found} == {}
    assert errors == []
    pages = {rule.endpoint for rule in routes.map.iter_rules() if "GET" in rule.methods}
    assert {
        each for each in pages - seen if not each.startswith("api.")
    } == NOT_PAGES | BY_MAIL_OR_FORM | IN_A_COURSE | IN_THE_STUDIO
