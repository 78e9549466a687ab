"""Write results to standard output or a file: all of them, or nothing."""

import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from locative.errors import InputError
from locative.io import files
from locative.io.guard import note_output
from locative.io.tables.pairs import in_blocks

FORMATS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def check_output(path: Path | None) -> None:
    """Refuse an output that is a folder or is unwritable and, in a command, keep it from inputs."""
    if path is None or files.is_stream(path):
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the output a file name.")
    note_output(path)
    folder = _nearest_folder(path)
    places = [folder, path] if path.exists() else [folder]
    if not folder.is_dir() or not all(os.access(place, os.W_OK) for place in places):
        raise InputError(f"Cannot write {path}. Choose a place that you can write to.")


def table_format(path: Path | None) -> str:
    """The format that an output's name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix not in {*FORMATS, ".txt", ""}:
        raise InputError(f"Cannot write {suffix}. Name the output .csv, .tsv or .jsonl.")
    return FORMATS.get(suffix, "csv")


def write_table(
    frames: pd.DataFrame | Iterable[pd.DataFrame], path: Path | None, form: str | None = None
) -> None:
    """Write CSV, TSV or JSON Lines. A cell's tuple or list is joined by bars, or stays a list.

    Frames, which have the same columns, are formatted while the next is being made.
    """
    form, written = form or table_format(path), None
    blocks = in_blocks([frames] if isinstance(frames, pd.DataFrame) else frames)
    with _opened(path) as file, ThreadPoolExecutor(1) as writer:
        for block in blocks:
            if written:
                file.write(written.result())
            written = writer.submit(_formatted, block, form, header=not written)
        file.write(written.result() if written else b"")


def write_lines(lines: Iterable[str], path: Path | None = None) -> None:
    """Write lines of text as UTF-8, whatever the locale."""
    with _opened(path) as file:
        file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[bytes]]:
    """Gather the output in a file with no name, so that a run which fails leaves nothing."""
    folder = None if path is None or files.is_stream(path) else str(_nearest_folder(path))
    name = path if folder else f"{path or 'standard output'}, by way of {gettempdir()}"
    with files.naming_full_disk(name), SpooledTemporaryFile(2**22, dir=folder) as gathered:
        yield gathered
        gathered.seek(0)
        if stream := files.standard_stream(path):
            shutil.copyfileobj(gathered, stream)
            stream.flush()
        elif path:
            target = files.atomic_path(path) if folder else nullcontext(path)
            with target as place, place.open("ab") as file:
                shutil.copyfileobj(gathered, file)


def _nearest_folder(path: Path) -> Path:
    return next(place for place in path.resolve().parents if place.exists())


def _formatted(block: pd.DataFrame, form: str, header: bool) -> bytes:
    """Format rows with Arrow where it can, which is ten times as fast as pandas."""
    if form == "jsonl":
        text = block.to_json(orient="records", lines=True, force_ascii=False)
        return text.encode() if len(block) else b""
    separator = "\t" if form == "tsv" else ","
    columns = pa.table([_cells(column) for _, column in block.items()], list(map(str, block)))
    safe = files.spreadsheet_safe(columns.to_pandas(use_threads=False, types_mapper=pd.ArrowDtype))
    table = pa.table([pa.array(column) for _, column in safe.items()], list(safe))
    top = safe.head(0).to_csv(index=False, sep=separator, lineterminator="\n") if header else ""
    # Arrow quotes all text or none, and refuses "none" where a cell needs quotes.
    for quoting in ("none", "needed"):
        with suppress(pa.ArrowInvalid), pa.BufferOutputStream() as sink:
            options = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=separator, quoting_style=quoting, batch_size=4096
            )
            pyarrow.csv.write_csv(table, sink, options)
            return top.encode() + sink.getvalue().to_pybytes()
    raise TypeError(f"Cannot write columns of these types: {table.schema}")


def _cells(column: pd.Series) -> pa.Array:
    """Join a column's lists, and spare Arrow its slowest work, which is writing out floats."""
    cells = pa.chunked_array(pa.array(column)).combine_chunks()
    if pa.types.is_nested(cells.type):
        items = cells.values.dictionary_encode()
        texts = items.dictionary.cast(pa.string()).take(items.indices)
        return pc.binary_join(pa.ListArray.from_arrays(cells.offsets, texts), "|")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64()) if pa.types.is_floating(cells.type) else cells
    return cells
