"""What a model said of some pairs, and the ways to cut its scores into sets of words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.fitted.predictor import Answers, Predictor
from locative.metrics import ratio, top_k
from locative.relations.corpus import label_matrix
from locative.relations.equations import select
from locative.relations.names import Vectors


class Split(NamedTuple):
    """The pairs that a model is fitted on, and those that it then answers."""

    train: pd.DataFrame
    test: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Fit:
    """One fitted model's answers. Each matrix has a row a pair, and a column for each label."""

    labels: list[str]
    scores: np.ndarray
    #: The share of its training pairs that have each label.
    prior: np.ndarray
    #: The words that are scored as its answer.
    sets: np.ndarray
    #: All the words that it gives, if `sets` holds only the natural ones.
    every: np.ndarray | None = None
    #: The column of its first word, if that need not be the one that scores highest.
    first: np.ndarray | None = None
    #: The meaning of each word, if it knows which mean the same.
    meanings: Mapping[str, str] = field(default_factory=dict)
    #: What a table shows of how it was run.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: What the caller asked to keep of the fitted estimator.
    kept: Any = None
    #: The cut that did best on validation rows, if its owner fixed none.
    chosen: "Cut | None" = None

    @classmethod
    def of(
        cls, model: Predictor, pairs: pd.DataFrame, vectors: Vectors, exhaustive: bool, **how: Any
    ) -> Self:
        """Incomplete labels would punish a model that gives every true word, so it gives fewer."""
        unknown = {name: vectors[name] for name in model.unknown_names(pairs) if name in vectors}
        answers = model.answers(pairs, unknown, **how)
        natural = model.gives_truth and not exhaustive
        return cls(
            model.labels,
            answers.scores,
            model.prior,
            _given(answers._replace(sizes=answers.few) if natural else answers),
            every=_given(answers),
            first=answers.order[:, 0],
            meanings=model.scorer.meanings,
            settings={"Cut": "natural" if natural else "own", **model.scorer.settings},
        )

    @classmethod
    def of_words(cls, said: Sequence[Sequence[str]], **facts: Any) -> Self:
        """Answers that are only words, the best first. A word scores 1, 1/2, 1/3… by its place."""
        labels = sorted(set().union(*said)) or [""]
        places = range(max([1, *map(len, said)]))
        scores = sum(label_matrix((s[n : n + 1] for s in said), labels) / (n + 1) for n in places)
        return cls(labels, np.asarray(scores), np.ones(len(labels)), np.greater(scores, 0), **facts)

    def matrix(self, kind: str) -> np.ndarray:
        """Its `scores`, its `sets`, `every` word that it gives, or its `first` alone."""
        if kind == "first":
            first = (self.sets * self.scores).argmax(axis=1) if self.first is None else self.first
            return self.sets & (np.arange(len(self.labels)) == first[:, None])
        return self.sets if (found := getattr(self, kind)) is None else found

    def cut(self, cut: "Cut | None") -> "Fit":
        """The same scores under a cut; by default, under the `chosen` one."""
        if cut or not self.chosen:
            return cut.apply(self) if cut else self
        shown = {name: value for name, value in self.settings.items() if name != "t"}
        return replace(self.chosen.apply(self), settings=shown | {"Cut": "validation"})


def regrouped(matrix: np.ndarray, names: list[str], labels: list[str]) -> np.ndarray:
    """Move the columns `names` to their places among `labels`. Of two in one, the higher stays."""
    if names == labels:
        return matrix
    result = np.zeros((len(matrix), len(labels)), matrix.dtype)
    for name, column in zip(names, matrix.T, strict=True):
        if name in labels:
            np.maximum(place := result[:, labels.index(name)], column, out=place)
    return result


def _given(answers: Answers) -> np.ndarray:
    sets = np.zeros(answers.scores.shape, dtype=bool)
    sets[answers.given()] = True
    return sets


@dataclass(frozen=True)
class Cut:
    """How a model's scores become sets, as in `compare(corpus, {"forest": (forest, Cut(top=4))})`.

    Give one of `threshold`, `top`, `words` and `chance`. `Cut()` keeps the model's own `predict`.

    Parameters
    ----------
    threshold
        The paper's t: the share of the pair's highest score that a word needs.
    balance
        First divide each score by its word's training frequency to this power. For the paper's
        model as printed, 1 gives the balanced reading of equation 2.
    top
        So many words for every pair.
    words
        So many words per pair on average: each pair's best, and then the highest scores overall.
    chance
        Each pair's best word, and any other that scores at least this.
    """

    threshold: float | None = None
    balance: float = 0.0
    top: int | None = None
    words: float | None = None
    chance: float | None = None

    def __post_init__(self) -> None:
        shares = [n for n in (self.threshold, self.chance) if n is not None]
        sizes = [n for n in (self.top, self.words) if n is not None]
        if not bool(self.balance) <= len(shares + sizes) <= 1:
            raise InputError("A Cut takes one of threshold, top, words and chance.")
        if not all(0 <= n <= 1 for n in [*shares, self.balance]) or any(n <= 0 for n in sizes):
            raise InputError(f"In {self}, shares must be from 0 to 1, and sizes more than 0.")

    def apply(self, fit: Fit) -> Fit:
        """The same scores, with the sets that this cut makes of them."""
        if self == Cut():
            return fit
        weights = ratio(fit.scores, fit.prior**self.balance)
        relative = ratio(weights, weights.max(axis=1, keepdims=True))
        scores = relative * fit.scores.max(axis=1, keepdims=True) if self.balance else fit.scores
        shown = {name: value for name, value in fit.settings.items() if name != "t"}
        if self.threshold is not None:
            sets, name, shown["t"] = select(relative, self.threshold), "fixed", self.threshold
        elif self.top:
            sets, name = top_k(relative, self.top), f"top {self.top}"
        elif self.words:
            sets, name = _highest(scores, self.words), f"{self.words:.3g} words"
        else:
            sets = top_k(relative, 1) | select(scores, self.chance or 0)
            name = f"chance {self.chance:g}"
        first, shown["Cut"] = relative.argmax(axis=1), name
        return replace(fit, sets=sets > 0, every=None, first=first, settings=shown)


def _highest(scores: np.ndarray, words: float) -> np.ndarray:
    """Every row's best is taken before any row's second, and earlier rows win the other ties."""
    chosen = np.zeros(scores.size, dtype=bool)
    order = np.lexsort((-scores.ravel(), -top_k(scores, 1).ravel()))
    chosen[order[: round(words * len(scores))]] = True
    return chosen.reshape(scores.shape)
