"""Draws a Backgammon position as a track. Seat 0's home is at the bottom right."""

from typing import Any

from games.openspiel.guide import Frame, State

OFF = 0
BAR = 25  # also, a seat's point p is its opponent's point BAR - p


def cell_of(seat: int, point: int) -> str:
    """The name of what a person clicks for a seat's point. Both seats have the same name for one place."""
    if point == BAR:
        return f"bar{seat}"
    if point == OFF:
        return f"off{seat}"
    return str(point if seat == 0 else BAR - point)


def draw_position(state: State) -> Frame:
    """The points have the numbers of the player whose dice are shown, as that player's moves have."""
    checkers, last = state["checkers"], state["last_move"]
    roller, dice = state["roller"], state["dice"]
    moved_to = set()
    if last and last["seat"] == roller:
        dice = dice or last["dice"]
        moved_to = {cell_of(roller, step["to"]) for step in last["steps"]}

    def place(shape: str, seat: int, point: int) -> dict[str, Any]:
        cell = cell_of(seat, point)
        drawn: dict[str, Any] = {"shape": shape, "cell": cell}
        if count := checkers[seat][point]:
            drawn |= {"count": count, "seat": seat}
        if cell in moved_to:
            drawn["last"] = True
        return drawn

    def point(number: int) -> dict[str, Any]:
        """By seat 0's number for it."""
        drawn = place("point", 0, number) if checkers[0][number] else place("point", 1, BAR - number)
        return {**drawn, "label": str(BAR - number if roller == 1 else number)}

    def trays(point: int, label: str) -> list[dict[str, Any]]:
        return [{**place("tray", seat, point), "label": label} for seat in (1, 0)]

    columns = [[point(BAR - number), point(number)] for number in range(12, 0, -1)]
    return {
        "track": [*columns[:6], trays(BAR, "bar"), *columns[6:], trays(OFF, "off")],
        "dice": dice,
        "notes": [f"{pips} to go" for pips in state["pips"]],
    }
