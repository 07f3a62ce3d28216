"""Whom the desk's search pairs, and how it shows a pair."""

import random
import re
from html import unescape

import pytest

from games import load_game
from judge.contests.people import baselines
from judge.courses import seasons
from judge.similarity import listing
from judge.store import jobs, similarity, uploads
from tests.judge.courses.helpers import DESK, invitation
from tests.stand_ins import says
from tests.world import text_of


def work(seed, lines=30):
    """Code that shares nothing with that of another seed."""
    numbers = random.Random(seed)
    return "".join(f"var v = {numbers.random()} * w + {numbers.random()};\n" for _ in range(lines))


def bot(*seeds):
    return f"{says(1)}\n{''.join(map(work, seeds))}"


def search(world):
    world.settle()
    world.organizer.do(f"{DESK}/similar/start")
    world.settle()
    return pairs_seen_by(world.organizer)


def pairs_seen_by(person):
    """The address of each pair, by the words of its two sides."""
    rows = re.findall(
        r'<td class="name">(.*?)<td><a href="([^"]+)"', person.get(f"{DESK}/sources").text, re.S
    )
    return {" ".join(unescape(re.sub("<[^>]+>", " ", names)).split()): link for names, link in rows}


def flags(world):
    found = world.organizer.api("/contests/cup/desk").json["entrants"]
    return {each["name"]: each["flags"] for each in found if each["flags"]}


def join(world, person, member):
    person.do(invitation(member))
    world.now += 1


@pytest.fixture
def people(quick):
    quick.add_contest(slug="earlier", team_size=3)
    quick.add_contest(team_size=3)
    return list(map(quick.person, ("ann", "bob", "cy", "di")))


def test_people_who_merge_are_not_paired_with_their_team(quick, people):
    ann, bob, cy, di = people
    quick.enter(ann=bot(1), bob=bot(2))
    for each in (ann, bob):
        join(quick, each, cy)
    cy.submit(bot(1))
    cy.submit(bot(1, 2, 3))
    assert (search(quick), flags(quick)) == ({}, {})
    di.submit(bot(1))
    assert set(search(quick)) == {"ann di", "cy di"}
    assert flags(quick) == {
        "ann": ["Sent the same program as di."],
        "cy": ["Sent the same program as di."],
        "di": ["Sent the same program as ann, cy."],
    }


def test_a_member_who_left_excuses_only_what_they_had(quick, people):
    ann, bob, cy, _ = people
    join(quick, bob, ann)
    ann.submit(bot(1))
    join(quick, bob, cy)
    ann.submit(bot(1, 2))
    cy.submit(bot(1, 3))
    assert search(quick) == {}
    cy.submit(bot(1, 2))
    (link,) = search(quick).values()
    page = quick.organizer.get(link).text
    assert f"<mark>{work(2).splitlines()[5]}" in page and f"<mark>{work(1).splitlines()[5]}" not in page
    assert set(flags(quick)) == {"ann", "cy"}


def test_the_team_that_was_left_has_no_right_to_the_new_teams_work(quick, people):
    ann, bob, cy, _ = people
    cy.submit(bot(1))
    join(quick, bob, ann)
    join(quick, bob, cy)
    ann.submit(bot(1))
    assert list(search(quick)) == ["cy ann"]


def test_work_is_followed_through_seasons_and_teams(quick):
    earlier = quick.add_contest(slug="earlier", team_size=2)
    ann, bob, cy = map(quick.person, ("ann", "bob", "cy"))
    ann.submit(bot(1), "earlier")
    quick.settle()
    seasons.carry_over(quick.db, earlier, quick.add_contest(team_size=2), "a test")
    quick.now += 1
    join(quick, bob, ann)
    join(quick, bob, cy)
    cy.submit(bot(1, 2))
    assert search(quick) == {}


def test_an_assistant_is_told_of_pairs_that_only_an_organizer_sees(quick, people):
    ann, _, _, assistant = people
    ann.submit(bot(1), "earlier")
    quick.organizer.submit(bot(2), "earlier")
    quick.enter(bob=bot(1), cy=bot(2))
    quick.organizer.do(f"{DESK}/assistants", email=assistant.user.email)
    found = search(quick)
    assert list(found) == ["cy Staff's solution organizer in earlier", "bob ann in earlier"]
    page = assistant.text(f"{DESK}/sources")
    assert "An organizer can see 2 more pairs" in page and "No two" not in page
    assert pairs_seen_by(assistant) == {}
    assert [assistant.get(each).status_code for each in found.values()] == [404, 404]
    assert "An organizer can" not in quick.organizer.text(f"{DESK}/sources")


def test_the_staffs_solution_is_found_though_most_have_copied_it(quick, people):
    quick.organizer.submit(bot("solution"), practice="1")
    quick.organizer.submit(bot("other"))
    quick.enter(**{f"copier{each}": bot("solution", each) for each in range(18)})
    quick.enter(ann=bot("ann"), bob=bot("bob"), cy=bot("cy"))
    assert set(search(quick)) == {f"copier{each} Staff's solution organizer" for each in range(18)}


def test_a_baseline_is_found_after_the_contest_of_its_upload_is_gone(quick, people):
    program = uploads.by_id(quick.db, quick.organizer.submit(bot(1), "earlier")).program
    baselines.put(quick.db, quick.contest(), "Model", program)
    quick.db.write("DELETE FROM contests WHERE slug = 'earlier'")
    quick.enter(ann=bot(1))
    page = quick.organizer.get(search(quick)["ann Staff's solution Model"])
    assert page.text.count(f"<mark>{work(1).splitlines()[0]}") == 4


def test_private_house_bots_are_the_staffs(world, monkeypatch):
    game = load_game("duragonball")
    monkeypatch.setitem(vars(game), "private_house_bots", ["predictor"])
    world.add_contest()
    world.enter(ann=game.house_bots()["predictor"].read_text(), bob=game.house_bots()["turtle"].read_text())
    ((names, link),) = search(world).items()
    assert names == "ann Staff's solution house:predictor"
    assert "<mark>const MP_WORTH" in world.organizer.get(link).text


def test_an_erased_entrant_leaves_the_staffs_pairs(quick, people):
    quick.organizer.submit(bot(1))
    quick.enter(ann=bot(1))
    assert search(quick)
    quick.organizer.do("/desk/erase", email=people[0].user.email)
    assert similarity.report_of(similarity.search_of(quick.db, quick.contest().id)).staff_pairs == []


def rows_of(page):
    """The numbered lines that stand side by side."""
    line = (
        r'<td[^>]*><div class="line" data-number="(\d+)"><div[^>]*><mark>([^<]*)</mark></div></div></td>\s*'
    )
    return [
        (int(a), unescape(b), int(c), unescape(d))
        for a, b, c, d in re.findall(f"<tr>\\s*{line}{line}", page.text)
    ]


def test_matching_lines_stand_in_one_row_wherever_they_were_moved(quick, people, monkeypatch):
    long_line = f"var table = {list(range(500))};\n"
    original = f"{bot(1, 2)}{long_line}"
    commented = work(1).replace(";\n", ";\n// mine\n\n", 7)
    copy = f"{says(1)}\n{work(2)}{long_line}{work(3)}{commented}".replace("var v ", "var renamed ")
    quick.enter(ann=original, bob=copy)
    link = search(quick)["ann bob"]
    page = quick.organizer.get(link)
    rows = [row for row in rows_of(page) if row[1].startswith("var")]
    assert len({row[0] for row in rows if row[1] == row[3].replace("renamed", "v")}) == 61
    for number, text, other_number, other_text in rows:
        assert (text, other_text) == (original.split("\n")[number - 1], copy.split("\n")[other_number - 1])
    assert work(3).splitlines()[15].replace("var v", "var renamed") in text_of(page)
    assert "do not fit" not in page.text
    monkeypatch.setattr(listing, "MAX_ROWS", 10)
    assert "do not fit" in quick.organizer.text(link)


def test_a_report_of_the_last_release_still_shows_its_lines(quick, people):
    ids = quick.enter(ann=bot(1), bob=bot(1))
    sides = [{"submission": id, "spans": {"main.js": [[5, 6]]}} for id in ids.values()]
    stored = {
        "made_at": 20,
        "own": 2,
        "earlier": 0,
        "unread": [],
        "pairs": [{"similarity": 1, "sides": sides}],
    }
    jobs.finish(quick.db, similarity.start_search(quick.db, quick.contest().id), stored)
    page = quick.organizer.get(pairs_seen_by(quick.organizer)["ann bob"])
    assert page.text.count("<mark>") == 4 and "search again" in page.text
