"""Time the intersection kernel and measure training's memory: `python -m studies.bench_kernels`.

The histograms are random, with the length of the classic descriptors. The run fails if the kernel
is less than 15 times as fast as scikit-learn's way, or if memory grows faster than the images.
"""

import platform
import sys
import time
import tracemalloc
from collections.abc import Callable

import numba
import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.metrics.pairwise import manhattan_distances

from locative.concepts.annotator import ConceptAnnotator, Settings
from locative.concepts.kernels import combine, intersection
from locative.concepts.ontology import Concept, Ontology

BINS, NAMES = 2500, ["cat", "dog", "horse", "bird"]
ABOUT = {
    "corpus": "random histograms",
    "seed": 0,
    "command": "python -m studies.bench_kernels",
}


def histograms(count: int, seed: int = 0) -> np.ndarray:
    return combine({"random": np.random.default_rng(seed).random((count, BINS), np.float32)})


def best_time(work: Callable[[], np.ndarray], repeats: int) -> tuple[float, np.ndarray]:
    times = []
    for _ in range(repeats):
        start, result = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), result


def speed(size: int = 1500) -> pd.DataFrame:
    """Two different sets of images, so that symmetry saves neither side anything."""
    A, B = histograms(size), histograms(size, seed=1)
    # min(a, b) = (a + b - |a - b|) / 2
    reference, expected = best_time(
        lambda: (A.sum(axis=1)[:, None] + B.sum(axis=1) - manhattan_distances(A, B)) / 2, 2
    )
    threads = numba.get_num_threads()
    numba.set_num_threads(1)  # as scikit-learn uses one
    seconds, found = best_time(lambda: intersection(A, B), 5)
    rows = [
        ("scikit-learn's manhattan_distances", reference, 0.0),
        ("Locative", seconds, np.abs(found - expected).max()),
    ]
    numba.set_num_threads(threads)
    frame = pd.DataFrame(rows, columns=["method", "seconds", "largest difference"])
    machine = f"one {platform.machine()} core"
    return frame.assign(
        speedup=reference / frame["seconds"], images=size, bins=BINS, machine=machine
    )


def memory(sizes: tuple[int, ...] = (2000, 20000)) -> pd.DataFrame:
    """The peak of what fitting and annotating allocate, with every SVM in this process."""
    rows = []
    for size in sizes:
        X, text = histograms(size), pd.DataFrame({"text": np.resize(NAMES, size)})
        for kernel in ("cchik", "cdk"):
            ontology = Ontology([Concept(name) for name in NAMES])
            annotator = ConceptAnnotator(ontology, Settings(m=500, n=1, kernel=kernel))
            tracemalloc.start()
            with parallel_config("sequential"):
                annotator.fit(X, text).predict(X)
            peak = tracemalloc.get_traced_memory()[1] + X.nbytes
            tracemalloc.stop()
            rows.append((kernel.upper(), size, peak // 10**6, 4 * size**2 // 10**6))
    return pd.DataFrame(rows, columns=["kernel", "images", "peak MB", "a whole kernel matrix, MB"])


def main() -> None:
    tables = {"kernel_speed": speed(), "kernel_memory": memory()}
    for name, table in tables.items():
        print(table.to_string(index=False), end="\n\n")
        table.assign(**ABOUT).to_csv(f"results/{name}.csv", index=False, float_format="%.4g")
    peaks = tables["kernel_memory"].groupby("kernel")["peak MB"]
    if tables["kernel_speed"]["speedup"].max() < 15 or (peaks.last() > 10 * peaks.first()).any():
        sys.exit("The kernel missed its target for speed or for memory.")


if __name__ == "__main__":
    main()
