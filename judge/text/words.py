"""Counts, spans of time and settings, as they stand in a sentence."""

from collections.abc import Mapping
from string import Template


def plural(count: int, word: str, many: str = "") -> str:
    return f"{count:,} {word if count == 1 else many or word + 's'}"


def one_of(numbers: range) -> str:
    """Such as "2", "2 to 8" or "2 or 4"."""
    if len(numbers) > 1 and numbers.step == 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return " or ".join(map(str, numbers))


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            decimals = 1 if seconds < 10 * size else 0
            return f"{seconds / size:,.{decimals}f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


def file_size(count: int) -> str:
    if count < 1 << 20:
        return f"{max(count >> 10, 1):,} kB"
    return f"{count / (1 << 20):,.1f} MB"


def value_in_words(value: object) -> str:
    if value in (None, {}):
        return "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(value_in_words, value))
    if isinstance(value, dict):
        return f"({', '.join(f'{key} {value_in_words(each)}' for key, each in value.items())})"
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)


def with_settings(page: str, settings: Mapping[str, object]) -> str:
    """A rule page with each `$name` replaced by that setting's value."""
    return Template(page).safe_substitute({key: value_in_words(value) for key, value in settings.items()})


def number(value: float) -> int | float:
    """Whole numbers without a decimal point."""
    return int(value) if value == int(value) else value
