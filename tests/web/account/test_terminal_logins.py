"""The device flow by which `judge login` gets its token."""

import io
import json
import zipfile

from judge.people import accounts, terminals
from judge.store import users
from tests.crawling import holding, stored_bytes
from tests.web.account.test_second_factor import Phone, after_password
from tests.world import text_of

PAGE = "/account/terminal"


def begin(world, computer="laptop"):
    return world.stranger.api("/logins", method="POST", data={"computer": computer}).json


def collect(world, login):
    return world.stranger.api("/logins/token", method="POST", json={"device_code": login["device_code"]}).json


def test_only_a_post_approves_and_the_token_comes_once(quick):
    ann = quick.person("ann")
    login = begin(quick, "<b>laptop")
    page = ann.get(PAGE, query_string={"code": login["user_code"].lower().replace("-", " "), "approve": "1"})
    assert login["user_code"] in page.text and "&lt;b&gt;laptop" in page.text
    assert collect(quick, login) == {"error": "authorization_pending"}
    ann.do(PAGE, code=login["user_code"], approve="1")
    assert quick.person("bob").post(PAGE, code=login["user_code"], approve="1").status_code == 400
    token = collect(quick, login)["access_token"]
    assert accounts.by_token(quick.db, token).id == ann.user.id
    assert collect(quick, login) == {"error": "expired_token"}
    assert login["user_code"] in ann.text("/account")
    assert holding([token, login["device_code"]], stored_bytes(quick.folder)) == []


def test_two_computers_of_one_name_keep_their_tokens(quick):
    ann = quick.person("ann")
    logins = [begin(quick), begin(quick)]
    for each in logins:
        ann.do(PAGE, code=each["user_code"], approve="1")
    tokens = [collect(quick, each)["access_token"] for each in logins]
    assert all(accounts.by_token(quick.db, each) for each in [*tokens, ann.token])


def test_a_refusal_the_clock_and_a_new_password_each_end_a_login(quick):
    ann = quick.person("ann")
    refused, revoked, late = begin(quick), begin(quick), begin(quick)
    ann.do(PAGE, code=refused["user_code"], approve="0")
    assert collect(quick, refused) == {"error": "access_denied"}
    ann.do(PAGE, code=revoked["user_code"], approve="1")
    accounts.set_password(quick.db, ann.user, accounts.HashedPassword("another"))
    assert collect(quick, revoked) == {"error": "expired_token"}
    quick.now += terminals.LASTS_S
    assert "has expired" in text_of(quick.person("bob").post(PAGE, code=late["user_code"], approve="1"))
    assert collect(quick, late) == {"error": "expired_token"}
    begin(quick)
    assert users.count_terminal_logins(quick.db) == 1


def test_wrong_codes_are_limited(quick):
    ann = quick.person("ann")
    statuses = [ann.get(f"{PAGE}?code=BBBB-BBBB").status_code for _ in range(11)]
    assert statuses == [400] * 10 + [429]


def test_a_full_list_of_tokens_is_named_in_the_browser(quick):
    ann = quick.person("ann")
    for number in range(accounts.MAX_TOKENS - 1):
        accounts.new_token(quick.db, ann.user, str(number))
    assert "Revoke one" in text_of(ann.post(PAGE, code=begin(quick)["user_code"], approve="1"))


def test_a_second_factor_comes_before_the_approval(world):
    phone = Phone(world, world.organizer)
    link = begin(world)["verification_uri_complete"].removeprefix("http://localhost")
    browser = after_password(world, world.stranger.get(link).location.removeprefix("/signin"))
    second_step = browser.get(link).location.replace("/signin", "/signin/code")
    assert browser.post(second_step, code=phone.next_code()).location == link
    assert "Approve" in browser.text(link)


def test_a_login_is_in_its_owners_data_and_is_erased_with_them(quick):
    ann = quick.person("ann")
    login = begin(quick, "anns-laptop")
    ann.do(PAGE, code=login["user_code"], approve="1")
    with zipfile.ZipFile(io.BytesIO(ann.do("/account/data.zip").data)) as data:
        assert json.loads(data.read("account.json"))["terminal_logins"][0]["computer"] == "anns-laptop"
    quick.organizer.do("/desk/erase", email=ann.user.email)
    assert collect(quick, login) == {"error": "expired_token"}
    assert holding(["anns-laptop"], stored_bytes(quick.folder)) == []
