"""Dice that depend only on the seed, the game, the round and the seat, and on nothing that anyone decides."""

GOLDEN = 0x9E3779B97F4A7C15
MULTIPLIERS = 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
LOW_63 = (1 << 63) - 1


def mix(word: int) -> int:
    """SplitMix64's scrambler, on 63 bits."""
    word &= LOW_63
    word = (word ^ word >> 30) * MULTIPLIERS[0] & LOW_63
    word = (word ^ word >> 27) * MULTIPLIERS[1] & LOW_63
    return word ^ word >> 31


def key_of(seed: int, game: int) -> int:
    return mix(mix(seed) + game * GOLDEN)


def roll(key: int, round: int, seat: int, faces: int) -> int:
    """A seat's roll, from 0. Each seat has 15 bits of its round's word."""
    return (mix(key + round * GOLDEN) >> 15 * seat & 0x7FFF) * faces >> 15
