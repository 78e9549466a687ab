"""Open a user's file, as bytes, text or JSON."""

import io
import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import chardet

from locative.errors import InputError
from locative.io.guard import note_read

MAX_BYTES = 500_000_000  # of a file that is held in memory
SAMPLE = 2**24  # the bytes from which a file's encoding is told
UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()


def check_size(path: Path, size: int) -> None:
    """Refuse a file that is too large to hold."""
    if size > MAX_BYTES:
        raise InputError(
            f"{path} is past the limit of {MAX_BYTES // 10**6} MB (unpacked). "
            "Split it into smaller files."
        )


@contextmanager
def open_bytes(path: Path, *, any_size: bool = False) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, so that it can be read more than once."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as given:
            with suppress(io.UnsupportedOperation):
                note_read(given.fileno())
            file = given if path.is_file() else io.BytesIO(given.read(MAX_BYTES + 1))
            if file is not given or not any_size:
                check_size(path, file.seek(0, io.SEEK_END))
            file.seek(0)
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, any_size: bool = False
) -> Iterator[TextIO]:
    """Open a file as Unicode or, if it is not, in `encoding`: by default Windows-1252."""
    with open_bytes(path, any_size=any_size) as file:
        found = chardet.detect(
            file.read(SAMPLE),
            max_bytes=SAMPLE,
            include_encodings=[*UNICODE, "ascii", "cp1252"],
            compat_names=False,
        )["encoding"]
        if not found:
            raise InputError(f"{path} is not text. If it is an archive, unpack it.")
        if found == "cp1252" and not encoding:
            warnings.warn(
                f"{path} is not Unicode, and was read as Windows-1252. If its words look "
                "wrong, give its encoding, as in --encoding cp1251.",
                stacklevel=1,
            )
        chosen = found if found in UNICODE else encoding or found.replace("ascii", "utf-8")
        file.seek(0)
        try:
            text = io.TextIOWrapper(file, chosen)
        except LookupError:
            raise InputError(f"There is no encoding {chosen}. Try cp1251, gbk or cp932.") from None
        try:
            yield text
        except UnicodeError:
            advice = "Save it as UTF-8, or give its --encoding, such as cp1252, cp1251 or gbk."
            raise InputError(f"{path} is not text in {chosen} throughout. {advice}") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read the whole of a text file, with line feeds for its line ends."""
    with open_text(path, encoding) as file:
        return file.read()


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of a file."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}: its JSON is nested too deeply, or a number is too long."
        ) from None
