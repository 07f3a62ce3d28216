"""The little statistics that the commands need, beyond the standard library's."""

from statistics import NormalDist


def student_t(probability: float, degrees: int) -> float:
    """A quantile of Student's t, by Fisher's expansion. From 4 degrees of freedom on it is within 1%."""
    z = NormalDist().inv_cdf(probability)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**power for power, term in enumerate(terms, 1))
