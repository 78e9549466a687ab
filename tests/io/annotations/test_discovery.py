"""Other inputs of the kinds in `tests/cases`."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from locative.errors import InputError
from locative.io.annotations.objects import read_objects
from locative.io.kinds import input_kind
from locative.io.photographs.finding import Photographs, list_photographs
from locative.io.tables.pairs import EDGES

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
LINE, BOX = "0 0.5 0.5 0.2 0.4", [80, 30, 120, 70]  # in a picture of 200 x 100
WIDE, TALL = (200, 100), (100, 200)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Write files: a size makes a picture, and a list or a dict JSON."""
    monkeypatch.chdir(tmp_path)

    def tree(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, tuple):
                Image.new("RGB", content).save(name)
            else:
                Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
        return Path()

    return tree


def voc(inside="", name="a.jpg", box=BOX):
    box = "".join(f"<{edge}>{value}</{edge}>" for edge, value in zip(EDGES, box, strict=True))
    inside = inside if "robndbox" in inside else f"<bndbox>{box}</bndbox>{inside}"
    return (
        f"<annotation><filename>{name}</filename><size><width>200</width><height>100</height>"
        f"</size><object><name>cup</name>{inside}</object></annotation>"
    )


def coco(names=("a.jpg",), **fields):
    images = [{"id": i, "file_name": n, "width": 200, "height": 100} for i, n in enumerate(names)]
    node = {"image_id": 0, "category_id": 1, "bbox": [80, 30, 40, 40]} | fields
    return {"images": images, "categories": [{"id": 1, "name": "cup"}], "annotations": [node]}


def task(*values, **more):
    size = {"original_width": 200, "original_height": 100, "id": "r"}
    version = {"result": [size | {"value": value} for value in values]}
    return [{"data": {"image": "https://x.test/a%20b.jpg?k=1"}, "annotations": [version]} | more]


def boxes(path, **options):
    return read_objects(path, **options)[EDGES].to_numpy().tolist()


POINTS = " 0.5 0.5 0.9" * 17


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        (f"{LINE} 0.9", 0.9),
        (f"{LINE} 17", None),
        (f"{LINE} 1", None),
        (f"{LINE} 0.9 1", 0.9),
        (f"{LINE} 0.9 17", 0.9),
        ("0 0.4 0.3 0.6 0.3 0.5 0.7", None),
        ("0 0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7 0.9", 0.9),
        ("0 0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7 0.9 4", 0.9),
        (f"{LINE} 0.1 0.1 2 0 0 0", None),
        (f"{LINE}{POINTS} 0.8", 0.8),
    ],
)
def test_every_kind_of_yolo_line(tree, text, confidence):
    (row,) = read_objects(tree({"a1.txt": text, "a1.png": WIDE}), names="coco").to_dict("records")
    assert [row[edge] for edge in EDGES] == BOX and row.get("confidence") == confidence


def test_yaml(tree):
    files = {"a.txt": f"{LINE} 0.1 0.1 0.9 0.9", "a.png": WIDE}
    assert boxes(tree(files | {"pose.yml": "kpt_shape: [2, 2]\nnames: [cup]"})) == [BOX]
    with pytest.raises(InputError, match="classes.txt and .*pose.yml give different"):
        boxes(tree({"classes.txt": "dog"}))
    with pytest.raises(InputError, match="id 0 is both cup and dog"):
        boxes(tree({"pose.yml": "names:\n 0: cup\n 0: dog"}))


TURN = "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
ROLABEL = "<robndbox><cx>100</cx><cy>50</cy><w>60</w><h>20</h><angle>1.570796</angle></robndbox>"
FLAT = {"x": 55, "y": 20, "width": 30, "height": 20, "rotation": 90}
OVAL = {"x": 50, "y": 50, "radiusX": 15, "radiusY": 10, "rotation": 90, "ellipselabels": ["cup"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", voc(TURN, box=[70, 40, 130, 60])),
        ("a.xml", voc(ROLABEL)),
        ("a.json", coco(bbox=[70, 40, 60, 20], attributes={"rotation": 90})),
        ("a.json", coco(bbox=None, poly=[90, 20, 110, 20, 110, 80, 90, 80])),
        ("a.json", coco(bbox=[90, 20, 110, 80], bbox_mode=0)),
        ("a.json", coco(bbox=[], segmentation=[[90, 20, 95, 30, 99, 30], [99, 70, 110, 80]])),
        ("a.json", task(FLAT | {"rectanglelabels": ["cup"]})),
        ("a.json", task(FLAT, FLAT | {"labels": ["cup"]})),
        ("a.json", task(OVAL)),
        ("a.json", task({"points": [[45, 20], [55, 20], [50, 80]], "polygonlabels": ["cup"]})),
    ],
)  # fmt: skip
def test_a_field_that_changes_a_box_is_used(tree, name, content):
    objects = read_objects(tree({name: content}))
    assert objects[["name", *EDGES]].to_numpy().tolist() == [["cup", 90, 20, 110, 80]]


def test_label_studio_takes_one_version_of_a_task(tree):
    guess = task(FLAT | {"labels": ["dog"]})[0]["annotations"]
    with pytest.warns(UserWarning, match="Left out 1 regions of a task's"):
        objects = read_objects(tree({"a.json": task(OVAL, predictions=guess)}))
    assert objects[["image", "name"]].to_numpy().tolist() == [["a b.jpg", "cup"]]


@pytest.mark.parametrize(
    ("fields", "names", "expected"),
    [
        ({"image_id": "b"}, ["a.jpg", "b.jpg"], ["b.jpg", "cup"]),
        ({"image_id": 7}, ["0007.jpg", "0008.jpg"], ["0007.jpg", "cup"]),
        ({"image_id": None, "category_id": 1, "category_name": "dog"}, ["a.jpg"], ["a.jpg", "dog"]),
        ({"file_name": "c.png"}, ["a.jpg"], ["c.png", "cup"]),
    ],
)
def test_detections_speak_for_themselves(tree, fields, names, expected):
    index = coco(names, **fields)
    top = tree({"found.json": index["annotations"], "index.json": index})
    objects = read_objects(top, coco="index.json", image_size=WIDE)
    assert objects[["image", "name"]].to_numpy().tolist() == [expected]


def test_an_id_that_is_also_a_name_is_said_to_be(tree):
    index = coco(["1.jpg", "2.jpg"], image_id=1)
    with pytest.warns(UserWarning, match="read as an id"):
        read_objects(tree({"a.json": index["annotations"], "b.json": index}), coco="b.json")


@pytest.mark.parametrize(
    ("labels", "images"),
    [
        ("{}/labels/a.txt", "{}/images/a.png"),
        ("labels/{}/a.txt", "images/{}/a.png"),
        ("x/y/obj_{}_data/a.txt", "x/y/obj_{}_data/a.png"),
    ],
)
def test_pictures_of_one_name_stay_apart_and_are_found_again(tree, labels, images):
    files = {"obj.names": "cup", "__MACOSX/a.txt": "junk", ".git/a.txt": LINE}
    for subset, size in [("train", WIDE), ("val", TALL)]:
        files |= {labels.format(subset): LINE, images.format(subset): size}
    top = tree(files)
    for source in (top, Path(labels.format("val")), Path(labels.format("val")).parent):
        objects = read_objects(source, names=None if source == top else "obj.names")
        assert objects["image_width"].tolist() == ([200, 100] if source == top else [100])
        assert Photographs(source).find(objects["image"].iloc[-1]).samefile(images.format("val"))


def test_subsets_in_coco_and_voc(tree):
    tree({f"c/annotations/instances_{subset}.json": coco() for subset in ("Test", "Train")})
    assert read_objects("c")["image"].nunique() == 2
    tree({f"c/images/{subset}/a.jpg": WIDE for subset in ("Test", "Train")})
    assert read_objects("c")["image"].tolist() == ["images/Test/a.jpg", "images/Train/a.jpg"]
    tree({"v/1/a.xml": voc(), "v/2/a.xml": voc(), "v/b.xml": voc(), "v/c.xml": voc()})
    assert sorted(read_objects("v")["image"]) == ["1/a.jpg", "2/a.jpg", "b", "c"]


def test_two_files_for_one_photograph_are_refused(tree):
    top = tree({"old/a.txt": LINE, "labels/a.txt": LINE, "images/a.png": WIDE})
    with pytest.raises(InputError, match="both describe images/a.png"):
        read_objects(top, names="coco")


def test_what_is_not_read_is_named(tree):
    top = tree({"a.xml": voc(), "b.json": {"what": 1}, "c.csv": "", "README.txt": "Hello"})
    with pytest.warns(UserWarning, match="Passed over b.json, c.csv: "):
        assert boxes(top) == [BOX]
    with pytest.raises(InputError, match="kind that is read: Pascal VOC, .* Label Studio"):
        read_objects("b.json")


def test_images_with_no_object(tree):
    top = tree({"a.txt": "", "a.png": WIDE, "b.txt": LINE, "b.png": WIDE})
    objects = read_objects(top, names="coco", keep_empty=True)
    assert objects["image"].tolist() == ["a.png", "b.png"]
    assert objects["name"].isna().tolist() == [True, False]


def test_a_declared_encoding(tmp_path):
    text = '<?xml version="1.0" encoding="GBK"?>' + voc().replace("cup", "杯子")
    (tmp_path / "a.xml").write_bytes(text.encode("gbk"))
    assert read_objects(tmp_path)["name"].tolist() == ["杯子"]


def test_a_folder_of_photographs(tree):
    names = ["a.jfif", "b.JP2", "sub/c.png"]
    top = tree(dict.fromkeys([*names, ".hidden/d.png"], WIDE) | {"e.heic": "", "a.txt": "A cup."})
    os.symlink("..", "sub/loop")
    with pytest.warns(UserWarning, match=r"Passed over e.heic\. "):
        assert list(map(str, list_photographs(top))) == names
    with pytest.warns(UserWarning, match="Passed over a.txt: "):
        assert input_kind(top) == "photographs"


def test_a_file_name_that_is_not_utf_8(tree):
    name = os.fsdecode(b"caf\xe9")
    try:
        top = tree({f"{name}.txt": LINE, f"{name}.png": WIDE})
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    (image,) = read_objects(top, names="coco")["image"]
    assert image == "caf%E9.png" and Photographs(top).find(image) == Path(f"{name}.png")


def test_an_outline_on_the_edge_is_not_key_points(tree):
    top = tree({"a.txt": "0 0.1 0.9 0.2 0.5 0.1 0.4 0 0.5 0 1", "a.png": WIDE})
    assert boxes(top, names="coco") == [[0, 40, 40, 100]]


def test_doubt_about_the_photograph_matters_only_if_it_is_needed(tree):
    top = tree({"a.json": coco(), "rgb/a.jpg": WIDE, "depth/a.jpg": WIDE})
    assert boxes(top) == [BOX]
    with pytest.raises(InputError, match="any of depth/a.jpg, rgb/a.jpg"):
        Photographs(top).find("a.jpg")


@pytest.mark.parametrize(
    ("labels", "image"),
    [("labels/x/y/z/a.txt", "images/x/y/z/a.png"), ("labels/a.txt", "a.png")],
)
def test_a_lone_file_finds_its_image(tree, labels, image):
    tree({labels: LINE, image: WIDE})
    assert boxes(labels, names="coco") == [BOX]


def test_kitti_names_may_hold_spaces_and_scores_may_be_negative(tree):
    rest = "0.0 0 -1 80 30 120 70 -1 -1 -1 -1 -1 -1 -1"
    lines = f"traffic light {rest} 1.0\nCar {rest} -0.3\nbay 2 {rest} 0.5\nold van {rest}"
    top = tree({"label_2/a.txt": lines, "label_2/b.txt": f"old van {rest}"})
    objects = read_objects(top, image_size=WIDE)
    assert objects["name"].tolist() == ["traffic light", "Car", "bay 2", "old van", "old van"]
    assert objects[EDGES].to_numpy().tolist() == [BOX] * 5
    assert objects["confidence"].dropna().tolist() == [1, -0.3, 0.5]


def test_a_frame_that_holds_only_track_1_is_read_as_its_neighbours_are(tree):
    outline = "0 0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7 0.9"
    top = tree({"clip_1.txt": f"{outline} 1", "clip_2.txt": f"{outline} 2"})
    objects = read_objects(top, names="coco", image_size=WIDE)
    assert objects[[*EDGES, "confidence"]].to_numpy().tolist() == [[*BOX, 0.9]] * 2


def test_yolo_lines_as_numpy_saves_them(tree):
    top = tree({"a.txt": " ".join(f"{float(value):.18e}" for value in LINE.split()), "a.png": WIDE})
    assert boxes(top, names="coco") == [BOX]


def test_an_empty_image_may_be_named_like_a_list(tree):
    top = tree({"a.txt": LINE, "test_01.txt": "", "test.txt": ""})
    objects = read_objects(top, names="coco", image_size=WIDE, keep_empty=True)
    assert objects["image"].tolist() == ["a", "test_01"]


def test_coco_key_points_do_not_double_the_images(tree):
    top = tree({"instances_val.json": coco(), "person_keypoints_val.json": coco()})
    with pytest.raises(InputError, match="both describe"):
        read_objects(top)


def test_one_label_studio_task_turns_about_its_first_corner(tree):
    value = {"x": 50, "y": 10, "width": 20, "height": 10, "rotation": 90, "labels": ["cup"]}
    region = {"original_width": 200, "original_height": 100, "value": value}
    top = tree({"1.json": {"data": {"image": "a.jpg"}, "annotations": [{"result": [region]}]}})
    assert boxes(top) == [[90, 10, 100, 50]]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{LINE} 90", "read as a tracker's id, .* an angle"),
        (f"{LINE} 37\n1 0.5 0.5 0.2 0.4 112", "read as a tracker's id, .* an angle"),
        (f"{LINE} 0.78\n1 0.5 0.5 0.2 0.4 0", "some are 0. If it is an angle"),
        ("0 0.9 0.5 0.5 0.2 0.4 7", "second value was read as the confidence"),
        (f"{LINE} 0.3", "last value was read as the confidence. If that is second"),
    ],
)
def test_a_line_that_can_be_read_two_ways_is_said_to_be(tree, text, said):
    with pytest.warns(UserWarning, match=f"a.txt, line 1, .*{said}"):
        assert boxes(tree({"a.txt": text, "a.png": WIDE}), names="coco")[0] == BOX


@pytest.mark.parametrize("angle", ["1.57", "-30", "-0.3", "45.5"])
def test_an_angle_is_no_confidence(tree, angle):
    with pytest.raises(InputError, match=f"line 1: the sixth value, {angle}, .* an angle"):
        boxes(tree({"a.txt": f"{LINE} {angle}", "a.png": WIDE}), names="coco")


@pytest.mark.parametrize("points", ["0.5 0.5 1", "0 0 0 0.5 0.5 2", "0.5 0.5 1 0 0 0 0.4 0.4 1"])
def test_key_points_with_no_kpt_shape(tree, points):
    assert boxes(tree({"a.txt": f"{LINE} {points}", "a.png": WIDE}), names="coco") == [BOX]


def test_key_points_with_no_visibility_are_doubted(tree):
    with pytest.warns(UserWarning, match="box and its key points, give kpt_shape"):
        boxes(tree({"a.txt": f"{LINE} 0.45 0.4 0.55 0.6", "a.png": WIDE}), names="coco")


@pytest.mark.parametrize(
    "line", ["0 80 30 120 70", "cup 0.9 80 30 120 70", "1, 3, 80, 30, 40, 40", "0.5 0.5 0.2 0.4 0"]
)
def test_other_lines_are_not_taken_for_yolo(tree, line):
    with pytest.raises(InputError, match="its lines are not YOLO's"):
        boxes(tree({"a.txt": line, "a.png": WIDE}) / "a.txt")


@pytest.mark.parametrize(
    "names", ["names:\n  0:cup\n  1:dog", "nc:1\nnames:[cup]", "names: {0:cup}"]
)
def test_yaml_with_no_space_after_the_colon(tree, names):
    top = tree({"a.txt": LINE, "a.png": WIDE, "data.yaml": f"path: C:/data\n{names}"})
    assert read_objects(top)["name"].tolist() == ["cup"]


def test_lvis_names_its_images_by_address(tree):
    index = coco()
    del index["images"][0]["file_name"]
    index["images"][0]["coco_url"] = "http://x.test/val2017/07.jpg"
    assert read_objects(tree({"a.json": index}))["image"].tolist() == ["07.jpg"]


def test_a_panoptic_file_is_called_one(tree):
    index = coco() | {"annotations": [{"image_id": 0, "file_name": "a.png", "segments_info": []}]}
    with pytest.raises(InputError, match="a COCO panoptic file"):
        read_objects(tree({"a.json": index}))


def test_an_object_may_have_key_points(tree):
    assert boxes(tree({"a.json": coco(keypoints=[90, 40, 2, 100, 50, 2])})) == [BOX]


@pytest.mark.parametrize("box", ["80,30,40,40", {"a": 80}, None])
def test_a_bbox_that_is_no_list(tree, box):
    with pytest.raises(InputError, match="annotation 1: bbox must be a list"):
        boxes(tree({"a.json": coco(bbox=box)}))


@pytest.mark.parametrize(
    "text",
    [
        "image,name,xmin,ymin,xmax,ymax\na.png,cup,80,30,120,70",
        "Boxes\n\nFile Name;Label;X1;Y1;X2;Y2\na.png;cup;80,0;30;120;70",
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncup,80,30,40,40,a.png",
        "image,class,x_center,y_center,width,height\na.png,41,0.5,0.5,0.2,0.4",
        "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,cup,0.4,0.6,0.3,0.7,0",
        "name,label,xmin,ymin,xmax,ymax,score\na.png,cup,80,30,120,70,NA",
        "frame,class,left,top,width,height,photo\n1.0,cup,80,30,40,40,a.png",
        "xmin,ymin,xmax,ymax,confidence,class,name\n80,30,120,70,0.9,41,cup",
        "image,class,xmin,ymin,xmax,ymax,width,height\na.png,cup,80,30,120,70,40,40",
    ],
)
def test_a_box_on_each_row(tree, text):
    for path in (top := tree({"a.csv": text, "a.png": WIDE}), top / "a.csv"):
        objects = read_objects(path, names="coco")
        assert input_kind(path) == "objects"
        assert objects[["image_width", "name", *EDGES]].to_numpy().tolist() == [[200, "cup", *BOX]]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl", ".json", ".txt"])
def test_a_box_on_each_row_of_any_table(tmp_path, suffix):
    rows = pd.DataFrame([["a.png", "cup", *BOX, "Ann"]], columns=["image", "name", *EDGES, "by"])
    path = tmp_path / f"a{suffix}"
    if "json" in suffix:
        rows.to_json(path, orient="records", lines=suffix == ".jsonl")
    else:
        {".xlsx": rows.to_excel, ".parquet": rows.to_parquet, ".txt": rows.to_csv}[suffix](
            path, index=False
        )
    with pytest.warns(UserWarning, match="passed over the columns by"):
        assert input_kind(path) == "objects" and boxes(path, image_size=WIDE) == [BOX]


def test_a_row_with_no_box_is_an_image_with_no_object(tree):
    rows = "image,class,xmin,ymin,xmax,ymax\na,NA,5,5,9,9\na,cup,1,1,9,9\nb,NA,NA,NA,NA,NA"
    objects = read_objects(tree({"a.csv": rows}), image_size=WIDE, keep_empty=True)
    assert objects["name"].fillna("none").tolist() == ["NA", "cup", "none"]


def test_an_image_has_one_size(tree):
    rows = "image,class,x1,y1,x2,y2,width,height\na,cup,5,5,9,9,20,20\na,dog,1,1,9,9,30,20"
    with pytest.raises(InputError, match="rows of a give it different sizes"):
        read_objects(tree({"a.csv": rows}))
    assert set(read_objects(tree({"a.csv": rows.replace("20,20", ",")}))["image_width"]) == {30}
    own = rows.replace("20,20", "4,4").replace("30,20", "8,8")
    assert read_objects(tree({"a.csv": own}), image_size=WIDE)["image_width"].tolist() == [200] * 2


REGION = {"x": 1, "y": 2, "width": 3, "height": 4}


@pytest.mark.parametrize("content", [{"predictions": [REGION]}, [{"label": [REGION]}]])
def test_other_json_is_not_taken_for_a_table(tree, content):
    with pytest.raises(InputError, match="no annotations of a kind that is read"):
        read_objects(tree({"a.json": json.dumps(content, indent=1)}) / "a.json")


def test_x_and_y_may_be_a_corner_or_a_centre(tree):
    with pytest.raises(InputError, match="corner or its centre"):
        boxes(tree({"a.csv": "image,class,x,y,width,height\na.png,cup,80,30,40,40"}) / "a.csv")


def test_a_minimum_in_the_wrong_unit(tree):
    with pytest.raises(InputError, match="run from 0 to 1, .* give 0.9"):
        boxes(tree({"a.json": coco(score=0.95)}), min_confidence=90)
    with pytest.warns(UserWarning, match="all over 1"):
        assert boxes(tree({"a.json": coco(score=95)}), min_confidence=0.9) == [BOX]


def test_a_name_is_not_found_in_the_wrong_folder(tree):
    photographs = Photographs(tree({"cats/2.png": WIDE, "images/1.png": WIDE}) / "table.csv")
    assert photographs.find("cats\\2.png") == Path("cats/2.png")
    assert photographs.find("cats/1.png") is None
    assert photographs.find("1.jpg") == photographs.find("C:/moved/1.png") == Path("images/1.png")
