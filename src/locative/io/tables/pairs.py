"""The pairs table: one way to normalise and check it, for a file and for a DataFrame."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from locative.errors import InputError
from locative.io.tables import cells
from locative.io.tables.faults import SIZE, Fault, Tally, box_faults, number_faults, refuse_faults
from locative.io.tables.reading import (
    header_key,
    read_table,
    require_columns,
    stream_table,
    with_known_names,
)
from locative.relations import corpus

EDGES = list(corpus.EDGES)
SUBJECT_BOX = [f"subject_{edge}" for edge in EDGES]
OBJECT_BOX = [f"object_{edge}" for edge in EDGES]
GEOMETRY = SIZE + SUBJECT_BOX + OBJECT_BOX
DEPTHS = corpus.DEPTH_COLUMNS
NAMES = ["image", *corpus.ROLES]
LABELS = ["prepositions", "false_prepositions"]
REQUIRED = corpus.PAIR_COLUMNS
KNOWN = [*REQUIRED, *DEPTHS, "split", *LABELS, "annotator"]
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(corpus.VALIDATION, "validation")
SPARSE = [*DEPTHS, "split"]  # as good as absent, if wholly blank
BLOCK = 65_536


def read_pairs(
    path: str | Path,
    *,
    skip_invalid: bool = False,
    boxes: bool = False,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a pairs table from CSV, TSV, xlsx, JSON Lines or Parquet, as `as_pairs` gives it.

    Your own columns follow: as numbers if they hold nothing else, and otherwise as text. An
    invalid row raises `InputError` with its number and the cause; with `skip_invalid`, such rows
    are left out and counted in a warning. `encoding` is that of a file which is not Unicode.
    """
    text = read_table(path, optional=KNOWN, encoding=encoding, sparse=SPARSE)
    own = cells.numeric_columns(text.drop(columns=KNOWN, errors="ignore"), text.filter(GEOMETRY))
    (pairs,) = _checked(iter([text.assign(**own)]), path, skip_invalid, boxes)
    return pairs


def stream_pairs(
    path: str | Path, *, skip_invalid: bool = False, encoding: str | None = None
) -> Iterator[pd.DataFrame]:
    """Yield a file's pairs, which must have boxes, in checked blocks.

    Your own columns stay as typed. Invalid rows are reported at the end, when all are counted.
    """
    blocks = stream_table(Path(path), REQUIRED, KNOWN, encoding, SPARSE)
    for pairs in _checked(blocks, path, skip_invalid, boxes=True):
        yield from (pairs.iloc[start : start + BLOCK] for start in range(0, len(pairs), BLOCK))


def as_pairs(frame: pd.DataFrame, *, boxes: bool = False) -> pd.DataFrame:
    """Normalise and check a DataFrame just as a file is, keeping its index and its own columns.

    Sizes, boxes and depths become floats, and names and `annotator` text. `split` becomes
    "train", "validation" or "test". `prepositions` and `false_prepositions` hold a tuple of
    lower-case words a row: `()` if it is not labelled, and `("none",)` if none applies. Unless
    `boxes` is set, a table with numeric columns of its own may have no sizes or boxes at all.
    """
    frame = with_known_names(frame, KNOWN)
    require_columns("The table", list(frame), [], KNOWN)
    if len(frame):
        frame = frame.drop(columns=[n for n in SPARSE if n in frame and cells.is_blank(frame[n])])
    _check_columns(frame, "The table", boxes)
    pairs, faults = _normalised(frame)
    refuse_faults(frame, faults)
    return pairs


def as_predictions(frame: pd.DataFrame, *, boxes: bool = False) -> pd.DataFrame:
    """`as_pairs` for what `predict` gave, perhaps saved and read again: `predicted` is tuples."""
    pairs = as_pairs(frame, boxes=boxes)
    if "predicted" not in pairs:
        raise InputError("The table has no column `predicted`. Give it to `predict` first.")
    codes, words = cells.as_words(pairs["predicted"])
    return pairs.assign(predicted=words.to_numpy(object)[codes])


def _checked(
    blocks: Iterator[pd.DataFrame], path: str | Path, skip: bool, boxes: bool
) -> Iterator[pd.DataFrame]:
    """Normalise a file's blocks, and number the valid rows from 0."""
    first = next(blocks)
    _check_columns(first, path, boxes)
    columns = [name for name in KNOWN if name in first] + [n for n in first if n not in KNOWN]
    tally = Tally(lambda row: f"{path}, row {row}", skip)
    for text in chain([first], blocks):
        pairs, faults = _normalised(text[columns])
        start, valid = tally.total - tally.invalid, tally.valid(text, faults)
        if valid.any() and (skip or not tally.invalid):
            kept = pairs if valid.all() else pairs[valid]
            yield kept.set_axis(pd.RangeIndex(start, start + len(kept)))
    tally.report()


def _check_columns(table: pd.DataFrame, source: str | Path, boxes: bool) -> None:
    own = table.drop(columns=KNOWN, errors="ignore")
    features = any(pd.api.types.is_numeric_dtype(kind) for kind in own.dtypes)
    # A table whose box columns are misnamed must not pass for one of features.
    boxlike = any(re.search("[xy]m(in|ax)$", header_key(str(name))) for name in table)
    boxless = features and not (boxes or boxlike or any(name in table for name in SIZE))
    require_columns(source, list(table), NAMES if boxless else REQUIRED, KNOWN)
    if len(depths := [name for name in DEPTHS if name in table]) == 1:
        raise InputError(f"{source} has {depths[0]} alone. Give both depths, or neither.")


def _normalised(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Fault]]:
    numbers = cells.as_numbers(table[[name for name in GEOMETRY + DEPTHS if name in table]])
    text = {n: cells.as_text(table[n]) for n in [*NAMES, "split", "annotator"] if n in table}
    faults: list[Fault] = []
    if (nameless := text["subject"] == "").any():
        totals = text["image"].str.fullmatch("(?i)(grand )?totals?:?")
        faults.append((nameless & totals, "this is a row of totals, not a pair"))
    faults += number_faults(table, numbers)
    faults += [(text[name] == "", f"{name} is missing") for name in NAMES]
    if SIZE[0] in table:
        boxes = {"the subject's box": SUBJECT_BOX, "the object's box": OBJECT_BOX}
        faults += box_faults(numbers, boxes)
    for name in numbers.columns.intersection(DEPTHS):
        faults.append((~numbers[name].between(0, 100), f"{name} is {{{name}}}, outside 0-100"))
    if "split" in table:
        codes, words = pd.factorize(text["split"])
        text["split"] = pd.Series(words.str.lower().map(SPLITS).take(codes), table.index)
        cause = "split is {split!r:.40}, not train, validation or test"
        faults.append((text["split"].isna(), cause))
    labels, label_faults = _labels(table)
    return table.assign(**numbers, **text, **labels), faults + label_faults


def _labels(table: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[Fault]]:
    labels, faults = {}, list[Fault]()
    for name in table.columns.intersection(LABELS):
        codes, sets = cells.as_words(table[name])
        shown = f"{name} is {{{name}!r:.60}}"
        listed = np.array([bool(re.search(r"[,;\[]", "".join(s))) for s in sets], bool)
        mixed = np.array(["none" in s and len(s) > 1 for s in sets], bool)
        faults.append((listed[codes], f"{shown}: join the names by a vertical bar, as in on|near"))
        faults.append((mixed[codes], f"{shown}, but none means that no other word applies"))
        if name == "false_prepositions":
            sets = sets.map(lambda words: () if words == ("none",) else words)
        labels[name] = sets.to_numpy(object)[codes]
    if len(labels) == 2:
        both = [not set(a).isdisjoint(b) for a, b in zip(*labels.values(), strict=True)]
        cause = "a word is both true, in {prepositions!r}, and false, in {false_prepositions!r}"
        faults.append((np.array(both, bool), cause))
    return labels, faults
