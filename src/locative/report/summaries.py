"""An evaluation or an explanation as lines of plain text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from locative.workflow import Explanation

MEASURES = ["accuracy", "precision", "recall", "f1", "macro_recall", "set_size"]


def evaluation_lines(scores: dict[str, Any], source: str) -> Iterator[str]:
    """Set a model's scores beside the baselines', and say what was scored."""
    if scores["rows"] == "test":
        yield f"Scored the {scores['pairs']:,} test pairs of {source}.\n"
    else:
        yield f"Scored all {scores['pairs']:,} pairs of {source}, which has no split column."
        yield "If the model was trained on them, its scores are too high.\n"
    rows = {"model": scores, **scores["baselines"]}
    table = pd.DataFrame({m: {name: row[m] for name, row in rows.items()} for m in MEASURES})
    yield table.to_string(float_format="{:.3f}".format)
    yield "\nThe baselines give the commonest preposition, overall and for the two classes,"
    yield f"in {scores['baselines_learnt_from']}."


def explanation_lines(found: Explanation, sentence: str, *, decides: bool) -> Iterator[str]:
    """Describe a pair's cluster. In the paper's model, it `decides` the prediction."""
    yield f"{found.prediction['image'].iloc[0]}: {sentence}\n"
    yield "Highest scores: " + ", ".join(f"{n} {s:.2f}" for n, s in found.scores.head().items())
    yield f"\nCluster {found.cluster} holds {found.counts.sum():,} labels from training:"
    for name, count in found.counts.head(8).items():
        yield f"{count:>7,}  {count / found.counts.sum():>4.0%}  {name}"
    if decides:
        yield "Each score is a count divided by the highest."
    else:
        yield "These are pairs that the network sees alike. The scores are the network's own."
    if found.neighbours is None:
        yield "\nGive the training table with --training to see the nearest pairs in it."
    elif found.neighbours.empty:
        yield "\nNo pair of that table is in the cluster. Was the model trained on another?"
    else:
        yield "\nNearest training pairs in the cluster:"
        shown = found.neighbours[["distance", "image", "subject", "prepositions", "object"]]
        shown = shown.assign(prepositions=shown["prepositions"].map("|".join))
        yield shown.to_string(index=False, float_format="{:.2f}".format)
