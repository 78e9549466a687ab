"""Put predicted prepositions into English sentences."""

import pandas as pd

from locative.relations.corpus import EDGES, ROLES
from locative.relations.names import class_key

IDIOMS = {"in the front of": "in front of", "on the top of": "on top of", "none": "unrelated to"}


def sentences(predictions: pd.DataFrame) -> pd.Series:
    """Give a sentence for each row, such as "the bicycle is next to and in front of the car".

    Where an image has several objects of a class, they are "person 1", "person 2" and so on.
    """
    subjects, objects = mentions(predictions)
    texts = []
    for name, subject, names, landmark in zip(
        predictions["subject"].tolist(), subjects, predictions["predicted"], objects, strict=True
    ):
        plural = name.lower().endswith(("s", "people")) and not name.lower().endswith(("ss", "us"))
        *most, last = [IDIOMS.get(n, n.replace("_", " ")) for n in names or ["none"]]
        relation = f"{', '.join(most)} and {last}" if most else last
        texts.append(f"{subject} {'are' if plural else 'is'} {relation} {landmark}")
    return pd.Series(texts, index=predictions.index, name="sentence", dtype=object)


def mentions(pairs: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Name each row's subject and object: "the car", or "car 2" if its image has several."""
    ends = pd.concat(
        pairs[["image", role, *(f"{role}_{edge}" for edge in EDGES)]]
        .set_axis(["image", "name", *EDGES], axis=1)
        .reset_index(drop=True)
        for role in ROLES
    ).reset_index(drop=True)
    names = ends["name"].unique()
    ends["key"] = ends["name"].map({name: class_key(name) for name in names})
    # Objects of a class are numbered from left to right.
    ends["order"] = ends.groupby(list(EDGES)).ngroup()
    number = ends.groupby(["image", "key"])["order"].rank(method="dense").astype(int)
    several = number.groupby([ends["image"], ends["key"]]).transform("max") > 1
    spoken = ends["name"].map({name: " ".join(name.replace("_", " ").split()) for name in names})
    said = [
        f"{name} {n}" if many else f"the {name}"
        for name, n, many in zip(spoken.tolist(), number, several, strict=True)
    ]
    return said[: len(pairs)], said[len(pairs) :]
