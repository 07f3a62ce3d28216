"""Instants in a contest's own time zone."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from judge.errors import Complaint, InputError
from judge.text.validation import nearest

_YEARS = range(2000, 2200)
_CONTINENTS = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def read_zone(name: object) -> ZoneInfo:
    if name not in zone_names():
        hints = " or ".join(map(repr, _zones_like(str(name)[:100].strip())))
        advice = f"Did you mean {hints}?" if hints else "Use a name such as 'Asia/Seoul' or 'UTC'."
        raise InputError(f"There is no timezone {name!r:.100}. {advice}")
    return ZoneInfo(str(name))


def _zones_like(given: str) -> list[str]:
    """The zones that someone may have meant. No guess is better than one that is hours out."""
    if same := [each for each in zone_names() if each.lower() == given.lower()]:
        return same
    cities = [each for each in zone_names() if each.startswith(_CONTINENTS)]
    seasons = [datetime(date.today().year, month, 1) for month in (1, 7)]
    if users := [each for each in cities if given.upper() in map(ZoneInfo(each).tzname, seasons)]:
        return users if len(users) <= 4 else []
    by_city = {each.rpartition("/")[2].lower(): each for each in cities}
    city = given.rpartition("/")[2].replace(" ", "_")
    found = nearest(city, by_city) if len(city) > 3 and not any(map(str.isdigit, city)) else None
    return [by_city[found]] if found else []


def read_instant(value: object, zone: ZoneInfo, is_end: bool, what: str = "The time") -> datetime:
    """Reads a date or a time in the contest's zone.

    A bare date opens at its start and closes at its end. An hour that comes twice is read in the entrants'
    favour.
    """
    if isinstance(value, str):
        with suppress(ValueError):
            text = value.strip()
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    if not isinstance(value, date) or value.year not in _YEARS:
        raise Complaint(
            "must be a date such as 2027-04-21, or a time such as 2027-04-21T18:00:00,"
            f" between the years {_YEARS[0]} and {_YEARS[-1]}, not {str(value)[:100]!r}.",
            what,
        )
    if not isinstance(value, datetime):
        return datetime.combine(value + timedelta(days=is_end), time(), zone).astimezone(UTC)
    if value.tzinfo:
        return value.astimezone(UTC)
    instant = value.replace(tzinfo=zone, fold=is_end).astimezone(UTC)
    if instant.astimezone(zone).replace(tzinfo=None) != value:
        raise Complaint(f"is {value}, a time that the clocks skip in {zone.key}.", what)
    return instant


def as_written(instant: datetime, zone: ZoneInfo, is_end: bool) -> datetime:
    """The local time, with its offset only where it would otherwise be read as another instant."""
    local = instant.astimezone(zone)
    plain = local.replace(tzinfo=None, fold=0)
    return plain if read_instant(plain, zone, is_end) == instant else local


def days_later(instant: float, days: int, zone: ZoneInfo) -> float:
    """The instant `days` later at the same time on the clock, whatever daylight saving does in between."""
    return (datetime.fromtimestamp(instant, zone) + timedelta(days=days)).timestamp()


def local_day(instant: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(instant, zone).date()


def daily(first: date, hour: int, zone: ZoneInfo) -> Iterator[tuple[date, float]]:
    """Each day from `first` on, with the instant of its `hour`.

    An hour that the clocks skip is replaced by the next.
    """
    while True:
        yield first, datetime.combine(first, time(hour), zone).timestamp()
        first += timedelta(days=1)


def as_iso(instant: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(instant, zone).isoformat(timespec="seconds")


def in_words(instant: float, zone: ZoneInfo, seconds: bool = False) -> str:
    local = datetime.fromtimestamp(instant, zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f':{local:%S}' if seconds else ''} {local:%Z}"
