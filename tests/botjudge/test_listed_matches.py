"""What the tournament commands say of single matches, and of bots whose files have one name."""

import json

from tests.support import judge
from tests.world import always, drops_rounds

QUICK = ("--set", "rounds=3", "--seed", "1", "--json")


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_files_of_one_name_are_told_apart_and_every_match_is_listed(tmp_path):
    strong = write(
        tmp_path / "x/bot.js", 'function think() { console.log("[DATA] n = 2"); return "attack"; }'
    )
    weak = write(tmp_path / "y/bot.js", always("charge"))
    found = json.loads(judge("league", "duragonball", strong, weak, "house:charger", *QUICK).stdout)
    assert {row["bot"] for row in found["standings"]} == {"x/bot.js", "y/bot.js", "charger"}
    assert len(found["results"]) == found["matches"] == 6
    first = found["results"][0]
    assert [(seat["bot"], seat["rank"], seat["data"]) for seat in first["seats"]] == [
        ("x/bot.js", 1, {"n": 2}),
        ("y/bot.js", 2, {}),
    ]
    assert first["seed"] in [each["seed"] for each in found["worst"] if each["bot"] == "y/bot.js"]


def test_a_gauntlet_takes_the_named_house_bots_for_its_baselines(tmp_path):
    bot = write(tmp_path / "mine.js", drops_rounds(0))
    options = ("--format", "gauntlet", "--option", "games=2", *QUICK)
    found = json.loads(judge("tournament", "duragonball", "house:charger", bot, *options).stdout)
    assert [(row["bot"], row["points"]) for row in found["standings"]] == [("mine", 1)]
    alone = json.loads(judge("tournament", "duragonball", bot, *options).stdout)
    assert "random" in {seat["bot"] for each in alone["results"] for seat in each["seats"]}


def test_a_bot_that_is_best_on_every_seed_has_no_worst():
    found = json.loads(
        judge("marathon", "snake", "house:spiral", "house:random", "--seeds", "1", "--json").stdout
    )
    assert found["standings"][0]["bot"] == "spiral" and found["worst"] == []
