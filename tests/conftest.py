import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pooch
import pytest
import urllib3

from locative.datasets.corpora import load_corpus
from locative.datasets.registry import FILES, locate
from locative.datasets.simulated import simulate_scenes
from locative.datasets.vectors import glove
from locative.relations.corpus import Corpus
from locative.relations.names import VOC_CLASSES
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test downloads anything, touches the user's cache, or follows a build's settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCATIVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("LOCATIVE_OFFLINE", "1")
        if folder := os.environ.get("LOCATIVE_DATA"):
            patch.setenv("LOCATIVE_DATA", str(Path(folder).resolve()))
        for name in ("CORPUS", "PROFILE", "DASK", "DEPTH_KEY", "PROGRESS"):
            patch.delenv(f"LOCATIVE_{name}", raising=False)
        yield


@pytest.fixture(scope="session")
def vrd_corpus(isolated):
    if not all(map(locate, FILES["vrd"])):
        pytest.skip("VRD is not in LOCATIVE_DATA")
    return load_corpus("vrd")


@pytest.fixture(scope="session")
def small_study(isolated):
    """A quick study of 1,200 simulated pairs."""
    scenes = simulate_scenes(1200)
    corpus = Corpus("small scenes", scenes, glove(VOC_CLASSES), exhaustive=True, simulated=True)
    return Study(corpus, Protocol(n_init=2, refits=3, ks=(10, 50, 150, 200)))


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server, with downloads allowed into an empty cache and no data folder.

    Set `server.answer` to a function of the request's path, which returns a status, a body and
    optionally headers. `server.requests` keeps the requests, and `server.waits` the pauses.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(SimpleNamespace(path=self.path, headers=self.headers))
            status, body, *headers = httpd.answer(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | dict(*headers)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    monkeypatch.delenv("LOCATIVE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOCATIVE_DATA", str(tmp_path / "data"))
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.url, httpd.requests, httpd.waits = f"http://127.0.0.1:{httpd.server_port}", [], []
        clock = SimpleNamespace(time=time.time, sleep=httpd.waits.append)
        monkeypatch.setattr(pooch.core, "time", clock)
        monkeypatch.setattr(urllib3.util.retry, "time", clock)
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()
