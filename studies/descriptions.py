"""How good `describe` is. `python -m studies.descriptions` detects coco128's objects again."""

from pathlib import Path

import numpy as np
import pandas as pd

import locative
from locative.datasets import albums
from locative.relations.corpus import EDGES, PAIR_COLUMNS, ROLES
from locative.relations.meanings import ENGLISH
from locative.relations.scenes import objects_of, overlaps

DETECTIONS = Path(__file__).parents[1] / "results" / "coco128-detections.csv"
LOWEST_CUT = 0.5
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


def predicted(facts: pd.DataFrame, by_meaning: bool = False) -> np.ndarray:
    """Whether `predict` gives each fact's word, or else any word of its meaning, for its boxes."""
    same = ENGLISH.meaning if by_meaning else str
    sets = locative.predict(facts[PAIR_COLUMNS])["predicted"]
    return np.array([same(w) in map(same, s) for w, s in zip(facts["relation"], sets, strict=True)])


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


def first_three(facts: pd.DataFrame, labelled: pd.DataFrame) -> dict[str, float]:
    """How many of each image's first three facts people stated.

    `of those said` is a share of the facts given. `of those possible` counts a fact that was not
    given as wrong, wherever the image has pairs enough.
    """
    first = facts.groupby("image").head(3)
    counts, hits = named_objects(labelled)["image"].value_counts(), stated(first, labelled).sum()
    possible = (counts * (counts - 1) // 2).clip(upper=3).sum()
    return {
        "facts": len(first),
        "of those said": hits / len(first),
        "of those possible": hits / possible,
    }


def true_objects() -> pd.DataFrame:
    """The boxes that COCO's annotators drew in coco128's photographs."""
    folder = albums.local("coco128")
    labels, images = folder / "object_detection/labels/val2017", folder / "images/val2017"
    return locative.read_objects(labels, names="coco", images=images, keep_empty=True)


def at_cut(detections: pd.DataFrame, cut: float) -> pd.DataFrame:
    """The detections that `--min-confidence` keeps."""
    return detections[detections["confidence"] >= cut]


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


def main() -> None:
    found = locative.detect(albums.local("coco128") / "images", min_confidence=LOWEST_CUT)
    found = found.assign(image=found["image"].str.removeprefix("val2017/")).drop(columns="id")
    found.assign(command="python -m studies.descriptions").to_csv(DETECTIONS, index=False)


if __name__ == "__main__":
    main()
