"""A trained model, with no need of scikit-learn: it scores pairs and chooses their sets."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from locative.errors import InputError
from locative.relations.baselines import ClassPairs
from locative.relations.corpus import ROLES
from locative.relations.inference import nearest_known
from locative.relations.names import Vectors, class_key
from locative.relations.sets import relative_scores, select

CHUNK = 4096


class Scorer(Protocol):
    """The part of a model that looks at pairs. `vectors` serve the classes that it lacks."""

    @property
    def vectors(self) -> Vectors:
        """The word vector of each class that it knows, by key."""

    @property
    def centres(self) -> np.ndarray:
        """The centre of each cluster."""

    @property
    def counts(self) -> np.ndarray:
        """Each cluster's count of each preposition."""

    def transform(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each pair in the space of `centres`. The unknown is NaN."""

    def scores(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """A score from 0 to 1 for each pair (row) and preposition (column)."""


@dataclass(frozen=True, eq=False)
class Predictor:
    """A scorer, whose sets are the prepositions that score nearly as high as a pair's best."""

    labels: list[str]
    scorer: Scorer
    #: The share of training pairs that have each label.
    prior: np.ndarray
    points: dict[str, dict[str, float]]
    class_pairs: ClassPairs
    #: The parameters of the `RelationModel` that made it, its word vectors aside.
    parameters: dict[str, Any] = field(default_factory=dict)

    def unknown_names(self, pairs: pd.DataFrame) -> list[str]:
        """The class names, as typed, for which the model holds no vector."""
        names, known = {str(n) for role in ROLES for n in pairs[role].unique()}, self.scorer.vectors
        return sorted(name for name in names if class_key(name) not in known)

    def transform(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each pair in the space of the clusters, where like pairs are near."""
        return by_chunks(partial(self.scorer.transform, vectors=vectors), pairs)

    def clusters(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each pair's nearest cluster, measured on the known columns."""
        scorer = self.scorer
        return by_chunks(
            lambda p: nearest_known(scorer.transform(p, vectors), scorer.centres), pairs
        )

    def scores(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """A score from 0 to 1 for each pair (row) and preposition (column)."""
        if not len(pairs):
            return np.zeros((0, len(self.labels)), dtype=np.float32)
        return by_chunks(partial(self.scorer.scores, vectors=vectors), pairs)

    def select(
        self, scores: np.ndarray, point: str = "accurate", threshold: float | None = None
    ) -> np.ndarray:
        """The 0/1 sets that `scores` give at one of `points`, or at another `threshold`."""
        if point not in self.points:
            raise InputError(f"point must be one of {tuple(self.points)}, not {point!r}.")
        chosen, sets = self.points[point], np.empty(scores.shape, dtype=int)
        for rows in (slice(start, start + CHUNK) for start in range(0, len(scores), CHUNK)):
            relative = relative_scores(scores[rows], self.prior, chosen["balance"])
            sets[rows] = select(relative, chosen["threshold"] if threshold is None else threshold)
        return sets


def by_chunks(function: Callable[[pd.DataFrame], np.ndarray], pairs: pd.DataFrame) -> np.ndarray:
    """Apply `function` to a few thousand rows at a time, a chunk a core, and join the results."""
    if len(pairs) <= CHUNK:
        return function(pairs)
    chunks = (pairs.iloc[start : start + CHUNK] for start in range(0, len(pairs), CHUNK))
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(function, chunks)))
