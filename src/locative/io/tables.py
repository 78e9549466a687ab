"""Read a table as people save it: CSV, TSV, xlsx, JSON Lines or Parquet."""

import csv
import io
import json
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from charset_normalizer import from_bytes

from locative.errors import InputError
from locative.progress import track

MAX_BYTES = 500_000_000
MAX_ROWS = 5_000_000
HEADER_ROWS = 50  # how far down the header may be
SEPARATORS = ",;\t|"

Rows = Sequence[Sequence[str]]


def read_table(
    path: str | Path, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Read a table into a frame of text, indexed by the file's own row numbers.

    The header is the row that holds the `required` names. These and the `optional` ones are
    recognised whatever their case, spaces and underscores; other columns keep their names.
    Cells are stripped and otherwise stay as typed: an empty one is `""`, and a list is joined
    by a vertical bar. Empty rows, and whatever stands above the header, are left out.
    """
    path = Path(path)
    known = {header_key(name): name for name in [*required, *optional]}
    readers = {".parquet": _parquet, ".pq": _parquet, ".xlsx": _workbook, ".xlsm": _workbook}
    readers |= dict.fromkeys([".jsonl", ".ndjson", ".json"], _records)
    header, cells = readers.get(path.suffix.lower(), _delimited)(path, known)

    names = [known.get(header_key(name), name.strip()) for name in header]
    require_columns(path, names, required, list(known.values()))

    last_named = max((i for i, name in enumerate(names) if name), default=-1)
    columns: dict[str, pd.Series] = {}
    filled = pd.Series(False, index=cells.index)
    for i, (_, column) in enumerate(cells.items()):
        name, used = names[i] if i < len(names) else "", column != ""
        filled |= used
        if i > last_named and used.any():
            raise InputError(
                f"{path}, row {used.idxmax()}: more cells than the header has names. "
                "Put quotes round text that holds the separator, or name the column."
            )
        if name or used.any():
            unique = name if name and name not in columns else f"{name or 'column'}_{i + 1}"
            columns[unique] = column
    if not filled.any():
        raise InputError(f"{path} has a header but no rows.")
    return pd.DataFrame(columns)[filled]


def require_columns(
    source: str | Path, names: list[str], required: Sequence[str], single: Sequence[str]
) -> None:
    """Refuse a header that lacks a `required` name, or repeats a `single` one."""
    if missing := [name for name in required if name not in names]:
        found = ", ".join(repr(str(name)[:30]) for name in names[:20] if name != "") or "none"
        raise InputError(f"{source}: no column for {', '.join(missing)}. Columns found: {found}.")
    if repeated := [name for name in single if names.count(name) > 1]:
        raise InputError(f"{source}: two columns are named {repeated[0]}. Remove or rename one.")


def header_key(name: str) -> str:
    """Reduce `Image Width`, `imageWidth` and `image_width` to one key."""
    return re.sub(r"[\W_]", "", name).casefold()


def read_bytes(path: Path) -> bytes:
    """Read a user's file, or standard input for `-`, refusing at once one that is too large."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            _check_size(path, path.stat().st_size if path.is_file() else 0)
            data = file.read(MAX_BYTES + 1)  # a pipe has no size until it is read
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(path, len(data))
    return data


def read_text(path: Path) -> str:
    """Read a user's text file, in UTF-8, UTF-16 or Windows-1252."""
    readings = from_bytes(
        read_bytes(path),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,  # never reject text for looking odd
        preemptive_behaviour=False,
    )
    reading = min(readings, key=lambda match: match.encoding == "cp1252", default=None)
    if reading is None or "\0" in str(reading)[:20]:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(reading)


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of a file."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}: its JSON is nested too deeply, or a number is too long."
        ) from None


def _check_size(path: Path, size: int, rows: int = 0) -> None:
    if size > MAX_BYTES or rows > MAX_ROWS:
        raise InputError(
            f"{path} is past the limit of {MAX_BYTES // 10**6} MB (unpacked) or "
            f"{MAX_ROWS:,} rows. Split it into smaller files."
        )


def _table_text(path: Path) -> str:
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    _check_size(path, 0, rows=text.count("\n"))
    return text


def _find_header(rows: Rows, known: dict[str, str]) -> tuple[tuple[int, int], int]:
    """Give the merit (known names, then width) and the position of the likeliest header."""
    merits = [
        (len(known.keys() & map(header_key, row)), sum(bool(cell.strip()) for cell in row))
        for row in rows[:HEADER_ROWS]
    ] or [(0, 0)]
    return max(merits), merits.index(max(merits))


def _delimited(path: Path, known: dict[str, str]) -> tuple[Sequence[str], pd.DataFrame]:
    text = _table_text(path)
    lines = [line[:100_000] for line in islice(_lines(text), HEADER_ROWS)]
    samples = {
        sep: [next(csv.reader([line], delimiter=sep, skipinitialspace=True)) for line in lines]
        for sep in SEPARATORS
    }
    sep = max(samples, key=lambda sep: _find_header(samples[sep], known)[0])
    _, top = _find_header(samples[sep], known)
    header, body = samples[sep][top], (text.split("\n", top + 1) + [""])[top + 1]
    del text
    columns = _regular_columns(body, sep, len(header)) or _transpose(
        _irregular_rows(body, sep, path, first=top + 2), len(header)
    )
    if re.search(r"'[=+\-@]", body):  # Undo what keeps a spreadsheet from running text.
        columns = [pc.replace_substring_regex(cells, r"^'([=+\-@])", r"\1") for cells in columns]
    return header, _frame(columns, first=top + 2)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _regular_columns(body: str, sep: str, width: int) -> list[pa.Array] | None:
    """Parse quickly a body with one full row on each line. Give None for any other."""
    names = [str(i) for i in range(width)]
    if f'{sep} "' not in body and body.count('"') % 2 == 0:
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(body.encode()),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            if len(table) == body.count("\n") + (not body.endswith("\n")):
                return table.columns
    return None


def _irregular_rows(body: str, sep: str, path: Path, first: int) -> Iterator[list[str]]:
    try:
        for row in csv.reader(_lines(body), delimiter=sep, skipinitialspace=True, strict=True):
            yield row
            first += 1
    except csv.Error:
        raise InputError(
            f"{path}, row {first}: a quotation mark is not closed, or stands inside quoted text. "
            'Close it, or write it twice ("").'
        ) from None


def _workbook(path: Path, known: dict[str, str]) -> tuple[Sequence[str], pd.DataFrame]:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    data = io.BytesIO(read_bytes(path))
    try:
        _check_size(path, sum(member.file_size for member in zipfile.ZipFile(data).infolist()))
        sheets = {}
        for sheet in load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs store too small an extent
            sheets[sheet.title] = [
                [_text(cell) for cell in row] for row in track(sheet.values, "Reading")
            ]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError):
        raise InputError(f"{path} is not an Excel workbook. Save it again as xlsx.") from None
    merits = {title: _find_header(rows, known)[0] for title, rows in sheets.items()}
    best = max(merits, key=merits.__getitem__)
    alike = [title for title in merits if merits[title][0] == merits[best][0] > 0]
    if len(alike) > 1:
        raise InputError(f"{path}: sheets {', '.join(alike)} each hold a table. Keep only one.")
    rows = sheets[best] or [[]]
    _, top = _find_header(rows, known)
    return rows[top], _frame(_transpose(rows[top + 1 :], len(rows[top])), first=top + 2)


def _records(path: Path, known: dict[str, str]) -> tuple[Sequence[str], pd.DataFrame]:
    text = _table_text(path)
    if text.lstrip().startswith("["):
        records = parse_json(text, path)
    else:
        lines = enumerate(_lines(text), 1)
        records = (parse_json(line.strip() or "{}", path, number) for number, line in lines)
    header: dict[str, None] = {}

    def rows() -> Iterator[list[str]]:
        for number, record in enumerate(records, 1):
            if not isinstance(record, dict):
                raise InputError(f"{path}, row {number}: expected a JSON object, in braces.")
            header.update(dict.fromkeys(record))
            yield [_text(record.get(name)) for name in header]

    cells = _frame(_transpose(rows(), 1), first=1)
    return list(header), cells


def _parquet(path: Path, known: dict[str, str]) -> tuple[Sequence[str], pd.DataFrame]:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(read_bytes(path)))
        _check_size(path, 0, rows=file.metadata.num_rows)
        table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError(f"{path} is not a Parquet file, or is cut short.") from None
    columns = []
    for column in table.columns:
        try:
            columns.append(column.cast(pa.string()).fill_null(""))
        except pa.ArrowException:  # lists and records
            columns.append(pa.array(map(_text, column.to_pylist()), pa.string()))
    return table.column_names, _frame(columns, first=1)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _transpose(rows: Iterable[Sequence[str]], width: int) -> list[pa.Array]:
    """Turn rows into at least `width` columns, a block at a time, padding the short ones."""
    rows, blocks = iter(track(rows, "Reading")), list[pa.Table]()
    while (block := list(islice(rows, 5000))) or not blocks:
        columns = enumerate(zip_longest([""] * max(width, 1), *block, fillvalue=""))
        blocks.append(pa.table({str(i): pa.array(cells[1:], pa.string()) for i, cells in columns}))
    table = pa.concat_tables(blocks, promote_options="default")
    return [column.fill_null("") for column in table.columns]


def _frame(columns: list[pa.Array], first: int) -> pd.DataFrame:
    stripped = {str(i): pc.utf8_trim_whitespace(column) for i, column in enumerate(columns)}
    frame = pa.table(stripped).to_pandas()
    return frame.set_axis(pd.RangeIndex(first, first + len(frame), name="row"))
