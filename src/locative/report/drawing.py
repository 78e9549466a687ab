"""Draw predictions on their photograph, with Pillow alone."""

from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from locative.io.pictures import open_image
from locative.relations.corpus import EDGES, ROLES
from locative.report.sentences import mentions, sentences

COLOURS = ["#0072b2", "#c24e00", "#007a59", "#a3487d", "#6b5b00", "#5b4bb5"]
MAX_SENTENCES = 12
MIN_WIDTH = 640


def draw(predictions: pd.DataFrame, photograph: Image.Image | str | Path) -> Image.Image:
    """Draw one image's boxes and names on its photograph, with the surest sentences beneath."""
    if predictions["image"].nunique() != 1:
        raise ValueError("Give the rows of one image: predictions[predictions.image == name].")
    if not isinstance(photograph, Image.Image):
        photograph = open_image(Path(photograph))
    width = max(photograph.width, MIN_WIDTH)
    height = round(photograph.height * width / photograph.width)
    unit = width // 36
    font = _font(unit)

    surest = np.argsort([-max(s, default=0) for s in predictions["scores"]], kind="stable")
    texts, scores = sentences(predictions).tolist(), predictions["scores"].tolist()
    lines = [
        f"{texts[row]} ({', '.join(f'{score:.2f}' for score in scores[row])})"
        for row in surest[:MAX_SENTENCES]
    ]
    if len(surest) > MAX_SENTENCES:
        lines.append(f"and {len(surest) - MAX_SENTENCES:,} less certain pairs")
    step, longest = unit * 3 // 2, max(map(font.getlength, lines))
    size = max(width, int(longest) + 2 * unit), height + step * len(lines) + unit
    canvas = Image.new("RGB", size, "white")
    canvas.paste(photograph.convert("RGB").resize((width, height)))
    pen = ImageDraw.Draw(canvas)

    scale = np.tile([width, height] / predictions[["image_width", "image_height"]].to_numpy(), 2)
    boxes: dict[str, list[float]] = {}
    for role, names in zip(ROLES, mentions(predictions), strict=True):
        edges = predictions[[f"{role}_{edge}" for edge in EDGES]].to_numpy() * scale
        boxes |= dict(zip(names, edges.clip(0, [width - 1, height - 1] * 2).tolist(), strict=True))
    for box, colour in zip(boxes.values(), cycle(COLOURS)):
        pen.rectangle(box, outline=colour, width=max(2, unit // 6))
    for (name, box), colour in zip(boxes.items(), cycle(COLOURS)):
        name = name.removeprefix("the ")
        length = font.getlength(name) + unit / 2
        x, y = min(box[0], width - length), max(box[1] - step * 0.9, 0)
        pen.rectangle([x, y, x + length, y + step * 0.9], fill=colour)
        pen.text((x + unit / 4, y + step * 0.45), name, "white", font, anchor="lm")
    for number, line in enumerate(lines):
        pen.text((unit, height + unit * 0.6 + step * number), line, "#222222", font)
    return canvas


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in ("DejaVuSans.ttf", "Arial.ttf", "arial.ttf"):  # Pillow's own has few accents
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
