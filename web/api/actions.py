"""The organizer's actions, with a route for each one in the table."""

import re
from typing import Annotated, Any

import msgspec
from flask import Response, abort, request
from msgspec import Meta

from judge.contests.actions import ACTIONS, Action
from judge.contests.performing import ActionReport, perform
from judge.text.validation import unknown
from web.api.routing import endpoint, routes
from web.core.context import contest_at, db, signed_in

_ADDRESS = re.compile(rf"{routes.url_prefix}/contests/[^/]+/actions/(?P<verb>[^/]+)/?")

PreviewToken = Annotated[
    str,
    Meta(
        max_length=100,
        description="The `token` of this action's preview, to confirm it. Left out, nothing is changed.",
    ),
]


def action_response(report: ActionReport) -> Response:
    status = 409 if report.state == "stale" else 200
    return Response(msgspec.json.encode(report), status, mimetype="application/json")


def _add_route(kind: type[Action]) -> None:
    def view(slug: str, given: Any) -> Response:
        fields = msgspec.structs.asdict(given)
        token = fields.pop("token")
        report = perform(db(), contest_at(slug), signed_in().email, kind(**fields), token)
        return action_response(report)

    view.__name__ = kind.verb.replace("-", "_")
    view.__doc__ = kind.help()
    view.__annotations__["given"] = msgspec.defstruct(
        f"{kind.__name__}Request", [("token", PreviewToken, "")], bases=(kind,), frozen=True, kw_only=True
    )
    declare = endpoint(
        "POST",
        f"/contests/<slug>/actions/{kind.verb}",
        who="staff" if kind.is_for_assistants else "organizer",
        answer=ActionReport,
        has_preview=True,
    )
    declare(view)


@routes.before_app_request
def _refuse_unknown_verb() -> None:
    """Names a verb that has no route. The answer is the same for any slug, so it gives no contest away."""
    verbs = [kind.verb for kind in ACTIONS]
    address = _ADDRESS.fullmatch(request.path)
    if address and address["verb"] not in verbs:
        abort(404, str(unknown("action", address["verb"], verbs)))


for _kind in ACTIONS:
    _add_route(_kind)
