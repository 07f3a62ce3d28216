"""The organizer's pages."""

from flask import Blueprint

from web.site.context import organizer


def desk_routes(name: str) -> Blueprint:
    """A blueprint whose routes are all for organizers alone."""

    def admit() -> None:
        organizer()

    routes = Blueprint(name, __name__)
    routes.before_request(admit)
    return routes
