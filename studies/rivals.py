"""The models that the book compares, each fitted and scored on the same splits.

A rival maps a corpus, the rows to fit and the rows to score to each preposition's share of each
scored row. One rule, tuned on the validation rows, then turns any rival's shares into sets.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import BisectingKMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeRegressor

from locative.errors import NotSupported
from locative.fitted.baselines import ClassPairs
from locative.fitted.model import RelationModel
from locative.fitted.pipeline_scorer import leaves
from locative.metrics import accuracy, evaluate, macro_recall, ratio
from locative.networks.box_features import BoxFeatures
from locative.networks.encoding import PairEncoder
from locative.networks.network import NetworkLabeller
from locative.networks.shares import choose_points, operating_points, relative_scores
from locative.networks.training import train_network
from locative.relations.corpus import ROLES, Corpus
from locative.relations.equations import select
from locative.relations.labeller import ClusterLabeller, Labeller
from locative.relations.names import class_key
from locative.relations.paper import make_features
from locative.sweep import sweep
from locative.verdicts import Estimate, bootstrap
from locative.workflow.comparison import fit_sets, prepared

Mask = np.ndarray
Rival = Callable[[Corpus, Mask, Mask], np.ndarray]
CONSTANT, CLASS_PAIR, PAPER = "commonest preposition", "class-pair counts", "the paper’s model"
TREE, LEARNT, NETWORK = "decision tree", "k-means on the network’s scores", "network"


def normalised(counts: np.ndarray) -> np.ndarray:
    """Each row as shares of its sum."""
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def n_clusters(fit: Mask) -> int:
    """The paper's 150, or fewer where that would leave under ten pairs a cluster."""
    return int(np.clip(fit.sum() // 10, 1, 150))


def paper_features(corpus: Corpus, fit: Mask) -> np.ndarray:
    """GloVe and F2 to F14, with depth where the corpus gives it, scaled on the `fit` rows."""
    features = make_features("GloVe+GF+DF" if corpus.has_depth else "GloVe+GF", corpus)
    return features.fit(corpus.pairs[fit]).transform(corpus.pairs)


def compact_features(corpus: Corpus, fit: Mask) -> np.ndarray:
    """The network's geometry, and each word vector cut to its 12 principal components."""
    encoder = PairEncoder.fit(corpus.pairs[fit], corpus.glove)
    X, seen = encoder.inputs(corpus.pairs), encoder.vectors[: len(encoder.codes)]
    axes = (
        PCA(min(12, len(seen)), svd_solver="full").fit(seen).components_ if len(seen) > 1 else seen
    )
    words = [X[:, start : start + seen.shape[1]] @ axes.T for start in (0, encoder.width)]
    return np.hstack([*words, X[:, 2 * encoder.width :]])


def class_keys(pairs: pd.DataFrame) -> pd.DataFrame:
    """The subject's and the object's class, however each was spelt."""
    return pairs[list(ROLES)].map(class_key)


def constant(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    return ClassPairs.count(corpus.pairs[fit], corpus.Y[fit]).constant(corpus.pairs[score])


def class_pair(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    return ClassPairs.count(corpus.pairs[fit], corpus.Y[fit]).shares(corpus.pairs[score])


def cluster_shares(X: np.ndarray, Y: np.ndarray, new: np.ndarray, clusterer: Any) -> np.ndarray:
    """The label shares of each `new` row's cluster. With no `clusterer`, it is k-means."""
    k = n_clusters(np.ones(len(X), dtype=bool))
    model = ClusterLabeller(k, n_init=3, clusterer=clusterer and clusterer(k), random_state=0)
    return normalised(model.fit(X, Y).decision_function(new))


def clusters(corpus: Corpus, fit: Mask, score: Mask, clusterer: Any = None) -> np.ndarray:
    X = paper_features(corpus, fit)
    return cluster_shares(X[fit], corpus.Y[fit], X[score], clusterer)


def mixture(k: int) -> GaussianMixture:
    # Word vectors are constant within a class, so a component's variance needs a high floor.
    return GaussianMixture(k, covariance_type="diag", reg_covar=0.1, tol=0.05)


def neighbours(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    """The votes of the 40 nearest pairs, weighted by nearness."""
    X = compact_features(corpus, fit)
    search = NearestNeighbors(n_neighbors=min(40, fit.sum())).fit(X[fit])
    distances, rows = search.kneighbors(X[score])
    return normalised(
        np.einsum("rn,rnl->rl", (1 + distances) ** -4, normalised(corpus.Y[fit])[rows])
    )


def tree_features(corpus: Corpus) -> pd.DataFrame:
    """Columns that a person can read: the box features, and a 0/1 column for each class."""
    boxes = BoxFeatures().set_output(transform="pandas").transform(corpus.pairs)
    return boxes.join(pd.get_dummies(class_keys(corpus.pairs), prefix_sep=" is "))


def grow_tree(corpus: Corpus, fit: Mask) -> DecisionTreeRegressor:
    """A tree with as many leaves as the paper has clusters."""
    model = DecisionTreeRegressor(
        max_leaf_nodes=max(n_clusters(fit), 2), min_samples_leaf=10, random_state=0
    )
    return model.fit(tree_features(corpus)[fit], normalised(corpus.Y[fit]))


def tree(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    shares = grow_tree(corpus, fit).predict(tree_features(corpus)[score])
    return shares.reshape(score.sum(), -1)


def boosting(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    """Gradient-boosted trees, on one training row for each pair and preposition."""
    X, (rows, labels) = compact_features(corpus, fit), np.nonzero(corpus.Y[fit])
    model = HistGradientBoostingClassifier(
        max_iter=70,
        max_leaf_nodes=16,
        max_features=0.2,
        max_bins=63,
        l2_regularization=10,
        early_stopping=False,
        random_state=0,
    ).fit(X[fit][rows], labels)
    shares = np.zeros((score.sum(), len(corpus.labels)))
    shares[:, model.classes_] = model.predict_proba(X[score])[:, : len(model.classes_)]
    return shares


def network(
    corpus: Corpus, fit: Mask, score: Mask, n_networks: int | None = None, **tricks: bool
) -> np.ndarray:
    """The network of `RelationModel`. `tricks` are switches of `train_network`."""
    encoder = PairEncoder.fit(corpus.pairs[fit], corpus.glove)
    model = NetworkLabeller(random_state=0)
    model.set_params(n_networks=n_networks or model.n_networks)
    train_network(model, encoder, corpus.pairs[fit], corpus.Y[fit], **tricks)
    return model.predict_proba(encoder.inputs(corpus.pairs[score]))


def plain_network(corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    """One network on the paper's features."""
    X = paper_features(corpus, fit)
    model = NetworkLabeller(n_networks=1, random_state=0)
    return model.fit(X[fit], corpus.Y[fit]).predict_proba(X[score])


def estimator(model: Any, corpus: Corpus, fit: Mask, score: Mask) -> np.ndarray:
    """Any scikit-learn estimator's probabilities or, if it has none, its answers."""
    pairs, seen = corpus.pairs.drop(columns="prepositions"), corpus.Y[fit].any(axis=0)
    Y = pd.DataFrame(corpus.Y, columns=corpus.labels).loc[fit, seen]
    fitted = fit_sets(prepared(model, corpus), pairs[fit], Y)
    is_ours = isinstance(list(leaves(fitted))[-1], Labeller | RelationModel)
    others = fitted.decision_function if is_ours else fitted.predict
    scores = getattr(fitted, "predict_proba", others)(pairs[score])
    if isinstance(scores, list):  # A forest gives the chances of 0 and of 1 for each label.
        scores = np.column_stack([chances[:, -1] for chances in scores])
    shares = np.zeros((score.sum(), len(seen)))
    shares[:, np.isin(corpus.labels, getattr(fitted, "labels_", Y.columns))] = np.clip(
        scores, 0, None
    )
    return normalised(shares)


RIVALS: dict[str, Rival] = {
    CONSTANT: constant,
    CLASS_PAIR: class_pair,
    PAPER: clusters,
    "bisecting k-means": partial(clusters, clusterer=BisectingKMeans),
    "Gaussian mixture": partial(clusters, clusterer=mixture),
    TREE: tree,
    "nearest neighbours": neighbours,
    "gradient boosting": boosting,
}
STEPS: dict[str, Rival] = {
    "one network, the paper’s features": plain_network,
    "richer features": partial(network, n_networks=1, mirror=False, reverse=False),
    "mirrored pairs": partial(network, n_networks=1, reverse=False),
    "both directions": partial(network, n_networks=1),
}


def portable(corpus: Corpus) -> Corpus:
    """A copy without the masks that a corpus caches in use, which would change a sweep's key."""
    return replace(corpus)


def _splits(corpus: Corpus, final: bool) -> tuple[Mask, Mask]:
    return (corpus.development, corpus.test) if final else (corpus.train, corpus.validation)


def _shares(corpus: Corpus, name: str, rival: Rival, final: bool) -> dict[str, np.ndarray]:
    fit, score = _splits(corpus, final)
    if rival is not network:
        return {name: rival(corpus, fit, score)}
    shares = network(corpus, fit, fit | score)
    own, new = shares[fit[fit | score]], shares[score[fit | score]]
    # Distance between square roots of shares (Hellinger's) does not ignore the rare labels.
    learnt = cluster_shares(np.sqrt(own), corpus.Y[fit], np.sqrt(new), None)
    return {LEARNT: learnt, NETWORK: new}


def _run(
    corpus: Corpus, rivals: Mapping[str, Rival], finals: Sequence[bool]
) -> list[dict[str, Any]]:
    tasks = [{"name": n, "rival": r, "final": final} for n, r in rivals.items() for final in finals]
    return sweep(_shares, tasks, shared={"corpus": portable(corpus)}, label="models")


@dataclass(frozen=True, eq=False)
class Result:
    """One model's shares on the validation rows, and after a refit on the test rows."""

    corpus: Corpus
    validation: np.ndarray
    test: np.ndarray

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Validation scores at every balance and threshold."""
        Y = self.corpus.Y
        prior = Y[self.corpus.train].mean(axis=0)
        return operating_points(self.validation, Y[self.corpus.validation], prior)

    @cached_property
    def points(self) -> dict[str, dict[str, float]]:
        """The `accurate` and `balanced` points, with their validation scores."""
        return choose_points(self.grid)

    def sets(self, point: Any = "accurate") -> np.ndarray:
        """The test rows' sets at a named point, or at a row of `grid`."""
        point = self.points[point] if isinstance(point, str) else point
        prior = self.corpus.Y[self.corpus.development].mean(axis=0)
        return select(relative_scores(self.test, prior, point["balance"]), point["threshold"])

    def scores(self, point: Any = "accurate") -> dict[str, float]:
        """Equations 6 to 10 and macro recall on the test rows."""
        return evaluate(self.corpus.Y[self.corpus.test], self.sets(point))

    def interval(
        self, point: str = "accurate", metric: Any = accuracy, less: Any = None
    ) -> Estimate:
        """A test score, or its lead over the result `less`, with a bootstrap over images."""
        Y, sets = self.corpus.Y[self.corpus.test], self.sets(point)
        other = less.sets(point) if less else np.zeros_like(sets)
        images = self.corpus.pairs["image"][self.corpus.test]
        return bootstrap(lambda w: metric(Y, sets, w) - metric(Y, other, w), images)

    def frontier(self) -> pd.DataFrame:
        """Test scores at the points that no other beats on both measures on the validation rows."""
        grid = self.grid.sort_values(["accuracy", "macro_recall"], ascending=False)
        kept = grid[grid["macro_recall"] > grid["macro_recall"].cummax().shift(fill_value=-1)]
        return pd.DataFrame([self.scores(point) for _, point in kept.iterrows()])


def require_boxes(corpus: Corpus) -> None:
    """Raise `NotSupported` for a corpus of features alone."""
    if not corpus.has_boxes:
        raise NotSupported("it has no boxes")


def compare(corpus: Corpus, yours: Mapping[str, Any] | None = None) -> dict[str, Result]:
    """Fit every rival for validation, and again for the test.

    `yours` are more scikit-learn estimators, by name, as `locative.compare` takes them.
    """
    require_boxes(corpus)
    ours = {NETWORK: network, **dict(reversed(RIVALS.items()))}  # the slowest first
    added = {name: partial(estimator, model) for name, model in (yours or {}).items()}
    found = _run(corpus, ours, (False, True)) + _run(corpus, added, (False, True))
    validation, test = ({k: v for part in found[i::2] for k, v in part.items()} for i in (0, 1))
    names = (*RIVALS, LEARNT, NETWORK, *added)
    return {name: Result(corpus, validation[name], test[name]) for name in names}


def accuracy_table(results: dict[str, Result]) -> pd.DataFrame:
    """Each model at its most accurate threshold."""
    rows = {}
    for name, result in results.items():
        point, scores = result.points["accurate"], result.scores()
        rows[name] = {
            "Validation accuracy": point["accuracy"],
            "t": f"{point['threshold']:.1f}",
            "Test accuracy": scores["accuracy"],
            "F1": scores["f1"],
            "Macro recall": scores["macro_recall"],
            "Set size": scores["set_size"],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Model")


def balanced_table(results: dict[str, Result]) -> pd.DataFrame:
    """Each model at the point where the lower of its accuracy and macro recall is highest."""
    rows = {}
    for name, result in results.items():
        point, scores = result.points["balanced"], result.scores("balanced")
        Y = result.corpus.Y[result.corpus.test]
        rows[name] = {
            "b": f"{point['balance']:.1f}",
            "t": f"{point['threshold']:.1f}",
            "Test accuracy": scores["accuracy"],
            "Macro recall": scores["macro_recall"],
            "…of labels with 10 pairs": macro_recall(Y, result.sets("balanced"), min_support=10),
            "Set size": scores["set_size"],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Model")


def log_loss(shares: np.ndarray, Y: np.ndarray) -> float:
    """The cross-entropy of the true labels, each row's sharing one vote. Lower is better."""
    return float(-(normalised(Y) * np.log(np.maximum(shares, 1e-6))).sum(axis=1).mean())


def steps_table(corpus: Corpus, full: Result) -> pd.DataFrame:
    """Validation scores as each idea is added to the one before."""
    found = {k: v for part in _run(corpus, STEPS, [False]) for k, v in part.items()}
    found[f"the mean of {NetworkLabeller().n_networks} networks"] = full.validation
    Y, rows = corpus.Y[corpus.validation], {}
    for step, (name, shares) in enumerate(found.items()):
        best = Result(corpus, shares, shares).points["accurate"]["accuracy"]
        rows[f"+ {name}" if step else name] = {"Accuracy": best, "Log loss": log_loss(shares, Y)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Step")
