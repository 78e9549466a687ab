"""Train our networks on a user's table."""

from typing import Any

import numpy as np
import pandas as pd

from locative.fitted.baselines import ClassPairs
from locative.fitted.predictor import Predictor
from locative.networks.training import fit_best
from locative.relations.corpus import NONE, label_matrix
from locative.relations.names import fingerprints


def fit_networks(pairs: pd.DataFrame, labels: list[str], **settings: Any) -> Predictor:
    """The networks of `fit_best`, which takes the `settings`. To them, `none` is no word."""
    labels = [label for label in labels if label != NONE]
    scorer, points = fit_best(pairs, labels, **settings)
    said = pairs[pairs["prepositions"].map(bool)]
    counted = ClassPairs.count(said, label_matrix(said["prepositions"], labels))
    seen = np.unique(fingerprints(pairs))
    return Predictor(labels, scorer, scorer.prior, points, counted, seen=seen)
