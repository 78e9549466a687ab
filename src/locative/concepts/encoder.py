"""A pretrained vision transformer as a descriptor. This is our addition: the paper predates it."""

from typing import Any

import numpy as np
import torch
from PIL import Image

from locative.concepts.descriptors import resize

PATCH, PATCHES = 14, 256  # DINOv2's patch side in pixels, and about how many an image gets
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of the pixels that it was trained on


def describe(image: Image.Image, model: Any) -> dict[str, np.ndarray]:
    """Three views of an RGB image: the class token, and the mean and the maximum of its patches.

    The intersection kernel needs non-negative values, so each dimension becomes two bins, one for
    its positive part and one for its negative part.
    """
    pixels = (np.asarray(resize(image, PATCHES * PATCH**2, PATCH)) / 255 - MEAN) / SPREAD
    batch = torch.from_numpy(pixels.transpose(2, 0, 1)[None]).to(model.dtype)
    with torch.inference_mode():
        tokens = model(pixel_values=batch).last_hidden_state[0].float().numpy()
    bins = np.maximum(np.hstack([tokens, -tokens]), 0)
    mean = tokens[1:].mean(axis=0)
    return {
        "class token": bins[0],
        "mean patch": np.maximum(np.hstack([mean, -mean]), 0),
        "strongest patch": bins[1:].max(axis=0),
    }
