"""From evidence to a verdict on a claim, by one rule."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

HOLDS = "holds"
FAILS = "does not hold"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable on this corpus"
ALPHA = 0.05
#: How many draws of the bootstrap are held in memory at once.
BATCH = 100


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float
    #: The interval's degrees of freedom, which are finite if it covers a handful of seeds.
    df: float = field(default=np.inf, repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.value:z.3f} [{self.low:z.3f}, {self.high:z.3f}]".replace("-", "−")


def bootstrap(
    statistic: Callable[[np.ndarray], ArrayLike],
    groups: ArrayLike,
    *,
    resamples: int = 1000,
    seed: int = 0,
    batched: bool = False,
) -> Estimate:
    """A percentile interval from resampling whole groups (images) with replacement.

    `statistic` is given how often each row was drawn. When it returns a difference between two
    models, both see the same draw, which makes the bootstrap paired.

    It may return a figure for each of several seeds. The estimate is then their mean, and the
    interval is widened by that mean's standard error, so that it covers seeds as well as images.
    A `batched` statistic takes a matrix with a row for each draw, and returns a row for each.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    rng, values = np.random.default_rng(seed), []

    def figures(weights: np.ndarray) -> np.ndarray:
        found = statistic(weights) if batched else [statistic(row) for row in weights]
        return np.asarray(found).reshape(len(weights), -1)

    for start in range(0, resamples, BATCH):
        draws = rng.integers(len(names), size=(min(BATCH, resamples - start), len(names)))
        counts = np.array([np.bincount(draw, minlength=len(names)) for draw in draws], dtype=float)
        values.extend(figures(counts[:, group]).mean(axis=1))
    low, high = np.nanpercentile(values, [50 * ALPHA, 100 - 50 * ALPHA])
    by_seed = figures(np.ones((1, len(group))))[0]
    estimate = Estimate(float(by_seed.mean()), float(low), float(high))
    return _cover_seeds(estimate, by_seed) if np.ptp(by_seed) > 0 else estimate


def _cover_seeds(images: Estimate, by_seed: np.ndarray) -> Estimate:
    """Add the two variances on each side, with Welch and Satterthwaite's degrees of freedom."""
    from scipy.special import ndtri, stdtrit

    reaches = np.maximum([images.value - images.low, images.high - images.value], 0)
    seeds = by_seed.var(ddof=1) / len(by_seed)
    variances = (reaches / ndtri(1 - ALPHA / 2)) ** 2 + seeds
    df = float((len(by_seed) - 1) * (variances.mean() / seeds) ** 2)
    below, above = stdtrit(df, 1 - ALPHA / 2) * np.sqrt(variances)
    return Estimate(images.value, float(images.value - below), float(images.value + above), df)


@dataclass(frozen=True)
class Verdict:
    """A claim that some `measure` exceeds `bar`, with the paper's evidence and ours.

    For "far better", `bar` is the least lead that counts as far. For "no difference", give a
    `margin`: the claim is then that the measure lies within that much of `bar`.
    With no `estimate`, `measure` gives the reason why the corpus cannot test the claim.
    """

    claim: str
    paper: str
    corpus: str
    measure: str
    estimate: Estimate | None = None
    bar: float = 0.0
    margin: float | None = None
    #: What code knows this test by, whatever its wording.
    name: str = ""
    #: False if other seeds gave another outcome.
    steady: bool = True
    #: The section or table that makes the claim, or "Ours".
    source: str = ""
    #: The variant of the method that was tested, if it has several.
    reading: str = ""
    #: What the method is compared with, and the score of each.
    rival: str = ""
    score: float | None = None
    rival_score: float | None = None
    #: Something of which the claim is false, and the same measure of it.
    control: str = ""
    control_estimate: Estimate | None = None

    @property
    def region(self) -> tuple[float, float]:
        """The values of the measure for which the claim is true."""
        if self.margin is None:
            return self.bar, np.inf
        return self.bar - self.margin, self.bar + self.margin

    @property
    def outcome(self) -> str:
        """It holds if the whole interval is in the claim's `region`, and fails if none of it is.

        It is inconclusive if other seeds disagree, or if the control passes the same test.
        """
        if self.estimate is None:
            return NOT_TESTABLE
        if not self.steady or self._inside(self.control_estimate):
            return INCONCLUSIVE
        if self.estimate.high <= self.region[0] or self.region[1] <= self.estimate.low:
            return FAILS
        return HOLDS if self._inside(self.estimate) else INCONCLUSIVE

    def _inside(self, found: Estimate | None) -> bool:
        return found is not None and self.region[0] < found.low and found.high < self.region[1]


def records(verdicts: Iterable[Verdict]) -> list[dict[str, Any]]:
    """A table's row for each verdict, with a column for each end of each interval."""
    ends = "value", "low", "high"
    return [
        {key: value for key, value in vars(v).items() if not key.endswith("estimate")}
        | {end: getattr(v.estimate, end, None) for end in (*ends, "df")}
        | {f"control_{end}": getattr(v.control_estimate, end, None) for end in ends}
        | {"verdict": v.outcome}
        for v in verdicts
    ]


def steadied(verdicts: Iterable[Verdict], reruns: Iterable[Mapping[Any, Any]]) -> list[Verdict]:
    """Call inconclusive each verdict that came out otherwise under other seeds.

    `reruns` are `records`, matched by `name`, `corpus` and, if the verdict has one, `reading`.
    """
    rows = list(reruns)

    def is_steady(v: Verdict) -> bool:
        same = (row for row in rows if (row["name"], row["corpus"]) == (v.name, v.corpus))
        return all(
            r["verdict"] == v.outcome for r in same if not v.reading or r["reading"] == v.reading
        )

    return [v if is_steady(v) else replace(v, steady=False) for v in verdicts]
