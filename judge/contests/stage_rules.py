"""The rules that each stage was played by, or will be, as pages and archives state them."""

from typing import Any

from judge.contests.contest import Contest
from judge.formats import Field, Roll
from judge.formats.values import VERSION
from judge.text.words import value_in_words


def _empty_field(contest: Contest, number: int) -> Field:
    rules = contest.stages[number].rules if number < len(contest.stages) else None
    version = rules.version if rules else VERSION
    return contest.formats[number].field(contest.game, Roll.of_size(0), lambda *labels: 0, version=version)


def stage_settings(contest: Contest) -> list[dict[str, Any]]:
    """Each stage's settings, without those that its format sets for every match."""
    found = []
    for number, format in enumerate(contest.formats):
        has_begun = number < len(contest.stages)
        settings = (
            contest.epochs[contest.stages[number].epoch].settings if has_begun else contest.config.settings
        )
        replaced = format.own_settings(_empty_field(contest, number))
        found.append({key: value for key, value in settings.items() if key not in replaced})
    return found


def stated_settings(contest: Contest) -> dict[str, Any]:
    """The settings for the rule page: each as in the latest stage that has begun and that uses it."""
    stated = dict(contest.config.settings)
    for settings in stage_settings(contest)[: len(contest.stages)]:
        stated |= settings
    return stated


def stage_descriptions(contest: Contest) -> list[str]:
    """Each stage's format in words, with the settings that are not the same in all stages."""
    per_stage = stage_settings(contest)
    descriptions = []
    for number, (format, own) in enumerate(zip(contest.formats, per_stage, strict=True)):
        differing = [
            f"{key} = {value_in_words(value)[:100]}"
            for key, value in own.items()
            if any(other.get(key, value) != value for other in per_stage)
        ]
        text = format.describe(_empty_field(contest, number))
        descriptions.append(f"{text} Its matches have {', '.join(differing)}." if differing else text)
    return descriptions
