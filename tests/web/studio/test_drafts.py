"""Drafts, through the studio's form as a browser without JavaScript sends it."""

import io
import re
import shutil
from html import unescape

from judge.practice import drafting
from judge.store import uploads
from tests.web.studio.test_studio import STUDIO, zipped
from tests.world import always, form_in, text_of

DRAFT = "/contests/cup/draft"
PROJECT = {
    "main.py": "from plan import *\ndef think(*a): return choose()\n",
    "plan.py": "def choose(): return 'charge'\n",
    "table.txt": "1\r\n2\r\n",
}


def shown(page):
    return form_in(page, STUDIO)["source"][0]


def save(person, page, **typed):
    answer = person.send(page, DRAFT, **typed)
    assert answer.status_code == 302, text_of(answer)
    return person.get(answer.location)


def other_drafts(person, page):
    links = re.findall(r'<li data-draft="\d+">\s*<a href="([^"]+)"', page.text)
    return [shown(person.get(STUDIO + unescape(link))) for link in links]


def sent_files(world, id):
    return uploads.source(world.db, uploads.by_id(world.db, id).program).files


def count(world):
    return world.db.value("SELECT count() FROM drafts")


def test_every_changed_file_of_a_project_is_submitted(world):
    world.add_contest(settings={"stateful": True})
    ann = world.person("ann")
    first = ann.submit(zipped(PROJECT))
    page = save(ann, ann.get(STUDIO), source=f"{PROJECT['main.py']}# one\r\n", show="plan.py")
    assert shown(page) == PROJECT["plan.py"] and "main.py changed" in text_of(page)
    page = save(ann, page, source="def choose(): return 'block'\n", show="table.txt")
    world.restart()
    ann.send(page)
    assert sent_files(world, first + 1) == sent_files(world, first) | {
        "main.py": f"{PROJECT['main.py']}# one\n".encode(),
        "plan.py": b"def choose(): return 'block'\n",
    }
    assert count(world) == 0


def test_an_older_page_sends_what_it_shows_and_leaves_the_newer_draft(world):
    world.add_contest(settings={"stateful": True})
    ann = world.person("ann")
    first = ann.submit(zipped(PROJECT))
    older = save(ann, ann.get(STUDIO), source=(main := f"{PROJECT['main.py']}# older\n"), show="plan.py")
    save(ann, ann.get(f"{STUDIO}?path=main.py"), source="# newer\n")
    world.now += 1
    ann.send(older, practice="1")
    assert sent_files(world, first + 1)["main.py"] == main.encode()
    assert other_drafts(ann, ann.get(STUDIO)) == ["# newer\n"]


def test_two_pages_that_change_one_draft_both_keep_their_text(quick):
    quick.add_contest()
    ann = quick.person("ann")
    one = save(ann, ann.get(STUDIO), source="// first")
    two = ann.get(STUDIO)
    save(ann, one, source="// in one")
    page = save(ann, two, source="// in two")
    assert "changed on another page" in page.text
    assert (shown(page), other_drafts(ann, page)) == ("// in two", ["// in one"])
    ann.send(one, f"{DRAFT}/discard")  # which has not seen the latest of its draft
    assert count(quick) == 2
    ann.send(page, f"{DRAFT}/discard")
    assert (count(quick), shown(ann.get(STUDIO))) == (1, "// in one")


def test_a_draft_opens_until_its_author_sends_something_else(world):
    world.add_contest()
    ann = world.person("ann")
    starter = shown(ann.get(STUDIO))
    save(ann, ann.get(STUDIO), source="// unsent")
    assert [shown(each.get(STUDIO)) for each in (ann, world.person("bob"))] == ["// unsent", starter]
    assert shown(world.person("bob").get(f"{STUDIO}?draft=1")) == starter
    assert shown(ann.get(f"{STUDIO}?open=0")) == starter
    world.now += 1
    ann.submit(always("block"))
    page = ann.get(STUDIO)
    assert (shown(page), other_drafts(ann, page)) == (always("block"), ["// unsent"])


def test_a_refusal_keeps_the_text_as_a_draft(world):
    world.add_contest(submissions_per_day=1)
    ann = world.person("ann")
    ann.submit(always("block"))
    refused = ann.press(STUDIO, source=always("attack"))
    assert (refused.status_code, shown(refused), shown(ann.get(STUDIO))) == (403, *[always("attack")] * 2)


def test_a_file_never_silently_takes_the_place_of_typed_text(world):
    world.add_contest()
    ann = world.person("ann")

    def old_file():
        return io.BytesIO(always("charge").encode()), "old.js"

    refused = ann.press(STUDIO, source=always("block"), file=old_file())
    assert (refused.status_code, shown(refused)) == (400, always("block"))
    assert ann.send(refused, STUDIO, file=old_file()).location == "/submissions/1"
    assert (uploads.by_id(world.db, 1).file_name, count(world)) == ("old.js", 1)


def test_a_team_s_draft_stays_behind_and_one_s_own_comes_along(world):
    world.add_contest(team_size=2)
    ann, bob = world.person("ann"), world.person("bob")
    bob.submit(always("charge"))
    save(bob, bob.get(STUDIO), source="// Bob's own")
    team = ann.submit(always("block", "TEAM"))
    ann.do("/contests/cup/team/invite")
    bob.do(f"/contests/cup/invitations/{ann.entrant().invitation}")
    assert shown(bob.get(STUDIO)) == "// Bob's own"
    world.now += 1
    in_team = save(bob, bob.get(f"{STUDIO}?open={team}"), source=always("attack", "TEAM"))
    bob.do(f"/contests/cup/team/{ann.entrant().id}/leave")
    for query in ("", "?draft=2"):
        page = bob.get(STUDIO + query)
        assert (shown(page), other_drafts(bob, page)) == ("// Bob's own", [])
    assert bob.send(in_team, DRAFT, source="// more").status_code == 400


def test_drafts_have_limits_and_a_refused_one_stays_on_the_page(quick, monkeypatch):
    quick.add_contest()
    quick.add_contest(slug="later", opens="2030-01-01T00:00:00")
    ann, bob = quick.person("ann"), quick.person("bob")

    def refusal(person, text):
        answer = person.press(f"{STUDIO}?open=0", DRAFT, source=text)
        assert answer.status_code >= 400 and shown(answer) == text
        return text_of(answer)

    for number in range(drafting.MAX_DRAFTS):
        last = save(ann, ann.get(f"{STUDIO}?open=0"), source=f"// {number}")
    assert "20 drafts" in refusal(ann, "// one more")
    save(ann, last, source="// an existing one can still change")
    assert "is 1 MB" in refusal(bob, "x" * 1_100_000)
    for letter in "ab":
        save(bob, bob.get(f"{STUDIO}?open=0"), source=letter * 900_000)
    assert "2 MB" in refusal(bob, "c" * 900_000)
    assert bob.post("/contests/later/draft", source="// early").status_code == 403
    monkeypatch.setattr(drafting, "SPARED_MB", 2 * shutil.disk_usage(quick.folder).total >> 20)
    assert "too full" in refusal(bob, "// small")
    assert count(quick) == drafting.MAX_DRAFTS + 2


def test_a_rate_limit_hands_back_what_was_typed(quick):
    quick.add_contest()
    ann = quick.person("ann")
    for _ in range(240):
        ann.post(f"{DRAFT}/discard")
    refused = ann.press(STUDIO, DRAFT, source="// typed with care")
    assert (refused.status_code, "// typed with care" in refused.text) == (429, True)
