"""Find the photographs that a user's annotations describe."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from locative.errors import InputError

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp"}


def find_photographs(beside: Path, images: str | Path | None = None) -> dict[str, Path]:
    """Index by name, with and without suffix, the photographs in the folder `images`.

    With no such folder, look in the annotations' own, and where YOLO and VOC keep images.
    """
    if images and not Path(images).is_dir():
        raise InputError(f"{images} is not a folder of images.")
    yolo = Path(*("images" if part == "labels" else part for part in beside.parts))
    usual = [beside.parent / "JPEGImages", beside / "images", yolo, beside]
    return {
        key: file
        for folder in ([Path(images)] if images else usual)
        for file in sorted(folder.glob("*"))
        if file.suffix.lower() in SUFFIXES
        for key in (file.stem, file.name)
    }


def photograph_size(path: Path) -> tuple[int, int]:
    """Give the width and height of a photograph as it is shown, upright."""
    with _opened(path) as image:
        turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


def open_photograph(path: Path) -> Image.Image:
    """Load a photograph as it is shown, upright."""
    with _opened(path) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot open the image {path}: {error}") from None
