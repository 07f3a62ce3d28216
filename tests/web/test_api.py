"""The API against its own OpenAPI description."""

import io
import re

import jsonschema
import openapi_spec_validator
import pytest

from tests.games.test_game_folders import HIGHER, folder_of, zip_of
from tests.world import always, house


def strict(schema):
    """No key may go undescribed."""
    if isinstance(schema, dict):
        closed = {"additionalProperties": False} if "properties" in schema else {}
        return {key: strict(value) for key, value in schema.items()} | closed
    return list(map(strict, schema)) if isinstance(schema, list) else schema


def operations_of(description):
    return {
        (method.upper(), path): each
        for path, item in description["paths"].items()
        for method, each in item.items()
    }


def test_the_description_is_valid_and_has_every_route(world):
    description = world.stranger.api("/openapi.json").json
    openapi_spec_validator.validate(description)
    served = {
        (method, re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule))
        for rule in world.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    }
    assert served == operations_of(description).keys()


def fields_in(node, place=""):
    """Each property and parameter of a description, with where it is."""
    if isinstance(node, list):
        for each in node:
            yield from fields_in(each, place)
    elif isinstance(node, dict):
        yield from ((f"{place}.{name}", each) for name, each in node.get("properties", {}).items())
        yield from ((f"{place}?{each['name']}", each) for each in node.get("parameters", ()))
        for key, value in node.items():
            yield from fields_in(value, f"{place}/{key}")


def test_every_field_is_described(quick):
    description = quick.stranger.api("/openapi.json").json
    fields = list(fields_in(description))
    assert len(fields) > 500
    assert [place for place, field in fields if not field.get("description", "").strip()] == []
    assert all(each["summary"] not in ("", "None") for each in operations_of(description).values())


@pytest.mark.parametrize(
    "contest",
    [
        {"game": "duragonball", "settings": {"rounds": 1}},
        {"game": "monopoly", "settings": {"deals": 1}, "stages": [{"format": "tables", "open_games": 2}]},
        {"game": "snake", "stages": [{"format": "marathon", "examples": 1, "provisional": 5}]},
    ],
    ids=lambda each: each["game"],
)
def test_every_answer_is_as_described(world, contest, tmp_path):
    world.add_contest(publish="live", intervals="public", closes="2028-01-01", **contest)
    world.organizer.do("/contests/cup/desk/announcements", text="Welcome")
    ann, bot = world.person("ann"), house("random", contest["game"])
    old, new = ann.submit(bot), ann.submit(bot)
    ann.submit(always("?"))
    world.enter(bob=bot)
    world.settle()
    comparison = ann.api("/contests/cup/comparisons", method="POST", data={"new": new, "old": old}).json["id"]
    world.settle()
    key = ann.api(f"/submissions/{new}/matches").json["matches"][0]["key"]
    description = ann.api("/openapi.json").json
    game = zip_of(folder_of(tmp_path, **{"referee.py": HIGHER}))
    login = world.stranger.api("/logins", method="POST", data={"computer": "laptop"}).json
    ann.do("/account/terminal", code=login["user_code"], approve="1")

    def check(response, operation, status):
        ((kind, content),) = operation["responses"][status]["content"].items()
        assert response.mimetype == kind
        if kind == "application/json":
            jsonschema.validate(
                response.json, strict({**content["schema"], "components": description["components"]})
            )

    for (method, path), operation in operations_of(description).items():
        id = ann.entrant().id if "/bots/" in path else comparison if "/comparisons/" in path else new
        address = path.removeprefix("/api/v1").format(
            slug="cup", id=id, key=key, seed=1, name="duel", number=1
        )
        person = world.organizer if operation["tags"] in (["organizer"], ["staff"]) else ann
        needed = {"compare": {"new": new, "old": old}, "challenges": {"open": "0"}}
        needed |= {
            "begin_login": {"computer": "laptop"},
            "collect_token": {"device_code": login["device_code"]},
        }
        if operation["operationId"] == "log_out":
            person = world.person("leaver")
        options = {"method": method, "data": needed.get(operation["operationId"])}
        if operation["operationId"] == "add_game":
            response = person.api(address, method=method, data={"file": (io.BytesIO(game), "duel.zip")})
            world.check_games()
        else:
            response = ann.upload(bot) if path.endswith("/submissions") else person.api(address, **options)
        is_refused_action = "/actions/" in path and response.status_code == 400  # such as `advance`, so early
        is_absent = path.endswith(("for-bots.zip", "game.zip")) or (
            "/cases" in path and contest["game"] != "snake"
        )
        assert response.status_code == 404 or not is_absent
        is_refused = is_refused_action or is_absent
        check(response, operation, "default" if is_refused else f"{response.status_code // 100}XX")
        if {} not in operation["security"]:
            refusal = world.stranger.api(address, **options)
            assert refusal.status_code == 401
            check(refusal, operation, "default")
        if method == "POST" and {} not in operation["security"]:  # a session's cookie alone will not do
            assert ann.client.post(f"/api/v1{address}").status_code == 401
        if "{id}" in path and operation["tags"] == ["owner"]:
            assert world.person("bob").api(address, **options).status_code == 404
