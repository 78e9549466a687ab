"""A user's files for Part II: lists of concepts, ontologies, tables of images, and models."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from locative.concepts.annotator import ConceptAnnotator
from locative.concepts.ontology import Ontology, check_names, name_key
from locative.concepts.selection import SOURCES, with_predecessors
from locative.datasets.images import DESCRIPTORS
from locative.errors import InputError
from locative.io.archive import load_model, save_model
from locative.io.files import atomic_path
from locative.io.tables import parse_json, read_table, read_text

KIND, VERSION = "concepts", 1
MAX_IMAGES = 50_000


def read_concepts(path: Path) -> tuple[list[str], dict[str, str]]:
    """The names in a file with a concept a line, and the senses pinned as `tiger = tiger.n.02`."""
    names: list[str] = []
    senses: dict[str, str] = {}
    for number, raw in enumerate(read_text(path).splitlines(), 1):
        line = " ".join(raw.split("#")[0].replace("\t", ",").split()).strip(' ,;"')
        name, _, sense = (part.strip() for part in line.partition("="))
        if re.search("[,;]", line):
            raise InputError(f"{path}, line {number}: put one concept on each line.")
        if line and (names or name_key(name) not in ("concept", "concepts")):  # not a heading
            names.append(name)
            senses |= {name: sense.lower()} if sense else {}
    try:
        check_names(names)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return names, senses


def read_ontology(path: str | Path) -> Ontology:
    """Read and check an ontology that `write_ontology` wrote and a person may have edited."""
    data = parse_json(read_text(Path(path)), Path(path))
    try:
        return Ontology.from_dict(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_ontology(ontology: Ontology, path: str | Path) -> None:
    """Write JSON that is laid out for editing: a line an edge, and a line a concept's field."""

    def brief(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    data = ontology.to_dict()
    edges = ",".join(f"\n    {brief(edge)}" for edge in data["edges"])
    fields = ([f"\n      {brief(k)}: {brief(v)}" for k, v in c.items()] for c in data["concepts"])
    concepts = ",".join(f"\n    {{{','.join(lines)}\n    }}" for lines in fields)
    with atomic_path(path) as scratch:
        scratch.write_text(
            f'{{\n  "locative_ontology": {data["locative_ontology"]},\n'
            f'  "edges": [{edges}\n  ],\n  "concepts": [{concepts}\n  ]\n}}\n',
            encoding="utf-8",
        )


def read_image_table(path: Path, required: tuple[str, ...] = ()) -> pd.DataFrame:
    """A table of images, with `path` added: beside the table, or else in the working folder."""
    table = read_table(path, ["image", *required], [*SOURCES, "concepts"])
    if len(table) > MAX_IMAGES:
        raise InputError(f"{path} has {len(table):,} rows. The limit is {MAX_IMAGES:,}: split it.")
    if (blank := table["image"] == "").any():
        raise InputError(f"{path}, row {blank.idxmax()}: the image is empty. Give its path.")

    def place(name: str) -> Path:
        typed = Path(name.replace("\\", "/")).expanduser()
        return next((p for p in (path.parent / typed, typed) if p.exists()), path.parent / typed)

    return with_file_names(table.assign(path=[place(name) for name in table["image"]]))


def with_file_names(table: pd.DataFrame) -> pd.DataFrame:
    """Let the file's name, without its folders, stand in wherever there is no URL."""
    urls = table.get("url", [""] * len(table))
    return table.assign(url=[url or p.stem for url, p in zip(urls, table["path"], strict=True)])


def merge_copies(table: pd.DataFrame, X: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """One row an image, holding the text and labels of all its copies."""
    first: dict[int, int] = {}
    groups = np.array([first.setdefault(hash(row.tobytes()), i) for i, row in enumerate(X)])
    joined = table[[c for c in (*SOURCES, "concepts") if c in table]].groupby(groups)
    return joined.agg(lambda cells: "|".join(dict.fromkeys(filter(None, cells)))), X[
        np.unique(groups)
    ]


def human_labels(cells: pd.Series, ontology: Ontology) -> pd.DataFrame:
    """A 0/1 row for each filled cell of a `concepts` column. A dog counts as an animal too."""
    column = {name_key(name): i for i, name in enumerate(ontology.names)}
    cells = cells[cells != ""]
    Y, unknown = np.zeros((len(cells), len(column)), dtype=bool), set()
    for row, cell in enumerate(cells):
        for label in re.split("[|,;]", cell):
            if name_key(label) in column:
                Y[row, column[name_key(label)]] = True
            elif name_key(label) not in ("", "none"):
                unknown.add(label.strip())
    if unknown:
        shown = ", ".join(repr(label) for label in sorted(unknown)[:10])
        if not Y.any():
            raise InputError(f"No label is one of the concepts: {shown}. Join labels with |.")
        warnings.warn(f"Labels that are not concepts are ignored: {shown}.", stacklevel=2)
    return pd.DataFrame(with_predecessors(Y, ontology.links()), cells.index, ontology.names)


def save_annotator(annotator: ConceptAnnotator, descriptor: str, path: str | Path) -> None:
    """Save a fitted annotator, and the name of the descriptor that its images must have."""
    meta = annotator.describe() | {"descriptor": descriptor}
    save_model(path, KIND, VERSION, meta, annotator.arrays_)


def load_annotator(path: str | Path) -> tuple[ConceptAnnotator, str]:
    """The annotator and the descriptor that `save_annotator` saved."""
    meta, arrays = load_model(path, KIND, VERSION)
    try:
        annotator = ConceptAnnotator.restore(meta, arrays)
        annotator.predict(arrays["images"][:1])
        return annotator, DESCRIPTORS[DESCRIPTORS.index(meta["descriptor"])]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Copy it again, or train it again.") from error
