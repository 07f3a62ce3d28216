"""A show of matches with many games keeps up with its pages."""

from games import load_game
from judge.matches import replays


def test_a_match_is_played_over_once_however_often_the_show_is_asked(world, monkeypatch):
    game = load_game("openspiel.leduc_poker")
    world.add_contest(game=game.name, settings={"games": 10}, stages=[{"format": "knockout"}])
    bots = {name: ("bot.py", game.house_bots()[name].read_bytes()) for name in ("random", "honest")}
    world.enter(**bots)
    world.close()
    played_over = []
    chapter_ends = replays.chapter_ends

    def counted(replay, viewpoint):
        played_over.append(replay.checksum)
        return chapter_ends(replay, viewpoint)

    monkeypatch.setattr(replays, "chapter_ends", counted)
    while (view := world.step())["kind"] != "play":
        pass
    assert view["replay"]["frames"][-1]["caption"].startswith("The match is over.")
    for _ in range(3):
        assert world.stranger.api("/contests/cup/show").json["replay"] == view["replay"]
    assert played_over and len(played_over) == len(set(played_over))
