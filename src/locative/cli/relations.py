"""`locative predict` and `explain`."""

# ruff: noqa: E501  (the options read best one to a line)

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import locative
from locative.cli.inputs import Boxes, Reading, is_export, read_labelled, reads_boxes
from locative.errors import InputError

Format = StrEnum("Format", ["csv", "tsv", "jsonl", "sentences"])

# fmt: off
Model = Annotated[Path | None, Option("--model", "-m", help="A model that `fit` saved. By default, the ready one.")]
Natural = Annotated[bool, Option("--natural", help="Give only the word or two that a person would choose.")]
Balanced = Annotated[bool, Option("--balanced", help="Favour rare prepositions, among those that are true.")]
Threshold = Annotated[float | None, Option(min=0, max=1, help="The chance of being true that a preposition must pass; by default, 0.5. For the paper's model, its t.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A .csv, .tsv, .jsonl or .txt file. By default, standard output.")]
Form = Annotated[Format | None, Option("--format", "-f", case_sensitive=False, help="By default, as the output is named, or else csv.")]
AllScores = Annotated[bool, Option("--all-scores", help="Add a column for every preposition's score.")]
Drawings = Annotated[Path | None, Option(metavar="FOLDER", help="Also draw the result on each image, and save it here.")]
Training = Annotated[str | None, Option(metavar="PAIRS", help="The model's training table or corpus (vrd, for the ready model).")]
# fmt: on


@reads_boxes
def predict(
    source: Boxes,
    model: Model = None,
    output: Output = None,
    form: Form = None,
    natural: Natural = False,
    balanced: Balanced = False,
    threshold: Threshold = None,
    all_scores: AllScores = False,
    draw: Drawings = None,
    *,
    reading: Reading,
) -> None:
    """Give every preposition that fits each pair of objects, the most natural first."""
    from locative.io import output as out
    from locative.workflow.prediction import predict_blocks, with_tuples

    out.check_output(output)
    as_text = output and output.suffix.lower() == ".txt"
    chosen = form or ("sentences" if as_text else out.table_format(output))
    options = {"natural": natural, "balanced": balanced, "all_scores": all_scores}
    fitted, among = open_model(model), None
    if (spoken := draw or chosen == "sentences") and (gap := reading.max_gap) is not None:
        read = reading.table if _reads_features(source, fitted) else reading.uncut
        among = read(source)  # so that the cut renumbers no object
        cut = locative.near_pairs if "subject" in among else locative.make_pairs
        pairs = iter([cut(among, max_gap=gap)])
    else:
        pairs = _blocks(source, reading, fitted)
    blocks = predict_blocks(pairs, fitted, threshold=threshold, **options)
    if not spoken:
        return out.write_table(blocks, output, chosen)
    result = with_tuples(blocks)
    if draw:
        from locative.io.photographs.saving import write_drawings

        scenes = {} if among is None else dict(list(among.groupby("image")))

        def drawn(rows: Any, photograph: Any) -> Any:
            return locative.draw(rows, photograph, scenes.get(rows["image"].iloc[0]))

        write_drawings(result, draw, drawn, source, reading.images)
    if chosen == "sentences":
        said = zip(result["image"].tolist(), locative.sentences(result, among), strict=True)
        out.write_lines((f"{image}: {sentence}" for image, sentence in said), output)
    else:
        out.write_table(result, output, chosen)


@reads_boxes
def explain(
    source: Boxes,
    pair: Annotated[int, Option(min=1, help="Which pair, counted in `predict`'s output.")] = 1,
    model: Model = None,
    training: Training = None,
    neighbours: Annotated[int, Option(min=1, help="How many training pairs to show.")] = 5,
    *,
    reading: Reading,
) -> None:
    """Show one pair's cluster, and the training pairs nearest to it."""
    import pandas as pd

    from locative.io.output import write_lines
    from locative.report.summaries import explanation_lines

    fitted = open_model(model)
    pairs = pd.concat(_blocks(source, reading, fitted))
    if pair > len(pairs):
        raise InputError(f"There is no pair {pair}: {source} gives {len(pairs):,}.")
    table = read_labelled(training, reading.skip_invalid, reading.encoding) if training else None
    found = locative.explain(pairs.iloc[[pair - 1]], fitted, table, neighbours)
    sentence = locative.sentences(found.prediction).iloc[0]
    write_lines(explanation_lines(found, sentence, decides=fitted.parameters["kind"] != "best"))


def _blocks(source: Path, reading: Reading, model: Any) -> Iterator[Any]:
    if not _reads_features(source, model):
        return reading.blocks(source)
    pairs = reading.table(source)
    return iter([pairs if reading.max_gap is None else locative.near_pairs(pairs, reading.max_gap)])


def _reads_features(source: Path, model: Any) -> bool:
    """Whether the table's own columns must be read as numbers, or it need have no boxes."""
    return bool(model.scorer.columns) or not (model.scorer.needs_boxes or is_export(source))


def open_model(path: Path | None) -> Any:
    """A saved model, or the ready one."""
    from locative.datasets.ready import ready_predictor
    from locative.io.saved.models import read_predictor

    return read_predictor(path) if path else ready_predictor()
