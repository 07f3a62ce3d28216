"""A version's report, in slices."""

from tests.world import always

SOLVER = b"""import sys
print("[DATA] mood = calm", file=sys.stderr)
"""


def logs(key, action):
    return f'function think() {{ console.log("[DATA] {key} = 7"); return "{action}"; }}'


def test_a_report_slices_by_seat_and_by_the_owners_own_data_alone(world):
    world.add_contest(settings={"rounds": 3}, publish="live", stages=[{"format": "league", "legs": 4}])
    ids = world.enter(Ann=logs("depth", "attack"), Bob=logs("secret", "charge"), Cy=always("charge"))
    world.settle()
    ann, path = world.person("Ann"), f"/submissions/{ids['Ann']}/report"
    report = ann.api(f"{path}?by=seat").json
    assert report["keys"] == ["depth", "seat"]
    assert [(each["value"], each["matches"], each["wins"]) for each in report["slices"]] == [
        (1, 4, 4),
        (2, 4, 4),
    ]
    (only,) = ann.api(f"{path}?by=depth&ranges=1-9&where=seat=2").json["slices"]
    assert (only["value"], only["matches"], only["mean_score"]) == ("1-9", 4, 2)  # two rounds decide a match
    assert "In slices" in ann.text(f"{path}?by=seat")
    refused = ann.get(f"{path}?by=secret")
    assert refused.status_code == 400 and "key to slice by" in refused.text and "By opponent" in refused.text


def test_a_marathons_slices_have_only_its_examples(world):
    stage = {"format": "marathon", "examples": 2, "provisional": 3, "system": 3}
    world.add_contest(game="snake", publish="live", stages=[stage])
    id = world.person("Ann").submit(("main.py", SOLVER + b"print(0)"))
    world.settle()
    report = world.person("Ann").api(f"/submissions/{id}/report?by=seed").json
    assert {"N", "mood", "seed"} <= set(report["keys"])
    assert [each["value"] for each in report["slices"]] == [1, 2]
