"""Whatever a table holds is read, or is named with the reason, in little memory."""

import csv
import json
import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl import Workbook

from locative.errors import InputError
from locative.io.tables.pairs import read_pairs
from locative.io.tables.reading import read_table

CASES = Path(__file__).parents[2] / "cases"
GRIDS = [".csv", ".tsv", ".xlsx"]
RECORDS = [".jsonl", ".json", ".parquet"]


def save(path, rows):
    """Write a list of rows. As records, the first one gives the keys."""
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix in GRIDS:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.table(list(zip(*rows[1:], strict=True)), rows[0]), path)
    else:
        records = [{k: v for k, v in zip(rows[0], row, strict=True) if v} for row in rows[1:]]
        lines = map(json.dumps, records if path.suffix == ".jsonl" else [records])
        path.write_text("\n".join(lines))
    return path


def heard(read, *arguments):
    """What a reader gives, or None if it refuses, and all that it says."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return read(*arguments), " ".join(str(warning.message) for warning in caught)
        except InputError as error:
            return None, str(error)


@pytest.mark.parametrize("suffix", GRIDS + RECORDS)
def test_every_cell_is_read_in_its_place_or_its_row_is_named(tmp_path, suffix):
    for seed in range(25):
        rng, grid = random.Random(seed), suffix in GRIDS
        own = rng.sample(["note", "note_4", "note_5", "column_4", *["", "note"] * grid], 3)
        header = ["image", "text", *own, "last"]
        marks = ["", " x", ", y", '"z', "\nw", ";", "é"]
        body = [
            [f"r{r}c{c}{rng.choice(marks)}" * (r == 0 or rng.random() < 0.8) for c in range(6)]
            for r in range(rng.randint(1, 8))
        ]
        rows, stray = [header, *body], None
        if grid:
            rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * 9, header]))
            if seed % 3 == 1:
                rows.insert(stray := 0, ["a row", "above", "the", "header"])
            if seed % 3 == 2:
                rows.insert(stray := rng.randint(1, len(rows)), [""] * rng.randint(6, 40) + ["far"])
        table, said = heard(read_table, save(tmp_path / f"a{suffix}", rows), ["image", "text"])
        assert (said == "") if stray is None else (f"row {stray + 1}" in said), (seed, said)
        if not stray:
            assert table.to_numpy().tolist() == list(filter(any, body)), seed


@pytest.mark.parametrize("suffix", GRIDS + RECORDS)
def test_a_column_of_numbers_is_read_as_numbers_or_its_stray_cell_is_named(tmp_path, suffix):
    boxes = pd.read_csv(CASES / "na-among-words/pairs.csv", dtype=str).iloc[[0] * 6]
    for seed, stray in enumerate(["#DIV/0!", "?", "inf", "3 cm", "{1}", "NA", ""] * 2):
        rng = np.random.default_rng(seed)
        values, row = rng.integers(1, 99, 6) / 4, rng.integers(6)
        cells = [stray if number == row else str(value) for number, value in enumerate(values)]
        table = (boxes if seed % 2 else boxes[["image", "subject", "object"]]).assign(gap=cells)
        path = save(tmp_path / f"a{suffix}", [list(table), *table.to_numpy().tolist()])
        pairs, said = heard(read_pairs, path)
        if stray in ("NA", ""):
            values[row] = np.nan
            assert said == "" and np.array_equal(pairs["gap"], values, equal_nan=True)
        else:
            assert f"row {row + 1 + (suffix in GRIDS)}: gap is {stray!r}" in said
            assert (pairs is None) == (seed % 2 == 0 or stray == "#DIV/0!")


def test_a_stray_cell_widens_no_other_row(monkeypatch):
    monkeypatch.setattr("locative.io.text.MAX_BYTES", 1_000_000)  # which counts empty cells too
    assert read_table(CASES / "xlsx-stray/pairs.xlsx").shape == (1000, 13)


def test_a_new_key_on_each_line_is_refused_early(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("".join(f'{{"k{n}": 1}}\n' for n in range(9000)))
    with pytest.raises(InputError, match="2,000 columns or more, and over 99% of its cells"):
        read_table(path)


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_repeated_text_counts_as_unpacked(tmp_path, monkeypatch, suffix):
    path = save(tmp_path / f"a{suffix}", [["image"], *[["x" * 30_000]] * 300])
    assert path.stat().st_size < 100_000 and len(read_table(path)) == 300
    monkeypatch.setattr("locative.io.text.MAX_BYTES", 8_000_000)
    with pytest.raises(InputError, match="past the limit of 8 MB"):
        read_table(path)


@pytest.mark.parametrize("name", ["pairs.txt", "pairs.tsv"])
def test_what_r_writes(name):
    pairs = read_pairs(CASES / "r-write-table" / name)
    assert pairs[["image", "object", "object_ymax", "column_1"]].to_numpy().tolist() == [
        ["a.jpg", "table", 280, 1],
        ["b.jpg", "park bench", 265, 2],
    ]


def test_neither_prose_nor_a_loose_comma_is_taken_for_what_r_writes(tmp_path):
    (path := tmp_path / "a.csv").write_text("The image and its text\nimage,text\n1,An image\n")
    assert read_table(path, ["image", "text"])["text"].tolist() == ["An image"]
    path.write_text("image,text\n1,A dog, running\n")
    with pytest.raises(InputError, match="row 2: more cells"):
        read_table(path, ["image", "text"])
