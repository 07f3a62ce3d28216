"""Every route, as a stranger, the entrant who owns things, a rival and an organizer."""

import gzip
import re

from games.monopoly.board import DEFAULT
from judge.labs.monopoly.config import to_text
from judge.plugins.wheels import wheel_of
from judge.store import notices
from tests.world import always

ANYONE, SIGNED_IN, OWNER, ORGANIZER = "anyone", "signed in", "owner", "organizer"
ALLOWED = {
    ANYONE: {"stranger", "owner", "rival", "organizer"},
    SIGNED_IN: {"owner", "rival", "organizer"},
    OWNER: {"owner", "organizer"},
    ORGANIZER: {"organizer"},
    "an entrant": {"owner", "rival"},
    "only the owner": {"owner"},
    "a token": set(),
}
ROUTES = {
    ANYONE: """static contests.home monitoring.health monitoring.metrics contests.front contests.rules contests.viewer contests.starter
        contests.picture contests.game_folder contests.cases reversi_lab.status api.reversi_status reversi_lab.explore api.reversi_position reversi_lab.play
        boards.leaderboard boards.bot show.screen accounts.sign_up accounts.sign_in accounts.sign_out accounts.forgot
        accounts.confirm accounts.reset api.list_contests api.describe_contest api.standings api.show_view
        api.rules api.details api.bot api.openapi installing.instructions installing.wheel""",
    SIGNED_IN: """entry.submit accounts.account accounts.change_name accounts.change_password accounts.new_token
        accounts.resend_confirmation""",
    OWNER: """entry.version entry.replay entry.original matches.page matches.replay workbench.report workbench.comparison
        workbench.stop api.submission api.trial api.replay_of_trial api.original api.matches api.report api.comparison
        api.match api.match_replay""",
    "an entrant": "entry.rename entry.withdraw workbench.compare api.entry",
    "only the owner": "entry.again",
    "a token": "api.submit api.again api.compare",
    ORGANIZER: "show.remote api.desk reversi_lab.start reversi_lab.stop",
}
DESKS = ("actions.", "desk.", "editor.", "exports.", "people.", "monopoly_lab.")


def who_may(endpoint):
    listed = [who for who, names in ROUTES.items() if endpoint in names.split()]
    assert listed or endpoint.startswith(DESKS), f"say who may use {endpoint}"
    return ALLOWED[listed[0] if listed else ORGANIZER]


def test_every_route_admits_exactly_whom_it_should(world):
    world.restart(has_mail=True, url="http://localhost")
    contest = world.add_contest(publish="live")
    secret = "PRIVATE"
    id = world.enter(
        owner=f'function think() {{ console.log("{secret}"); return "attack"; }}', third=always("block")
    )["owner"]
    world.settle()
    key = world.db.value("SELECT key FROM results")
    world.enter(rival=always("charge"))
    practice = world.person("owner").submit(always("block"), practice="1")
    world.settle()
    world.person("owner").do("/contests/cup/comparisons", new=practice, old=id)
    world.organizer.do("/labs/monopoly", kind="simulate", games="10", config=to_text(DEFAULT))
    world.organizer.do("/labs/reversi/solves", size="4")
    world.organizer.do("/labs/reversi/solves/1/stop")
    world.settle()
    notices.announce(world.db, contest.id, "Hello")
    visitors = {"stranger": world.stranger} | {
        name: world.person(name) for name in ("rival", "owner", "organizer")
    }
    values = {
        "slug": "cup",
        "suffix": "json",
        "id": id,
        "key": key,
        "number": 0,
        "name": "duragonball",
        "filename": "site.css",
        "file_name": "starter.js",
        "token": "x",
    }

    walked = 0
    last = ("accounts.sign_out", "actions.close", "people.rule", "entry.withdraw")
    for rule in sorted(
        world.app.url_map.iter_rules(),
        key=lambda rule: ("POST" in rule.methods, rule.endpoint in last, rule.endpoint == last[0]),
    ):
        special = {
            "desk.board": {"name": "1-live"},
            "installing.wheel": {"file_name": wheel_of("botjudge").file_name},
            "people.reset_password": {"id": 3},
            "people.change_role": {"id": 3},
        }
        given = values | special.get(rule.endpoint, {})
        path = re.sub(r"<any\('?([\w.]+)[^>]*>", r"\1", rule.rule)
        path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda found, given=given: str(given[found[1]]), path)
        for method in sorted(rule.methods & {"GET", "POST"}):
            for name, visitor in visitors.items():
                response = visitor.get(path) if method == "GET" else visitor.post(path)
                walked += 1
                is_turned_away = response.status_code in (401, 403, 404) or "/signin" in (
                    response.location or ""
                )
                if rule.endpoint not in (
                    "accounts.confirm",
                    "accounts.reset",
                    "accounts.forgot",
                    "contests.cases",
                    "contests.picture",  # this game has none
                    "contests.game_folder",
                ):
                    assert is_turned_away != (name in who_may(rule.endpoint)), (
                        name,
                        method,
                        path,
                        response.status_code,
                    )
                assert response.status_code < 500, (name, method, path)
                if name in ("stranger", "rival"):
                    assert secret.encode() not in response.data, (name, path)
                    assert visitors["owner"].user.email.encode() not in response.data, (name, path)
    assert walked > 250


def test_no_form_works_without_its_token(world):
    world.add_contest()
    for rule in world.app.url_map.iter_rules():
        if "POST" in rule.methods and not rule.endpoint.startswith("api."):
            path = re.sub(
                r"<[^>]*>", "1", re.sub(r"<any\('?([\w.]+)[^>]*>", r"\1", rule.rule).replace("<slug>", "cup")
            )
            response = world.organizer.client.post(path)
            assert (response.status_code, "form has expired" in response.text) == (400, True), path


def test_an_opponent_sees_the_match_but_not_the_log(world):
    world.add_contest(publish="live", replays="public")
    world.enter(
        a='function think(hp) { console.log("PRIVATE"); return hp > 20 ? "charge" : SECRET_NAME; }',
        b=always("attack"),
    )
    world.settle()
    page = f"/contests/cup/matches/{world.db.value('SELECT key FROM results')}"
    assert "PRIVATE" in world.person("a").text(page)
    assert "SECRET_NAME" in world.person("a").get(f"{page}/replay.json").text
    for visitor in (world.person("b"), world.stranger):
        seen = visitor.text(page) + visitor.get(f"{page}/replay.json").text
        seen += gzip.decompress(visitor.get(f"{page}/replay.gz").data).decode()
        assert "crash" in seen
        assert "PRIVATE" not in seen
        assert "SECRET_NAME" not in seen


def test_a_match_cannot_be_reached_through_another_contest(world):
    world.add_contest()
    world.add_contest(slug="open", publish="live", replays="public")
    world.enter(a=always("charge"), b=always("attack"))
    world.settle()
    assert (
        world.stranger.get(f"/contests/open/matches/{world.db.value('SELECT key FROM results')}").status_code
        == 404
    )


def test_the_api_wants_a_real_token(world):
    world.add_contest()
    author = world.person("author")
    author.token = "judge_wrong"
    response = author.upload(always("attack"))
    assert (response.status_code, "token is wrong" in response.json["error"]) == (401, True)
    assert "Bearer" in world.stranger.upload(always("attack")).json["error"]
    assert world.organizer.api(f"/submissions/{10**30}").status_code == 404
