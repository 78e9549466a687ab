"""What the readers of labelling tools' files give: pictures, and the shapes marked on them.

Values are passed on as written, each with its place, so that an error can say what is wrong.
"""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from locative.errors import InputError

# The values that make up each kind of shape. A "polygon" has an x and a y for each corner.
FIELDS = {
    "corners": ["xmin", "ymin", "xmax", "ymax"],
    "extent": ["x", "y", "width", "height"],
    "hinged": ["x", "y", "width", "height"],  # it turns about its first corner, not its centre
    "centred": ["x", "y", "width", "height"],
    "ellipse": ["cx", "cy", "rx", "ry"],
    "circle": ["x", "y", "x", "y"],
}
# Kinds of mark that are no objects, each with the words under which it is counted.
NO_AREA = "point points line linestrip polyline skeleton keypoint tag".split()
LEFT_OUT = dict.fromkeys(NO_AREA, "points, lines or tags, which have no box") | {
    "crowd": "crowd regions",
    "ignored": "regions marked to be ignored",
    "outside": "shapes marked as outside the picture",
    "part": "parts of objects",
    "superseded": "regions of a task's cancelled, earlier or predicted annotations",
}
IGNORED_NAMES = {"__ignore__", "_background_", "DontCare"}


class Shape(NamedTuple):
    """One mark on a picture."""

    place: str
    name: Any
    kind: str
    values: Sequence[Any] = ()
    confidence: Any = None
    turn: Any = None  # degrees clockwise
    whole: int | None = None  # the value that spans the picture, where values are not pixels


@dataclass(eq=False)
class Picture:
    """One image, as one file describes it."""

    file: Path
    name: str
    size: tuple[Any, Any] = (None, None)
    shapes: list[Shape] = field(default_factory=list)
    folder: str = ""  # its subset, or its folder, where the file gives one apart from the name
    alone: bool = False  # the file is for this image only, and so is named after it

    @property
    def has_size(self) -> bool:
        """Whether the file states a size. Tools that did not find one write 0."""
        return all(str(side or "").strip("0. \n\t") for side in self.size)


def enclosing_box(shape: Shape, width: float, height: float) -> list[float]:
    """Give the upright box, in pixels, round a shape. Raise `ValueError` with what is wrong."""
    values = _pixels(shape, width, height)
    turn = math.radians(number(shape.turn or 0, "the rotation"))
    cos, sin = math.cos(turn), math.sin(turn)
    x, y, a, b = values[:4]  # These become the centre, and the reach across and down from it.
    match shape.kind:
        case "polygon":
            box = [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
            return [round(edge, 2) for edge in box] if shape.whole else box
        case "corners" if not turn:
            return values
        case "extent" if not turn:
            return [x, y, round(x + a, 6), round(y + b, 6)]
        case "corners":
            x, y, a, b = (x + a) / 2, (y + b) / 2, (a - x) / 2, (b - y) / 2
        case "extent":
            x, y, a, b = x + a / 2, y + b / 2, a / 2, b / 2
        case "hinged":
            x, y, a, b = x + (a * cos - b * sin) / 2, y + (a * sin + b * cos) / 2, a / 2, b / 2
        case "centred":
            a, b = a / 2, b / 2
        case "circle":
            a = b = math.hypot(a - x, b - y)
    if turn and shape.kind == "ellipse":
        a, b = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
    elif turn:
        a, b = a * abs(cos) + b * abs(sin), a * abs(sin) + b * abs(cos)
    # YOLO's six decimals fix an edge to about a hundredth of a pixel: drop the noise.
    return [round(edge, 2) for edge in (x - a, y - b, x + a, y + b)]


def number(value: Any, what: str) -> float:
    """Read a finite number, or raise `ValueError` with what is wrong."""
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(found := float(value)):
            return found
    text = "" if value is None else str(value).strip()
    if re.fullmatch(r"[1-9]\d?,\d{3}", text):
        raise ValueError(f"{what} is {text}, which is ambiguous: write it with no comma")
    if re.fullmatch(r"-?\d{1,9},\d+", text):
        return float(text.replace(",", "."))
    raise ValueError(
        f"{what} is {text[:40]!r}, not a finite number" if text else f"{what} is missing"
    )


def id_key(value: Any) -> str:
    """One key for 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")


def by_id(entries: Iterable[tuple[Any, Any]], path: Path) -> dict[str, Any]:
    """Index class names by their ids, and refuse an id with two names."""
    names: dict[str, Any] = {}
    for key, name in entries:
        if (first := names.setdefault(id_key(key), name)) != name:
            raise InputError(f"{path}: id {key} is both {first} and {name}. Give each its own.")
    return names


def look_up(table: dict[str, Any], key: Any, what: str, where: str) -> Any:
    """Give what an id stands for."""
    try:
        return table[id_key(key)]
    except KeyError:
        raise InputError(f"{what} {key} is not among {where}.") from None


def _pixels(shape: Shape, width: float, height: float) -> list[float]:
    if shape.kind != "polygon" and shape.kind not in FIELDS:
        raise ValueError(f"a shape of type {shape.kind!r} cannot be read as a box")
    fields = FIELDS.get(shape.kind) or ["x", "y"] * max(2, len(shape.values) // 2)
    if len(shape.values) != len(fields):
        raise ValueError(f"the shape has {len(shape.values)} numbers, not {len(fields)}")
    values = list(map(number, shape.values, fields))
    if shape.whole:
        return [value * (width, height)[i % 2] / shape.whole for i, value in enumerate(values)]
    return values
