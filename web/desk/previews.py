"""Takes a desk form along the one path of changes, with a preview where the change has effects."""

from collections.abc import Callable, Mapping
from functools import partial

from flask import flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from judge.contests import changes
from judge.contests.changes import Approval, Change, ChangeResult, NeedsApproval
from judge.contests.contest import Contest
from web.core.context import db, signed_in
from web.core.inputs import FormMarks, read_part

_USUAL_PAGE = partial(render_template, "desk/preview.html")


def make_change(
    contest: Contest,
    change: Change,
    then: str,
    has_form: bool = False,
    carried: Mapping[str, str | None] = {},
    render: Callable[..., str] = _USUAL_PAGE,
) -> ResponseReturnValue:
    """Makes the change and goes on to `then`, or answers with its preview.

    The pages' forms carry the field `revision`. A request without it gets a preview, whatever its effects.
    `carried` are further fields for the preview to send back, such as what was read from a file. One that
    is None is not sent back.
    `render` makes the preview, for a change whose page has more on it.
    """
    marks = read_part(FormMarks)
    token = "" if marks.look_again else marks.approved
    approval = Approval(marks.revision, token)
    try:
        result = changes.make(db(), contest, signed_in().email, change, approval)
    except NeedsApproval as preview:
        return preview_page(preview, then, has_form, carried, render)
    flash(result.message, "good")
    return redirect(then)


def make_site_change(make: Callable[[str], ChangeResult], then: str, back: str) -> ResponseReturnValue:
    """Like `make_change`, for a change that belongs to no one contest. `make` takes a preview's token."""
    try:
        result = make(read_part(FormMarks).approved)
    except NeedsApproval as preview:
        return preview_page(preview, back)
    flash(result.message, "good")
    return redirect(then)


def preview_page(
    preview: NeedsApproval,
    then: str,
    has_form: bool = False,
    carried: Mapping[str, str | None] = {},
    render: Callable[..., str] = _USUAL_PAGE,
) -> ResponseReturnValue:
    """The page that shows a preview. Its form sends the request again, with the preview's token."""
    replaced = (*FormMarks.__struct_fields__, *carried)
    fields = [(name, value) for name, value in request.form.items(multi=True) if name not in replaced]
    fields += [(name, value) for name, value in carried.items() if value is not None]
    page = render(preview=preview, fields=fields, then=then, has_form=has_form)
    return page, 409 if preview.is_repeat else 200
