"""Reading photographs, and describing them through a cache that is keyed by their content."""

import ast
import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from PIL import Image, ImageOps, UnidentifiedImageError

from locative.errors import DataUnavailable, InputError
from locative.io.files import cache_dir
from locative.progress import track

ENCODER = "facebook/dinov2-small"
DESCRIPTORS = ("classic", "encoder")
MAX_PIXELS, MAX_BYTES = 80_000_000, 200_000_000
VISUAL_WORDS = Path(__file__).with_name("visual_words.npy")
Histograms = dict[str, np.ndarray]


def read_image(path: Path) -> Image.Image:
    """The image in RGB, as a viewer would show it: upright, and on white where transparent."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            file.draft(None, (512, 512))
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            white = Image.new("RGBA", image.size, "white")
            return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    except Image.DecompressionBombError:
        raise InputError(f"it has more than {MAX_PIXELS:,} pixels: scale it down") from None
    except UnidentifiedImageError:
        raise InputError("it is not an image that can be read: save it as JPEG or PNG") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"it is damaged ({error})") from None


def require(descriptor: str) -> None:
    """Raise `DataUnavailable` if this descriptor needs an extra that is not installed."""
    if descriptor == "encoder" and not (find_spec("torch") and find_spec("transformers")):
        raise DataUnavailable(
            'The encoder is an extra. In the project\'s folder, run: pip install ".[encoder]" '
            "(for the book: make encoder)"
        )


@cache
def _describer(descriptor: str) -> Callable[[Image.Image], Histograms]:
    if descriptor == "classic":
        from locative.concepts import descriptors

        return partial(descriptors.describe, vocabulary=np.load(VISUAL_WORDS))
    import torch
    import transformers

    from locative.concepts import encoder

    transformers.logging.disable_progress_bar()
    # Half precision is over twice as fast where the processor has it, and far slower elsewhere.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    try:
        model = transformers.AutoModel.from_pretrained(
            ENCODER,
            dtype=dtype,
            attn_implementation="eager",
            local_files_only=bool(os.environ.get("LOCATIVE_OFFLINE")),
        )
    except OSError as error:
        raise DataUnavailable(
            f"{ENCODER} could not be had from Hugging Face. Connect to the internet once, or "
            "use the classic descriptors."
        ) from error
    return partial(encoder.describe, model=model.eval())


def _describe(path: Path, descriptor: str) -> Histograms | str:
    try:
        return _describer(descriptor)(read_image(path))
    except InputError as error:
        return str(error)


def _cache_file(descriptor: str) -> Path:
    """Named by the code that computes the descriptor, so that an edit starts a new cache."""
    folder = Path(__file__).parents[1] / "concepts"
    modules = ["descriptors.py", *(["encoder.py"] if descriptor == "encoder" else [])]
    code = "".join(ast.dump(ast.parse((folder / name).read_bytes())) for name in modules)
    weights = ENCODER.encode() if descriptor == "encoder" else VISUAL_WORDS.read_bytes()
    digest = hashlib.sha256(code.encode() + weights).hexdigest()[:12]
    return cache_dir() / "descriptors" / f"{descriptor}-{digest}.sqlite"


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=60)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(
                "CREATE TABLE IF NOT EXISTS t (image, name, bins, PRIMARY KEY (image, name))"
            )
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(f"The cache {file} cannot be used ({error}). Delete it.") from error


def describe_images(
    paths: Sequence[Path], descriptor: str = "classic"
) -> tuple[Histograms, dict[int, str]]:
    """Describe each image, or take its description from the cache.

    Returns a matrix for each kind of histogram, with a row for each readable image in order, and
    the reason why each of the others could not be read, by its position in `paths`.
    """
    require(descriptor)
    keys, problems = {}, {}
    for position, path in enumerate(paths):
        if not path.is_file():
            problems[position] = "there is no such file"
        elif path.stat().st_size > MAX_BYTES:
            problems[position] = f"it is larger than {MAX_BYTES // 10**6} MB: scale it down"
        else:
            try:
                keys[position] = hashlib.sha256(path.read_bytes()).hexdigest()
            except OSError as error:
                problems[position] = f"it cannot be opened ({error.strerror})"

    with _opened(_cache_file(descriptor)) as db:
        known = {key for (key,) in db.execute("SELECT DISTINCT image FROM t")}
        new = [position for position, key in keys.items() if key not in known]
        # PyTorch uses every core itself, and a few images are not worth starting processes for.
        jobs = -1 if descriptor == "classic" and len(new) > 300 else 1
        results = Parallel(jobs, return_as="generator")(
            delayed(_describe)(paths[position], descriptor) for position in new
        )
        for position, result in zip(new, track(results, "Describing", len(new)), strict=True):
            if isinstance(result, str):
                problems[position] = result
                continue
            with db:
                rows = [(keys[position], n, h.astype("<f4").tobytes()) for n, h in result.items()]
                db.executemany("INSERT OR IGNORE INTO t VALUES (?, ?, ?)", rows)

        found: dict[str, list[np.ndarray]] = {}
        for key in (key for position, key in keys.items() if position not in problems):
            for name, bins in db.execute("SELECT name, bins FROM t WHERE image = ?", (key,)):
                found.setdefault(name, []).append(np.frombuffer(bins, "<f4"))
    return {name: np.array(found[name]) for name in sorted(found)}, dict(sorted(problems.items()))
