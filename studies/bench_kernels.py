"""Time the intersection kernel, and measure memory: `python -m studies.bench_kernels`.

The histograms are random, with the length of the classic descriptors. The run fails if the kernel
is less than 15 times as fast as scikit-learn's way, or if memory grows faster than the images.
"""

import platform
import sys
import time
import timeit
import tracemalloc

import numba
import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.metrics.pairwise import manhattan_distances

from locative.concepts.annotator import ConceptAnnotator, Settings
from locative.concepts.kernels import combine, intersection
from locative.concepts.ontology import Concept, Ontology


def histograms(count: int, seed: int = 0) -> np.ndarray:
    return combine({"random": np.random.default_rng(seed).random((count, 2500), np.float32)})


def speedup(size: int = 1500) -> float:
    """On one core, and between two sets of images, so that symmetry saves neither side anything."""
    A, B = histograms(size), histograms(size, seed=1)
    numba.set_num_threads(1)
    peer, ours = (
        min(timeit.repeat(work, timer=time.process_time, repeat=3, number=1))
        for work in (lambda: manhattan_distances(A, B), lambda: intersection(A, B))
    )
    return peer / ours


def peak_mb(size: int) -> int:
    """The most that fitting and annotating with CDK allocate, descriptors included."""
    X, names = histograms(size), ["cat", "dog", "horse", "bird"]
    model = ConceptAnnotator(Ontology([*map(Concept, names)]), Settings(m=500, n=1, kernel="cdk"))
    tracemalloc.start()
    with parallel_config("sequential"):
        model.fit(X, pd.DataFrame({"text": np.resize(names, size)})).predict(X)
    peak = tracemalloc.get_traced_memory()[1] + X.nbytes
    tracemalloc.stop()
    return peak // 10**6


if __name__ == "__main__":
    small, large = peak_mb(2000), peak_mb(20_000)
    row = {"speedup": round(speedup(), 1), "mb_2000": small, "mb_20000": large}
    about = {"machine": platform.machine(), "corpus": "random histograms", "seed": 0}
    table = pd.DataFrame([row | about]).assign(command="python -m studies.bench_kernels")
    print(table.to_string(index=False))
    table.to_csv("results/bench_kernels.csv", index=False)
    if row["speedup"] < 15 or large > 10 * small:
        sys.exit("The kernel missed its target for speed or for memory.")
