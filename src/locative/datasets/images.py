"""Describing photographs, through a cache that is keyed by their content."""

import ast
import hashlib
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from textwrap import dedent

import joblib
import numpy as np
from joblib.memory import MemorizedFunc
from PIL import Image

from locative.concepts import descriptors
from locative.datasets import pretrained
from locative.datasets.pretrained import Pretrained
from locative.errors import InputError, UnreadableImage
from locative.io.files import cache_dir
from locative.io.guard import note_read
from locative.io.photographs.opening import open_image
from locative.progress import track

SIGLIP = Pretrained(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    ("config.json", "model.safetensors", "tokenizer.json"),
)
DINOV2 = Pretrained("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
ENCODERS = {"encoder": SIGLIP, "dinov2": DINOV2}
DESCRIPTORS = ("classic", *ENCODERS)
MAX_BYTES = 200_000_000
VISUAL_WORDS = Path(__file__).with_name("visual_words.npy")
Arrays = dict[str, np.ndarray]


def require(descriptor: str) -> None:
    """Refuse a descriptor that is unknown, or that needs an extra which is not installed."""
    if descriptor not in DESCRIPTORS:
        raise InputError(f"The descriptor must be one of {', '.join(DESCRIPTORS)}.")
    if descriptor in ENCODERS:
        pretrained.require("concepts")


def weights_of(descriptor: str) -> str:
    """What fixes a descriptor's numbers: its weights, their revision, and their precision."""
    if model := ENCODERS.get(descriptor):
        return f"{model.name}@{model.revision} float32"
    return f"visual words@{hashlib.sha256(VISUAL_WORDS.read_bytes()).hexdigest()}"


def describe_images(
    paths: Sequence[Path], descriptor: str = "classic"
) -> tuple[Arrays, dict[int, str]]:
    """Describe each image by histograms, for a `ConceptAnnotator`.

    Returns a matrix for each kind of histogram, with a row for each readable image in order, and
    the reason why each of the others could not be read, by its position in `paths`.
    """
    problems: dict[int, str] = {}
    found = [
        {"whole": descriptors.signed_bins(one["whole"])} if descriptor == "encoder" else one
        for one in _readable(paths, descriptor, problems)
    ]
    kinds = sorted(found[0]) if found else []
    return {kind: np.array([one[kind] for one in found], np.float32) for kind in kinds}, problems


def encode_names(names: Sequence[str]) -> np.ndarray:
    """The encoder's vector for each concept's name, a row a name."""
    require("encoder")
    from locative.concepts import encoder

    tokenizer = SIGLIP.load("PreTrainedTokenizerFast", pad_token="</s>")
    model = encoder.quickened(SIGLIP.model("SiglipTextModel"))
    return encoder.siglip_names([name.replace("_", " ") for name in names], tokenizer, model)


def encode_images(paths: Sequence[Path], names: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
    """Describe each image for a `ConceptTagger`. `names` is from `encode_names`.

    A readable image's row holds the encoder's vector for it, and then how well its best region
    matches each name. The others' problems are returned as by `describe_images`.
    """
    problems: dict[int, str] = {}
    rows = [
        np.hstack([one["whole"], (one["regions"].astype(np.float32) @ names.T).max(axis=0)])
        for one in _readable(paths, "encoder", problems)
    ]
    return np.array(rows, np.float32).reshape(len(rows), sum(names.shape)), problems


def _readable(paths: Sequence[Path], descriptor: str, problems: dict[int, str]) -> Iterator[Arrays]:
    """Yield each readable image's description, and put the others' reasons in `problems`."""
    require(descriptor)
    describe = _cached(descriptor)
    for path in paths:
        note_read(path)
    # PyTorch uses every core itself, and a few images are not worth starting processes for.
    jobs = -1 if descriptor == "classic" and len(paths) > 300 else 1
    calls = (joblib.delayed(_attempt)(describe, Path(path), descriptor) for path in paths)
    results = joblib.Parallel(jobs, return_as="generator")(calls)
    for position, result in enumerate(track(results, "Describing", len(paths))):
        if isinstance(result, str):
            problems[position] = result
        else:
            yield result


def _attempt(describe: MemorizedFunc, path: Path, descriptor: str) -> Arrays | str:
    try:
        if not path.is_file():
            return "there is no such file"
        if path.stat().st_size > MAX_BYTES:
            return f"it is larger than {MAX_BYTES // 10**6} MB: scale it down"
        content = hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        return f"it cannot be opened ({error.strerror})"
    try:
        return describe(path, descriptor, content)
    except UnreadableImage as error:
        return error.reason


def _cached(descriptor: str) -> MemorizedFunc:
    """`_describe`, through a cache that any change to the code or the weights starts afresh."""
    module = Path(descriptors.__file__)
    files = [module, module.with_name("encoder.py")] if descriptor in ENCODERS else [module]
    code = [file.read_text("utf-8") for file in files]
    code += [inspect.getsource(open_image), inspect.getsource(_describer)]
    key = hashlib.sha256(weights_of(descriptor).encode())
    for source in code:
        key.update(ast.dump(ast.parse(dedent(source))).encode())
    folder = cache_dir() / "descriptors" / f"{descriptor}-{key.hexdigest()[:12]}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    memory = joblib.Memory(folder if os.access(folder, os.W_OK) else None, verbose=0)
    return memory.cache(_describe, ignore=["path"])


def _describe(path: Path, descriptor: str, content: str) -> Arrays:
    """The cache knows the image by `content`, a digest of its file, and never by `path`."""
    image = open_image(path, draft=512)
    return _describer(descriptor)(image)


@cache
def _describer(descriptor: str) -> Callable[[Image.Image], Arrays]:
    if descriptor == "classic":
        return partial(descriptors.describe, vocabulary=np.load(VISUAL_WORDS))
    from locative.concepts import encoder

    if descriptor == "dinov2":
        return partial(encoder.dinov2_image, model=DINOV2.model())
    return partial(encoder.siglip_image, model=encoder.quickened(SIGLIP.model("SiglipVisionModel")))
