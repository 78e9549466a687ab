"""Read the statements to be checked, and tell which image each is about."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from locative.errors import InputError
from locative.io.caption_files import read_coco_captions, read_token_file
from locative.io.files import listed
from locative.io.photographs.finding import stem_key
from locative.io.tables.cells import as_text
from locative.io.tables.reading import read_table, require_columns, with_known_names

#: The two columns that are needed, and what else each may be called.
COLUMNS = {
    "image": ["image", "file_name", "image_id"],
    "statement": ["statement", "caption", "sentence", "text"],
}
READERS = {".json": read_coco_captions, ".txt": read_token_file, ".token": read_token_file}


def read_statements(source: pd.DataFrame | str | Path, encoding: str | None = None) -> pd.DataFrame:
    """A table or a file of captions, with `image` and `statement` as its first columns."""
    known = [name for names in COLUMNS.values() for name in names]
    if isinstance(source, pd.DataFrame):
        table, place = with_known_names(source, known), "The statements"
    else:
        place, reader = str(source), READERS.get(Path(source).suffix.lower())
        captions = reader(Path(source), encoding) if reader else None
        table = read_table(source, (), known, encoding=encoding) if captions is None else captions
    found = {next((n for n in names if n in table), own): own for own, names in COLUMNS.items()}
    table = table.rename(columns=found)
    require_columns(place, list(table), list(COLUMNS), list(COLUMNS))
    table = table.assign(**{name: as_text(table[name]) for name in COLUMNS})
    return table[[*COLUMNS, *table.columns.drop(list(COLUMNS))]].reset_index(drop=True)


def match_images(named: Iterable[str], images: Iterable[str]) -> dict[str, str]:
    """Each name's image, if just one fits: `139` and `val/139.png` fit `000139.jpg`."""
    alike: dict[str, list[str]] = {}
    for image in images:
        alike.setdefault(_key(image), []).append(image)
    found, lost = {}, []
    for name in named:
        fits = alike.get(_key(name), [])
        path = "/" + name.replace("\\", "/")
        ends = [i for i in fits if path.endswith(f"/{i}") or f"/{i}".endswith(path)]
        if name and len(fits := [name] if name in fits else ends or fits) == 1:
            found[name] = fits[0]
        else:
            lost.append(repr(name))
    if lost and not found:
        given = listed(repr(image) for group in alike.values() for image in group)
        raise InputError(f"The statements are about {listed(lost)}, but the input has {given}.")
    if lost:
        message = f"No image of the input, or more than one, is named {listed(lost)}."
        warnings.warn(f"{message} Their statements are unknown.", stacklevel=3)
    return found


def _key(image: str) -> str:
    return re.sub(r"^(coco_[a-z]+\d+_)?0*", "", stem_key(image))
