"""Tell what an input is: a pairs table, the objects that a tool found, or photographs."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

START = 20_000  # bytes, which are enough to hold a table's header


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
    if path.is_dir() or path.suffix.lower() == ".xml":
        return False
    start = _start(path)
    if path.suffix.lower() in {".txt", ".json"}:
        return bool(re.search(rb"(?i)subject.?[xy].?m(in|ax)", start))
    return True


def _start(path: Path) -> bytes:
    """Give the part of a file that names its columns. A pipe is left unread."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(START).replace(b"\0", b"")
    return b""
