"""The time that each seat has for an answer to a referee program, with its bank of extra time."""

from typing import Any, NamedTuple

from games import Table


class Allowance(NamedTuple):
    """The time for one answer, which the referee may read in several parts."""

    limit_s: float
    bank_s: float  # what was in the seat's bank when it was asked
    used_before_s: float


class SeatClocks:
    """The seats' clocks. They are read only if the referee asks, since a replay keeps each reading."""

    def __init__(self, table: Table[Any]) -> None:
        self._table = table
        self._is_read = False
        self._banks_s = [0.0] * table.seats
        self._used_s = [0.0] * table.seats
        self._latest: dict[int, Allowance] = {}  # by seat, until it is sent anything new

    def start_reading(self, bank_s: float) -> None:
        self._is_read = True
        self._banks_s = [bank_s] * self._table.seats
        self._used_s = [self._table.used_s(seat) for seat in range(self._table.seats)]
        self._latest.clear()

    def begin_answer(self, seat: int, limit_s: float) -> Allowance:
        self._latest[seat] = Allowance(limit_s, self._banks_s[seat], self._used_s[seat])
        return self._latest[seat]

    def latest_answer(self, seat: int) -> Allowance | None:
        """The allowance of a seat's latest answer, unless the seat has been told something since."""
        return self._latest.get(seat)

    def end_answer(self, seat: int) -> None:
        self._latest.pop(seat, None)

    def reading(self, seat: int) -> dict[str, float]:
        """What the referee is told about a seat's time, beside its answer. This also settles the bank."""
        if not self._is_read:
            return {}
        allowance = self._latest[seat]
        self._used_s[seat] = self._table.used_s(seat)
        cpu_s = round(self._used_s[seat] - allowance.used_before_s, 3)
        extra_s = max(cpu_s - allowance.limit_s, 0.0)
        self._banks_s[seat] = round(max(allowance.bank_s - extra_s, 0.0), 3)
        return {"cpu_s": cpu_s, "bank_s": self._banks_s[seat]}
