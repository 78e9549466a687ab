"""Saved preposition models, and the ready one that ships with the package."""

from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from locative.datasets.vectors import READY_MODEL
from locative.errors import InputError
from locative.io.archive import load_model, save_model
from locative.relations.encoding import PairEncoder
from locative.relations.network import NetworkLabeller
from locative.relations.predictor import RelationModel

VERSION = 1
#: COCO's 80 classes, in the order that YOLO numbers them.
COCO_CLASSES = (
    "person|bicycle|car|motorcycle|airplane|bus|train|truck|boat|traffic light|fire hydrant|"
    "stop sign|parking meter|bench|bird|cat|dog|horse|sheep|cow|elephant|bear|zebra|giraffe|"
    "backpack|umbrella|handbag|tie|suitcase|frisbee|skis|snowboard|sports ball|kite|baseball bat|"
    "baseball glove|skateboard|surfboard|tennis racket|bottle|wine glass|cup|fork|knife|spoon|bowl|"
    "banana|apple|sandwich|orange|broccoli|carrot|hot dog|pizza|donut|cake|chair|couch|"
    "potted plant|bed|dining table|toilet|tv|laptop|mouse|remote|keyboard|cell phone|microwave|"
    "oven|toaster|sink|refrigerator|book|clock|vase|scissors|teddy bear|hair drier|toothbrush"
).split("|")
ENCODER_ARRAYS = ("vectors", "codes", "centre", "scale")
MODEL_ARRAYS = ("prior", "centres", "counts", "class_pairs", "class_pair_counts")


def save_relation_model(model: RelationModel, path: str | Path) -> None:
    """Write a fitted model to one file, whole or not at all. The file holds no code."""
    encoder = model.encoder_
    meta = {
        "kind": model.kind,
        "labels": model.labels_,
        "names": encoder.names,
        "depth": encoder.depth,
        "points": model.points_,
    }
    arrays = {name: getattr(encoder, name) for name in ENCODER_ARRAYS}
    arrays |= {name: getattr(model, f"{name}_") for name in MODEL_ARRAYS}
    if model.kind == "best":
        for depth, layers in enumerate(zip(*model.network_.networks_, strict=True)):
            arrays[f"weights{depth}"] = np.array([weights for weights, _ in layers], np.float16)
            arrays[f"biases{depth}"] = np.array([bias for _, bias in layers], np.float16)
    save_model(path, "relations", VERSION, meta, arrays)


def load_relation_model(path: str | Path) -> RelationModel:
    """Read a model that `save_relation_model` or `locative fit` wrote."""
    meta, arrays = load_model(path, "relations", VERSION)
    try:
        return _restore(meta, arrays)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Copy it again, or train it again.") from error


def _restore(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> RelationModel:
    model = RelationModel(meta["kind"])
    model.labels_, model.points_ = meta["labels"], meta["points"]
    parts = (arrays[name] for name in ENCODER_ARRAYS)
    model.encoder_ = PairEncoder(model.kind == "best", meta["depth"], meta["names"], *parts)
    model.vectors = dict(zip(meta["names"], arrays["vectors"], strict=True))
    for name in MODEL_ARRAYS:
        setattr(model, f"{name}_", arrays[name])
    if model.kind == "best":
        stacks = [
            zip(*(arrays[f"{p}{d}"].astype(np.float32) for p in ("weights", "biases")), strict=True)
            for d in takewhile(lambda d: f"weights{d}" in arrays, count())
        ]
        network = model.network_ = NetworkLabeller()
        network.networks_ = [list(layers) for layers in zip(*stacks, strict=True)]
        network.prior_, network.n_features_in_ = model.prior_, arrays["weights0"].shape[1]
    return model


def ready_model() -> RelationModel:
    """The model trained on VRD's training images, which knows VRD, COCO and VOC class names."""
    return load_relation_model(READY_MODEL)
