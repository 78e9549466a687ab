import hashlib

import pytest

from locative.cli import data, main
from locative.datasets import photo_corpora, registry


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LOCATIVE_DATA", str(tmp_path))
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    digest = f"sha256:{hashlib.sha256(b'pinned').hexdigest()}"
    monkeypatch.setitem(registry.FILES, "vrd", [registry.PinnedFile("a.json", "unused", digest)])

    def run(*arguments):
        with pytest.raises(SystemExit) as end:
            main(["data", *arguments])
        return end.value.code, " ".join("".join(capsys.readouterr()).split())

    return run


def test_every_dataset_is_listed():
    assert set(data.ABOUT) == {*registry.FILES, *photo_corpora.ALBUMS, "wordnet"}


def test_an_absent_dataset(run):
    assert "vrd absent" in run()[1]
    assert run("verify", "vrd") == (1, "vrd: FAILED: it is absent. Run: locative data fetch vrd")
    status, text = run("fetch", "vrd")
    assert status == 1 and "could not be downloaded" in text
    assert "No dataset is named coco" in run("fetch", "coco")[1]


def test_a_present_dataset_is_verified(run, tmp_path):
    (tmp_path / "a.json").write_bytes(b"pinned")
    assert "vrd present" in run("list")[1]
    assert run("fetch", "VRD") == run("verify") == (0, f"vrd: verified in {tmp_path}")
    (tmp_path / "a.json").write_bytes(b"edited")
    status, text = run("verify")
    assert status == 1 and "is not the pinned a.json" in text


def test_wordnet_names_its_extra(run, monkeypatch):
    monkeypatch.setattr(data, "find_spec", lambda name: None)
    status, text = run("fetch", "wordnet")
    assert status == 1 and 'pip install ".[concepts]"' in text
