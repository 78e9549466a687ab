"""A whole model: from a table of labelled pairs to prepositions for new ones."""

from collections.abc import Callable
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from locative.errors import InputError
from locative.metrics import accuracy, macro_recall, ratio, top_k
from locative.relations.boxes import mirrored, reversed_pairs, sided_labels
from locative.relations.corpus import PAIR_COLUMNS, ROLES, hold_out, label_matrix
from locative.relations.encoding import PairEncoder, Vectors, bounded
from locative.relations.labeller import ClusterLabeller, likelihoods, select
from locative.relations.names import class_key
from locative.relations.network import NetworkLabeller, Tasks, forward, relative_scores, relu

KINDS = ("best", "paper")
THRESHOLDS = BALANCES = tuple(step / 10 for step in range(11))
CHUNK = 4096
#: The most rows of one task in one pass of training, and that are clustered to explain a network.
MAX_ROWS = 50_000


def operating_points(shares: np.ndarray, Y: np.ndarray, prior: np.ndarray) -> pd.DataFrame:
    """The accuracy and macro recall of `shares` at each `balance` and `threshold`."""
    rows = []
    for balance, threshold in product(BALANCES, THRESHOLDS[1:]):
        sets = select(relative_scores(shares, prior, balance), threshold)
        rows.append((balance, threshold, accuracy(Y, sets), macro_recall(Y, sets)))
    return pd.DataFrame(rows, columns=["balance", "threshold", "accuracy", "macro_recall"])


def choose_points(points: pd.DataFrame) -> dict[str, dict[str, float]]:
    """The most `accurate` threshold, and the `balanced` point, whose lower score is highest."""
    merits = {
        "accurate": points["accuracy"][points["balance"] == 0],
        "balanced": points[["accuracy", "macro_recall"]].min(axis=1),
    }
    # Of equals, take the middle one: a small table leaves many.
    ties = {name: merit.index[merit == merit.max()] for name, merit in merits.items()}
    return {name: points.loc[rows[len(rows) // 2]].to_dict() for name, rows in ties.items()}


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

    return network.fit(encoder.inputs(pairs), Y, augment)


class RelationModel(BaseEstimator):
    """Prepositions for a pairs table, from its class names, boxes and any depths.

    A name with no word vector is predicted from the rest of its pair. A model that was fitted with
    depths also works without them.

    Parameters
    ----------
    kind
        `"best"` is a `NetworkLabeller` on `BoxFeatures`. `"paper"` is a `ClusterLabeller` on the
        paper's features, with 150 clusters, or fewer for a table of under 3,750 pairs.
    vectors
        A word vector for each class name. The model keeps them all, seen in training or not.
    network
        Parameters of the `NetworkLabeller`, in place of its defaults.
    random_state
        The seed.

    Attributes
    ----------
    labels_
        The prepositions, in the order of every matrix's columns.
    points_
        The `"accurate"` and `"balanced"` operating points: each one's `threshold` and `balance`,
        and its `accuracy` and `macro_recall` on the held-out images that chose it.
    centres_
        The centre of each cluster. The network's clusters are of its last hidden layer: they
        explain a prediction, and play no part in it.
    counts_
        Each cluster's count of each preposition.
    """

    def __init__(
        self,
        kind: str = "best",
        *,
        vectors: Vectors | None = None,
        network: dict[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.kind = kind
        self.vectors = vectors
        self.network = network
        self.random_state = random_state

    def fit(self, pairs: pd.DataFrame, others: pd.DataFrame | None = None) -> Self:
        """Choose the threshold on a fifth of the images, and then fit on every pair.

        `others` are pairs with relations that are never predicted, but from which the network
        learns. An empty set of prepositions teaches it that no relation holds.
        """
        if self.kind not in KINDS:
            raise InputError(f"kind must be one of {KINDS}, not {self.kind!r}.")
        if missing := [name for name in (*PAIR_COLUMNS, "prepositions") if name not in pairs]:
            raise InputError(f"Training needs the column {', '.join(missing)}. Add it.")
        if not all(
            isinstance(row, tuple | list | set | frozenset) for row in pairs["prepositions"]
        ):
            raise InputError("Each row needs a tuple of prepositions, as `read_pairs` gives.")
        if pairs["image"][pairs["prepositions"].map(len) > 0].nunique() < 2:
            raise InputError(
                "Training needs prepositions in at least two images, since some images are held "
                "out to choose the threshold. Label more of them."
            )
        self.labels_ = sorted(set().union(*pairs["prepositions"]))
        Y = label_matrix(pairs["prepositions"], self.labels_)
        labelled = pairs["image"][Y.any(axis=1)]
        images = labelled[hold_out(labelled, seed=self.random_state or 0)]
        held = pairs["image"].isin(images).to_numpy()
        rest = None if others is None else others[~others["image"].isin(images)]
        self._fit(pairs[~held], Y[~held], rest, final=False)
        scores = self.decision_function(pairs[held])
        self.points_ = choose_points(operating_points(scores, Y[held], self.prior_))
        self._fit(pairs, Y, others, final=True)
        self.class_pairs_, rows = np.unique(self._class_pairs(pairs), return_inverse=True)
        self.class_pair_counts_ = np.zeros((len(self.class_pairs_), Y.shape[1]), dtype=np.int32)
        np.add.at(self.class_pair_counts_, rows, Y)
        return self

    def _fit(self, pairs: pd.DataFrame, Y: np.ndarray, others: Any, *, final: bool) -> None:
        self.prior_ = Y.mean(axis=0)
        self.encoder_ = PairEncoder.fit(pairs, self.vectors or {}, rich=self.kind == "best")
        if self.kind == "best":
            network = NetworkLabeller(random_state=self.random_state, **(self.network or {}))
            if not final:
                network.set_params(n_networks=min(network.n_networks, 2))
            self.network_ = train_network(network, self.encoder_, pairs, Y, others)
            for array in (a for layers in network.networks_ for layer in layers for a in layer):
                array[:] = array.astype(np.float16)  # as a saved file will hold them
            if not final:
                return
            rows = np.random.default_rng(0).permutation(len(pairs))[:MAX_ROWS]
            pairs, Y = pairs.iloc[rows], Y[rows]
        n_clusters = min(150, max(len(pairs) // 25, 2 * Y.shape[1]))
        n_init = 10 if self.kind == "paper" else 1
        labeller = ClusterLabeller(n_clusters, n_init=n_init, random_state=self.random_state)
        labeller.fit(self.transform(pairs), Y)
        self.centres_ = labeller.clusterer_.cluster_centers_[labeller.clusters_].astype(np.float32)
        self.counts_ = labeller.counts_.astype(np.int32)

    def unknown_names(self, pairs: pd.DataFrame) -> list[str]:
        """The class names, as typed, for which the model holds no vector."""
        names = {str(name) for role in ROLES for name in pairs[role].unique()}
        known = set(self.encoder_.names)
        return sorted(name for name in names if class_key(name) not in known)

    def transform(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each pair in the space of `centres_`, where like pairs are near. The unknown is NaN."""
        if self.kind == "paper":
            return self.encoder_.transform(pairs, vectors)
        layers = self.network_.networks_[0]
        return _by_chunks(lambda p: forward(layers, self.encoder_.inputs(p, vectors))[-2], pairs)

    def clusters(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each pair's nearest cluster, as a row of `counts_`, measured on the known columns."""
        centres = self.centres_.astype(float).T

        def nearest(chunk: pd.DataFrame) -> np.ndarray:
            X = self.transform(chunk, vectors)
            known = ~np.isnan(X)
            return (known @ centres**2 - 2 * np.where(known, X, 0) @ centres).argmin(axis=1)

        return _by_chunks(nearest, pairs)

    def decision_function(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """A score from 0 to 1 for each pair (row) and preposition (column).

        The network's is the preposition's expected share of the pair's labels, so a row sums to
        at most 1. The paper's is equation 2. `vectors` supplies word vectors for `unknown_names`.
        """
        check_is_fitted(self)
        if self.kind == "paper":
            return likelihoods(self.counts_, "within_cluster")[self.clusters(pairs, vectors)]
        if not len(pairs):
            return np.zeros((0, len(self.labels_)), dtype=np.float32)
        return _by_chunks(lambda chunk: self._shares(chunk, vectors), pairs)

    def _shares(self, pairs: pd.DataFrame, vectors: Vectors | None) -> np.ndarray:
        """`predict_proba`, with the classes' part of the first layer summed once a class."""
        parts = [(rows, bounded(table)) for rows, table in self.encoder_.parts(pairs, vectors)]
        *classes, (_, geometry) = parts
        logits = []
        for (weights, bias), *rest in self.network_.networks_:
            *blocks, last = np.split(weights, [self.encoder_.width, 2 * self.encoder_.width])
            units = geometry @ last
            for (rows, table), block in zip(classes, blocks, strict=True):
                units += (table @ block + bias / 2)[rows]  # each role brings half the bias
            logits.append(forward(rest, relu(units))[-1] if rest else units)
        return self.network_.shares(logits)

    def select(
        self, scores: np.ndarray, point: str = "accurate", threshold: float | None = None
    ) -> np.ndarray:
        """The 0/1 sets that `scores` give at one of `points_`, or at another `threshold`."""
        if point not in self.points_:
            raise InputError(f"point must be one of {tuple(self.points_)}, not {point!r}.")
        chosen, sets = self.points_[point], np.empty(scores.shape, dtype=int)
        for rows in (slice(start, start + CHUNK) for start in range(0, len(scores), CHUNK)):
            relative = relative_scores(scores[rows], self.prior_, chosen["balance"])
            sets[rows] = select(relative, chosen["threshold"] if threshold is None else threshold)
        return sets

    def predict(
        self, pairs: pd.DataFrame, vectors: Vectors | None = None, point: str = "accurate"
    ) -> np.ndarray:
        """The 0/1 matrix of prepositions. The `"balanced"` point gives rare ones more often."""
        return self.select(self.decision_function(pairs, vectors), point)

    def baselines(self, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
        """The 0/1 answers of two rules that ignore the boxes, from this model's training pairs.

        `constant` is the commonest preposition, and `class pair` the commonest for the two classes.
        """
        rows = pd.Index(self.class_pairs_).get_indexer(self._class_pairs(pairs))
        counts = self.class_pair_counts_[rows] * (rows >= 0)[:, None]
        prior = np.tile(ratio(self.prior_, self.prior_.sum()), (len(pairs), 1))
        return {"constant": top_k(prior, 1), "class pair": top_k(counts + prior / 2, 1)}

    def _class_pairs(self, pairs: pd.DataFrame) -> np.ndarray:
        """One number for each ordered pair of classes; another, never trained on, if unknown."""
        places = {key: place for place, key in enumerate(self.encoder_.names)}
        numbers = np.zeros(len(pairs), dtype=np.int64)
        for role in ROLES:
            codes, names = pd.factorize(pairs[role], use_na_sentinel=False)
            found = np.array([places.get(class_key(str(name)), len(places)) for name in names], int)
            numbers = numbers * (len(places) + 1) + found[codes]
        return numbers


def _by_chunks(function: Callable[[pd.DataFrame], np.ndarray], pairs: pd.DataFrame) -> np.ndarray:
    """Apply `function` to a few thousand rows at a time, a chunk a core, and join the results."""
    if len(pairs) <= CHUNK:
        return function(pairs)
    calls = (delayed(function)(pairs.iloc[i : i + CHUNK]) for i in range(0, len(pairs), CHUNK))
    with threadpool_limits(1, user_api="blas"):
        return np.concatenate(Parallel(n_jobs=-1, backend="threading")(calls))
