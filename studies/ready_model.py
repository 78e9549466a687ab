"""Rebuild the model that ships in the package: `python -m studies.ready_model`."""

import pandas as pd

from locative.datasets.ready import READY_MODEL
from locative.datasets.vectors import read_glove
from locative.datasets.vrd import SPATIAL, read_vrd, vrd_classes
from locative.io.models import save_relation_model
from locative.relations.model import RelationModel
from locative.relations.names import COCO_CLASSES, VOC_CLASSES

#: More networks than the default, since this model is trained once for everyone.
NETWORK = {"n_networks": 6}


def other_relations() -> pd.DataFrame:
    """VRD's training pairs with their 48 other predicates, such as "wear" and "ride"."""
    pairs = read_vrd(spatial=False).query("split == 'train'")
    rest = pairs["prepositions"].map(lambda names: tuple(n for n in names if n not in SPATIAL))
    return pairs.assign(prepositions=rest)[rest.map(len) > 0]


def facts(model: RelationModel) -> pd.DataFrame:
    """What the model card says of the ready model's size and settings."""
    networks, encoder = model.predictor_.scorer.networks, model.predictor_.scorer.encoder
    widths = ", ".join(str(len(bias)) for _, bias in networks[0][:-1])
    rows = {
        "File": f"{READY_MODEL.stat().st_size / 1e6:.1f} MB",
        "Networks": f"{len(networks)}, each with hidden layers of {widths} units",
        "Prepositions": f"{len(model.labels_)}",
        "Training labels": f"{model.predictor_.class_pairs.counts.sum():,}",
        "Classes seen in training": f"{len(encoder.codes)}",
        "COCO and VOC names known only by vector": f"{len(encoder.names) - len(encoder.codes)}",
    }
    for name, point in model.points_.items():
        rows[f"The {name} point"] = f"t = {point['threshold']:g}, b = {point['balance']:g}"
    return pd.Series(rows, name="Value").rename_axis("Property").to_frame()


def main() -> None:
    vectors = read_glove([*vrd_classes(), *COCO_CLASSES, *VOC_CLASSES])
    model = RelationModel(vectors=vectors, network=NETWORK)
    model.fit(read_vrd().query("split == 'train'"), others=other_relations())
    save_relation_model(model, READY_MODEL)
    print(f"Wrote {READY_MODEL.name}: {READY_MODEL.stat().st_size / 1e6:.2f} MB.")
    print(f"On held-out training images:\n{pd.DataFrame(model.points_).T.round(3)}")


if __name__ == "__main__":
    main()
