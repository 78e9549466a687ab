import json
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

from locative.datasets import knowledge, registry
from locative.errors import DataUnavailable, InputError

ARTICLES = {"Tiger": "A big cat.\nMore.", "Car": "A motor vehicle.", "Plane": "Plane may refer to:"}
REDIRECTS = [
    {"from": "Cars", "to": "Car"},
    {"from": "Autos", "to": "Cars"},
    {"from": "Bonnet", "to": "Car", "tofragment": "Body"},
    {"from": "Hood", "to": "Bonnet"},
    {"from": "Loop", "to": "Loop"},
]
TARGETS = dict.fromkeys(["Cars", "Autos", "Bonnet", "Hood", "Car#body"], "Car")
FILLER = [f"nothing {i}" for i in range(19)]


def mediawiki(path):
    """`action=query` in format version 2, with one extract an answer to exercise continuation."""
    query = dict(parse_qsl(urlsplit(path).query))
    asked = query["titles"].split("|")
    assert len(asked) <= 20 and {"exintro", "explaintext", "redirects"} <= query.keys()
    titles = list(dict.fromkeys(TARGETS.get(t.capitalize(), t.capitalize()) for t in asked))
    known, turn = [t for t in titles if t in ARTICLES], int(query.get("excontinue", 0))
    pages = {t: {"title": t} | ({} if t in known else {"missing": True}) for t in titles}
    for title in known[turn : turn + 1]:
        pages[title]["extract"] = ARTICLES[title]
    if "Plane" in pages and turn == 0:
        pages["Plane"]["pageprops"] = {"disambiguation": ""}
    normalized = [{"from": t, "to": t.capitalize().partition("#")[0]} for t in asked]
    body = {"query": {"normalized": normalized, "redirects": REDIRECTS, "pages": [*pages.values()]}}
    if turn + 1 < len(known):
        body["continue"] = {"excontinue": turn + 1, "continue": "||pageprops"}
    if "lag" in asked:
        body = {"error": {"code": "maxlag", "info": "Waiting for a database server"}}
    statuses = {"busy": 429, "banned": 403, "broken": 500}
    status = next((statuses[name] for name in asked if name in statuses), 200)
    return status, b"<html>" if "portal" in asked else json.dumps(body).encode()


@pytest.fixture
def wiki(server, monkeypatch):
    monkeypatch.setattr(knowledge, "API", f"{server.url}/w/api.php")
    server.answer = mediawiki
    return server


def test_leads_follow_redirects_batches_and_continuation_and_are_cached(wiki):
    for _ in range(2):
        assert knowledge.wikipedia_leads(["plane", "tiger", *FILLER, "cars"]) == {
            "tiger": "A big cat.",
            "cars": "A motor vehicle.",
        }
        assert len(wiki.requests) == 3


def test_a_section_does_not_get_its_articles_lead(wiki):
    names = ["bonnet", "hood", "autos", "loop", "car#body", "tiger|car"]
    assert knowledge.wikipedia_leads(names) == {"autos": "A motor vehicle."}


def test_the_user_agent_has_wikimedias_form_and_the_users_contact(wiki, monkeypatch):
    knowledge.wikipedia_leads(["tiger"])
    monkeypatch.setenv("LOCATIVE_CONTACT", "me@example.org")
    knowledge.wikipedia_leads(["car"])
    form = r"Locative/[\d.]+ \((.*)\) python-requests/[\d.]+"
    contacts = [re.fullmatch(form, r.headers["User-Agent"])[1] for r in wiki.requests]
    assert contacts == ["no contact set", "me@example.org"]


def test_retry_after_is_obeyed(wiki):
    refusals = [(429, b"", {"Retry-After": 7})]
    wiki.answer = lambda path: refusals.pop() if refusals else mediawiki(path)
    assert knowledge.wikipedia_leads(["tiger"]) == {"tiger": "A big cat."}
    assert wiki.waits == [7]


def test_a_long_wait_is_refused_at_once(wiki):
    wiki.answer = lambda path: (429, b"", {"Retry-After": 3600})
    with pytest.raises(DataUnavailable, match="a wait of 3,600 seconds"):
        knowledge.wikipedia_leads(["tiger", *FILLER, "car"])
    assert len(wiki.requests) == 1 and wiki.waits == []


@pytest.mark.parametrize(
    ("bad", "expected"),
    [("broken", {"tiger", "car"}), ("lag", {"tiger", "car"}), ("busy", {"tiger"})],
)
def test_a_failed_batch_loses_no_other_and_is_asked_for_again(wiki, bad, expected):
    names = ["tiger", *FILLER, bad, *(f"more {name}" for name in FILLER), "car"]
    with pytest.warns(UserWarning, match=f"leads for {bad}, more nothing 0"):
        assert set(knowledge.wikipedia_leads(names)) == expected
    wiki.requests.clear()
    wiki.answer = lambda path: mediawiki(path.replace(bad, "mended"))
    assert set(knowledge.wikipedia_leads(names)) == {"tiger", "car"}
    assert bad in wiki.requests[0].path and not any("tiger" in r.path for r in wiki.requests)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lag", "Waiting"),
        ("busy", "HTTP 429.*LOCATIVE_CONTACT"),
        ("banned", "HTTP 403.*LOCATIVE_CONTACT"),
        ("broken", "HTTP 500"),
        ("portal", "Expecting"),
    ],
)
def test_a_refusal_is_reported(wiki, name, cause):
    with pytest.raises(DataUnavailable, match=cause):
        knowledge.wikipedia_leads([name])


def test_an_empty_cache_file_is_replaced(wiki, tmp_path):
    (tmp_path / "cache/wikipedia").mkdir(parents=True)
    (tmp_path / "cache/wikipedia/leads.json").touch()
    assert knowledge.wikipedia_leads(["tiger"]) == {"tiger": "A big cat."}


def test_offline_asks_nothing(wiki, monkeypatch):
    monkeypatch.setenv("LOCATIVE_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="LOCATIVE_DATA"):
        knowledge.wikipedia_leads(["tiger"])
    assert not wiki.requests


def test_wordnet_opens_from_a_group_writable_folder(tmp_path, monkeypatch):
    source = registry.locate(knowledge.WORDNET) or pytest.skip("WordNet is not on this machine")
    (copy := tmp_path / knowledge.WORDNET.path).parent.mkdir(parents=True)
    shutil.copy(source, copy)
    for path in (copy, *copy.parents[:3]):
        path.chmod(0o775)
    monkeypatch.setenv("LOCATIVE_DATA", str(tmp_path))
    assert knowledge.wordnet().synset("tiger.n.02").hypernyms()[0].name() == "big_cat.n.01"


def test_wordnet_names_its_extra(monkeypatch):
    monkeypatch.setattr(knowledge, "find_spec", lambda name: None)
    with pytest.raises(DataUnavailable, match=r'pip install ".\[concepts\]"'):
        knowledge.wordnet()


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
