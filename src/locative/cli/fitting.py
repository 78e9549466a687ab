"""`locative fit` and `evaluate`."""

# ruff: noqa: E501  (the options read best one to a line)

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import locative
from locative.cli.inputs import Skip, read_labelled
from locative.cli.relations import Balanced, Model, Threshold, open_model

Kind = StrEnum("Kind", ["best", "paper"])

# fmt: off
Labelled = Annotated[str, Argument(metavar="PAIRS", help="A pairs table with prepositions, or a corpus: vrd, spatialvoc2k or simulated.")]
# fmt: on


def fit(
    source: Labelled,
    output: Annotated[Path, Option("--output", "-o", help="Where to save the model.")],
    kind: Annotated[Kind, Option(help="A neural network, or the paper's clusters.")] = Kind.best,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")] = 0,
    skip_invalid: Skip = False,
) -> None:
    """Train a model on labelled pairs, and save it."""
    from locative.io.output import check_output, write_lines

    check_output(output, source)
    model = locative.fit(read_labelled(source, skip_invalid), kind.value, seed=seed)
    locative.save_relation_model(model, output)
    point = model.points_["accurate"]
    write_lines(
        [
            f"Saved {output}: the {kind} model, with {len(model.labels_)} prepositions.",
            f"Threshold {point['threshold']:g}, chosen on a fifth of the training images, "
            f"where accuracy was {point['accuracy']:.3f}.",
        ]
    )


def evaluate(
    source: Labelled,
    model: Model = None,
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    balanced: Balanced = False,
    threshold: Threshold = None,
    skip_invalid: Skip = False,
) -> None:
    """Score a model on labelled pairs, beside two baselines."""
    from locative.io.output import write_lines
    from locative.report.summaries import evaluation_lines

    fitted, pairs = open_model(model), read_labelled(source, skip_invalid)
    scores = locative.evaluate(pairs, fitted, balanced=balanced, threshold=threshold)
    write_lines([json.dumps(scores, indent=2)] if as_json else evaluation_lines(scores, source))
