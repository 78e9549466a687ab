"""Write the ready model for the book's explorer: `python -m studies.explorer OUT_DIR`."""

import argparse
import base64
import json
from pathlib import Path

import numpy as np

from locative.datasets.ready import ready_model
from locative.io.files import atomic_path
from locative.relations.encoding import REACH, bounded
from locative.relations.names import COCO_CLASSES, class_key

#: The model keeps only class keys, which have no spaces.
SPELLINGS = {class_key(name): name for name in (*COCO_CLASSES, "trash can", "tv monitor")}


def _packed(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()


def write_model(folder: Path) -> None:
    """Write `explorer-model.js`: a script, because a page opened from disk cannot fetch."""
    model = ready_model()
    encoder = model.predictor_.scorer.encoder
    rows = (encoder.class_rows(encoder.names) - encoder.centre[: encoder.width]) / encoder.scale[0]
    exported = {
        "labels": model.labels_,
        "prior": model.predictor_.prior.tolist(),
        "points": model.points_,
        "names": [SPELLINGS.get(key, key) for key in encoder.names],
        "seen": len(encoder.codes),
        "classRows": _packed(bounded(rows), "<f4"),
        "centre": encoder.centre[2 * encoder.width :].tolist(),
        "scale": encoder.scale[2 * encoder.width :].tolist(),
        "reach": REACH,
        "networks": [
            [[_packed(array, "<f2") for array in layer] for layer in layers]
            for layers in model.predictor_.scorer.networks
        ],
    }
    with atomic_path(folder / "explorer-model.js") as scratch:
        scratch.write_text(f"window.LOCATIVE_MODEL = {json.dumps(exported)};\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="OUT_DIR")
    write_model(parser.parse_args().folder)
