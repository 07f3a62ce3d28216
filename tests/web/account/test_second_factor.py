import base64
import re

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from judge.courses import enrolment
from judge.people import second_factor
from judge.store import Database, backups, notices, places, users
from tests.judge.courses.helpers import import_list
from tests.world import PASSWORD, text_of
from web.core.sessions import begin_session

PAGE = "/account/second-factor"


def code_at(secret, instant):
    """By another library than the site's."""
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(int(instant)).decode()


class Phone:
    def __init__(self, world, person):
        self.world = world
        page = person.get(PAGE)
        self.secret = re.search(r'id="secret">([^<]+)', page.text)[1].replace(" ", "")
        done = person.send(page, current=PASSWORD, code=code_at(self.secret, world.now))
        self.recovery_codes = re.search(r'id="recovery-codes">([^<]+)', done.text)[1].split()

    def next_code(self):
        self.world.now += 30
        return code_at(self.secret, self.world.now)


@pytest.fixture
def phone(world):
    return Phone(world, world.organizer)


def after_password(world, onward=""):
    browser = world.visitor(world)
    answer = browser.post(f"/signin{onward}", email=world.organizer.user.email, password=PASSWORD)
    assert answer.location.startswith("/signin/code")
    return browser


def is_in(browser):
    return browser.get("/account").status_code == 200


def test_adding_it_needs_the_password_and_a_code_and_ends_all_other_ways_in(world):
    boss = world.organizer
    assert world.person("ann").get(PAGE).status_code == 403
    page = boss.get(PAGE)
    elsewhere = world.visitor(world)
    elsewhere.post("/signin", email=boss.user.email, password=PASSWORD)
    right = code_at(re.search(r'id="secret">([^<]+)', page.text)[1].replace(" ", ""), world.now)
    for password, code in (("wrong", right), (PASSWORD, "12345"), (PASSWORD, "")):
        assert boss.send(page, current=password, code=code).status_code == 400
    assert is_in(elsewhere) and boss.api("/games").status_code == 200
    assert len(Phone(world, boss).recovery_codes) == 10
    assert is_in(boss) and not is_in(elsewhere) and boss.api("/games").status_code == 401
    boss.do("/account/token", name="new")
    boss.token = re.search(r'id="token">([^<]+)', boss.get("/account").text)[1]
    assert boss.api("/games").status_code == 200


def test_a_password_alone_opens_nothing_and_each_code_works_once(world, phone):
    browser = world.visitor(world)
    asked = browser.post("/signin?next=/desk", email=world.organizer.user.email, password=PASSWORD)
    assert not is_in(browser) and browser.get("/api/v1/games").status_code == 401
    assert browser.post(asked.location, code=code_at(phone.secret, world.now)).status_code == 400
    code = phone.next_code()
    assert browser.post(asked.location, code=f"{code[:3]} {code[3:]}").location == "/desk" and is_in(browser)
    assert after_password(world).post("/signin/code", code=code).status_code == 400
    spare = phone.recovery_codes[3]
    assert [after_password(world).post("/signin/code", code=spare.upper()).status_code for _ in "12"] == [
        302,
        400,
    ]
    assert "9 recovery codes left" in browser.text("/account")
    assert spare not in str(users.second_factor_of(world.db, world.organizer.user.id))


def test_guesses_are_limited_across_browsers_and_restarts(world, phone):
    for _ in range(second_factor.FREE_GUESSES):
        assert after_password(world).post("/signin/code", code="wrong").status_code == 400
    world.restart()
    browser = after_password(world)
    refused = browser.post("/signin/code", code=phone.next_code())
    assert refused.status_code == 429 and "Wait 30 seconds" in text_of(refused)
    world.now += 30
    assert browser.post("/signin/code", code="wrong").status_code == 400
    world.now += 60
    assert browser.post("/signin/code", code=phone.next_code()).status_code == 429
    assert browser.post("/signin/code", code=phone.recovery_codes[0]).status_code == 302 and is_in(browser)


def test_the_wait_for_a_code_ends_with_time_or_a_new_password(world, phone):
    late = after_password(world)
    world.now += 600
    stolen = after_password(world)
    late.post("/signin/code", code=phone.next_code())
    world.organizer.do("/account/password", current=PASSWORD, password="another one")
    stolen.post("/signin/code", code=phone.next_code())
    assert is_in(world.organizer) and not is_in(late) and not is_in(stolen)


def test_a_reset_by_mail_asks_for_the_code(world, phone):
    world.restart(has_mail=True, url="http://localhost")
    browser = world.visitor(world)
    browser.do("/forgot", email=world.organizer.user.email)
    link = re.search(r"/reset/\S+", notices.outbox(world.db)[-1].body)[0]
    asked = browser.post(link, password="another one")
    assert not is_in(browser)
    browser.post(asked.location, code=phone.next_code())
    assert is_in(browser)


def test_a_one_time_link_asks_for_the_code(world):
    contest = world.add_contest(access="roster")
    former = world.person("former", is_organizer=True)
    phone = Phone(world, former)
    users.change(world.db, former.user.id, is_organizer=False, is_proven=False)
    import_list(world, former.user.email)
    browser = world.visitor(world)
    link = places.of_contest(world.db, contest.id)[0].link
    asked = browser.post(f"/join/{link}", name="Thief", password="another one")
    assert not is_in(browser)
    assert browser.post(asked.location, code=phone.next_code()).location == "/contests/cup"


def test_any_view_that_begins_a_session_asks_for_the_code(world, phone):
    world.restart()

    @world.app.get("/new-way")
    def new_way():
        begin_session(world.organizer.user, stays=False)
        return "Welcome"

    browser = world.visitor(world)
    assert browser.get("/new-way").location == "/signin/code" and not is_in(browser)


def test_removing_it_needs_both_factors(world, phone):
    boss = world.organizer
    for password, code in ((PASSWORD, ""), (PASSWORD, "wrong"), ("wrong", phone.recovery_codes[0])):
        assert boss.post(f"{PAGE}/remove", current=password, code=code).status_code == 400
    boss.do(f"{PAGE}/remove", current=PASSWORD, code=phone.next_code())
    assert world.stranger.post("/signin", email=boss.user.email, password=PASSWORD).location == "/"
    assert "Removed the second factor of" in boss.text("/desk/audit")


def test_it_is_in_a_backup_and_goes_with_an_erased_account(world, phone, tmp_path):
    boss = world.organizer
    backups.back_up(world.db, tmp_path / "copy.db", False)
    (tmp_path / "restored").mkdir()
    backups.restore(tmp_path / "copy.db", tmp_path / "restored", False)
    assert users.second_factor_of(Database(tmp_path / "restored"), boss.user.id).secret == phone.secret
    enrolment.add_account(world.db, "next@example.org", "Next", None, is_organizer=True)
    assert boss.post("/account/erase", current=PASSWORD).status_code == 400
    boss.do("/account/erase", current=PASSWORD, code=phone.next_code())
    assert users.second_factor_of(world.db, boss.user.id) is None
