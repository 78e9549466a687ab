"""Turn a column's cells, as typed or as pandas holds them, into text, numbers or sets of words."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
AMBIGUOUS = r"-?[1-9]\d?[.,]\d{3}"  # 1,920 may be pixels or a fraction; 640,000 is no image size
# How R, Python, databases and spreadsheets write an empty cell. Case counts: "na" is Polish.
BLANK = r"(|NA|N/A|n/a|#N/?[A-Z]|#n/a|NaN|nan|NULL|null|<NA>|\\N|-|\(\)|\[\])"


def as_text(column: pd.Series) -> pd.Series:
    """Give stripped text, with `""` for a missing value."""
    try:
        cells = pa.array(column).cast(pa.large_string())
    except (pa.ArrowException, UnicodeError, OverflowError):  # mixed types, or paths
        texts = [printable(cell) for cell in column.astype(object).fillna("")]
        cells = pa.array(texts, pa.large_string())
    return pc.utf8_trim_whitespace(cells.fill_null("")).to_pandas().set_axis(column.index)


def printable(name: object) -> str:
    """Give text that can be written out. A file name's byte that is not UTF-8 shows as `%E9`."""
    if (text := str(name)).isascii():
        return text
    return re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 255:02X}", text)


def is_blank(column: pd.Series) -> bool:
    """Tell whether a column holds nothing at all."""
    return all(as_text(part).str.fullmatch(BLANK).all() for part in (column.head(1), column))


def as_numbers(table: pd.DataFrame, ambiguous: str = AMBIGUOUS) -> pd.DataFrame:
    """Turn columns into floats, with NaN for what is no number or is ambiguous.

    The table's other numbers settle whether a mark, as in `1,920`, separates thousands.
    """
    with suppress(pa.ArrowException):
        plain = {name: pa.array(table[name]).cast(pa.float64()) for name in table}
        return pd.DataFrame({name: np.asarray(plain[name]) for name in table}, table.index)

    codes, values = pd.factorize(pd.concat([as_text(table[name]) for name in table]))
    cells = pd.Series(values).str.replace("\u2212", "-")
    cells = cells.str.replace("(\\d)[ \u00a0\u202f'](\\d{3})\\b", r"\1\2", regex=True)
    unclear = cells.str.fullmatch(ambiguous)
    point, comma = (
        cells[~unclear].str.fullmatch(rf"-?(\d*|\d{{1,3}}([{other}]\d{{3}})+)[{mark}]\d+").any()
        for mark, other in (".,", ",.")
    )
    if point != comma:
        mark, other = ".," if point else ",."
        grouped = cells.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d+)?")
        cells = cells.mask(grouped, cells.str.replace(other, ""))
    else:
        cells = cells.mask(unclear & (cells.str.contains(",") | comma), "nan")
    cells = cells.str.replace(",", ".")
    cells = cells.where(cells.str.fullmatch(NUMBER), "nan")
    numbers = np.asarray(pa.array(cells).cast(pa.float64()))[codes]
    return pd.DataFrame(numbers.reshape(-1, len(table)).T, table.index, table.columns)


def numeric_columns(text: pd.DataFrame, beside: pd.DataFrame) -> dict[str, pd.Series]:
    """Give as numbers the columns of text that hold nothing else. `007` and long ids are text.

    The numbers `beside` them help to show what a comma means.
    """
    names = [name for name in text if _is_numeric(text[name][:9]) and _is_numeric(text[name])]
    if not names:
        return {}
    used = {name: ~text[name].str.fullmatch(BLANK) for name in names}
    filled = beside.assign(**{name: text[name].where(used[name]) for name in names})
    numbers = as_numbers(filled, ambiguous=r"-?[1-9]\d{0,2}[.,]\d{3}")
    return {
        name: numbers[name].astype(int if text[name].str.fullmatch(r"-?\d+").all() else float)
        for name in names
        if used[name].any() and numbers[name][used[name]].notna().all()
    }


def _is_numeric(text: pd.Series) -> bool:
    digits = "[-+\u2212]?[\\d.,' \u00a0\u202f]+([eE][-+]?\\d+)?"
    is_code = text.str.match(r"[-+]?(0\d|\d{16})").any()
    return bool(not is_code and text.str.fullmatch(f"({digits}|{BLANK})").all())


def as_words(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Read cells such as `On|near` or `["on", "near"]`: each row's code, and each code's tuple."""
    cells = column.to_numpy(object)
    try:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # lists, sets and arrays
        codes, distinct = pd.factorize(pd.Series(map(bar_joined, cells), dtype=object))
    return codes, pd.Series([_words(bar_joined(cell)) for cell in distinct], dtype=object)


def bar_joined(cell: Any) -> str:
    """Give a cell as a file holds it, with bars between the items of a list."""
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        items = sorted(cell) if isinstance(cell, set | frozenset) else cell
        return "|".join(map(bar_joined, items))
    return "" if pd.isna(cell) else str(cell)


def _words(cell: str) -> tuple[str, ...]:
    if re.fullmatch(BLANK, cell.strip()):
        return ()
    words = unicodedata.normalize("NFC", cell).lower().split("|")
    return tuple(dict.fromkeys(filter(None, (" ".join(word.split()) for word in words))))
