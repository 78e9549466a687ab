"""Read annotations in plain text, a file an image and a line an object: YOLO and KITTI."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from locative.errors import InputError
from locative.io.annotations.records import Picture, Shape, by_id, id_key, look_up
from locative.io.files import find_files
from locative.io.text import read_text
from locative.relations.names import COCO_CLASSES

NAME_FILES = r"(?i:(classes|labels)\.txt|.*\.(names|labels|ya?ml))"
KITTI_LINE = r"[^\W\d][^:\n]{0,99}( [-+]?[\d.]\S*){14}"
BOX_LINE = re.compile(
    r"^[ \t]*[^\s:]+([ \t;]+-?[\d.,]+(e[-+]?\d+)?){3}|^\d+(,-?[\d.]+){4}|^" + KITTI_LINE, re.M
)
# No coordinate or confidence exceeds 1, so a whole number that does is a tracker's id.
TRACKED_LINE = re.compile(r"^[ \t]*(\S+[ \t]+){5,}([2-9]|[1-9]\d+)(\.0*)?[ \t]*$", re.M)
COCO_POSE = 17 * 3  # the values that follow a box, from Ultralytics' ready-made pose models


class Classes(NamedTuple):
    """YOLO's class names by number, and how many values of key points follow each box."""

    names: dict[str, str]
    pose: int = 0


def read_lines(
    texts: dict[Path, str], top: Path, names: str | Path | None, encoding: str | None
) -> Iterator[Picture]:
    """Give a picture for each file's text. With no `names`, take those nearest to each file."""
    lengths = {len(line.split()) for text in texts.values() for line in text.splitlines()} - {0}
    coco_pose = len(lengths) == 1 and 0 <= min(lengths) - 5 - COCO_POSE <= 2
    given = _classes(Path(names), encoding) if names else None
    nearest = cache(partial(_nearest_classes, top=top, encoding=encoding))
    tracked = {path.parent for path, text in texts.items() if TRACKED_LINE.search(text)}
    for path, text in texts.items():
        numbered = enumerate(map(str.split, text.splitlines()), 1)
        lines = {f"{path}, line {n}": v for n, v in numbered if v and not v[0].startswith("#")}
        if all(re.fullmatch(KITTI_LINE, " ".join(v)) for v in islice(lines.values(), 1)):
            shapes = [_kitti(place, values) for place, values in lines.items()]
        elif classes := given or nearest(path.parent):
            pose = classes.pose or COCO_POSE * coco_pose
            shapes = list(_yolo(lines, classes.names, pose, path.parent in tracked))
        else:
            raise InputError(
                f"{path} is not a pairs table. If it holds YOLO boxes, give the file of class "
                "names (classes.txt or data.yaml) with --names, or use --names coco."
            )
        yield Picture(path, path.stem, shapes=shapes, alone=True)


def _kitti(place: str, values: list[str]) -> Shape:
    """A line is a class, which CVAT lets hold spaces, 14 numbers, and perhaps a confidence."""
    words = max((n for n, value in enumerate(values, 1) if value[0].isalpha()), default=1)
    words = max(1, min(words, len(values) - 14), len(values) - 15)
    numbers = values[words:]
    confidence = numbers[14] if len(numbers) > 14 else None
    return Shape(place, " ".join(values[:words]), "corners", numbers[3:7], confidence)


def _yolo(
    lines: dict[str, list[str]], names: dict[str, str], pose: int, tracked: bool
) -> Iterator[Shape]:
    """A line is a class, a box or an outline, and then perhaps a confidence and a tracker's id."""
    ends = [values[-1] for values in lines.values() if len(values) > 5 + pose]
    # After a box, a 0 or a 1 is an id too, unless it is given twice.
    boxes = all(len(values) <= 7 + pose for values in lines.values())
    tracked |= boxes and all(map(_is_whole, ends)) and len(set(ends)) == len(ends)
    for place, (label, *values) in lines.items():
        if len(values) < 4 + pose:
            raise InputError(
                f"{place}: {len(values) + 1} values, where a YOLO box has class, x, y, width and "
                f"height{f', and {pose} for its key points' if pose else ''}, with spaces between."
            )
        with suppress(ValueError):  # NumPy saves 1 as 1.000000000000000000e+00
            label = id_key(float(label))
        name = look_up(names, label, f"{place}: class", f"the {len(names)} class names")
        del values[4 : 4 + (pose or _visible_points(values))]
        if len(values) > 4 and _is_whole(values[-1]) and tracked:
            values.pop()
        confidence = values.pop() if len(values) % 2 else None
        kind = "centred" if len(values) == 4 else "polygon"
        yield Shape(place, name, kind, values, confidence, whole=1)


def _visible_points(values: list[str]) -> int:
    """Count the values that are key points: an x, a y, and a visibility of 0, 1 or 2."""
    flags = values[6::3]
    if len(values) % 3 != 1 or not all(_is_whole(flag) and float(flag) <= 2 for flag in flags):
        return 0
    # A small outline's corners may lie on the picture's edge, at 0 or 1.
    return len(values) - 4 if len(flags) > 4 or 2 in map(float, flags[:-1]) else 0


def _is_whole(text: str) -> bool:
    return bool(re.fullmatch(r"\d+(\.0*)?", text))


def _nearest_classes(folder: Path, top: Path, encoding: str | None) -> Classes | None:
    """Look in a folder, then upwards as far as two folders above the `top` one."""
    depth, folder = len(folder.relative_to(top).parts), folder.resolve()
    for place in [folder, *folder.parents[: depth + 2]]:
        try:
            files = [f for f in find_files(place, deep=False) if re.fullmatch(NAME_FILES, f.name)]
        except InputError:  # a folder above that may not be listed
            return None
        found = {file: _classes(file, encoding) for file in files if _lists_names(file)}
        if any(found[file].names != found[min(found)].names for file in found):
            both = " and ".join(map(str, found))
            raise InputError(f"{both} give different class names. Choose one with --names.")
        if found:
            return max(found.values(), key=lambda classes: classes.pose)
    return None


def _lists_names(path: Path) -> bool:
    is_yaml = path.suffix.lower() in {".yaml", ".yml"}
    return not is_yaml or bool(re.search(r"\bnames\W?\s*:", read_text(path, "latin-1")))


def _classes(path: Path, encoding: str | None) -> Classes:
    """Read a file with a name a line, or a YAML file with `names`."""
    if path.suffix.lower() not in {".yaml", ".yml"}:
        built_in = str(path).lower() == "coco" and not path.is_file()
        listed = COCO_CLASSES if built_in else read_text(path, encoding).rstrip().splitlines()
        return Classes(by_id(enumerate(listed), path))
    try:
        # As nodes, `no` and `null` stay text, and a repeated number is not lost.
        document: Any = yaml.compose(read_text(path, encoding))
        nodes = {key.value: node for key, node in document.value}
        entries = [
            (entry[0].value, entry[1].value) if isinstance(entry, tuple) else (i, entry.value)
            for i, entry in enumerate(nodes["names"].value)
        ]
        count = int(nodes["nc"].value) if "nc" in nodes else len(entries)
        points, each = (
            [int(n.value) for n in nodes["kpt_shape"].value] if "kpt_shape" in nodes else (0, 0)
        )
    except InputError:
        raise
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a YAML file with a list of `names`.") from None
    if count != len(entries):
        raise InputError(f"{path}: nc is {count}, but names lists {len(entries)}. Correct one.")
    return Classes(by_id(entries, path), points * each)
