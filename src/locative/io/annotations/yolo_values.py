"""Settle what follows the box on YOLO's lines, which do not say. Where in doubt, warn."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from locative.errors import InputError
from locative.io.annotations.records import Picture, numbers

IF_ANGLE = "If it is an angle, write each box's four corners instead."


class Line(NamedTuple):
    """A line of a picture's file: a class, and the values after it."""

    picture: Picture
    number: int
    label: str
    values: list[str]


def settle(lines: list[Line], pose: int) -> None:
    """Leave on each of a folder's lines a box or an outline, and then perhaps a confidence.

    `pose` is the number of values that are key points, where that is known.
    """
    longer = [line for line in lines if len(line.values) > 4]
    for line in longer:
        del line.values[4 : 4 + pose]
    if longer and not pose:
        _drop_key_points(longer)
    _drop_ids([line for line in longer if len(line.values) > 4])
    _move_confidences([line for line in longer if len(line.values) == 5])


def as_float(text: str) -> float:
    """Read a number, or give NaN."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _drop_key_points(lines: list[Line]) -> None:
    """Key points show by their visibility, which is 0, 1 or 2, or by lying within the box."""
    rows = [line.values for line in lines]
    flagged = [
        v for v in rows if len(v) % 3 == 1 and all(as_float(f) in (0, 1, 2) for f in v[6::3])
    ]
    # But a small outline's corners may lie on the picture's edge, and a last 2 may be an id.
    sure = {len(v) for v in flagged if len(v) > 16 or 2 in map(as_float, v[6:-1:3])}
    if len(flagged) == len(rows):
        sure |= {len(v) for v in flagged if len(v) % 2 or as_float(v[-1]) == 2}
    for values in flagged:
        if len(values) in sure:
            del values[4:]
    if len(set(map(len, rows))) == 1 and len(rows[0]) > 5:
        table = numbers([values[:6] for values in rows]).reshape(-1, 6)
        centre, size, point = np.hsplit(table, 3)
        on_box = (abs(point - centre) <= size / 2) | (point == 0)
        if on_box.all() and not _misfits(table[:, :4]) and (abs(size - centre) > size / 2).any():
            advice = "If they are a box and its key points, give kpt_shape in a YAML file of names."
            _warn(lines, f"no value was read as a key point. {advice}")


def _drop_ids(lines: list[Line]) -> None:
    """No coordinate or confidence exceeds 1, so a last value that does may be a tracker's id."""
    ends = [(line, as_float(line.values[-1])) for line in lines]
    ids = [(line.picture, end) for line, end in ends if end >= 0 and end.is_integer()]
    distinct, top = len(set(ids)) == len(ids), max((end for _, end in ids), default=0)
    for line, end in ends:
        is_id = distinct and end >= 0 and end.is_integer()
        if len(line.values) == 5 and (end < 0 or end > 1.05) and not is_id:
            raise InputError(
                f"{line.picture.file}, line {line.number}: the sixth value, {end:g}, is neither a "
                f"confidence in 0-1 nor a tracker's id, which is whole and unique. {IF_ANGLE}"
            )
    longest = max((len(line.values) for line in lines), default=0)
    # Trackers count from 1, and their files are numbered frames.
    counted = top <= len(ids) or all(picture.name[-1].isdigit() for picture, _ in ids)
    if longest == 5 and 1 < top <= 360 and (not counted or all(end % 15 == 0 for _, end in ids)):
        _warn(lines, f"the sixth value was read as a tracker's id, not as per cent. {IF_ANGLE}")
    # After a box, a 0 or a 1 is an id too, unless it is given twice.
    if top > 1 or (longest <= 6 and distinct and len(ids) == len(lines)):
        for line, end in ends:
            if end.is_integer():
                line.values.pop()


def _move_confidences(lines: list[Line]) -> None:
    """Some tools write the confidence second. Then the boxes fit their image only if so read."""
    table = numbers([line.values for line in lines]).reshape(-1, 5)
    last, second = _misfits(table[:, :4]), _misfits(table[:, 1:])
    if second < last:
        _warn(lines, "the second value was read as the confidence, since the boxes then fit.")
        for line in lines:
            line.values.append(line.values.pop(0))
    elif lines and not second:
        _warn(lines, "the last value was read as the confidence. If that is second, move it last.")
    elif (table[:, 4] == 0).any():
        _warn(lines, f"the sixth value was read as a confidence, though some are 0. {IF_ANGLE}")


def _misfits(boxes: np.ndarray) -> int:
    """Count the boxes, each a centre and a size in 0-1, that do not lie within the image."""
    return len(boxes) - int((abs(boxes[:, :2] - 0.5) + boxes[:, 2:] / 2 < 0.502).all(axis=1).sum())


def _warn(lines: list[Line], doubt: str) -> None:
    place = f"{lines[0].picture.file}, line {lines[0].number}"
    warnings.warn(f"{place}, and the lines like it in its folder: {doubt}", stacklevel=1)
