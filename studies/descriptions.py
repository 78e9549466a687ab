"""How good `describe` is. `python -m studies.descriptions` detects coco128's objects again."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import locative
from locative.captions.scenes import objects_of, overlaps
from locative.datasets import registry
from locative.datasets.vsr import read_vsr
from locative.networks.meanings import ENGLISH
from locative.relations.corpus import EDGES, PAIR_COLUMNS, ROLES
from locative.verdicts import Estimate, bootstrap

DETECTIONS = Path(__file__).parents[1] / "results" / "coco128-detections.csv"
LOWEST_CUT = 0.5
#: The detector's cuts were chosen on the first so many photographs.
DEVELOPMENT = 60
#: What says the same from the other side. Here "on" and "under" count as converses.
CONVERSES = [("on", "under"), ("above", "under"), ("behind", "front"), ("left", "right")]
CONVERSES += [(b, a) for a, b in CONVERSES] + [("near", "near"), ("far", "far")]


def facts_of(description: pd.DataFrame) -> pd.DataFrame:
    """The rows of a description that state a fact."""
    return description.dropna(subset="relation").reset_index(drop=True)


def _ends(pairs: pd.DataFrame) -> list[tuple[tuple, tuple]]:
    sides = (pairs[["image", role, *(f"{role}_{e}" for e in EDGES)]] for role in ROLES)
    return list(zip(*(side.itertuples(index=False, name=None) for side in sides), strict=True))


def stated(facts: pd.DataFrame, labelled: pd.DataFrame) -> np.ndarray:
    """Whether people stated each fact, in its meaning or in the converse from the other side."""
    said = set()
    for (subject, landmark), words in zip(_ends(labelled), labelled["prepositions"], strict=True):
        for meaning in map(ENGLISH.meaning, words):
            said.add((subject, landmark, meaning))
            said.update((landmark, subject, b) for a, b in CONVERSES if a == meaning)
    meanings = facts["relation"].map(ENGLISH.meaning)
    return np.array([(*ends, m) in said for ends, m in zip(_ends(facts), meanings, strict=True)])


def predicted(facts: pd.DataFrame) -> np.ndarray:
    """Whether `predict` gives each fact's word for its boxes."""
    sets = locative.predict(facts[PAIR_COLUMNS])["predicted"]
    return np.array([w in s for w, s in zip(facts["relation"], sets, strict=True)])


def surest_pairs(objects: pd.DataFrame) -> pd.DataFrame:
    """The rival: each pair's first word, in order of its score, with no model of mentions."""
    answers = locative.predict(locative.make_pairs(objects))
    answers = answers[answers["predicted"].map(len) > 0]
    facts = answers.assign(relation=answers["predicted"].str[0], score=answers["scores"].str[0])
    facts = facts.sort_values("score", ascending=False, kind="stable")
    return facts[~pd.Series(map(frozenset, _ends(facts))).duplicated().to_numpy()]


def named_objects(labelled: pd.DataFrame) -> pd.DataFrame:
    """The objects that an image's labelled pairs name."""
    return objects_of(labelled)[0].drop(columns="kind")


def share(hits: np.ndarray | pd.Series, images: pd.Series) -> Estimate:
    """The share of facts that are hits, with a 95% interval from resampling images."""
    return bootstrap(lambda weights: np.average(hits, weights=weights), images)


def first_three(facts: pd.DataFrame, labelled: pd.DataFrame) -> dict[str, Any]:
    """The share of each image's first three facts that people stated.

    The second share also counts against us each fact short of three, if the image has pairs enough.
    """
    first = facts.groupby("image").head(3)
    counts, hits = named_objects(labelled)["image"].value_counts(), stated(first, labelled)
    return {
        "Facts": len(first),
        "Stated by people": share(hits, first["image"]),
        "If silence is wrong": hits.sum() / (counts * (counts - 1) // 2).clip(upper=3).sum(),
    }


def true_objects() -> pd.DataFrame:
    """The boxes that COCO's annotators drew in coco128, but for the photographs in VSR."""
    folder = registry.photographs("coco128")
    labels, images = folder / "object_detection/labels/val2017", folder / "images/val2017"
    objects = locative.read_objects(labels, names="coco", images=images, keep_empty=True)
    return objects[~objects["image"].isin(read_vsr()["image"])]


def checked(facts: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """The facts with their objects' true boxes, and whether they are `real` and then `hold`.

    An object is real if a true box of its class overlaps it by half (intersection over union).
    A fact holds if its two objects are real and distinct, and `predict` gives its word for their
    true boxes.
    """
    facts, classes = facts.copy(), dict(list(truth.groupby(["image", "name"])))
    matches = np.full((len(facts), 2), -1)
    for row, ends in enumerate(_ends(facts)):
        for side, (image, name, *box) in enumerate(ends):
            if (own := classes.get((image, name))) is not None:
                shares = overlaps(np.array([box]), own[list(EDGES)].to_numpy())[0]
                matches[row, side] = own.index[shares.argmax()] if shares.max() >= 0.5 else -1
    real = (matches >= 0).all(axis=1) & (matches[:, 0] != matches[:, 1])
    for role, found in zip(ROLES, matches[real].T, strict=True):
        facts.loc[real, [f"{role}_{e}" for e in EDGES]] = truth.loc[found, list(EDGES)].to_numpy()
    return facts.assign(real=real, holds=real & predicted(facts))


def from_detections(detections: pd.DataFrame, truth: pd.DataFrame) -> dict[str, Any]:
    """How the facts from detected boxes fare against the true boxes."""
    facts = checked(facts_of(locative.describe(detections)), truth)
    return {
        "Facts": len(facts),
        "Images with a fact": facts["image"].nunique(),
        "Two real objects": share(facts["real"], facts["image"]),
        "And hold": share(facts["holds"], facts["image"]),
    }


def main() -> None:
    found = locative.detect(registry.photographs("coco128") / "images", min_confidence=LOWEST_CUT)
    found = found.assign(image=found["image"].str.removeprefix("val2017/")).drop(columns="id")
    found.assign(command="python -m studies.descriptions").to_csv(DETECTIONS, index=False)


if __name__ == "__main__":
    main()
