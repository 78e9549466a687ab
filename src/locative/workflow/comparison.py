"""Any estimators on one corpus, and the paper's Tables 3 to 5 for them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from locative.errors import InputError
from locative.fitted.measures import HEADINGS, PEOPLE, Measure, measures, people
from locative.fitted.model import RelationModel
from locative.fitted.pipeline_scorer import leaves
from locative.io.tables.pairs import as_pairs
from locative.relations.corpus import LABEL_COLUMNS, NONE, Corpus, Groups, fold_numbers
from locative.relations.labeller import ClusterLabeller
from locative.relations.paper import make_features
from locative.relations.votes import votes_for
from locative.sweep import sweep
from locative.verdicts import Estimate

#: The parts of scikit-learn that can take the pairs table itself, text and all.
TABLE_READERS = {"ColumnTransformer", "FunctionTransformer", "OneHotEncoder", "OrdinalEncoder"}
SEARCHES = (GridSearchCV, RandomizedSearchCV)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several models' answers for the same pairs. `compare` makes one."""

    corpus: Corpus
    #: Mask of the corpus's rows that were scored.
    rows: np.ndarray
    #: For each model, a 0/1 matrix for each seed.
    answers: Mapping[Any, Any]
    #: For each model, what `table` shows before its scores.
    settings: Mapping[Any, Mapping[str, Any]] = field(default_factory=dict)
    #: How many folds the rows were scored in, if more than one.
    folds: int | None = None

    @cached_property
    def _models(self) -> dict[Any, dict[str, Measure]]:
        Y, images = self.corpus.Y[self.rows], self.corpus.pairs["image"][self.rows]
        return {name: measures(Y, seeds, images) for name, seeds in self.answers.items()}

    @cached_property
    def _people(self) -> dict[str, dict[str, Measure]]:
        c = self.corpus
        if c.votes is None:
            return {}
        return people(votes_for(c.pairs[self.rows], c.votes, c.groups), c.labels, c.groups)

    def table(self, intervals: bool = True) -> pd.DataFrame:
        """Table 3 or 4: a row for each model, and rows for people if the corpus has annotators.

        Each score has a 95% interval over images and seeds. Without `intervals`, it has its
        standard deviation over seeds, as in the paper. `Clusters` counts those with members.
        """
        scored = self._models | self._people
        rows = [{**self.settings.get(n, {}), **_scores(m, intervals)} for n, m in scored.items()]
        names = [name if isinstance(name, tuple) else (name,) for name in scored]
        levels = max(map(len, names))
        padded = [(*name, *[""] * (levels - len(name))) for name in names]
        table = pd.DataFrame(rows, pd.Index(padded if levels > 1 else list(scored)))
        first = list(dict.fromkeys(key for given in self.settings.values() for key in given))
        table = table[[*first, *table.columns.drop(first)]]
        return self._titled(table if levels > 1 else table.rename_axis("Model"))

    def recalls(self, sd: bool = False) -> pd.DataFrame:
        """Table 5: each preposition's recall, commonest first, with `sd` over seeds if asked.

        With folds, every label is a test label once, and the training labels are one fit's.
        """
        c = self.corpus
        test, training = (c.Y[rows].sum(axis=0) for rows in (self.rows, c.development & ~self.rows))
        if self.folds:
            training = np.rint(test * (1 - 1 / self.folds)).astype(int)
        columns: dict[str, Any] = {}
        if c.originals:
            columns["Own word"] = [c.originals.get(label, label) for label in c.labels]
        columns |= {"Training labels": training, "Test labels": test}
        for name, scored in self._models.items():
            heading = ", ".join(map(str, name)) if isinstance(name, tuple) else str(name)
            by_seed = pd.DataFrame(scored["macro_recall"].by_column())
            columns[heading] = by_seed.mean().to_numpy()
            columns |= {f"{heading} sd": by_seed.std().to_numpy()} if sd else {}
        if self._people:
            columns["People"] = self._people[PEOPLE]["macro_recall"].by_column()[0, : len(c.labels)]
        table = pd.DataFrame(columns, pd.Index(c.labels, name="Preposition"))
        return self._titled(table.sort_values("Test labels", ascending=False, kind="stable"))

    def lead(self, model: Hashable, other: Hashable, measure: str = "accuracy") -> Estimate:
        """One model's score minus another's, with a paired 95% interval.

        `measure` is accuracy, precision, recall, f1, set_size, macro_recall or micro_recall.
        """
        try:
            return self._models[model][measure].estimate(minus=self._models[other][measure])
        except KeyError as error:
            known = ", ".join(map(repr, [*self._models, *HEADINGS, "micro_recall"]))
            raise InputError(f"{error} is not one of the models or measures: {known}.") from None

    def _titled(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs["corpus"] = self.corpus.title
        return table


def _scores(scored: dict[str, Measure], intervals: bool) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, heading in HEADINGS.items():
        by_seed = pd.Series(scored[name].by_seed())
        row[heading] = (
            scored[name].estimate() if intervals and name != "set_size" else by_seed.mean()
        )
        row |= {} if intervals else {f"{heading} sd": by_seed.std()}
    return row


def agreement(pairs: pd.DataFrame, groups: Groups | None = None) -> pd.DataFrame:
    """How well the people in a table's `annotator` column agree, by the models' measures.

    One row scores each person against the words that at least half of the pair's other annotators
    gave: the ceiling for a model. The other scores each person against each other.
    """
    pairs = as_pairs(pairs)
    if "prepositions" not in pairs or not (found := people(pairs, [], groups)):
        raise InputError("Agreement needs an annotator column, and a pair that two people judged.")
    rows = [_scores(scored, intervals=True) for scored in found.values()]
    return pd.DataFrame(rows, pd.Index(list(found), name="Agreement"))


def compare(
    corpus: Corpus,
    models: Mapping[Any, Any],
    *,
    folds: int | None = None,
    validation: bool = False,
    seeds: int = 5,
) -> Comparison:
    """Fit each scikit-learn estimator on a corpus's development rows, and score its test rows.

    Parameters
    ----------
    models
        Estimators by name. One that starts with feature transformers is given the pairs table, and
        any other the standardised `corpus.full_set`. A classifier of one label is fitted once for
        each preposition, and a clusterer takes the place of k-means in the paper's model.
    folds
        Score every pair instead, by dealing whole images into this many folds.
    validation
        Leave the test rows untouched: score the validation rows, or folds of the development rows.
    seeds
        How many times a model is fitted, if it has a `random_state` that is not set.
    """
    if not isinstance(corpus, Corpus) or not isinstance(models, Mapping) or not models or seeds < 1:
        raise InputError("Give a corpus from `load_corpus`, a dict of models, and 1 or more seeds.")
    usable = corpus.development | (not validation)
    if folds is None:
        parts = [corpus.validation if validation else corpus.test]
    else:
        fold = np.full(len(usable), -1)
        fold[usable] = fold_numbers(corpus.pairs["image"][usable], folds)
        parts = [fold == number for number in range(folds)]
    runs = [(n, m) for n in models for m in _seeded(prepared(models[n], corpus), seeds)]
    shared = {
        "pairs": corpus.pairs.drop(columns=LABEL_COLUMNS, errors="ignore"),
        "Y": pd.DataFrame(corpus.Y, columns=corpus.labels),
        "splits": [(usable & ~part, part) for part in parts],
    }
    results = sweep(_answer, [{"model": model} for _, model in runs], shared=shared, label="models")
    rows, answers, settings = np.any(parts, axis=0), {}, {}
    for name in models:
        own = [result for (n, _), result in zip(runs, results, strict=True) if n == name]
        answers[name] = np.array([sets[rows] for sets, _ in own])
        used = pd.DataFrame([fit for _, fits in own for fit in fits])
        settings[name] = {key: _span(values) for key, values in used.items()}
    return Comparison(corpus, rows, answers, settings, folds)


def prepared(model: Any, corpus: Corpus) -> Any:
    """A copy of an estimator that takes the pairs table and a 0/1 matrix."""
    model = clone(model)
    if isinstance(model, RelationModel):
        return model.set_params(vectors=model.vectors or corpus.glove, exhaustive=corpus.exhaustive)
    first = next(leaves(model.estimator if isinstance(model, SEARCHES) else model))
    is_custom = not type(first).__module__.startswith("sklearn.") and hasattr(first, "transform")
    if is_custom or type(first).__name__ in TABLE_READERS:
        return model
    if get_tags(model).estimator_type in ("clusterer", "density_estimator"):
        model = ClusterLabeller(clusterer=model)
    return Pipeline([("features", make_features(corpus.full_set, corpus)), ("model", model)])


def fit_sets(model: Any, pairs: pd.DataFrame, Y: pd.DataFrame) -> Any:
    """Fit a copy on all the labels at once or, if it refuses them, on one at a time."""
    try:
        return clone(model).fit(pairs, Y if isinstance(model, RelationModel) else Y.to_numpy())
    except ValueError as error:
        if isinstance(error, InputError) or not get_tags(model).estimator_type:
            raise
    return OneVsRestClassifier(model).fit(pairs, Y.to_numpy())


def _seeded(model: Any, seeds: int) -> list[Any]:
    unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    return [
        clone(model).set_params(**dict.fromkeys(unset, s)) for s in range(seeds if unset else 1)
    ]


def _answer(
    model: Any, pairs: pd.DataFrame, Y: pd.DataFrame, splits: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, list[dict[str, float]]]:
    """Each scored row's answer, and the settings of each fit."""
    sets, settings = np.zeros(Y.shape, dtype=bool), []
    for fit, score in splits:
        seen = Y[fit].any().to_numpy()
        fitted = fit_sets(model, pairs[fit], Y.loc[fit, seen])
        sets[np.ix_(score, seen)] = _predict(fitted, pairs[score], Y.columns[seen])
        settings.append(_settings(fitted))
    sets[:, Y.columns == NONE] |= ~sets.any(axis=1, keepdims=True)
    return sets, settings


def _predict(model: Any, pairs: pd.DataFrame, labels: pd.Index) -> np.ndarray:
    """Incomplete labels would punish a model that gives every true word, so it gives fewer."""
    if isinstance(model, RelationModel):
        natural = model.predictor_.gives_truth and not model.exhaustive
        rows, columns = model.predictor_.answers(pairs, natural=natural).given()
        sets = np.zeros((len(pairs), len(labels)), dtype=bool)
        sets[rows, labels.get_indexer(model.predictor_.labels)[columns]] = True
        return sets
    given = model.predict(pairs)
    return np.reshape(given.toarray() if issparse(given) else given, (len(pairs), -1)) >= 0.5


def _settings(model: Any) -> dict[str, float]:
    if isinstance(model, ClusterLabeller):
        return {"Clusters": len(model.counts_), "t": model.threshold}
    if isinstance(model, RelationModel):
        return dict(model.predictor_.scorer.settings)
    inner = model[-1] if isinstance(model, Pipeline) else getattr(model, "best_estimator_", None)
    return {} if inner is None else _settings(inner)


def _span(values: pd.Series) -> str:
    return "–".join(dict.fromkeys(f"{end:g}" for end in (values.min(), values.max())))
