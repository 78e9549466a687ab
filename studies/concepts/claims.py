"""The second paper's claims, each tested over several seeds.

`python -m studies.concepts.claims [classic|encoder]` repeats every test under three other sets of
seeds, and stores the outcomes.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from locative.concepts.corpus import PhotoCorpus
from locative.datasets.photo_corpora import load_photographs
from locative.verdicts import HOLDS, Estimate, Verdict, records
from studies.concepts.experiments import FULL, PLAIN, RUNS, Run, answer
from studies.concepts.measures import MEASURES, estimate

SEEDS = range(5)
FAR = 0.05  # the least lead in MF-samples that we call "far ahead"
STEPS = {
    "words": FULL.using(words=False),
    "merge": FULL.using(merge=False),
    "negatives": FULL.using(negatives=False),
    "expand": FULL.using(expand="none"),
}
UNTESTED = "Argued, but not tested alone"
CLAIMS = {
    "helps": ("The ontology improves annotation", "Its runs with the ontology are ahead"),
    "far": ("It improves it by far", "Those runs “tremendously outperform” the others"),
    "words": ("The ontology helps in finding mentions", UNTESTED),
    "merge": ("The ontology helps in merging lists", UNTESTED),
    "negatives": ("The ontology helps in choosing negatives", UNTESTED),
    "expand": ("The ontology helps in adding predecessors", UNTESTED),
    "cdk": ("CDK beats CCHIK", "It submits both; its scores are not in our copy"),
}


class Comparison(NamedTuple):
    """One test of a claim: `run` minus `over`, on the corpus of captions or on that of tags."""

    claim: str
    corpus: str
    wording: str
    run: Run
    over: Run
    measure: str = "mf_samples"
    commonest: bool = True  # whether the commonest concept is tuned for and scored


CDK, PLAIN_CDK, MAIN = RUNS["run8"], RUNS["run7"], "run 3 minus run 1"
COMPARISONS = {
    "helps-captions": Comparison("helps", "captions", MAIN, FULL, PLAIN),
    "helps-captions-concepts": Comparison("helps", "captions", MAIN, FULL, PLAIN, "mf_concepts"),
    "helps-captions-others": Comparison(
        "helps",
        "captions",
        f"{MAIN}, without the commonest concept",
        FULL,
        PLAIN,
        "mf_concepts",
        False,
    ),
    "helps-tags": Comparison("helps", "tags", MAIN, FULL, PLAIN),
    "helps-tags-cdk": Comparison("helps", "tags", "with CDK: run 8 minus run 7", CDK, PLAIN_CDK),
    "far-captions": Comparison("far", "captions", MAIN, FULL, PLAIN),
    "far-tags": Comparison("far", "tags", MAIN, FULL, PLAIN),
    "words-captions": Comparison("words", "captions", "with minus without", FULL, STEPS["words"]),
    **{
        f"{step}-tags": Comparison(step, "tags", "with minus without", FULL, run)
        for step, run in STEPS.items()
    },
    "cdk-tags": Comparison(
        "cdk", "tags", "run 8 minus run 3, both given the URL", CDK, replace(FULL, url="names")
    ),
    "cdk-tags-plain": Comparison(
        "cdk",
        "tags",
        "run 7 minus run 1, both given the URL",
        PLAIN_CDK,
        replace(PLAIN, url="names"),
    ),
    "cdk-tags-pixels": Comparison(
        "cdk", "tags", "run 8 minus run 3, from pixels alone", replace(CDK, url="hidden"), FULL
    ),
    "cdk-captions": Comparison(
        "cdk", "captions", "run 8 minus run 3, from pixels alone", CDK, FULL
    ),
}
# The encoder's chapter repeats the main comparisons.
REPEATED = [
    "helps-captions",
    "helps-captions-others",
    "helps-tags",
    "far-captions",
    "far-tags",
    "cdk-tags",
]


def gain(
    corpus: PhotoCorpus,
    run: Run,
    over: Run,
    measure: str = "mf_samples",
    concepts: list[str] | None = None,
    seeds: range = SEEDS,
) -> Estimate:
    """By how much one run beats another. The interval covers the test images and the seeds."""
    sides = ([answer(corpus, side.using(seed=seed)) for seed in seeds] for side in (run, over))
    return estimate(corpus.truth("test", concepts), measure, *sides)


def verdicts(
    captions: PhotoCorpus, tags: PhotoCorpus, names: list[str] | None = None, seeds: range = SEEDS
) -> list[Verdict]:
    """The named comparisons, or all, on a corpus of captions and one with URLs and a hierarchy."""
    found = []
    for name in names or COMPARISONS:
        test = COMPARISONS[name]
        corpus = {"captions": captions, "tags": tags}[test.corpus]
        commonest = str(corpus.truth("tune").sum().idxmax())
        left_out = () if test.commonest else (commonest,)
        run, over = (replace(side, unseen=left_out) for side in (test.run, test.over))
        concepts = [concept for concept in corpus.scored if concept not in left_out]
        lead = gain(corpus, run, over, test.measure, concepts, seeds)
        wording, bar = f"{MEASURES[test.measure]}, {test.wording}", FAR * (test.claim == "far")
        found.append(Verdict(*CLAIMS[test.claim], corpus.title, wording, lead, bar, name=name))
    return found


def in_short(found: list[Verdict]) -> str:
    """The front page's finding on the ontology, worded from the verdicts."""
    by_name = {verdict.name: verdict for verdict in found}
    main = [by_name[name] for name in ("helps-captions", "helps-tags")]
    gains = [f"{v.estimate.value:+.2f}".replace("-", "−") for v in main if v.estimate]
    helps = {0: "does not clearly help", 1: "helps on one corpus of two", 2: "helps"}
    far = all(by_name[name].outcome == HOLDS for name in ("far-captions", "far-tags"))
    claim = helps[sum(verdict.outcome == HOLDS for verdict in main)]
    person = (
        "" if by_name["helps-captions-others"].outcome == HOLDS else ", mostly through “person”"
    )
    return (
        f"- **The second paper's ontology {claim}{'' if far else ', but not always by far'}.** "
        f"In tagging photographs from text, it changes the mean F1 score by {gains[0]} on "
        f"coco18{person}, and by {gains[1]} on nuswide1800. "
        "[Does the ontology help?](../notebooks/13_ontology_claims.ipynb)"
    )


def main(descriptor: str = "classic") -> None:
    corpora = [load_photographs(name, descriptor) for name in ("coco18", "nuswide1800")]
    names, frames = None if descriptor == "classic" else REPEATED, []
    for first in range(len(SEEDS), 4 * len(SEEDS), len(SEEDS)):
        seeds = range(first, first + len(SEEDS))
        frame = pd.DataFrame(records(verdicts(corpora[0], corpora[1], names, seeds)))
        kept = frame[["name", "corpus", "value", "low", "high", "verdict"]]
        frames.append(kept.assign(seed=f"{seeds[0]} to {seeds[-1]}"))
    stored = pd.concat(frames).assign(command=f"python -m studies.concepts.claims {descriptor}")
    stored.to_csv(f"results/concept_seeds_{descriptor}.csv", index=False, float_format="%.4f")


if __name__ == "__main__":
    main(*sys.argv[1:])
