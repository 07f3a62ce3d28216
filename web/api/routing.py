"""Declares an endpoint once. Its docstring, its fields and its return type become its OpenAPI description."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeAlias, get_type_hints

import msgspec
from flask import Blueprint, Response, abort, request

from web.core.context import contest_at, organizer, signed_in, staff_of
from web.core.inputs import declared_by

routes = Blueprint("api", __name__, url_prefix="/api/v1")

View: TypeAlias = Callable[..., Any]
Who: TypeAlias = Literal["anyone", "owner", "staff", "organizer"]


class Endpoint(NamedTuple):
    method: str
    rule: str
    name: str
    summary: str
    who: Who
    fields: type[msgspec.Struct]
    answer: Any  # a type; `bytes` for a file
    has_preview: bool  # then a stale token is answered with 409, and a new preview


ENDPOINTS: dict[str, Endpoint] = {}  # by name


@routes.before_request
def _admit() -> None:
    declared = ENDPOINTS[str(request.endpoint).removeprefix("api.")]
    # A cookie will not do for a change, since any site can make a browser send it.
    if request.method == "POST" and declared.who != "anyone" and "Authorization" not in request.headers:
        abort(401)
    if declared.who == "organizer":
        organizer()
    elif declared.who == "staff":
        signed_in()
        staff_of(contest_at((request.view_args or {})["slug"]))
    elif declared.who == "owner":
        signed_in()


def endpoint(
    method: str, rule: str, who: Who = "anyone", answer: Any = None, has_preview: bool = False
) -> Callable[[View], View]:
    """A view that returns a whole `Response` says in `answer` what that holds."""

    def declare(view: View) -> View:
        shape = answer or get_type_hints(view)["return"]
        summary = " ".join(str(view.__doc__).split())
        declared = Endpoint(method, rule, view.__name__, summary, who, declared_by(view), shape, has_preview)
        ENDPOINTS[declared.name] = declared

        @routes.route(rule, methods=[method])
        @wraps(view)
        def serve(**arguments: Any) -> Any:
            value = view(**arguments)
            status = 201 if method == "POST" else 200
            return (
                value if answer else Response(msgspec.json.encode(value), status, mimetype="application/json")
            )

        return serve

    return declare
