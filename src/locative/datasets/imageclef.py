"""ImageCLEF's run format: an image's id, then a score and a 0/1 decision for each concept."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from locative.datasets.tables import read_text
from locative.errors import InputError


def read_run(
    path: str | Path, concepts: Sequence[str] | Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The decisions and scores, a row an image id.

    The file names no concept: give one list for all the images, or a list for each id. A concept
    outside an image's own list has the score NaN, which `metrics.map_samples` leaves out.
    """
    decisions: dict[str, dict[str, bool]] = {}
    scores = {}
    for number, line in enumerate(read_text(Path(path)).splitlines(), 1):
        if not line.strip():
            continue
        (image, *cells), place = line.split(), f"{path}, line {number}"
        names = concepts.get(image, ()) if isinstance(concepts, Mapping) else concepts
        if image in decisions:
            raise InputError(f"{place}: {image} has a line already. Remove one.")
        if len(cells) != 2 * len(names):
            raise InputError(
                f"{place}: expected an id, and a score and a decision for each of {len(names)} "
                f"concepts, but found {len(cells)} values after the id."
            )
        values = pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce")
        if not (np.isfinite(values).all() and np.isin(values[1::2], (0, 1)).all()):
            raise InputError(f"{place}: each score must be a number, and each decision 0 or 1.")
        scores[image] = dict(zip(names, values[::2].astype(float), strict=True))
        decisions[image] = dict(zip(names, values[1::2] == 1, strict=True))
    if not scores:
        raise InputError(f"{path} is empty.")
    chosen, ranked = (pd.DataFrame(list(d.values()), list(d)) for d in (decisions, scores))
    return chosen.eq(True), ranked


def run_lines(decisions: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    """The lines of a run file, from two frames that are indexed by image id."""
    ids = decisions.index.astype(str)
    if len(unfit := ids[ids.duplicated() | ~ids.str.fullmatch(r"\S+")]):
        raise InputError(f"A run file needs distinct ids with no spaces. Rename '{unfit[0]}'.")
    return [
        " ".join([id_, *(f"{s:.6f} {d:d}" for d, s in zip(*row, strict=True) if not np.isnan(s))])
        for id_, *row in zip(ids, decisions.to_numpy(int), scores.to_numpy(float), strict=True)
    ]
