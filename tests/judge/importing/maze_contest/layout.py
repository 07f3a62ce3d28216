class Grid(list):
    def __init__(self, rows, sign):
        self.width = len(rows[0])
        self.height = len(rows)
        super().__init__([row[x] == sign for row in reversed(rows)] for x in range(self.width))

    def as_list(self):
        return [(x, y) for x in range(self.width) for y in range(self.height) if self[x][y]]


class Layout:
    def __init__(self, name, rows):
        self.walls = Grid(rows, "%")
        self.food = Grid(rows, ".")
        self.starts = [Grid(rows, sign).as_list()[0] for sign in "1234"]
