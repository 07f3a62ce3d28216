"""The OpenAPI description, made from the endpoints' own declarations."""

import json
import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from werkzeug.datastructures import FileStorage

from web.api.routing import ENDPOINTS, Endpoint, endpoint, routes
from web.api.shapes import RefusalJson

_ARGUMENT = re.compile(r"<(?:(int)[^:]*:)?(\w+)>")
_ARGUMENT_AND_PLACE = re.compile(rf"(\w+)/{_ARGUMENT.pattern}")
_IN_PATHS = {  # what an argument is, by the word before it
    "bots": "The bot's id, as the standings have it.",
    "cases": "The seed of an example case.",
    "comparisons": "The comparison's id.",
    "contests": "The contest's slug.",
    "games": "The uploaded game's name.",
    "matches": "The match's key.",
    "submissions": "The upload's id.",
    "versions": "The version's number, from 1.",
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any text. The same request with the same key acts once, and gets the first answer.",
    "schema": {"type": "string"},
}
_BYTES = {"type": "string", "contentMediaType": "application/octet-stream"}


@endpoint("GET", "/openapi.json")
def openapi() -> dict[str, Any]:
    """This description."""
    return _description()


@cache
def _description() -> dict[str, Any]:
    (refusal, *answers), schemas = msgspec.json.schema_components(
        [RefusalJson, *(each.answer for each in ENDPOINTS.values())],
        ref_template="#/components/schemas/{name}",
    )
    paths: dict[str, dict[str, Any]] = {}
    for each, answer in zip(ENDPOINTS.values(), answers, strict=True):
        path = f"{routes.url_prefix}{_ARGUMENT.sub(lambda found: '{' + found[2] + '}', each.rule)}"
        paths.setdefault(path, {})[each.method.lower()] = _operation(each, answer, refusal)
    description = {
        "openapi": "3.1.0",
        "info": {"title": "judge", "version": version("botjudge")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
    # Generated clients name their classes after the schemas, so those go without our suffix.
    return dict(json.loads(re.sub(r'(?<=\w)Json"', '"', json.dumps(description))))


def _operation(declared: Endpoint, answer: dict[str, Any], refusal: dict[str, Any]) -> dict[str, Any]:
    is_file = declared.answer is bytes
    content = (
        {"application/octet-stream": {"schema": _BYTES}}
        if is_file
        else {"application/json": {"schema": answer}}
    )
    parameters = [
        {
            "name": name,
            "in": "path",
            "description": _IN_PATHS[place],
            "required": True,
            "schema": {"type": "integer" if kind else "string"},
        }
        for place, kind, name in _ARGUMENT_AND_PLACE.findall(declared.rule)
    ]
    operation: dict[str, Any] = {
        "operationId": declared.name,
        "summary": declared.summary,
        "tags": [declared.who],
        "security": [{"token": []}, {}] if declared.who == "anyone" else [{"token": []}],
        "parameters": parameters,
        "responses": {
            "2XX": {"description": declared.summary, "content": content},
            "default": {"description": "A refusal.", "content": {"application/json": {"schema": refusal}}},
        },
    }
    if declared.has_preview:
        operation["responses"]["409"] = {
            "description": "The new preview, for a stale token. Or the refusal of a repeated request.",
            "content": {"application/json": {"schema": {"anyOf": [answer, refusal]}}},
        }
    fields = _schema_of(declared.fields)
    if declared.method == "GET":
        parameters += [
            {
                "name": name,
                "in": "query",
                "description": schema.get("description", ""),
                "required": name in fields["required"],
                "schema": schema,
            }
            for name, schema in fields["properties"].items()
        ]
    else:
        parameters.append(_IDEMPOTENCY_KEY)
        kinds = ("multipart/form-data", "application/json")
        operation["requestBody"] = {"content": {kind: {"schema": fields} for kind in kinds}}
    return operation


def _schema_of(fields: type[msgspec.Struct]) -> dict[str, Any]:
    """A field that may be None is simply one that may be left out, since a form has no null."""
    _, schemas = msgspec.json.schema_components([fields], schema_hook=_schema_of_file)
    schema: dict[str, Any] = schemas[fields.__name__]
    for field in schema["properties"].values():
        for alternative in field.pop("anyOf", ()):
            if alternative != {"type": "null"}:
                field.update(alternative)
        if field.get("default", "") is None:
            del field["default"]
    return {"type": "object", "properties": schema["properties"], "required": schema["required"]}


def _schema_of_file(kind: type) -> dict[str, Any]:
    assert kind is FileStorage
    return _BYTES
