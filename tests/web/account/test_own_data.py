"""Downloading one's data, and erasing one's own account."""

import io
import json
import zipfile

from judge.erasing import leftovers
from judge.people import accounts
from judge.store import notices, places, practice, users
from judge.store.practice import Work
from tests.judge.courses.helpers import DESK, import_list, invitation
from tests.stand_ins import says
from tests.world import PASSWORD, Visitor, is_preview, text_of
from web.core.context import Provider

ERASE = "/account/erase"


def data_of(person):
    packed = zipfile.ZipFile(io.BytesIO(person.do("/account/data.zip").data))
    return {name: packed.read(name) for name in packed.namelist()}


def sign_up(world, email, name="Newcomer"):
    browser = world.people[email] = Visitor(world)
    browser.do("/signup", email=email, name=name, password=PASSWORD)
    browser.user = accounts.find(world.db, email)
    browser.token = accounts.new_token(world.db, browser.user)
    return browser


def with_password(person):
    users.change(person.world.db, person.user.id, password_hash=accounts.hashed(PASSWORD).text)
    return person


def is_erased(world, person):
    return accounts.reloaded(world.db, person.user).is_erased


def is_on_disk(world, text):
    return any(text.encode() in path.read_bytes() for path in world.folder.glob("judge.db*"))


def test_the_zip_has_what_is_theirs_and_no_result_before_it_is_published(quick):
    contest = quick.add_contest(
        team_size=2, stages=[{"format": "league"}], marks={"ranks": [{"top": 1, "marks": 7}]}
    )
    ann, mate = quick.person("ann"), quick.person("mate")
    import_list(quick, f"email,name,id\n{ann.user.email},Ann Lee,007\nabsent@example.org,Absent,008")
    mate.do(invitation(ann))
    id = ann.submit(("../my bot.js", says(5).encode()))
    quick.enter(bob=says(1))
    practice.add_draft(quick.db, contest.id, ann.user.id, None, Work(None, "javascript", {"": "// unsent"}))
    quick.settle()
    files = data_of(ann)
    entry = json.loads(files["cup/entry.json"])
    assert files[f"cup/{entry['uploads'][0]['file']}"] == says(5).encode() and entry["uploads"][0]["id"] == id
    assert entry["place"]["id"] == "007" and entry["drafts"][0]["changed_files"] == {"": "// unsent"}
    assert json.loads(files["account.json"])["email"] == ann.user.email and len(entry["memberships"]) == 1
    quick.close()
    assert quick.hidden_standings() and quick.count_results()
    files = data_of(ann)
    assert json.loads(files["cup/results.json"]) == {"boards": [], "matches": []}
    assert json.loads(files["cup/entry.json"])["mark"]["total"] == 0

    quick.organizer.do(f"{DESK}/stages/0/reveal")
    files = data_of(ann)
    results = json.loads(files["cup/results.json"])
    assert [each["rank"] for each in results["boards"]] == [1]
    assert {(each["against"], each["outcome"]) for each in results["matches"]} == {("bob", "Win")}
    assert json.loads(files["cup/entry.json"])["mark"]["total"] == 7
    everything = b"".join(files.values()).decode()
    assert everything.count("@") == everything.count(ann.user.email) and "scrypt" not in everything
    assert not any(each.key in everything for each in users.credentials_of(quick.db, ann.user.id, "session"))
    assert set(data_of(mate)) == {"account.json", "cup/entry.json", "cup/results.json"}
    assert [ann.post("/account/data.zip").status_code for _ in "123"] == [200, 200, 429]


def test_someone_who_left_a_team_gets_only_the_files_that_they_sent(quick):
    quick.add_contest(team_size=2, publish="live")
    ann, mate = quick.person("ann"), quick.person("mate")
    mate.do(invitation(ann))
    id = mate.submit(says(3))
    quick.enter(ann=says(5), bob=says(1))
    quick.settle()
    mate.do(f"/contests/cup/team/{ann.entrant().id}/leave")
    assert set(data_of(mate)) == {"account.json", "cup/entry.json", f"cup/uploads/{id}/bot.js"}


def test_an_unconfirmed_address_neither_gets_nor_erases_anothers_place(quick):
    contest = quick.add_contest(access="roster", hidden=True, title="Secret")
    import_list(quick, "email,name,id\nann@example.org,Ann Lee,007")
    quick.organizer.do(f"{DESK}/announcements", text="Ann Lee, please write from ann@example.org")
    liar = sign_up(quick, "ann@example.org", "Ann Lee")
    assert set(data_of(liar)) == {"account.json"}
    preview = liar.post(ERASE, current=PASSWORD)
    assert is_preview(preview) and "Secret" not in preview.text and "please write" not in preview.text
    liar.send(preview)
    assert is_erased(quick, liar) and places.of_contest(quick.db, contest.id)[0].name == "Ann Lee"
    assert notices.announcements(quick.db, contest.id)[0].text == "Ann Lee, please write from ann@example.org"


def test_erasing_oneself_needs_the_password_and_the_preview_and_leaves_no_bytes(quick):
    quick.add_contest(publish="live")
    ann = sign_up(quick, "zelda@example.org", "Zelda Quill")
    ann.submit(says(5) + "// MY SOURCE")
    quick.enter(bob=says(1))
    quick.settle()
    quick.organizer.do(f"{DESK}/announcements", text="Well done, Zelda Quill")
    assert ann.post(ERASE, current="wrong").status_code == ann.post(ERASE).status_code == 400
    assert ann.post(ERASE, approved="made up").location == "/account"
    stale = ann.post(ERASE, current=PASSWORD)
    assert f"becomes Entrant {ann.entrant().id}" in text_of(stale) and PASSWORD not in stale.text
    quick.now += 601
    assert ann.send(stale).location == "/account" and not is_erased(quick, ann)
    ann.do(ERASE, current=PASSWORD)
    assert "Your account is erased" in ann.text("/") and ann.get("/account").status_code == 302
    assert "Well done, an erased person" in quick.stranger.text("/contests/cup")

    quick.now += 3000
    with_password(quick.person("bob")).do(ERASE, current=PASSWORD)  # which does not put the compaction off
    leftovers.remove(quick.db)
    assert is_on_disk(quick, "zelda@")
    quick.now += 601
    leftovers.remove(quick.db)
    assert not any(is_on_disk(quick, text) for text in ("zelda@", "Quill", "MY SOURCE"))


def test_a_chosen_name_cannot_spoil_the_organizers_texts(quick):
    contest = quick.add_contest(about="The deadline is on Friday")
    quick.organizer.do(f"{DESK}/announcements", text="The deadline is on Friday")
    vandal = with_password(quick.person("vandal"))
    vandal.submit(says(1), name="is on")
    vandal.do("/account/name", name="Friday")
    vandal.do("/account/name", name="The deadline")
    vandal.do(ERASE, current=PASSWORD)
    assert is_erased(quick, vandal)
    texts = {notices.announcements(quick.db, contest.id)[0].text, quick.contest().config.about}
    assert texts == {"The deadline is on Friday"}


def test_who_cannot_erase_themselves(quick):
    assert "only organizer" in with_password(quick.organizer).post(ERASE, current=PASSWORD).text
    quick.add_contest(stages=[{"format": "league"}])
    quick.enter(ann=says(5), bob=says(1))
    quick.close()
    ann = with_password(quick.person("ann"))
    assert "is being decided" in ann.post(ERASE, current=PASSWORD).text
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    id = ann.entrant().id
    ann.do(ERASE, current=PASSWORD)
    assert quick.names() == [f"Entrant {id}", "bob"]


def test_previews_are_limited_for_an_account_and_for_the_site(world, monkeypatch):
    monkeypatch.setattr("web.account.leaving._FOR_THE_SITE", "8 per hour")
    for name, allowed in (("ann", 6), ("bob", 2)):
        answers = [world.person(name).post(ERASE, current=PASSWORD) for _ in range(allowed + 1)]
        assert [each.status_code for each in answers] == [200] * allowed + [429]
        assert "Please wait" in answers[-1].text


def test_without_passwords_the_proof_is_a_fresh_sign_on(world):
    ann = world.person("ann")
    assert ann.get("/account").status_code == 200
    users.add_credential(world.db, ann.user.id, "sign-on", "issuer subject", "issuer")
    world.restart(provider=Provider("http://localhost:1", "id", "secret", only=True))
    assert "sign in again" in ann.text("/account") and is_preview(ann.post(ERASE))
    world.now += 601
    assert "Sign in again first" in ann.post(ERASE).text
    assert ann.post(ERASE, current=PASSWORD).status_code == 403
