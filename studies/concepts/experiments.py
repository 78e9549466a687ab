"""The runs of Part II. Each trains, tunes and tests on a corpus's own splits."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from locative.concepts import baselines
from locative.concepts.annotator import PAPER, ConceptAnnotator, Settings
from locative.concepts.baselines import Answer
from locative.concepts.lexicon import Lexicon
from locative.concepts.ontology import Ontology
from locative.concepts.selection import image_weights, top_m, with_predecessors
from locative.concepts.svm import Machine
from locative.concepts.thresholds import Responses
from locative.datasets.photo_corpora import PhotoCorpus
from locative.metrics import mf_samples, ratio
from studies.concepts import measures


@dataclass(frozen=True)
class Run:
    """The settings, and how the run is trained, tuned and tested."""

    settings: Settings
    lengths: tuple[int, ...] = (100, 300, 1000)  # the values of m that tuning chooses among
    expansions: tuple[str, ...] = ()  # and those of `expand`, if it is to choose that too
    concepts: tuple[str, ...] = ()  # those that it is tuned for, if not the corpus's scored ones
    url: bool = False  # CDK takes a new image's URL as context, and CCHIK accepts what it names
    human: bool = False  # train on people's labels instead of text
    shuffled: bool = False  # a control: the ontology's edges join the wrong concepts

    def using(self, **settings: Any) -> "Run":
        return replace(self, settings=replace(self.settings, **settings))


FULL = Run(replace(PAPER, n=3))
PLAIN = FULL.using(merge=False, negatives=False, links=False, expand="none")
CDK, PLAIN_CDK = (replace(run.using(kernel="cdk"), url=True) for run in (FULL, PLAIN))
BEST, BEST_CDK = (replace(run, expansions=("none", "strong", "all")) for run in (FULL, CDK))
RUNS = {
    "run1": PLAIN,
    "run2": FULL.using(expand="none"),
    "run3": FULL,
    "run4": FULL.using(expand="all"),
    "run5": replace(FULL, lengths=(30,)),
    "run6": FULL.using(n=1),
    "run7": PLAIN_CDK,
    "run8": CDK,
    "run9": CDK.using(expand="all"),
    "run10": replace(FULL.using(n=10), lengths=(300,)),
    "url": replace(FULL, url=True),
    "words": FULL.using(words=True),
    "human": replace(FULL, human=True),
}


def shuffle_edges(ontology: Ontology, seed: int) -> Ontology:
    """The same graph, with its concepts in random places."""
    order = np.random.default_rng(seed).permutation(ontology.names).tolist()
    moved = dict(zip(ontology.names, order, strict=True))
    edges = [e._replace(child=moved[e.child], parent=moved[e.parent]) for e in ontology.edges]
    return Ontology(ontology.concepts, edges)


class SharingAnnotator(ConceptAnnotator):
    """Most runs give most concepts the same images, and those SVMs need training only once."""

    #: The CCHIK machines of one corpus, by everything else that they depend on.
    trained: dict[tuple[Any, ...], list[Machine]]

    def _train(self, tasks: list[dict[str, Any]], shared: dict[str, Any]) -> list[list[Machine]]:
        if shared["context"]:
            return super()._train(tasks, shared)
        settings = [value for name, value in shared.items() if name != "data"]
        keys = [(*settings, *(np.asarray(v).tobytes() for v in task.values())) for task in tasks]
        new = {key: task for key, task in zip(keys, tasks, strict=True) if key not in self.trained}
        self.trained.update(zip(new, super()._train([*new.values()], shared), strict=True))
        return [self.trained[key] for key in keys]


@cache
def _trained(corpus: PhotoCorpus) -> dict[tuple[Any, ...], list[Machine]]:
    return {}


def _annotator(corpus: PhotoCorpus, run: Run) -> ConceptAnnotator:
    own = shuffle_edges(corpus.ontology, run.settings.seed) if run.shuffled else corpus.ontology
    annotator = SharingAnnotator(own, run.settings)
    annotator.trained = _trained(corpus)
    return annotator


@cache
def _weights(corpus: PhotoCorpus, words: bool) -> np.ndarray:
    ontology = corpus.ontology if words else corpus.ontology.bare()
    return image_weights(corpus.table[corpus.rows("train")], Lexicon(ontology.concepts))


@cache
def _responses(corpus: PhotoCorpus, run: Run) -> dict[tuple[str, bool], Responses]:
    """The SVMs' responses to each held-out split, without its URLs and with them."""
    train, urls = corpus.rows("train"), corpus.table.filter(["url"])
    weights, annotator = _weights(corpus, run.settings.words), _annotator(corpus, run)
    if run.human:  # every labelled image is as good as another, so the top m are drawn at random
        order = np.random.default_rng(0).random((len(weights), 1))
        weights = corpus.labels[train].to_numpy() * (1 + order)
    annotator.fit_weights(
        corpus.features[train], weights, urls=urls[train].get("url"), gram=corpus.gram["train"]
    )
    found = {}
    for split in ("tune", "test"):
        X, own = corpus.features[corpus.rows(split)], urls[corpus.rows(split)]
        found[split, False] = found[split, True] = annotator.respond(X, None, corpus.gram[split])
        if "url" in own:
            told = own if run.settings.kernel == "cchik" else None
            found[split, True] = annotator.respond(X, own["url"], corpus.gram[split], table=told)
    return found


@cache
def _tuned(corpus: PhotoCorpus, run: Run) -> tuple[float, Answer]:
    """MF-samples on the tuning images with the best thresholds, and the test images' answer."""
    # Training ignores what is left out here, and `text` only lets CCHIK be told the URL.
    settings = replace(run.settings, expand="none", text=True)
    trained = Run(settings, human=run.human, shuffled=run.shuffled)
    responses, labels = _responses(corpus, trained), corpus.truth("tune", run.concepts)
    annotator = _annotator(corpus, run).tune(responses["tune", run.url], labels, per_concept=False)
    tune, test = (annotator.annotate(responses[split, run.url]) for split in ("tune", "test"))
    return mf_samples(labels, tune[0][list(labels)]), test


def choices(corpus: PhotoCorpus, run: Run) -> dict[str, Any]:
    """The run's m and `expand`. As in the paper, they are what does best on the tuning images."""
    grid = product(run.lengths, run.expansions or [run.settings.expand])
    options = ({"m": m, "expand": expand} for m, expand in grid)
    return max(options, key=lambda option: _tuned(corpus, run.using(**option, seed=0))[0])


def answer(corpus: PhotoCorpus, run: Run) -> Answer:
    """A run's decisions and scores for the test images."""
    return _tuned(corpus, run.using(**choices(corpus, run)))[1]


def without_pixels(corpus: PhotoCorpus) -> dict[str, Answer]:
    """The two baselines' answers for the test images."""
    test = corpus.table[corpus.rows("test")]
    return {
        "constant": baselines.constant(corpus.truth("tune"), len(test)),
        "text": baselines.from_text(test, corpus.ontology),
    }


def results(corpus: PhotoCorpus) -> pd.DataFrame:
    """Each measure for the `RUNS` and the baselines."""
    found = {name: answer(corpus, run) for name, run in RUNS.items()} | without_pixels(corpus)
    return measures.table(corpus.truth("test"), found)


def list_quality(corpus: PhotoCorpus, m: int = PAPER.m) -> pd.DataFrame:
    """The mean precision and recall of the concepts' training lists, by people's labels."""
    lists, links = {"names": top_m(_weights(corpus, False), m)}, corpus.ontology.links()
    lists["merge"] = with_predecessors(lists["names"], links)
    lists["words"] = with_predecessors(top_m(_weights(corpus, True), m), links)
    Y, rows = corpus.labels[corpus.rows("train")].to_numpy(), {}
    for name, listed in lists.items():
        hits, sizes = (listed & Y).sum(axis=0), listed.sum(axis=0)
        rows[name] = ratio(hits, sizes)[sizes > 0].mean(), ratio(hits, Y.sum(axis=0)).mean()
    return pd.DataFrame.from_dict(rows, "index", columns=["precision", "recall"])
