import pandas as pd
from PIL import Image

from locative.io.pairs import REQUIRED
from locative.report.drawing import draw
from locative.report.sentences import sentences

LEFT, RIGHT = (10, 40, 30, 90), (60, 40, 90, 90)


def predictions(*rows):
    table = pd.DataFrame(
        [[image, 100, 100, a, *first, b, *second] for image, a, first, _, b, second in rows],
        columns=REQUIRED,
    )
    sets = [row[3] for row in rows]
    return table.assign(predicted=sets, scores=[(0.5,) * len(names) for names in sets])


def test_sentences():
    table = predictions(
        ("a", "bicycle", LEFT, ("next to", "in the front of"), "car", RIGHT),
        ("b", "person", RIGHT, ("by", "near", "behind"), "Person", LEFT),
        ("c", "glasses", LEFT, ("on",), "dining_table", RIGHT),
        ("d", "bus", LEFT, (), "person", RIGHT),
    )
    assert sentences(table).tolist() == [
        "the bicycle is next to and in front of the car",
        "person 2 is by, near and behind Person 1",
        "the glasses are on the dining table",
        "the bus is unrelated to the person",
    ]


def test_boxes_are_scaled_to_the_photograph():
    table = predictions(("a", "cat", LEFT, ("by",), "dog", RIGHT))
    drawn = draw(table, Image.new("L", (1000, 1000), 0))
    assert drawn.getpixel((101, 600)) == (0, 0x72, 0xB2)
    assert drawn.getpixel((200, 600)) == drawn.getpixel((95, 600)) == (0, 0, 0)
