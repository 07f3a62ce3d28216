"""Takes a desk form along the one path of changes, with a preview where the change has effects."""

from collections.abc import Mapping

from flask import flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from judge.contests import changes
from judge.contests.changes import Approval, Change, NeedsApproval
from judge.contests.contest import Contest
from web.site.context import db, form_number, signed_in

_OWN_FIELDS = ("csrf_token", "form_key", "revision", "approved")


def make_change(
    contest: Contest, change: Change, then: str, has_form: bool = False, carried: Mapping[str, str] = {}
) -> ResponseReturnValue:
    """Makes the change and goes on to `then`, or answers with its preview.

    The pages' forms carry the field `revision`. A request without it is a script's, and acts at once.
    `carried` are further fields for the preview to send back, such as what was read from a file.
    """
    form, approval = request.form, None
    if "revision" in form:
        approval = Approval(form_number("revision"), form.get("approved", ""))
    try:
        flash(changes.make(db(), contest, signed_in().email, change, approval), "good")
    except NeedsApproval as preview:
        fields = [
            (name, value) for name, value in form.items(multi=True) if name not in (*_OWN_FIELDS, *carried)
        ]
        page = render_template(
            "desk/preview.html",
            preview=preview,
            fields=[*fields, *carried.items()],
            then=then,
            has_form=has_form,
        )
        return page, 409 if preview.is_repeat else 200
    return redirect(then)
