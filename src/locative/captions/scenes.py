"""The objects of a pairs table, and which of them are one object found twice."""

import numpy as np
import pandas as pd

from locative.relations.corpus import EDGES, ROLES
from locative.relations.names import class_key

#: Two boxes of one class are one object from this overlap (intersection over union) up.
SAME_OBJECT = 0.7
#: And two detections of different classes, such as a car and a truck, from this one.
SAME_DETECTION = 0.9


def objects_of(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct objects of a pairs table, and which are each row's subject and object.

    An object has its `image`, `name`, box and `kind`, which is the key of its class, and a
    `confidence` if the table gives one.
    """
    scored = all(f"{role}_confidence" in table for role in ROLES)
    fields = [*EDGES, "confidence"] if scored else list(EDGES)
    sides = [
        table[["image", "image_width", "image_height", role, *(f"{role}_{f}" for f in fields)]]
        for role in ROLES
    ]
    names = ["image", "image_width", "image_height", "name", *fields]
    ends = with_kinds(
        pd.concat([side.set_axis(names, axis=1) for side in sides], ignore_index=True)
    )
    number = ends.groupby(["image", "kind", *EDGES], sort=False).ngroup().to_numpy()
    first = np.unique(number, return_index=True)[1]
    return ends.iloc[first].reset_index(drop=True), number.reshape(2, -1)


def with_kinds(objects: pd.DataFrame) -> pd.DataFrame:
    """Add `kind`, which is the same for every spelling of a class."""
    codes, names = pd.factorize(objects["name"])
    return objects.assign(kind=np.array([class_key(str(name)) for name in names], object)[codes])


def areas(boxes: np.ndarray) -> np.ndarray:
    """The area of each box. The last axis holds the edges."""
    return (boxes[..., 2:] - boxes[..., :2]).clip(min=0).prod(axis=-1)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union, of each box of `first` (rows) with each of `second`."""
    a, b = first[:, None], second[None]
    shared = areas(np.dstack([np.maximum(a, b)[..., :2], np.minimum(a, b)[..., 2:]]))
    return shared / (areas(a) + areas(b) - shared)


def originals(objects: pd.DataFrame) -> np.ndarray:
    """For each object, the position of the one that stands for it: itself, unless a duplicate.

    Of several boxes round one object, the surest stands, or else the largest.
    """
    boxes, kinds = objects[list(EDGES)].to_numpy(float), pd.factorize(objects["kind"])[0]
    sureness = confidences(objects)
    result = np.arange(len(objects))
    for rows in objects.groupby("image", sort=False).indices.values():
        rows = rows[np.lexsort((*boxes[rows].T, -areas(boxes[rows]), -sureness[rows]))]
        unlike = np.where(sureness[rows] < 1, SAME_DETECTION, np.inf)
        limits = np.where(kinds[rows, None] == kinds[rows], SAME_OBJECT, unlike)
        same = np.triu(overlaps(boxes[rows], boxes[rows]) >= limits, 1)
        for better, worse in rows[np.argwhere(same)]:
            if result[better] == better and result[worse] == worse:
                result[worse] = better
    return result


def confidences(objects: pd.DataFrame) -> np.ndarray:
    """Each object's confidence, which is 1 where none is given, or it is negative."""
    given = objects.get("confidence", pd.Series(1.0, objects.index))
    scores = pd.to_numeric(given, errors="coerce").fillna(1).to_numpy(float)
    return np.where(scores < 0, 1, scores.clip(max=1))
