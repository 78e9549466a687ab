"""The single-label random forest that the paper compares with."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

PAPER_FOREST = {"n_estimators": 10, "max_depth": 5}


def forest_scores(
    X: np.ndarray, Y: np.ndarray, X_held_out: np.ndarray, seed: int, **settings: Any
) -> np.ndarray:
    """Each label's probability for the held-out rows; `metrics.top_k` makes recall@k of it.

    The forest sees one training row for each label of each pair.
    """
    rows, labels = np.nonzero(Y)
    forest = RandomForestClassifier(**(settings or PAPER_FOREST), random_state=seed)
    forest.fit(X[rows], labels)
    scores = np.zeros((len(X_held_out), Y.shape[1]), dtype=np.float32)
    scores[:, forest.classes_] = forest.predict_proba(X_held_out)
    return scores
