"""Read an export as it was unzipped: find its annotations, and tell its pictures apart."""

import os
import posixpath
import re
import warnings
from collections import Counter
from pathlib import Path

from locative.errors import InputError
from locative.io.annotations.json_formats import read_json
from locative.io.annotations.records import Failed, Picture
from locative.io.annotations.table_formats import first_cells, has_box_rows, read_box_rows
from locative.io.annotations.text_formats import BOX_LINE, NAME_FILES, read_classes, read_lines
from locative.io.annotations.xml_formats import read_xml
from locative.io.files import find_files, listed
from locative.io.photographs.finding import Photographs, is_photograph, stem_key
from locative.io.tables.cells import printable
from locative.io.text import open_bytes, read_text
from locative.progress import track

SUFFIXES = {".xml", ".json", ".txt"}
TABLES = {".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"}
KINDS = (
    "Pascal VOC, CVAT for images, COCO and its detections, LabelMe, Label Studio's full JSON, "
    "CreateML, YOLO, KITTI, and a table with a box on each row"
)
# What tools write beside their annotations: notes, and lists of images or of classes.
COMPANIONS = re.compile(
    r"(?i)(readme|licen[cs]e).*|notes\.json|dataset_meta\.json|.*\.(md|xmp|data|cache|pbtxt)|"
    r"(label_?map|label_colors|default|(train|val|test)\w*)\.txt|" + NAME_FILES
)
DERIVED = r"(^|/)Segmentation(Class|Object)/|\.prepositions\.png$"  # VOC's masks, and our drawings
Scene = tuple[str, Picture, Path | None]  # an image's own name, its annotations and its photograph


def read_export(
    path: Path, coco: Path | None, names: str | Path | None, encoding: str | None, failed: Failed
) -> list[Picture]:
    """Give the pictures that a file, or a folder's files at any depth, describe."""
    if not path.exists():
        raise InputError(f"Cannot read {path}: there is no such file or folder.")
    alone, given = not path.is_dir(), read_classes(Path(names), encoding) if names else None
    classes = given.names if given else {}
    if alone and path.suffix.lower() not in {".json", ".xml"} and has_box_rows(first_cells(path)):
        return read_box_rows(path, classes, encoding)
    files = [path] if alone else _candidates(path, coco, names)
    found, texts, unread = list[Picture](), dict[Path, str](), list[Path]()
    for file in track(files, "Reading"):
        try:
            if (pictures := _read(file, coco, encoding, texts, alone)) is None:
                unread.append(file)
            found += pictures or []
        except InputError as error:
            failed[file] = error
    if not any(map(str.strip, texts.values())):
        # A table beside other annotations is, as a rule, a copy of them.
        for file in [] if found else list(filter(_is_box_table, unread)):
            unread.remove(file)
            try:
                found += read_box_rows(file, classes, encoding)
            except InputError as error:
                failed[file] = error
        texts = {} if found else texts
    kinds = {file.suffix.lower(): file for file in [*list(texts)[:1], *(p.file for p in found)]}
    if len(kinds) > 1:
        raise InputError(
            f"{path} holds {' and '.join(sorted(kinds))} files, such as {listed(kinds.values())}. "
            "Name one file, or a folder whose annotations are all of one kind."
        )
    if not kinds and not failed:
        others = f" It holds {listed(unread)}: to read a table, name it." * (
            bool(unread) and not alone
        )
        raise InputError(f"{path} holds no annotations of a kind that is read: {KINDS}.{others}")
    _name_unread(unread)
    return found or read_lines(texts, path.parent if alone else path, given, encoding, failed)


def holds_annotations(folder: Path) -> bool:
    """Tell whether a folder has any annotations. If not, name the files that might have been."""
    texts = dict[Path, str]()
    files = [file for file in _candidates(folder) if file.suffix.lower() in SUFFIXES | TABLES]
    try:
        if any(
            _read(f, None, "latin-1", texts) or texts.get(f, "").strip() or _is_box_table(f)
            for f in files
        ):
            return True
    except InputError:
        return True
    _name_unread([file for file in files if file not in texts])
    return False


def identify(pictures: list[Picture], photographs: Photographs, failed: Failed) -> list[Scene]:
    """Give each picture a name that no other has, and its photograph if that can be found.

    The name is the one in the file, with its folders added if it would stand for two images.
    """
    written = Counter(picture.name for picture in pictures)
    alike = [picture for picture in pictures if written[picture.name] > 1]
    stems = {(picture.file.parent, stem_key(picture.file.stem)) for picture in alike}
    copies = Counter((picture.file.parent, picture.folder, picture.name) for picture in alike)
    found = []
    for picture in pictures:
        name, file = picture.name, picture.file
        try:
            photograph = _photograph(picture, photographs) if photographs.by_stem else None
        except InputError as error:
            failed[name] = error
            continue
        if picture.alone and photograph:
            if name == file.stem or stem_key(name) != stem_key(photograph.name):
                name = photograph.name
        elif picture.alone and written[name] > 1 and copies[file.parent, picture.folder, name] > 1:
            name = name if (file.parent, stem_key(name)) in stems else file.stem
        found.append((name, picture, photograph))

    shared = Counter(name for name, _, _ in found)
    named: dict[str, Scene] = {}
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
            failed[name] = InputError(
                f"{both} both describe {name}. Name one, or correct or remove one."
            )
    return [scene for name, scene in named.items() if name not in failed]


def name_undescribed(folder: Path, scenes: list[Scene], photographs: Photographs) -> None:
    """Warn of the photographs in a folder that its annotations do not mention."""
    used = {photograph for _, _, photograph in scenes}
    unsure = {stem_key(name) for name, _, photograph in scenes if not photograph}
    files = (f for key, same in photographs.by_stem.items() if key not in unsure for f in same)
    others = (
        f
        for f in files
        if f not in used and f.is_relative_to(folder) and not re.search(DERIVED, f.as_posix())
    )
    if left := sorted(others):
        warnings.warn(
            f"Passed over {listed(left)}: no annotations were read for these photographs. "
            "To have their objects detected, give them by name to describe or detect.",
            stacklevel=3,
        )


def _photograph(picture: Picture, photographs: Photographs) -> Path | None:
    """A file for one image belongs to the photograph of its own stem, whatever name it holds."""
    names, near = [picture.file.stem] * picture.alone + [picture.name], picture.file.parent
    found = (photographs.match(name, near, picture.folder, picture.name) for name in names)
    try:
        return next(filter(None, found), None)
    except InputError:
        if picture.has_size:  # so it does not matter here which is meant
            return None
        raise


def _candidates(folder: Path, *given: str | Path | None) -> list[Path]:
    """List a folder's files but for photographs, VOC's lists of them, and those `given` apart."""
    files = [file for file in find_files(folder) if not is_photograph(file.name)]
    files = [file for file in files if "ImageSets" not in file.parts[len(folder.parts) :]]
    apart = [Path(path) for path in given if path and os.path.isfile(path)]
    return [file for file in files if not any(map(file.samefile, apart))] or files


def _name_unread(files: list[Path]) -> None:
    if news := [file for file in files if not COMPANIONS.fullmatch(file.name)]:
        warnings.warn(f"Passed over {listed(news)}: not annotations of a known kind.", stacklevel=4)


def _is_box_table(file: Path) -> bool:
    return file.suffix.lower() in (SUFFIXES | TABLES) - {".xml"} and has_box_rows(first_cells(file))


def _read(
    file: Path, coco: Path | None, encoding: str | None, texts: dict[Path, str], alone: bool = False
) -> list[Picture] | None:
    """Give a file's pictures, or None. Lines of boxes go into `texts`, to be read together."""
    if (suffix := file.suffix.lower()) not in SUFFIXES:
        return None
    with open_bytes(file) as opened:
        data = opened.read()
    if data.isascii() and b"\0" not in data:  # as most are, and they may be many
        text = data.decode()
    else:
        declared = re.match(rb"<\?xml[^>]*encoding=.(?!(?i:utf))([\w-]+)", data)
        usual = declared[1].decode() if declared else "latin-1" if suffix == ".txt" else None
        text = read_text(file, encoding or usual)
    if suffix == ".json":
        return read_json(text, file, coco, encoding)
    if suffix == ".xml":
        return read_xml(text, file)
    if text.strip():
        boxes = BOX_LINE.search(text) and not file.name.lower().startswith("readme")
    else:  # test_001.txt is an image's, and test.txt a list
        boxes = file.stem[-1].isdigit() or not COMPANIONS.fullmatch(file.name)
    if alone or boxes:
        texts[file] = text
        return []
    return None
