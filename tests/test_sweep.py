import os
import subprocess
import sys

import joblib
import numpy as np
import pytest

from locative import FastKMeans
from locative.errors import LocativeError
from locative.sweep import PACKAGE_DIGEST, _read, _run, sweep

CALLS, BROKEN = [], set()


def scaled(data, factor):
    if factor in BROKEN:
        raise KeyboardInterrupt
    CALLS.append(factor)
    return data.sum() * factor


def test_an_interrupted_sweep_resumes_and_other_data_does_not(monkeypatch):
    tasks, shared = [{"factor": f} for f in range(4)], {"data": np.ones(3)}
    with joblib.parallel_config(backend="sequential"):
        BROKEN.add(2)
        with pytest.raises(KeyboardInterrupt):
            sweep(scaled, tasks, shared=shared)
        BROKEN.clear()
        assert sweep(scaled, tasks, shared=shared) == [0, 3, 6, 9]
        assert CALLS == [0, 1, 2, 3]
        assert sweep(scaled, tasks, shared={"data": np.ones(2)}) == [0, 2, 4, 6]


def test_edited_code_is_not_hidden(tmp_path):
    script = "import job, locative.sweep as s; print(s.sweep(job.work, [{}]))"
    (tmp_path / "job.py").write_text("import helper\ndef work():\n    return helper.VALUE\n")
    for value in (1, 22):
        (tmp_path / "helper.py").write_text(f"VALUE = {value}\n")
        output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        assert output.strip() == f"[{value}]"


def test_a_worker_with_other_code_is_refused():
    assert _run(PACKAGE_DIGEST, False, dict, 3, a=1)[:2] == (3, {"a": 1})
    with pytest.raises(LocativeError, match="other Locative code"):
        _run("as it was before an edit", False, dict, 3)


def test_a_dask_cluster_gives_the_same_fits():
    from distributed import Client, LocalCluster

    shared = {"X": np.random.default_rng(0).random((200, 3))}
    tasks = [{"self": FastKMeans(k, n_init=2, random_state=0)} for k in range(2, 10)]
    local = sweep(FastKMeans.fit, tasks, shared=shared, cache=False)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        remote = sweep(FastKMeans.fit, tasks, shared=shared, scheduler=address, cache=False)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert os.getpid() not in client.run(os.getpid).values()
    assert len(done) == 2 and sum(done.values()) > 0
    for here, there in zip(local, remote, strict=True):
        np.testing.assert_array_equal(here.labels_, there.labels_)


MODEL = """
class Model:
    def score(self):
        from helper import BONUS
        return {} + BONUS
"""
RUN = "import model; from locative.sweep import sweep; import job\n"
RUN += "run = lambda: print(*sweep(job.work, [dict(model=model.Model(), n=n) for n in N]))\n"


@pytest.fixture
def project(tmp_path):
    """A user's model, in another folder than the function that is swept."""
    (tmp_path / "jobs").mkdir()
    work = "def work(model, n):\n    open('calls', 'a').write('.')\n    return model.score()\n"
    (tmp_path / "jobs/job.py").write_text(work)
    (tmp_path / "model.py").write_text(MODEL.format(1))
    (tmp_path / "helper.py").write_text("BONUS = 0\n")

    def run(code="run()", n=1):
        script = f"import sys; sys.path.append('jobs'); N = range({n})\n{RUN}{code}"
        return subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, text=True
        ).split()

    return run


def test_an_edited_model_is_never_answered_from_the_cache(project, tmp_path):
    assert project("run(); run()") == ["1", "1"] and (tmp_path / "calls").read_text() == "."
    (tmp_path / "model.py").write_text(MODEL.format(20))
    assert project() == ["20"]
    (tmp_path / "helper.py").write_text("BONUS = 300\n")
    assert project() == ["320"]


def test_an_edit_while_running_neither_reads_nor_spoils_the_cache(project):
    edit = f"open('model.py', 'w').write({MODEL.format(20)!r})"
    reload = "import importlib; importlib.reload(model)"
    assert project(f"run(); {edit}; run(); {reload}; run()", n=2) == "1 1 1 1 20 20".split()
    assert project() == ["20"]


def test_an_edit_before_the_first_sweep_does_not_spoil_the_cache(project):
    assert project(f"open('model.py', 'w').write({MODEL.format(20)!r}); run()") == ["1"]
    assert project() == ["20"]


def test_a_module_that_only_the_workers_load_counts(project, tmp_path):
    assert project(n=2) == ["1", "1"]
    (tmp_path / "helper.py").write_text("BONUS = 300\n")
    assert project(n=2) == ["301", "301"]


def test_two_projects_with_the_same_names_share_no_result(tmp_path):
    script = "import job, locative.sweep as s; print(*s.sweep(job.work, [{}]))"
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        (folder / "job.py").write_text(f"def work():\n    return {name!r}\n")
        output = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)
        assert output.strip() == name


def test_a_notebooks_code_is_not_cached():
    script = "def f(): return {}\nfrom locative.sweep import sweep; print(*sweep(f, [dict()]))"
    for value in "12":
        command = [sys.executable, "-c", script.format(value)]
        assert subprocess.check_output(command, text=True).strip() == value


def test_code_with_no_file_is_not_cached(tmp_path):
    for value in (1, 2):
        assert sweep(lambda value=value: value, [{}], cache=tmp_path) == [value]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b[:-2] + b"\x09."])
def test_a_damaged_result_is_computed_again(tmp_path, damage):
    assert sweep(scaled, [{"data": np.ones(1), "factor": 7}], cache=tmp_path) == [7]
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(damage(whole := file.read_bytes()))
    assert sweep(scaled, [{"data": np.ones(1), "factor": 7}], cache=tmp_path) == [7]
    assert file.read_bytes() != damage(whole) and _read(file) == 7


def test_a_cache_that_cannot_be_written_is_no_crash(tmp_path):
    (tmp_path / "file").touch()
    assert sweep(scaled, [{"data": np.ones(1), "factor": 7}], cache=tmp_path / "file") == [7]
