"""The paper's experiments on one corpus, as tidy frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import NotSupported
from locative.metrics import accuracy, evaluate, label_cardinality, label_recall, top_k
from locative.relations.corpus import LANGUAGE_SETS, Corpus
from locative.relations.equations import READINGS
from locative.relations.paper import make_features
from locative.sweep import sweep
from studies.relations import published
from studies.relations.forest import forest_scores
from studies.relations.protocol import Protocol
from studies.relations.search import Fit, at_set_size, choose, fit_once, score_thresholds

SETTING = ["features", "likelihood", "k", "t"]
#: What the word vectors' columns are multiplied by, after standardising. The first is the paper's.
WEIGHTS = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16)


def paper_t(features: str) -> float:
    """The paper's threshold for a feature set, which is lower if it has depth."""
    return published.T_WITH_DEPTH if "DF" in features.split("+") else published.T


class Study:
    """A corpus under a protocol. Each fit is made when first needed, and then kept.

    With `final=False`, models are fitted on the training rows and scored on the validation
    rows. With `final=True`, they are fitted on both and scored on the test rows.
    """

    def __init__(self, corpus: Corpus, protocol: Protocol | None = None) -> None:
        self.protocol = protocol or Protocol.named()
        self.corpus = self.protocol.narrow(corpus)
        #: Language and geometry, then with depth too. With no boxes, both are all that there is.
        self.both = published.BOTH if corpus.has_boxes else corpus.full_set
        self.full = published.FULL_SET if corpus.has_boxes else corpus.full_set
        #: The fullest set with nothing estimated in it.
        self.measured = self.full if corpus.has_depth else self.both
        self._matrices = cache(self._make_matrices)
        self._grids: dict[str, pd.DataFrame] = {}

    @property
    def set_size(self) -> float:
        """The development rows' prepositions per pair, which t aims to match."""
        return label_cardinality(self.corpus.Y[self.corpus.development])

    @property
    def encodings(self) -> list[str]:
        """The language feature sets that this corpus supports."""
        has_word2vec = not isinstance(self.corpus.word2vec, str)
        return [name for name in LANGUAGE_SETS if has_word2vec or name != "W2V"]

    @property
    def ks(self) -> list[int]:
        """The grid's values of k for which there are enough training rows."""
        self._require_rows(self.protocol.ks[0], final=False)
        return [k for k in self.protocol.ks if k <= self.corpus.train.sum()]

    def rows(self, final: bool) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the rows to fit and the rows to score."""
        c = self.corpus
        return (c.development, c.test) if final else (c.train, c.validation)

    def _require_rows(self, k: int, final: bool) -> None:
        if k > (n_rows := self.rows(final)[0].sum()):
            raise NotSupported(f"{n_rows} pairs to fit are too few for {k} clusters")

    def _make_matrices(self, features: str, final: bool, weight: float) -> dict[str, np.ndarray]:
        (fitted, held_out), pairs = self.rows(final), self.corpus.pairs
        pipeline = make_features(features, self.corpus).fit(pairs[fitted])
        scale = [weight if n.startswith("GloVe__") else 1 for n in pipeline.get_feature_names_out()]
        X, X_held_out = (pipeline.transform(pairs[rows]) * scale for rows in (fitted, held_out))
        return {"X": X, "Y": self.corpus.Y[fitted], "X_held_out": X_held_out}

    def run(
        self,
        function: Callable[..., Any],
        features: str,
        tasks: Sequence[Mapping],
        final: bool,
        weight: float = 1,
    ) -> list[Any]:
        """Sweep `function(X, Y, X_held_out, **task)` over the tasks."""
        label = f"{features}, {'final fits' if final else 'search'}"
        return sweep(function, tasks, shared=self._matrices(features, final, weight), label=label)

    def search_fits(self, features: str) -> dict[int, Fit]:
        """One fit on the training rows for each k of the grid."""
        task = {"n_init": self.protocol.n_init, "seed": self.protocol.first_seed}
        tasks = [task | {"k": k} for k in self.ks]
        return dict(zip(self.ks, self.run(fit_once, features, tasks, final=False), strict=True))

    def grid(self, *feature_sets: str) -> pd.DataFrame:
        """Validation scores for each feature set, k, t and reading."""
        Y = self.corpus.Y[self.corpus.validation]
        for features in set(feature_sets) - self._grids.keys():
            self._grids[features] = pd.concat(
                score_thresholds(fit, Y, self.protocol.ts).assign(
                    features=features, k=k, clusters=len(fit.counts)
                )
                for k, fit in self.search_fits(features).items()
            )
        return pd.concat((self._grids[features] for features in feature_sets), ignore_index=True)

    def paper_settings(self) -> pd.DataFrame:
        """The paper's k and t for each feature set, under each reading."""
        k, sets = self.protocol.k, self.corpus.feature_sets
        rows = [(f, reading, k, paper_t(f)) for f in sets for reading in READINGS]
        return pd.DataFrame(rows, columns=SETTING)

    def depth_settings(self) -> pd.DataFrame:
        """Table 4's last step taken in two: first the lower t, and then depth."""
        lower = published.T_WITH_DEPTH
        steps = (published.BOTH, published.T), (published.BOTH, lower), (published.FULL_SET, lower)
        rows = [(f, reading, self.protocol.k, t) for f, t in steps for reading in READINGS]
        return pd.DataFrame(rows, columns=SETTING)

    def selected_settings(self) -> pd.DataFrame:
        """The k and t that the validation rows select."""
        chosen = (
            choose(self.grid(features), self.set_size) for features in self.corpus.feature_sets
        )
        return pd.concat(chosen, ignore_index=True)[SETTING]

    def validation_scores(self, settings: pd.DataFrame) -> pd.DataFrame:
        """The grid's rows at these settings."""
        self._require_rows(settings["k"].max(), final=False)
        return settings.merge(self.grid(*settings["features"].unique()), on=SETTING)

    def refits(
        self,
        features: str,
        k: int | None = None,
        n: int | None = None,
        n_init: int | None = None,
        weight: float = 1,
    ) -> list[Fit]:
        """The first `n` final fits; by default, as many as the protocol has."""
        task = {"k": int(k or self.protocol.k), "n_init": n_init or self.protocol.n_init}
        self._require_rows(task["k"], final=True)
        tasks = [task | {"seed": seed} for seed in self.protocol.seeds[:n]]
        return self.run(fit_once, features, tasks, final=True, weight=weight)

    def forests(self, n: int | None = None) -> list[np.ndarray]:
        """The test scores of the paper's forest on the full feature set, for each seed."""
        tasks = [{"seed": seed} for seed in self.protocol.seeds[:n]]
        return self.run(forest_scores, self.full, tasks, final=True)

    def _predictions(
        self, settings: pd.DataFrame, **options: Any
    ) -> Iterable[tuple[dict[str, Any], np.ndarray]]:
        for (features, k), group in settings.groupby(["features", "k"], sort=False):
            for seed, fit in enumerate(self.refits(features, k, **options)):
                for setting in group.to_dict("records"):
                    predicted = fit.predict(setting["likelihood"], setting["t"])
                    facts = {"seed": seed, "inertia": fit.inertia, "clusters": len(fit.counts)}
                    yield setting | facts, predicted

    def test_scores(self, settings: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Test scores for each setting and refit. `options` are those of `refits`."""
        Y = self.corpus.Y[self.corpus.test]
        return pd.DataFrame(
            row | evaluate(Y, p) for row, p in self._predictions(settings, **options)
        )

    def test_recalls(self, settings: pd.DataFrame) -> pd.DataFrame:
        """Each preposition's test recall for each setting and refit."""
        return self._recalls(self._predictions(settings))

    def forest_recalls(self) -> pd.DataFrame:
        """Each preposition's test recall among the forest's `top` 1 to 4, for each refit."""
        return self._recalls(
            ({"top": top, "seed": seed}, top_k(scores, top))
            for seed, scores in enumerate(self.forests())
            for top in (1, 2, 3, 4)
        )

    def _recalls(self, predictions: Iterable[tuple[dict[str, Any], np.ndarray]]) -> pd.DataFrame:
        Y, labels = self.corpus.Y[self.corpus.test], self.corpus.labels
        return pd.DataFrame(
            row | {"preposition": label, "support": support, "recall": recall}
            for row, predicted in predictions
            for label, support, recall in zip(
                labels, Y.sum(axis=0), label_recall(Y, predicted), strict=True
            )
        )

    def restart_scores(self) -> pd.DataFrame:
        """Test scores at the paper's settings with 1, 10, 100, … restarts, up to the protocol's."""
        most = self.protocol.n_init
        return pd.concat(
            self.test_scores(self.paper_settings(), n_init=n_init).assign(restarts=n_init)
            for n_init in [*(n for n in (1, 10, 100) if n < most), most]
        )

    def weight_scores(self, features: str) -> pd.DataFrame:
        """Validation accuracy at the corpus's set size, for each weight, reading and of 3 seeds."""
        if features == "GloVe":
            raise NotSupported("it has no features but language")
        k, Y = self.protocol.k, self.corpus.Y[self.corpus.validation]
        self._require_rows(k, final=False)
        tasks = [{"k": k, "n_init": 1, "seed": seed} for seed in self.protocol.seeds[:3]]
        return pd.DataFrame(
            {"features": features, "weight": weight, "likelihood": reading}
            | {"accuracy": accuracy(Y, at_set_size(fit.scores(reading), self.set_size))}
            for weight in WEIGHTS
            for fit in self.run(fit_once, features, tasks, final=False, weight=weight)
            for reading in READINGS
        )

    @cached_property
    def language_weight(self) -> float:
        """The best weight below 1 on the validation rows, under equation 2 as printed."""
        scores = self.weight_scores(self.both).query(
            "weight < 1 and likelihood == 'within_cluster'"
        )
        return float(scores.groupby("weight")["accuracy"].mean().idxmax())

    def split_scores(self, n: int = 5) -> pd.DataFrame:
        """Test scores at the paper's settings when pairs, or whole images, are held out."""
        settings = self.paper_settings().query("features == @self.both")
        return pd.concat(
            Study(self.corpus.resplit(by), self.protocol)
            .test_scores(settings, n=n)
            .assign(split=by)
            for by in ("pair", "image")
        )
