"""The options that say how to read boxes, which several commands share."""

# ruff: noqa: E501  (the options read best one to a line)

import re
import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import locative
from locative.errors import InputError

# fmt: off
Boxes = Annotated[Path, Argument(metavar="INPUT", help="A pairs table, or a VOC, COCO, YOLO, CVAT or LabelMe file or folder. - is standard input.")]
Skip = Annotated[bool, Option("--skip-invalid", help="Skip and count invalid rows, instead of stopping.")]
Confidence = Annotated[float, Option(help="Leave out detections less sure than this.", show_default=False)]
Gap = Annotated[float | None, Option(min=0, help="Keep pairs whose boxes are at most this share of the image's diagonal apart.")]
Coco = Annotated[Path | None, Option(help="For COCO detections: the COCO file with their images and categories.")]
Names = Annotated[Path | None, Option(help="For YOLO: classes.txt, data.yaml, or the word coco for its 80 classes.")]
Images = Annotated[Path | None, Option(help="The folder of images, for YOLO and for drawing.")]
Size = Annotated[str | None, Option(metavar="WxH", help="For YOLO without the images: their size, as in 640x480.")]
# fmt: on


def read_boxes(
    source: Path,
    max_gap: float | None,
    skip_invalid: bool,
    min_confidence: float,
    coco: Path | None,
    names: Path | None,
    images: Path | None,
    image_size: str | None,
) -> Any:
    """Read the pairs of a table or of annotations, and make the cuts."""
    from locative.io import objects

    size = re.fullmatch(r"(\d+) ?[xX×,] ?(\d+)", image_size or "")
    if image_size and not size:
        raise BadParameter("write it as 640x480.", param_hint="--image-size")
    if objects.holds_objects(source):
        found = objects.read_objects(
            source,
            min_confidence=min_confidence,
            coco=coco,
            names=names,
            images=images,
            image_size=(int(size[1]), int(size[2])) if size else None,
            skip_invalid=skip_invalid,
        )
        pairs = objects.make_pairs(found, max_gap=max_gap)
    elif min_confidence:
        raise InputError(f"{source} is a pairs table, and --min-confidence is for detections.")
    else:
        pairs = locative.read_pairs(source, skip_invalid=skip_invalid)
        pairs = pairs if max_gap is None else objects.near_pairs(pairs, max_gap)
    if pairs.empty:
        warnings.warn(f"{source} gives no pair: no image keeps two objects.", stacklevel=1)
    return pairs


def read_labelled(source: str, skip_invalid: bool) -> Any:
    """Read a pairs file, or a corpus with the split that the book uses."""
    from locative.datasets.corpora import CORPORA

    if source.lower() in CORPORA and not Path(source).is_file():
        corpus = locative.load_corpus(source)
        return corpus.pairs.assign(split=["test" if test else "train" for test in corpus.test])
    return locative.read_pairs(source, skip_invalid=skip_invalid)
