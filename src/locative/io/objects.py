"""Read the objects that a detector or a labelling tool found, and form their ordered pairs."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.io import annotations
from locative.io.annotations import FIELDS, Shape
from locative.io.faults import SIZE, Tally, box_faults
from locative.io.pairs import EDGES, OBJECT_BOX, REQUIRED, SUBJECT_BOX, as_pairs
from locative.io.pictures import find_photographs, photograph_size
from locative.io.tables import MAX_ROWS
from locative.progress import track
from locative.relations.corpus import ROLES

MAX_OBJECTS = 300  # in one image: 89,700 ordered pairs
NAME_FILES = ["classes.txt", "obj.names", "classes.names", "data.yaml", "dataset.yaml"]
NO_AREA = {"point", "points", "line", "linestrip", "polyline", "skeleton", "tag"}
COLUMNS = ["place", "image", *SIZE, "name", *EDGES, "confidence", "fault"]


def holds_objects(path: Path) -> bool:
    """Tell annotations from a pairs table, which may also be saved as .txt or .json."""
    if path.suffix.lower() in {".txt", ".json"}:
        with suppress(OSError), path.open("rb") as file:
            start = file.read(20_000).replace(b"\0", b"")
            return not re.search(rb"(?i)subject.?[xy].?m(in|ax)", start)
    return path.is_dir() or path.suffix.lower() == ".xml"


def read_objects(
    path: str | Path,
    *,
    min_confidence: float = 0.0,
    coco: str | Path | None = None,
    names: str | Path | None = None,
    images: str | Path | None = None,
    image_size: tuple[int, int] | None = None,
    skip_invalid: bool = False,
) -> pd.DataFrame:
    """Read a VOC, COCO, YOLO, CVAT or LabelMe file, or a folder of them: a row an object.

    The columns are `image, image_width, image_height, name, xmin, ymin, xmax, ymax`, `id` (the
    object's number in its image) and, if the files give any, `confidence`. COCO detections need
    `coco`, the file that lists their images and categories. YOLO needs `names`, a file of class
    names or "coco", and the `images` folder or one `image_size`,
    unless they lie where YOLO keeps them.
    """
    files = _files(Path(path))
    if files[0].suffix.lower() == ".txt":
        walked = _yolo(files, names, images, image_size)
    elif files[0].suffix.lower() == ".json":
        walked = (annotations.json_shapes(file, Path(coco) if coco else None) for file in files)
    else:
        walked = (list(annotations.xml_shapes(file)) for file in files)

    rows, sources, flat = [], dict[str, Path](), 0
    for file, shapes in zip(track(files, "Reading", len(files)), walked, strict=True):
        for shape in shapes:
            if sources.setdefault(shape.image, file) != file:
                both = f"{sources[shape.image]} and {file}"
                raise InputError(f"{both} both describe {shape.image}. Correct or remove one.")
            if shape.kind in NO_AREA:
                flat += 1
            else:
                rows.append(_row(shape))
    if flat:
        warnings.warn(f"Left out {flat:,} points, lines or tags: they have no box.", stacklevel=2)

    table = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys([*SIZE, *EDGES], float))
    table["id"] = table.groupby("image").cumcount() + 1
    if table["confidence"].notna().any():
        table = table[~(table["confidence"] < min_confidence)]
    else:
        del table["confidence"]
        if min_confidence and rows:
            warnings.warn(f"{path} gives no confidences, so no object was cut.", stacklevel=2)
    faults = [(table["fault"] != "", "{fault}"), *box_faults(table, {"the box": EDGES})]
    tally = Tally(table["place"].get, skip_invalid, "object")
    valid = tally.valid(table, faults)
    tally.report()
    return table[valid].drop(columns=["place", "fault"]).reset_index(drop=True)


def make_pairs(objects: pd.DataFrame, *, max_gap: float | None = None) -> pd.DataFrame:
    """Form the pairs table: each object as subject with every other object of its image.

    `max_gap` keeps the pairs whose boxes are at most this share of the image's diagonal apart;
    0 keeps those that touch. Further columns come along, as `subject_id`, `object_id` and so on.
    """
    boxes, sizes = objects[EDGES].to_numpy(float), objects[SIZE].to_numpy(float)
    found, total = [np.empty((2, 0), int)], 0
    for image, rows in objects.groupby("image", sort=False).indices.items():
        if len(rows) > MAX_OBJECTS:
            raise InputError(
                f"{image} has {len(rows):,} objects, past the limit of {MAX_OBJECTS} an image. "
                "Keep the surest with --min-confidence, or cut the image into tiles."
            )
        ends = rows[np.argwhere(~np.eye(len(rows), dtype=bool)).T]
        if max_gap is not None:
            ends = ends[:, box_gap(boxes[ends[0]], boxes[ends[1]], sizes[ends[0]]) <= max_gap]
        found.append(ends)
        if (total := total + ends.shape[1]) > MAX_ROWS:
            raise InputError(
                f"These objects form over {MAX_ROWS:,} pairs, which is the limit. "
                "Use --min-confidence or --max-gap, or fewer images at a time."
            )
    ends = np.concatenate(found, axis=1)
    shared, own = objects[["image", *SIZE]], objects.drop(columns=["image", *SIZE])
    parts = [shared.iloc[ends[0]]] + [
        own.iloc[rows].add_prefix(f"{role}_").rename(columns={f"{role}_name": role})
        for role, rows in zip(ROLES, ends, strict=True)
    ]
    pairs = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    return pairs[REQUIRED + [name for name in pairs if name not in REQUIRED]]


def near_pairs(pairs: pd.DataFrame, max_gap: float) -> pd.DataFrame:
    """Keep the pairs whose boxes are at most `max_gap` of the image's diagonal apart."""
    pairs = as_pairs(pairs, boxes=True)
    gaps = box_gap(*(pairs[columns].to_numpy() for columns in (SUBJECT_BOX, OBJECT_BOX, SIZE)))
    return pairs[gaps <= max_gap].reset_index(drop=True)


def box_gap(first: np.ndarray, second: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Give the shortest distance between two boxes, as a share of the image's diagonal."""
    apart = np.maximum(first[:, :2] - second[:, 2:], second[:, :2] - first[:, 2:]).clip(min=0)
    return np.hypot(*apart.T) / np.hypot(*sizes.T)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in {".xml", ".json", ".txt"}
        and file.name.lower() not in NAME_FILES
        and not file.name.lower().startswith((".", "readme"))
    ]
    kinds = sorted({file.suffix.lower() for file in files})
    if len(kinds) != 1:
        raise InputError(
            f"{path} holds {' and '.join(kinds) or 'no .xml, .json or .txt'} files. "
            "Name one file, or the very folder that holds the annotations, all of one kind."
        )
    return files


def _yolo(
    files: list[Path],
    names: str | Path | None,
    images: str | Path | None,
    size: tuple[int, int] | None,
) -> Iterator[list[Shape]]:
    folder = files[0].absolute().parent
    nearby = (place / name for place in [folder, *folder.parents[:2]] for name in NAME_FILES)
    names = names or next(filter(Path.is_file, nearby), None)
    if names is None:
        raise InputError(
            f"{files[0]} is not a pairs table. If it holds YOLO boxes, give the file of class "
            "names (classes.txt or data.yaml) with --names, or use --names coco."
        )
    classes = annotations.class_names(Path(names))
    photographs = find_photographs(folder, images)
    for file in files:
        if photograph := photographs.get(file.stem):
            image, pixels = photograph.name, size or photograph_size(photograph)
        elif size:
            image, pixels = file.stem, size
        else:
            raise InputError(
                f"{file}: YOLO boxes need the image's size, and no image is named {file.stem}. "
                "Give the folder of images with --images, or their size with --image-size."
            )
        yield list(annotations.yolo_shapes(file, image, pixels, classes))


def _row(shape: Shape) -> list[Any]:
    """Give a row of `COLUMNS`, whose last entry says what could not be read, if anything."""
    image, name = (str("" if text is None else text).strip() for text in (shape.image, shape.name))
    numbers, confidence, fault = [math.nan] * 6, math.nan, ""
    try:
        if shape.confidence is not None:
            confidence = _number(shape.confidence, "the confidence")
        if not image or not name:
            raise ValueError(f"the {'class' if image else 'image'} name is missing")
        size = [
            _number(*cell)
            for cell in zip(shape.size, ["the image width", "the image height"], strict=True)
        ]
        numbers = size + _box(shape, *size)
    except ValueError as error:
        fault = str(error)
    return [shape.place, image, *numbers[:2], name, *numbers[2:], confidence, fault]


def _box(shape: Shape, width: float, height: float) -> list[float]:
    """Give the upright box, in pixels, that encloses a shape."""
    if shape.kind != "polygon" and shape.kind not in FIELDS:
        raise ValueError(f"a shape of type {shape.kind!r} cannot be read as a box")
    fields = FIELDS.get(shape.kind, ["x", "y"] * max(2, len(shape.values) // 2))
    if len(shape.values) != len(fields):
        raise ValueError(f"the shape has {len(shape.values)} numbers, not {len(fields)}")
    values = [_number(value, field) for value, field in zip(shape.values, fields, strict=True)]
    x, y, a, b = values[:4]
    match shape.kind:
        case "corners":
            return values
        case "polygon":
            return [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
        case "extent":
            return [x, y, round(x + a, 6), round(y + b, 6)]
        case "yolo":
            x, y, a, b = x * width, y * height, a * width / 2, b * height / 2
        case "circle":
            a = b = math.hypot(a - x, b - y)
        case "rotated":
            cos, sin = (abs(f(math.radians(values[4]))) for f in (math.cos, math.sin))
            x, y, a, b = (x + a) / 2, (y + b) / 2, (a - x) / 2, (b - y) / 2
            a, b = a * cos + b * sin, a * sin + b * cos
    # YOLO's six decimals fix an edge to about a hundredth of a pixel: drop the noise.
    return [round(edge, 2) for edge in (x - a, y - b, x + a, y + b)]


def _number(value: Any, what: str) -> float:
    text = "" if value is None else str(value).strip()
    if re.fullmatch(r"[1-9]\d?,\d{3}", text):
        raise ValueError(f"{what} is {text}, which is ambiguous: write it with no comma")
    with suppress(ValueError):
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    raise ValueError(
        f"{what} is {text[:40]!r}, not a finite number" if text else f"{what} is missing"
    )
