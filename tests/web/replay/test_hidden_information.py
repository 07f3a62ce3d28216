"""Until a contest is over, nothing that an entrant can open tells a rival's card, or a seed."""

import gzip
import re
from html import unescape

from msgspec.structs import replace

from judge.matches import replays
from judge.store import results
from tests.games.guided.open_deal import OPEN_DEAL
from web.replay.player import player_data

BETS = "function think(turn) { console.log(turn.observation); return 1; }"


def stored(world):
    keys = [key for (key,) in world.db.rows("SELECT key FROM results")]
    return {
        key: replays.unpack(results.recording(world.db, results.by_key(world.db, key)).replay) for key in keys
    }


def crawl(visitor, starts):
    """The body of every page and file that can be reached by links."""
    found, waiting = {}, list(starts)
    while waiting:
        if (path := waiting.pop()) not in found:
            response = visitor.api(path[7:]) if path.startswith("/api/v1") else visitor.get(path)
            body = gzip.decompress(response.data) if response.data[:2] == b"\x1f\x8b" else response.data
            found[path] = response.status_code, body.decode(errors="replace")
            links = re.findall(r'(?:href|data-replay)="(/(?:contests|submissions)/[^"#]*)', found[path][1])
            waiting += map(unescape, links)
    return found


def test_kuhn_poker_leaks_no_card_by_any_route(world):
    stages = [{"format": "league", "advance": 2}, {"format": "knockout"}]
    world.add_contest(
        game="openspiel.kuhn_poker", publish="live", replays="public", settings={"games": 5}, stages=stages
    )
    id = world.enter(ann=BETS, bob=BETS + "//", cy=BETS + "///")["ann"]
    world.settle()
    world.enter(bob=BETS + "// again")
    world.settle()
    world.close()
    world.organizer.do("/contests/cup/desk/stages/1/start")
    world.settle()
    world.organizer.do("/contests/cup/desk/stages/0/reveal")
    matches, ann = stored(world), world.person("ann")
    seeds = [replay.match.seed for replay in matches.values()]
    # Only the two deciding legs of each of the three pairs have the same cards.
    assert len(set(seeds)) == len(seeds) - 3 > 10

    homes = [f"/submissions/{id}", *(f"/contests/cup/matches/{key}" for key in matches)]
    starts = ["/contests/cup", *homes, *(f"/api/v1{home}{end}" for home in homes for end in ("", "/replay"))]
    starts += [f"{home}/replay.{suffix}" for home in homes for suffix in ("gz", "json")]
    starts += [f"/api/v1{home}/input?format=replay" for home in homes]
    starts += ["/api/v1/contests/cup/wall", *(f"/contests/cup/wall/{key}.json" for key in matches)]
    # The picture of a whole deal, the engine's text for one, and the list of a replay's moves.
    secrets = re.compile(
        "|".join([OPEN_DEAL, r'(?<!viewBox=)"[012] [012]\b', r'"moves": ?\[\s*\d', *map(str, seeds)])
    )
    for visitor in (ann, world.stranger):
        pages = crawl(visitor, starts)
        assert sum(status == 200 and "caption" in body for status, body in pages.values()) > 5
        assert [path for path, (_, body) in pages.items() if secrets.search(body)] == []
    assert ann.api(f"/submissions/{id}/input?format=replay").status_code == 200
    assert "what your bot saw" in ann.text(f"/submissions/{id}")
    assert "once the contest is over" in ann.get(f"/submissions/{id}/replay.gz").text
    assert secrets.search(world.organizer.get(f"{homes[1]}/replay.json").text)

    shown = []
    while (view := world.step()) and not world.contest().is_over:
        shown.append(world.stranger.api("/contests/cup/show").text)
    assert any("bets 1" in text for text in shown), view
    assert not any(secrets.search(text) or '"text"' in text for text in shown)
    assert replays.unpack(ann.get(f"{homes[1]}/replay.gz").data).match.seed in seeds
    assert secrets.search(ann.get(f"/submissions/{id}/replay.json").text)


def test_a_seats_view_is_the_same_whatever_the_rival_held(world):
    world.add_contest(game="openspiel.kuhn_poker", publish="live", settings={"games": 1})
    world.enter(bets=BETS, folds="function think() { return 0; }")
    world.settle()
    replay = next(each for each in stored(world).values() if each.moves == [1, 0])
    views_by_card, deals = {}, set()
    for seed in range(60):
        other = replace(replay, match=replace(replay.match, seed=seed))
        hands = player_data(other)["frames"][0]["table"][0]
        deals.add(deal := tuple(hand["cards"][0] for hand in hands))
        views_by_card.setdefault(deal[0], set()).add(repr(player_data(other, 0)))
        views_by_card.setdefault("public", set()).add(repr(player_data(other, "public")))
    assert len(deals) == 6
    assert [len(views) for views in views_by_card.values()] == [1] * 4
    assert len(set().union(*views_by_card.values())) == 4
