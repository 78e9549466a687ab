"""How true a model's answers are. Each measure compares meanings, not words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from locative.io.annotations.objects import make_pairs
from locative.networks.geometry import Boxes, mirrored, reversed_pairs
from locative.networks.meanings import ENGLISH, MEANING_OF
from locative.relations.corpus import EDGES, ROLES
from studies.truth.rule import MEANINGS

#: Gives each pair (row) a true or false for each of `MEANINGS` (columns).
Speaker = Callable[[pd.DataFrame], pd.DataFrame]
CONTACT, APART = ["on", "in", "against"], 0.02
ONE_WAY = [ENGLISH.meaning(word) for word in ENGLISH.one_way]
OPPOSED = [("left", "right"), ("behind", "front"), ("above", "under")]
OPPOSED += [("far", other) for other in ("near", "on", "in")]


def by_meaning(values: np.ndarray, labels: list[str]) -> pd.DataFrame:
    """For each meaning, the highest value among its words' columns; 0 if it has none."""
    words = pd.DataFrame(np.asarray(values, float).T, [MEANING_OF.get(word) for word in labels])
    return words.groupby(level=0).max().reindex(MEANINGS, fill_value=0).T.astype(values.dtype)


def objects_of(pairs: pd.DataFrame) -> pd.DataFrame:
    """The distinct objects that some pairs name."""
    shared = ["image", "image_width", "image_height"]
    ends = (pairs[[*shared, r, *(f"{r}_{edge}" for edge in EDGES)]] for r in ROLES)
    return pd.concat(
        end.set_axis([*shared, "name", *EDGES], axis=1) for end in ends
    ).drop_duplicates()


def every_pair(pairs: pd.DataFrame) -> pd.DataFrame:
    """Every ordered pair of the distinct objects that `pairs` name within an image."""
    return make_pairs(objects_of(pairs).reset_index(drop=True))


def statements(vsr: pd.DataFrame) -> pd.DataFrame:
    """VSR's statements that have one of our meanings, with that `meaning` and whether `true`."""
    rows = vsr.assign(meaning=vsr["relation"].map(MEANING_OF), true=vsr["prepositions"].map(bool))
    # VSR uses "at" too seldom to tell what it means there.
    return rows[rows["relation"] != "at"].dropna(subset="meaning").reset_index(drop=True)


def stated(answers: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """Each row's answer for the meaning that its statement has."""
    return answers.to_numpy()[np.arange(len(rows)), answers.columns.get_indexer(rows["meaning"])]


def judged(
    true: np.ndarray, said: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """Accuracy, precision and recall over true and false statements."""
    true, said = np.asarray(true, bool), np.asarray(said, bool)
    w = np.ones(len(true)) if weights is None else weights
    hits = w @ (true & said)
    return {
        "Accuracy": w @ (true == said) / w.sum(),
        "Precision": hits / (w @ said) if w @ said else np.nan,
        "Recall": hits / (w @ true),
    }


def sense(speak: Speaker, pairs: pd.DataFrame) -> dict[str, float]:
    """What can be checked with no labels, as shares of the pairs."""
    said, back = speak(pairs), speak(reversed_pairs(pairs))
    mirror = speak(mirrored(pairs)).rename(columns={"left": "right", "right": "left"})[MEANINGS]
    clashes = [said[a] & said[b] for a, b in OPPOSED] + [said[m] & back[m] for m in ONE_WAY]
    apart = Boxes.of(pairs).offsets()[0] > APART
    return {
        "Contact apart": apart[said[CONTACT].any(axis=1)].mean(),
        "Contradictions": np.any(clashes, axis=0).mean(),
        "Mirror changes": (said != mirror).any(axis=1).mean(),
        "Meanings per pair": said.sum(axis=1).mean(),
    }


def without_test_images(vsr: pd.DataFrame) -> pd.DataFrame:
    """VSR's train and validation rows, less those whose photograph is also in a test row."""
    tested = vsr["image"][vsr["split"] == "test"]
    return vsr[~vsr["image"].isin(tested)].reset_index(drop=True)
