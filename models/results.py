"""One number with its uncertainty, or the reason that there is none."""

import math
from dataclasses import dataclass, replace
from typing import Self

from scipy.special import stdtr, stdtrit

Limits = tuple[float, float]  # the least and the most that a quantity can be

ALPHA = 0.05
ROUNDING = 1e-10  # a spread or a difference below this is floating-point residue
MIN_VARYING = 10  # with fewer clusters that stand out, their spread understates the error
UNLIMITED: Limits = (-math.inf, math.inf)
POINTS: Limits = (-100, 100)

NO_DATA = "no observations"
ONE_CLUSTER = "only one cluster, so its uncertainty is unknown"


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """Intervals and tests use Student's t."""

    estimate: float | None = None
    std_error: float | None = None
    null_value: float | None = None
    p_value: float | None = None
    n_observations: int = 0
    n_clusters: int = 0
    degrees_of_freedom: float | None = None  # if not one less than the clusters
    n_varying: int | None = None  # of events that can be rare, the clusters that have any
    not_estimable_reason: str | None = None

    @property
    def is_sparse(self) -> bool:
        """Whether all clusters, or nearly all, gave the same value."""
        is_rare = self.n_varying is not None and self.n_varying < MIN_VARYING
        return is_rare or self.std_error == 0

    def against(self, null_value: float, limits: Limits = UNLIMITED) -> Self:
        """Add the two-sided test that the true value is `null_value`."""
        if self.estimate is None or self.std_error is None:
            return replace(self, null_value=null_value)
        distance = abs(self.estimate - null_value)
        if self.std_error > 0:
            p_value = 2 * float(stdtr(self.degrees, -distance / self.std_error))
            if self.is_sparse and self.n_varying:  # so few can share a sign by chance
                p_value = max(p_value, 0.5 ** (self.n_varying - 1))
        else:
            # Every cluster gave the same value. A t ratio is undefined, but the sign test is exact.
            p_value = 1.0 if distance < ROUNDING else 0.5 ** (self.n_clusters - 1)
        far = limits[self.estimate < null_value]
        if self.is_sparse and math.isfinite(far):  # the test that the widened interval implies
            seen = (null_value - far) / (self.estimate - far)
            p_value = max(p_value, min(2 * seen**self.n_clusters, 1))
        return replace(self, null_value=null_value, p_value=p_value)

    def scaled(self, factor: float) -> Self:
        """The same result in another unit, such as a share in percentage points."""

        def scale(value: float | None, by: float) -> float | None:
            return None if value is None else value * by

        return replace(
            self,
            estimate=scale(self.estimate, factor),
            std_error=scale(self.std_error, abs(factor)),
            null_value=scale(self.null_value, factor),
        )

    def interval(self, level: float, limits: Limits = UNLIMITED) -> tuple[float, float] | None:
        if self.estimate is None or self.std_error is None:
            return None
        least, most = limits
        half_width = self.std_error * float(stdtrit(self.degrees, (1 + level) / 2))
        low, high = self.estimate - half_width, self.estimate + half_width
        if self.is_sparse and math.isfinite(most - least):
            # A sample can miss this share of clusters altogether (Hanley and Lippman-Hand 1983),
            # and they could lie at either limit.
            unseen = 1 - ((1 - level) / 2) ** (1 / self.n_clusters)
            low = min(low, self.estimate + unseen * (least - self.estimate))
            high = max(high, self.estimate + unseen * (most - self.estimate))
        return min(max(low, least), most), max(min(high, most), least)

    def is_within(self, margin: float) -> bool:
        """Whether two one-sided tests place a difference in points inside ±`margin`."""
        interval = self.interval(1 - 2 * ALPHA, POINTS)
        return interval is not None and -margin < interval[0] and interval[1] < margin

    @property
    def degrees(self) -> float:
        return self.degrees_of_freedom or self.n_clusters - 1


def not_estimable(reason: str, n_observations: int = 0, n_clusters: int = 0) -> Result:
    return Result(not_estimable_reason=reason, n_observations=n_observations, n_clusters=n_clusters)


def clustered(estimate: float, std_error: float, n_observations: int, n_clusters: int) -> Result:
    """A result from plain or NumPy numbers, cleared of rounding residue."""
    return Result(
        estimate=float(estimate) if abs(estimate) > ROUNDING else 0.0,
        std_error=float(std_error) if std_error > ROUNDING else 0.0,
        n_observations=int(n_observations),
        n_clusters=int(n_clusters),
    )


def too_few(n_observations: int, n_clusters: int) -> Result | None:
    """The row to give when a sample cannot support any clustered estimate."""
    if n_clusters >= 2:
        return None
    return not_estimable(ONE_CLUSTER if n_clusters else NO_DATA, n_observations, n_clusters)
