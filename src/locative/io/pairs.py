"""Read and validate the pairs table."""

import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from locative.errors import InputError
from locative.io.tables import read_table
from locative.relations import corpus

SIZE = ["image_width", "image_height"]
EDGES = list(corpus.EDGES)
SUBJECT_BOX = [f"subject_{edge}" for edge in EDGES]
OBJECT_BOX = [f"object_{edge}" for edge in EDGES]
DEPTHS = corpus.DEPTH_COLUMNS
REQUIRED = corpus.PAIR_COLUMNS
OPTIONAL = [*DEPTHS, "split", "prepositions"]
MARGIN = 0.05  # how far a box may reach outside its image, as a share of the image's size
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
AMBIGUOUS = r"-?[1-9]\d?[.,]\d{3}"  # 1,920 may be pixels or a fraction; 640,000 is no image size

# The rows that fail a check, and its cause: a template that is filled from the first such row.
Fault = tuple[pd.Series, str]


def read_pairs(path: str | Path, *, skip_invalid: bool = False) -> pd.DataFrame:
    """Read a pairs table from CSV, TSV, xlsx, JSON Lines or Parquet, and validate it.

    Sizes, boxes and depths become floats, `split` is "train" or "test", and `prepositions`
    holds a tuple of lower-case names a row. Other columns follow, as text. An invalid row
    raises `InputError` with its number and the cause; with `skip_invalid`, such rows are left
    out and counted in a warning.
    """
    text = read_table(path, REQUIRED, OPTIONAL)
    optional = [name for name in OPTIONAL if name in text and (text[name] != "").any()]
    depths = [name for name in DEPTHS if name in optional]
    if len(depths) == 1:
        raise InputError(f"{path} has {depths[0]} alone. Give both depths, or neither.")

    extra = [name for name in text if name not in REQUIRED + OPTIONAL]
    numbers = parse_numbers(text[SIZE + SUBJECT_BOX + OBJECT_BOX + depths])
    pairs = text[REQUIRED + optional + extra].assign(**numbers)
    if "split" in pairs:
        pairs["split"] = pairs["split"].str.lower()
    if "prepositions" in pairs:
        codes, cells = pd.factorize(pairs["prepositions"])
        pairs["prepositions"] = pd.Series([_names(cell) for cell in cells]).to_numpy()[codes]

    totals = text["image"].str.fullmatch("(?i)(grand )?totals?:?") & (text["subject"] == "")
    faults = [(totals, "this is a row of totals, not a pair")]
    faults += [*number_faults(text, numbers), *_pair_faults(pairs, text)]
    valid = valid_rows(faults, text, lambda row: f"{path}, row {row}", skip_invalid, "row")
    return pairs[valid].reset_index(drop=True)


def check_pairs(pairs: pd.DataFrame) -> None:
    """Raise `InputError` for a table, made in memory, with a column missing or a bad box."""
    if not isinstance(pairs, pd.DataFrame) or not set(REQUIRED) <= set(pairs):
        raise InputError(f"Give a pairs table, as `read_pairs` does, with {', '.join(REQUIRED)}.")
    numbers = pairs[SIZE + SUBJECT_BOX + OBJECT_BOX].astype(float).reset_index(drop=True)
    for rows, cause in [
        (~np.isfinite(numbers).all(axis=1), "a number is missing or infinite"),
        *box_faults(numbers, SUBJECT_BOX, "the subject's box"),
        *box_faults(numbers, OBJECT_BOX, "the object's box"),
    ]:
        if rows.any():
            row = rows.idxmax()
            raise InputError(f"Row {pairs.index[row]}: {cause.format_map(numbers.loc[row])}.")


def parse_numbers(text: pd.DataFrame) -> pd.DataFrame:
    """Turn columns of text into floats, with NaN for what is no number or is ambiguous.

    The table's other numbers settle whether a mark, as in `1,920`, separates thousands.
    """
    with suppress(pa.ArrowInvalid):
        plain = {name: pa.array(text[name]).cast(pa.float64()).to_numpy() for name in text}
        return pd.DataFrame(plain, index=text.index)

    codes, values = pd.factorize(pd.concat([text[name] for name in text]))
    cells = pd.Series(values).str.replace("\u2212", "-")
    cells = cells.str.replace("(\\d)[ \u00a0\u202f'](\\d{3})\\b", r"\1\2", regex=True)
    unclear = cells.str.fullmatch(AMBIGUOUS)
    point, comma = (cells[~unclear].str.fullmatch(rf"-?[\d.,]*[{m}]\d+").any() for m in ".,")
    if point != comma:
        grouped = rf"^(-?[1-9]\d?)[{',' if point else '.'}](\d{{3}})\b"
        cells = cells.str.replace(grouped, r"\1\2", regex=True)
    else:
        cells = cells.mask(unclear & (cells.str.contains(",") | comma), "nan")
    cells = cells.str.replace(",", ".")
    cells = cells.where(cells.str.fullmatch(NUMBER), "nan")
    numbers = pa.array(cells).cast(pa.float64()).to_numpy()[codes]
    return pd.DataFrame(numbers.reshape(-1, len(text)).T, text.index, text.columns)


def number_faults(text: pd.DataFrame, numbers: pd.DataFrame) -> Iterator[Fault]:
    """Find the cells that did not give a finite number."""
    for name in numbers:
        bad = ~np.isfinite(numbers[name])
        if bad.any():
            yield text[name] == "", f"{name} is missing"
            yield (
                bad & text[name].str.fullmatch(AMBIGUOUS),
                f"{name} is {{{name}}}, which is ambiguous: "
                "drop the thousands separator, or write a decimal point",
            )
            yield bad, f"{name} is {{{name}!r:.40}}, not a finite number"


def box_faults(table: pd.DataFrame, box: list[str], title: str) -> Iterator[Fault]:
    """Check the image's size, and the box in the columns `box`."""
    width, height = (table[name] for name in SIZE)
    left, top, right, bottom = (table[name] for name in box)
    size = "{image_width} x {image_height}"
    shown = f"{title} ({', '.join('{' + name + '}' for name in box)})"
    yield (width <= 0) | (height <= 0), f"the image size is {size}, and must be above zero"
    yield (
        ((width < 100) & (width % 1 > 0)) | ((height < 100) & (height % 1 > 0)),
        f"the image size is {size}: write whole pixels, with no thousands separator",
    )
    yield (
        (right < left) | (bottom < top),
        f"{shown} is reversed: xmax must exceed xmin, and ymax must exceed ymin",
    )
    yield (right == left) | (bottom == top), f"{shown} is empty: it has no width or no height"
    yield (
        (right <= 1 + MARGIN) & (bottom <= 1 + MARGIN) & (width > 2) & (height > 2),
        f"{shown} is in 0-1, but the image size, {size}, is in pixels: give the box in pixels",
    )
    beyond = np.maximum(
        np.maximum(-left, right - width) / width, np.maximum(-top, bottom - height) / height
    )
    yield beyond > MARGIN + 1e-9, f"{shown} lies over {MARGIN:.0%} outside the {size} image"


def valid_rows(
    faults: list[Fault], text: pd.DataFrame, place: Callable[[int], str], skip: bool, noun: str
) -> pd.Series:
    """Mark the rows with no fault. Stop at the first other row or, with `skip`, count them."""
    invalid = pd.Series(np.logical_or.reduce([rows for rows, _ in faults]), index=text.index)
    if invalid.any():
        row, count = invalid.idxmax(), int(invalid.sum())
        cells = {k: f"{v:g}" if isinstance(v, float) else v for k, v in text.loc[row].items()}
        cause = next(cause for rows, cause in faults if rows[row]).format_map(cells)
        first, tally = f"{place(row)}: {cause}.", f"{count:,} of {len(text):,} {noun}s"
        if count == len(text):
            raise InputError(f"{first} No {noun} is valid.")
        if not skip:
            raise InputError(f"{first} Invalid: {tally}. Correct them, or use --skip-invalid.")
        warnings.warn(f"Skipped {tally} as invalid. The first is {first}", stacklevel=3)
    return ~invalid


def _pair_faults(pairs: pd.DataFrame, text: pd.DataFrame) -> Iterator[Fault]:
    for name in ["image", *corpus.ROLES]:
        yield pairs[name] == "", f"{name} is missing"
    yield from box_faults(pairs, SUBJECT_BOX, "the subject's box")
    yield from box_faults(pairs, OBJECT_BOX, "the object's box")
    for name in pairs.columns.intersection(DEPTHS):
        yield ~pairs[name].between(0, 100), f"{name} is {{{name}}}, outside 0-100"
    if "split" in pairs:
        yield ~pairs["split"].isin(["train", "test"]), "split is {split!r:.40}, not train or test"
    if "prepositions" in pairs:
        yield (
            text["prepositions"].str.contains(r"[,;\[]"),
            "prepositions is {prepositions!r:.60}: join the names by a vertical bar, as in on|near",
        )


def _names(cell: str) -> tuple[str, ...]:
    names = (
        " ".join(name.split()) for name in unicodedata.normalize("NFC", cell).lower().split("|")
    )
    return tuple(dict.fromkeys(filter(None, names)))
