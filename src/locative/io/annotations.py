"""Walk the files of labelling tools and detectors: VOC, COCO, YOLO, CVAT and LabelMe.

Values are passed on as written, each with its place, so that `objects` can say what is wrong.
"""

from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

import yaml

from locative.errors import InputError
from locative.io.tables import parse_json, read_text
from locative.relations.names import COCO_CLASSES

# The values that make up each kind of shape.
FIELDS = {
    "corners": ["xmin", "ymin", "xmax", "ymax"],
    "extent": ["x", "y", "width", "height"],
    "yolo": ["x", "y", "width", "height"],
    "rotated": ["xtl", "ytl", "xbr", "ybr", "rotation"],
    "ellipse": ["cx", "cy", "rx", "ry"],
    "circle": ["x", "y", "x", "y"],
}


class Shape(NamedTuple):
    """One marked object. `kind` is in `FIELDS`, or is "polygon", or names a shape with no area."""

    place: str
    image: str
    size: tuple[Any, Any]
    name: Any
    kind: str
    values: list[Any]
    confidence: Any = None


def xml_shapes(path: Path) -> Iterator[Shape]:
    """Walk a Pascal VOC or CVAT file."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML ({error}).") from None
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2].lower()
    if root.tag == "annotation":
        return _voc(root, path)
    if root.tag == "annotations" and root.find("track") is None:
        return _cvat(root, path)
    raise InputError(f'{path} is neither Pascal VOC nor "CVAT for images". Export one of those.')


def _voc(root: ElementTree.Element, path: Path) -> Iterator[Shape]:
    image = root.findtext("filename", "").strip() or path.stem
    size = root.findtext("size/width"), root.findtext("size/height")
    for number, node in enumerate(root.findall("object"), 1):
        box = [node.findtext(f"bndbox/{edge}") for edge in FIELDS["corners"]]
        name, score = node.findtext("name"), node.findtext("confidence") or node.findtext("score")
        yield Shape(f"{path}, object {number}", image, size, name, "corners", box, score)


def _cvat(root: ElementTree.Element, path: Path) -> Iterator[Shape]:
    kinds = {
        "box": ("corners", FIELDS["rotated"][:4]),
        "mask": ("extent", ["left", "top", "width", "height"]),
        "ellipse": ("ellipse", FIELDS["ellipse"]),
    }
    for frame in root.findall("image"):
        image, size = frame.get("name", ""), (frame.get("width"), frame.get("height"))
        for number, node in enumerate(frame, 1):
            kind, keys = kinds.get(node.tag, (node.tag, []))
            if kind == "corners" and "rotation" in node.attrib:
                kind, keys = "rotated", FIELDS["rotated"]
            points = node.get("points", "").replace(";", ",").split(",")
            values: list[Any] = [node.get(key) for key in keys] or list(points)
            place = f"{path}, image {image}, shape {number}"
            yield Shape(place, image, size, node.get("label"), kind, values)


def json_shapes(path: Path, coco: Path | None) -> list[Shape]:
    """Walk a LabelMe or COCO file. Detections take their images and classes from `coco`."""
    content = parse_json(read_text(path), path)
    try:
        if isinstance(content, dict) and "shapes" in content:
            return list(_labelme(content, path))
        if isinstance(content, dict):
            return list(_coco(content["annotations"], content, path))
        if coco is None:
            raise InputError(
                f"{path} looks like COCO detections, which hold no image sizes or class names. "
                "Give the COCO file that lists them with --coco."
            )
        return list(_coco(content, parse_json(read_text(coco), coco), path))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "its layout differs"
        files = f"{path} or {coco}" if coco else path
        raise InputError(f"{files} is not a COCO or LabelMe file: {cause}.") from None


def _labelme(content: dict[str, Any], path: Path) -> Iterator[Shape]:
    image = PureWindowsPath(content.get("imagePath") or path.stem).name
    size = content.get("imageWidth"), content.get("imageHeight")
    shapes: dict[Any, Shape] = {}
    for number, node in enumerate(content["shapes"], 1):
        kind = (node.get("shape_type") or "polygon").strip().lower()
        # A rectangle's corners are stored in the order of the drag, so none is "reversed".
        kind = "polygon" if kind in {"rectangle", "mask", "oriented_rectangle"} else kind
        values = [value for point in node.get("points") or [] for value in point]
        name, group = node.get("label"), node.get("group_id")
        key = (name, group) if group is not None and kind == "polygon" else number
        place = f"{path}, shape {number}"
        shape = Shape(place, image, size, name, kind, [], node.get("score"))
        shapes.setdefault(key, shape).values.extend(values)  # a group's parts are one object
    yield from shapes.values()


def _coco(nodes: list[dict[str, Any]], index: dict[str, Any], path: Path) -> Iterator[Shape]:
    images = {str(image["id"]).removesuffix(".0"): image for image in index["images"]}
    names = {str(kind["id"]).removesuffix(".0"): kind["name"] for kind in index["categories"]}
    if len({image["file_name"] for image in images.values()}) < len(index["images"]):
        raise InputError(f"{path}: two images share an id or a file name. Make each unique.")
    for number, node in enumerate(nodes, 1):
        place = f"{path}, annotation {number}"
        image = _look_up(images, node.get("image_id"), f"{place}: image_id", "the images")
        name = _look_up(names, node.get("category_id"), f"{place}: category_id", "the categories")
        size, box = (image.get("width"), image.get("height")), list(node.get("bbox") or [])
        yield Shape(place, image["file_name"], size, name, "extent", box, node.get("score"))


def yolo_shapes(
    path: Path, image: str, size: tuple[int, int], names: dict[str, str]
) -> Iterator[Shape]:
    """Walk a YOLO file: on each line a class, a centre, a size and perhaps a confidence."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if values := line.split():
            place = f"{path}, line {number}"
            if len(values) not in (5, 6):
                raise InputError(
                    f"{place}: {len(values)} values, where a YOLO box has class, x, y, width, "
                    "height and perhaps a confidence. Export boxes, not outlines or key points."
                )
            name = _look_up(names, values[0], f"{place}: class", f"the {len(names)} class names")
            yield Shape(place, image, size, name, "yolo", values[1:5], *values[5:])


def class_names(path: Path) -> dict[str, str]:
    """Read YOLO's class names by number: a name a line, or `names` in a YAML file."""
    built_in = str(path).lower() == "coco" and not path.is_file()
    names: Any = COCO_CLASSES if built_in else read_text(path).rstrip().splitlines()
    if path.suffix.lower() in {".yaml", ".yml"}:
        try:
            names = yaml.load("\n".join(names), yaml.BaseLoader)["names"]  # all text: `no`, `null`
        except (yaml.YAMLError, KeyError, TypeError):
            raise InputError(f"{path} is not a YAML file with a list of `names`.") from None
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): name for number, name in numbered}


def _look_up(table: dict[str, Any], key: Any, what: str, where: str) -> Any:
    try:
        return table[str(key).removesuffix(".0")]
    except KeyError:
        raise InputError(f"{what} {key} is not among {where}.") from None
