import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from locative.concepts import descriptors
from locative.datasets.images import VISUAL_WORDS


def test_a_histogram_on_a_grid_by_hand():
    found = descriptors.histogram(np.array([[0, 0], [0, 1]]), bins=2, grid=(2, 1))
    assert_allclose(found, [0.5, 0, 0.25, 0.25])


def test_a_binary_pattern_by_hand():
    grey = Image.fromarray(np.array([[90, 51, 90], [0, 50, 0], [0, 0, 0]], dtype=np.uint8))
    assert descriptors.binary_patterns(grey).tolist() == [[0b101]]


def test_gradients_tell_upright_stripes_from_level_ones():
    stripes = np.tile(np.arange(48, dtype=np.uint8) // 8 % 2 * 255, (48, 1))
    found = [descriptors.gradients(Image.fromarray(s))[:12].argmax() for s in (stripes, stripes.T)]
    assert found == [0, 6]


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (200, 300)])
@pytest.mark.parametrize("spread", [1, 256])
def test_any_image_gives_histograms_of_the_same_lengths(size, spread):
    pixels = np.random.default_rng(0).integers(spread, size=(*size, 3), dtype=np.uint8)
    found = descriptors.describe(Image.fromarray(pixels), np.load(VISUAL_WORDS))
    assert [len(bins) for bins in found.values()] == [288, 768, 420, 1024]
    assert_allclose([bins.sum() for bins in found.values()], 1)
    assert min(bins.min() for bins in found.values()) >= 0


def test_a_vector_splits_into_bins_by_sign():
    assert_allclose(
        descriptors.signed_bins(np.array([[1, -2], [-1, 3]])), [[1, 0, 0, 2], [0, 3, 1, 0]]
    )
