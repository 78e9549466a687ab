"""The runs of Part II. Each trains, tunes and tests on a corpus's own splits."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from locative.concepts import baselines
from locative.concepts.annotator import PAPER, ConceptAnnotator, Settings
from locative.concepts.baselines import Answer
from locative.concepts.corpus import PhotoCorpus
from locative.concepts.ontology import STRONG
from locative.concepts.selection import Lexicon, evidence, image_weights, top_m, with_predecessors
from locative.concepts.thresholds import Responses
from locative.io.files import cache_dir
from locative.metrics import ratio
from studies.concepts import measures


@dataclass(frozen=True)
class Run:
    """The settings, and how the run is trained, tuned and tested."""

    settings: Settings
    tuning: str = "shared"  # the paper's; or "own", for each concept; or "none"
    human: bool = False  # train on people's labels instead of text, to find the ceiling
    # A new image's URL is CDK's "context"; or is "hidden"; or "names" concepts outright.
    url: str = "context"
    unseen: tuple[str, ...] = ()  # concepts whose labels are withheld from tuning

    def using(self, **settings: Any) -> "Run":
        return replace(self, settings=replace(self.settings, **settings))


FULL = Run(replace(PAPER, n=5))
PLAIN = FULL.using(words=False, merge=False, negatives=False, links=False, expand="none")
RUNS = {
    "run1": PLAIN,
    "run2": FULL.using(expand="none"),
    "run3": FULL,
    "run4": FULL.using(expand="all"),
    "run5": FULL.using(m=100),
    "run6": FULL.using(n=1),
    "run7": PLAIN.using(kernel="cdk"),
    "run8": FULL.using(kernel="cdk"),
    "run9": FULL.using(kernel="cdk", expand="all"),
    "run10": FULL.using(n=10),
}
ADDITIONS = {
    "run3": FULL,
    "priors": FULL.using(priors=True),
    "unlisted": Run(Settings()),
    "own": Run(Settings(), tuning="own"),
    "untuned": Run(Settings(), tuning="none"),
}


@cache
def _weights(corpus: PhotoCorpus, words: bool) -> np.ndarray:
    ontology = corpus.ontology if words else corpus.ontology.bare()
    return image_weights(corpus.table[corpus.rows("train")], Lexicon(ontology.concepts))


@cache
def _responses(
    corpus: PhotoCorpus, settings: Settings, human: bool
) -> dict[tuple[str, str], Responses]:
    """The SVMs' responses, for each held-out split and each use of the URL."""
    train, urls = corpus.rows("train"), corpus.table.filter(["url"])
    weights = _weights(corpus, settings.words)
    if human:  # every labelled image is as good as another, so the top m are drawn at random
        order = np.random.default_rng(0).random((len(weights), 1))
        weights = corpus.labels[train].to_numpy() * (1 + order)
    annotator = ConceptAnnotator(corpus.ontology, settings, cache_dir() / "sweeps")
    annotator.fit_weights(
        corpus.features[train], weights, urls=urls[train].get("url"), gram=corpus.gram["train"]
    )
    found: dict[tuple[str, str], Responses] = {}
    for split in ("tune", "test"):
        X, own, gram = (
            corpus.features[corpus.rows(split)],
            urls[corpus.rows(split)],
            corpus.gram[split],
        )
        pixels = annotator.respond(X, None, gram)
        found |= {(split, use): pixels for use in ("hidden", "context", "names")}
        if "url" in own and settings.kernel == "cdk":
            found[split, "context"] = annotator.respond(X, list(own["url"]), gram)
        elif "url" in own:
            found[split, "names"] = annotator.respond(X, None, gram, table=own)
    return found


@cache
def answer(corpus: PhotoCorpus, run: Run) -> Answer:
    """A run's decisions and scores for the test images."""
    # Training depends on neither of these settings, and only "names" gives `text` a table to read.
    responses = _responses(corpus, replace(run.settings, expand="none", text=True), run.human)
    annotator = ConceptAnnotator(corpus.ontology, run.settings)
    if run.tuning != "none":
        labels = corpus.truth("tune").drop(columns=list(run.unseen))
        annotator.tune(responses["tune", run.url], labels, per_concept=run.tuning == "own")
    return annotator.annotate(responses["test", run.url])


def without_pixels(corpus: PhotoCorpus) -> dict[str, Answer]:
    """The two baselines' answers for the test images."""
    test = corpus.table[corpus.rows("test")]
    return {
        "constant": baselines.constant(corpus.truth("tune"), len(test)),
        "text": baselines.from_text(test, corpus.ontology),
    }


def results(corpus: PhotoCorpus, runs: dict[str, Run], like: Run = FULL) -> pd.DataFrame:
    """Each measure for these runs, for the baselines, and for `like` trained on human labels."""
    found = {name: answer(corpus, run) for name, run in runs.items()} | without_pixels(corpus)
    found["ceiling"] = answer(corpus, replace(like, human=True))
    return measures.table(corpus.truth("test"), found)


def unseen_concepts(corpus: PhotoCorpus, runs: dict[str, Run]) -> pd.DataFrame:
    """MF-samples when every third concept has no labels for tuning, over each group of concepts.

    A group is scored on the images that show one of its concepts.
    """
    unseen = sorted(corpus.scored)[::3]
    seen = [name for name in corpus.scored if name not in unseen]
    answers = {name: answer(corpus, replace(r, unseen=tuple(unseen))) for name, r in runs.items()}
    columns = {}
    for group, concepts in {"seen": seen, "unseen": unseen, "both": corpus.scored}.items():
        truth = corpus.truth("test", concepts)
        shown = truth.any(axis=1).to_numpy()
        columns[group] = {
            name: measures.estimate(truth[shown], "mf_samples", [(chosen[shown], scores[shown])])
            for name, (chosen, scores) in answers.items()
        }
    return pd.DataFrame(columns)


def sizes(corpus: PhotoCorpus) -> pd.Series:
    """How many images, concepts and edges a corpus has."""
    strong = sum(edge.type == STRONG for edge in corpus.ontology.edges)
    counts = {
        "Training images": corpus.rows("train").sum(),
        "Tuning images": corpus.rows("tune").sum(),
        "Test images": corpus.rows("test").sum(),
        "Concepts scored": len(corpus.scored),
        "Labels per image": corpus.truth("test").sum(axis=1).mean(),
        "Strong edges": strong,
        "Weak edges": len(corpus.ontology.edges) - strong,
    }
    return pd.Series(counts, dtype=object)


def list_quality(corpus: PhotoCorpus, m: int = FULL.settings.m) -> pd.DataFrame:
    """How right and how complete the training lists are, judged by people's labels."""
    table, ontology = corpus.table[corpus.rows("train")], corpus.ontology
    literal, parts = (evidence(table, Lexicon(o.concepts)) for o in (ontology.bare(), ontology))
    weights = np.sum(list(parts.values()), axis=0)
    lists = {"names": top_m(np.sum(list(literal.values()), axis=0), m)}
    lists["words"] = top_m(weights, m)
    lists["merged"] = with_predecessors(top_m(weights, m), ontology.links())
    lists |= {name: top_m(part, 10) for name, part in parts.items() if part.any()}
    lists["all"] = top_m(weights, 10)
    Y, rows = corpus.labels[corpus.rows("train")].to_numpy(), {}
    for name, listed in lists.items():
        hits, sizes = (listed & Y).sum(axis=0), listed.sum(axis=0)
        rows[name] = {
            "concepts": np.count_nonzero(sizes),
            "entries": sizes.sum(),
            "precision": ratio(hits, sizes)[sizes > 0].mean(),
            "recall": ratio(hits, Y.sum(axis=0)).mean(),
        }
    return pd.DataFrame.from_dict(rows, "index")
