import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from PIL import Image

from locative.cli import main
from locative.concepts.ontology import Concept, Edge, Ontology
from locative.datasets import knowledge, registry
from locative.datasets.concept_files import (
    load_annotator,
    read_concepts,
    read_ontology,
    write_ontology,
)
from locative.errors import InputError

FIXTURES = Path(__file__).parents[1] / "fixtures"
COLOURS = {"fire": (220, 40, 20), "grass": (30, 180, 40), "sea": (20, 60, 210)}
ONTOLOGY = Ontology([*map(Concept, COLOURS), Concept("water")], [Edge("sea", "is-a", "water")])


def paint(path, name, seed):
    noise = np.random.default_rng(seed).normal(0, 12, (24, 32, 3))
    Image.fromarray((COLOURS[name] + noise).clip(0, 255).astype(np.uint8)).save(path)


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("album"), list(COLOURS) * 12
    for number, name in enumerate(names):
        paint(folder / f"{number}.png", name, number)
    rows = [(folder / f"{i}.png", f"Look at the {name}!", name) for i, name in enumerate(names)]
    return pd.DataFrame(rows, columns=["image", "text", "concepts"])


@pytest.fixture
def run(tmp_path, monkeypatch, capfd, album):
    """Runs `locative concepts ...` in a folder with a table, an ontology and three new images."""
    monkeypatch.chdir(tmp_path)
    album.to_csv("table.csv", index=False)
    write_ontology(ONTOLOGY, "ontology.json")
    Path("new").mkdir()
    for number, name in enumerate(COLOURS):
        paint(f"new/{number}.png", name, 100 + number)

    def call(line, code=0):
        with parallel_config("sequential"), pytest.raises(SystemExit) as stop:
            main(["concepts", *line.split()])
        result = capfd.readouterr()
        assert stop.value.code == code, result.err
        return result

    return call


FIT = "fit table.csv --concepts ontology.json -n 2 -o model"
OLD = FIXTURES / "concepts-v1.locative"


def predicted(result):
    return [
        set(cell.split("|"))
        for cell in pd.read_csv(io.StringIO(result.out))["predicted"].fillna("")
    ]


@pytest.mark.parametrize("kernel", ["cchik", "cdk"])
def test_fit_annotate_and_evaluate(run, album, kernel):
    assert "tuned on 36 labelled" in run(f"{FIT} --kernel {kernel}").err
    assert predicted(run("annotate new --model model")) == [{"fire"}, {"grass"}, {"sea", "water"}]
    run("annotate table.csv --model model -o run.res")
    scores = json.loads(run("evaluate table.csv --model model --run run.res --json").out)
    assert scores["mf_samples"] == scores["others"]["run"]["mf_samples"] == 1
    assert scores["others"]["constant"]["mf_samples"] < 0.6


def test_labels_never_reach_the_svms(run, album):
    run(FIT)
    expected = load_annotator("model")[0].arrays_
    for table in (album.assign(concepts=np.roll(album["concepts"], 1)), album[["image", "text"]]):
        table.to_csv("table.csv", index=False)
        run(FIT)
        np.testing.assert_equal(load_annotator("model")[0].arrays_, expected)


@pytest.mark.filterwarnings("always::UserWarning")
def test_bad_images_are_named_and_copies_merged(run, album):
    Path("broken.jpg").write_text("no")
    extra = pd.DataFrame({"image": ["broken.jpg", album["image"][0]], "text": ["fire", "flames"]})
    pd.concat([album[:9], extra]).to_csv("table.csv", index=False)
    said = run(FIT).err
    assert "Passed over broken.jpg" in said and "from 9 distinct images" in said
    result = run("annotate broken.jpg new/0.png --model model")
    assert predicted(result) == [{""}, {"fire"}]
    assert "not an image" in result.out and "broken.jpg" in result.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("annotate absent.jpg --model old", "No image can be read"),
        ("annotate new --model table.csv", "not a Locative model"),
        ("annotate new --model cut", "truncated"),
        ("annotate table.csv --model old -o table.csv", "also an input"),
        ("annotate new new --model old -o x.res", "Two images would have the id 0"),
        ("annotate new --model old -o old", "also an input"),
        (f"{FIT} -m 0", "m must be from 1"),
        ("fit table.csv --concepts ontology.json -o table.csv", "also an input"),
        ("fit table.csv --concepts table.csv -o model", "line 1: put one concept on each line"),
    ],
)
def test_mistakes_get_a_message_and_no_output(run, line, message):
    Path("old").write_bytes(OLD.read_bytes())
    Path("cut").write_bytes(OLD.read_bytes()[:500])
    result = run(line, code=1)
    assert message in result.err
    assert not result.out and not Path("model").exists()


def test_version_1_files_still_work(run):
    Path("old").write_bytes(OLD.read_bytes())
    assert predicted(run("annotate new --model old")) == [{"fire"}, {"grass"}, {"sea", "water"}]
    assert (
        read_ontology(FIXTURES / "ontology-v1.json") == ONTOLOGY == read_ontology("ontology.json")
    )


def test_a_list_of_concepts_as_people_save_it(tmp_path):
    text = 'Concept\r\n\r\n"traffic  light",\r\ntiger = Tiger.n.02  # the cat\r\n'
    (path := tmp_path / "concepts.txt").write_text(text, encoding="utf-16")
    assert read_concepts(path) == (["traffic light", "tiger"], {"tiger": "tiger.n.02"})
    path.write_text("dog\nDog")
    with pytest.raises(InputError, match="listed twice"):
        read_concepts(path)


def test_the_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setattr("locative.concept_workflow.find_spec", lambda name: None)
    Path("concepts.txt").write_text("sea")
    assert ".[concepts]" in run("ontology concepts.txt -o out.json", code=1).err


def test_an_ontology_from_wordnet(run):
    if not registry.locate(knowledge.WORDNET):
        pytest.skip("WordNet is not in the data folder")
    Path("concepts.txt").write_text("tiger\nbig cat")
    assert "tiger = tiger.n.02" in run("ontology concepts.txt -o out.json --no-wikipedia").out
    assert read_ontology("out.json").edges == [Edge("tiger", "is-a", "big cat", "wordnet")]
