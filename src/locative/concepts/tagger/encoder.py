"""Pretrained vision transformers as descriptors. They are our addition: the paper predates them."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize

from locative.concepts.descriptors import resize, signed_bins

SIDE, GRID = 224, 7  # SigLIP sees a square of this many pixels, which we cut in 7 x 7 regions
PATCH, PATCHES = 14, 256  # DINOv2's patch side in pixels, and about how many an image gets
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of the pixels that it was trained on


@torch.inference_mode()
def siglip_image(image: Image.Image, model: Any) -> dict[str, np.ndarray]:
    """A unit vector for the whole of an RGB image, and one for each of its regions.

    SigLIP pools its 14 x 14 patches into one vector, in which a small object is lost. The same
    pooling of just 2 x 2 patches keeps it. The regions are stored in 16 bits, to halve the cache.
    """
    pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC), np.float32)
    seen = model(pixel_values=torch.from_numpy(pixels.transpose(2, 0, 1)[None] / 127.5 - 1))
    regions = seen.last_hidden_state.reshape(GRID, 2, GRID, 2, -1).transpose(1, 2)
    return {
        "whole": normalize(seen.pooler_output)[0].numpy(),
        "regions": normalize(model.head(regions.reshape(GRID**2, 4, -1))).half().numpy(),
    }


@torch.inference_mode()
def siglip_name(name: str, tokenizer: Any, model: Any) -> np.ndarray:
    """A unit vector for a name, which is close to those of the images that show it."""
    ids = tokenizer([name], padding="max_length", max_length=64, truncation=True)["input_ids"]
    return normalize(model(torch.tensor(ids)).pooler_output)[0].numpy()


@torch.inference_mode()
def dinov2_image(image: Image.Image, model: Any) -> dict[str, np.ndarray]:
    """Three histograms of an RGB image: the class token, and its patches' mean and maximum."""
    pixels = (np.asarray(resize(image, PATCHES * PATCH**2, PATCH)) / 255 - MEAN) / SPREAD
    batch = torch.from_numpy(pixels.transpose(2, 0, 1)[None]).float()
    tokens = model(pixel_values=batch).last_hidden_state[0].numpy()
    return {
        "class token": signed_bins(tokens[0]),
        "mean patch": signed_bins(tokens[1:].mean(axis=0)),
        "strongest patch": signed_bins(tokens[1:]).max(axis=0),
    }
