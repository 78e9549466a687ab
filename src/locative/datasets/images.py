"""Reading photographs, and describing them through a cache that is keyed by their content."""

import ast
import hashlib
import os
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np
from joblib.memory import MemorizedFunc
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


def _describe(path: Path, descriptor: str, content: str) -> Histograms:
    """The cache knows the image by `content`, a digest of its file, and never by `path`."""
    found = _describer(descriptor)(read_image(path))
    return {name: found[name].astype(np.float32) for name in sorted(found)}


def _cached(descriptor: str) -> MemorizedFunc:
    """`_describe`, through a cache that any change to the code or the weights starts afresh."""
    package = Path(__file__).parents[1]
    modules = ["datasets/images.py", "concepts/descriptors.py", "concepts/encoder.py"]
    code = [ast.dump(ast.parse((package / name).read_bytes())) for name in modules]
    weights = ENCODER if descriptor == "encoder" else VISUAL_WORDS.read_bytes()
    folder = cache_dir() / "descriptors" / f"{descriptor}-{joblib.hash((code, weights))[:12]}"
    return joblib.Memory(folder, verbose=0).cache(_describe, ignore=["path"])


def _content(path: Path) -> str:
    if not path.is_file():
        raise InputError("there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB: scale it down")
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror})") from None


def _attempt(describe: MemorizedFunc, path: Path, descriptor: str) -> Histograms | str:
    try:
        return describe(path, descriptor, _content(path))
    except InputError as error:
        return str(error)


def describe_images(
    paths: Sequence[Path], descriptor: str = "classic"
) -> tuple[Histograms, dict[int, str]]:
    """Describe each image, or take its description from the cache.

    Returns a matrix for each kind of histogram, with a row for each readable image in order, and
    the reason why each of the others could not be read, by its position in `paths`.
    """
    require(descriptor)
    describe = _cached(descriptor)
    # PyTorch uses every core itself, and a few images are not worth starting processes for.
    jobs = -1 if descriptor == "classic" and len(paths) > 300 else 1
    calls = (joblib.delayed(_attempt)(describe, path, descriptor) for path in paths)
    results = list(
        track(joblib.Parallel(jobs, return_as="generator")(calls), "Describing", len(paths))
    )
    problems = {i: result for i, result in enumerate(results) if isinstance(result, str)}
    found = [result for result in results if not isinstance(result, str)]
    return {
        name: np.array([one[name] for one in found]) for name in (found[0] if found else ())
    }, problems
