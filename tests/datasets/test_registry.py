import hashlib
import stat
from dataclasses import replace

import pytest

from locative.datasets import registry
from locative.datasets.registry import FILES, PinnedFile, fetch, pinned, verify
from locative.errors import DataUnavailable, InputError

CONTENT = b"pairs\n" * 5000
DIGEST = "sha256:" + hashlib.sha256(CONTENT).hexdigest()
CUT = (200, CONTENT[:2000], {"Content-Length": len(CONTENT)})


@pytest.fixture
def pin(server):
    server.answer = lambda path: (200, CONTENT)
    return PinnedFile("a/b", f"{server.url}/b", DIGEST)


def test_a_file_is_downloaded_once_with_a_bar(server, pin, tmp_path, capsys):
    assert fetch(pin) == fetch(pin) == tmp_path / "cache/a/b"
    assert fetch(pin).read_bytes() == CONTENT
    assert stat.S_IMODE(fetch(pin).stat().st_mode) == 0o644
    assert len(server.requests) == 1
    assert "100%" in capsys.readouterr().err


def test_a_download_is_silent_in_the_books_build(pin, monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("LOCATIVE_PROGRESS", str(tmp_path / "log"))
    assert fetch(pin).read_bytes() == CONTENT
    assert capfd.readouterr() == ("", "")


def test_the_data_folder_comes_first_and_is_verified(pin, tmp_path):
    fetch(pin)
    (tmp_path / "data/a").mkdir(parents=True)
    (tmp_path / "data/a/b").write_bytes(CONTENT)
    assert fetch(pin) == tmp_path / "data/a/b"
    (tmp_path / "data/a/b").write_bytes(b"edited")
    with pytest.raises(InputError, match="expected sha256 hash .* found"):
        fetch(pin)
    repacked = replace(pin, digest=f"{DIGEST} {hashlib.sha256(b'edited').hexdigest()}")
    assert fetch(repacked) == tmp_path / "data/a/b"


def test_a_failed_transfer_is_tried_again(server, pin):
    answers = iter([(503, b""), CUT, (200, b"a proxy's page"), (200, CONTENT)])
    server.answer = lambda path: next(answers)
    assert fetch(pin).read_bytes() == CONTENT
    assert server.waits == [1, 2, 3]


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ((200, CONTENT.upper()), InputError, "expected sha256 hash"),
        (CUT, DataUnavailable, "the connection failed.*LOCATIVE_DATA"),
        ((404, b""), DataUnavailable, "HTTP 404 Not Found.*LOCATIVE_DATA"),
        ((429, b""), DataUnavailable, "HTTP 429 Too Many Requests"),
    ],
)
def test_a_bad_transfer_leaves_nothing(server, pin, tmp_path, answer, error, message):
    server.answer = lambda path: answer
    with pytest.raises(error, match=message):
        fetch(pin)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_offline_makes_no_request(server, pin, monkeypatch):
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="LOCATIVE_OFFLINE"):
        fetch(pin)
    assert server.requests == []


def test_a_large_file_is_not_downloaded_unasked_and_its_stand_in_serves(server, pin, tmp_path):
    pin = replace(pin, stand_in="extract.json")
    with pytest.raises(DataUnavailable, match="locative data fetch"):
        registry.local(pin)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/extract.json").write_text("{}")
    assert registry.local(pin) == fetch(pin) == tmp_path / "data/extract.json"
    assert server.requests == []


def test_files_that_share_a_name_are_told_apart():
    assert pinned("zeroshot/test.jsonl").url.endswith("/data/splits/zeroshot/test.jsonl")
    assert pinned("objects.json").path == "vrd/objects.json"
    with pytest.raises(ValueError):
        pinned("test.jsonl")


def test_addresses_are_escaped():
    assert pinned("relations.csv").url.endswith("/2019%20study/Scene%20Data/relations.csv")
    assert not [file.url for files in FILES.values() for file in files if " " in file.url]


def test_git_blob_ids(tmp_path):
    pin = PinnedFile("f", "", "git:ce013625030ba8dba906f756967f9e9ca394464a")  # git hash-object
    (tmp_path / "f").write_bytes(b"hello\n")
    verify(pin, tmp_path / "f")
    (tmp_path / "f").write_bytes(b"hello")
    with pytest.raises(InputError):
        verify(pin, tmp_path / "f")
