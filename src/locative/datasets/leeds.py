"""The Leeds study of 2019, in which 32 people ticked every preposition that fits."""

import pandas as pd

from locative.datasets.registry import fetch, pinned
from locative.io.tables.pairs import as_pairs

NAMES = {"Scene": "image", "Figure": "subject", "Ground": "object"}


def read_leeds() -> pd.DataFrame:
    """The study's 635 judgements as a pairs table, with its 24 measurements and no boxes.

    An image is a virtual 3D scene. One participant met two pairs twice, and the study counts all
    four answers, so the second meetings are by the annotator "48 again".
    """
    answers = pd.read_csv(fetch(pinned("clean semantic annotation list.csv")), dtype=str)
    measurements = pd.read_csv(fetch(pinned("leeds/relations.csv")))
    again = answers.duplicated([*NAMES, "Clean User ID"]).map({True: " again", False: ""})
    pairs = answers[list(NAMES)].assign(
        prepositions=answers["Prepositions"].str.replace(";", "|"),
        annotator=answers["Clean User ID"] + again,
    )
    pairs = pairs.merge(measurements, how="left", validate="many_to_one").rename(columns=NAMES)
    for role in ("subject", "object"):  # A scene's second book is "book (1)".
        pairs[f"{role}_id"] = pairs[role]
        pairs[role] = pairs[role].str.replace(r" \(\d+\)$", "", regex=True)
    return as_pairs(pairs)
