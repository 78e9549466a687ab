"""Check statements about pictures, and summarise the verdicts."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from locative.captions.claims import find_claims
from locative.captions.description import Source, read_scenes
from locative.captions.judge import Judge, Row
from locative.captions.phrases import TAGS
from locative.captions.statements import match_images, read_statements
from locative.errors import InputError
from locative.io.files import listed
from locative.io.tables.reading import require_columns
from locative.progress import track
from locative.workflow.prediction import predictor_of

VERDICTS = ["true", "false", "unknown"]


def check(source: Source, statements: pd.DataFrame | str | Path, model: Any = None) -> pd.DataFrame:
    """Say which statements are true of their images: a row for each spatial claim.

    `source` is anything that `describe` takes. `statements` is a table with `image` and
    `statement`, a file of one, or a COCO captions file. The result adds the claim's `subject`,
    `relation` and `object`; its `verdict`, which is "true", "false" or "unknown"; its `score`, the
    chance that it is true; and the `reason`. A statement with no claim has one unknown row.
    """
    table, model = read_statements(statements), predictor_of(model)
    if not model.gives_truth:
        raise InputError(
            "This model's scores are not chances of being true, so it cannot check statements. "
            'Use the ready model, or one of the kind "best".'
        )
    judge = Judge(read_scenes(source, min_confidence=0), model)
    images = match_images(table["image"].unique(), judge.boxes)
    tags = TAGS | {label.replace("_", " ").casefold(): "relation" for label in model.labels}
    read = cache(lambda text: find_claims(text, judge.names, tags))
    said = [
        [(images.get(image), claim) for claim in read(text)]
        for image, text in track(table[["image", "statement"]].to_numpy().tolist(), "Reading")
    ]
    verdicts = judge.rows(claim for claims in said for claim in claims)
    rows = [dict.fromkeys(map(verdicts.get, claims)) or [Row()] for claims in said]
    if taken := {name: f"statement_{name}" for name in Row._fields if name in table}:
        message = f"Renamed the statements' own {listed(taken)} to {listed(taken.values())}."
        warnings.warn(message, stacklevel=2)
    table = table.rename(columns=taken).loc[table.index.repeat(list(map(len, rows)))]
    table = table.reset_index(drop=True)
    judged = pd.DataFrame([row for own in rows for row in own], columns=Row._fields)
    return pd.concat([table.iloc[:, :2], judged, table.iloc[:, 2:]], axis=1)


def summary(verdicts: pd.DataFrame, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """The shares of claims that are true, false and unknown: in all, by relation, and by columns.

    `no_claim` counts the statements that make none, which are in no share.
    """
    by = list(dict.fromkeys([*([by] if isinstance(by, str) else by), "relation"]))
    require_columns("The verdicts", list(verdicts), by, by)
    claims = verdicts["relation"].notna()
    marks = {verdict: claims & (verdicts["verdict"] == verdict) for verdict in VERDICTS}
    counts = pd.DataFrame({"claims": claims, **marks, "no_claim": ~claims})
    parts = [counts.sum().to_frame("").T]
    parts += [counts.groupby(verdicts[name], dropna=name == "relation").sum() for name in by]
    parts = [part.rename(index=str) for part in parts]
    table = pd.concat(parts, keys=["all", *by], names=["by", "value"]).reset_index()
    table[VERDICTS] = table[VERDICTS].div(table["claims"], axis=0).round(3)
    return table
