"""Our evidence on each of the paper's claims, with intervals that cover images and seeds."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import combinations, product
from typing import Any

import numpy as np

from locative.errors import NotSupported
from locative.fitted.measures import Measure, measures
from locative.metrics import label_cardinality, macro_recall, micro_recall, top_k
from locative.relations.corpus import ROLES
from locative.verdicts import Estimate, bootstrap
from studies.relations import likeness, published
from studies.relations.experiments import Study, paper_t
from studies.relations.forest import forest_scores
from studies.relations.search import at_set_size
from studies.relations.synonyms import OPPOSITES

TUNED_SEEDS = 3  # The tuned forest is slow to fit.
TOP = 4
#: The fewest labels with which a preposition is judged by itself.
COMMON = 20
FOREST_GRID = [
    {"n_estimators": 30, "min_samples_leaf": leaf, "class_weight": weight}
    for leaf, weight in product((5, 25), (None, "balanced"))
]


def weakest(estimates: Iterable[Estimate]) -> Estimate:
    """The least of several leads. Its interval is above a bar only if each of theirs is."""
    return Estimate(*np.min([(e.value, e.low, e.high, e.df) for e in estimates], axis=0).tolist())


def change(new: Measure, old: Measure) -> Estimate:
    """By what share one figure exceeds another."""
    return bootstrap(lambda w: new.by_seed(w) / old.by_seed(w) - 1, range(len(old.totals)))


def share_won(ours: Measure, theirs: Measure) -> Estimate:
    """The share of the columns in which we lead."""
    gained = ours.hits - theirs.hits
    return bootstrap(lambda w: (w @ gained > 0).mean(axis=1), range(len(ours.totals)))


class Evidence:
    """Measurements of one study. Each raises `NotSupported` if the corpus cannot give it.

    A `weight` scales the word vectors' columns after they are standardised. The paper's is 1.
    """

    def __init__(self, study: Study) -> None:
        self.study, self.corpus = study, study.corpus
        self.Y = self.corpus.Y[self.corpus.test]
        self._refits = cache(partial(study.refits, n=study.protocol.verdict_seeds))
        self._forests = cache(partial(study.forests, study.protocol.verdict_seeds))
        self._tuned_forests = cache(self._tune_forest)
        self.at_set_size = cache(self._at_set_size)
        # Among equal scores, the commoner preposition goes first.
        self._nudge = 1e-9 * self.corpus.Y[self.corpus.development].mean(axis=0)

    def _images(self, rows: np.ndarray) -> list[str]:
        images = self.corpus.pairs["image"][rows]
        if images.nunique() < 10:
            raise NotSupported(f"{images.nunique()} images are too few for an interval")
        return images.tolist()

    def _measure(self, name: str, answers: np.ndarray, columns: Any = slice(None)) -> Measure:
        Y, images = self.Y[:, columns], self._images(self.corpus.test)
        if not Y.size:
            raise NotSupported(f"none of these prepositions has {COMMON} test labels")
        return measures(Y, answers[..., columns], images)[name]

    def _lead(
        self, name: str, ours: np.ndarray, theirs: np.ndarray, columns: Any = slice(None)
    ) -> Estimate:
        first, second = (self._measure(name, answers, columns) for answers in (ours, theirs))
        return first.estimate(minus=second)

    def columns(self, names: Iterable[str], *, development: bool = False) -> dict[str, int]:
        """The column of each of the paper's `names` that is common in this corpus."""
        rows = self.corpus.development if development else self.corpus.test
        counts = self.corpus.Y[rows].sum(axis=0)
        common = {
            published.SYNONYMS.get(label, label): column
            for column, label in enumerate(self.corpus.labels)
            if counts[column] >= COMMON
        }
        return {name: common[name] for name in names if name in common}

    def _at_set_size(self, features: str, reading: str, weight: float) -> np.ndarray:
        """Each seed's test answers, with t set to give the development rows' set size."""
        if "DF" in features.split("+") and not self.corpus.has_depth:
            raise NotSupported("it has no measured depth")
        stood_in = self.corpus.pairs[list(ROLES)].isin(self.corpus.stand_ins).any(axis=1).mean()
        if "GloVe" in features.split("+") and stood_in > 0.2:
            raise NotSupported(f"{stood_in:.0%} of its pairs have a class with no GloVe vector")
        fits = self._refits(features, weight=weight)
        scores, size = (fit.scores(reading) + self._nudge for fit in fits), self.study.set_size
        return np.array([at_set_size(each, size) for each in scores], dtype=bool)

    def _at_t(self, features: str, reading: str, t: float, k: int | None = None) -> np.ndarray:
        return np.array([fit.predict(reading, t) for fit in self._refits(features, k=k)], bool)

    def _full_model(self, reading: str, k: int | None = None) -> np.ndarray:
        return self._at_t(self.study.full, reading, paper_t(self.study.full), k)

    def _top(self, scores: Iterable[np.ndarray], k: int) -> np.ndarray:
        return np.array([top_k(each + self._nudge, k) for each in scores], dtype=bool)

    def accuracy_lead(
        self, features: str, rivals: Iterable[str], reading: str, weight: float = 1
    ) -> Estimate:
        """Test accuracy minus that of the best rival feature set, at equal set sizes."""
        ours = self.at_set_size(features, reading, weight)
        others = (self.at_set_size(rival, reading, weight) for rival in rivals)
        return weakest(self._lead("accuracy", ours, theirs) for theirs in others)

    def weighting_gain(self, reading: str) -> Estimate:
        """Test accuracy with language turned down, minus that with the paper's scaling."""
        weights = self.study.language_weight, 1
        answers = (self.at_set_size(self.study.both, reading, weight) for weight in weights)
        return self._lead("accuracy", *answers)

    def threshold_gain(self, reading: str) -> Estimate:
        """What accuracy gains from the lower t that the paper uses with depth, but no depth."""
        thresholds = published.T_WITH_DEPTH, published.T
        answers = (self._at_t(self.study.both, reading, t) for t in thresholds)
        return self._lead("accuracy", *answers)

    def size_change(self, reading: str) -> Estimate:
        """The relative change in the set size when k is doubled."""
        k = self.study.protocol.k
        return change(
            *(self._measure("set_size", self._full_model(reading, n)) for n in (2 * k, None))
        )

    def _recall_leads(self, ours: np.ndarray, theirs: np.ndarray, names: Iterable[str]) -> Estimate:
        each = [[column] for column in self.columns(names).values()] or [[]]
        return weakest(self._lead("micro_recall", ours, theirs, column) for column in each)

    def preposition_lead(
        self, names: Iterable[str], features: str, rival: str, reading: str, weight: float = 1
    ) -> Estimate:
        """The least lead in recall over a rival feature set among `names`, at equal set sizes."""
        ours, theirs = (self.at_set_size(f, reading, weight) for f in (features, rival))
        return self._recall_leads(ours, theirs, names)

    def lead_over_forest(self, reading: str, average: str, least: int = 1) -> Estimate:
        """The model's `"macro"` or `"micro"` recall at the paper's t, minus the forest's top 4's.

        It is taken over the prepositions with at `least` so many test labels.
        """
        ours, theirs = self._full_model(reading), self._forest_top(TOP)
        return self._lead(f"{average}_recall", ours, theirs, self.Y.sum(axis=0) >= least)

    def wins_over_forest(self, reading: str) -> Estimate:
        """The share of common prepositions that the model recalls better than the top 1."""
        sides, common = (self._full_model(reading), self._forest_top(1)), self.Y.sum(0) >= COMMON
        return share_won(*(self._measure("macro_recall", side, common) for side in sides))

    def equal_lead_over_forest(self, reading: str, average: str, *, tuned: bool) -> Estimate:
        """The recall of the model's top 4, minus that of the paper's forest or a `tuned` one."""
        theirs = self._forest_top(TOP, average if tuned else None)
        fits = self._refits(self.study.full)[: len(theirs)]
        ours = self._top((fit.scores(reading) for fit in fits), TOP)
        return self._lead(f"{average}_recall", ours, theirs)

    def forest_lead_on(self, names: Iterable[str], reading: str) -> Estimate:
        """The least lead in recall of the forest's best guess over the model, among `names`."""
        return self._recall_leads(self._forest_top(1), self._full_model(reading), names)

    def forest_accuracy_lead(self, reading: str) -> Estimate:
        """Equation 7's accuracy of the forest's best guess, minus the model's at the paper's t."""
        answers = self._forest_top(1), self._full_model(reading)
        return self._lead("accuracy", *answers)

    def forest_accuracy(self) -> Estimate:
        """The share of the test labels that are the forest's best guess."""
        ours, theirs = label_cardinality(self.Y), published.SCALE["Prepositions per pair"]
        if abs(ours - theirs) > 0.25:
            raise NotSupported(
                f"it has {ours:.1f} prepositions per pair and the paper {theirs:.1f}, which "
                "changes what one guess can score"
            )
        return self._measure("micro_recall", self._forest_top(1)).estimate()

    def _forest_top(self, top: int, tuned_for: str | None = None) -> np.ndarray:
        if self.Y.shape[1] <= top:
            raise NotSupported(f"the top {top} is every preposition that it has")
        return self._top(self._tuned_forests(tuned_for) if tuned_for else self._forests(), top)

    def _tune_forest(self, average: str) -> list[np.ndarray]:
        study, Y = self.study, self.corpus.Y[self.corpus.validation]
        tasks = [settings | {"seed": study.protocol.first_seed} for settings in FOREST_GRID]
        trials = study.run(forest_scores, study.full, tasks, final=False)
        recall = macro_recall if average == "macro" else micro_recall
        best = tasks[np.argmax([recall(Y, top_k(scores, TOP)) for scores in trials])]
        refits = [best | {"seed": seed} for seed in study.protocol.seeds[:TUNED_SEEDS]]
        return study.run(forest_scores, study.full, refits, final=True)

    def _clusters(self, features: str, weight: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """The development rows' labels, and their clusters under each seed."""
        if len(self.corpus.labels) < 6:
            raise NotSupported("it has too few prepositions to rank their similarities")
        clusters = np.array([fit.fitted for fit in self._refits(features, weight=weight)])
        return self.corpus.Y[self.corpus.development], clusters

    def synonymy(self, names: Sequence[str], features: str, weight: float = 1) -> Estimate:
        """The least lead in similarity of any two `names` over opposites, and most others."""
        named = self.columns(names, development=True)
        if absent := [name for name in names if name not in named]:
            raise NotSupported(f"it has under {COMMON} labels of “{absent[0]}”")
        found = (tuple(self.columns(words, development=True).values()) for words in OPPOSITES)
        controls = [couple for couple in found if len(couple) == 2]
        if not controls:
            raise NotSupported("it has no two opposites to compare them with")
        Y, clusters = self._clusters(features, weight)
        leads = [likeness.lead_over_most(Y, clusters, list(named.values()))] + [
            likeness.lead_over_control(Y, clusters, couple, control)
            for couple, control in product(combinations(named.values(), 2), controls)
        ]
        return weakest(bootstrap(lead, self._images(self.corpus.development)) for lead in leads)

    def seed_agreement(self) -> Estimate:
        """The rank correlation between two seeds' similarities."""
        statistic = likeness.seed_agreement(*self._clusters(self.study.full))
        return bootstrap(statistic, self._images(self.corpus.development))
