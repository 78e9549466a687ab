"""Read a table with a box on each row, as TensorFlow, Roboflow and supervision write it."""

import re
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd

from locative.errors import InputError
from locative.io.annotations.records import Picture, Shape, id_key, is_marked, named_box
from locative.io.files import listed
from locative.io.tables.cells import BLANK, as_numbers, is_blank
from locative.io.tables.reading import read_table

TABLES = {".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".json", ".txt"}
START = 20_000  # bytes, which are enough to hold a table's header
STILL = r"(?i)\.(?:jpe?g|png|bmp|tiff?|webp)$"  # a column of such names is the image's
# What the column for each role may be called, in lower case and unspaced. The first found is read.
ALIASES = {
    "image": "image filename imagename imagepath filepath file path imageid video",
    "frame": "frameindex frame frameid framenumber",
    "label": "classname name labelname label category class classid categoryid",
    "confidence": "confidence score conf probability",
    "across": "imagewidth imgwidth width",
    "down": "imageheight imgheight height",
    "turn": "rotation",
    "crowd": "iscrowd isgroupof",
}


def first_cells(path: Path) -> set[str]:
    """Give the cells at the start of a table of any format, as keys. A pipe is left unread."""
    start = b""
    with suppress(OSError, ValueError, zipfile.BadZipFile):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(START)
        if start.startswith(b"PAR1"):
            from pyarrow.parquet import read_schema  # slow to import, and seldom needed

            start = ",".join(read_schema(path).names).encode()
        elif start.startswith(b"PK\3\4"):
            with zipfile.ZipFile(path) as book:
                parts = (name for name in book.namelist() if re.match("xl/(shared|works)", name))
                start = b"".join(book.open(name).read(START) for name in parts)
    cells = re.sub(rb"[,;\t|:<>\r\n]", b",", start.lower())
    return set(re.sub(rb"[^a-z\d,]", b"", cells).decode().split(","))


def has_box_rows(path: Path) -> bool:
    """Tell by its first cells whether a file is a table with a box on each row."""
    cells = first_cells(path) if path.suffix.lower() in TABLES else set()
    return "subject" not in cells and named_box(cells) is not None


def read_box_rows(path: Path, names: dict[str, str], encoding: str | None) -> list[Picture]:
    """Give a table's pictures. `names` are those of any classes that it gives by number."""
    kind, edges = named_box(first_cells(path)) or ("", [])
    table = read_table(path, [], edges + " ".join(ALIASES.values()).split(), encoding=encoding)
    if not {*edges} <= {*table}:  # Those words were within cells.
        return []
    if edges[:2] == ["x", "y"]:
        raise InputError(
            f"{path}: x and y may be a box's corner or its centre. "
            "Name them left and top, or x_center and y_center."
        )
    table = _by_role(table, edges, path)
    numbers = as_numbers(table[[*edges, "across", "down"]])
    if (abs(numbers[edges[2]] - numbers[edges[0]] - numbers["across"]) <= 1).all():
        table = table.assign(across="", down="")  # These are the box's own width and height.
    whole, pictures = int(not (numbers[edges] > 1.05).any(axis=None)), dict[object, Picture]()
    for row, box in zip(table.itertuples(), table[edges].to_numpy().tolist(), strict=True):
        size, name = (row.across, row.down), names.get(id_key(row.label), row.label)
        picture = pictures.setdefault((row.image, size), Picture(path, row.image, size))
        if name or any(box):
            form, score = "crowd" if is_marked(row.crowd) else kind, row.confidence or None
            picture.shapes.append(
                Shape(f"row {row.Index}", name, form, box, score, row.turn, whole)
            )
    return list(pictures.values())


def _by_role(table: pd.DataFrame, edges: list[str], path: Path) -> pd.DataFrame:
    """Give a column for each role, blank if it is absent, and name those that have no role."""
    filled = [name for name in table.drop(columns=edges) if not is_blank(table[name])]
    stills = [name for name in filled if table[name].str.contains(STILL).mean() > 0.5]
    others = [name for name in filled if name not in stills]
    found = {role: [n for n in names.split() if n in others] for role, names in ALIASES.items()}
    found["image"] = sorted(stills, key=lambda n: n not in ALIASES["image"]) + found["image"]
    if not found["label"]:
        raise InputError(f"{path} has a box on each row, but no column for its class. Add one.")
    used = [names[0] for names in found.values() if names]
    used += [name for name in found["label"] if table[name].str.fullmatch(r"[\d.]*").all()]
    if unused := [name for name in filled if name not in used]:
        warnings.warn(f"{path}: passed over the columns {listed(unused, 20)}.", stacklevel=1)
    roles = table[edges].assign(**{r: table[n[0]] if n else "" for r, n in found.items()})
    image = roles["image"] if found["image"] else pd.Series(path.stem, table.index)
    if found["frame"] and not stills:
        image = image + "_" + roles["frame"].map(id_key)
    scores = roles["confidence"]
    return roles.assign(image=image, confidence=scores.mask(scores.str.fullmatch(BLANK), ""))
