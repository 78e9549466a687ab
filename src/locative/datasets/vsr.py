"""Visual Spatial Reasoning (Liu, Emerson and Collier, 2023): true and false spatial statements."""

import json
import re
import zipfile
from functools import cache
from pathlib import Path

import pandas as pd

from locative.datasets import registry
from locative.errors import InputError
from locative.relations.corpus import EDGES, PAIR_COLUMNS, ROLES
from locative.relations.names import COCO_CLASSES

SCHEMES = ("random", "zeroshot")
SPLITS = {"train": "train", "dev": "validation", "test": "test"}
_CLASS = "|".join(sorted(COCO_CLASSES, key=len, reverse=True))
CAPTION = re.compile(rf"The ({_CLASS}) .+ the ({_CLASS})\.")


def read_vsr(scheme: str = "random") -> pd.DataFrame:
    """VSR as a pairs table with a row for each statement, and COCO's boxes for its two objects.

    A statement's `relation`, one of 66, is in `prepositions` if it was judged true, and in
    `false_prepositions` if not. `scheme` names one of VSR's two splits: the `"random"` one shares
    images between its parts, and the `"zeroshot"` one shares no class. So give `fit` only the
    random split's `train` rows.
    """
    if scheme not in SCHEMES:
        raise InputError(f"scheme must be one of {SCHEMES}, not {scheme!r}.")
    objects, statements = coco_objects(), []
    for name, split in SPLITS.items():
        for line in (
            registry.fetch(registry.pinned(f"{scheme}/{name}.jsonl")).read_bytes().splitlines()
        ):
            row = json.loads(line)
            (classes,) = CAPTION.findall(row["caption"])
            statements.append((row["image"], *classes, split, row["relation"], bool(row["label"])))
    pairs = pd.DataFrame(statements, columns=["image", *ROLES, "split", "relation", "true"])
    # A class that a caption names has one box in its image.
    boxes = objects.drop_duplicates(["image", "name"], keep=False).set_index(["image", "name"])
    pairs = pairs.join(boxes[["image_width", "image_height"]], on=["image", "subject"])
    for role in ROLES:
        pairs = pairs.join(boxes[list(EDGES)].add_prefix(f"{role}_"), on=["image", role])
    if (lost := pairs.isna().any(axis=1)).any():
        raise InputError(
            f"COCO's file lacks a box that VSR names in {pairs['image'][lost.idxmax()]}."
        )
    said = list(zip(pairs["relation"], pairs["true"], strict=True))
    return pairs[[*PAIR_COLUMNS, "split", "relation"]].assign(
        prepositions=[(relation,) * true for relation, true in said],
        false_prepositions=[(relation,) * (not true) for relation, true in said],
    )


@cache
def coco_objects() -> pd.DataFrame:
    """The objects of VSR's photographs, crowds aside. Their boxes are not fetched unasked."""
    path = registry.local(registry.FILES["coco"][0])
    statements = (registry.fetch(registry.pinned(f"random/{name}.jsonl")) for name in SPLITS)
    wanted = {json.loads(s)["image"] for file in statements for s in file.read_bytes().splitlines()}
    files: list[Path | zipfile.Path] = [path]
    if path.suffix == ".zip":
        files = [
            zipfile.Path(path, f"annotations/instances_{p}2017.json") for p in ("train", "val")
        ]
    rows = []
    for file in files:
        # The outlines are most of the file, and would take gigabytes of memory.
        coco = json.loads(file.read_bytes(), object_hook=lambda node: node | {"segmentation": 0})
        images = {image["id"]: image for image in coco["images"] if image["file_name"] in wanted}
        names = {category["id"]: category["name"] for category in coco["categories"]}
        for thing in coco["annotations"]:
            x, y, width, height = thing["bbox"]
            if (
                (image := images.get(thing["image_id"]))
                and not thing.get("iscrowd")
                and width * height
            ):
                where = image["file_name"], image["width"], image["height"]
                rows.append((*where, names[thing["category_id"]], x, y, x + width, y + height))
    return pd.DataFrame(rows, columns=["image", "image_width", "image_height", "name", *EDGES])
