"""The pages of organizers and assistants."""

from collections.abc import Container

from flask import Blueprint, request

from web.core.context import contest_at, organizer, signed_in, staff_of


def desk_routes(name: str, for_assistants: Container[str] = ()) -> Blueprint:
    """A blueprint for organizers. A contest's assistants may also use the views that are named."""

    def admit() -> None:
        if str(request.endpoint).partition(".")[2] in for_assistants:
            signed_in()
            staff_of(contest_at((request.view_args or {})["slug"]))
        else:
            organizer()

    routes = Blueprint(name, __name__)
    routes.before_request(admit)
    return routes
