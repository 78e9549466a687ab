import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from locative.datasets import image_cache, images, pretrained
from locative.datasets.images import describe_images
from locative.errors import DataUnavailable
from locative.io.photographs import opening as pictures

GREYS = np.repeat(np.arange(0, 256, 8, dtype=np.uint8)[None], 16, axis=0)
RAMP = Image.fromarray(GREYS)


@pytest.mark.parametrize(
    ("image", "suffix"),
    [
        (RAMP, "png"),
        (RAMP.convert("CMYK"), "jpg"),
        (RAMP.convert("P"), "gif"),
        (RAMP.convert("RGBA"), "png"),
        (Image.fromarray(GREYS.astype(np.uint16) * 257), "png"),
    ],
)
def test_every_mode_gives_the_same_picture(tmp_path, image, suffix):
    image.save(path := tmp_path / f"image.{suffix}")
    assert_allclose(
        np.asarray(pictures.open_image(path), int), np.asarray(RAMP.convert("RGB")), atol=4
    )


def test_transparency_is_shown_on_white(tmp_path):
    Image.new("RGBA", (4, 4), (200, 0, 0, 0)).save(path := tmp_path / "clear.png")
    assert pictures.open_image(path).getpixel((0, 0)) == (255, 255, 255)


def test_a_photograph_taken_sideways_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    RAMP.rotate(90, expand=True).save(path := tmp_path / "sideways.jpg", exif=exif)
    assert_allclose(np.asarray(pictures.open_image(path), int)[..., 0], GREYS, atol=4)


def test_bad_images_are_named_and_the_rest_described(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    paths = [tmp_path / f"{name}.png" for name in ("absent", "text", "good", "cut", "huge")]
    paths[1].write_text("not an image")
    RAMP.save(paths[2])
    paths[3].write_bytes(paths[2].read_bytes()[:50])
    RAMP.resize((40, 40)).save(paths[4])
    histograms, problems = describe_images(paths)
    assert {len(rows) for rows in histograms.values()} == {1}
    causes = {0: "no such file", 1: "not an image", 3: "damaged", 4: "more than 1,000 pixels"}
    assert problems.keys() == causes.keys()
    assert all(cause in problems[position] for position, cause in causes.items())


def test_the_cache_follows_content_and_not_names(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    RAMP.save(path := tmp_path / "a.png")
    first = describe_images([path])[0]["colour"]
    copy = shutil.copy(path, tmp_path / "b.png")
    Image.new("RGB", (9, 9), "red").save(path)
    assert not np.array_equal(describe_images([path])[0]["colour"], first)
    monkeypatch.setattr(pictures, "_opened", None)
    assert_array_equal(describe_images([copy])[0]["colour"], first)


def test_a_damaged_cache_is_computed_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path))
    RAMP.save(path := tmp_path / "a.png")
    first = describe_images([path])[0]["colour"]
    next(tmp_path.rglob("*.npz")).write_text("")
    assert_array_equal(describe_images([path])[0]["colour"], first)


def test_another_opener_or_other_weights_start_another_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    RAMP.save(path := tmp_path / "a.png")

    def red(path, draft):
        return Image.new("RGB", (9, 9), "red")

    first = describe_images([path])[0]
    before = images.folder_of("classic")
    np.save(tmp_path / "words.npy", np.load(images.VISUAL_WORDS)[::-1])
    monkeypatch.setattr(images, "VISUAL_WORDS", tmp_path / "words.npy")
    assert images.folder_of("classic") != before
    monkeypatch.undo()
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(images, "open_image", red)
    monkeypatch.setattr(image_cache, "open_image", red)
    assert not np.array_equal(describe_images([path])[0]["colour"], first["colour"])


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    RAMP.save(path := tmp_path / "a.png")
    monkeypatch.setenv("LOCATIVE_CACHE", str(path / "under-a-file"))
    assert len(describe_images([path])[0]["colour"]) == 1


def test_the_encoder_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(DataUnavailable, match=r"\.\[concepts\]"):
        describe_images([], "encoder")
