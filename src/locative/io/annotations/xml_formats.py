"""Read annotations in XML: Pascal VOC, and CVAT for images."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from locative.errors import InputError
from locative.io.annotations.records import FIELDS, Picture, Shape
from locative.io.text import open_bytes, read_text

CVAT_KINDS = {
    "box": ("corners", ["xtl", "ytl", "xbr", "ybr"]),
    "mask": ("extent", ["left", "top", "width", "height"]),
    "ellipse": ("ellipse", FIELDS["ellipse"]),
}


def read_xml(path: Path, encoding: str | None) -> list[Picture] | None:
    """Give a file's pictures, or None if it is of neither format."""
    with open_bytes(path) as file:
        declared = re.match(rb"<\?xml[^>]*encoding=.(?!(?i:utf))([\w-]+)", file.read(100))
    try:
        root = fromstring(read_text(path, encoding or (declared and declared[1].decode())).lstrip())
    except ParseError as error:
        raise InputError(f"{path}: not valid XML ({error}).") from None
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2].lower()
    if root.tag == "annotation":
        size = root.findtext("size/width"), root.findtext("size/height")
        name = root.findtext("filename", "").strip() or path.stem
        return [Picture(path, name, size, list(_voc_shapes(root, path)), alone=True)]
    if root.tag == "annotations" and root.find("track") is not None:
        raise InputError(f'{path} is "CVAT for video". Export it as "CVAT for images".')
    return list(_cvat(root, path)) if root.tag == "annotations" else None


def _voc_shapes(root: Element, path: Path) -> Iterator[Shape]:
    for number, node in enumerate(root.findall("object"), 1):
        place, name = f"{path}, object {number}", node.findtext("name")
        score = node.findtext("confidence") or node.findtext("score")
        yield from (Shape(place, name, "part") for _ in node.findall("part"))
        values: list[Any] = [node.findtext(f"bndbox/{edge}") for edge in FIELDS["corners"]]
        kind, turn = "corners", node.findtext("attributes/attribute[name='rotation']/value")  # CVAT
        if not any(values) and node.find("robndbox") is not None:  # roLabelImg, in radians
            *values, turn = (node.findtext(f"robndbox/{key}") for key in "cx cy w h angle".split())
            with suppress(ValueError):
                turn = str(math.degrees(float(turn or 0)))
            kind = "centred"
        elif not any(values) and node.find("polygon/x1") is not None:  # Roboflow
            kind, values = "polygon", [corner.text for corner in node.findall("polygon/*")]
        yield Shape(place, name, kind, values, score, turn)


def _cvat(root: Element, path: Path) -> Iterator[Picture]:
    tasks: dict[tuple[str, str], str | None] = {}
    for frame in root.findall("image"):
        name, folder, task = frame.get("name", ""), frame.get("subset", ""), frame.get("task_id")
        if tasks.setdefault((folder, name), task) != task:
            folder = f"{folder}/task_{task}".lstrip("/")
        shapes = [
            _cvat_shape(node, f"{path}, image {name}, shape {number}")
            for number, node in enumerate(frame, 1)
        ]
        yield Picture(path, name, (frame.get("width"), frame.get("height")), shapes, folder)


def _cvat_shape(node: Element, place: str) -> Shape:
    kind, keys = CVAT_KINDS.get(node.tag, (node.tag, []))
    points: list[Any] = node.get("points", "").replace(";", ",").split(",")
    values = [node.get(key) for key in keys] or points
    kind = "outside" if node.get("outside") == "1" else kind
    return Shape(place, node.get("label"), kind, values, node.get("score"), node.get("rotation"))
