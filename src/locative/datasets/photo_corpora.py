"""The two corpora of photographs with text: finding, fetching, verifying and reading them."""

import hashlib
import io
import re
import shutil
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from locative.concepts.corpus import PhotoCorpus
from locative.concepts.kernels import combine
from locative.datasets import registry
from locative.datasets.images import describe_images, require
from locative.datasets.knowledge import ontology_for
from locative.datasets.registry import PinnedFile, github
from locative.errors import DataUnavailable, InputError
from locative.io.files import cache_dir


@dataclass(frozen=True)
class Album:
    """The files of a repository's archive whose paths match `members`, under one digest."""

    folder: str
    url: str
    members: str
    digest: str
    files: tuple[PinnedFile, ...] = ()


def _nuswide(name: str, commit: str, folder: str, digest: str) -> PinnedFile:
    url = github("brthmas/Fast-Zero-Shot-Image-Tagging", commit, f"{folder}/{name}")
    return PinnedFile(f"nuswide1800/{name}", url, f"sha256:{digest}")


_LISTS, _NAMES = (
    "51f3fa6c0e8714f4f09eef8b0a608c6559ed3678",
    "587747e1efab996d42a051520a50b9b1c6ffce3c",
)
# fmt: off
ALBUMS = {
    "coco18": Album(
        "coco18",
        "https://github.com/syf0122/COMP5329_Assignment02/archive/7c1fe6ff6a8b1498e1cb85e2fa4c3870ffdfefbb.zip",
        r"data/train\.csv|data/data/([0-7]?\d)?\d?\d\.jpg",
        "f82559ebc34531fe762721cfef4d1a0d251b768d69606d1a1576e75d9ab4d13d",
    ),
    "nuswide1800": Album(
        "nuswide1800",
        "https://github.com/bingoyahoo/cs2108assignment1/archive/388694091e273c1221456316cbfbc0d3c94ce0cd.zip",
        r"ImageData/(train|test)/(data/\w+/\w+\.jpg|\w+_text_tags\.txt)",
        "6c97ac2953af61b0b986a8ffce047d68f70872ca451aaf57cb3ab3b3bc861454",
        (
            _nuswide("ConceptsList.zip", _LISTS, "NUS-WIDE",
                     "7b34fb418067cfb2b2dbfbcc3ec4fb6c9593aef91214184ef311f8b966dcba58"),
            _nuswide("Groundtruth.zip", _LISTS, "NUS-WIDE",
                     "005ce2de8f94da909ef57c73481ccf42cd575fe09f054235f8da91203de67257"),
            _nuswide("labels_test.zip", _NAMES, "Dataset",
                     "9e9dcc00bdc7aa2a76d153b66fea9d9bee48124002e7bdba0c3a4907869fd410"),
            _nuswide("labels_train.zip", _NAMES, "Dataset",
                     "28e5f3e2e6b6916cd4c95aed31590a33758ddbf7648e139a2b4755d66bb91802"),
        ),
    ),
}
COCO18 = {
    1: "person", 2: "bicycle", 3: "car", 4: "motorcycle", 5: "airplane", 6: "bus", 7: "train",
    8: "truck", 9: "boat", 10: "traffic light", 11: "fire hydrant", 13: "stop sign",
    14: "parking meter", 15: "bench", 16: "bird", 17: "cat", 18: "dog", 19: "horse",
}
# fmt: on
COCO18_PARENTS = {"animal": range(16, 20), "vehicle": range(2, 10)}  # COCO's own groups
# Where the sense that is chosen automatically has a gloss that is plainly not the one meant.
NUSWIDE_SENSES = {"castle": "castle.n.02", "fire": "fire.n.03", "harbor": "seaport.n.01"}


def locate(name: str) -> Path | None:
    """The corpus's folder on this machine, unverified."""
    album = ALBUMS[name]
    inner = registry.locate(f"{album.folder}/{album.members.split('/')[0]}")
    return inner.parent if inner else None


def album_digest(folder: Path, members: str) -> str:
    """The SHA-256 of the list that `sha256sum` prints for the matching files, in order."""
    paths = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*.*"))
    lines = (
        f"{hashlib.sha256((folder / path).read_bytes()).hexdigest()}  {path}\n"
        for path in paths
        if re.fullmatch(members, path)
    )
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def verify(name: str, folder: Path) -> None:
    """Raise `InputError` unless `folder` holds exactly the pinned photographs and text."""
    album = ALBUMS[name]
    if (found := album_digest(folder, album.members)) != album.digest:
        raise InputError(
            f"{folder} is not the pinned {name}: expected digest {album.digest}, found {found}. "
            f"A file is missing or changed. Delete it, and run: locative data fetch {name}"
        )


def fetch(name: str) -> Path:
    """The folder of a verified copy, downloaded into the user cache if there is none yet."""
    album = ALBUMS[name]
    for file in album.files:
        registry.fetch(file)
    if folder := locate(name):
        verify(name, folder)
        return folder
    folder = cache_dir() / album.folder
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache_dir()) as scratch:
        download, unpacked = Path(scratch, "archive.zip"), Path(scratch, name)
        try:
            registry.download(album.url, download, name)
        except DataUnavailable as error:
            raise DataUnavailable(
                f"{name} could not be downloaded. Try again with a network, or unpack {album.url} "
                f"as {album.folder} in a folder and set LOCATIVE_DATA to that folder."
            ) from error
        try:
            with zipfile.ZipFile(download) as archive:
                for member in archive.namelist():
                    if re.fullmatch(album.members, path := member.partition("/")[2]):
                        (unpacked / path).parent.mkdir(parents=True, exist_ok=True)
                        (unpacked / path).write_bytes(archive.read(member))
        except zipfile.BadZipFile:
            raise DataUnavailable(f"The download of {name} was cut short. Try again.") from None
        verify(name, unpacked)
        shutil.move(next(unpacked.iterdir()), folder)
    return folder


def read_coco18(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of images with their captions, and the table of human labels."""
    # Some captions span lines or hold bare quotation marks, so this is not CSV.
    text = (folder / "data" / "train.csv").read_text(encoding="utf-8")
    fields = re.split(r"^(\d+)\.jpg,([\d ]*),", text, flags=re.MULTILINE)[1:]
    records = zip(map(int, fields[::3]), fields[1::3], fields[2::3], strict=True)
    numbers, ids, captions = zip(*sorted(r for r in records if r[0] < 8000), strict=True)
    table = pd.DataFrame({"image": [folder / "data" / "data" / f"{n}.jpg" for n in numbers]})
    table["text"] = [" ".join(caption.split()).strip('"') for caption in captions]
    table["split"] = ["train" if n < 5000 else "tune" if n < 6000 else "test" for n in numbers]
    present = [set(map(int, row.split())) for row in ids]
    groups = {name: [id_] for id_, name in COCO18.items()} | COCO18_PARENTS
    labels = {name: [not row.isdisjoint(g) for row in present] for name, g in groups.items()}
    return table, pd.DataFrame(labels)


def read_nuswide(folder: Path, files: list[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of images with their tags and URL stand-in, and the table of human labels."""
    zips = {file.stem: zipfile.ZipFile(io.BytesIO(file.read_bytes())) for file in files}
    concepts = zips["ConceptsList"].read("Concepts81.txt").decode().split()
    # The folders that hold the photographs give the answer away, so only file names are used.
    paths = {path.name: path for path in sorted(folder.glob("ImageData/*/data/*/*.jpg"))}
    tests = {path.name for path in folder.glob("ImageData/test/data/*/*.jpg")}
    tags: dict[str, str] = {}
    for file in sorted(folder.glob("ImageData/*/*_text_tags.txt")):
        lines = file.read_text(encoding="utf-8", errors="replace").split("\n")
        tags |= {name: rest.strip() for name, _, rest in (line.partition(" ") for line in lines)}

    urls, truth = {}, {}
    for part in ("train", "test"):
        # These files swap some columns of labels, so only their image names are used.
        listed = pd.read_csv(zips[f"labels_{part}"].open(f"labels_{part}.csv"), usecols=["image"])
        member = f"TrainTestLabels/Labels_{{}}_{part.title()}.txt".format
        columns = [zips["Groundtruth"].read(member(c)).translate(None, b" \r\n") for c in concepts]
        for row, entry in enumerate(listed["image"]):
            word, _, name = entry.partition("\\")
            if name in paths and name not in urls:
                urls[name], truth[name] = word, [column[row] == ord("1") for column in columns]

    names = sorted(paths)
    split = np.array(["test" if name in tests else "train" for name in names])
    rest = np.random.default_rng(0).permutation(np.flatnonzero(split == "train"))
    split[rest[: len(rest) // 5]] = "tune"
    rows = [(paths[name], tags.get(name, ""), urls[name]) for name in names]
    table = pd.DataFrame(rows, columns=["image", "tags", "url"]).assign(split=split)
    return table, pd.DataFrame([truth[name] for name in names], columns=concepts)


@cache
def load_photographs(name: str, descriptor: str | None = "classic") -> PhotoCorpus:
    """`coco18` or `nuswide1800`, with its ontology and, unless `descriptor` is None, features.

    This never downloads photographs: `make data` does.
    """
    if descriptor:
        require(descriptor)
    folder = locate(name)
    if not folder or not all(registry.locate(file) for file in ALBUMS[name].files):
        raise DataUnavailable(f"The {name} photographs are not on this machine. Run: make data")
    verify(name, folder)
    if name == "coco18":
        (table, labels), senses, scored = read_coco18(folder), {}, list(COCO18.values())
    else:
        table, labels = read_nuswide(folder, [registry.fetch(f) for f in ALBUMS[name].files])
        senses, scored = NUSWIDE_SENSES, list(labels.columns[labels[table.split == "test"].any()])
    features = np.empty((len(table), 0), dtype=np.float32)
    if descriptor:
        features = combine(describe_images(list(table["image"]), descriptor)[0])
    title = name + {"classic": ", classic descriptors", "encoder": ", DINOv2"}.get(
        descriptor or "", ""
    )
    return PhotoCorpus(title, table, labels, scored, ontology_for(list(labels), senses), features)
