"""The buttons of a contest's desk. Most come from the table of actions, and only their addresses are here."""

import re
from functools import partial
from typing import Any, NamedTuple

import msgspec
from flask import redirect, url_for
from flask.typing import ResponseReturnValue

from judge.contests.actions import ACTIONS, Action
from judge.contests.setup import announcing, rehearsal
from judge.errors import InputError
from web.core.context import ID, contest_at, db, entrant_in, organizer
from web.desk import desk_routes
from web.desk.previews import make_change


class _Button(NamedTuple):
    address: str  # under the desk's. Each <field> is a number, and the form has the action's other fields
    then: str = "desk.contest_desk"  # the page to go on to


_BUTTONS = {
    "close": _Button("close"),
    "freeze": _Button("wall/freeze", "event.page"),
    "unfreeze": _Button("wall/unfreeze", "event.page"),
    "tell-finalists": _Button("tell"),
    "advance": _Button("stages/<stage>/start"),
    "reveal": _Button("stages/<stage>/reveal"),
    "disqualify": _Button("entrants/<entrant>/disqualify", "people.entrant"),
    "reinstate": _Button("entrants/<entrant>/reinstate", "people.entrant"),
    "withdraw": _Button("entrants/<entrant>/withdraw", "people.entrant"),
    "rename": _Button("entrants/<entrant>/name", "people.entrant"),
    "extend": _Button("extensions", "course.page"),
    "end-extension": _Button("extensions/<entrant>/end", "course.page"),
    "mark": _Button("marks/set", "marks.page"),
    "unmark": _Button("marks/unset", "marks.page"),
    "add-assistant": _Button("assistants", "course.page"),
    "remove-assistant": _Button("assistants/<account>/remove", "course.page"),
    "rejudge": _Button("rejudge/start"),
    "apply-rejudge": _Button("rejudge/apply"),
    "discard-rejudge": _Button("rejudge/discard"),
    "declare": _Button("effort"),
    "limit-matches": _Button("match-limit"),
    "announce": _Button("announcements"),
    "reject-upload": _Button("uploads/<submission>/reject"),
    "retry": _Button("retry"),
    "take-back-future": _Button("future/withdraw"),
}

routes = desk_routes("actions", for_assistants=[each.verb for each in ACTIONS if each.is_for_assistants])


def _add_route(kind: type[Action], button: _Button) -> None:
    def view(slug: str, given: Any, **in_address: int) -> ResponseReturnValue:
        contest = contest_at(slug)
        if "stage" in in_address:  # an address counts stages from 0, and an action from 1
            in_address["stage"] += 1
        if "entrant" in in_address:
            entrant_in(contest, in_address["entrant"])  # or else the address does not exist
        action = kind(**msgspec.structs.asdict(given), **in_address)
        if button.then == "people.entrant":
            then = url_for(button.then, slug=slug, id=in_address["entrant"])
        else:
            then = url_for(button.then, slug=slug)
        return make_change(contest, action.apply, then)

    view.__annotations__["given"] = _form_of(kind, leaving_out=re.findall(r"<(\w+)>", button.address))
    rule = "/contests/<slug>/desk/" + button.address.replace("<", f"<{ID}:")
    routes.add_url_rule(rule, kind.verb, view, methods=["POST"])


def _form_of(kind: type[Action], leaving_out: list[str]) -> type[msgspec.Struct]:
    fields = [
        (each.name, each.type, each.default)
        for each in msgspec.structs.fields(kind)
        if each.name not in leaving_out
    ]
    return msgspec.defstruct(f"{kind.__name__}Form", fields, kw_only=True)


for _kind in ACTIONS:
    _add_route(_kind, _BUTTONS[_kind.verb])


@routes.post("/contests/<slug>/desk/rehearse")
def rehearse(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if contest.record.rehearses:
        raise InputError("This is a rehearsal already.")
    return redirect(url_for("show.remote", slug=rehearsal.rehearse(db(), contest, organizer().email).slug))


@routes.post(f"/contests/<slug>/desk/announcements/<{ID}:id>/delete")
def retract(slug: str, id: int) -> ResponseReturnValue:
    change = partial(announcing.retract, id=id)
    return make_change(contest_at(slug), change, url_for("desk.contest_desk", slug=slug))
