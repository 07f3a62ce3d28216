"""One tick of the game, as a list of steps. Each is finished for all players before the next begins."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from games.paperio.board import (
    DIRECTIONS,
    HALF,
    REVERSE,
    ROW,
    SIZE,
    WIDTH,
    block,
    cell_at,
    centre,
    coordinates,
    grown,
)
from games.paperio.claims import claim_of

SPEED, NITRO_SPEED, SLOW_SPEED = 5, 6, 3
CELL_POINTS = 1
STOLEN_CELL_POINTS = 4
CUT_POINTS = 50
SAW_CUT_POINTS = 30
SAW_KILL_POINTS = 150

_LAST_CENTRE = SIZE * WIDTH - HALF
_FOUR = ((9, 9), (9, 19), (19, 9), (19, 19))
_SIX = ((5, 8), (5, 22), (15, 25), (15, 5), (25, 8), (25, 22))
_STARTS = {1: ((14, 14),), 2: ((9, 14), (19, 14)), 3: _FOUR, 4: _FOUR, 5: _SIX, 6: _SIX}


class Bonus(NamedTuple):
    type: str  # "n" for nitro, "s" for slow, or "saw"
    cell: int
    duration: int  # in cells moved


class Player:
    def __init__(self, seat: int, cell: int) -> None:
        self.seat = seat
        self.cell = cell  # that it is centred on, or else is leaving
        self.x, self.y = centre(cell)
        self.travelled = 0  # in units, since that cell
        self.direction: str | None = None
        self.dx = self.dy = 0
        self.speed = SPEED
        self.land = grown(1 << cell)
        self.trail: list[int] = []
        self.cuttable: set[int] = set()  # all of the trail but its last entry
        self.effects: list[tuple[str, int]] = []
        self.score = 0
        # Within one tick:
        self.pending = 0
        self.claim = 0
        self.causes: dict[str, int | None] = {}  # of death, each with the seat that brought it about

    def steer(self, command: object) -> None:
        if isinstance(command, str) and command in DIRECTIONS and REVERSE[command] != self.direction:
            self.direction = command
            self.dx, self.dy = DIRECTIONS[command]

    def is_enclosed_by(self, cells: int) -> bool:
        if not self.direction or not cells >> self.cell & 1:
            return False
        return bool(self.travelled or cells >> self.cell - self.dx - self.dy * ROW & 1)


class World:
    def __init__(self, seats: int) -> None:
        self.everyone = [Player(seat, cell_at(*_STARTS[seats][seat])) for seat in range(seats)]
        self.alive = list(self.everyone)
        self.centred = list(self.everyone)  # those who are asked for a command
        self.bonuses: list[Bonus] = []
        self.tick = 1
        # What the last tick saw:
        self.died: list[Player] = []
        self.sawed: list[Player] = []

    def play_tick(self, spawn: Callable[["World"], None]) -> None:
        """All that follows the players' commands."""
        for player in self.sawed:
            player.effects = [effect for effect in player.effects if effect[0] != "saw"]
        self.died = []
        self.sawed = []
        self._move()
        claimants = self._draw_trails()
        self._find_deaths()
        if claimants:
            self._settle(claimants)
        for player in self.centred:
            if player.effects or player.claim or self.bonuses:
                self._collect(player)
        self._remove_and_score()
        spawn(self)
        self.tick += 1

    def _move(self) -> None:
        self.centred = []
        for player in self.alive:
            if player.direction:
                player.x += player.dx * player.speed
                player.y += player.dy * player.speed
                player.travelled += player.speed
                if player.travelled < WIDTH:
                    continue
                player.travelled = 0
                player.cell += player.dx + player.dy * ROW
            self.centred.append(player)

    def _draw_trails(self) -> list[Player]:
        claimants = []
        for player in self.centred:
            is_home = player.land >> player.cell & 1
            if player.trail:
                player.cuttable.add(player.trail[-1])
            elif is_home:
                continue
            player.trail.append(player.cell)
            if is_home:
                player.claim = claim_of(player.land, player.trail)
                player.pending += CELL_POINTS * player.claim.bit_count()
                player.trail = []
                player.cuttable = set()
                claimants.append(player)
        return claimants

    def _find_deaths(self) -> None:
        for player in self.alive:
            if not (HALF <= player.x <= _LAST_CENTRE and HALF <= player.y <= _LAST_CENTRE):
                player.causes["wall"] = None
            if not player.land:
                player.causes["no_territory"] = None
            for cutter in self.centred:
                if cutter.cell in player.cuttable:
                    player.causes["self_cut" if cutter is player else "tail_cut"] = cutter.seat
                    if cutter is not player:
                        cutter.pending += CUT_POINTS
        for one, other in combinations(self.alive, 2):
            if -WIDTH < one.x - other.x < WIDTH and -WIDTH < one.y - other.y < WIDTH:
                if len(one.trail) >= len(other.trail):
                    one.causes["head_on"] = other.seat
                if len(other.trail) >= len(one.trail):
                    other.causes["head_on"] = one.seat

    def _settle(self, claimants: list[Player]) -> None:
        def encloser_of(player: Player) -> Player | None:
            return next(
                (each for each in claimants if each is not player and player.is_enclosed_by(each.claim)), None
            )

        for player in list(filter(encloser_of, claimants)):
            player.claim = 0
        claimed = contested = 0
        for player in claimants:
            contested |= claimed & player.claim
            claimed |= player.claim
        for player in claimants:
            player.claim &= ~contested
        for player in self.alive:
            if encloser := encloser_of(player):
                player.causes["enclosed"] = encloser.seat

    def _collect(self, player: Player) -> None:
        player.effects = [(type, count - 1) for type, count in player.effects if count > 1]
        for bonus in [
            each for each in self.bonuses if each.cell == player.cell or player.claim >> each.cell & 1
        ]:
            self.bonuses.remove(bonus)
            self._take(player, bonus)
        held = {type for type, _ in player.effects}
        if ("n" in held) == ("s" in held):  # the two cancel out
            player.speed = SPEED
        else:
            player.speed = NITRO_SPEED if "n" in held else SLOW_SPEED
        if player.claim:
            for other in self.alive:
                player.pending += STOLEN_CELL_POINTS * (other.land & player.claim).bit_count()
                other.land &= ~player.claim
            player.land |= player.claim
            player.claim = 0

    def _take(self, player: Player, bonus: Bonus) -> None:
        if bonus.type == "saw":
            player.effects.append(("saw", 0))
            self.sawed.append(player)
            for victim in self.alive:
                if victim is not player and player.direction:
                    _saw(player, victim)
        elif bonus.type in dict(player.effects):
            player.effects = [
                (type, count + bonus.duration if type == bonus.type else count)
                for type, count in player.effects
            ]
        else:
            player.effects = [*player.effects, (bonus.type, bonus.duration)]

    def _remove_and_score(self) -> None:
        for player in self.alive:
            if player.causes:
                self.died.append(player)
            elif player.pending:
                player.score += player.pending
                player.pending = 0
        for player in self.died:
            self.alive.remove(player)
            self.centred = [each for each in self.centred if each is not player]


def _saw(shooter: Player, victim: Player) -> None:
    column, row = coordinates(shooter.cell)
    is_vertical = bool(shooter.dy)
    forward = shooter.dx + shooter.dy
    line, start = (column, row) if is_vertical else (row, column)
    dx, dy = victim.x - shooter.x, victim.y - shooter.y
    aside, ahead = (dx, dy) if is_vertical else (dy, dx)

    def area(across: range, lengthwise: range) -> int:
        return block(across, lengthwise) if is_vertical else block(lengthwise, across)

    # The beam runs from the next cell to one past the edge, so it overlaps whoever is ahead at all.
    if abs(aside) < WIDTH and ahead * forward > 0:
        victim.causes["saw"] = shooter.seat
        shooter.pending += SAW_KILL_POINTS
    elif victim.land & area(range(line, line + 1), range(start + 1, SIZE) if forward > 0 else range(start)):
        victim.land &= ~area(range(line, SIZE) if aside < 0 else range(line + 1), range(SIZE))
        shooter.pending += SAW_CUT_POINTS
