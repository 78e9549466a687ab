import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

from locative.errors import InputError, LocativeError
from locative.io.files import atomic_path
from locative.io.guard import one_run
from locative.io.output import check_output, write_lines, write_table
from locative.io.text import read_text

TUPLES = pd.DataFrame(
    {
        "note": ["-1e-05", "=1", "-2,5"],
        "predicted": [("on", "near"), (), ("in",)],
        "scores": [(0.9, 0.25), (), (1.0,)],
    }
)
LISTS = TUPLES.assign(
    **{
        name: pd.arrays.ArrowExtensionArray(pa.array(TUPLES[name]))
        for name in ("predicted", "scores")
    }
)


@pytest.mark.parametrize("frame", [TUPLES, LISTS])
def test_blocks_of_tuples_or_lists(tmp_path, frame):
    blocks = [frame[:0], frame[:1], frame[1:2], frame[:0], frame[2:]]
    write_table(iter(blocks), tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text().splitlines() == [
        "note\tpredicted\tscores",
        "-1e-05\ton|near\t0.9|0.25",
        "'=1\t\t",
        "-2,5\tin\t1",
    ]
    write_table(iter(blocks), tmp_path / "a.jsonl")
    rows = list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()))
    assert [row["scores"] for row in rows] == [[0.9, 0.25], [], [1]]
    assert rows[0]["predicted"] == ["on", "near"]


@pytest.mark.parametrize("name", [None, "new/a.csv"])
def test_a_late_failure_leaves_nothing(tmp_path, capsys, name):
    def blocks():
        yield from [TUPLES] * 5
        assert not list(tmp_path.iterdir())  # so nothing is left even if the run is killed
        raise InputError("late")

    with pytest.raises(InputError, match="late"):
        write_table(blocks(), name and tmp_path / name)
    assert capsys.readouterr().out == "" and not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path, mode):
    (tmp_path / "a").touch()
    (tmp_path / "a").chmod(mode)
    (tmp_path / "link").symlink_to("a")
    write_lines(["new"], tmp_path / "link")
    assert (tmp_path / "a").read_text() == "new\n"
    assert (tmp_path / "a").stat().st_mode & 0o777 == mode


def test_a_log_is_added_to_and_a_csv_needs_few_imports(tmp_path):
    code = """if True:
        import pathlib, sys
        import locative.cli.inputs, locative.io.tables.pairs
        from locative.io.output import write_lines
        slow = "PIL yaml rich.console pooch sklearn scipy pyarrow.parquet openpyxl".split()
        write_lines([[m for m in slow if m in sys.modules]], pathlib.Path("/dev/stdout"))"""
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
        write_lines(["last"], tmp_path / f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "earlier\n[]\nlast\n"


def test_a_run_that_is_told_to_stop_clears_up(tmp_path):
    with pytest.raises(SystemExit), one_run(), atomic_path(tmp_path / "a") as scratch:
        scratch.write_text("half")
        signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
    assert not list(tmp_path.iterdir()) and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_no_output_is_an_input_or_another_output(tmp_path):
    (tmp_path / "a").write_text("mine")
    os.link(tmp_path / "a", tmp_path / "b")
    steps = [lambda: read_text(tmp_path / "a"), lambda: check_output(tmp_path / "b")]
    for first, second in (steps, steps[::-1]):
        with one_run():
            first()
            with pytest.raises(LocativeError, match="b is also an input"):
                second()
    with one_run():
        check_output(tmp_path / "c")
        with pytest.raises(InputError, match="two outputs"):
            check_output(tmp_path / "d" / ".." / "c")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on a file's size to set")
@pytest.mark.parametrize("size", [10_000, 2**23])  # held in memory first, and on disk
def test_no_room_names_the_file_and_keeps_the_older_one(tmp_path, size):
    import resource

    (tmp_path / "a.txt").write_text("older")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="a.txt"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            write_lines(["x" * size], tmp_path / "a.txt")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]
