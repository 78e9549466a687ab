"""Draw objects and sentences on their photograph, with Pillow alone."""

import re
import textwrap
import warnings
from contextlib import suppress
from functools import lru_cache
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from locative.captions.sentences import numbered, one_each, sentences
from locative.io.photographs.opening import open_image
from locative.io.tables.cells import bar_joined
from locative.io.tables.pairs import as_predictions
from locative.relations.corpus import EDGES, ROLES

COLOURS = ["#0072b2", "#c24e00", "#007a59", "#a3487d", "#6b5b00", "#5b4bb5"]
MAX_SENTENCES, MAX_LABELS = 12, 60
MIN_WIDTH, MAX_WIDTH = 640, 2400
#: Tried in turn for each text, among the system's fonts. Pillow's own has few accents.
FONTS = (
    "DejaVuSans.ttf|Arial.ttf|arial.ttf|NotoSansCJK-Regular.ttc|Arial Unicode.ttf|"
    "NotoSerifCJK-Regular.ttc|wqy-zenhei.ttc|msyh.ttc|FreeSerif.ttf"
).split("|")

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def draw(
    rows: pd.DataFrame, photograph: Image.Image | str | Path, among: pd.DataFrame | None = None
) -> Image.Image:
    """Draw one image's boxes and names on its photograph, with sentences beneath.

    `rows` come from `describe`, or from `predict`, whose surest sentences are shown. `among` is
    as in `sentences`. No label covers another: in a crowd, one that finds no room is left out.
    """
    described = "subject_phrase" in rows and "predicted" not in rows
    rows = rows if described else as_predictions(rows, boxes=True)
    if rows["image"].nunique() != 1:
        raise ValueError("Give the rows of one image: rows[rows.image == name].")
    if not isinstance(photograph, Image.Image):
        photograph = open_image(photograph)
    if described:
        texts = rows.drop_duplicates("rank")["sentence"].tolist()
    else:
        rows, texts = _surest(rows, among)

    width = min(max(photograph.width, MIN_WIDTH), MAX_WIDTH)
    height = max(round(photograph.height * width / photograph.width), 1)
    unit = width // 36
    lines = [line for text in texts for line in _wrapped(text, unit, width - 2 * unit)]
    step = unit * 3 // 2
    canvas = Image.new("RGB", (width, height + step * len(lines) + unit), "white")
    canvas.paste(photograph.convert("RGB").resize((width, height)))
    pen = ImageDraw.Draw(canvas)
    objects = _objects(rows, width, height)
    _draw_objects(pen, objects, (width, height), unit if len(objects) <= 6 else unit * 3 // 4)
    for number, line in enumerate(lines):
        start = unit, height + step * (number + 1)
        pen.text(start, line, "#222222", _font(line, unit), anchor="ls")
    return canvas


def place_labels(boxes: np.ndarray, sizes: np.ndarray, frame: tuple[int, int]) -> np.ndarray:
    """A rectangle of each size, inside the frame and clear of the others. NaN if there is no room.

    Each goes as near as it can to just above its box's top left corner.
    """
    placed = np.full(boxes.shape, np.nan)
    for n, (box, size) in enumerate(zip(boxes, sizes, strict=True)):
        room = np.maximum(np.subtract(frame, size), 0)
        wish = np.clip([box[0], box[1] - size[1]], 0, room)
        # The nearest free place is level with the wish, or abuts another label, on each axis.
        options = np.vstack([wish, placed[:n, 2:] + 1, placed[:n, :2] - size - 1])
        xs, ys = (
            np.unique(v[(v >= 0) & (v <= most)]) for v, most in zip(options.T, room, strict=True)
        )
        starts = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 1, 2)
        free = starts[
            ~((starts <= placed[:n, 2:]) & (starts + size >= placed[:n, :2])).all(2).any(1), 0
        ]
        if len(free):
            start = free[np.hypot(*(free - wish).T).argmin()]
            placed[n] = [*start, *(start + size)]
    return placed


def _surest(
    predictions: pd.DataFrame, among: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[str]]:
    """The rows, surest first and with their objects' phrases, and the first few in words."""
    objects, ends = numbered(predictions, among)
    phrases = objects["phrase"].to_numpy(object)[ends]
    given = map(bar_joined, predictions["scores"])
    chances = [[float(score) for score in text.split("|") if score] for text in given]
    rows = predictions.assign(
        scores=chances,
        subject_phrase=phrases[0],
        object_phrase=phrases[1],
        sentence=sentences(predictions, among).to_numpy(),
    ).iloc[np.argsort([-next(iter(s), 0) for s in chances], kind="stable")]
    texts = []
    for sentence, words, scores in rows[["sentence", "predicted", "scores"]].to_numpy()[
        :MAX_SENTENCES
    ]:
        shown = ", ".join(f"{scores[n]:.2f}" for n in one_each(words))
        texts.append(f"{sentence} ({shown})" if shown else sentence)
    if len(rows) > MAX_SENTENCES:
        texts.append(f"and {len(rows) - MAX_SENTENCES:,} less certain pairs")
    return rows, texts


def _objects(rows: pd.DataFrame, width: int, height: int) -> list[tuple[str, tuple[float, ...]]]:
    """Each object's label and its box on the drawing, in the order in which the rows name them."""
    scale = np.tile([width, height] / rows[["image_width", "image_height"]].to_numpy(float), 2)
    sides = []
    for role in ROLES:
        edges = rows[[f"{role}_{edge}" for edge in EDGES]].to_numpy(float) * scale
        boxes = map(tuple, edges.clip(0, [width - 1, height - 1] * 2).tolist())
        sides.append(zip(rows[f"{role}_phrase"], boxes, strict=True))
    ends = dict.fromkeys(end for pair in zip(*sides, strict=True) for end in pair)
    return [
        (re.sub("^(the|an?|some) ", "", name), box) for name, box in ends if isinstance(name, str)
    ]


def _draw_objects(
    pen: ImageDraw.ImageDraw,
    objects: list[tuple[str, tuple[float, ...]]],
    frame: tuple[int, int],
    unit: int,
) -> None:
    for (_, box), colour in zip(objects, cycle(COLOURS)):
        pen.rectangle(box, outline=colour, width=max(2, unit // 6))
    named = objects[:MAX_LABELS]
    sizes = [(_font(name, unit).getlength(name) + unit / 2, unit * 1.35) for name, _ in named]
    places = place_labels(np.array([box for _, box in named]), np.array(sizes), frame).tolist()
    labels = [entry for entry in zip(named, places, cycle(COLOURS)) if not np.isnan(entry[1][0])]
    for (_, box), place, colour in labels:
        pen.line([place[0], place[3], box[0], box[1]], colour, max(2, unit // 8))
    for (name, _), place, colour in labels:
        pen.rectangle(place, fill=colour)
        middle = place[0] + unit / 4, (place[1] + place[3]) / 2
        pen.text(middle, name, "white", _font(name, unit), anchor="lm")


def _wrapped(text: str, size: int, room: float) -> list[str]:
    """Break a text into the fewest lines that fit."""
    font = _font(text, size)
    tries = (textwrap.wrap(text, n, subsequent_indent="  ") for n in range(len(text) + 4, 3, -1))
    return next(lines for lines in tries if all(font.getlength(line) <= room for line in lines))


def _font(text: str, size: int) -> Font:
    """The first font that has every letter of the text."""
    fonts = _fonts(size)
    for font in fonts:
        if all(_has(font, letter) for letter in text):
            return font
    warnings.warn(
        "No font was found for some letters of the labels, so they are drawn as empty boxes. "
        "Install Noto Sans CJK or GNU FreeFont.",
        stacklevel=1,
    )
    return fonts[0]


@lru_cache(maxsize=4)
def _fonts(size: int) -> list[Font]:
    found: list[Font] = []
    for name in FONTS:
        with suppress(OSError):
            found.append(ImageFont.truetype(name, size))
    return [*found, ImageFont.load_default(size)]


@lru_cache(maxsize=1024)
def _has(font: Font, letter: str) -> bool:
    """A letter that a font lacks looks just like a code that no font has."""
    return letter.isascii() or bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))
