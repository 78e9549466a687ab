import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from locative.datasets.registry import PinnedFile, fetch, verify
from locative.errors import DataUnavailable, InputError

CONTENT = b"pairs\n" * 5000
DIGEST = "sha256:" + hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(
            {"/cut": CONTENT[:2000], "/other": CONTENT.upper()}.get(self.path, CONTENT)
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.delenv("LOCATIVE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOCATIVE_DATA", str(tmp_path / "data"))
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests = []
        httpd.pin = lambda name: PinnedFile(
            "a/b", f"http://127.0.0.1:{httpd.server_port}/{name}", DIGEST
        )
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_a_file_is_downloaded_once_with_a_bar(server, tmp_path, capsys):
    assert fetch(server.pin("ok")) == fetch(server.pin("ok")) == tmp_path / "cache/a/b"
    assert (tmp_path / "cache/a/b").read_bytes() == CONTENT
    assert server.requests == ["/ok"]
    assert "100%" in capsys.readouterr().err


def test_the_data_folder_comes_first_and_is_verified(server, tmp_path):
    fetch(server.pin("ok"))
    (tmp_path / "data/a").mkdir(parents=True)
    (tmp_path / "data/a/b").write_bytes(CONTENT)
    assert fetch(server.pin("ok")) == tmp_path / "data/a/b"
    (tmp_path / "data/a/b").write_bytes(b"edited")
    with pytest.raises(InputError, match="expected sha256 hash .* found"):
        fetch(server.pin("ok"))


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("other", InputError, "expected sha256 hash"),
        ("cut", DataUnavailable, "LOCATIVE_DATA"),
        ("absent", DataUnavailable, "LOCATIVE_DATA"),
    ],
)
def test_a_bad_transfer_leaves_nothing(server, tmp_path, name, error, message):
    with pytest.raises(error, match=message):
        fetch(server.pin(name))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_offline_makes_no_request(server, monkeypatch):
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    with pytest.raises(DataUnavailable):
        fetch(server.pin("ok"))
    assert server.requests == []


def test_git_blob_ids(tmp_path):
    pin = PinnedFile("f", "", "git:ce013625030ba8dba906f756967f9e9ca394464a")  # git hash-object
    (tmp_path / "f").write_bytes(b"hello\n")
    verify(pin, tmp_path / "f")
    (tmp_path / "f").write_bytes(b"hello")
    with pytest.raises(InputError):
        verify(pin, tmp_path / "f")
