"""Saved preposition models. Reading a network needs no scikit-learn."""

from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from locative.errors import InputError
from locative.io.archive import load_model, save_model
from locative.relations.baselines import ClassPairs
from locative.relations.encoding import PairEncoder
from locative.relations.inference import Layers, NetworkScorer
from locative.relations.predictor import Predictor, Scorer

if TYPE_CHECKING:
    from locative.relations.model import RelationModel

KIND, VERSION = "relations", 2
ENCODER_ARRAYS = ("vectors", "codes", "centre", "scale")
Meta, Arrays = dict[str, Any], dict[str, np.ndarray]


def save_relation_model(model: "RelationModel", path: str | Path) -> None:
    """Write a fitted model to one file, whole or not at all. The file holds no code."""
    predictor = model.predictor_
    if isinstance(predictor.scorer, NetworkScorer):
        meta, arrays = _pack_network(predictor.scorer)
    else:
        from locative.io.pipelines import pack_pipeline

        meta, arrays = pack_pipeline(predictor.scorer)
    counted = predictor.class_pairs
    meta |= {"labels": predictor.labels, "points": predictor.points}
    meta |= {"parameters": predictor.parameters, "counted": counted.names}
    arrays |= {"prior": predictor.prior}
    arrays |= {"class_pairs": counted.classes, "class_pair_counts": counted.counts}
    save_model(path, KIND, VERSION, meta, arrays)


def load_relation_model(path: str | Path) -> "RelationModel":
    """Read a model that `save_relation_model` or `locative fit` wrote."""
    from locative.relations.model import RelationModel

    return RelationModel.wrap(read_predictor(path))


def read_predictor(path: str | Path) -> Predictor:
    """Read a saved model, without the scikit-learn estimator round it."""
    meta, arrays = load_model(path, KIND, VERSION)
    try:
        if "parameters" not in meta:
            _migrate_version_1(meta, arrays)
        return _restore(meta, arrays)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Copy it again, or train it again.") from error


def _migrate_version_1(meta: Meta, arrays: Arrays) -> None:
    """Version 1 numbered each pair of classes, and kept no parameters but those that show."""
    meta["counted"] = meta["names"]
    arrays["class_pairs"] = np.column_stack(divmod(arrays["class_pairs"], len(meta["names"]) + 1))
    meta["parameters"] = {"kind": meta["kind"], "random_state": None}
    if meta["kind"] == "best":
        networks = _networks(arrays)
        hidden = [len(bias) for _, bias in networks[0][:-1]]
        meta["parameters"]["network"] = {"n_networks": len(networks), "hidden": hidden}


def _restore(meta: Meta, arrays: Arrays) -> Predictor:
    scorer: Scorer
    if meta["kind"] == "best":
        encoder = PairEncoder(meta["depth"], meta["names"], *(arrays[n] for n in ENCODER_ARRAYS))
        parts = (arrays[name] for name in ("prior", "centres", "counts"))
        scorer = NetworkScorer(encoder, _networks(arrays), *parts)
    else:
        from locative.io.pipelines import unpack_pipeline

        scorer = unpack_pipeline(meta, arrays)
    parameters = meta["parameters"]
    if "hidden" in (network := parameters.get("network") or {}):
        network["hidden"] = tuple(network["hidden"])
    counted = ClassPairs(meta["counted"], arrays["class_pairs"], arrays["class_pair_counts"])
    return Predictor(meta["labels"], scorer, arrays["prior"], meta["points"], counted, parameters)


def _pack_network(scorer: NetworkScorer) -> tuple[Meta, Arrays]:
    meta = {"kind": "best", "names": scorer.encoder.names, "depth": scorer.encoder.depth}
    arrays = {name: getattr(scorer.encoder, name) for name in ENCODER_ARRAYS}
    arrays |= {"centres": scorer.centres, "counts": scorer.counts}
    for depth, layers in enumerate(zip(*scorer.networks, strict=True)):
        arrays[f"weights{depth}"] = np.array([weights for weights, _ in layers], np.float16)
        arrays[f"biases{depth}"] = np.array([bias for _, bias in layers], np.float16)
    return meta, arrays


def _networks(arrays: Arrays) -> list[Layers]:
    stacks = [
        zip(*(arrays[f"{p}{d}"].astype(np.float32) for p in ("weights", "biases")), strict=True)
        for d in takewhile(lambda d: f"weights{d}" in arrays, count())
    ]
    return [list(layers) for layers in zip(*stacks, strict=True)]
