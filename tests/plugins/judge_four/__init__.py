"""Four in a row, as a plug-in with no JavaScript: its frames are grids."""

from pathlib import Path

from games import Call, Fault, Game, InvalidMove, Outcome, Settings

WIDTH, HEIGHT = 7, 6


def has_four(grid, row, column):
    def run(down, along):
        places = [(row + step * down, column + step * along) for step in range(-3, 4)]
        return "".join(grid[y][x] for y, x in places if 0 <= y < HEIGHT and 0 <= x < WIDTH)

    return any(4 * grid[row][column] in run(*way) for way in ((0, 1), (1, 0), (1, 1), (1, -1)))


def referee(table):
    grid = [["."] * WIDTH for _ in range(HEIGHT)]

    def show(caption, last=None):
        board = {"grid": list(map("".join, grid)), "seats": "xo", "kind": "holes", "columns": "1234567"}
        table.show({**board, "last": last, "caption": caption})

    def check(move):
        if type(move) is not int or move not in free:
            raise InvalidMove("That column is not free.")

    show("{0} moves first.")
    for turn in range(WIDTH * HEIGHT):
        seat, free = turn % 2, [column for column in range(WIDTH) if grid[0][column] == "."]
        (column,) = yield [Call(seat, 1.0, check, (free, turn))]
        if isinstance(column, Fault):
            return Outcome([seat, 1 - seat])
        row = max(row for row in range(HEIGHT) if grid[row][column] == ".")
        grid[row][column] = "xo"[seat]
        if has_four(grid, row, column):
            show(f"{{{seat}}} has four in a row.", [row, column])
            return Outcome([1 - seat, seat])
        show(f"{{{seat}}} drops a disc in column {column + 1}.", [row, column])
    return Outcome([0.5, 0.5])


GAME = Game(
    name="four",
    title="Four in a row",
    summary="Drop discs until four are in line.",
    folder=Path(__file__).parent,
    rules_version=1,
    style="function",
    seats=range(2, 3),
    settings=Settings,
    referee=referee,
)
