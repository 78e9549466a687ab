"""The task's three measures, with intervals that cover the test images and any seeds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from locative.concepts.baselines import Answer
from locative.metrics import average_precisions, example_scores, ratio
from locative.verdicts import Estimate, bootstrap

MEASURES = {"mf_samples": "MF-samples", "mf_concepts": "MF-concepts", "map_samples": "MAP-samples"}


def estimate(
    truth: pd.DataFrame, measure: str, answers: Sequence[Answer], minus: Sequence[Answer] = ()
) -> Estimate:
    """A measure's mean over `answers`, which are one for each seed, or its lead over `minus`."""
    Y, names, both = truth.to_numpy(bool), list(truth), [*answers, *minus]
    chosen = np.array([given[names].to_numpy(bool) for given, _ in both])

    def by_seed(values: np.ndarray) -> np.ndarray:
        return values[:, : len(answers)] - (values[:, len(answers) :] if minus else 0)

    if measure == "mf_concepts":
        hits, sizes = (np.hstack([*a]).astype(np.float32) for a in (chosen & Y, 1 * chosen + Y))

        def statistic(w: np.ndarray) -> np.ndarray:
            f1 = ratio(2 * w.astype(np.float32) @ hits, w.astype(np.float32) @ sizes)
            return by_seed(f1.reshape(len(w), len(both), -1).mean(axis=2))

        return bootstrap(statistic, range(len(Y)), batched=True)
    if measure == "mf_samples":
        each = np.array([example_scores(Y, given)["f1"] for given in chosen]).T
    else:
        each = np.array([average_precisions(Y, s[names].to_numpy()) for _, s in both]).T
        each = each[Y.any(axis=1)]
    return bootstrap(lambda w: by_seed(w @ each) / len(each), range(len(each)), batched=True)


def table(truth: pd.DataFrame, answers: Mapping[str, Answer]) -> pd.DataFrame:
    """An `Estimate` of each measure (column) for each answer (row)."""
    rows = {name: [estimate(truth, m, [one]) for m in MEASURES] for name, one in answers.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=list(MEASURES))


def values(estimates: pd.DataFrame) -> pd.DataFrame:
    """A table of estimates, without their intervals."""
    return estimates.map(lambda estimate: estimate.value)
