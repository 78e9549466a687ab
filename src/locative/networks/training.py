"""From a table of labelled pairs to trained networks."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from locative.networks.encoding import PairEncoder
from locative.networks.geometry import mirrored, reversed_pairs, sided_labels
from locative.networks.inference import Layers, by_chunks
from locative.networks.network import Lesson, NetworkLabeller, Tasks, judgements, train
from locative.networks.shares import choose_points, operating_points
from locative.networks.states import States, usual_limits
from locative.networks.truth import Truth, TruthScorer
from locative.relations.corpus import hold_out, label_matrix, named_validation, require_images
from locative.relations.labeller import ClusterLabeller
from locative.relations.names import Vectors

#: The most rows of one task in one pass of training, and that are clustered to explain a network.
MAX_ROWS = 50_000


def held_out_images(pairs: pd.DataFrame, Y: np.ndarray, seed: int | None) -> np.ndarray:
    """Mark the rows that choose a model's settings: the validation split, or a fifth of images."""
    held = named_validation(pairs)
    if Y[held].any() and Y[~held].any():
        return held
    require_images(labelled := pairs["image"][Y.any(axis=1)])
    return pairs["image"].isin(labelled[hold_out(labelled, seed=seed or 0)]).to_numpy()


def _cluster_count(Y: np.ndarray) -> int:
    """How many clusters explain a network: 150, or fewer for a table of under 3,750 pairs."""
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

    def augment(rng: np.random.Generator) -> Tasks:
        drawn = []
        for table, labels, symmetric in tasks:
            rows, flipped = _draw(len(table), len(pairs), rng)
            seen = mirrored(table.iloc[rows], flipped & symmetric[rows] & mirror)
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
    exhaustive: bool = False,
) -> tuple[TruthScorer, dict[str, dict[str, float]]]:
    """Learn which words are true, and which are chosen, with `network` for `NetworkLabeller`.

    Returns the networks, and their operating points.
    """
    states = States.of(pairs, labels, exhaustive)
    Y, held = states.true, held_out_images(pairs, states.true, seed)

    def fit(rows: np.ndarray, most: int | None = None) -> TruthScorer:
        rows = rows & (states.spoken | states.false.any(axis=1))
        said, encoder = rows & states.spoken, PairEncoder.fit(pairs[rows], vectors)
        labeller = NetworkLabeller(random_state=seed, **network)
        labeller.set_params(n_networks=min(labeller.n_networks, most or labeller.n_networks))
        rest = None if others is None else others[~others["image"].isin(pairs["image"][~rows])]
        natural = halved(train_network(labeller, encoder, pairs[said], Y[said], rest).networks_)
        truth = train_truth(labeller, encoder, pairs[rows], states.at(rows))
        no_clusters = np.empty(0), np.empty(0)
        return TruthScorer(encoder, natural, labeller.prior_, *no_clusters, labels, truth)

    trial, scored = fit(~held, most=1), held & states.spoken
    chances, shares = by_chunks(trial.judge, pairs[scored]).transpose(1, 0, 2)
    model = fit(np.ones(len(pairs), dtype=bool))
    truth = replace(model.truth, label_rate=states.label_rate(chances, Y[scored]))
    model = clustered(replace(model, truth=truth), pairs[states.spoken], Y[states.spoken], seed)
    return model, choose_points(operating_points(shares, Y[scored], trial.prior))


def train_truth(
    settings: NetworkLabeller, encoder: PairEncoder, pairs: pd.DataFrame, states: States
) -> Truth:
    """Fit networks to what is known of each word, and keep each to where its labels lie."""
    weights, sided = states.weights(), sided_labels(pairs, states.true)

    def lesson(rng: np.random.Generator) -> Lesson:
        rows, flipped = _draw(len(pairs), len(pairs), rng)
        X = encoder.inputs(mirrored(pairs.iloc[rows], flipped), rng=rng)
        return judgements(X, states.true[rows], weights[rows] * ~np.outer(flipped, sided))

    networks = halved(train(settings, lesson))
    return Truth(networks, np.ones(len(sided), np.float32), usual_limits(pairs, states.true))


def halved(networks: list[Layers]) -> list[Layers]:
    """The weights rounded to half precision, as a saved file holds them."""
    return [
        [
            (w.astype(np.float16).astype(np.float32), b.astype(np.float16).astype(np.float32))
            for w, b in layers
        ]
        for layers in networks
    ]


def _draw(n_rows: int, n_pairs: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows of one pass, and which to mirror. A small table is repeated, for fewer passes."""
    rows = rng.permutation(max(1, 2000 // n_pairs) * n_rows)[:MAX_ROWS] % n_rows
    return rows, rng.random(len(rows)) < 0.5


def clustered(
    scorer: TruthScorer, pairs: pd.DataFrame, Y: np.ndarray, seed: int | None
) -> TruthScorer:
    """The scorer with clusters of these pairs, which explain its answers."""
    rows = np.random.default_rng(0).permutation(len(pairs))[:MAX_ROWS]
    labeller = ClusterLabeller(_cluster_count(Y[rows]), n_init=1, random_state=seed)
    labeller.fit(by_chunks(scorer.transform, pairs.iloc[rows]), Y[rows])
    centres = labeller.clusterer_.cluster_centers_[labeller.clusters_].astype(np.float32)
    return replace(scorer, centres=centres, counts=labeller.counts_.astype(np.int32))
