import hashlib
import io
import zipfile

import pytest

from locative.datasets import registry
from locative.errors import DataUnavailable, InputError


def packed(pixels):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        file.writestr("repository-abc/", "")
        file.writestr("repository-abc/images/1.jpg", pixels)
        file.writestr("repository-abc/labels/1.txt", "cat")
        file.writestr("repository-abc/README.md", "unwanted")
    return buffer.getvalue()


@pytest.fixture(autouse=True)
def tiny(server, monkeypatch):
    listing = f"{hashlib.sha256(b'pixels').hexdigest()}  images/1.jpg\n"
    listing += f"{hashlib.sha256(b'cat').hexdigest()}  labels/1.txt\n"
    digest = hashlib.sha256(listing.encode()).hexdigest()
    url, members = f"{server.url}/abc.zip", r"images/\d\.jpg|labels/\d\.txt"
    album = registry.PinnedFile("tiny", url, f"sha256:{digest}", members=members)
    monkeypatch.setitem(registry.FILES, "tiny", [album])
    server.answer = lambda path: (200, packed("pixels"))
    return album


def test_fetching_keeps_only_the_pinned_files(server, tiny):
    folder = registry.fetch(tiny)
    assert sorted(path.name for path in folder.parent.rglob("*.*")) == ["1.jpg", "1.txt"]
    assert registry.photographs("tiny") == folder and len(server.requests) == 1
    (folder / "labels/1.txt").write_text("dog")
    with pytest.raises(InputError, match="not the pinned tiny.*locative data fetch tiny"):
        registry.photographs("tiny")


def test_an_archive_that_was_cut_is_fetched_again(server, tiny):
    answers = iter([packed("pixels")[:40], packed("pixels")])
    server.answer = lambda path: (200, next(answers))
    assert (registry.fetch(tiny) / "images/1.jpg").read_text() == "pixels"


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ((200, packed("other pixels")), InputError, "not the pinned tiny"),
        ((200, packed("pixels")[:40]), InputError, "cut short"),
        ((404, b""), DataUnavailable, "HTTP 404.*unpack .*abc.zip as tiny"),
    ],
)
def test_a_bad_archive_leaves_nothing(server, tiny, tmp_path, answer, error, message):
    server.answer = lambda path: answer
    with pytest.raises(error, match=message):
        registry.fetch(tiny)
    assert registry.locate(tiny) is None
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_loading_never_downloads(server):
    with pytest.raises(DataUnavailable, match="locative data fetch tiny$"):
        registry.photographs("tiny")
    assert server.requests == []
