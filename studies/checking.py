"""How often `check` is right: on VSR's sentences, and on people's captions and their opposites."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import locative
from locative.datasets import registry
from locative.datasets.vsr import coco_objects
from locative.io.caption_files import read_coco_captions
from locative.networks.meanings import MEANING_OF

OPPOSITES = dict.fromkeys(["in", "against", "near"], "far from") | {"far": "next to"}
OPPOSITES |= {"on": "under", "above": "under", "under": "above"}
OPPOSITES |= {"behind": "in front of", "front": "behind", "left": "right of", "right": "left of"}
RELATION = re.compile(rf"\b({'|'.join(sorted(MEANING_OF, key=len, reverse=True))})\b", re.I)


def coco_captions() -> pd.DataFrame:
    """People's captions of coco128's photographs, from COCO's archive or an extract of it."""
    path = registry.local(replace(registry.FILES["coco"][0], stand_in="coco/captions_extract.json"))
    with TemporaryDirectory() as scratch:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                path = Path(archive.extract("annotations/captions_val2017.json", scratch))
        captions = pd.DataFrame(read_coco_captions(path)).rename(columns={"text": "statement"})
    photographs = [file.name for file in registry.photographs("coco128").rglob("*.jpg")]
    wanted = captions[captions["image"].isin(photographs)]
    return wanted.sort_values(["image", "statement"], ignore_index=True)


def opposite(caption: str) -> str:
    """A caption with each spatial preposition turned into its opposite."""
    return RELATION.sub(lambda found: OPPOSITES[MEANING_OF[found[0].lower()]], caption)


def vsr_sentences(split: str = "test") -> pd.DataFrame:
    """VSR's sentences whose relation the ready model has, with people's judgement as `label`."""
    table = pd.read_json(registry.fetch(registry.pinned(f"random/{split}.jsonl")), lines=True)
    return table.loc[table["relation"].isin(MEANING_OF), ["image", "caption", "label"]]


def measured(verdicts: pd.DataFrame, truth: pd.Series | bool) -> dict[str, float]:
    """How many sentences get a verdict, and how many of the verdicts agree with the `truth`."""
    given = verdicts["verdict"] != "unknown"
    return {
        "Sentences": verdicts["number"].nunique(),
        "With a verdict": given.groupby(verdicts["number"]).any().mean(),
        "Verdicts": given.sum(),
        "Right": ((verdicts["verdict"] == "true") == truth)[given].mean(),
    }


def measures(split: str = "test", half: int | None = None) -> pd.DataFrame:
    """`check` with true boxes. Its rules were developed on the even `half` of the photographs."""
    folder, captions = registry.photographs("coco128"), coco_captions()
    labels, images = folder / "object_detection/labels/val2017", folder / "images/val2017"
    boxes = locative.read_objects(labels, names="coco", images=images, keep_empty=True)
    if half is not None:
        captions = captions[pd.factorize(captions["image"])[0] % 2 == half]
    turned = captions.assign(statement=captions["statement"].map(opposite))

    def checked(objects: pd.DataFrame, statements: pd.DataFrame) -> pd.DataFrame:
        return locative.check(objects, statements.assign(number=range(len(statements))))

    vsr = checked(coco_objects(), vsr_sentences(split))
    rows = {
        "VSR's sentences": measured(vsr, vsr["label"] == 1),
        "People's captions, taken as true": measured(checked(boxes, captions), True),
        "Their opposites, taken as false": measured(checked(boxes, turned), False),
    }
    return pd.DataFrame(rows).T.astype({"Sentences": int, "Verdicts": int})
