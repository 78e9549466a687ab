"""Read a table as people save it: CSV, TSV, xlsx, JSON Lines or Parquet."""

import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from locative.errors import InputError
from locative.io.files import listed
from locative.io.tables.cells import is_blank, printable
from locative.io.tables.delimited import Columns, split_blocks, split_line, transpose
from locative.io.text import check_size, open_bytes, open_text, parse_json, read_text
from locative.progress import track

MAX_ROWS = 5_000_000  # of a table that is held in memory
HEADER_ROWS = 50  # how far down the header may be
SEPARATORS = ",;\t|"

Rows = Sequence[Sequence[str]]
Known = dict[str, str]  # each name that is looked for, by its `header_key`
Part = tuple[Sequence[str], int, Columns]  # the header, a block's first row number, and its cells


def read_table(
    path: str | Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    encoding: str | None = None,
    sparse: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table into a frame of text, indexed by the file's own row numbers.

    The header is the row that holds the `required` names. These and the `optional` ones are
    recognised whatever their case, spaces and underscores; other columns keep their names.
    Cells are stripped and otherwise stay as typed: an empty one is `""`, and a list is joined
    by a vertical bar. Empty rows are left out, and so is a blank column that is nameless or
    `sparse`. `encoding` is that of a file which is not Unicode.
    """
    blocks = stream_table(Path(path), required, optional, encoding, sparse, any_size=False)
    return join_blocks(blocks, Path(path))


def join_blocks(blocks: Iterable[pd.DataFrame], path: Path) -> pd.DataFrame:
    """Hold a file's blocks as one table, unless it is past the limit."""
    held, rows = [], 0
    for block in blocks:
        held.append(block)
        _check_rows(path, rows := rows + len(block))
    return pd.concat(held)


def stream_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    encoding: str | None,
    sparse: Sequence[str],
    any_size: bool = True,
) -> Iterator[pd.DataFrame]:
    """Yield what `read_table` gives, in blocks. Delimited text is never held whole."""
    known = {header_key(name): name for name in [*required, *optional]}
    parts: Iterable[Part]
    match path.suffix.lower():
        case ".parquet" | ".pq":
            parts = [_parquet(path)]
        case ".xlsx" | ".xlsm":
            parts = [_workbook(path, known)]
        case ".jsonl" | ".ndjson" | ".json":
            parts = [_records(path, encoding)]
        case _:
            parts = _delimited(path, known, encoding, any_size)

    held, blank, rows = [], None, 0
    for header, first, columns in parts:
        names = [known.get(header_key(name), name.strip()) for name in header]
        require_columns(path, names, required, list(known.values()))
        held.append(block := _named(names, first, columns, known, path))
        if blank is None:
            blank = [new for new, old in zip(block, names, strict=False) if old in ["", *sparse]]
        rows += len(block)
        if not (blank := [name for name in blank if is_blank(block[name])]):
            yield from filter(len, held)  # only now is it certain that every column stays
            held = []
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    yield from (block.drop(columns=blank) for block in held if len(block))


def require_columns(
    source: str | Path, names: list[str], required: Sequence[str], single: Sequence[str]
) -> None:
    """Refuse a header that lacks a `required` name, or repeats a `single` one."""
    if missing := [name for name in required if name not in names]:
        found = listed((repr(str(name)[:30]) for name in names if name != ""), 20) or "none"
        raise InputError(f"{source}: no column for {', '.join(missing)}. Columns found: {found}.")
    if repeated := [name for name in single if names.count(name) > 1]:
        raise InputError(f"{source}: two columns are named {repeated[0]}. Remove or rename one.")


def with_known_names(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Give a DataFrame's columns these names, however they are spelt there."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a table, as `read_pairs` does, not {type(frame).__name__}.")
    known, given = {header_key(name): name for name in names}, frame.columns.tolist()
    spelt = [known.get(header_key(str(name)), name) for name in given]
    return frame if spelt == given else frame.set_axis(spelt, axis=1)


@lru_cache(maxsize=1024)
def header_key(name: str) -> str:
    """Reduce `Image Width`, `imageWidth` and `image_width` to one key."""
    return re.sub(r"[\W_]", "", name).casefold()


def _named(names: list[str], first: int, cells: Columns, known: Known, path: Path) -> pd.DataFrame:
    """Put a block's cells under their names, without empty rows or repeats of the header."""
    last_named = max((i for i, name in enumerate(names) if name), default=-1)
    columns, filled = dict[str, pa.Array](), np.zeros(len(cells[0]) if cells else 0, bool)
    for i, column in enumerate(map(pc.utf8_trim_whitespace, cells)):
        filled |= (used := np.asarray(pc.binary_length(column)) > 0)
        if i <= last_named:
            unique = names[i] and names[i] not in columns
            columns[names[i] if unique else f"{names[i] or 'column'}_{i + 1}"] = column
        elif used.any():
            raise InputError(
                f"{path}, row {first + used.argmax()}: more cells than the header has names. "
                "Put quotes round text that holds the separator, or name the column."
            )
    block = pa.table(columns).to_pandas(use_threads=False)
    block.index = pd.RangeIndex(first, first + len(filled), name="row")
    filled[_headers_again(block, names, known, path)] = False
    return block if filled.all() else block[filled]


def _headers_again(block: pd.DataFrame, names: list[str], known: Known, path: Path) -> list[int]:
    """Find where joined files repeat the header, and refuse the header of a different table."""
    ours, repeats = [name for name in names if name in known.values()], []
    if len(ours) > 1:
        spellings = [name.replace("_", gap) for name in known.values() for gap in ("_", " ", "")]
        lower = pc.ascii_lower(pa.array(block[ours[0]], pa.large_string()))
        for row in np.flatnonzero(pc.is_in(lower, pa.array(spellings, lower.type))):
            keys = [header_key(cell) for cell in block.iloc[row]]
            if keys == [header_key(name) for name in names[: len(keys)]]:
                repeats.append(int(row))
            elif len(known.keys() & keys) > len(ours) / 2:
                raise InputError(
                    f"{path}, row {block.index[row]}: a second table starts here, with other "
                    "columns. Join the two under one header, or give each a file."
                )
    return repeats


def _check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} rows. Split it up.")


def _merit(row: Sequence[str], known: Known) -> tuple[int, int]:
    """How like a header a row is: the known names in it, and then its width."""
    return len(known.keys() & map(header_key, row)), sum(bool(cell.strip()) for cell in row)


def _best_merit(rows: Rows, known: Known) -> tuple[int, int]:
    return max((_merit(row, known) for row in rows[:HEADER_ROWS]), default=(0, 0))


def _find_header(rows: Rows, known: Known, path: Path) -> int:
    """Give the position of the first header, and name any row above that is more than a title."""
    merits = [_merit(row, known) for row in rows[:HEADER_ROWS]]
    names, width = max(merits)
    top = merits.index((names, width))
    above = [row for row in range(top) if merits[row][1] > max(2, width / 2)]
    if above and names:
        numbers = listed(row + 1 for row in above)
        warnings.warn(f"{path}: passed over row {numbers}, above the header.", stacklevel=1)
    return top


def _delimited(path: Path, known: Known, encoding: str | None, any_size: bool) -> Iterator[Part]:
    with open_text(path, encoding, any_size=any_size) as file:
        lines = list(islice(file, HEADER_ROWS))
        if not any(map(str.strip, lines)):
            more = f" in its first {HEADER_ROWS} lines" if file.read(1) else ""
            raise InputError(f"{path} is empty{more}.")
        samples = {sep: [split_line(line[:100_000], sep) for line in lines] for sep in SEPARATORS}
        sep = max(samples, key=lambda sep: _best_merit(samples[sep], known))
        top = _find_header(samples[sep], known, path)
        header, start, row = samples[sep][top], "".join(lines[top + 1 :]), top + 2
        yield header, row, transpose([], len(header))  # so that the header is checked first
        for columns in split_blocks(start, file, sep, len(header), path, row):
            yield header, row, columns
            row += len(columns[0])


def _workbook(path: Path, known: Known) -> Part:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    with open_bytes(path) as file:
        try:
            check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
            sheets = {}
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs store too small an extent
                sheets[sheet.title] = [
                    [_text(cell) for cell in row] for row in track(sheet.values, "Reading")
                ]
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
            raise InputError(f"{path} is not an Excel workbook. Save it again as xlsx.") from None
    merits = {title: _best_merit(rows, known) for title, rows in sheets.items()}
    best = max(merits, key=merits.__getitem__)
    if len(alike := [title for title in merits if merits[title][0] > merits[best][0] / 2]) > 1:
        raise InputError(f"{path}: sheets {', '.join(alike)} each hold a table. Keep only one.")
    others = [t for t in sheets if t != best and merits[t][1] > 2 and len(sheets[t]) > 1]
    if others:
        warnings.warn(f"{path}: read sheet {best}, and passed over {listed(others)}.", stacklevel=1)
    rows = sheets[best] or [[]]
    top = _find_header(rows, known, path)
    return rows[top], top + 2, transpose(rows[top + 1 :], len(rows[top]))


def _records(path: Path, encoding: str | None) -> Part:
    text = read_text(path, encoding)
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    if text.lstrip().startswith("["):
        records = parse_json(text, path)
    else:
        lines = enumerate(re.finditer(r".*\n|.+", text), 1)
        records = (parse_json(line[0].strip() or "{}", path, number) for number, line in lines)
    header: dict[str, None] = {}

    def rows() -> Iterator[list[str]]:
        for number, record in enumerate(track(records, "Reading"), 1):
            if not isinstance(record, dict):
                raise InputError(f"{path}, row {number}: expected a JSON object, in braces.")
            header.update(dict.fromkeys(record))
            yield [_text(record.get(name)) for name in header]

    columns = transpose(rows(), 1)
    return list(header), 1, columns


def _parquet(path: Path) -> Part:
    from pyarrow.parquet import ParquetFile  # slow to import, and seldom needed

    with open_bytes(path) as data:
        try:
            file = ParquetFile(pa.BufferReader(data.read()))
            _check_rows(path, file.metadata.num_rows)
            table = file.read()
        except (pa.ArrowException, OSError):
            raise InputError(f"{path} is not a Parquet file, or is cut short.") from None
    columns = []
    for column in table.columns:
        try:
            columns.append(column.cast(pa.string()).fill_null(""))
        except pa.ArrowException:  # lists and records
            columns.append(pa.array(map(_text, column.to_pylist()), pa.string()))
    return table.column_names, 1, columns


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else printable(value)
