"""The options that say how to read boxes, which several commands share."""

# ruff: noqa: E501  (the options read best one to a line)

import inspect
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import locative
from locative.errors import InputError
from locative.io.kinds import is_pairs_table

if TYPE_CHECKING:
    import pandas as pd

# fmt: off
Boxes = Annotated[Path, Argument(metavar="INPUT", help="A pairs table, or a file or an export's folder in VOC, COCO, YOLO, KITTI, CVAT, LabelMe or Label Studio form. - is standard input.")]
Skip = Annotated[bool, Option("--skip-invalid", help="Skip and count invalid rows, instead of stopping.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding of files that are not Unicode, such as cp1251. By default, cp1252.")]
Confidence = Annotated[float, Option(help="Leave out detections less sure than this.", show_default=False)]
Gap = Annotated[float | None, Option(min=0, help="Keep pairs whose boxes are at most this share of the image's diagonal apart.")]
Coco = Annotated[Path | None, Option(help="For COCO detections: the COCO file with their images and categories.")]
Names = Annotated[Path | None, Option(help="For YOLO: classes.txt, data.yaml, or the word coco for its 80 classes.")]
Images = Annotated[Path | None, Option(help="The folder of images, for their sizes and for drawing.")]
Size = Annotated[str | None, Option(metavar="WxH", help="For YOLO without the images: their size, as in 640x480.")]
# fmt: on


@dataclass(frozen=True)
class Reading:
    """How to read boxes. Each field is an option of every command marked with `reads_boxes`."""

    min_confidence: Confidence = 0.0
    max_gap: Gap = None
    coco: Coco = None
    names: Names = None
    images: Images = None
    image_size: Size = None
    encoding: Encoding = None
    skip_invalid: Skip = False

    def table(self, source: Path) -> "pd.DataFrame":
        """Read a whole pairs table, with its own columns as numbers where they can be."""
        return locative.read_pairs(source, skip_invalid=self.skip_invalid, encoding=self.encoding)

    def uncut(self, source: Path) -> "pd.DataFrame":
        """Read a tool's objects, or else a table's pairs, whatever `--max-gap` says."""
        from locative.io.tables.reading import join_blocks

        if not is_pairs_table(source):
            return self._objects(source)
        return join_blocks(replace(self, max_gap=None).blocks(source), source)

    def blocks(self, source: Path) -> Iterator["pd.DataFrame"]:
        """Yield the pairs that pass the cuts, numbered from 0, in one block or more."""
        count = 0
        for block in self._blocks(source):
            yield block.set_axis(range(count, count := count + len(block)))
        if not count:
            warnings.warn(f"{source} gives no pair: no image keeps two objects.", stacklevel=1)

    def _blocks(self, source: Path) -> Iterator["pd.DataFrame"]:
        from locative.io.tables.pairs import BLOCK, stream_pairs

        if not is_pairs_table(source):
            pairs = locative.make_pairs(self._objects(source), max_gap=self.max_gap)
            yield from (
                pairs.iloc[start : start + BLOCK] for start in range(0, len(pairs) or 1, BLOCK)
            )
            return
        if self.min_confidence:
            raise InputError(f"{source} is a pairs table, and --min-confidence is for detections.")
        for block in stream_pairs(source, skip_invalid=self.skip_invalid, encoding=self.encoding):
            yield block if self.max_gap is None else locative.near_pairs(block, self.max_gap)

    def _objects(self, source: Path) -> "pd.DataFrame":
        size = re.fullmatch(r"(\d+) ?[xX×,] ?(\d+)", self.image_size or "")
        if self.image_size and not size:
            raise BadParameter("write it as 640x480.", param_hint="--image-size")
        return locative.read_objects(
            source,
            min_confidence=self.min_confidence,
            coco=self.coco,
            names=self.names,
            images=self.images,
            image_size=(int(size[1]), int(size[2])) if size else None,
            encoding=self.encoding,
            skip_invalid=self.skip_invalid,
            keep_empty=True,
        )


def reads_boxes(command: Callable[..., None]) -> Callable[..., None]:
    """Offer a command's parameter `reading` as the options that make up a `Reading`."""
    own, shared = (inspect.signature(source).parameters for source in (command, Reading))

    @wraps(command)
    def expanded(**given: Any) -> None:
        reading = Reading(**{name: given.pop(name) for name in shared})
        command(**given, reading=reading)

    options = [
        p.replace(kind=p.KEYWORD_ONLY) for p in (own | shared).values() if p.name != "reading"
    ]
    expanded.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    expanded.__annotations__ = {option.name: option.annotation for option in options}
    return expanded


def is_export(source: Path) -> bool:
    """Going: use `is_pairs_table`."""
    return not is_pairs_table(source)


def read_labelled(source: str, skip_invalid: bool, encoding: str | None = None) -> Any:
    """Read a pairs file, or a corpus with the split that the book uses."""
    from locative.datasets.corpora import CORPORA

    if source.lower() in CORPORA and not Path(source).is_file():
        corpus = locative.load_corpus(source)
        return corpus.pairs.assign(split=["test" if test else "train" for test in corpus.test])
    return locative.read_pairs(source, skip_invalid=skip_invalid, encoding=encoding)
