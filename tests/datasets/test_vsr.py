import json
import zipfile

import pytest

from locative.datasets import registry, vsr
from locative.errors import InputError

COCO = {
    "images": [{"id": 1, "file_name": "1.jpg", "width": 100, "height": 80}],
    "categories": [{"id": i, "name": name} for i, name in enumerate(["dog", "hot dog", "bed"])],
    "annotations": [
        {"image_id": 1, "category_id": 0, "bbox": [1, 2, 10, 20], "iscrowd": 0},
        {"image_id": 1, "category_id": 1, "bbox": [30, 40, 5, 5], "iscrowd": 0},
        {"image_id": 1, "category_id": 0, "bbox": [0, 0, 99, 79], "iscrowd": 1},
    ],
}


@pytest.fixture
def statements(tmp_path, monkeypatch):
    """Stands in for every one of VSR's files, beside a small zip laid out as COCO's own."""
    with zipfile.ZipFile(tmp_path / "coco.zip", "w") as archive:
        archive.writestr("annotations/instances_val2017.json", json.dumps(COCO))
        empty = {key: [] for key in COCO}
        archive.writestr("annotations/instances_train2017.json", json.dumps(empty))
    monkeypatch.setattr(registry, "local", lambda _: tmp_path / "coco.zip")
    monkeypatch.setattr(registry, "fetch", lambda _: tmp_path / "rows.jsonl")

    def write(caption, label):
        row = {"image": "1.jpg", "caption": caption, "relation": "at the side of", "label": label}
        (tmp_path / "rows.jsonl").write_text(json.dumps(row))

    vsr.coco_objects.cache_clear()
    yield write
    vsr.coco_objects.cache_clear()


def test_a_false_statement_gets_its_two_boxes(statements):
    statements("The hot dog is at the side of the dog.", 0)
    rows = vsr.read_vsr()
    assert rows["split"].tolist() == ["train", "validation", "test"]
    assert rows.iloc[0, :13].tolist() == [
        "1.jpg",
        100,
        80,
        "hot dog",
        30,
        40,
        35,
        45,
        "dog",
        1,
        2,
        11,
        22,
    ]
    assert (rows["prepositions"][0], rows["false_prepositions"][0]) == ((), ("at the side of",))


def test_a_statement_with_no_box_is_not_dropped(statements):
    statements("The dog is at the side of the bed.", 1)
    with pytest.raises(InputError, match="lacks a box that VSR names in 1.jpg"):
        vsr.read_vsr()
