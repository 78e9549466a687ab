"""A labelled pairs table with all that an experiment needs to know about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError

ROLES = ("subject", "object")
EDGES = ("xmin", "ymin", "xmax", "ymax")
PAIR_COLUMNS = [
    "image",
    "image_width",
    "image_height",
    *(role + suffix for role in ROLES for suffix in ("", *(f"_{edge}" for edge in EDGES))),
]
DEPTH_COLUMNS = ["subject_depth", "object_depth"]
#: The label of a pair to which no preposition applies. An empty set is not labelled.
NONE = "none"


def label_matrix(sets: Iterable[Iterable[str] | str], labels: Sequence[str]) -> np.ndarray:
    """The 0/1 matrix with a row for each set and a column for each of `labels`.

    A set may also be text, as in a file: `on|near`. A missing one is empty.
    """

    def members(cell: Any) -> set[str]:
        if isinstance(cell, str):
            return {name.strip() for name in cell.split("|")}
        return set() if pd.api.types.is_scalar(cell) and pd.isna(cell) else set(cell)

    rows = [[label in present for label in labels] for present in map(members, sets)]
    return np.array(rows, dtype=int).reshape(len(rows), len(labels))


def label_names(Y: Any, labels: Sequence[str] | None, count: int) -> np.ndarray:
    """The names of a label matrix's `count` columns: `labels`, or its own, or else 0, 1, …"""
    names = np.array(list(getattr(Y, "columns", range(count)) if labels is None else labels))
    if len(set(names)) != count or len(names) != count:
        raise InputError(f"Y has {count} columns, so it needs {count} different labels.")
    return names


def hold_out(groups: pd.Series | np.ndarray, share: float = 0.2, seed: int = 0) -> np.ndarray:
    """Mark the rows of a random `share` of the groups, and of at least one."""
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[group] < share * len(names)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Pairs, their word vectors, and their split into training, validation and test rows.

    The test rows are those of the table's `split` column, or else a fifth of `split_by`
    (`"image"` or `"pair"`). A fifth of the remaining, development, rows is for validation.
    """

    title: str
    pairs: pd.DataFrame
    glove: Mapping[str, np.ndarray]
    #: The vectors, or the reason why there are none.
    word2vec: Mapping[str, np.ndarray] | str = "this corpus has no word2vec vectors"
    #: Who made it, for the text.
    credit: str = ""
    #: Whether each pair is meant to list every preposition that fits it.
    exhaustive: bool = False
    simulated: bool = False
    split_by: str = "image"
    #: Classes that GloVe lacks, whose vectors only tell them apart.
    stand_ins: Sequence[str] = ()
    #: The original form of any name that was translated into English.
    originals: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(self.Y[rows].any() for rows in (self.test, self.train)):
            raise InputError(
                f"{self.title} cannot be split: it needs at least one test {self.split_by} and "
                "two others, for training and validation, each with prepositions."
            )

    @cached_property
    def labels(self) -> list[str]:
        """The prepositions, in alphabetical order."""
        return sorted(set().union(*self.pairs["prepositions"]))

    @cached_property
    def Y(self) -> np.ndarray:
        """The 0/1 label matrix."""
        return label_matrix(self.pairs["prepositions"], self.labels)

    @cached_property
    def test(self) -> np.ndarray:
        """Mask of the rows that are scored, and never tuned on."""
        if "split" in self.pairs and (self.pairs["split"] == "test").any():
            return (self.pairs["split"] == "test").to_numpy()
        return hold_out(self._units)

    @property
    def development(self) -> np.ndarray:
        """Mask of the rows that final models are fitted on."""
        return ~self.test

    @cached_property
    def validation(self) -> np.ndarray:
        """Mask of the development rows that score a choice of parameters."""
        mask = np.zeros(len(self.pairs), dtype=bool)
        mask[self.development] = hold_out(self._units[self.development])
        return mask

    @property
    def train(self) -> np.ndarray:
        """Mask of the development rows that are fitted while choosing parameters."""
        return self.development & ~self.validation

    @property
    def has_depth(self) -> bool:
        """Whether the table gives depth, so that it need not be estimated."""
        return set(DEPTH_COLUMNS) <= set(self.pairs.columns)

    @property
    def depth(self) -> str:
        """Where depth comes from, in words."""
        if not self.has_depth:
            return "estimated depth"
        return "true simulated depth" if self.simulated else "annotated depth"

    @property
    def _units(self) -> np.ndarray:
        by_image = self.split_by == "image"
        return self.pairs["image"].to_numpy() if by_image else np.arange(len(self.pairs))

    def resplit(self, by: str) -> "Corpus":
        """The same pairs, split afresh by `"image"` or by `"pair"`."""
        return replace(self, pairs=self.pairs.drop(columns="split", errors="ignore"), split_by=by)

    def sample(self, n_pairs: int, seed: int = 0) -> "Corpus":
        """Whole images that hold `n_pairs` pairs, or just under, a fifth of them for test."""
        if len(self.pairs) <= n_pairs or self.split_by != "image":
            return self
        kept, n_test = np.zeros(len(self.pairs), dtype=bool), n_pairs // 5
        for rows, room in ((self.development, n_pairs - n_test), (self.test, n_test)):
            images, sizes = [], self.pairs["image"][rows].value_counts().sort_index()
            for image, size in sizes.sample(frac=1, random_state=seed).items():
                if size <= room:
                    images.append(image)
                    room -= size
            kept |= rows & self.pairs["image"].isin(images).to_numpy()
        pairs = self.pairs.assign(split=np.where(self.test, "test", "train"))
        pairs = pairs[kept].reset_index(drop=True)
        return replace(self, title=f"{self.title}, {len(pairs):,}-pair sample", pairs=pairs)
