"""Find each image of a table, have it drawn on, and save the drawings."""

import re
import shutil
import warnings
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PIL import Image

from locative.errors import InputError
from locative.io.files import atomic_path
from locative.io.output import check_output
from locative.io.photographs.finding import Photographs
from locative.io.photographs.opening import open_image
from locative.io.tables.faults import SIZE
from locative.progress import track


def write_drawings(
    rows: pd.DataFrame,
    folder: Path,
    draw: Callable[[pd.DataFrame, Image.Image], Image.Image],
    source: Path,
    images: Path | None = None,
) -> None:
    """Save `draw(rows, photograph)` for each image in `folder`, and name those that fail.

    The photographs are those in `images`, or else near `source`, where the rows came from.
    """
    photographs, targets = Photographs(source, images), dict[str, Path]()
    failed: dict[str, InputError] = {}
    with TemporaryDirectory() as scratch:
        for image, own in track(rows.groupby("image", sort=False), "Drawing"):
            try:
                photograph = _photograph(image, photographs, *own[SIZE].iloc[0])
            except InputError as error:
                failed[image] = error
                continue
            flat = (
                re.sub(r"[\\/:]+", "_", image).lstrip("._").encode()[-200:].decode(errors="ignore")
            )
            tags = chain([""], (f".{number}" for number in count(2)))
            names = (f"{flat}{tag}.prepositions.png" for tag in tags)
            name = next(name for name in names if name.casefold() not in targets)
            check_output(targets.setdefault(name.casefold(), folder / name))
            draw(own, photograph).save(Path(scratch, name))
        if failed and not targets:
            raise next(iter(failed.values()))
        for image, cause in failed.items():
            warnings.warn(f"Did not draw {image}. {cause}", stacklevel=2)
        for target in targets.values():
            with atomic_path(target) as written:
                shutil.copyfile(Path(scratch, target.name), written)


def _photograph(image: str, photographs: Photographs, width: float, height: float) -> Image.Image:
    """Open an image. Allow a copy at another scale, but not one that is turned or cropped."""
    if (path := photographs.find(image)) is None:
        raise InputError(f"Cannot find the image {image}. Give its folder with --images.")
    photograph = open_image(path)
    stretch = photograph.width / width / (photograph.height / height)
    if abs(stretch - 1) > 0.02 and (width, height) != (1, 1):
        raise InputError(
            f"The boxes are for an image of {width:g} x {height:g}, but {path} shows as "
            f"{photograph.width} x {photograph.height}. If its EXIF tag turns it, remove the tag; "
            "otherwise give the images that were labelled with --images."
        )
    return photograph
