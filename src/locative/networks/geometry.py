"""The geometry that the networks see, and the same pairs seen another way."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from locative.relations.boxes import box, box_gap, columns, image_size
from locative.relations.corpus import DEPTH_COLUMNS, EDGES, ROLES


def box_features(
    subject: np.ndarray, landmark: np.ndarray, aspect: np.ndarray
) -> dict[str, np.ndarray]:
    """Each feature under the name `group: feature`, from edges as shares of the image's sides.

    Offsets pass through `arcsinh`, which is linear near 0 and logarithmic far from it: whether
    two edges touch matters more than how far apart they are. `book/_static/explorer-answers.js`
    computes the same features in the same order.
    """
    edges = dict(zip(ROLES, (subject, landmark), strict=True))
    sizes = {role: edge[2:] - edge[:2] for role, edge in edges.items()}
    centres = {role: (edge[2:] + edge[:2]) / 2 for role, edge in edges.items()}
    areas = {role: size.prod(axis=0) for role, size in sizes.items()}
    dx, dy = centres["subject"] - centres["object"]
    apart = np.hypot(dx * aspect, dy)
    distance, length = apart / np.hypot(aspect, 1), apart + 1e-3
    # Negative where there is a gap.
    shared_x, shared_y = np.minimum(subject, landmark)[2:] - np.maximum(subject, landmark)[:2]
    shared = np.maximum(shared_x, 0) * np.maximum(shared_y, 0)
    shift = subject - landmark
    found = {
        "place: image shape": np.log(aspect),
        "size: width ratio": np.log(sizes["subject"][0] / sizes["object"][0]),
        "size: height ratio": np.log(sizes["subject"][1] / sizes["object"][1]),
        "size: area ratio": np.log(areas["subject"] / areas["object"]),
        "overlap: over union": shared / (areas["subject"] + areas["object"] - shared),
        "overlap: in x": np.arcsinh(20 * shared_x),
        "overlap: in y": np.arcsinh(20 * shared_y),
        "offset: distance": distance,
        "offset: cosine": dx * aspect / length,
        "offset: unsigned cosine": np.abs(dx) * aspect / length,
        "offset: sine": dy / length,
        "offset: x": np.arcsinh(8 * dx),
        "offset: unsigned x": np.arcsinh(8 * np.abs(dx)),
        "offset: y": np.arcsinh(8 * dy),
        **{f"offset: {name}": np.arcsinh(20 * shift[i]) for i, name in enumerate(EDGES)},
    }
    for role in ROLES:
        width, height = sizes[role]
        found |= {
            **{f"place: {role} {name}": edges[role][i] for i, name in enumerate(EDGES)},
            f"place: {role} centre x": centres[role][0],
            f"place: {role} centre y": centres[role][1],
            f"size: {role} width": np.log(width),
            f"size: {role} height": np.log(height),
            f"size: {role} shape": np.log(width * aspect / height),
            f"size: {role} side": np.sqrt(areas[role]),
            f"overlap: share of {role}": shared / areas[role],
            f"overlap: in {role} widths": np.arcsinh(shared_x / width),
            f"overlap: in {role} heights": np.arcsinh(shared_y / height),
            f"offset: x in {role} widths": np.arcsinh(2 * dx / width),
            f"offset: unsigned x in {role} widths": np.arcsinh(2 * np.abs(dx) / width),
            f"offset: y in {role} heights": np.arcsinh(2 * dy / height),
            f"offset: tops in {role} heights": np.arcsinh(3 * shift[1] / height),
            f"offset: bottoms in {role} heights": np.arcsinh(3 * shift[3] / height),
            f"offset: bottom to top in {role} heights": np.arcsinh(
                2 * (subject[3] - landmark[1]) / height
            ),
            f"offset: top to bottom in {role} heights": np.arcsinh(
                2 * (subject[1] - landmark[3]) / height
            ),
        }
    return found


BOX_FEATURES = list(box_features(np.arange(4.0), np.arange(4.0), np.ones(())))
OFFSETS = ["gap", "left", "right", "up", "down"]


class Boxes(NamedTuple):
    """What a model may know of some pairs besides their classes. The last axis is the pair."""

    subject: np.ndarray
    landmark: np.ndarray
    size: np.ndarray
    #: The subject's and the object's; NaN if the table has none.
    depths: np.ndarray

    @classmethod
    def of(cls, pairs: pd.DataFrame) -> "Boxes":
        """The checked numbers of a pairs table."""
        size, given = image_size(pairs), set(DEPTH_COLUMNS) <= set(pairs.columns)
        depths = columns(pairs, *DEPTH_COLUMNS) if given else np.full(size.shape, np.nan)
        return cls(box(pairs, "subject"), box(pairs, "object"), size, depths)

    def reversed(self) -> "Boxes":
        """With subject and object exchanged."""
        return Boxes(self.landmark, self.subject, self.size, self.depths[::-1])

    def faces_left(self) -> np.ndarray:
        """Whether the subject's centre is left of the object's or, if level, of the image's."""
        own, other = self.subject[0] + self.subject[2], self.landmark[0] + self.landmark[2]
        level = np.abs(own - other) < 1e-9 * self.size[0]
        return np.where(level, own < self.size[0], own < other)

    def facing_right(self) -> "Boxes":
        """Each pair, or its mirror image if it `faces_left`: so a mirror changes nothing."""
        flipped, subject, landmark = self.faces_left(), self.subject.copy(), self.landmark.copy()
        for edges in (subject, landmark):
            edges[::2] = np.where(flipped, self.size[0] - edges[2::-2], edges[::2])
        return Boxes(subject, landmark, self.size, self.depths)

    def features(self, dtype: type = np.float64) -> np.ndarray:
        """`box_features`, with a row for each feature."""
        sides = np.tile(self.size, (2, 1))
        subject, landmark = ((edges / sides).astype(dtype) for edges in self[:2])
        for edges in (subject, landmark):  # Rounding must not leave a thin box with no area.
            np.maximum(edges[2:], edges[:2] + 2 * np.finfo(dtype).eps, out=edges[2:])
        aspect = (self.size[0] / self.size[1]).astype(dtype)
        return np.array(list(box_features(subject, landmark, aspect).values()))

    def offsets(self) -> np.ndarray:
        """A row for each of `OFFSETS`: `box_gap`, then how far the subject lies to each side.

        Those run from 0, with its centre level or on the other side, to 1, with the boxes clear.
        """
        subject, landmark = self.subject, self.landmark
        shift = (subject[:2] + subject[2:]) - (landmark[:2] + landmark[2:])
        x, y = shift / (subject[2:] - subject[:2] + landmark[2:] - landmark[:2])
        gap = box_gap(subject.T, landmark.T, self.size.T)
        return np.array([gap, -x, x, -y, y]).clip(0, 1)


def box_matrix(pairs: pd.DataFrame) -> np.ndarray:
    """`box_features` with a row for each pair."""
    return Boxes.of(pairs).features().T


def mirrored(pairs: pd.DataFrame, rows: np.ndarray | bool = True) -> pd.DataFrame:
    """The pairs with the boxes of `rows` flipped left to right. Labels are left as they are."""
    flipped = {
        f"{role}_{edge}": np.where(
            rows, pairs["image_width"] - pairs[f"{role}_{other}"], pairs[f"{role}_{edge}"]
        )
        for role in ROLES
        for edge, other in (("xmin", "xmax"), ("xmax", "xmin"))
    }
    return pairs.assign(**flipped)


def reversed_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs with subject and object exchanged. Labels are left as they are."""
    names = {
        role + suffix: other + suffix
        for role, other in (ROLES, ROLES[::-1])
        for suffix in ("", "_depth", *(f"_{edge}" for edge in EDGES))
    }
    return pairs.rename(columns=names)


def sided_labels(pairs: pd.DataFrame, Y: np.ndarray) -> np.ndarray:
    """Mask of the labels, such as "left of" in any language, that a mirror would make false.

    They are those whose subject is on one side of the object at least twice as often as the other.
    """
    side = np.sign((box(pairs, "subject") - box(pairs, "object"))[::2].sum(axis=0))
    return 3 * np.abs(side @ Y) >= np.maximum(np.abs(side) @ Y, 1)
