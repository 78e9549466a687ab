"""Equation 5 over many fits, and the test of whether some prepositions are alike."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from locative import compare
from locative.errors import NotSupported
from locative.relations.equations import count_labels
from locative.relations.labeller import similarity
from locative.verdicts import Estimate, bootstrap
from studies.relations import published
from studies.relations.evidence import Finding, shuffled
from studies.relations.experiments import Study

#: How many of the commonest prepositions the near-synonyms are compared with.
OTHERS = 8


def _clusters_of(labeller: Any) -> np.ndarray:
    return labeller.clusterer_.labels_


def clusters(study: Study, features: str) -> np.ndarray:
    """The cluster of each development row, for each seed."""
    seeds = study.protocol.seeds[: study.protocol.verdict_seeds]
    models = {features: study.clustering(features)}
    result = compare(study.corpus, models, seeds=seeds, keep=_clusters_of)
    return np.array([fit.kept for (fit,) in result.runs[features].fits])


def mean_similarity(study: Study, features: str) -> pd.DataFrame:
    """Equation 5, averaged over seeds, in an order that puts similar prepositions together."""
    labels, Y = study.corpus.labels, study.corpus.Y[study.corpus.development]
    if len(labels) < 2:
        raise NotSupported("similarity needs at least two prepositions")
    counts = (count_labels(seed, Y, seed.max() + 1) for seed in clusters(study, features))
    matrix = np.mean([similarity(count) for count in counts], axis=0)
    distances = squareform(1 - matrix, checks=False).clip(0)
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    return pd.DataFrame(matrix, index=labels, columns=labels).iloc[order, order]


def lead_in_similarity(Y: np.ndarray, seeds: np.ndarray, named: int, images: Any) -> Estimate:
    """The least similarity among the first `named` columns, minus the other couples' mean.

    Common prepositions overlap more than rare ones merely by filling more clusters. So each seed
    draws as many labels of each preposition as the rarest has.
    """
    rng, n = np.random.default_rng(int(seeds.sum())), Y.sum(axis=0).min()
    draws = [[rng.choice(np.flatnonzero(word), n, replace=False) for word in Y.T] for _ in seeds]
    first, second = np.triu_indices(Y.shape[1], k=1)
    members = np.eye(seeds.max() + 1)

    def lead(drawn: np.ndarray, cluster: np.ndarray, words: list[np.ndarray]) -> np.ndarray:
        counts = np.array([drawn[:, rows] @ members[cluster[rows]] for rows in words])
        shares = counts / counts.sum(axis=2, keepdims=True)
        overlaps = np.minimum(shares[first], shares[second]).sum(axis=2)
        return overlaps[second < named].min(axis=0) - overlaps[second >= named].mean(axis=0)

    def leads(drawn: np.ndarray) -> np.ndarray:
        return np.transpose([lead(drawn, *seed) for seed in zip(seeds, draws, strict=True)])

    return bootstrap(leads, images, resamples=500, batched=True)


def synonymy(study: Study) -> Finding:
    """Whether the paper's near-synonyms are more alike than other common prepositions."""
    corpus, rows = study.corpus, study.corpus.development
    Y = pd.DataFrame(corpus.Y[rows], columns=corpus.labels)
    common = Y.sum().loc[lambda n: n >= 20].sort_values(ascending=False, kind="stable").index
    named = [word for word in published.TRIO if word in common]
    if len(named) < 2 or len(common) < len(named) + 2:
        raise NotSupported("it has too few labels of these words, or of others")
    kept = Y[list(dict.fromkeys([*named, *common[:OTHERS]]))].to_numpy()
    seeds, images = clusters(study, study.full), corpus.pairs["image"][rows]
    ours, control = (
        lead_in_similarity(kept, s, len(named), images) for s in (seeds, shuffled(seeds))
    )
    return Finding(ours, control)
