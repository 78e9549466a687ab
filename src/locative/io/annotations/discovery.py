"""Read an export as it was unzipped: find its annotations, and tell its pictures apart."""

import os
import posixpath
import re
import warnings
from collections import Counter
from pathlib import Path

from locative.errors import InputError
from locative.io.annotations.json_formats import read_json
from locative.io.annotations.records import Picture
from locative.io.annotations.text_formats import BOX_LINE, NAME_FILES, read_lines
from locative.io.annotations.xml_formats import read_xml
from locative.io.files import find_files, listed
from locative.io.photographs.finding import Photographs, stem_key
from locative.io.tables.cells import printable
from locative.io.text import read_text
from locative.progress import track

SUFFIXES = {".xml", ".json", ".txt"}
TABLES = {".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".zip", ".tfrecord"}
KINDS = (
    "Pascal VOC, CVAT for images, COCO and its detections, LabelMe, Label Studio's full JSON, "
    "YOLO and KITTI"
)
# What tools write beside their annotations: notes, and lists of images or of classes.
COMPANIONS = (
    r"(?i)(readme|licen[cs]e).*|notes\.json|dataset_meta\.json|"
    r"(label_?map|label_colors|default|(train|val|test)\w*)\.txt|" + NAME_FILES
)


def read_export(
    path: Path, coco: Path | None, names: str | Path | None, encoding: str | None
) -> list[Picture]:
    """Give the pictures that a file, or a folder's files at any depth, describe."""
    if not path.exists():
        raise InputError(f"Cannot read {path}: there is no such file or folder.")
    alone = not path.is_dir()
    files = [path] if alone else _candidates(path, coco)
    found, texts, unread = list[Picture](), dict[Path, str](), list[Path]()
    for file in track(files, "Reading"):
        if (pictures := _read(file, coco, encoding, texts, alone)) is not None:
            found += pictures
        elif not re.fullmatch(COMPANIONS, file.name):
            unread.append(file)
    if alone and not texts and not found:
        raise InputError(f"{path} holds no annotations of a kind that is read: {KINDS}.")
    if found and not any(map(str.strip, texts.values())):
        texts = {}
    kinds = {file.suffix.lower(): file for file in [*texts, *(picture.file for picture in found)]}
    if len(kinds) > 1:
        raise InputError(
            f"{path} holds {' and '.join(sorted(kinds))} files, such as {listed(kinds.values())}. "
            "Name one file, or a folder whose annotations are all of one kind."
        )
    if not kinds:
        others = f" It holds {listed(unread)}: to read a table, name it." if unread else ""
        raise InputError(f"{path} holds no annotations of a kind that is read: {KINDS}.{others}")
    if unread:
        warnings.warn(
            f"Passed over {listed(unread)}: not annotations of a known kind.", stacklevel=3
        )
    return found or list(read_lines(texts, path.parent if alone else path, names, encoding))


def holds_annotations(folder: Path) -> bool:
    """Tell whether a folder has any annotations. If not, name the files that might have been."""
    texts, files = dict[Path, str](), _candidates(folder, None)
    try:
        if any(_read(f, None, "latin-1", texts) or texts.get(f, "").strip() for f in files):
            return True
    except InputError:
        return True
    if unread := [f for f in files if f not in texts and not re.fullmatch(COMPANIONS, f.name)]:
        warnings.warn(
            f"Passed over {listed(unread)}: not annotations of a known kind.", stacklevel=3
        )
    return False


def holds_objects(path: Path) -> bool:
    """Going: use `input_kind`."""
    from locative.io.kinds import input_kind

    return input_kind(path) == "objects"


def identify(
    pictures: list[Picture], photographs: Photographs
) -> list[tuple[str, Picture, Path | None]]:
    """Give each picture a name that no other has, and its photograph if that can be found.

    The name is the one in the file, with its folders added if it would stand for two images.
    """
    stems = {(picture.file.parent, stem_key(picture.file.stem)) for picture in pictures}
    copies = Counter((picture.file.parent, picture.folder, picture.name) for picture in pictures)
    found = []
    for picture in pictures:
        name, own, folder = picture.name, picture.file.stem, picture.file.parent
        photograph = _photograph(picture, photographs)
        if picture.alone and photograph:
            if name == own or stem_key(name) != stem_key(photograph.name):
                name = photograph.name
        elif picture.alone and copies[folder, picture.folder, name] > 1:
            name = name if (folder, stem_key(name)) in stems else own
        found.append((name, picture, photograph))

    shared = Counter(name for name, _, _ in found)
    named: dict[str, tuple[str, Picture, Path | None]] = {}
    for name, picture, photograph in found:
        if photograph and (shared[name] > 1 or not photographs.leads_to(name, photograph)):
            name = Path(os.path.relpath(photograph, photographs.base)).as_posix()
        elif shared[name] > 1:
            inside = picture.file.parent.relative_to(photographs.top).as_posix()
            name = posixpath.normpath(posixpath.join(inside, picture.folder, name))
        name = printable(name).strip()
        if (first := named.setdefault(name, (name, picture, photograph))[1]) is not picture:
            files = f"{first.file} and {picture.file}"
            both = files if first.file != picture.file else f"Two entries of {first.file}"
            raise InputError(f"{both} both describe {name}. Name one, or correct or remove one.")
    return list(named.values())


def _photograph(picture: Picture, photographs: Photographs) -> Path | None:
    """A file for one image belongs to the photograph of its own stem, whatever name it holds."""
    names = [picture.file.stem, picture.name] if picture.alone else [picture.name]
    found = (photographs.match(n, picture.file.parent, picture.folder, picture.name) for n in names)
    try:
        return next(filter(None, found), None)
    except InputError:
        if picture.has_size:  # so it does not matter here which is meant
            return None
        raise


def _candidates(folder: Path, coco: Path | None) -> list[Path]:
    files = [
        file
        for file in find_files(folder)
        if file.suffix.lower() in SUFFIXES | TABLES
        and "ImageSets" not in file.parts[len(folder.parts) :]
    ]
    return [file for file in files if not (coco and coco.exists() and file.samefile(coco))] or files


def _read(
    file: Path, coco: Path | None, encoding: str | None, texts: dict[Path, str], alone: bool = False
) -> list[Picture] | None:
    """Give a file's pictures, or None. Lines of boxes go into `texts`, to be read together."""
    suffix = file.suffix.lower()
    if suffix == ".json":
        return read_json(file, coco, encoding)
    if suffix == ".xml":
        return read_xml(file, encoding)
    if suffix == ".txt":
        text = read_text(file, encoding or "latin-1")
        numbered = file.stem[-1].isdigit()  # test_001.txt is an image's, and test.txt a list
        empty = not text.strip() and (numbered or not re.fullmatch(COMPANIONS, file.name))
        if alone or empty or (BOX_LINE.search(text) and not file.name.lower().startswith("readme")):
            texts[file] = text
            return []
    return None
