"""`locative describe` and `detect`."""

# ruff: noqa: E501  (the options read best one to a line)

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import locative
from locative.cli.inputs import Reading, reads_boxes
from locative.cli.relations import Drawings, Model, Output, open_model
from locative.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Format = StrEnum("Format", ["text", "csv", "tsv", "jsonl"])

# fmt: off
Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Photographs or folders of them, or else one file or folder of boxes, as for `predict`.")]
Photographs = Annotated[list[Path], Argument(metavar="PHOTO...", help="Photographs, or folders of them.")]
Sentences = Annotated[int, Option(min=1, help="The most sentences for one image.")]
Form = Annotated[Format | None, Option("--format", "-f", case_sensitive=False, help="A line an image, or a row a fact. By default, as the output is named, or else text.")]
CocoFile = Annotated[Path | None, Option("--output", "-o", help="A .json file. By default, standard output.")]
Confidence = Annotated[float | None, Option(min=0, max=1, help="Leave out detections less sure than this. By default, the cut rises from 0.9 for an image's surest object to 0.99 for its fourth.")]
# fmt: on


@reads_boxes
def describe(
    inputs: Inputs,
    sentences: Sentences = 5,
    model: Model = None,
    output: Output = None,
    form: Form = None,
    draw: Drawings = None,
    *,
    reading: Reading,
) -> None:
    """Say the few things worth saying about each image.

    Photographs need the extra `photos`. Their objects are those that `detect` gives.
    """
    import pandas as pd

    from locative.captions import description, detection
    from locative.io.output import check_output, table_format, write_lines, write_table
    from locative.io.photographs.saving import write_drawings

    check_output(output)
    tabular = output and output.suffix.lower() not in ("", ".txt")
    chosen = form or (table_format(output) if tabular else "text")
    fitted, source, images = open_model(model), inputs[0], reading.images
    if boxed := [path for path in inputs if not description.holds_photographs(path)]:
        if len(inputs) > 1:
            raise InputError(f"{boxed[0]} is not a photograph. Give boxes as the only input.")
        tables: Iterable[pd.DataFrame] = [reading.uncut(source)]
    else:
        images = detection.common_folder(inputs)
        tables = detection.detections(inputs, reading.min_confidence or None)
    blocks: Iterable[pd.DataFrame] = (
        block
        for table in tables
        for block in description.descriptions(table, fitted, sentences, reading.max_gap)
    )
    if draw:
        blocks = [pd.concat(blocks, ignore_index=True)]
        write_drawings(blocks[0], draw, locative.draw, source, images)
    if chosen == "text":
        write_lines(_paragraphs(blocks), output)
    else:
        write_table(blocks, output, chosen)


def detect(
    photographs: Photographs, output: CocoFile = None, min_confidence: Confidence = None
) -> None:
    """Save the boxes of photographs' objects as a COCO file."""
    from locative.captions.detection import detections
    from locative.io.annotations.coco_writer import write_coco
    from locative.io.output import check_output

    if output and output.suffix.lower() not in ("", ".json"):
        raise InputError(f"Cannot write {output.suffix}. A COCO file is named .json.")
    check_output(output)
    write_coco(detections(photographs, min_confidence), output)


def _paragraphs(blocks: Iterable["pd.DataFrame"]) -> Iterator[str]:
    for block in blocks:
        said = block.drop_duplicates(["image", "rank"]).groupby("image", sort=False)["sentence"]
        yield from (f"{image}: {' '.join(sentences)}" for image, sentences in said)
