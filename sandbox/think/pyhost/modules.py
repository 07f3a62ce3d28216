"""The modules that a `think` function may import."""

MODULES = """
    __future__ abc array base64 binascii bisect cmath collections collections.abc contextlib copy
    dataclasses datetime decimal enum fractions functools graphlib hashlib heapq itertools json math
    numbers operator pprint random re statistics string struct sys textwrap time types typing zlib
""".split()
