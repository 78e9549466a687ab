"""Write the ready model for the book's explorer: `python -m studies.explorer OUT_DIR`."""

import argparse
import base64
import json
from pathlib import Path

import numpy as np

from locative.captions.english import noun
from locative.captions.sentences import IDIOMS
from locative.datasets.ready import ready_predictor
from locative.io.files import atomic_path
from locative.networks.encoding import REACH, bounded
from locative.networks.inference import Layers
from locative.networks.meanings import Lexicon
from locative.networks.truth import LIKELY, TruthScorer
from locative.relations.names import COCO_CLASSES, class_key

#: The model keeps only class keys, which have no spaces.
SPELLINGS = {class_key(name): name for name in (*COCO_CLASSES, "trash can", "tv monitor")}


def _packed(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()


def _networks(networks: list[Layers]) -> list[list[list[str]]]:
    return [[[_packed(a, "<f2") for a in layer] for layer in layers] for layers in networks]


def _words(lexicon: Lexicon, labels: list[str]) -> dict[str, object]:
    """What binds one word to another, with each word as its position among the labels."""
    at = {word: position for position, word in enumerate(labels)}
    return {
        "labels": labels,
        "spoken": [IDIOMS.get(word, word) for word in labels],
        "plain": [at[lexicon.meanings[lexicon.meaning(word)][0]] for word in labels],
        "synonyms": [at[lexicon.synonyms.get(word, word)] for word in labels],
        "converses": [at.get(lexicon.converse(word) or "") for word in labels],
        "sides": [at[word] for word in lexicon.sides],
        "oneWay": [at[word] for word in lexicon.one_way],
        "ruledOut": [[at[w] for w in (word, *by)] for word, by in lexicon.ruled_out.items()],
    }


def write_model(folder: Path) -> None:
    """Write `explorer-model.js`: a script, because a page opened from disk cannot fetch."""
    model = ready_predictor()
    assert isinstance(model.scorer, TruthScorer) and model.scorer.truth.lexicon
    encoder, truth = model.scorer.encoder, model.scorer.truth
    rows = (encoder.class_rows(encoder.names) - encoder.centre[: encoder.width]) / encoder.scale[0]
    names = [SPELLINGS.get(key, key) for key in encoder.names]
    exported = _words(model.scorer.truth.lexicon, model.labels) | {
        "prior": model.prior.tolist(),
        "points": model.points,
        "likely": LIKELY,
        "labelRate": truth.label_rate.tolist(),
        "limits": np.where(np.isfinite(truth.limits), truth.limits, None).tolist(),
        "names": names,
        "plurals": [name for name in names if noun(name).plural],
        "seen": len(encoder.codes),
        "classRows": _packed(bounded(rows), "<f4"),
        "centre": encoder.centre[2 * encoder.width :].tolist(),
        "scale": encoder.scale[2 * encoder.width :].tolist(),
        "reach": REACH,
        "speakers": _networks(model.scorer.networks),
        "judges": _networks(truth.networks),
    }
    with atomic_path(folder / "explorer-model.js") as scratch:
        scratch.write_text(f"window.LOCATIVE_MODEL = {json.dumps(exported)};\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="OUT_DIR")
    write_model(parser.parse_args().folder)
