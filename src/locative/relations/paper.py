"""The paper's model as one pipeline, and the choice of its settings on validation images."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from locative.errors import InputError, NotSupported
from locative.fitted.composed import fit_pipeline
from locative.fitted.predictor import Predictor
from locative.metrics import accuracy, macro_recall
from locative.relations import features as parts
from locative.relations.corpus import (
    DEPTH_COLUMNS,
    OWN,
    Corpus,
    Groups,
    feature_groups,
    feature_sets,
    fold_numbers,
    has_boxes,
    label_matrix,
    named_validation,
    require_images,
)
from locative.relations.labeller import READINGS, ClusterLabeller, likelihoods
from locative.relations.names import Vectors, keyed_vectors, training_classes
from locative.relations.sets import THRESHOLDS, choose_points, operating_points, select

KS = (5, 10, 20, 40, 80, 150, 300)
#: With fewer pairs than this, one fifth is too little to choose by, so each fifth takes a turn.
FEW_PAIRS = 2000


def paper_pipeline(
    features: str = "GloVe+GF",
    glove: Vectors | None = None,
    word2vec: Vectors | None = None,
    groups: Groups | None = None,
    **labeller: Any,
) -> Pipeline:
    """The paper's model on `features`: any of LE, IV, W2V, GloVe, GF, DF and `groups`, joined by +.

    Other keywords are those of `ClusterLabeller`.
    """
    transformers = {
        "LE": parts.LabelEncoding(),
        "IV": parts.IndicatorVectors(),
        "W2V": parts.WordVectors(word2vec or {}),
        "GloVe": parts.WordVectors(glove or {}),
        "GF": parts.GeometricFeatures(),
        "DF": parts.DepthFeatures(),
        **{name: parts.ColumnFeatures(list(columns)) for name, columns in (groups or {}).items()},
    }
    if unknown := [name for name in features.split("+") if name not in transformers]:
        raise InputError(f"{unknown[0]!r} is not one of the features {', '.join(transformers)}.")
    union = FeatureUnion([(n, transformers[n]) for n in dict.fromkeys(features.split("+"))])
    return make_pipeline(union, StandardScaler(), ClusterLabeller(**labeller))


def make_features(features: str, corpus: Corpus) -> Pipeline:
    """The steps of `paper_pipeline` before the clustering, with a corpus's vectors and groups."""
    if not corpus.has_boxes and {"GF", "DF"} & set(features.split("+")):
        raise NotSupported("it has no boxes")
    if not isinstance(corpus.word2vec, str):
        return paper_pipeline(features, corpus.glove, corpus.word2vec, corpus.groups)[:-1]
    if "W2V" in features.split("+"):
        raise NotSupported(corpus.word2vec)
    return paper_pipeline(features, corpus.glove, groups=corpus.groups)[:-1]


def fit_paper(
    pairs: pd.DataFrame,
    labels: list[str],
    *,
    vectors: Vectors,
    seed: int | None,
    features: str | None = None,
    groups: Groups | None = None,
    n_clusters: int | None = None,
    threshold: float | None = None,
    likelihood: str | None = None,
) -> Predictor:
    """Train the paper's model. What is not given is chosen for accuracy on validation images."""
    Y, parts_held = label_matrix(pairs["prepositions"], labels), _validation_rows(pairs, seed)
    truth = np.vstack([Y[held] for held in parts_held])
    glove, found = keyed_vectors(vectors, training_classes(pairs)), feature_groups(pairs, groups)
    most = max(KS[0], min((~held).sum() for held in parts_held) // 2)
    ks = [k for k in KS if k <= most] if n_clusters is None else [n_clusters]
    readings = [likelihood] if likelihood else READINGS

    def trials(name: str) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        steps = paper_pipeline(name, glove, groups=found)[:-1]
        matrices = [steps.fit(pairs[~held]).transform(pairs) for held in parts_held]
        for k in ks:
            labeller, counts = ClusterLabeller(k, n_init=3, random_state=seed), []
            for X, held in zip(matrices, parts_held, strict=True):
                counts.append((labeller.fit(X[~held], Y[~held]).counts_, labeller.apply(X[held])))
            for reading in readings:
                scores = np.vstack([likelihoods(c, reading)[rows] for c, rows in counts])
                yield {"features": name, "n_clusters": k, "likelihood": reading}, scores

    names = [features] if features else _candidates(pairs, found, named=groups is not None)
    # Of equally good thresholds, the one nearest the middle comes first, and so wins.
    ts = sorted(THRESHOLDS[1:], key=lambda t: abs(t - 0.5)) if threshold is None else [threshold]
    (settings, scores), t = max(
        (trial for name in names for one in trials(name) for trial in product([one], ts)),
        key=lambda trial: accuracy(truth, select(trial[0][1], trial[1])),
    )
    pipeline = paper_pipeline(glove=glove, groups=found, threshold=t, random_state=seed, **settings)
    prior = Y.mean(axis=0)
    points = choose_points(operating_points(scores, truth, prior))
    points["accurate"] = {"balance": 0.0, "threshold": t} | {
        "accuracy": accuracy(truth, select(scores, t)),
        "macro_recall": macro_recall(truth, select(scores, t)),
    }
    return replace(fit_pipeline(pipeline, pairs, labels), points=points)


def _candidates(pairs: pd.DataFrame, groups: Groups, *, named: bool) -> list[str]:
    """Each feature set, with and without GloVe. Estimated depth adds nothing to the boxes."""
    if has_boxes(pairs) and not named:  # A stray column must not become one that `predict` needs.
        groups = {name: columns for name, columns in groups.items() if name != OWN}
    names = feature_sets(pairs, groups)
    names = [name for name in names if "DF" not in name.split("+") or DEPTH_COLUMNS[0] in pairs]
    return list(dict.fromkeys([*(name.removeprefix("GloVe+") for name in names), *names]))


def _validation_rows(pairs: pd.DataFrame, seed: int | None) -> list[np.ndarray]:
    if 0 < (named := named_validation(pairs)).sum() < len(pairs):
        return [named]
    fold = fold_numbers(pairs["image"], min(5, require_images(pairs["image"])), seed or 0)
    return [fold == n for n in (np.unique(fold) if len(pairs) < FEW_PAIRS else [0])]
