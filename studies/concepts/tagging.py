"""The tagger, as `locative concepts fit` makes it by default, and its peers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from locative.concepts.baselines import Answer
from locative.concepts.corpus import PhotoCorpus
from locative.concepts.tagger import ConceptTagger
from locative.datasets.images import encode_images, encode_names
from studies.concepts import experiments, measures

BINS = [0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1]


@cache
def encoded(corpus: PhotoCorpus) -> tuple[np.ndarray, np.ndarray]:
    """The encoder's vectors for a corpus's names, and its rows for the images."""
    names = encode_names(corpus.ontology.names)
    return names, encode_images(list(corpus.table["image"]), names)[0]


def encode_pixels(photographs: Sequence[np.ndarray], names: np.ndarray) -> np.ndarray:
    """`encode_images`, for photographs that are arrays."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.png") for number in range(len(photographs))]
        for pixels, path in zip(photographs, paths, strict=True):
            Image.fromarray(pixels).save(path)
        return encode_images(paths, names)[0]


@cache
def trained(corpus: PhotoCorpus, count: int) -> ConceptTagger:
    """A tagger that has read the text of `count` images: the training ones, then the tuning."""
    (names, X), order = encoded(corpus), np.random.default_rng(0).permutation
    rows = np.concatenate([order(np.flatnonzero(corpus.rows(s))) for s in ("train", "tune")])
    return ConceptTagger(corpus.ontology, names).fit(
        X[rows[:count]], corpus.table.iloc[rows[:count]]
    )


def answers(corpus: PhotoCorpus) -> dict[str, Answer]:
    """The test images' concepts, by the tagger and by each thing that it should be set beside."""
    (names, X), train, test = encoded(corpus), corpus.rows("train"), corpus.rows("test")
    prompts = encode_names([f"a photo of a {name}." for name in corpus.scored])
    match = pd.DataFrame(X[test, : names.shape[1]] @ prompts.T, columns=corpus.scored)
    tagger, ceiling = trained(corpus, train.sum()), ConceptTagger(corpus.ontology, names)
    labels = corpus.labels[train]
    ceiling.fit_mentions(X[train], labels.to_numpy()).tune_held_out(
        X[train], corpus.table[train], labels
    )
    return experiments.without_pixels(corpus) | {
        "best-name": (match.eq(match.max(axis=1), axis=0), match),
        "run3": experiments.answer(corpus, experiments.FULL),
        "tagger-600": trained(corpus, 600).annotate(X[test]),
        "tagger": tagger.annotate(X[test]),
        "tagger-text": tagger.annotate(X[test], corpus.table[test]),
        "ceiling": ceiling.annotate(X[test]),
    }


def results(corpus: PhotoCorpus) -> pd.DataFrame:
    """Each measure for each of the `answers`."""
    return measures.table(corpus.truth("test"), answers(corpus))


def reliability(corpus: PhotoCorpus, counts: list[int]) -> pd.DataFrame:
    """For each training size and band of scores: the mean score, and the share that is true."""
    X, truth, frames = encoded(corpus)[1][corpus.rows("test")], corpus.truth("test"), {}
    for count in counts:
        scores = trained(corpus, count).predict_proba(X)[corpus.scored].to_numpy().ravel()
        cells = pd.DataFrame({"score": scores, "true": truth.to_numpy().ravel()})
        bands = cells.groupby(np.digitize(scores, BINS[1:-1]))
        frames[count] = bands.mean().assign(cases=bands.size())
    found = pd.concat(frames, names=["images", None]).reset_index("images")
    return found.assign(corpus=corpus.title).reset_index(drop=True)


def calibration_gaps(bands: pd.DataFrame) -> pd.DataFrame:
    """How far the `reliability` lines lie from the truth. The lowest band would flatter them."""
    kept = bands[bands["score"] >= BINS[1]]
    off = kept.assign(off=(kept["score"] - kept["true"]).abs() * kept["cases"])
    sums = off.groupby(["corpus", "images"])[["off", "cases"]].sum()
    gaps = pd.DataFrame({"Scores": sums["cases"], "Gap": sums["off"] / sums["cases"]})
    return gaps.rename_axis(["Corpus", "Training images"])
