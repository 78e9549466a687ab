"""Tell what an input is: a pairs table, the objects that a tool found, or photographs."""

from pathlib import Path
from typing import Literal


def input_kind(path: Path) -> Literal["pairs", "objects", "photographs"]:
    """Say whether a file or folder is for `read_pairs`, `read_objects` or `detect`.

    A folder with no annotations holds photographs, and a warning names its other data files.
    """
    from locative.io.annotations.discovery import holds_annotations  # which imports Pillow
    from locative.io.photographs.finding import is_photograph

    if path.is_dir():
        return "objects" if holds_annotations(path) else "photographs"
    if is_photograph(path):
        return "photographs"
    return "pairs" if is_pairs_table(path) else "objects"


def is_pairs_table(path: Path) -> bool:
    """The quick part of `input_kind`, for commands that take no photographs."""
    from locative.io.annotations.table_formats import first_cells, has_box_rows

    if path.is_dir() or path.suffix.lower() == ".xml":
        return False
    if path.suffix.lower() in {".txt", ".json"}:
        return any("subjectxmin" in cell for cell in first_cells(path))
    return not has_box_rows(first_cells(path))
