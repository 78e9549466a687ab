import pandas as pd
import pytest

from locative.datasets import registry
from locative.datasets.imageclef import read_run, run_lines
from locative.errors import InputError
from locative.metrics import map_samples


def test_each_image_may_have_its_own_concepts(tmp_path):
    lines = ["007 0.900000 1 0.200000 0", "b 0.500000 0 0.600000 1"]
    (path := tmp_path / "run.res").write_text("\r\n\r\n".join(lines))
    chosen, scores = read_run(path, [["cat", "dog"], ["dog", "sky"]])
    assert chosen.loc["007"].to_dict() == {"cat": True, "dog": False, "sky": False}
    assert map_samples([[1, 0, 0], [0, 1, 0]], scores) == (1 + 1 / 2) / 2
    assert run_lines(chosen, scores) == lines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 0.5", "line 1: expected"),
        ("a 0.5 2", "decision 0 or 1"),
        ("a nan 1", "must be a number"),
        ("a 0.5 1\n\nb x 1", "line 3: each score"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, message):
    (path := tmp_path / "run.res").write_text(text)
    with pytest.raises(InputError, match=message):
        read_run(path, ["cat"])


def test_an_image_with_no_scores_still_gets_a_whole_line():
    scores = pd.DataFrame({"cat": [0.9], "dog": [0.2]}, ["a"])
    listed = ["unreadable", "a"]
    assert run_lines((scores > 0.5).reindex(listed), scores.reindex(listed)) == [
        "unreadable 0.000000 0 0.000000 0",
        "a 0.900000 1 0.200000 0",
    ]


def test_an_id_with_a_space_cannot_be_written():
    frame = pd.DataFrame({"cat": [1]}, ["my cat"])
    with pytest.raises(InputError, match="Rename 'my cat'"):
        run_lines(frame, frame)


def test_a_real_run_survives_reading_and_writing():
    path = registry.locate("imageclef/baseline_occurrence_devel_sift.res")
    if not path:
        pytest.skip("the ImageCLEF run is not in the data folder")
    lines = [line.strip() for line in path.read_text().splitlines()]
    lists = [list(map(str, range(len(line.split()) // 2))) for line in lines]
    assert run_lines(*read_run(path, lists)) == lines
