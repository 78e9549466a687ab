"""Every line and file that a run is given is used, or is named with the reason."""

import json
import random
import re
import warnings

import pytest
from PIL import Image

from locative.io.annotations.objects import read_objects

NAMES = ["cup", "dog", "DontCare"]
SIZE = {"width": 200, "height": 100}


def yolo(image, marks):
    lines = (f"{c} {(x + w / 2) / 200} 0.5 {w / 200} 0.4" for c, x, w in marks)
    return f"{image}.txt", "\n".join(lines)


def kitti(image, marks):
    lines = (f"{NAMES[c]} 0 0 0 {x} 30 {x + w} 70 1 1 1 0 0 9 0" for c, x, w in marks)
    return f"{image}.txt", "\n".join(lines)


def voc(image, marks):
    box = "<bndbox><xmin>{}</xmin><ymin>30</ymin><xmax>{}</xmax><ymax>70</ymax></bndbox>"
    nodes = (f"<object><name>{NAMES[c]}</name>{box.format(x, x + w)}</object>" for c, x, w in marks)
    return f"{image}.xml", f"<annotation>{''.join(nodes)}</annotation>"


def cvat(image, marks):
    box = '<box label="{}" xtl="{}" ytl="30" xbr="{}" ybr="70"/>'
    nodes = "".join(box.format(NAMES[c], x, x + w) for c, x, w in marks)
    return f"{image}.xml", f'<annotations><image name="{image}.png">{nodes}</image></annotations>'


def coco(image, marks):
    content = {
        "images": [{"id": 0, "file_name": f"{image}.png"} | SIZE],
        "categories": [{"id": c, "name": name} for c, name in enumerate(NAMES)],
        "annotations": [
            {"image_id": 0, "category_id": c, "bbox": [x, 30, w, 40]} for c, x, w in marks
        ],
    }
    return f"{image}.json", json.dumps(content)


def label_studio(image, marks):
    values = (
        {"x": x / 2, "y": 30, "width": w / 2, "height": 40, "rectanglelabels": [NAMES[c]]}
        for c, x, w in marks
    )
    version = {"result": [{"value": value} for value in values]}
    return f"{image}.json", json.dumps(
        [{"data": {"image": f"{image}.png"}, "annotations": [version]}]
    )


def create_ml(image, marks):
    nodes = [
        {"label": NAMES[c], "coordinates": {"x": x + w / 2, "y": 50, "width": w, "height": 40}}
        for c, x, w in marks
    ]
    return f"{image}.json", json.dumps([{"image": f"{image}.png", "annotations": nodes}])


def labelme(image, marks):
    shapes = [{"label": NAMES[c], "points": [[x, 30], [x + w, 70], [x, 70]]} for c, x, w in marks]
    for shape, (_, _, w) in zip(shapes, marks, strict=True):
        shape["points"][0][0] -= 500 * (w < 0)  # an outline cannot be reversed
    return f"{image}.json", json.dumps({"shapes": shapes})


def table(image, marks):
    rows = (f"{image}.png,{NAMES[c]},{x},30,{x + w},70" for c, x, w in marks)
    return f"{image}.csv", "\n".join(["image,class,xmin,ymin,xmax,ymax", *rows])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "write", [yolo, kitti, voc, cvat, coco, label_studio, create_ml, labelme, table]
)
def test_all_is_used_or_named(tmp_path, write, seed):
    rng, wanted, given = random.Random(seed), set(), 0
    (tmp_path / "classes.txt").write_text("\n".join(NAMES))
    for image in "abc":
        # Some are to be ignored, some are reversed, and some are repeated.
        marks = [(0, 10, 20)] + [
            (rng.randrange(3), rng.choice([50, 90]), rng.choice([20, 20, -20])) for _ in range(6)
        ]
        name, text = write(image, marks)
        (tmp_path / name).write_text(text)
        Image.new("L", (200, 100)).save(tmp_path / f"{image}.png")
        wanted |= {(f"{image}.png", NAMES[c], x, x + w) for c, x, w in marks if c < 2 and w > 0}
        given += len(marks)
    cut, text = write("cut", [(0, 10, 20)])
    strays = {
        cut: text[:3] if write is not table else text.replace("class", "what"),
        "other.json": '{"what": 1}',
        "notes.pdf": "%PDF",
        "story.txt": "A cup on a table.",
        "late.png": "",
    }
    strays = dict(rng.sample(sorted(strays.items()), 3))
    for name, text in strays.items():
        (tmp_path / name).write_text(text)

    with warnings.catch_warnings(record=True, action="always") as caught:
        objects = read_objects(tmp_path, skip_invalid=True)
    said = "\n".join(str(warning.message) for warning in caught)
    assert set(objects[["image", "name", "xmin", "xmax"]].itertuples(False, None)) == wanted
    counted = re.findall(r"^(?:Left out|Skipped|Counted) (\d+)", said, re.M)
    assert len(objects) + sum(map(int, counted)) == given
    for name in strays:
        assert re.search(rf"Passed over .*{re.escape(name)}.*[:.] \S", said), name
