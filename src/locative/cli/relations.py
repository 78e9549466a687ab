"""`locative predict` and `explain`."""

# ruff: noqa: E501  (the options read best one to a line)

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import locative
from locative.cli.inputs import (
    Boxes,
    Coco,
    Confidence,
    Gap,
    Images,
    Names,
    Size,
    Skip,
    read_boxes,
    read_labelled,
)
from locative.errors import InputError

Format = StrEnum("Format", ["csv", "tsv", "jsonl", "sentences"])

# fmt: off
Model = Annotated[Path | None, Option("--model", "-m", help="A model that `fit` saved. By default, the ready one.")]
Balanced = Annotated[bool, Option("--balanced", help="Give rare prepositions more often, at some cost in accuracy.")]
Threshold = Annotated[float | None, Option(min=0, max=1, help="In place of the model's own. Lower gives more prepositions a pair.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A .csv, .tsv, .jsonl or .txt file. By default, standard output.")]
Form = Annotated[Format | None, Option("--format", "-f", case_sensitive=False, help="By default, as the output is named, or else csv.")]
AllScores = Annotated[bool, Option("--all-scores", help="Add a column for every preposition's score.")]
Drawings = Annotated[Path | None, Option(metavar="FOLDER", help="Also draw the result on each image, and save it here.")]
Training = Annotated[str | None, Option(metavar="PAIRS", help="The model's training table or corpus (vrd, for the ready model).")]
# fmt: on


def predict(
    source: Boxes,
    model: Model = None,
    output: Output = None,
    form: Form = None,
    all_scores: AllScores = False,
    draw: Drawings = None,
    balanced: Balanced = False,
    threshold: Threshold = None,
    min_confidence: Confidence = 0.0,
    max_gap: Gap = None,
    coco: Coco = None,
    names: Names = None,
    images: Images = None,
    image_size: Size = None,
    skip_invalid: Skip = False,
) -> None:
    """Give prepositions for each pair of objects."""
    from locative.io import output as out

    out.check_output(output, source, model, coco, names)
    chosen = form or (
        "sentences" if output and output.suffix == ".txt" else out.table_format(output)
    )
    fitted = open_model(model)
    pairs = read_boxes(
        source, max_gap, skip_invalid, min_confidence, coco, names, images, image_size
    )
    result = locative.predict(
        pairs, fitted, balanced=balanced, threshold=threshold, all_scores=all_scores
    )
    if draw:
        out.write_drawings(result, draw, source if source.is_dir() else source.parent, images)
    if chosen == "sentences":
        said = zip(result["image"].tolist(), locative.sentences(result), strict=True)
        out.write_lines((f"{image}: {sentence}" for image, sentence in said), output)
    else:
        out.write_table(result, output, chosen)


def explain(
    source: Boxes,
    pair: Annotated[int, Option(min=1, help="Which pair, counted in `predict`'s output.")] = 1,
    model: Model = None,
    training: Training = None,
    neighbours: Annotated[int, Option(min=1, help="How many training pairs to show.")] = 5,
    min_confidence: Confidence = 0.0,
    max_gap: Gap = None,
    coco: Coco = None,
    names: Names = None,
    images: Images = None,
    image_size: Size = None,
    skip_invalid: Skip = False,
) -> None:
    """Show one pair's cluster, and the training pairs nearest to it."""
    from locative.io.output import write_lines
    from locative.report.summaries import explanation_lines

    fitted = open_model(model)
    pairs = read_boxes(
        source, max_gap, skip_invalid, min_confidence, coco, names, images, image_size
    )
    if pair > len(pairs):
        raise InputError(f"There is no pair {pair}: {source} gives {len(pairs):,}.")
    table = read_labelled(training, skip_invalid) if training else None
    found = locative.explain(pairs.iloc[[pair - 1]], fitted, table, neighbours)
    sentence = locative.sentences(found.prediction).iloc[0]
    write_lines(explanation_lines(found, sentence, decides=fitted.parameters["kind"] == "paper"))


def open_model(path: Path | None) -> Any:
    """A saved model, or the ready one."""
    from locative.datasets.ready import ready_predictor
    from locative.io.models import read_predictor

    return read_predictor(path) if path else ready_predictor()
