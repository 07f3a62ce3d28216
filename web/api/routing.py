"""Declares an endpoint once. Its docstring and its return type become its OpenAPI description."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeAlias, get_type_hints

import msgspec
from flask import Blueprint, Response, abort, request

from web.site.context import organizer, signed_in

routes = Blueprint("api", __name__, url_prefix="/api/v1")

View: TypeAlias = Callable[..., Any]
Who: TypeAlias = Literal["anyone", "owner", "organizer"]


class Endpoint(NamedTuple):
    method: str
    rule: str
    name: str
    summary: str
    who: Who
    fields: Mapping[str, str]  # of the query or of the form, each with its description
    answer: Any  # a type; `bytes` for a file


ENDPOINTS: list[Endpoint] = []


def endpoint(
    method: str, rule: str, who: Who = "anyone", fields: Mapping[str, str] = {}, answer: Any = None
) -> Callable[[View], View]:
    """A view that returns a whole `Response` says in `answer` what that holds."""

    def declare(view: View) -> View:
        shape = answer or get_type_hints(view)["return"]
        declared = Endpoint(
            method, rule, view.__name__, " ".join(str(view.__doc__).split()), who, fields, shape
        )
        ENDPOINTS.append(declared)

        @routes.route(rule, methods=[method])
        @wraps(view)
        def serve(**arguments: Any) -> Any:
            # A cookie will not do for a change, since any site can make a browser send it.
            if method == "POST" and "Authorization" not in request.headers:
                abort(401)
            if who != "anyone":
                (organizer if who == "organizer" else signed_in)()
            value = view(**arguments)
            status = 201 if method == "POST" else 200
            return (
                value if answer else Response(msgspec.json.encode(value), status, mimetype="application/json")
            )

        return serve

    return declare
