import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from locative.datasets import pretrained
from locative.datasets.pretrained import Pretrained
from locative.errors import DataUnavailable

COMMIT = "a" * 40
# The hub reads its settings on import, so this runs in a process of its own.
LOAD_TWICE = f"""
from locative.datasets.pretrained import Pretrained
for _ in range(2):
    print(Pretrained("some/model", "{COMMIT}").model().dtype)
"""


@pytest.fixture
def tiny(tmp_path):
    """A folder with a very small model, saved in half precision, and a head that goes unused."""
    import transformers

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=8, num_hidden_layers=1, **sizes)
    transformers.BertForSequenceClassification(config).half().save_pretrained(tmp_path / "tiny")
    return tmp_path / "tiny"


def test_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(DataUnavailable, match=r'pip install ".\[photos\]"'):
        Pretrained("some/model", COMMIT).model()
    with pytest.raises(DataUnavailable, match=r'pip install ".\[concepts\]"'):
        pretrained.require("concepts")


@pytest.mark.photos
def test_a_model_is_downloaded_once_at_its_commit_and_in_silence(tiny, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.command, self.path))
            name = self.path.rpartition("/")[2]
            found = (tiny / name).is_file()
            body = (tiny / name).read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-HF-Warning", "unauthenticated; You are sending anonymous requests.")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        settings |= {"HF_HOME": str(tmp_path / "home"), "HF_HUB_CACHE": str(tmp_path / "hub")}
        command = [sys.executable, "-c", LOAD_TWICE]
        run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        hub.shutdown()
    assert not run.stderr, run.stderr
    assert run.stdout.split() == ["torch.float32"] * 2
    assert [request for request in asked if "some/model" in request[1]] == [
        (verb, f"/some/model/resolve/{COMMIT}/{name}")
        for name in ("config.json", "model.safetensors")
        for verb in ("HEAD", "GET")
    ]


@pytest.mark.photos
def test_missing_weights_are_refused(tiny, monkeypatch):
    monkeypatch.setattr(Pretrained, "folder", lambda self: tiny)
    with pytest.raises(DataUnavailable, match="no weights for cls.predictions"):
        Pretrained("some/model", COMMIT).model("AutoModelForMaskedLM")


@pytest.mark.photos
def test_offline_an_absent_model_is_named(monkeypatch):
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="some/model is not on this machine"):
        Pretrained("some/model", COMMIT).model()
