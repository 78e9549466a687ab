"""From evidence to a verdict on a claim, by one rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

HOLDS = "holds"
FAILS = "does not hold"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable on this corpus"


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]".replace("-", "−")


def bootstrap(
    statistic: Callable[[np.ndarray], float],
    groups: ArrayLike,
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> Estimate:
    """A percentile interval from resampling whole groups (images) with replacement.

    `statistic` is given how often each row was drawn. When it returns a difference between two
    models, both see the same draw, which makes the bootstrap paired.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(names), size=len(names)) for _ in range(resamples))
    values = [statistic(np.bincount(d, minlength=len(names))[group].astype(float)) for d in draws]
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return Estimate(float(statistic(np.ones(len(group)))), float(low), float(high))


@dataclass(frozen=True)
class Verdict:
    """A claim that some `measure` exceeds `bar`, with the paper's evidence and ours.

    With no `estimate`, `measure` gives the reason why the corpus cannot test the claim.
    """

    claim: str
    paper: str
    corpus: str
    measure: str
    estimate: Estimate | None = None
    bar: float = 0.0

    @property
    def outcome(self) -> str:
        """It holds if the whole interval is above the bar, and fails if none of it is."""
        if self.estimate is None:
            return NOT_TESTABLE
        if self.estimate.low > self.bar:
            return HOLDS
        return FAILS if self.estimate.high <= self.bar else INCONCLUSIVE
