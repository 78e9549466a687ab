"""Pinned, hashed files: found in `LOCATIVE_DATA`, then in the user cache, then downloaded."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import DownloadColumn, Progress

from locative.errors import DataUnavailable, InputError
from locative.io.files import atomic_path, cache_dir


@dataclass(frozen=True)
class PinnedFile:
    """A file's place in a data folder, its origin, and its hash.

    `digest` is `sha256:…`, `md5:…`, or `git:…` for a git blob id.
    """

    path: str
    url: str
    digest: str


def github(repo: str, commit: str, path: str) -> str:
    """The address of a file at one commit of a GitHub repository."""
    return f"https://raw.githubusercontent.com/{repo}/{commit}/{path}"


def _pins(folder: str, base_url: str, sha256: dict[str, str]) -> list[PinnedFile]:
    return [
        PinnedFile(f"{folder}/{name}", base_url + name, f"sha256:{digest}")
        for name, digest in sha256.items()
    ]


# fmt: off
FILES: dict[str, list[PinnedFile]] = {
    "vrd": _pins("vrd", github("StanfordVL/ReferringRelationships", "c479ec870763afb879cd98fb98da85e97e9b7a4d", "data/VRD/"), {
        "annotations_train.json": "2e7404157ffc2022fb7230baf2ffd453d5a4dc5875cd5adbc688002a7d401d6c",
        "annotations_test.json": "f3dc50010f4d3149ccc79a568c89ad46a617c9cb2c7f773d7ac0aed163eaf9c9",
        "train_image_metadata.json": "f41ad05096683338f05482046e1a74f001053a3e3bbff83214ef6bb456da5578",
        "test_image_metadata.json": "5559948643a3b6b5e81ddcca798075999ccefc2cd8c96fcb8443dd9d17977686",
        "objects.json": "1c57d1730f9991ec8e11ee6dd42e05cb1497ced2126bb93feda91dd4fe627ef3",
        "predicates.json": "b16fc9f3ec075d0deb72cbaf251fdb39b9bc200624b8e51122f1c6e1b886287a",
    }),
    "2.5vrd": _pins("2.5vrd", github("google-research-datasets/2.5vrd", "77a09a41d901d62a4d5f8c48c1b6af21352cd130", "data/"), {
        "within_image_objects_validation.csv": "99ac787aaf6bf214a3f2768c590c406a6f4d422a170ccec6287b8387360d47e7",
        "within_image_vrd_validation.csv": "74524306122ce8b3c57ceee8a298778cd8ab80642105f4f64d94439424afa0e5",
    }),
    "spatialvoc2k": [PinnedFile(
        "spatialvoc2k/SpatialVOC2k_French.json",
        github("muskata/SpatialVOC2K", "ac3135c5369dfe2e8682af381fc5bda336e1415c", "SpatialVOC2k_French.json"),
        "git:e53fe446a1e69beab1dd96d52f5019fa5fdc341b",
    )],
    "glove": [PinnedFile(
        "vectors/glove-wiki-gigaword-50.gz",
        "https://github.com/RaRe-Technologies/gensim-data/releases/download/glove-wiki-gigaword-50/glove-wiki-gigaword-50.gz",
        "md5:c289bc5d7f2f02c6dc9f2f9b67641813",
    )],
    "word2vec": _pins("vectors", github("FireSterLine/interactionwise-vrd", "06b94989e2784da972a7ee09089852936b00dd02", "data/vrd/all/"), {
        "objects-emb-gnews.json": "f87e10a3970017c7c4c7a3f9f64e01c6e408135d67af778ba81d31508d91c0ef",
    }) + _pins("vectors", github("valeoai/ZS3", "6031f4a0be1aab15c1fcfdf930611bb93a3cf795", "zs3/embeddings/context/"), {
        "pascalcontext_class_w2c.npy": "d3ba294822f3a0de9e5e2992902d4bec6100170cf88a8387982aa1f766f74255",
    }),
}
# fmt: on


def pinned(name: str) -> PinnedFile:
    """The registered file with this file name."""
    return next(f for files in FILES.values() for f in files if Path(f.path).name == name)


def folders() -> list[Path]:
    """Where data is looked for, in order."""
    given = os.environ.get("LOCATIVE_DATA")
    return [Path(given).expanduser(), cache_dir()] if given else [cache_dir()]


def locate(file: PinnedFile | str) -> Path | None:
    """The first copy on this machine of a pinned file or a relative path, unverified."""
    relative = file.path if isinstance(file, PinnedFile) else file
    return next((f / relative for f in folders() if (f / relative).exists()), None)


def verify(file: PinnedFile, path: Path, origin: str | None = None) -> None:
    """Raise `InputError` unless `path` holds the pinned bytes."""
    algorithm, expected = file.digest.split(":")
    header = b"blob %d\0" % path.stat().st_size
    hasher = hashlib.new("sha1", header) if algorithm == "git" else hashlib.new(algorithm)
    with path.open("rb") as stream:
        found = hashlib.file_digest(stream, lambda: hasher).hexdigest()
    if found != expected:
        raise InputError(
            f"{origin or path} is not the pinned {file.path}: expected {algorithm} hash "
            f"{expected}, found {found}. It was probably edited, cut short or replaced. "
            + ("Nothing was kept; try again." if origin else "Delete it to fetch a fresh copy.")
        )


def fetch(file: PinnedFile) -> Path:
    """The path of a verified copy, downloaded into the user cache if there is none yet."""
    if path := locate(file):
        verify(file, path)
        return path
    target = cache_dir() / file.path
    with atomic_path(target) as scratch:
        download(file.url, scratch, file.path)
        verify(file, scratch, origin=file.url)
    return target


def download(url: str, target: Path, label: str) -> None:
    """Save an address to `target`, unverified, with a progress bar. `LOCATIVE_OFFLINE` forbids it.

    `label` is the place in a data folder that the download is for.
    """
    import pooch

    try:
        if os.environ.get("LOCATIVE_OFFLINE"):
            raise ConnectionError
        with _DownloadBar(label) as bar:
            pooch.HTTPDownloader(progressbar=bar, timeout=30)(url, str(target), None)
    except OSError as error:
        raise DataUnavailable(
            f"{label} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Try again with a network, or save {url} as "
            f"{label} in a folder and set LOCATIVE_DATA to that folder."
        ) from error


class _DownloadBar:
    """A rich progress bar with the interface that pooch calls."""

    def __init__(self, label: str) -> None:
        self.total = 0
        self._bar = Progress(
            *Progress.get_default_columns(),
            DownloadColumn(),
            console=Console(stderr=True, force_jupyter=False),
            disable="LOCATIVE_PROGRESS" in os.environ,
        )
        self._task = self._bar.add_task(label)

    def __enter__(self) -> "_DownloadBar":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, n_bytes: int) -> None:
        self._bar.start()
        self._bar.update(self._task, total=self.total or None, advance=n_bytes)

    def reset(self) -> None:
        self._bar.reset(self._task)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
