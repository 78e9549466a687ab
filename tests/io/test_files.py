import zipfile

import numpy as np
import pandas as pd
import pytest

from locative.errors import InputError
from locative.io.files import atomic_path, spreadsheet_safe
from locative.io.saved.archive import load_model, save_model


@pytest.fixture
def saved(tmp_path):
    save_model(tmp_path / "m", "toy", 2, {"name": "é"}, {"a": np.arange(1000)})
    return tmp_path / "m"


def test_round_trip(saved):
    meta, arrays = load_model(saved, "toy", 2)
    assert meta == {"name": "é"}
    assert arrays["a"].tolist() == list(range(1000))


def test_wrong_files_say_what_they_are(saved, tmp_path):
    with pytest.raises(InputError, match="newer"):
        load_model(saved, "toy", 1)
    with pytest.raises(InputError, match="is a toy model"):
        load_model(saved, "other", 2)
    zipfile.ZipFile(tmp_path / "zip", "w").close()
    (tmp_path / "text").write_text("hello")
    for name in ("zip", "text"):
        with pytest.raises(InputError, match="not a Locative model"):
            load_model(tmp_path / name, "toy", 2)
    for size in (len(saved.read_bytes()) - 1, 100, 2, 0):
        saved.write_bytes(saved.read_bytes()[:size])
        with pytest.raises(InputError, match="truncated"):
            load_model(saved, "toy", 2)


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        save_model(tmp_path / "m", "toy", 1, {}, {"a": np.array([{}])})
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(saved):
    before = saved.read_bytes()
    with pytest.raises(RuntimeError), atomic_path(saved) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_formulas_stay_text():
    frame = pd.DataFrame({"=a": ["=1+1", "@x", "-3.5", "-x", "NA"], "n": [-1, 2, 3, 4, 5]})
    assert spreadsheet_safe(frame).to_dict("list") == {
        "'=a": ["'=1+1", "'@x", "-3.5", "'-x", "NA"],
        "n": [-1, 2, 3, 4, 5],
    }
