import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from locative.concepts.lexicon import Lexicon
from locative.concepts.ontology import Concept, Ontology, tokens
from locative.concepts.selection import (
    bm25,
    evidence,
    image_weights,
    in_urls,
    sources,
    telling_urls,
    top_m,
    with_predecessors,
)

NAMES = ["dog", "bus", "traffic light", "horses", "sky", "fireman", "café"]
LEXICON = Lexicon([Concept("dog", kinds=["poodle"], unless=["hot dog"]), *map(Concept, NAMES[1:])])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two DOGS and a poodle.", ["dog", "dog"]),
        ("hot dogs, dogma and a busy street", []),
        ("buses at the Traffic-Lights", ["bus", "traffic light"]),
        ("trafficlight, traffic, light", ["traffic light", "traffic light"]),
        ("a horse, blue skies, skis and firemen", ["horses", "sky", "fireman"]),
        ("Le CAFÉ", ["café"]),
        ("Le cafe\u0301", ["café"]),
    ],
)
def test_mentions(text, expected):
    assert [NAMES[index] for *_, index in LEXICON.find(tokens(text))] == expected


@pytest.mark.parametrize(
    ("name", "other"),
    [("केला", "किला"), ("பல்", "பால்"), ("ข้าว", "ข่าว"), ("বল", "বিল")],
    ids=["Hindi", "Tamil", "Thai", "Bengali"],
)
def test_words_that_differ_only_in_their_marks_are_kept_apart(name, other):
    lexicon = Lexicon(Ontology([Concept(name), Concept(other)]).concepts)
    assert list(lexicon.find(tokens(f"1 {other}, ❤️{name}"))) == [(1, 2, 1), (2, 3, 0)]


def test_text_is_gathered_from_every_column_that_holds_some():
    columns = {"Title": ["Rex", None], "caption": pd.Categorical(["a dog", "sky"]), "size": [1, 2]}
    table = pd.DataFrame(
        columns | {"Alt text": [np.nan, "blue"], "KEYWORDS": [["a", "b"], []]}, [7, 3]
    )
    assert sources(table).to_dict("index") == {
        7: {"text": "Rex | a dog", "tags": "a | b", "url": ""},
        3: {"text": "sky | blue", "tags": "", "url": ""},
    }


@pytest.mark.parametrize(
    ("urls", "texts", "kept"),
    [
        (["train_1"] * 10, ["a train"] * 5 + ["a bus"] * 5, 0),  # every file
        (["train/1"] * 4 + ["val/1"] * 6, [""] * 10, 0),  # one of the splits
        (["train_1"] * 7 + ["IMG_1"] * 3, ["a train"] + ["a bus"] * 9, 0),  # the text disagrees
        (["train_1"] * 7 + ["bus_1"] * 3, ["a train"] * 3 + ["nice"] * 7, 7),
        (["train_1"] * 7 + ["bus_1"] * 3, [""] * 10, 7),
        (["train_1"], [""], 1),
    ],
)
def test_a_word_that_says_how_files_are_kept_is_no_mention(urls, texts, kept):
    table = pd.DataFrame({"url": urls, "text": texts})
    assert sum("train" in url for url in telling_urls(table)) == kept
    assert np.count_nonzero(evidence(table, Lexicon([Concept("train")]))["URL"]) == kept


def test_a_url_names_concepts_in_its_path_but_not_its_host():
    found = in_urls(["https://dog.example/blueSky/traffic%20light_02.jpg"], LEXICON)
    assert list(np.compress(found[0], NAMES)) == ["traffic light", "sky"]


def test_numbers_tell_concepts_apart():
    lexicon = Lexicon([Concept("Boeing 737"), Concept("Boeing 747")])
    assert in_urls(["boeing747_01.jpg"], lexicon).tolist() == [[False, True]]


def test_bm25_by_hand():
    # Three texts of mean length 4, two with the term: idf = ln(1 + 1.5 / 2.5). The last is absent.
    scores = bm25(np.array([[1], [2], [0], [0]]), np.array([4, 2, 6, 0]))
    short = 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 2 / 4))
    assert_allclose(scores[:, 0], np.log(1.6) * np.array([1, short, 0, 0]))


def test_weights_by_hand():
    table = pd.DataFrame(
        [("dog asleep", "", ""), ("a dog", "", "dog.jpg"), ("", "cute dog", None), ("", "", "dog")],
        columns=["text", "tags", "url"],
    )
    # Equal lengths give each text a normalised BM25 of 1; the ranks are 1, 2 and 2.
    assert_allclose(image_weights(table, LEXICON)[:, 0], [1 + 1, 1 + 0.5 + 0.5, 1 + 0.5, 0.5])


def test_a_missing_source_adds_nothing():
    parts = evidence(pd.DataFrame({"url": ["dog.jpg"]}), LEXICON)
    assert [part[0, 0] for part in parts.values()] == [0, 0, 0.5]


def test_top_m_takes_only_mentions():
    weights = np.array([[0.2, 0], [0.9, 0], [0.5, 0.1]])
    assert_array_equal(top_m(weights, 2), [[0, 0], [1, 0], [1, 1]])


def test_lists_merge_upwards_only():
    links = np.array([[False, True], [False, False]])
    assert_array_equal(with_predecessors(np.eye(2, dtype=bool), links), [[1, 1], [0, 1]])
