"""A labelled pairs table with all that an experiment needs to know about it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.metrics import accuracy

ROLES = ("subject", "object")
EDGES = ("xmin", "ymin", "xmax", "ymax")
PAIR_COLUMNS = [
    "image",
    "image_width",
    "image_height",
    *(role + suffix for role in ROLES for suffix in ("", *(f"_{edge}" for edge in EDGES))),
]
BOX_COLUMNS = [f"{role}_{edge}" for role in ROLES for edge in EDGES]
LABEL_COLUMNS = ["prepositions", "false_prepositions"]
DEPTH_COLUMNS = ["subject_depth", "object_depth"]
#: The label of a pair to which no preposition applies. An empty set is not labelled.
NONE = "none"
#: The names of the validation split.
VALIDATION = ("validation", "val", "valid", "dev")
LANGUAGE_SETS = ("LE", "IV", "W2V", "GloVe")
FEATURE_SETS = ("GloVe", "GF", "GloVe+GF", "GloVe+GF+DF")
#: The group of the numeric columns that nobody has put in another.
OWN = "own"
#: Numeric columns that number rows or hold a model's output, and so describe no pair.
BOOKKEEPING = re.compile(
    r"(?i)(.*[ _])?(id|index|confidence)|annotator|split|scores?(_.*)?|"
    r"row([ _.]?(no|num|number|names?))?|unnamed.*|column_1|level_0|\.\.\.1|#|"
)

#: More different prepositions than this usually mean the wrong column, and cost gigabytes.
MAX_LABELS = 200

#: The columns of each named group of features.
Groups = Mapping[str, Sequence[str]]


def vocabulary(pairs: pd.DataFrame) -> list[str]:
    """A table's prepositions in alphabetical order, if they are within the limit."""
    if len(words := sorted(set().union(*pairs["prepositions"]))) > MAX_LABELS:
        raise InputError(
            f"These pairs have {len(words):,} different prepositions, past the limit of "
            f"{MAX_LABELS}. Is that the right column? It starts with {words[:3]}."
        )
    return words


def has_boxes(pairs: pd.DataFrame) -> bool:
    """Whether a table has boxes, and not only features of its own."""
    return set(BOX_COLUMNS) <= set(pairs.columns)


def feature_groups(pairs: pd.DataFrame, groups: Groups | None = None) -> dict[str, list[str]]:
    """Check `groups`, or else find them: a column headed `NAME:x` is in the group NAME.

    Other numeric columns form the group `own`. Beside boxes, one with gaps is not taken.
    """
    own = pairs.drop(columns=[*PAIR_COLUMNS, *DEPTH_COLUMNS], errors="ignore")
    numeric = list(own.select_dtypes(["number", "bool"]))
    found = {name: [c] if isinstance(c, str) else list(c) for name, c in (groups or {}).items()}
    for column in (c for c in own if groups is None and not BOOKKEEPING.fullmatch(str(c))):
        if column in numeric and (named := re.match(r"\s*([^:+]+?)\s*:", str(column))):
            found.setdefault(named[1], []).append(column)
        elif column in numeric and not (has_boxes(pairs) and own[column].hasnans):
            found.setdefault(OWN, []).append(column)
    for name, columns in found.items():
        if name in (*LANGUAGE_SETS, "GF", "DF") or re.search(r"\+|__", name) or not columns:
            raise InputError(f"The group {name!r} needs columns, and a new name with no + or __.")
        if odd := [c for c in columns if c not in pairs.select_dtypes(["number", "bool"])]:
            raise InputError(
                f"The group {name!r} names {odd[0]!r}, which is not a column of numbers. "
                f"Your numeric columns are: {', '.join(map(str, numeric)) or 'none'}."
            )
    return found


def feature_sets(pairs: pd.DataFrame, groups: Groups) -> list[str]:
    """The paper's feature sets that a table allows, then its `groups`: alone, and added."""
    papers = FEATURE_SETS if has_boxes(pairs) else ("GloVe",)
    base = "GloVe+GF+DF" if set(DEPTH_COLUMNS) <= set(pairs) else "GloVe+GF"
    own = dict.fromkeys([*groups, "+".join(groups)] if groups else [])
    return [*papers, *own, *(f"{base if has_boxes(pairs) else 'GloVe'}+{name}" for name in own)]


def label_matrix(sets: Iterable[Iterable[str] | str], labels: Sequence[str]) -> np.ndarray:
    """The 0/1 matrix with a row for each set and a column for each of `labels`.

    A set may also be text, as in a file: `on|near`. A missing one is empty. Letter case is ignored.
    """
    distinct: dict[tuple[str, ...], int] = {}
    codes = [distinct.setdefault(_members(cell), len(distinct)) for cell in sets]
    keys = [_key(label) for label in labels]
    rows = [[key in present for key in keys] for present in (set(map(_key, s)) for s in distinct)]
    return np.array(rows, dtype=int).reshape(len(rows), len(labels))[codes]


def word_sets(y: Any) -> list[tuple[str, ...]] | None:
    """Each row's words, if `y` is a column or a list of label sets, and not a 0/1 matrix."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not (isinstance(y, list | tuple) or getattr(y, "ndim", 0) == 1):
        return None
    try:
        sets = [_members(cell) for cell in y]
        words = set().union(*sets)
    except TypeError:
        return None
    if not all(isinstance(word, str) for word in words):
        return None
    if joined := sorted(word for word in words if re.search(r"[,;\[]", word)):
        raise InputError(f"A label is {joined[0]!r}: join words by a vertical bar, as in on|near.")
    keys = {word: _key(word) for word in words}
    return [tuple(keys[word] for word in cell) for cell in sets]


def set_accuracy(sets: Sequence[Sequence[str]], given: np.ndarray, labels: Sequence[str]) -> float:
    """Equation 7 over the labelled pairs, for answers with a column for each of `labels`."""
    if not (labelled := np.array([len(words) > 0 for words in sets])).any():
        raise InputError("None of these pairs is labelled, so there is nothing to score.")
    unseen = sorted({*map(_key, set().union(*sets))} - {*map(_key, labels), NONE})
    truth, given = label_matrix(sets, [*labels, *unseen]), np.pad(given, [(0, 0), (0, len(unseen))])
    return accuracy(truth[labelled], given[labelled])


def _key(word: Any) -> str:
    return " ".join(str(word).lower().split())


def _members(cell: Any) -> tuple[str, ...]:
    if isinstance(cell, tuple):
        return cell
    if isinstance(cell, str):
        return tuple(filter(None, map(str.strip, cell.split("|"))))
    return () if pd.api.types.is_scalar(cell) and pd.isna(cell) else tuple(cell)


def label_names(Y: Any, labels: Sequence[str] | None, count: int) -> np.ndarray:
    """The names of a label matrix's `count` columns: `labels`, or its own, or else 0, 1, …"""
    names = np.array(list(getattr(Y, "columns", range(count)) if labels is None else labels))
    if len(set(names)) != count or len(names) != count:
        raise InputError(f"Y has {count} columns, so it needs {count} different labels.")
    return names


def named_validation(pairs: pd.DataFrame) -> np.ndarray:
    """Mark the rows that a `split` column names for validation."""
    split = pairs.get("split", [""] * len(pairs))
    return np.array([_key(name) in VALIDATION for name in split], dtype=bool)


def validation_rows(pairs: pd.DataFrame, seed: int = 0) -> np.ndarray:
    """Mark the rows that choose a model's settings: the validation split, or a fifth of images."""
    labelled, named = pairs["prepositions"].map(bool).to_numpy(bool), named_validation(pairs)
    if 0 < named[labelled].sum() < labelled.sum():
        return named
    require_images(images := pairs["image"][labelled])
    return pairs["image"].isin(images[hold_out(images, seed=seed)]).to_numpy()


def is_judged(pairs: pd.DataFrame) -> pd.Series:
    """Mark the pairs that have a preposition, true or false."""
    return pairs.filter(LABEL_COLUMNS).map(bool).any(axis=1)


def require_images(images: pd.Series) -> int:
    """The number of labelled images, if it is enough to hold some out."""
    if (count := images.nunique()) < 2:
        raise InputError(
            "Training needs prepositions in at least two images, since some images are held "
            "out to choose the settings. Label more of them."
        )
    return count


def hold_out(groups: pd.Series | np.ndarray, share: float = 0.2, seed: int = 0) -> np.ndarray:
    """Mark the rows of a random `share` of the groups, and of at least one."""
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[group] < share * len(names)


def fold_numbers(values: pd.Series, folds: int, seed: int = 0) -> np.ndarray:
    """Deal a column's values, such as images, into `folds` parts at random; give each row's."""
    places, names = pd.factorize(values, sort=True)
    if not 2 <= folds <= len(names):
        what = "images" if values.name in ("image", None) else f"values of {values.name}"
        raise InputError(f"There are {len(names):,} {what}. Ask for from 2 to that many folds.")
    return np.random.default_rng(seed).permutation(len(names))[places] % folds


@dataclass(frozen=True, eq=False)
class Corpus:
    """Pairs, their word vectors, and their split into training, validation and test rows.

    The test rows are those of the table's `split` column, or else a fifth of `split_by`
    (`"image"` or `"pair"`). The rest are development rows, of which those that the column names,
    or else a fifth, are for validation. Rows with no label are left out. `load_corpus` makes one.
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
    #: The table's own features: each group's columns.
    groups: Groups = field(default_factory=dict)
    #: Each person's judgements, from which `pairs` was merged, if the table names its annotators.
    votes: pd.DataFrame | None = None
    #: How many pairs were left out for having no label.
    unlabelled: int = 0
    #: Those of them that have false prepositions, each indexed by the row that came next.
    denials: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        if (blank := self.pairs["prepositions"].map(len) == 0).any():
            placed = self.pairs.set_axis((~blank).cumsum())
            object.__setattr__(self, "denials", placed[(blank & is_judged(self.pairs)).to_numpy()])
            object.__setattr__(self, "pairs", self.pairs[~blank].reset_index(drop=True))
            object.__setattr__(self, "unlabelled", self.unlabelled + int(blank.sum()))
        if not all(self.Y[rows].any() for rows in (self.test, self.train)):
            raise InputError(
                f"{self.title} cannot be split: it needs at least one test {self.split_by} and "
                "two others, for training and validation, each with prepositions."
            )

    @cached_property
    def labels(self) -> list[str]:
        """The prepositions, in alphabetical order."""
        return vocabulary(self.pairs)

    @cached_property
    def Y(self) -> np.ndarray:
        """The 0/1 label matrix."""
        return label_matrix(self.pairs["prepositions"], self.labels)

    @cached_property
    def test(self) -> np.ndarray:
        """Mask of the rows that are scored, and never tuned on."""
        return self._part("test", ~self._named("validation"))

    @property
    def development(self) -> np.ndarray:
        """Mask of the rows that final models are fitted on."""
        return ~self.test

    @cached_property
    def validation(self) -> np.ndarray:
        """Mask of the development rows that score a choice of parameters."""
        return self._part("validation", self.development)

    def judged(self, rows: np.ndarray) -> pd.DataFrame:
        """These rows of `pairs`, with the `denials` that belong to no other row's image."""
        if self.denials is None:
            return self.pairs[rows]
        apart = self.denials["image"].isin(self.pairs["image"][~rows])
        if "split" in self.denials:
            apart |= self.denials["split"].isin(set(self.pairs["split"][~rows]) - {"train"})
        return pd.concat([self.denials[~apart], self.pairs[rows]]).sort_index(kind="stable")

    def _named(self, split: str) -> np.ndarray:
        named = self.pairs["split"] == split if "split" in self.pairs else [False] * len(self.pairs)
        return np.array(named, dtype=bool)

    def _part(self, split: str, among: np.ndarray) -> np.ndarray:
        if not (mask := self._named(split)).any():
            mask[among] = hold_out(self._units[among])
        return mask

    @property
    def train(self) -> np.ndarray:
        """Mask of the development rows that are fitted while choosing parameters."""
        return self.development & ~self.validation

    @property
    def has_boxes(self) -> bool:
        """Whether the table has boxes, and not only features of its own."""
        return has_boxes(self.pairs)

    @property
    def feature_sets(self) -> list[str]:
        """The names of the feature sets of Tables 3 to 5, the table's own groups included."""
        return feature_sets(self.pairs, self.groups)

    @property
    def full_set(self) -> str:
        """The feature set with the most in it."""
        return self.feature_sets[-1]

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
        rest = np.where(self._named("validation"), "validation", "train")
        pairs = self.pairs.assign(split=np.where(self.test, "test", rest))
        pairs = pairs[kept].reset_index(drop=True)
        title = f"{self.title}, {len(pairs):,}-pair sample"
        return replace(self, title=title, pairs=pairs, denials=None)
