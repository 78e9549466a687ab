"""The real detector, on scikit-image's photographs."""

import json
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from skimage import data

import locative

pytestmark = pytest.mark.photos


@pytest.fixture
def run(tmp_path, monkeypatch, command_line):
    monkeypatch.chdir(tmp_path)
    Path("photos/more").mkdir(parents=True)
    Image.fromarray(data.coffee()).save("photos/coffee.png")
    Image.fromarray(data.camera()).save("photos/more/camera.png")
    Image.new("RGB", (200, 200), "grey").save("photos/wall.png")
    Path("photos/broken.jpg").write_bytes(b"not a photograph")
    return command_line


@pytest.mark.filterwarnings("always:Passed over")
def test_a_folder_is_described_as_its_saved_boxes_are(run):
    result = run("describe photos --draw drawn")
    coffee, camera, wall = sorted(result.out.splitlines())
    assert coffee.startswith("coffee.png: A cup") and "on the dining table." in coffee
    assert camera == "more/camera.png: Only one object was found: a person."
    assert wall == "wall.png: No objects were found."
    assert "broken.jpg" in result.err and len(list(Path("drawn").iterdir())) == 3

    run("detect photos -o boxes.json")
    assert len(json.loads(Path("boxes.json").read_text())["images"]) == 3
    assert run("describe boxes.json").out == result.out
    assert "No photograph could be read" in run("describe photos/broken.jpg", 1).err


def test_boxes_are_those_of_the_upright_photograph(tmp_path):
    turned, exif = Image.fromarray(data.coffee()).rotate(90, expand=True), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    turned.save(tmp_path / "coffee.png", exif=exif)
    found = locative.detect(tmp_path / "coffee.png").set_index("name")
    assert sorted(found.index) == ["cup", "dining table", "spoon"]
    # The network as `transformers` builds it, before it is rearranged for speed, gives these.
    assert found["confidence"].tolist() == pytest.approx([0.9975, 0.9925, 0.9796], abs=1e-3)
    cup = found.loc["cup", ["image_width", "xmin", "ymin", "xmax", "ymax"]]
    assert cup.tolist() == pytest.approx([600, 170, 17, 410, 290], abs=12)
