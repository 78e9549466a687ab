"""The tables of the ready model's card."""

import warnings

import numpy as np
import pandas as pd

import locative
from locative.datasets.ready import READY_MODEL
from locative.fitted.model import RelationModel
from locative.networks.inference import Layers
from locative.networks.meanings import MEANING_OF
from locative.networks.truth import LIKELY
from locative.relations.corpus import label_matrix
from locative.verdicts import bootstrap


def facts(model: RelationModel) -> pd.DataFrame:
    """The model's size and settings."""

    def shape(networks: list[Layers]) -> str:
        widths = " and ".join(str(len(bias)) for _, bias in networks[0][:-1])
        return f"Hidden layers of {widths} units"

    rows = {
        "File": f"{READY_MODEL.stat().st_size / 1e6:.1f} MB",
        "What is natural": shape(model.predictor_.scorer.networks),
        "What is true": shape(model.predictor_.scorer.truth.networks),
        "Prepositions": f"{len(model.labels_)}",
        "Class names": f"{len(model.vectors)}",
        "Labelled training pairs": f"{len(model.predictor_.seen):,}",
        "A word is given if its chance is over": f"{LIKELY}",
    }
    return pd.Series(rows, name="Value").rename_axis("Property").to_frame()


def outcomes(pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each label: whether its meaning, its word and its word first were given."""
    said = locative.predict(pairs).reset_index(drop=True)
    rows = said.assign(share=1 / said["prepositions"].map(len)).explode("prepositions")
    cells = list(zip(rows["prepositions"], rows["predicted"], strict=True))
    return rows[["image", "prepositions", "share"]].assign(
        meaning=[MEANING_OF.get(word) in map(MEANING_OF.get, given) for word, given in cells],
        word=[word in given for word, given in cells],
        first=[given[:1] == (word,) for word, given in cells],
    )


def scores(pairs: pd.DataFrame) -> pd.DataFrame:
    """Labels found, and the first word's accuracy beside that of the class-pair baseline."""
    labels, model = outcomes(pairs), locative.ready_model()
    Y = label_matrix(pairs["prepositions"], model.labels_)
    usual = (model.baselines(pairs)["class pair"] * Y).sum(axis=1) / pairs["prepositions"].map(len)
    by_pair = {
        "First word": (labels["first"] * labels["share"]).groupby(level=0).sum(),
        "First word of class-pair counts, with no boxes": usual,
        "Words per pair": locative.predict(pairs)["predicted"].map(len),
    }
    values = {"Labels found": (labels["meaning"], labels["image"])}
    values |= {name: (value, pairs["image"]) for name, value in by_pair.items()}
    found = {
        name: bootstrap(lambda w, value=value: np.average(value, weights=w), images)
        for name, (value, images) in values.items()
    }
    return pd.Series(found, name="Value").rename_axis("Measure").to_frame()


def word_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each word, how often its labels are met."""
    groups = outcomes(pairs).groupby("prepositions")
    headings = {"meaning": "Its meaning is given", "word": "It is given", "first": "It is first"}
    table = groups[list(headings)].mean().rename(columns=headings)
    table.insert(0, "Labels", groups.size())
    return table.sort_values("Labels", ascending=False, kind="stable").rename_axis("Preposition")


def without_names(pairs: pd.DataFrame) -> pd.DataFrame:
    """Labels found and first word, as one class and then both lose their names."""
    cases = {"Neither": [], "The subject’s": ["subject"], "The object’s": ["object"]}
    cases["Both"], rows = ["subject", "object"], {}
    for case, roles in cases.items():
        with warnings.catch_warnings(action="ignore"):  # of the name with no vector
            labels = outcomes(pairs.assign(**dict.fromkeys(roles, "?")))
        first = labels["first"] @ labels["share"] / len(pairs)
        rows[case] = {"Labels found": labels["meaning"].mean(), "First word": first}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("Name hidden")
