"""Every route, as each kind of person that a course has."""

import gzip
import re

import pytest

from games.monopoly.board import DEFAULT
from judge.contests.actions import ACTIONS
from judge.contests.setup import game_checks, uploading_games
from judge.labs.monopoly.config import to_text
from judge.matches.folders.bundles import read_path
from judge.people import accounts
from judge.plugins.wheels import wheel_of
from judge.store import contests, jobs, notices, practice, similarity
from judge.store.similarity import MarkedPair, MarkedSource, SimilarityReport
from tests.games.test_game_folders import HIGHER, folder_of
from tests.judge.courses.helpers import DESK, import_list, invitation
from tests.world import always
from web.core.security import limiter

TEAM, STAFF = {"owner", "teammate"}, {"assistant", "organizer"}
ENTRANTS = TEAM | {"rival", "former teammate"}
SIGNED_IN = ENTRANTS | STAFF | {"outsider"}  # who is an assistant of another contest
SIGNED_IN |= {"newcomer"}  # who has signed up, and has not confirmed their address
SIGNED_OUT = {"stranger", "projector"}  # which has opened the link of the contest's wall
EVERYONE = SIGNED_IN | SIGNED_OUT
ROUTES = [
    (
        EVERYONE,
        """static contests.home monitoring.health monitoring.metrics contests.front contests.rules
        game_files.frame game_files.script game_files.style game_files.all_pictures game_files.page game_files.starter
        reversi_lab.status api.reversi_status reversi_lab.explore api.reversi_position
        play.choose_exhibition play.exhibition
        history.winners history.entrant boards.leaderboard boards.bot show.screen accounts.sign_up accounts.sign_in accounts.sign_out accounts.forgot
        accounts.join api.list_contests api.describe_contest api.standings api.show_view
        api.rules api.details api.bot api.openapi installing.instructions installing.wheel installing.wheel_by_key GET:play.choose
        api.kit api.watchable_matches api.requirements account.session_state wall.page api.wall look.style look.picture""",
    ),
    (
        SIGNED_IN,
        """account.page account.change_name account.change_email account.change_password account.new_token
        account.revoke account.resend_confirmation teams.page teams.leave GET:entry.submit GET:teams.invitation
        entry.save_draft entry.discard_draft own_data.download leaving.erase own_factor.remove accounts.second_step
        terminal.approval api.own_account api.versions""",
    ),
    (ENTRANTS | STAFF, "POST:entry.submit POST:play.choose"),
    (
        TEAM | STAFF,
        """entry.version entry.replay entry.original matches.page matches.replay workbench.report workbench.comparison
        workbench.stop api.submission api.trial api.replay_of_trial api.original api.matches api.report api.comparison
        api.match api.match_replay entry.changes_between entry.bot_input matches.bot_input api.input_of_trial api.match_input
        api.progress""",
    ),
    (EVERYONE, "api.begin_login api.collect_token"),
    ({"owner"}, "play.game"),
    (ENTRANTS, "entry.rename entry.challenges workbench.compare api.entry teams.invite"),
    (TEAM, "entry.again POST:teams.invitation"),  # the team is full
    ({"owner", "rival", "former teammate"}, "entry.withdraw"),  # the teammate comes after the owner
    (
        STAFF,
        """people.entrant_list people.entrant actions.extend actions.end-extension course.page sources.page sources.search
        sources.pair marks.page actions.mark actions.unmark sources.download""",
    ),
    (
        {"organizer"},
        """show.remote api.desk api.contest_keys reversi_lab.start reversi_lab.stop api.list_games api.describe_game
        api.game_version api.game_version_zip own_factor.page own_factor.add""",
    ),
    # These need a token in place of a cookie, or what this site and game do not have.
    (
        set(),
        """api.submit api.again api.compare api.challenges accounts.confirm accounts.reset game_files.picture
        game_files.folder cases.as_zip cases.one api.example_cases api.all_example_cases api.example_case
        installing.part_for_bots api.part_for_bots wall.replay sign_on.start sign_on.callback all_games.download play.export
        sign_on_test.start sign_on_test.result
        play.export_exhibition wall.open_link
        api.log_out api.whole_game api.add_game api.check_game_version
        api.stop_game_check api.use_game_version api.remove_game_version api.remove_game""",
    ),
]
DESKS = (
    "actions.",
    "class_lists.",
    "course.",
    "marks.",
    "desk.",
    "editor.",
    "exports.",
    "event.",
    "people.",
    "sign_on_test.",
    "uploaded_games.",
    "users.",
    "monopoly_lab.",
)
# All that a private site gives to those who are not insiders, and all that a projector's link adds.
FOR_SIGNING_IN = """accounts.sign_up accounts.sign_in accounts.sign_out accounts.forgot accounts.join account.session_state
    accounts.second_step monitoring.health game_files.frame static api.begin_login api.collect_token"""
FOR_AN_ACCOUNT = """account.page account.change_name account.change_email account.change_password account.revoke
    account.resend_confirmation own_data.download leaving.erase"""
FOR_A_WALL = """wall.page wall.replay api.wall show.screen api.show_view look.style look.picture game_files.script
    game_files.style game_files.all_pictures game_files.page"""
LAST = (
    "event.revoke_wall_link",
    "teams.leave",
    "entry.withdraw",
    "actions.close",
    "actions.disqualify",
    "actions.withdraw",
    "actions.remove-assistant",
    "accounts.sign_out",
)
API_ACTIONS = {f"api.{each.verb.replace('-', '_')}" for each in ACTIONS}
NEEDED_FIELDS = {"entry.challenges": {"open": "0"}, "workbench.compare": {"new": 1, "old": 1}}


def who_may(endpoint, method):
    listed = [who for who, names in ROUTES if {endpoint, f"{method}:{endpoint}"} & set(names.split())]
    if endpoint in API_ACTIONS:  # they need a token, and tests/web/test_api_actions.py sends one
        return set()
    assert listed or endpoint.startswith(DESKS), f"say who may use {endpoint}"
    return listed[0] if listed else {"organizer"}


def who_is_shut_out(rule, is_hidden, is_private):
    shut_out = set()
    if is_hidden and ("<slug>" in rule.rule or rule.endpoint == "history.entrant"):
        shut_out |= SIGNED_OUT | {"outsider", "newcomer"}
    if is_private and rule.endpoint not in FOR_SIGNING_IN.split():
        shut_out |= SIGNED_OUT if rule.endpoint in FOR_AN_ACCOUNT.split() else SIGNED_OUT | {"newcomer"}
    return shut_out - {"projector"} if rule.endpoint in FOR_A_WALL.split() else shut_out


def exhibition_key(world):
    """Of a game that has ended, so that no worker has to build the solver."""
    key = world.stranger.do("/games/reversi/play").location.rpartition("/")[2]
    practice.change_game(world.db, practice.game_by_key(world.db, key).id, state="over")
    return key


def set_up_a_course(world, is_hidden):
    """Returns the visitors, and values for the routes' variables."""
    world.restart(has_mail=True, url="http://localhost")
    contest = world.add_contest(publish="live", team_size=2, access="roster", hidden=is_hidden)
    world.add_contest(slug="other")
    people = {
        name: world.person(name)
        for name in ("outsider", "rival", "former teammate", "owner", "teammate", "assistant")
    }
    listed = (world.person(name).user.email for name in (*ENTRANTS, "third"))
    import_list(world, "\n".join([*listed, "absent@example.org"]))
    world.organizer.do(f"{DESK}/assistants", email=people["assistant"].user.email)
    world.organizer.do("/contests/other/desk/assistants", email=people["outsider"].user.email)
    owner, former = people["owner"], people["former teammate"]
    former.do(invitation(owner))
    former.do(f"/contests/cup/team/{owner.entrant().id}/leave")
    people["teammate"].do(link := invitation(owner))
    ids = world.enter(
        owner='function think() { console.log("PRIVATE"); return "attack"; }', third=always("block")
    )
    world.settle()
    key = world.db.value("SELECT key FROM results")
    world.enter(**{"rival": always("charge"), "former teammate": always("charge", "again")})
    tried = owner.submit(always("block"), practice="1")
    world.settle()
    owner.do("/contests/cup/comparisons", new=tried, old=ids["owner"])
    world.organizer.do("/labs/monopoly", kind="simulate", games="10", config=to_text(DEFAULT))
    world.organizer.do("/labs/reversi/solves", size="4")
    world.organizer.do("/labs/reversi/solves/1/stop")
    world.settle()
    contests.put_picture(world.db, contest.id, "logo", "image/png", b"")
    for contest_id in (contest.id, None):
        notices.add_receiver(world.db, contest_id, "json://127.0.0.1/PRIVATE", "JSON")
    notices.announce(world.db, contest.id, "Hello")
    pair = MarkedPair(1, tuple(MarkedSource(id, {"main.js": [(1, 1)]}) for id in ids.values()))
    jobs.finish(
        world.db, similarity.start_search(world.db, contest.id), SimilarityReport(world.now, 2, 0, [], [pair])
    )
    assert ids["owner"] == owner.entrant().id == 1
    values = {
        "slug": "cup", "suffix": "json", "id": 1, "key": key, "number": 0, "name": "duragonball", "filename": "core/site.css",
        "file_name": "starter.js", "token": link.rpartition("/")[2], "first": ids["owner"], "second": ids["third"],
        "link": world.db.value("SELECT link FROM places WHERE link NOT NULL"),
        "seed": 1, "stage": 0, "entrant": 1, "submission": 1, "account": people["assistant"].user.id,
    }  # fmt: skip
    return {"stranger": world.stranger, **people, "organizer": world.organizer}, values


@pytest.mark.parametrize("kind", ["listed", "hidden", "private"])
def test_every_route_admits_exactly_whom_it_should(world, kind, tmp_path):
    is_hidden, is_private = kind == "hidden", kind == "private"
    visitors, values = set_up_a_course(world, is_hidden)
    visitors["newcomer"] = world.visitor(world, accounts.add(world.db, "new@corp.example", "New", None))
    visitors["projector"] = world.people["projector"] = world.visitor(world)
    world.organizer.do(f"{DESK}/wall/link")
    visitors["projector"].get(f"/wall/{contests.wall_link_of(world.db, world.contest().id)}")
    uploaded = {"name": "duel", "number": 1}
    bundle = read_path(folder_of(tmp_path, **{"referee.py": HIGHER}))
    game_checks.stop(world.db, uploading_games.upload(world.db, bundle, "a test"))
    special = {
        "desk.board": {"name": "1-live"},
        "installing.wheel": {"file_name": wheel_of("botjudge").file_name},
        "installing.wheel_by_key": {"file_name": wheel_of("botjudge").file_name},
        "account.revoke": {"id": 10**6},
        "play.game": {"key": visitors["owner"].do("/contests/cup/play").location.rpartition("/")[2]},
        "play.choose_exhibition": {"name": "reversi"},
        "play.exhibition": {"name": "reversi", "key": exhibition_key(world)},
        "look.picture": {"name": "logo"},
        "event.delete_picture": {"name": "other.png"},
        "teams.leave": {"id": 10**6},
        "uploaded_games": uploaded,
        **dict.fromkeys(("api.describe_game", "api.game_version", "api.game_version_zip"), uploaded),
        "users": {"id": world.person("spare").user.id},
    }
    if is_private:
        world.people["stranger"] = world.stranger  # whose browser must follow the restart too
        world.restart(is_private=True, domains=("corp.example",))
    rules = sorted(
        world.app.url_map.iter_rules(),
        key=lambda rule: ("POST" in rule.methods, rule.endpoint in LAST and 1 + LAST.index(rule.endpoint)),
    )
    wrong, walked = [], 0
    for rule in rules:
        given = values | special.get(rule.endpoint, special.get(rule.endpoint.partition(".")[0], {}))
        given |= {"id": 2} if rule.rule.startswith("/desk/chats/") else {}
        path = re.sub(r"<any\('?([\w.]+)[^>]*>", r"\1", rule.rule)
        path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda found, given=given: str(given[found[1]]), path)
        path += "?old=1&new=1" * (rule.endpoint == "entry.changes_between")
        path += "?seat=1" if rule.endpoint in ("matches.bot_input", "api.match_input") else ""
        if rule.endpoint == "monitoring.health":  # or a slow walk would count as a stalled scheduler
            world.settle()
        fields = NEEDED_FIELDS.get(rule.endpoint, {})
        shut_out = who_is_shut_out(rule, is_hidden, is_private)
        for method in sorted(rule.methods & {"GET", "POST"}):
            for name, visitor in visitors.items():
                limiter.reset()
                response = visitor.get(path) if method == "GET" else visitor.post(path, **fields)
                walked += 1
                is_sent_to_sign_in = (
                    "/signin" in (response.location or "") and rule.endpoint != "accounts.forgot"
                )
                is_admitted = response.status_code not in (401, 403, 404) and not is_sent_to_sign_in
                if response.status_code >= 500 or is_admitted != (
                    name in who_may(rule.endpoint, method) - shut_out
                ):
                    wrong.append((name, method, path, response.status_code))
                if name not in TEAM | STAFF:
                    assert b"PRIVATE" not in response.data, (name, path)
                    assert visitors["owner"].user.email.encode() not in response.data, (name, path)
                if name in shut_out or (
                    kind != "listed" and name == "stranger" and rule.endpoint != "accounts.join"
                ):
                    assert not re.search(rb'>cup<|"cup"', response.data), (name, path)
    assert wrong == [] and walked > 1000, "\n".join(map(str, wrong))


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
