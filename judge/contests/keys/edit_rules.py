"""The rules of when a key may still be edited, which a key names in its declaration, and their check."""

from collections.abc import Sized
from typing import Any

from msgspec import Struct

from judge.contests.keys.declaring import EditRule, Milestones, keys_of
from judge.contests.keys.refusals import BadValue, KeyPath, Mistakes, Numbered


def check_edit(
    old: Struct, new: Struct, milestones: Milestones, mistakes: Mistakes, path: KeyPath = ()
) -> None:
    """Refuses every changed key whose rule objects, at any depth. Keys that could not be read are skipped."""
    for key in keys_of(type(old)).values():
        was = getattr(old, key.name)
        now = getattr(new, key.name)
        here = (*path, key.name)
        has_value = mistakes.is_read(*here) if key.table else mistakes.is_sound(*here)
        if was == now or not has_value:
            continue
        if key.edits and (objection := key.edits.objection(was, now, milestones)):
            mistakes.add(BadValue(here, objection))
            continue
        if not (key.table and was and now):
            continue
        if not key.is_list:
            check_edit(was, now, milestones, mistakes, here)
            continue
        for number, (old_item, new_item) in enumerate(zip(was, now, strict=False)):
            inner = milestones._replace(stage=number) if key.name == "stages" else milestones
            check_edit(old_item, new_item, inner, mistakes, (*here, Numbered(number, key.item_title(number))))


def _never(old: Any, new: Any, milestones: Milestones) -> str:
    return "cannot be changed. Create another contest instead."


def _until_the_results(old: Any, new: Any, milestones: Milestones) -> str | None:
    return "can no longer be changed, since the results are out." if milestones.has_results_out else None


def _until_the_next_stage(old: Any, new: Any, milestones: Milestones) -> str | None:
    has_next_begun = milestones.stage + 1 < milestones.stages_begun
    return "can no longer be changed, since the next stage has begun." if has_next_begun else None


def _while_the_teams_fit(old: int, new: int, milestones: Milestones) -> str | None:
    if new < old:
        for name, size in milestones.team_sizes().items():
            if size > new:
                return f"cannot be {new}. The team {name} has {size} people. Take some out of it first."
    return None


def _public_only_before_entries(old: str, new: str, milestones: Milestones) -> str | None:
    if new == "public" and any(milestones.team_sizes().values()):
        return "can no longer be made public, since people have entered under the present rules."
    return None


def _keeping_the_stages_begun(old: Sized, new: Sized, milestones: Milestones) -> str | None:
    if len(new) < milestones.stages_begun or (milestones.has_results_out and len(new) != len(old)):
        return "cannot be removed once they have begun, nor added once the results are out."
    return None


NEVER = EditRule("It cannot be changed later.", _never)
UNTIL_THE_RESULTS = EditRule("It can be changed until the results are out.", _until_the_results)
UNTIL_THE_NEXT_STAGE = EditRule("It can be changed until the next stage begins.", _until_the_next_stage)
WHILE_THE_TEAMS_FIT = EditRule("It cannot be made smaller than the largest team.", _while_the_teams_fit)
PUBLIC_ONLY_BEFORE_ENTRIES = EditRule(
    "It can be made public only until someone enters.", _public_only_before_entries
)
KEEPING_THE_STAGES_BEGUN = EditRule(
    "One that has begun cannot be removed, and none can be added once the results are out.",
    _keeping_the_stages_begun,
)
