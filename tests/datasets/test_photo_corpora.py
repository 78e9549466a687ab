import hashlib
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from locative.datasets import photo_corpora, registry
from locative.datasets.photo_corpora import ALBUMS, Album
from locative.errors import DataUnavailable, InputError


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The path of a tiny album's archive, which a loopback server offers."""
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LOCATIVE_OFFLINE", raising=False)
    listing = f"{hashlib.sha256(b'pixels').hexdigest()}  data/1.jpg\n"
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/album.zip"
        digest = hashlib.sha256(listing.encode()).hexdigest()
        monkeypatch.setitem(ALBUMS, "tiny", Album("tiny", url, r"data/\d\.jpg", digest))
        yield tmp_path / "album.zip"
        server.shutdown()


def pack(path, content):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("repository-abc/data/1.jpg", content)
        file.writestr("repository-abc/README.md", "unwanted")


def test_fetching_keeps_only_the_pinned_files(archive):
    pack(archive, "pixels")
    folder = photo_corpora.fetch("tiny")
    assert [path.name for path in folder.rglob("*.*")] == ["1.jpg"]
    assert photo_corpora.locate("tiny") == folder


def test_a_changed_or_broken_archive_leaves_nothing(archive):
    pack(archive, "other pixels")
    with pytest.raises(InputError, match="not the pinned tiny"):
        photo_corpora.fetch("tiny")
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(DataUnavailable, match="cut short"):
        photo_corpora.fetch("tiny")
    assert photo_corpora.locate("tiny") is None


def test_loading_never_downloads(archive):
    pack(archive, "pixels")
    with pytest.raises(DataUnavailable, match="make data"):
        photo_corpora.load_photographs("tiny")


def test_captions_may_span_lines_and_hold_quotes(tmp_path):
    (tmp_path / "data").mkdir()
    rows = ['0.jpg,1 18,"A "made-up"\ncaption."', '6000.jpg,6,"Another"', '8000.jpg,1,"Unused"']
    (tmp_path / "data" / "train.csv").write_text("\n".join(["ImageID,Labels,Caption", *rows]))
    table, labels = photo_corpora.read_coco18(tmp_path)
    assert table[["text", "split"]].to_numpy().tolist() == [
        ['A "made-up" caption.', "train"],
        ["Another", "test"],
    ]
    assert [list(labels.columns[row]) for row in labels.to_numpy()] == [
        ["person", "dog", "animal"],
        ["bus", "vehicle"],
    ]


def real(name):
    return photo_corpora.locate(name) or pytest.skip(f"{name} is not in the data folder")


def test_coco18_has_its_documented_shape():
    table, labels = photo_corpora.read_coco18(real("coco18"))
    assert table["split"].value_counts().to_dict() == {"train": 5000, "test": 2000, "tune": 1000}
    assert labels.iloc[:, :18].sum(axis=1).mean() == pytest.approx(1.55, abs=0.01)


def test_nuswide_has_its_documented_shape():
    folder = real("nuswide1800")
    files = [registry.locate(file) for file in ALBUMS["nuswide1800"].files]
    table, labels = photo_corpora.read_nuswide(folder, files)
    assert table["split"].value_counts().to_dict() == {"train": 1171, "test": 300, "tune": 292}
    assert labels[table["split"] == "test"].any().sum() == 63
    assert (~labels.any(axis=1)).sum() == 56
