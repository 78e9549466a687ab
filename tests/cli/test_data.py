import hashlib

import pytest

from locative.cli import data, main
from locative.datasets import registry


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
    assert set(data.ABOUT) == set(registry.FILES)


def test_an_absent_dataset(run):
    assert "vrd absent" in run()[1]
    assert run("verify", "vrd") == (1, "vrd: FAILED: it is absent. Run: locative data fetch vrd")
    status, text = run("fetch", "vrd")
    assert status == 1 and "could not be downloaded" in text
    assert "No dataset is named mnist" in run("fetch", "mnist")[1]


def test_a_present_dataset_is_verified(run, tmp_path):
    (tmp_path / "a.json").write_bytes(b"pinned")
    assert "vrd present" in run("list")[1]
    assert run("fetch", "VRD") == run("verify") == (0, f"vrd: verified in {tmp_path}")
    (tmp_path / "a.json").write_bytes(b"edited")
    status, text = run("verify")
    assert status == 1 and "is not the pinned a.json" in text


def test_an_extract_serves_and_is_not_called_verified(run, tmp_path):
    assert "coco absent" in run()[1]
    (extract := tmp_path / "coco/instances_extract.json").parent.mkdir()
    extract.write_text("{}")
    assert run("fetch", "coco") == (0, f"coco: in {extract}, which has no pinned hash")


def test_wordnet_is_pinned(run, tmp_path):
    (tmp_path / "nltk_data/corpora").mkdir(parents=True)
    (tmp_path / "nltk_data/corpora/wordnet.zip").write_bytes(b"edited")
    status, text = run("verify", "wordnet")
    assert status == 1 and "is not the pinned nltk_data/corpora/wordnet.zip" in text
