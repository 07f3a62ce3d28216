"""Takes an action along the path of changes for a command or the API, which have no page to come from.

An action without a token is only previewed. Sent again with that preview's token, it is made.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from games import about
from judge.contests import changes
from judge.contests.actions import Action
from judge.contests.changes import Approval, ChangeResult, NeedsApproval, Unchanged
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.store import Database


class EffectItem(Struct):
    """A bot or a person that an effect is on."""

    name: Annotated[str, about("The bot's or the person's name.")]
    remark: Annotated[str, about("What happens to it, if the effect's text does not say.")]


class ActionEffect(Struct):
    """One thing that an action does, in words."""

    text: Annotated[str, about("The effect, as a sentence.")]
    items: Annotated[list[EffectItem], about("The bots or people that it is on.")]


class ActionReport(Struct):
    """What an action would do, or has done."""

    state: Annotated[
        Literal["preview", "stale", "done", "unchanged"],
        Meta(
            description="Only `done` has changed anything. `stale` is a new preview, since the token's own is"
            " no longer true. With `unchanged`, there was nothing to do."
        ),
    ]
    message: Annotated[str, about("The state in words.")]
    effects: Annotated[list[ActionEffect], about("What the action does, or would do.")]
    log: Annotated[list[str], about("In a preview, what the audit log would say.")]
    token: Annotated[str | None, about("In a preview, the token that confirms it.")]


def perform(db: Database, contest: Contest, actor: str, action: Action, token: str = "") -> ActionReport:
    approval = Approval(token=token, request=(action.verb, action))
    return report_of(lambda: changes.make(db, contest, actor, action.apply, approval))


def report_of(make: Callable[[], ChangeResult]) -> ActionReport:
    """Calls a function that makes a change or raises `NeedsApproval`, and reports either."""
    try:
        result = make()
    except NeedsApproval as preview:
        return _report_of_preview(preview)
    state: Literal["done", "unchanged"] = "unchanged" if isinstance(result, Unchanged) else "done"
    return ActionReport(state, result.message, _reported(result.effects), log=[], token=None)


def _report_of_preview(preview: NeedsApproval) -> ActionReport:
    if preview.is_repeat:
        message = "The preview that you confirmed is not true now, so nothing was changed. This is a new one."
    else:
        message = "Nothing has been changed yet."
    return ActionReport(
        state="stale" if preview.is_repeat else "preview",
        message=message,
        effects=_reported(preview.effects),
        log=list(preview.log),
        token=preview.approval.token,
    )


def _reported(effects: Sequence[Effect]) -> list[ActionEffect]:
    return [ActionEffect(each.text, [EffectItem(*item) for item in each.items]) for each in effects]
