"""Our evidence on each of the paper's claims, with intervals from resampling images."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from locative.errors import NotSupported
from locative.metrics import example_scores, macro_recall, micro_recall, ratio, top_k
from locative.relations.corpus import ROLES
from locative.relations.labeller import similarity
from locative.verdicts import Estimate, bootstrap
from studies.relations.experiments import FULL_SET, Study
from studies.relations.forest import forest_scores
from studies.relations.protocol import PAPER_K, PAPER_T
from studies.relations.search import at_set_size

REFITS = 10  # Each figure is the mean over this many seeds.
TOP = 4
FOREST_GRID = [
    {"n_estimators": 30, "min_samples_leaf": leaf, "class_weight": weight}
    for leaf, weight in product((5, 25), (None, "balanced"))
]
RECALLS: dict[str, Callable[..., float]] = {"macro": macro_recall, "micro": micro_recall}

Statistic = Callable[[np.ndarray], float]


class Evidence:
    """Measurements of one study. Each raises `NotSupported` if the corpus cannot give it."""

    def __init__(self, study: Study) -> None:
        self.study, self.corpus = study, study.corpus
        self.Y = self.corpus.Y[self.corpus.test]
        self._refits = cache(partial(study.refits, n=REFITS))
        # Among equal scores, the commoner preposition goes first.
        self._nudge = 1e-9 * self.corpus.Y[self.corpus.development].mean(axis=0)

    def _estimate(self, statistic: Statistic, rows: np.ndarray) -> Estimate:
        images = self.corpus.pairs["image"][rows]
        if images.nunique() < 10:
            raise NotSupported(f"{images.nunique()} images are too few for an interval")
        return bootstrap(statistic, images)

    def accuracy_lead(self, features: str, rivals: Iterable[str], reading: str) -> Estimate:
        """Test accuracy less that of the best rival set, all at the corpus's own set size."""
        if "DF" in features and not self.corpus.has_depth:
            raise NotSupported("its depth is only estimated, from height in the image")
        stood_in = self.corpus.pairs[list(ROLES)].isin(self.corpus.stand_ins).any(axis=1).mean()
        if "GloVe" in features and stood_in > 0.2:
            raise NotSupported(f"{stood_in:.0%} of its pairs have a class with no GloVe vector")

        def accuracies(name: str) -> np.ndarray:
            scores = (fit.scores(reading) + self._nudge for fit in self._refits(name))
            sets = (at_set_size(s, self.study.set_size) for s in scores)
            return np.mean([example_scores(self.Y, s)["accuracy"] for s in sets], axis=0)

        leads = accuracies(features) - np.array([accuracies(rival) for rival in rivals])
        return self._estimate(lambda w: (leads @ w).min() / w.sum(), self.corpus.test)

    def stability(self, reading: str) -> Estimate:
        """The validation set size around k = 150 against that at larger k: the lesser's share.

        "Around" is five grid points, so that no one seed decides.
        """
        fits, t = self.study.search_fits(FULL_SET), PAPER_T[FULL_SET]
        sizes = {k: fit.predict(reading, t).sum(axis=1) for k, fit in fits.items()}
        around = [size for k, size in sizes.items() if abs(k - PAPER_K) <= 20]
        larger = [size for k, size in sizes.items() if k > PAPER_K + 20]
        if not (around and larger):
            raise NotSupported(f"it has too few pairs for well over {PAPER_K} clusters")
        both = np.array([np.mean(around, axis=0), np.mean(larger, axis=0)])
        return self._estimate(lambda w: (both @ w).min() / (both @ w).max(), self.corpus.validation)

    def recall_lead(self, reading: str, kind: str, *, equal: bool, tuned: bool = False) -> Estimate:
        """The model's `"macro"` or `"micro"` test recall less that of the forest's top 4.

        The model answers at the paper's t, or with its own top 4 if sizes are to be `equal`.
        """
        if self.Y.shape[1] <= TOP:
            raise NotSupported(f"the top {TOP} is every preposition that it has")
        ours = [
            top_k(f.scores(reading) + self._nudge, TOP)
            if equal
            else f.predict(reading, PAPER_T[FULL_SET])
            for f in self._refits(FULL_SET)
        ]
        forests = self._tuned_forest(kind) if tuned else self.study.forests(REFITS)
        theirs = [top_k(scores + self._nudge, TOP) for scores in forests]
        gained = self.Y * (np.mean(ours, axis=0) - np.mean(theirs, axis=0))
        Y = self.Y.astype(float)

        def lead(w: np.ndarray) -> float:
            hits, support = w @ gained, w @ Y
            if kind == "micro":
                return float(ratio(hits.sum(), support.sum()))
            return float(ratio(hits, support)[support > 0].mean())

        return self._estimate(lead, self.corpus.test)

    def _tuned_forest(self, kind: str) -> list[np.ndarray]:
        tasks = [settings | {"seed": 0} for settings in FOREST_GRID]
        Y = self.corpus.Y[self.corpus.validation]
        trials = self.study.run(forest_scores, FULL_SET, tasks, final=False)
        best = np.argmax([RECALLS[kind](Y, top_k(scores, TOP)) for scores in trials])
        return self.study.run(forest_scores, FULL_SET, [tasks[best]], final=True)

    def _similarity_estimate(self, statistic: Statistic) -> Estimate:
        """Resample the labels within three seeds' clusters; `statistic` gets a row a seed."""
        n_labels, fits = len(self.corpus.labels), self._refits(FULL_SET)[:3]
        if n_labels < 6:
            raise NotSupported("it has too few prepositions to rank their similarities")
        rows, labels = np.nonzero(self.corpus.Y[self.corpus.development])
        cells = [fit.fitted[rows] * n_labels + labels for fit in fits]

        def resampled(w: np.ndarray) -> float:
            counts = (np.bincount(c, w[rows], PAPER_K * n_labels) for c in cells)
            matrices = (similarity(count.reshape(PAPER_K, n_labels)) for count in counts)
            return statistic(np.array([squareform(matrix, checks=False) for matrix in matrices]))

        return self._estimate(resampled, self.corpus.development)

    def synonymy(self, *names: str) -> Estimate:
        """The share of all other pairs of prepositions that are less alike than any two `names`."""
        if absent := [name for name in names if name not in self.corpus.labels]:
            raise NotSupported(f"it has no “{absent[0]}”")
        named = np.isin(self.corpus.labels, names)
        among = squareform(np.outer(named, named), checks=False)

        def share(by_seed: np.ndarray) -> float:
            pairs = by_seed.mean(axis=0)
            return float(np.mean(pairs[~among] < pairs[among].min()))

        return self._similarity_estimate(share)

    def similarity_stability(self) -> Estimate:
        """The mean rank correlation between two seeds' similarities."""
        return self._similarity_estimate(
            lambda by_seed: squareform(np.corrcoef(rankdata(by_seed, axis=1)), checks=False).mean()
        )
