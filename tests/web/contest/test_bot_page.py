import re

from tests.judge.contests.test_rulings import DESK, LEAGUE, closed


def test_a_bots_matches_are_paged_and_searched_by_opponent(quick):
    closed(quick, 4, LEAGUE | {"legs": 40})
    quick.organizer.do(f"{DESK}/stages/0/reveal")
    path = f"/contests/cup/bots/{quick.person('bot1').entrant().id}"

    def listed(query):
        return re.findall(
            r'<td class="name">\s*<bdi>(\w+).*?/matches/(\d+)', quick.stranger.get(path + query).text, re.S
        )

    rows = listed("") + listed("?page=2")
    assert len(listed("")) == 100 and len(set(rows)) == 120
    assert [name for name, _ in rows] == sorted(name for name, _ in rows)
    assert listed("?q=BOT2") == [row for row in rows if row[0] == "bot2"] != []
