"""Read the objects that a detector or a labelling tool found, and form their ordered pairs."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.io.annotations.discovery import identify, read_export
from locative.io.annotations.records import (
    IGNORED_NAMES,
    LEFT_OUT,
    Picture,
    Shape,
    enclosing_box,
    number,
)
from locative.io.photographs.matching import Photographs
from locative.io.photographs.opening import photograph_size
from locative.io.tables.cells import as_numbers, as_text, printable
from locative.io.tables.faults import SIZE, Tally, box_faults, number_faults, refuse_faults
from locative.io.tables.pairs import EDGES, OBJECT_BOX, REQUIRED, SUBJECT_BOX, as_pairs
from locative.io.tables.reading import MAX_ROWS, require_columns, with_known_names
from locative.relations.boxes import box_gap
from locative.relations.corpus import ROLES

COLUMNS = ["image", *SIZE, "name", *EDGES, "confidence"]


def read_objects(
    path: str | Path,
    *,
    min_confidence: float = 0.0,
    coco: str | Path | None = None,
    names: str | Path | None = None,
    images: str | Path | None = None,
    image_size: tuple[int, int] | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    keep_empty: bool = False,
) -> pd.DataFrame:
    """Read a tool's file, or its export from the top folder: a row an object.

    The tool writes VOC, COCO, YOLO, KITTI, CVAT, LabelMe or Label Studio. The columns are `image,
    image_width, image_height, name, xmin, ymin, xmax, ymax`, `id` (the object's number in its
    image) and, if the files give any, `confidence`. COCO detections need `coco`, the file that
    lists their images and categories. YOLO needs `names`, a file of class names or "coco", and the
    `images` folder or one `image_size`, unless they lie where YOLO keeps them. `encoding` is that
    of files which are not Unicode. `keep_empty` gives an image with no object a row with no name.
    """
    pictures = read_export(Path(path), Path(coco) if coco else None, names, encoding)
    identified = identify(pictures, Photographs(Path(path), images))
    rows, left_out = [], Counter[str]()
    for image, picture, photograph in identified:
        size = None
        for shape in picture.shapes:
            kind = "ignored" if str(shape.name).strip() in IGNORED_NAMES else shape.kind
            if kind in LEFT_OUT:
                left_out[LEFT_OUT[kind]] += 1
            else:
                size = size or _size(picture, photograph, image_size)
                rows.append(_row(image, size, shape))
    for what, count in left_out.items():
        warnings.warn(f"Left out {count:,} {what}.", stacklevel=2)

    table = pd.DataFrame(rows, columns=[*COLUMNS, "place", "fault"])
    table = table.astype(dict.fromkeys([*SIZE, *EDGES, "confidence"], float))
    table["id"] = table.groupby("image").cumcount() + 1
    if table["confidence"].isna().all():
        del table["confidence"]
        if min_confidence and rows:
            warnings.warn(f"{path} gives no confidences, so no object was cut.", stacklevel=2)
    elif min_confidence:  # 0 cuts nothing, since some detectors' scores are negative
        table = table[~(table["confidence"] < min_confidence)]
    faults = [(table["fault"] != "", "{fault}"), *box_faults(table, {"the box": EDGES})]
    tally = Tally(table["place"].get, skip_invalid, "object")
    table = table[tally.valid(table, faults)]
    tally.report()
    table = _without_repeats(table).drop(columns=["place", "fault"]).reset_index(drop=True)
    if keep_empty:
        every = pd.DataFrame({"image": [image for image, _, _ in identified]})
        return every.merge(table.astype({"id": "Int64"}), how="left", on="image")
    return table


def as_objects(frame: pd.DataFrame) -> pd.DataFrame:
    """Normalise and check a DataFrame of objects, and number its rows from 0.

    A row with neither a name nor a box stands for an image with no object.
    """
    frame = with_known_names(frame, COLUMNS)
    require_columns("The table of objects", list(frame), COLUMNS[:-1], COLUMNS)
    numbers = as_numbers(frame[SIZE + EDGES])
    image, name = as_text(frame["image"]), as_text(frame["name"])
    real = (name != "").to_numpy() | numbers[EDGES].notna().to_numpy().any(axis=1)
    faults = [(name == "", "name is missing"), *number_faults(frame, numbers)]
    faults += box_faults(numbers, {"the box": EDGES})
    faults = [(rows & real, cause) for rows, cause in faults]
    refuse_faults(frame, [(image == "", "image is missing"), *faults])
    return frame.assign(**numbers, image=image, name=name.where(real)).reset_index(drop=True)


def is_objects(frame: pd.DataFrame) -> bool:
    """Tell a table of objects from one of pairs."""
    columns = with_known_names(frame, ["subject", "name"]).columns
    return "name" in columns and "subject" not in columns


def make_pairs(objects: pd.DataFrame, *, max_gap: float | None = None) -> pd.DataFrame:
    """Form the pairs table: each object as subject with every other object of its image.

    `max_gap` keeps the pairs whose boxes are at most this share of the image's diagonal apart;
    0 keeps those that touch. Further columns come along, as `subject_id`, `object_id` and so on.
    """
    objects = as_objects(objects).dropna(subset="name")
    numbers = objects[EDGES + SIZE].to_numpy()
    found, total = [np.empty((2, 0), int)], 0
    for rows in objects.groupby("image", sort=False).indices.values():
        parts = []
        for ends in _near(rows, numbers, max_gap):
            parts.append(ends)
            if (total := total + ends.shape[1]) > MAX_ROWS:
                raise InputError(
                    f"These objects form over {MAX_ROWS:,} pairs, which is the limit. "
                    "Use --min-confidence or --max-gap, or fewer images at a time."
                )
        ends = np.concatenate(parts, axis=1)
        found.append(ends if len(parts) == 1 else ends[:, np.lexsort(ends[::-1])])
    ends = np.concatenate(found, axis=1)
    shared, own = objects[["image", *SIZE]], objects.drop(columns=["image", *SIZE])
    sides = [shared.iloc[ends[0]]] + [
        own.iloc[rows].add_prefix(f"{role}_").rename(columns={f"{role}_name": role})
        for role, rows in zip(ROLES, ends, strict=True)
    ]
    pairs = pd.concat([side.reset_index(drop=True) for side in sides], axis=1)
    return as_pairs(pairs[REQUIRED + [name for name in pairs if name not in REQUIRED]])


def near_pairs(pairs: pd.DataFrame, max_gap: float) -> pd.DataFrame:
    """Keep the pairs whose boxes are at most `max_gap` of the image's diagonal apart."""
    pairs = as_pairs(pairs, boxes=True)
    gaps = box_gap(*(pairs[columns].to_numpy() for columns in (SUBJECT_BOX, OBJECT_BOX, SIZE)))
    return pairs[gaps <= max_gap].reset_index(drop=True)


def _near(rows: np.ndarray, numbers: np.ndarray, max_gap: float | None) -> Iterator[np.ndarray]:
    """Yield the two ends of one image's pairs. A crowd is taken in strips, from left to right."""
    boxes, size, strip = numbers[:, :4], numbers[rows[:1], 4:], 128
    order = rows if len(rows) <= strip else rows[np.argsort(boxes[rows, 0])]
    for start in range(0, len(rows), strip):
        subjects, others = order[start : start + strip], rows
        if max_gap is not None and len(rows) > strip:
            hull = np.r_[boxes[subjects, :2].min(axis=0), boxes[subjects, 2:].max(axis=0)]
            others = rows[box_gap(hull[None], boxes[rows], size) <= max_gap]
        first, second = np.nonzero(subjects[:, None] != others)
        ends = np.array([subjects[first], others[second]])
        if max_gap is not None:
            ends = ends[:, box_gap(boxes[ends[0]], boxes[ends[1]], size) <= max_gap]
        yield ends


def _size(picture: Picture, photograph: Path | None, given: tuple[int, int] | None) -> Any:
    """Give the size that the file states or, if it states none or zero, the photograph's."""
    if picture.has_size:
        return picture.size
    if given:
        return given
    if photograph:
        return photograph_size(photograph)
    raise InputError(
        f"{picture.file} gives no size for {picture.name}, and no image has that name. "
        "Give the folder of images with --images, or their size with --image-size."
    )


def _row(image: str, size: tuple[Any, Any], shape: Shape) -> list[Any]:
    """Give a row of `COLUMNS`, its place, and what could not be read, if anything."""
    name = printable("" if shape.name is None else shape.name).strip()
    numbers, confidence, fault = [math.nan] * 6, math.nan, ""
    try:
        if shape.confidence is not None:
            confidence = number(shape.confidence, "the confidence")
        if not image or not name:
            raise ValueError(f"the {'class' if image else 'image'} name is missing")
        width, height = number(size[0], "the image width"), number(size[1], "the image height")
        numbers = [width, height, *enclosing_box(shape, width, height)]
    except ValueError as error:
        fault = printable(error)
    return [image, *numbers[:2], name, *numbers[2:], confidence, printable(shape.place), fault]


def _without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Keep one of each box that is written more than once for a class: the surest, or the first."""
    ranked = table
    if "confidence" in table:
        ranked = table.sort_values("confidence", ascending=False, kind="stable")
    if (again := ranked.duplicated(["image", "name", *EDGES]).sort_index()).any():
        first = table["place"][again].iloc[0]
        warnings.warn(
            f"Counted {again.sum():,} repeated boxes once. The first is {first}.", stacklevel=3
        )
    return table[~again]
