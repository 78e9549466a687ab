"""The tagger, as `locative concepts fit` makes it by default, and its peers."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from locative.concepts import baselines
from locative.concepts.ontology import Concept, Ontology
from locative.concepts.tagger import ConceptTagger
from locative.datasets.images import encode_images, encode_names
from locative.datasets.photo_corpora import PhotoCorpus
from studies.concepts import experiments, measures

EDGES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9]  # between the bands of scores


@cache
def encoded(corpus: PhotoCorpus) -> tuple[np.ndarray, np.ndarray]:
    """The encoder's vectors for a corpus's names, and its rows for the images."""
    names = encode_names(corpus.ontology.names)
    return names, encode_images(list(corpus.table["image"]), names)[0]


@cache
def trained(corpus: PhotoCorpus, count: int | None = None) -> ConceptTagger:
    """A tagger that has read the text of `count` of the training images, or of all."""
    (names, X), train = encoded(corpus), np.flatnonzero(corpus.rows("train"))
    rows = np.random.default_rng(0).permutation(train)[:count]
    return ConceptTagger(corpus.ontology, names).fit(X[rows], corpus.table.iloc[rows])


def results(corpus: PhotoCorpus) -> pd.DataFrame:
    """Each measure on the test images, for the tagger and for each of its peers."""
    X, scored = encoded(corpus)[1][corpus.rows("test")], corpus.scored
    prompts = encode_names([*map(baselines.PROMPT.format, scored)])
    edges = [edge for edge in corpus.ontology.edges if {edge.child, edge.parent} <= {*scored}]
    answers = experiments.without_pixels(corpus) | {
        "best-name": baselines.best_name(X, prompts, Ontology([*map(Concept, scored)], edges)),
        **{run: experiments.answer(corpus, experiments.RUNS[run]) for run in ("run1", "run3")},
        "tagger-600": trained(corpus, 600).annotate(X),
        "tagger": trained(corpus).annotate(X),
        "tagger-text": trained(corpus).annotate(X, corpus.table[corpus.rows("test")]),
    }
    return measures.table(corpus.truth("test"), answers)


def scores(corpus: PhotoCorpus, count: int | None = None) -> pd.DataFrame:
    """For each test image and concept: its score, the concept's rate in training, and the truth."""
    found = trained(corpus, count).predict_proba(encoded(corpus)[1][corpus.rows("test")])
    columns = {"score": found[corpus.scored], "true": corpus.truth("test")}
    cells = pd.DataFrame({name: values.to_numpy().ravel() for name, values in columns.items()})
    return cells.assign(rate=np.tile(corpus.truth("train").mean(), len(found)))


def reliability(cells: pd.DataFrame) -> pd.DataFrame:
    """For each band of `scores`: the mean score, and the share that is true."""
    return cells.groupby(np.digitize(cells["score"], EDGES))[["score", "true"]].mean()


def losses(cells: pd.DataFrame) -> dict[str, float]:
    """The log loss of the `scores`, and of giving each concept its rate in the training labels."""
    return {name: log_loss(cells["true"], cells[name]) for name in ("score", "rate")}
