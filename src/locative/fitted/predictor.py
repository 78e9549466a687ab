"""A trained model, with no need of scikit-learn: it scores pairs and chooses their sets."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from locative.errors import InputError
from locative.fitted.baselines import ClassPairs
from locative.networks.inference import nearest_known
from locative.networks.meanings import MEANING_OF
from locative.relations.corpus import ROLES
from locative.relations.names import Vectors, class_key
from locative.relations.sets import relative_scores, select

if TYPE_CHECKING:
    from locative.networks.truth import Truth

CHUNK = 8192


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


class Answers(NamedTuple):
    """Every word's `scores`, and each pair's words: the first `sizes[i]` columns in `order[i]`."""

    scores: np.ndarray
    order: np.ndarray
    sizes: np.ndarray

    @classmethod
    def ranked(cls, scores: np.ndarray, merit: np.ndarray, most: int | None = None) -> "Answers":
        """The words that have any `merit`, the highest first, and at `most` so many."""
        sizes = np.count_nonzero(merit, axis=1).clip(max=most or merit.shape[1])
        return cls(scores, np.argsort(-merit, axis=1, kind="stable"), sizes)

    def given(self) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column of each word that is given, pair by pair and in order."""
        rows, places = np.nonzero(np.arange(self.order.shape[1]) < self.sizes[:, None])
        return rows, self.order[rows, places]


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
    #: The fingerprints of the pairs that it was trained on.
    seen: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    #: What only a `TruthPredictor` has.
    truth: "Truth | None" = field(default=None, kw_only=True)

    @property
    def meanings(self) -> dict[str, str]:
        """The meaning of each word, if the model knows which words mean the same."""
        return MEANING_OF if self.truth and self.truth.lexicon else {}

    @property
    def needs_boxes(self) -> bool:
        """Whether it reads boxes, and not only names and a table's own columns."""
        return getattr(self.scorer, "needs_boxes", True)

    def unknown_names(self, pairs: pd.DataFrame) -> list[str]:
        """The class names, as typed, for which the model holds no vector."""
        if not (known := self.scorer.vectors):
            return []
        names = {str(name) for role in ROLES for name in pairs[role].unique()}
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
        chosen, sets = self.point(point), np.empty(scores.shape, dtype=int)
        for rows in (slice(start, start + CHUNK) for start in range(0, len(scores), CHUNK)):
            relative = relative_scores(scores[rows], self.prior, chosen["balance"])
            sets[rows] = select(relative, chosen["threshold"] if threshold is None else threshold)
        return sets

    def point(self, name: str) -> dict[str, float]:
        """One of `points`."""
        if name not in self.points:
            raise InputError(f"point must be one of {tuple(self.points)}, not {name!r}.")
        return self.points[name]

    def answers(
        self,
        pairs: pd.DataFrame,
        vectors: Vectors | None = None,
        point: str = "accurate",
        threshold: float | None = None,
        natural: bool = False,
    ) -> Answers:
        """Each pair's set, the highest score first. If `natural`, only its first two words."""
        scores = self.scores(pairs, vectors)
        merit = scores * self.select(scores, point, threshold)
        return Answers.ranked(scores, merit, most=2 if natural else None)


def by_chunks(function: Callable[[pd.DataFrame], np.ndarray], pairs: pd.DataFrame) -> np.ndarray:
    """Apply `function` to a few thousand rows at a time, a chunk a core, and join the results."""
    if len(pairs) <= CHUNK:
        return function(pairs)
    chunks = (pairs.iloc[start : start + CHUNK] for start in range(0, len(pairs), CHUNK))
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(function, chunks)))
