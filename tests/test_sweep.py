import os
import subprocess
import sys

import joblib
import numpy as np
import pytest

from locative.errors import LocativeError
from locative.sweep import PACKAGE_DIGEST, _run, sweep
from studies.relations.search import fit_once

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
    assert _run(3, PACKAGE_DIGEST, dict, a=1) == (3, {"a": 1})
    with pytest.raises(LocativeError, match="other Locative code"):
        _run(3, "as it was before an edit", dict)


def test_a_dask_cluster_gives_the_same_fits():
    from distributed import Client, LocalCluster

    rng = np.random.default_rng(0)
    shared = {"X": rng.random((200, 3)), "Y": rng.random((200, 4)) < 0.4}
    shared["X_held_out"] = shared["X"][:20]
    tasks = [{"k": k, "n_init": 2, "seed": 0} for k in range(2, 10)]
    local = sweep(fit_once, tasks, shared=shared, cache=False)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        remote = sweep(fit_once, tasks, shared=shared, scheduler=address, cache=False)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert os.getpid() not in client.run(os.getpid).values()
    assert len(done) == 2 and sum(done.values()) > 0
    for here, there in zip(local, remote, strict=True):
        np.testing.assert_array_equal(here.counts, there.counts)
