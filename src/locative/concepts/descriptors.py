"""Classic image descriptors: histograms of colour, texture, gradients and visual words."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

AREA = 192 * 144  # every image is resized to about this many pixels


def resize(image: Image.Image, area: int, multiple: int) -> Image.Image:
    """Scale to about `area` pixels, keeping the shape unless it is more extreme than 3:1."""
    shape = np.sqrt(np.clip(image.width / image.height, 1 / 3, 3))
    width, height = (round(np.sqrt(area) * s / multiple) * multiple for s in (shape, 1 / shape))
    return image.resize((width, height), Image.Resampling.BICUBIC)


def histogram(
    codes: np.ndarray, bins: int, grid: tuple[int, int] = (1, 1), weights: np.ndarray | None = None
) -> np.ndarray:
    """Count a map of codes in each cell of a (rows, columns) grid. The result sums to 1."""
    rows, columns = (np.arange(size) * n // size for size, n in zip(codes.shape, grid, strict=True))
    index = (rows[:, None] * grid[1] + columns) * bins + codes
    counts = np.bincount(
        index.ravel(), None if weights is None else weights.ravel(), bins * grid[0] * grid[1]
    )
    return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))


def signed_bins(values: np.ndarray) -> np.ndarray:
    """A vector as a histogram: a bin for each number's positive part, and one for its negative."""
    return np.maximum(np.hstack([values, -values]), 0)


def colour(image: Image.Image) -> np.ndarray:
    """8 hues by 3 saturations by 4 values, in the top, middle and bottom thirds."""
    hue, saturation, value = np.asarray(image.convert("HSV"), dtype=np.int16).transpose(2, 0, 1)
    return histogram(hue // 32 * 12 + saturation * 3 // 256 * 4 + value // 64, 96, (3, 1))


def binary_patterns(grey: Image.Image) -> np.ndarray:
    """For each inner pixel, a bit for each of its 8 neighbours that is clearly brighter."""
    around = sliding_window_view(np.asarray(grey, dtype=np.int16), (3, 3))
    ring = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
    level = around[:, :, 1, 1] + 2  # anything less is JPEG noise
    return sum(
        ((around[:, :, y, x] > level).view(np.uint8) << bit for bit, (y, x) in enumerate(ring)),
        start=np.zeros(level.shape, np.uint8),
    )


def texture(grey: Image.Image) -> np.ndarray:
    """Local binary patterns at three sizes."""
    patterns = [binary_patterns(grey.reduce(factor)) for factor in (1, 2, 4)]
    return np.concatenate([histogram(p, 256) for p in patterns]) / len(patterns)


def _slopes(grey: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's gradient: its direction in turns (0.5 to 1.5), and its strength."""
    dy, dx = np.gradient(np.asarray(grey, dtype=np.float32))
    return np.arctan2(dy, dx) / (2 * np.pi) + 1, np.sqrt(dx * dx + dy * dy)


def gradients(grey: Image.Image) -> np.ndarray:
    """A pyramid of 12 edge orientations, weighted by strength, on three grids."""
    direction, strength = _slopes(grey)
    codes = (direction * 24 + 0.501).astype(int) % 12
    return np.concatenate([histogram(codes, 12, (n, n), strength) for n in (1, 3, 5)]) / 3


def patches(grey: Image.Image) -> np.ndarray:
    """Dense RootSIFT: 4 x 4 cells of 8 directions for a 16-pixel patch at every fourth pixel.

    The values are whole numbers, so the nearest word is the same on every processor.
    """
    direction, strength = _slopes(grey)
    lower = (direction * 8).astype(int)
    share = direction * 8 - lower
    rows, columns = grey.height // 4, grey.width // 4
    cell = (np.arange(grey.height)[:, None] // 4 * columns + np.arange(grey.width) // 4) * 8
    cells = sum(
        np.bincount((cell + (code & 7)).ravel(), (strength * part).ravel(), rows * columns * 8)
        for code, part in ((lower, 1 - share), (lower + 1, share))
    )
    grid = np.reshape(cells, (rows, columns, 8)).astype(np.float32)
    found = sliding_window_view(grid, (4, 4), axis=(0, 1)).reshape(-1, 128)
    # The added 256 keeps the noise in a flat patch from being amplified into a pattern.
    return np.round(255 * np.sqrt(found / (found.sum(axis=1, keepdims=True) + 256)))


def words(grey: Image.Image, vocabulary: np.ndarray) -> np.ndarray:
    """How often each visual word is the nearest to a patch, at full and half size."""
    centres = vocabulary.astype(np.float32)
    offset = (centres**2).sum(axis=1) / 2
    counts = []
    for scale in (grey, grey.reduce(2)):
        blocks = np.array_split(patches(scale), 8)  # small matrices stay in the processor's cache
        nearest = np.concatenate([(block @ centres.T - offset).argmax(axis=1) for block in blocks])
        counts.append(histogram(nearest[None], len(centres)))
    return np.concatenate(counts) / len(counts)


def describe(image: Image.Image, vocabulary: np.ndarray) -> dict[str, np.ndarray]:
    """The four histograms of an RGB image, by name. `vocabulary` has a visual word a row."""
    image = resize(image, AREA, 8)
    grey = image.convert("L")
    return {
        "colour": colour(image),
        "texture": texture(grey),
        "gradients": gradients(grey),
        "words": words(grey, vocabulary),
    }
