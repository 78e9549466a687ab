"""Where Locative writes, and how: whole files or none."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from locative.errors import InputError
from locative.io.cells import printable

LITTER = {"__macosx", "@eadir", "thumbs.db", "desktop.ini"}


def cache_dir() -> Path:
    """The user cache, for downloads and finished fits. `LOCATIVE_CACHE` moves it."""
    import pooch

    return Path(os.environ.get("LOCATIVE_CACHE") or pooch.os_cache("locative")).expanduser()


def find_files(folder: Path) -> list[Path]:
    """List a folder's files at any depth, but for hidden ones and what unzipping leaves."""
    found, seen = [], set()
    for place, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        if (real := os.path.realpath(place)) in seen:  # a link back up, or a second way in
            folders.clear()
        else:
            seen.add(real)
            found += [Path(place, name) for name in names if not _is_litter(name)]
    return sorted(found)


def listed(names: Iterable[object], most: int = 5) -> str:
    """Name the first few, and count the rest."""
    texts = [printable(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in LITTER


def _unreadable(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and vanishes if not."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device. Name an ordinary file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text, headers too, that a spreadsheet would run as a formula.

    Text that is only a signed number, such as `-3.5`, is left alone.
    """

    def defused(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            is_number = value[0] in "+-" and value[1:].replace(".", "", 1).isdecimal()
            return value if is_number else f"'{value}"
        return value

    safe = frame.rename(columns=defused)
    for position, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            changed = {v: defused(v) for v in column.unique() if defused(v) is not v}
            if changed:
                text = column.astype(object)
                safe.isetitem(position, text.mask(text.isin(changed), text.map(changed)))
    return safe
