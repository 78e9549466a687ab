"""A corpus of photographs, as the experiments see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from locative.concepts.kernels import intersection
from locative.concepts.ontology import Ontology


@dataclass(frozen=True, eq=False)
class PhotoCorpus:
    """A row an image in `table` (its text and split), `labels` (people's) and `features`.

    `labels` has a column for each concept of `ontology`, and `scored` names those that count.
    """

    title: str
    table: pd.DataFrame
    labels: pd.DataFrame
    scored: list[str]
    ontology: Ontology
    features: np.ndarray

    def rows(self, split: str) -> np.ndarray:
        """Which images are in the `train`, `tune` or `test` split."""
        return (self.table["split"] == split).to_numpy()

    def truth(self, split: str, concepts: list[str] | None = None) -> pd.DataFrame:
        """People's labels for one split."""
        return self.labels.loc[self.rows(split), concepts or self.scored]

    @cached_property
    def gram(self) -> dict[str, np.ndarray]:
        """CCHIK between each split and the training images, which every run shares."""
        train = self.features[self.rows("train")]
        held_out = {s: intersection(self.features[self.rows(s)], train) for s in ("tune", "test")}
        return {"train": intersection(train), **held_out}
