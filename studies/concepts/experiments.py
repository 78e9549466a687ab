"""The runs and comparisons of Part II. Each trains, tunes and tests on a corpus's own splits."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from locative.concepts import baselines
from locative.concepts.annotator import ConceptAnnotator, Settings
from locative.concepts.baselines import Answer
from locative.concepts.corpus import PhotoCorpus
from locative.concepts.selection import Lexicon, evidence, top_m, with_predecessors
from locative.concepts.thresholds import Responses
from locative.io.files import cache_dir
from locative.metrics import average_precisions, example_scores, mf_concepts, ratio
from locative.verdicts import Estimate, Verdict, bootstrap

MEASURES = ("MF-samples", "MF-concepts", "MAP-samples")


@dataclass(frozen=True)
class Run:
    """The settings, and how the run is trained, tuned and tested."""

    settings: Settings
    tuning: str = "shared"  # the paper's; or "own", for each concept; or "none"
    human: bool = False  # train on people's labels instead of text, to find the ceiling
    urls: bool = True  # let CDK read the URLs of the images that it annotates
    unseen: tuple[str, ...] = ()  # concepts whose labels are withheld from tuning

    def using(self, **settings: object) -> "Run":
        return replace(self, settings=replace(self.settings, **settings))  # type: ignore[arg-type]


FULL = Run(Settings(n=5, unlisted=False))
PLAIN = FULL.using(words=False, merge=False, negatives=False, links=False, expand="none")
OURS = Run(Settings(), tuning="own")
RUNS = {
    "1 · no ontology": PLAIN,
    "2 · no predecessors added": FULL.using(expand="none"),
    "3 · the full system": FULL,
    "4 · weak predecessors too": FULL.using(expand="all"),
    "5 · m = 100": FULL.using(m=100),
    "6 · n = 1": FULL.using(n=1),
    "7 · CDK, no ontology": PLAIN.using(kernel="cdk"),
    "8 · CDK, the full system": FULL.using(kernel="cdk"),
    "9 · CDK, weak predecessors too": FULL.using(kernel="cdk", expand="all"),
    "10 · n = 10": FULL.using(n=10),
}
ADDITIONS = {
    "run 3 without priors from text": FULL.using(priors=False),
    "run 3": FULL,
    "+ unlisted negatives, and n = 10": replace(OURS, tuning="shared"),
    "+ a threshold for each concept (ours)": OURS,
    "ours, with no tuning at all": replace(OURS, tuning="none"),
}
STEPS = {
    "finding mentions": FULL.using(words=False),
    "merging lists": FULL.using(merge=False),
    "choosing negatives": FULL.using(negatives=False),
    "adding predecessors": FULL.using(expand="none"),
}


@cache
def _responses(corpus: PhotoCorpus, settings: Settings, human: bool) -> dict[tuple, Responses]:
    train = corpus.rows("train")
    annotator = ConceptAnnotator(corpus.ontology, settings, cache_dir() / "sweeps")
    X, gram = corpus.features[train], corpus.gram["train"]
    if human:  # every labelled image is as good as another, so the top m are drawn at random
        weights = corpus.labels[train] * (1 + np.random.default_rng(0).random((len(X), 1)))
        annotator.fit_weights(X, weights.to_numpy(), gram=gram)
    else:
        annotator.fit(X, corpus.table[train], gram=gram)
    found = {}
    for split in ("tune", "test"):
        rows = corpus.rows(split)
        X, urls = corpus.features[rows], corpus.table[rows].get("url")
        found[split, False] = found[split, True] = annotator.respond(X, None, corpus.gram[split])
        if urls is not None:
            found[split, True] = annotator.respond(X, list(urls), corpus.gram[split])
    return found


@cache
def answer(corpus: PhotoCorpus, run: Run) -> Answer:
    """A run's decisions and scores for the test images."""
    responses = _responses(corpus, replace(run.settings, expand="none"), run.human)
    annotator = ConceptAnnotator(corpus.ontology, run.settings)
    if run.tuning != "none":
        labels = corpus.truth("tune").drop(columns=list(run.unseen))
        annotator.tune(responses["tune", run.urls], labels, per_concept=run.tuning == "own")
    return annotator.annotate(responses["test", run.urls])


def answers(corpus: PhotoCorpus, runs: dict[str, Run], like: Run = FULL) -> dict[str, Answer]:
    """These runs' answers, and then the baselines' and that of `like` with human labels."""
    test = corpus.table[corpus.rows("test")]
    chosen, scores = baselines.constant(corpus.truth("tune"), len(test))
    names = corpus.ontology.names
    return {name: answer(corpus, run) for name, run in runs.items()} | {
        "baseline: constant": (
            chosen.reindex(columns=names, fill_value=False),
            scores.reindex(columns=names, fill_value=0),
        ),
        "baseline: the test image's text": baselines.from_text(test, corpus.ontology),
        "ceiling: human labels": answer(corpus, replace(like, human=True)),
    }


def estimate(
    truth: pd.DataFrame, measure: str, one: Answer, minus: Answer | None = None
) -> Estimate:
    """A measure, or the paired difference in it, with an interval from resampling images."""
    Y = truth.to_numpy()
    sides = [[frame[list(truth)].to_numpy() for frame in side] for side in (one, minus) if side]
    signs = (1, -1)[: len(sides)]
    if measure == "MF-concepts":
        return bootstrap(
            lambda w: np.dot(signs, [mf_concepts(Y, chosen, w) for chosen, _ in sides]),
            range(len(Y)),
        )
    by_image = [
        example_scores(Y, chosen)["f1"]
        if measure == "MF-samples"
        else average_precisions(Y, scores)
        for chosen, scores in sides
    ]
    values = np.dot(signs, by_image)
    values = values[~np.isnan(values)]
    return bootstrap(lambda w: np.average(values, weights=w), range(len(values)))


def results(
    corpus: PhotoCorpus, runs: dict[str, Run], like: Run = FULL, concepts: list[str] | None = None
) -> pd.DataFrame:
    """An `Estimate` of each measure, for each run and for the baselines and the ceiling."""
    truth, found = corpus.truth("test", concepts), answers(corpus, runs, like)
    rows = {name: [estimate(truth, m, one) for m in MEASURES] for name, one in found.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=MEASURES).rename_axis("Run")


def gain(corpus: PhotoCorpus, run: Run, over: Run, measure: str = "MF-samples") -> Estimate:
    """By how much one run beats another on the test images."""
    return estimate(corpus.truth("test"), measure, answer(corpus, run), answer(corpus, over))


def step_gains(corpus: PhotoCorpus) -> pd.DataFrame:
    """What the full system gains over itself without the ontology at one step, or at all."""
    without = STEPS | {"all four": PLAIN}
    rows = {step: [gain(corpus, FULL, run, m) for m in MEASURES] for step, run in without.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=MEASURES).rename_axis("Step")


def by_concept(corpus: PhotoCorpus, runs: dict[str, Run], concepts: list[str]) -> pd.DataFrame:
    """Each concept's F1, for each run and for the baselines and our system's ceiling."""
    truth, found = corpus.truth("test", concepts), answers(corpus, runs, OURS)
    f1 = {n: [mf_concepts(truth[[c]], a[0][[c]]) for c in concepts] for n, a in found.items()}
    return pd.DataFrame(f1, concepts).rename_axis("Concept")


def unseen_concepts(corpus: PhotoCorpus) -> pd.DataFrame:
    """MF-concepts when every third concept is added by name alone, with no labels for tuning."""
    unseen = sorted(corpus.scored)[::3]
    groups = {"Seen": [c for c in corpus.scored if c not in unseen], "Unseen": unseen}
    runs = {"ours, a third unseen": replace(OURS, unseen=tuple(unseen)), "ours, all seen": OURS}
    rows = {
        name: {g: estimate(corpus.truth("test", c), "MF-concepts", one) for g, c in groups.items()}
        for name, one in answers(corpus, runs, OURS).items()
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("Run")


def list_quality(corpus: PhotoCorpus, m: int = FULL.settings.m) -> pd.DataFrame:
    """How right and how complete the training lists are, judged by people's labels."""
    table, ontology = corpus.table[corpus.rows("train")], corpus.ontology
    literal, parts = (evidence(table, Lexicon(o.concepts)) for o in (ontology.bare(), ontology))
    weights = np.sum(list(parts.values()), axis=0)
    lists = {"names alone": top_m(np.sum(list(literal.values()), axis=0), m)}
    lists["+ synonyms and kinds"] = top_m(weights, m)
    lists["+ merging"] = with_predecessors(top_m(weights, m), ontology.links())
    lists |= {f"only {name}, top 10": top_m(part, 10) for name, part in parts.items() if part.any()}
    lists["all sources, top 10"] = top_m(weights, 10)
    Y, rows = corpus.labels[corpus.rows("train")].to_numpy(), {}
    for name, listed in lists.items():
        hits, sizes = (listed & Y).sum(axis=0), listed.sum(axis=0)
        rows[name] = {
            "Concepts with images": np.count_nonzero(sizes),
            "Entries": sizes.sum(),
            "Precision": ratio(hits, sizes)[sizes > 0].mean(),
            "Recall": ratio(hits, Y.sum(axis=0)).mean(),
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("Lists")


def verdicts(flat: PhotoCorpus, layered: PhotoCorpus) -> list[Verdict]:
    """The paper's claims, on a corpus of captions and on one with URLs and a hierarchy."""

    def verdict(claim: str, paper: str, on: PhotoCorpus, what: str, run: Run, over: Run) -> Verdict:
        return Verdict(claim, paper, on.title, f"MF-samples, {what}", gain(on, run, over))

    cdk, helps = FULL.using(kernel="cdk"), "The ontology improves annotation"
    ahead, untested = "Its runs with the ontology are far ahead", "Argued, but not tested alone"
    beats, both = "CDK beats CCHIK", "It submits both; its scores are not in our copy"
    blind, ablated = replace(cdk, urls=False), "with minus without"
    return [
        *(verdict(helps, ahead, c, "run 3 minus run 1", FULL, PLAIN) for c in (flat, layered)),
        verdict(
            f"{helps} with CDK", ahead, layered, "run 8 minus run 7", cdk, PLAIN.using(kernel="cdk")
        ),
        verdict(
            "The ontology helps in finding mentions",
            untested,
            flat,
            ablated,
            FULL,
            STEPS["finding mentions"],
        ),
        *(
            verdict(f"The ontology helps in {step}", untested, layered, ablated, FULL, run)
            for step, run in STEPS.items()
        ),
        verdict(beats, both, layered, "run 8 minus run 3, with URLs", cdk, FULL),
        verdict(
            f"{beats} with no ontology",
            both,
            layered,
            "run 7 minus run 1, with URLs",
            PLAIN.using(kernel="cdk"),
            PLAIN,
        ),
        verdict(f"{beats} from pixels alone", both, layered, "the same, no URLs", blind, FULL),
        verdict(f"{beats} from pixels alone", both, flat, "run 8 minus run 3", cdk, FULL),
    ]
