"""From a table of labelled pairs to a trained `Predictor`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.relations.baselines import ClassPairs
from locative.relations.boxes import mirrored, reversed_pairs, sided_labels
from locative.relations.corpus import hold_out, label_matrix
from locative.relations.encoding import PairEncoder
from locative.relations.inference import NetworkScorer
from locative.relations.labeller import ClusterLabeller
from locative.relations.names import Vectors
from locative.relations.network import NetworkLabeller, Tasks
from locative.relations.predictor import Predictor, Scorer, by_chunks
from locative.relations.sets import choose_points, operating_points

#: The most rows of one task in one pass of training, and that are clustered to explain a network.
MAX_ROWS = 50_000


def held_out_images(pairs: pd.DataFrame, Y: np.ndarray, seed: int | None) -> np.ndarray:
    """Mark the rows of a fifth of the labelled images, on which a model's settings are chosen."""
    labelled = pairs["image"][Y.any(axis=1)]
    if labelled.nunique() < 2:
        raise InputError(
            "Training needs prepositions in at least two images, since some images are held "
            "out to choose the threshold. Label more of them."
        )
    return pairs["image"].isin(labelled[hold_out(labelled, seed=seed or 0)]).to_numpy()


def tuned(
    fit: Callable[[np.ndarray], Scorer], pairs: pd.DataFrame, labels: list[str], seed: int | None
) -> Predictor:
    """Choose the thresholds on a fifth of the images, and then fit on every pair.

    `fit` is given the mask of the rows to learn from.
    """
    Y = label_matrix(pairs["prepositions"], labels)
    held = held_out_images(pairs, Y, seed)
    scores = by_chunks(fit(~held).scores, pairs[held])
    points = choose_points(operating_points(scores, Y[held], Y[~held].mean(axis=0)))
    scorer = fit(np.ones(len(pairs), dtype=bool))
    return Predictor(labels, scorer, Y.mean(axis=0), points, ClassPairs.count(pairs, Y))


def cluster_count(Y: np.ndarray) -> int:
    """The paper's 150 clusters, or fewer for a table of under 3,750 pairs."""
    return min(150, max(len(Y) // 25, 2 * Y.shape[1]))


def train_network(
    network: NetworkLabeller,
    encoder: PairEncoder,
    pairs: pd.DataFrame,
    Y: np.ndarray,
    others: pd.DataFrame | None = None,
    *,
    mirror: bool = True,
    reverse: bool = True,
) -> NetworkLabeller:
    """Fit `network`, on pairs that are mirrored and have their names hidden at random.

    As side tasks it learns the labels of `others`, and each table's labels from the reversed
    pairs, so that "the cup is on the table" also teaches it about a table and a cup.
    """
    tables = [(pairs, Y)]
    if others is not None and len(others):
        sets = others["prepositions"]
        tables.append((others, label_matrix(sets, sorted(set().union(*sets)))))
    tasks = [(table, Y, Y @ sided_labels(table, Y) == 0) for table, Y in tables]
    tasks += [(reversed_pairs(table), Y, symmetric) for table, Y, symmetric in tasks if reverse]
    copies = max(1, 2000 // len(pairs))  # A pass has a fixed cost, so a small table makes fewer.

    def augment(rng: np.random.Generator) -> Tasks:
        drawn = []
        for table, labels, symmetric in tasks:
            rows = rng.permutation(copies * len(table))[:MAX_ROWS] % len(table)
            flipped = symmetric[rows] & (rng.random(len(rows)) < 0.5) & mirror
            seen = mirrored(table.iloc[rows], flipped)
            drawn.append((encoder.inputs(seen, rng=rng), labels[rows]))
        return drawn

    return network.fit(encoder.inputs(pairs), Y, augment=augment)


def fit_best(
    pairs: pd.DataFrame,
    labels: list[str],
    *,
    vectors: Vectors,
    network: dict[str, Any],
    seed: int | None,
    others: pd.DataFrame | None = None,
) -> Predictor:
    """Train the networks. `network` holds parameters of `NetworkLabeller`."""
    Y = label_matrix(pairs["prepositions"], labels)

    def fit(rows: np.ndarray) -> NetworkScorer:
        encoder = PairEncoder.fit(pairs[rows], vectors)
        labeller = NetworkLabeller(random_state=seed, **network)
        if not rows.all():
            labeller.set_params(n_networks=min(labeller.n_networks, 2))
        rest = None if others is None else others[~others["image"].isin(pairs["image"][~rows])]
        networks = train_network(labeller, encoder, pairs[rows], Y[rows], rest).networks_
        for array in (a for layers in networks for layer in layers for a in layer):
            array[:] = array.astype(np.float16)  # as a saved file will hold them
        scorer = NetworkScorer(encoder, networks, labeller.prior_, np.empty(0), np.empty(0))
        return _clustered(scorer, pairs, Y, seed) if rows.all() else scorer

    return tuned(fit, pairs, labels, seed)


def _clustered(
    scorer: NetworkScorer, pairs: pd.DataFrame, Y: np.ndarray, seed: int | None
) -> NetworkScorer:
    rows = np.random.default_rng(0).permutation(len(pairs))[:MAX_ROWS]
    labeller = ClusterLabeller(cluster_count(Y[rows]), n_init=1, random_state=seed)
    labeller.fit(by_chunks(scorer.transform, pairs.iloc[rows]), Y[rows])
    centres = labeller.clusterer_.cluster_centers_[labeller.clusters_].astype(np.float32)
    return replace(scorer, centres=centres, counts=labeller.counts_.astype(np.int32))
