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
from locative.io.photographs.finding import Photographs
from locative.io.photographs.opening import photograph_size
from locative.io.tables.cells import as_numbers, as_text, printable
from locative.io.tables.faults import SIZE, Tally, box_faults, number_faults, refuse_faults
from locative.io.tables.pairs import BLOCK, EDGES, OBJECT_BOX, REQUIRED, SUBJECT_BOX, as_pairs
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
    return pairs_at(objects, np.concatenate(list(pair_ends(objects, max_gap)), axis=1))


def pair_ends(objects: pd.DataFrame, max_gap: float | None = None) -> Iterator[np.ndarray]:
    """Yield the row positions of each pair's subject and object, in one block or more.

    `objects` are checked, and all have a name. Pairs are in order of image, subject and object.
    """
    images, count = pd.factorize(objects["image"])[0], max(len(objects), 1)
    order = np.argsort(images, kind="stable")
    keys, total = [np.empty(0, int)], 0
    for first, second in _near(images[order], objects[EDGES + SIZE].to_numpy()[order], max_gap):
        keys += [first * count + second, second * count + first]
        if (total := total + 2 * len(first)) > MAX_ROWS:
            raise InputError(
                f"These objects form over {MAX_ROWS:,} pairs, which is the limit. "
                "Use --min-confidence or --max-gap, or fewer images at a time."
            )
    keys = [np.concatenate(keys)]
    keys[0].sort()
    for start in range(0, total or 1, BLOCK):
        yield order[np.array(np.divmod(keys[0][start : start + BLOCK], count))]


def pairs_at(objects: pd.DataFrame, ends: np.ndarray) -> pd.DataFrame:
    """Form the pairs table whose subjects and objects are at these row positions."""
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


def _near(
    images: np.ndarray, numbers: np.ndarray, max_gap: float | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each near pair once. A box is tried only against those that start within its reach."""
    boxes, sizes = numbers[:, :4], numbers[np.searchsorted(images, images), 4:]
    reach = np.hypot(*sizes.T) * min(2 if max_gap is None else max_gap, 2) + 1
    order = np.lexsort([boxes[:, 0], images])
    # Complex numbers sort by their real part first, so a search stays within one image.
    starts, stops = (images + 1j * boxes[:, 0])[order], (images + 1j * (boxes[:, 2] + reach))[order]
    positions = np.arange(len(order))
    counts = (np.searchsorted(starts, stops) - positions - 1).clip(min=0)
    for part in np.split(positions, np.flatnonzero(np.diff(counts.cumsum() // BLOCK)) + 1):
        left = np.repeat(part, counts[part])
        right = left + 1 + np.arange(len(left)) - np.searchsorted(left, left)
        first, second = order[left], order[right]
        if max_gap is not None:
            near = box_gap(boxes[first], boxes[second], sizes[first]) <= max_gap
            first, second = first[near], second[near]
        yield first, second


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
