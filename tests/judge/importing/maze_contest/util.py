def distance(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
