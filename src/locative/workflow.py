"""The command line's work as functions: predict, fit and explain."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from locative.datasets.ready import ready_predictor
from locative.datasets.vectors import Vectors, glove
from locative.errors import InputError
from locative.io.pairs import check_pairs
from locative.progress import track
from locative.relations.corpus import ROLES
from locative.relations.predictor import Predictor

if TYPE_CHECKING:
    from locative.relations.model import RelationModel

BLOCK = 65_536
MOST_NAMED = 50


def predictor_of(model: "RelationModel | Predictor | None") -> Predictor:
    """The trained model inside an estimator, or with `None` the ready one."""
    if model is None or isinstance(model, Predictor):
        return model or ready_predictor()
    return model.predictor_


def predict(
    pairs: pd.DataFrame,
    model: "RelationModel | Predictor | None" = None,
    *,
    balanced: bool = False,
    threshold: float | None = None,
    all_scores: bool = False,
) -> pd.DataFrame:
    """Give the pairs table with `predicted` and `scores`, each a tuple a row, surest first.

    With no `model`, the ready one predicts. `balanced` gives rare prepositions more often.
    `threshold` replaces the model's: lower gives larger sets. `all_scores` adds a column,
    such as `score_on`, for every preposition. Nothing is downloaded.
    """
    check_pairs(pairs)
    model = predictor_of(model)
    outcome = "their pairs are predicted from the boxes and the other name"
    vectors = _look_up(model.unknown_names(pairs), outcome)
    labels = np.array(model.labels, dtype=object)
    predicted, given, every = [], [], [np.empty((0, len(labels)))]
    for start in track(range(0, len(pairs), BLOCK), "Predicting"):
        scores = model.scores(pairs.iloc[start : start + BLOCK], vectors)
        sets = model.select(scores, "balanced" if balanced else "accurate", threshold)
        rows, columns = sets.nonzero()
        columns = columns[np.lexsort((-scores[rows, columns], rows))]
        scores = scores.astype(float).round(3)
        names, values = labels[columns].tolist(), scores[rows, columns].tolist()
        spans = list(pairwise([0, *sets.sum(axis=1).cumsum().tolist()]))
        predicted += [tuple(names[a:b]) for a, b in spans]
        given += [tuple(values[a:b]) for a, b in spans]
        every += [scores] if all_scores else []
    new = {
        "predicted": pd.Series(predicted, pairs.index, object),
        "scores": pd.Series(given, pairs.index, object),
    }
    if all_scores:
        new |= {f"score_{n}": c for n, c in zip(labels, np.concatenate(every).T, strict=True)}
    if old := [name for name in new if name in pairs]:
        warnings.warn(f"Replaced the input's own columns {listed(old)}.", stacklevel=2)
    return pairs.assign(**new)


def fit(pairs: pd.DataFrame, kind: str = "best", *, seed: int = 0) -> "RelationModel":
    """Train the `"best"` or the `"paper"` model on the train rows, or on all with no `split`."""
    from locative.relations.model import RelationModel

    training = labelled_rows(pairs, "train")
    if empty := int((training["prepositions"].map(len) == 0).sum()):
        warnings.warn(
            f"{empty:,} pairs have no preposition, which is taken to mean that none applies. "
            "If they are only unlabelled, remove them and train again.",
            stacklevel=2,
        )
    names = sorted({name for role in ROLES for name in training[role].unique()})
    vectors = _look_up(names, "each is learnt from its own examples alone")
    return RelationModel(kind, vectors=vectors, random_state=seed).fit(training)


@dataclass(frozen=True)
class Explanation:
    """One pair's prediction, its cluster, and what the model saw there in training."""

    #: The pair's row, with `predicted` and `scores`.
    prediction: pd.DataFrame
    #: Every preposition's score, highest first.
    scores: pd.Series
    cluster: int
    #: How often each preposition was given in the cluster, commonest first.
    counts: pd.Series
    #: The nearest training pairs in the cluster, with their `distance`.
    neighbours: pd.DataFrame | None


def explain(
    pair: pd.DataFrame,
    model: "RelationModel | Predictor | None" = None,
    training: pd.DataFrame | None = None,
    neighbours: int = 5,
) -> Explanation:
    """Explain a table of one row, such as `pairs.iloc[[0]]`, by its cluster and neighbours."""
    if not isinstance(pair, pd.DataFrame) or len(pair) != 1:
        raise InputError("Give a table of one pair, such as pairs.iloc[[0]].")
    model = predictor_of(model)
    prediction = predict(pair.drop(columns=["predicted", "scores"], errors="ignore"), model)
    vectors = glove(model.unknown_names(pair), download=False)
    cluster, nearest = int(model.clusters(pair, vectors)[0]), None
    if training is not None:
        training = labelled_rows(training, "train")
        vectors |= glove(model.unknown_names(training), download=False)
        members = training[model.clusters(training, vectors) == cluster]
        offsets = model.transform(members, vectors) - model.transform(pair, vectors)
        distance = np.sqrt(np.nansum(offsets**2, axis=1))
        nearest = members.assign(distance=distance).nsmallest(neighbours, "distance")
    scores, counts = (
        pd.Series(row, model.labels).sort_values(ascending=False, kind="stable")
        for row in (model.scores(pair, vectors)[0], model.scorer.counts[cluster])
    )
    return Explanation(prediction, scores, cluster, counts[counts > 0], nearest)


def labelled_rows(pairs: pd.DataFrame, split: str) -> pd.DataFrame:
    rows = pairs[pairs["split"] == split] if "split" in pairs else pairs
    if rows.empty:
        raise InputError(f"No row's split is {split}. Mark some, or remove the split column.")
    if "prepositions" not in rows or not any(rows["prepositions"]):
        raise InputError("These pairs have no prepositions. Add that column, as in on|near.")
    return rows


def _look_up(names: list[str], outcome: str) -> Vectors:
    """Find the names' vectors on this machine, and give one warning for those with none."""
    vectors = glove(names, download=False)
    if missing := [name for name in names if name not in vectors]:
        warnings.warn(
            f"No word vector for {listed(missing)}: {outcome}. "
            "For other English words, `locative data fetch glove` supplies vectors.",
            stacklevel=3,
        )
    return vectors


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(repr, names[:MOST_NAMED])) + more
