"""The paper's central claim, clustering against a forest, under every reasonable way to test it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from locative import Cut
from locative.errors import NotSupported
from locative.report.style import BLUE, GREY, ORANGE, styled, subplots
from locative.verdicts import FAILS, HOLDS, INCONCLUSIVE, Verdict
from studies.relations.evidence import Evidence
from studies.relations.experiments import READINGS

CHOICES = ["corpus", "split", "reading", "rival", "measure", "cut_off"]
#: Each measure, with the fewest test labels that a preposition needs to count in it.
MEASURES = [*product(["macro_recall"], (1, 10, 20, 30)), ("micro_recall", 1), ("accuracy", 1)]
PAPERS_TOP_4 = "paper’s forest, top 4"
TUNED, REWEIGHTED = "tuned, equal words", "reweighted, equal words"
COLOURS = {HOLDS: BLUE, INCONCLUSIVE: GREY, FAILS: ORANGE}


def _rivals(evidence: Evidence, words: float) -> dict[str, np.ndarray]:
    papers = evidence.study.paper_forest()
    return {
        PAPERS_TOP_4: evidence.answers(papers, Cut(top=4)),
        "tuned, top 4": evidence.answers(evidence.tuned_forest(), Cut(top=4)),
        "paper’s forest, equal words": evidence.answers(papers, Cut(words=words)),
        TUNED: evidence.forest_at(words, None),
        REWEIGHTED: evidence.forest_at(words, "balanced"),
    }


def _tests(evidence: Evidence, reading: str) -> Iterator[dict[str, Any]]:
    ours, corpus = evidence.full_model(reading), evidence.corpus
    rivals = _rivals(evidence, evidence.words(reading))
    for (rival, theirs), (measure, least) in product(rivals.items(), MEASURES):
        if measure == "accuracy" and rival.endswith("top 4"):
            continue  # Four words can hardly match a set of one or two, however good they are.
        with suppress(NotSupported):
            counted = least if measure == "macro_recall" else 0
            model, forest = (evidence.measure(measure, a, counted) for a in (ours, theirs))
            lead = model.estimate(minus=forest)
            choices = corpus.title, corpus.split_by, reading, rival, measure, least
            yield dict(zip(CHOICES, choices, strict=True)) | {
                "score": model.by_seed().mean(),
                "rival_score": forest.by_seed().mean(),
                "value": lead.value,
                "low": lead.low,
                "high": lead.high,
                "verdict": Verdict("", "", "", measure, lead).outcome,
            }


def specifications(studies: Iterable[Evidence]) -> pd.DataFrame:
    """The lead of the paper's model, at its k and t, for each combination of the choices."""
    rows: list[dict[str, Any]] = []
    for evidence, reading in product(studies, READINGS):
        with suppress(NotSupported):
            rows += _tests(evidence, reading)
    if not rows:
        raise NotSupported("it is too small to compare clustering with a forest")
    return pd.DataFrame(rows)


@styled()
def specification_curve(table: pd.DataFrame) -> Figure:
    """Each lead and its interval, in order of size, above marks for the choices that gave it."""
    figure, (curve, grid) = subplots(2, 1, height=5, sharex=True, height_ratios=(1, 2.3))
    x, colours = table["value"].rank(method="first"), table["verdict"].map(COLOURS)
    curve.vlines(x, table["low"], table["high"], colors=colours, linewidth=0.7, alpha=0.6)
    for (verdict, colour), label in zip(
        COLOURS.items(), ("ahead", "unclear", "behind"), strict=True
    ):
        rows = table["verdict"] == verdict
        curve.scatter(x[rows], table["value"][rows], s=6, color=colour, label=label, zorder=3)
    curve.axhline(0, color="black", linewidth=0.7)
    curve.set_ylabel("Clustering\nminus forest")
    curve.legend(loc="lower right", ncols=3, columnspacing=0.2, handletextpad=-0.4, markerscale=2)
    shown = table.assign(
        split="split by " + table["split"],
        measure=table["measure"].str.replace("_", " "),
        cut_off=table["cut_off"].map(lambda n: f"words with {n}+ labels" if n > 1 else "all words"),
    )
    ticks, y = {}, 0.0
    for choice in CHOICES:
        for level, rows in shown.groupby(choice, sort=False).groups.items():
            grid.vlines(x[rows], y - 0.35, y + 0.35, colors=colours[rows], linewidth=1)
            ticks[y], y = str(level)[:28], y + 1
        grid.axhline(y - 0.3, color="lightgrey", linewidth=0.7)
        y += 0.4
    grid.set_yticks(list(ticks), ticks.values(), size=9)
    grid.set(ylim=(y - 0.6, -0.7), xticks=[], xlabel=f"{len(table)} tests, in order of the lead")
    grid.grid(visible=False)
    return figure
