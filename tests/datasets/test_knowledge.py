import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest

from locative.datasets import knowledge
from locative.errors import DataUnavailable, InputError

ARTICLES = {"Tiger": "A big cat.\nMore.", "Car": "A motor vehicle.", "Plane": "Plane may refer to:"}


class MediaWiki(BaseHTTPRequestHandler):
    """`action=query` in format version 2, with one extract an answer to exercise continuation."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.queries.append(query)
        asked = query["titles"].split("|")
        assert len(asked) <= 20 and {"exintro", "explaintext", "redirects"} <= query.keys()
        titles = [{"Cars": "Car"}.get(t.capitalize(), t.capitalize()) for t in asked]
        known, turn = [t for t in titles if t in ARTICLES], int(query.get("excontinue", 0))
        pages = {t: {"title": t} | ({} if t in known else {"missing": True}) for t in titles}
        for title in known[turn : turn + 1]:
            pages[title]["extract"] = ARTICLES[title]
        if "Plane" in pages and turn == 0:
            pages["Plane"]["pageprops"] = {"disambiguation": ""}
        normalized = [{"fromencoded": False, "from": t, "to": t.capitalize()} for t in asked]
        redirects = [{"from": "Cars", "to": "Car"}]
        body = {
            "query": {"normalized": normalized, "redirects": redirects, "pages": [*pages.values()]}
        }
        if turn + 1 < len(known):
            body["continue"] = {"excontinue": turn + 1, "continue": "||pageprops"}
        if "lag" in asked:
            body = {"error": {"code": "maxlag", "info": "Waiting for a database server"}}
        self.send_response(429 if "busy" in asked else 200)
        self.end_headers()
        self.wfile.write(b"<html>" if "portal" in asked else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wiki(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), MediaWiki) as server:
        server.queries = []
        Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(knowledge, "API", f"http://127.0.0.1:{server.server_port}/w/api.php")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("LOCATIVE_CACHE", str(tmp_path))
        monkeypatch.delenv("LOCATIVE_DATA", raising=False)
        monkeypatch.delenv("LOCATIVE_OFFLINE", raising=False)
        yield server
        server.shutdown()


def test_leads_follow_redirects_batches_and_continuation_and_are_cached(wiki):
    names = ["plane", "tiger", *(f"nothing {i}" for i in range(20)), "cars"]
    for _ in range(2):
        assert knowledge.wikipedia_leads(names) == {
            "tiger": "A big cat.",
            "cars": "A motor vehicle.",
        }
        assert len(wiki.queries) == 3


@pytest.mark.parametrize(
    ("name", "cause"), [("lag", "Waiting"), ("busy", "429"), ("portal", "Expecting")]
)
def test_a_refusal_is_reported(wiki, name, cause):
    with pytest.raises(DataUnavailable, match=cause):
        knowledge.wikipedia_leads([name])


def test_offline_asks_nothing(wiki, monkeypatch):
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="LOCATIVE_DATA"):
        knowledge.wikipedia_leads(["tiger"])
    assert not wiki.queries


def test_a_file_of_leads(tmp_path):
    (path := tmp_path / "leads.json").write_text(
        '{"Tiger": "Striped.", "Car": {"extract": "Fast."}}'
    )
    assert knowledge.read_leads(path, ["tiger", "cars", "x"]) == {
        "tiger": "Striped.",
        "cars": "Fast.",
    }
    path.write_text("[]")
    with pytest.raises(InputError, match="should look like"):
        knowledge.read_leads(path, ["tiger"])
