"""The probability distributions that the randomness tests are judged against."""

from collections.abc import Sequence
from fractions import Fraction
from math import erfc, exp, fsum, lgamma, log, perm, sqrt
from typing import NamedTuple


class Moments(NamedTuple):
    mean: Fraction
    variance: Fraction

    def z_score(self, total: int, samples: int) -> float:
        """How many standard deviations a sum of uncorrelated samples lies above its mean."""
        return float(total - samples * self.mean) / sqrt(samples * self.variance)


def normal_tails(z_score: float) -> float:
    """The chance of lying at least this far from the mean, on either side."""
    return erfc(abs(z_score) / sqrt(2))


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a statistic at least this large, by the finite series for whole `freedom`."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (twice / 2 for twice in range(freedom % 2, freedom, 2))
    series = fsum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, series + (erfc(sqrt(half)) if freedom % 2 else 0.0))


def neighbour_products(shoe: Sequence[int], dealt: int) -> Moments:
    """Moments of x₁x₂ + x₂x₃ + …, for x dealt without replacement from values that sum to 0."""
    size, pairs = len(shoe), dealt - 1
    squares, fourths = sum(x**2 for x in shoe), sum(x**4 for x in shoe)
    mean = pairs * Fraction(-squares, perm(size, 2))
    # Squaring the sum multiplies a pair by itself, by a pair next to it, or by one apart from it.
    itself = Fraction(squares**2 - fourths, perm(size, 2))
    next_to = Fraction(2 * fourths - squares**2, perm(size, 3))
    apart = Fraction(3 * squares**2 - 6 * fourths, perm(size, 4))
    mean_square = pairs * itself + 2 * (pairs - 1) * next_to + (pairs - 1) * (pairs - 2) * apart
    return Moments(mean, mean_square - mean**2)


def same_place_products(shoe: Sequence[int], dealt: int) -> Moments:
    """Moments of x₁y₁ + x₂y₂ + …, for two independent deals from values that sum to 0."""
    size = len(shoe)
    variance = Fraction(sum(x**2 for x in shoe), size)
    covariance = -variance / (size - 1)
    return Moments(Fraction(0), dealt * variance**2 + dealt * (dealt - 1) * covariance**2)
