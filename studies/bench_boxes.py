"""Exports of many images, and programs that only parse them, for `bench_predict`."""

from pathlib import Path

_START = "import json, pathlib, sys, pandas, xml.etree.ElementTree as xml\n"
_FILES = "pathlib.Path(sys.argv[1]).iterdir()"
#: For each format: what is read, `predict`'s options, and the program that parses it.
EXPORTS = {
    "COCO": ("coco.json", [], f"{_START}json.load(open(sys.argv[1]))"),
    "VOC": ("voc", [], f"{_START}for file in {_FILES}: xml.parse(file)"),
    "YOLO": (
        "yolo",
        ["--names", "coco", "--image-size", "640x480"],
        f"{_START}for file in {_FILES}: list(map(float, file.read_text().split()))",
    ),
}


def write_exports(folder: Path, n_images: int = 10_000, n_objects: int = 4) -> None:
    """Write the same random boxes of COCO's classes in each format."""
    import numpy as np
    from globox import Annotation, AnnotationSet, BoundingBox

    from locative.relations.names import COCO_CLASSES

    rng, ids = np.random.default_rng(0), {name: n for n, name in enumerate(COCO_CLASSES)}
    corners = rng.integers(0, [400, 300], (n_images, n_objects, 2))
    boxes = np.dstack([corners, corners + rng.integers(10, [240, 180], corners.shape)]).tolist()
    images = AnnotationSet()
    for image, names in enumerate(rng.choice(COCO_CLASSES, corners.shape[:2]).tolist()):
        found = zip(names, boxes[image], strict=True)
        objects = [BoundingBox.create(label=name, coords=box) for name, box in found]
        images.add(Annotation(f"{image:012}.jpg", (640, 480), objects))
    images.save_coco(folder / "coco.json", auto_ids=True)
    images.save_pascal_voc(folder / "voc")
    images.save_yolo_v5(folder / "yolo", label_to_id=ids)
