"""Train the paper's model on a user's table, with settings chosen for validation accuracy."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from locative.fitted.pipeline_scorer import fit_pipeline
from locative.fitted.predictor import Predictor
from locative.metrics import accuracy, macro_recall
from locative.networks.shares import choose_points, operating_points
from locative.relations.corpus import (
    DEPTH_COLUMNS,
    OWN,
    Groups,
    feature_groups,
    feature_sets,
    fold_numbers,
    has_boxes,
    label_matrix,
    named_validation,
    require_images,
)
from locative.relations.equations import READINGS, THRESHOLDS, likelihoods, select
from locative.relations.labeller import ClusterLabeller
from locative.relations.names import Vectors, keyed_vectors, training_classes
from locative.relations.paper import paper_pipeline
from locative.relations.votes import fingerprints

KS = (5, 10, 20, 40, 80, 150, 300)
#: With fewer pairs than this, one fifth is too little to choose by, so each fifth takes a turn.
FEW_PAIRS = 2000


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
    pairs = pairs.iloc[np.argsort(fingerprints(pairs, pairs.select_dtypes("number")))]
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
