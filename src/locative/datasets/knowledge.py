"""WordNet, and the lead paragraphs of Wikipedia's articles."""

import json
import os
import warnings
from collections.abc import Sequence
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from locative.concepts.ontology import Ontology, name_key
from locative.datasets.registry import locate
from locative.errors import DataUnavailable, InputError
from locative.io.files import atomic_path, cache_dir
from locative.io.tables import parse_json, read_text

WORDNET = "nltk_data/corpora/wordnet.zip"
LEADS = "wikipedia/summaries_en-us.json"
API = "https://en.wikipedia.org/w/api.php"
TITLES_A_REQUEST = 20  # the most extracts that the API returns at once


def fetch_wordnet() -> Path:
    """The path of WordNet 3.0, which NLTK downloads (11 MB) if no data folder has it."""
    import nltk

    if not locate(WORDNET) and not os.environ.get("LOCATIVE_OFFLINE"):
        folder = str(cache_dir() / "nltk_data")
        nltk.download("wordnet", folder, quiet=True)
    if path := locate(WORDNET):
        return path
    raise DataUnavailable(
        "WordNet is not on this machine and could not be downloaded. Try again with a network, "
        f"or set LOCATIVE_DATA to a folder that holds NLTK's {WORDNET}."
    )


def wordnet() -> Any:
    """NLTK's reader for WordNet."""
    return _open_wordnet(fetch_wordnet())


@cache
def _open_wordnet(path: Path) -> Any:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the slow table that only other languages need."""

    nltk.data.path.append(str(path.parents[1]))  # NLTK reads only from folders that it knows
    with warnings.catch_warnings(action="ignore"):
        return English(nltk.data.ZipFilePathPointer(str(path), "wordnet/"), None)


def read_leads(path: Path, names: Sequence[str]) -> dict[str, str]:
    """Each name's lead, from a JSON object of title: text, or of title: {"extract": text}."""
    data = parse_json(read_text(path), path)
    entries = data.items() if isinstance(data, dict) else [("", None)]
    by_key = {name_key(t): e.get("extract") if isinstance(e, dict) else e for t, e in entries}
    if not all(isinstance(lead, str) for lead in by_key.values()):
        raise InputError(f'{path} should look like {{"Tiger": "The tiger is a large cat ..."}}.')
    keys = {name: name_key(name) for name in names}
    found = {n: by_key.get(key) or by_key.get(key.removesuffix("s")) for n, key in keys.items()}
    return {name: lead for name, lead in found.items() if lead}


def query_leads(names: Sequence[str], api: str) -> dict[str, str]:
    """Each name's lead from a MediaWiki API: "" for a missing or a disambiguation page."""
    leads = {}
    for start in range(0, len(names), TITLES_A_REQUEST):
        batch = names[start : start + TITLES_A_REQUEST]
        query = {"action": "query", "format": "json", "formatversion": 2, "redirects": 1}
        query |= {"prop": "extracts|pageprops", "ppprop": "disambiguation", "exlimit": "max"}
        query |= {"exintro": 1, "explaintext": 1, "titles": "|".join(batch)}
        pages: dict[str, dict[str, Any]] = {}
        moves: dict[str, dict[str, str]] = {"normalized": {}, "redirects": {}}
        more: dict[str, Any] | None = {}
        while more is not None:
            answer = _get(api, query | more)
            for page in answer["query"].get("pages", []):
                pages.setdefault(page["title"], {}).update(page)
            for kind, moved in moves.items():
                moved |= {move["from"]: move["to"] for move in answer["query"].get(kind, [])}
            more = answer.get("continue")
        for name in batch:
            title = moves["normalized"].get(name, name)
            page = pages.get(moves["redirects"].get(title, title), {})
            leads[name] = "" if "pageprops" in page else page.get("extract", "").split("\n")[0]
    return leads


def _get(api: str, query: dict[str, Any]) -> dict[str, Any]:
    request = Request(f"{api}?{urlencode(query)}", headers={"User-Agent": "Locative (research)"})
    try:
        if os.environ.get("LOCATIVE_OFFLINE"):
            raise ConnectionError("LOCATIVE_OFFLINE is set")
        with urlopen(request, timeout=20) as response:
            answer = json.load(response)
        if "query" not in answer:
            raise ValueError(answer.get("error", {}).get("info", "an unexpected answer"))
    except (OSError, HTTPException, ValueError) as error:
        raise DataUnavailable(
            f"Wikipedia's leads could not be fetched ({error}). Try again with a network, or set "
            f"LOCATIVE_DATA to a folder that holds {LEADS}."
        ) from error
    return answer


def wikipedia_leads(names: Sequence[str]) -> dict[str, str]:
    """Leads from the data folder's file, or else from Wikipedia, asked once and then cached."""
    if path := locate(LEADS):
        return read_leads(path, names)
    file = cache_dir() / "wikipedia" / "fetched.json"
    known = json.loads(file.read_bytes()) if file.exists() else {}
    if missing := [name for name in names if name not in known]:
        known |= query_leads(missing, API)
        with atomic_path(file) as scratch:
            scratch.write_text(json.dumps(known))
    return {name: known[name] for name in names if known[name]}


def ontology_for(names: Sequence[str], senses: dict[str, str] | None = None) -> Ontology:
    """The ontology of these concepts, from WordNet and Wikipedia."""
    from locative.concepts.senses import build_ontology

    return build_ontology(names, wordnet(), wikipedia_leads(names), senses)
