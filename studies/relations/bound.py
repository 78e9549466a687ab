"""Which equation 2 gave the paper's Table 5: a bound on the printed one, and two predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from locative import compare
from locative.errors import NotSupported
from locative.metrics import ratio
from locative.relations.corpus import Corpus
from studies.relations.audit import TEST_PAIRS
from studies.relations.experiments import BALANCED, PRINTED, READINGS, Study, paper_cut
from studies.relations.published import BOTH, FULL_SET, TABLE_1, TABLE_4, TABLE_5

#: A reading reproduces Table 5 if its recalls differ from the table's by less than this on average.
CLOSE = 0.1


def miss_ratios(labels: ArrayLike, found: ArrayLike) -> np.ndarray:
    """Each preposition's missed labels, over the found labels of all the others."""
    labels, found = np.asarray(labels, dtype=float), np.asarray(found, dtype=float)
    return ratio(labels - found, found.sum(axis=-1, keepdims=True) - found)


def largest_error(missed: float, found: float, t: float) -> float:
    """The largest standard error that `missed - t * found` can have on the paper's test pairs.

    It is largest if no pair adds to both terms, and the found labels fill the largest sets.
    """
    sizes = np.repeat(TABLE_1.index, np.ceil(TABLE_1 / 5).astype(int))[::-1].to_numpy()
    filled = np.clip(found - (sizes.cumsum() - sizes), 0, sizes)
    return float(np.sqrt(missed + t**2 * (filled**2).sum()))


def paper_bound(word: str = "near") -> pd.DataFrame:
    """The bound for one preposition, from each of Table 5's columns for the clustering model."""
    rows, labels, is_word = {}, TABLE_5["test"], TABLE_5.index == word
    for features, t in TABLE_4["t"].items():
        found = labels * TABLE_5[features]
        missed, others = (labels - found)[word], found.drop(word).sum()
        kindest = miss_ratios(labels, labels * np.minimum(TABLE_5[features] + 0.005, 1))
        rows[features] = {
            "Missed": round(missed),
            "Others found": round(others),
            "Ratio": missed / others,
            "Least after rounding": kindest[is_word].item(),
            "Limit t": t,
            "Standard errors over": (missed - t * others) / largest_error(missed, others, t),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Features")


def without_signal(corpus: Corpus) -> Corpus:
    """The corpus with its label sets dealt to the wrong pairs, so that clusters fit only noise."""
    sets = np.random.default_rng(0).permutation(corpus.pairs["prepositions"].to_numpy())
    pairs = corpus.pairs.assign(prepositions=sets)
    return replace(corpus, title=f"{corpus.title}, labels shuffled", pairs=pairs)


def sampled_ratios(study: Study, draws: int = 1000) -> pd.DataFrame:
    """The largest ratio of any preposition, on held-out samples of the paper's test size.

    The model is GloVe+GF at t = 0.6. Five folds and several seeds supply the held-out answers.
    """
    models = {r: (study.clustering(BOTH), paper_cut(BOTH, r)) for r in READINGS}
    result = compare(study.corpus, models, folds=5, seeds=3)
    rng, Y, ratios = np.random.default_rng(0), result.Y, {}
    drawn = rng.multinomial(round(TEST_PAIRS), np.full(len(Y), 1 / len(Y)), draws).astype(float)
    for reading in READINGS:
        found = drawn @ (Y * result.answers[reading])
        ratios[reading] = miss_ratios(drawn @ Y, found).max(axis=-1).ravel()
    return pd.DataFrame(ratios)


def predictions(recalls: pd.DataFrame) -> pd.DataFrame:
    """Whether each reading's predictions held, given its recall (a column) of each preposition."""
    recalls, paper = recalls.reindex(TABLE_5.index), TABLE_5[FULL_SET]
    if recalls.loc["near"].isna().any() or recalls.count().min() < len(TABLE_5) - 2:
        raise NotSupported("the predictions need the paper’s prepositions")
    near, gap = recalls.loc["near"], recalls.sub(paper, axis=0).abs().mean()
    table = pd.DataFrame({"Recall of “near”": near, "Mean gap from Table 5": gap})
    held = (gap < CLOSE) & ((near - paper["near"]).abs() < 2 * CLOSE)
    table["Prediction"] = held.map({True: "held", False: "failed"})
    return table.loc[[PRINTED, BALANCED]].rename_axis("If the authors ran")
