"""Puts the site together, and turns errors into pages or JSON."""

import logging
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import (
    Blueprint,
    Flask,
    Response,
    current_app,
    flash,
    jsonify,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from games import UnknownGame
from judge.contests import finalists
from judge.errors import InputError, NotAllowed, StoreError, TooMany
from judge.practice.on_request import NotMadeYet
from judge.store.database import DatabaseError
from judge.text.words import duration
from web import api, monitoring
from web.account import leaving, own_account, own_factor, sign_on, terminal, ways_in
from web.contest import all_games, boards, cases, front, history, installing, look, teams
from web.core import formatting, inputs, security, waiting
from web.core.addresses import public_url
from web.core.context import Website, bearer_token, close_receipt, db, visitor, wants_json
from web.desk import accounts as desk_accounts
from web.desk import (
    actions,
    class_lists,
    course,
    editor,
    event,
    exports,
    marks,
    overview,
    people,
    sources,
    uploaded_games,
)
from web.desk import sign_on as desk_sign_on
from web.labs import monopoly, reversi
from web.replay import game_files, matches
from web.show import finals, wall
from web.studio import my_bot, own_data, play, report_and_compare

_EXPLANATIONS = {
    401: "Send your API token as `Authorization: Bearer TOKEN`. You can make one on your account page.",
    500: "Something went wrong on the server. It is in the server's log, so please tell the organizer.",
}
_OTHER_ORIGIN = "The referrer does not match the host."  # as Flask-WTF words it

log = logging.getLogger(__name__)


def create_app(site: Website, more_routes: Sequence[Blueprint] = ()) -> Flask:
    app = Flask(__name__)
    app.extensions["judge"] = site
    app.url_map.strict_slashes = False
    app.json.sort_keys = False  # type: ignore[attr-defined]
    security.protect(app, site)
    formatting.install(app)
    app.add_template_global(public_url)
    app.add_template_global(_address_for_back, "address_for_back")
    finalists.use_mail(site.db, site.url if site.has_mail else None)
    app.teardown_request(close_receipt)
    pages = (
        ways_in,
        all_games,
        boards,
        history,
        cases,
        front,
        my_bot,
        game_files,
        installing,
        look,
        matches,
        own_account,
        own_data,
        own_factor,
        leaving,
        play,
        finals,
        sign_on,
        teams,
        terminal,
        wall,
        report_and_compare,
    )
    desks = (
        actions,
        class_lists,
        course,
        desk_accounts,
        desk_sign_on,
        editor,
        event,
        exports,
        marks,
        overview,
        people,
        sources,
        uploaded_games,
    )
    for module in (*pages, *desks, monopoly, reversi, api, monitoring):
        app.register_blueprint(module.routes)
    for routes in more_routes:
        app.register_blueprint(routes)
    inputs.install(app)
    security.csrf.exempt(api.routes)  # the API changes nothing without a token
    app.register_error_handler(HTTPException, _on_http_error)
    app.register_error_handler(InputError, _on_input_error)
    app.register_error_handler(NotMadeYet, waiting.ask_again)
    app.register_error_handler(StoreError, _on_store_error)
    app.register_error_handler(DatabaseError, _on_database_error)
    app.register_error_handler(UnknownGame, _on_unknown_game)
    return app


def _came_from() -> str | None:
    """The page of ours that sent this form, unless it cannot be loaded again, as a preview cannot."""
    address = urlsplit(request.referrer or "")
    if request.method != "POST" or address.netloc != request.host:
        return None
    if not current_app.url_map.bind("").test(address.path, "GET"):
        return None
    return address._replace(scheme="", netloc="").geturl()


def _address_for_back() -> str:
    """What Back and Reload should load in place of the answer to a form, which no browser may store."""
    if current_app.url_map.bind("").test(request.path, "GET"):
        return urlsplit(request.url)._replace(scheme="", netloc="").geturl()
    return _came_from() or url_for("contests.home")


def _typed() -> list[str]:
    """The form's long texts, which it would hurt to lose."""
    return [
        text for name, text in request.form.items() if text.strip() and (name == "source" or "\n" in text)
    ]


def _refuse_form(status: int, message: str) -> ResponseReturnValue:
    if wants_json():
        return jsonify(error=message, is_stale=True), status
    page = render_template(
        "core/error.html", status=status, message=message, onward=_came_from(), typed=_typed()
    )
    return page, status


def _answer(status: int, message: str) -> ResponseReturnValue:
    if wants_json():
        return jsonify(error=message), status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    typed = _typed() if status in (429, 503) else []  # these refusals are no fault of the text's
    return render_template("core/error.html", status=status, message=message, typed=typed), status


def _on_http_error(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if status == 401 and not wants_json() and request.blueprint != "monitoring":
        if _typed():
            return _refuse_form(401, "Your sign-in has ended, so nothing was saved.")
        onward = request.full_path.rstrip("?") if request.method == "GET" else _came_from()
        return redirect(url_for("accounts.sign_in", next=onward))
    if status == 401 and bearer_token():
        return _answer(401, "That API token is wrong, or was revoked. Make a new one on your account page.")
    if status == 401 and request.blueprint not in ("api", "monitoring"):  # a page's script is asking
        return _answer(401, "Your sign-in has ended. Please sign in again.")
    if status == 429 and (limit := security.limiter.current_limit):
        wait = duration(max(limit.reset_at - time.time(), 1))
        return _answer(429, f"That was too many attempts in a short time. Please wait {wait} and try again.")
    if isinstance(error, CSRFError) and error.description == _OTHER_ORIGIN:
        return _refuse_form(
            400,
            "This form came from another address than the site's, so nothing was saved."
            " If every form does this, the organizer must correct `--url` or the proxy's Host header.",
        )
    if isinstance(error, CSRFError):
        return _refuse_form(
            400, "This form has expired, or cookies are off. Go back, copy what you typed, and reload."
        )
    if status == 413:
        return _answer(status, security.why_too_large())
    return _answer(status, _EXPLANATIONS.get(status) or error.description or error.name)


def _on_input_error(error: InputError) -> ResponseReturnValue:
    """The answer to a refused button. Forms with much to type catch the error, to show it all again."""
    if _came_from() and not wants_json():
        flash(str(error), "bad")
        return redirect(request.referrer)
    if isinstance(error, TooMany):
        return _answer(429, str(error))
    if isinstance(error, NotAllowed):
        return _answer(403, str(error))
    return _answer(400, str(error))


def _on_database_error(error: DatabaseError) -> ResponseReturnValue:
    """The answer in plain text, since a page would need the database too."""
    db().note_error(error)
    log.error("The database failed", exc_info=error)
    message = f"The database could not be read: {error}. Please tell the organizer."
    return (jsonify(error=message) if wants_json() else Response(message, mimetype="text/plain")), 503


def _on_unknown_game(error: UnknownGame) -> ResponseReturnValue:
    user = visitor()
    if user and user.is_organizer:  # the reason can hold a traceback
        return _on_input_error(InputError(str(error)))
    return _answer(503, "That needs a game which cannot be loaded at present. Please tell the organizer.")


def _on_store_error(error: StoreError) -> ResponseReturnValue:
    log.error("%s", error)
    return _answer(503, f"{error} Nothing was saved, so please try again, and tell the organizer.")
