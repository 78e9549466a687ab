"""The real encoders, on scikit-image's photographs."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from skimage import data

from locative.cli import main
from locative.concepts.ontology import Concept, Ontology
from locative.datasets import images
from locative.datasets.concept_files import write_ontology

pytestmark = pytest.mark.photos
FIXTURES = Path(__file__).parents[1] / "fixtures"
SUBJECTS = {"cat": data.chelsea, "coffee": data.coffee, "rocket": data.rocket}


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command beside crops of each subject (the fourth is new) and an astronaut."""
    monkeypatch.chdir(tmp_path)
    for name, pixels in SUBJECTS.items():
        for i in range(4):
            Image.fromarray(pixels()[10 * i :, 20 * i :]).save(
                f"{name[:3]}{i}.png", compress_level=0
            )
    Image.fromarray(data.astronaut()).save("ast.png", compress_level=0)

    def call(line, *more):
        with pytest.raises(SystemExit) as stop:
            main(["concepts", *line.split(), *map(str, more)])
        out, err = capfd.readouterr()
        assert stop.value.code == 0, err
        assert "transformers" not in err
        return pd.read_csv(io.StringIO(out), keep_default_na=False) if "annotate" in line else out

    return call


@pytest.mark.filterwarnings("always::UserWarning")
def test_the_default_learns_from_captions_and_knows_a_name_that_none_mentions(run):
    rows = [(f"{name[:3]}{i}.png", f"a {name}") for name in SUBJECTS for i in range(2)]
    pd.DataFrame(rows, columns=["image", "caption"]).to_csv("table.csv", index=False)
    write_ontology(Ontology([*map(Concept, [*SUBJECTS, "astronaut", "zebra"])]), "ontology.json")
    run("fit table.csv --concepts ontology.json -o model")
    found = run("annotate cat3.png cof3.png roc3.png ast.png -m model")
    assert [cell.split("|")[0] for cell in found["predicted"]] == [*SUBJECTS, "astronaut"]
    assert found["score_zebra"].max() < 0.2


def test_a_region_finds_a_small_object_in_its_place(tmp_path):
    scene = Image.fromarray(data.brick()).convert("RGB").resize((448, 448))
    scene.paste(Image.fromarray(data.chelsea()).resize((128, 128)), (320, 0))
    scene.save(tmp_path / "scene.png")
    regions = images._describe(tmp_path / "scene.png", "encoder")["regions"]
    row, column = divmod(np.argmax(regions @ images.encode_names(["cat"])[0]), 7)
    assert row < 2 and column > 4


@pytest.mark.parametrize(
    ("name", "gave", "tolerance"),
    [
        ("concepts-dinov2-v1", [0.5039, 0.5076, 0.4755], 0.01),  # which it gave in 16 bits
        ("concepts-tagger-v2", [0.9238, 0.9239, 0.9374], 0.002),
        ("concepts-tagger-v3", [0.6803, 0.6880, 0.6965], 0.002),
    ],
)
def test_saved_models_give_the_scores_that_they_gave(run, name, gave, tolerance):
    found = run("annotate cat3.png cof3.png roc3.png -m", FIXTURES / f"{name}.locative")
    assert list(found["predicted"]) == list(SUBJECTS)
    assert_allclose(found.filter(like="score_").to_numpy().diagonal(), gave, atol=tolerance)
