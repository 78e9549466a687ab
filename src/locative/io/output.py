"""Write results to standard output, or to a file that appears whole or not at all."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from locative.errors import InputError
from locative.io.files import atomic_path, spreadsheet_safe
from locative.io.pictures import find_photographs, open_image
from locative.progress import track
from locative.report.drawing import draw

FORMATS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
BLOCK = 100_000


def check_output(path: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before any work, an output that is a folder, is unwritable or is an input."""
    if path is None or str(path) == "-":
        return
    nearest = next(place for place in [path, *path.absolute().parents] if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise InputError(f"Cannot write {path}. Choose a folder that you can write to.")
    if nearest != path:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the output a file name.")
    # An annotation file in an input folder is an input too.
    places = [path, path.parent] if path.suffix in {".txt", ".json", ".xml"} else [path]
    sources = [Path(given) for given in inputs if given and Path(given).exists()]
    if any(place.samefile(source) for place in places for source in sources):
        raise InputError(f"{path} is also an input, and would be lost. Choose another output.")


def table_format(path: Path | None) -> str:
    """The format that an output's name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix not in {*FORMATS, ".txt", ""}:
        raise InputError(f"Cannot write {suffix}. Name the output .csv, .tsv or .jsonl.")
    return FORMATS.get(suffix, "csv")


def write_table(
    frames: pd.DataFrame | Iterable[pd.DataFrame], path: Path | None, form: str | None = None
) -> None:
    """Write CSV, TSV or JSON Lines. A cell's tuple is joined by vertical bars, or is a list."""
    frame = frames if isinstance(frames, pd.DataFrame) else pd.concat(frames)
    form = form or table_format(path)
    separator = "\t" if form == "tsv" else ","
    with _opened(path) as file:
        if form != "jsonl":
            header = spreadsheet_safe(frame.head(0))
            file.write(header.to_csv(index=False, sep=separator, lineterminator="\n").encode())
        blocks = [frame.iloc[start : start + BLOCK] for start in range(0, len(frame), BLOCK)]
        if form == "jsonl":
            for block in track(blocks, "Writing"):
                file.write(block.to_json(orient="records", lines=True, force_ascii=False).encode())
        else:
            with ThreadPoolExecutor(2) as pool:
                texts = pool.map(lambda block: _delimited(block, separator), blocks)
                file.writelines(track(texts, "Writing", len(blocks)))


def write_lines(lines: Iterable[str], path: Path | None = None) -> None:
    """Write lines of text as UTF-8, whatever the locale."""
    with _opened(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def write_drawings(
    predictions: pd.DataFrame, folder: Path, beside: Path, images: Path | None
) -> None:
    """Save each image, drawn on, in `folder`: all of them, or none if one cannot be opened."""
    index = find_photographs(beside.absolute(), images)
    with TemporaryDirectory() as scratch:
        for image, rows in track(predictions.groupby("image", sort=False), "Drawing"):
            name = PureWindowsPath(image)  # which takes both kinds of slash
            direct = (images or beside) / name.as_posix()
            source = direct if direct.is_file() else index.get(name.name)
            if source is None:
                raise InputError(f"Cannot find the image {image}. Give its folder with --images.")
            flat = re.sub(r"[\\/:]+", "_", image).lstrip("._")
            draw(rows, open_image(source)).save(Path(scratch, f"{flat}.prepositions.png"))
        for drawn in Path(scratch).iterdir():
            with atomic_path(folder / drawn.name) as target:
                shutil.move(drawn, target)


@contextmanager
def _opened(path: Path | None) -> Iterator[BinaryIO]:
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield file
    else:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            yield file


def _delimited(block: pd.DataFrame, separator: str) -> bytes:
    """Format rows with Arrow, which is ten times as fast as pandas."""
    joined = {
        name: pc.binary_join(pa.array(column).cast(pa.list_(pa.string())), "|").to_pandas().array
        for name, column in block.items()
        if isinstance(column.iloc[0], tuple | list)
    }
    safe = spreadsheet_safe(block.assign(**joined))
    table = pa.table([pa.array(column) for _, column in safe.items()], list(map(str, safe)))
    # Arrow quotes all text or none, and refuses "none" where a cell needs quotes.
    for quoting in ("none", "needed"):
        with suppress(pa.ArrowInvalid), pa.BufferOutputStream() as sink:
            options = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=separator, quoting_style=quoting
            )
            pyarrow.csv.write_csv(table, sink, options)
            return sink.getvalue().to_pybytes()
    raise TypeError(f"Cannot write columns of these types: {table.schema}")
