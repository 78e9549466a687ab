"""What Locative writes: whole files or none, and models that hold no code."""

import io
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from locative.errors import InputError

MANIFEST = "locative.json"
MAX_MODEL_BYTES = 4 * 2**30


def cache_dir() -> Path:
    """The user cache, for downloads and finished fits. `LOCATIVE_CACHE` moves it."""
    import pooch

    return Path(os.environ.get("LOCATIVE_CACHE") or pooch.os_cache("locative")).expanduser()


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


def save_model(
    path: str | Path,
    kind: str,
    version: int,
    meta: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> None:
    """Write a zip of one JSON manifest and one `.npy` an array. Equal models give equal bytes."""
    members = {MANIFEST: json.dumps({"kind": kind, "version": version, "meta": meta}).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def load_model(
    path: str | Path, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Read the metadata and arrays of a model of this `kind`, in format `version` or older."""
    foreign = InputError(f"{path} is not a Locative model. Give a file that `fit` wrote.")
    try:
        with open(path, "rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise InputError(f"Cannot open the model {path}: {error.strerror}.") from None
    if not b"PK\x03\x04".startswith(signature):
        raise foreign
    try:
        with zipfile.ZipFile(path) as archive:
            if MANIFEST not in archive.namelist():
                raise foreign
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise InputError(f"{path} unpacks to more than 4 GB, the limit for a model.")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["kind"] != kind:
                raise InputError(f"{path} is a {manifest['kind']} model, not a {kind} model.")
            if manifest["version"] > version:
                raise InputError(
                    f"{path} was saved by a newer Locative (format {manifest['version']}; this "
                    f"release reads up to {version}). Upgrade Locative to open it."
                )
            return manifest["meta"], {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name != MANIFEST
            }
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is truncated or damaged. Copy it again, or train it again."
        ) from error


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
