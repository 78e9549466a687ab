"""Find the objects in photographs with DETR (Carion et al., 2020). It needs the extra `photos`."""

import os
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from locative.datasets.pretrained import Pretrained, require
from locative.errors import InputError, UnreadableImage
from locative.io.photographs.opening import list_photographs, open_image
from locative.io.tables.cells import printable
from locative.progress import track
from locative.relations.corpus import EDGES

DETR = Pretrained(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    files=("config.json", "model.safetensors", "preprocessor_config.json"),
)
#: The confidence that an image's surest object needs, then its second, its third, and the rest.
CUTS = (0.9, 0.95, 0.97, 0.99)

# The weights bear the names that `timm` gives to a ResNet's layers. With these names they fit the
# same network in `transformers`, so that neither `timm` nor `torchvision` is needed.
LAYER_NAMES = {
    r"model\.conv1\.": "model.embedder.embedder.convolution.",
    r"model\.bn1\.": "model.embedder.embedder.normalization.",
    r"downsample\.0\.": "shortcut.convolution.",
    r"downsample\.1\.": "shortcut.normalization.",
    **{rf"\.conv{n + 1}\.": f".layer.{n}.convolution." for n in range(3)},
    **{rf"\.bn{n + 1}\.": f".layer.{n}.normalization." for n in range(3)},
    **{rf"\.layer{n + 1}\.": f".encoder.stages.{n}.layers." for n in range(4)},
}


def detect(
    photographs: str | Path | Iterable[str | Path], *, min_confidence: float | None = None
) -> pd.DataFrame:
    """Find COCO's 80 classes in photographs, or folders of them: a row an object, surest first.

    The table is as `read_objects` gives it, and an image with no object has one row with no
    `name`. With no `min_confidence`, the objects are those that are `believable`. An unreadable
    image is named in a warning. The model is downloaded once.
    """
    paths = [photographs] if isinstance(photographs, str | Path) else photographs
    return pd.concat(detections(list(map(Path, paths)), min_confidence), ignore_index=True)


def detections(paths: list[Path], min_confidence: float | None) -> Iterator[pd.DataFrame]:
    """`detect`, a photograph at a time. Each is named by its path from their `common_folder`."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"The confidence is {min_confidence:g}, and must be from 0 to 1.")
    if absent := [path for path in paths if not path.exists()]:
        raise InputError(f"There is no file or folder {printable(absent[0])}.")
    files = {os.path.abspath(file): file for path in paths for file in list_photographs(path)}
    require()
    top, opened = common_folder(paths), 0
    for place, file in track(files.items(), "Detecting"):
        try:
            photograph = open_image(file)
        except UnreadableImage as error:
            warnings.warn(f"Passed over {printable(file)}: {error.reason}.", stacklevel=3)
            continue
        objects, opened = find_objects(photograph), opened + 1
        sure = objects["confidence"]
        objects = objects[believable(sure) if min_confidence is None else sure >= min_confidence]
        objects.insert(5, "id", pd.array(objects.index + 1, "Int64"))
        width, height = map(float, photograph.size)
        name = printable(Path(place).relative_to(top).as_posix())
        image = pd.DataFrame({"image": [name], "image_width": width, "image_height": height})
        yield image.join(objects.set_axis([0] * len(objects))).reset_index(drop=True)
    if not opened:
        raise InputError("No photograph could be read.")


def common_folder(paths: list[Path]) -> Path:
    """The nearest folder that is, or holds, each of these folders and files."""
    folders = [os.path.abspath(path if path.is_dir() else path.parent) for path in paths]
    return Path(os.path.commonpath(folders))


def believable(confidences: pd.Series) -> pd.Series:
    """Mark the objects of one image that pass `CUTS`.

    DETR is too sure of itself: about half of what it gives from 0.9 to 0.98 matches no true box.
    One high cut would leave simple scenes empty, so the cut rises with the number of objects.
    """
    places = confidences.rank(ascending=False, method="first").clip(upper=len(CUTS))
    return confidences >= places.map(dict(enumerate(CUTS, start=1)))


def find_objects(photograph: Image.Image) -> pd.DataFrame:
    """All of DETR's guesses, surest first: `name`, a box in pixels, and `confidence`."""
    processor, network = _detector()
    import torch

    with torch.inference_mode():
        output = network(**processor(images=photograph, return_tensors="pt"))
    (found,) = processor.post_process_object_detection(output, 0, [photograph.size[::-1]])
    boxes = found["boxes"].double().numpy().clip(0, photograph.size * 2).round(1)
    objects = pd.DataFrame(boxes, columns=EDGES)
    objects.insert(0, "name", [network.config.id2label[n] for n in found["labels"].tolist()])
    objects["confidence"] = found["scores"].double().numpy().round(4)
    objects = objects[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)]
    return objects.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


@cache
def _detector() -> tuple[Any, Any]:
    """DETR's image processor and network."""
    # oneDNN would keep kernels for every shape of photograph, and memory would grow with them.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    config = DETR.load("DetrConfig")
    from transformers import ResNetConfig

    config.backbone_config = ResNetConfig.from_dict({"out_features": ["stage4"]})
    network = DETR.model("DetrForObjectDetection", config=config, key_mapping=LAYER_NAMES)
    return DETR.load("AutoImageProcessor"), _quickened(network)


def _quickened(network: Any) -> Any:
    """The same network at full precision, arranged for a processor."""
    import torch
    from torch.utils.mkldnn import to_mkldnn

    for layer in list(network.modules()):
        if norm := getattr(layer, "normalization", None):
            convolution, layer.normalization = layer.convolution, torch.nn.Identity()
            moments = norm.running_mean, norm.running_var
            convolution.weight, convolution.bias = torch.nn.utils.fuse_conv_bn_weights(
                convolution.weight, None, *moments, 1e-5, norm.weight, norm.bias
            )
    if torch.backends.mkldnn.is_available():
        for layer in network.model.encoder.layers:
            for part in (layer.self_attn, layer.mlp):
                for name, linear in part.named_children():
                    if isinstance(linear, torch.nn.Linear):
                        setattr(part, name, to_mkldnn(linear))
    return network.to(memory_format=torch.channels_last)
