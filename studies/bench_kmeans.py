"""Time FastKMeans, scikit-learn and faiss on VRD's features, into results/bench_kmeans.csv.

Each measurement has a process of its own, so that its peak memory is its own. Every engine is
given the same plain array and all the cores, and has one small fit beforehand to compile or load.
"""

import multiprocessing
import platform
import resource
import sys
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from locative import FastKMeans, load_corpus
from locative.io.files import atomic_path
from locative.progress import track
from locative.relations.corpus import EDGES, ROLES
from locative.relations.features import FEATURE_SETS, LANGUAGE_SETS
from locative.relations.paper import make_features

K = 150
# Seeds for each number of restarts. The best of 100 still moves by tenths of a per cent with one.
SEEDS = {1: 3, 10: 1, 100: 5}
ENGINES = ("Locative", "scikit-learn", "faiss")
RESULT = Path(__file__).parent.parent / "results" / "bench_kmeans.csv"


def cluster(engine: str, X: np.ndarray, restarts: int, seed: int) -> tuple[np.ndarray, int | None]:
    """The centres, and the best restart's iterations. Rivals keep their own stopping rules."""
    if engine == "faiss":
        import faiss

        every_row = {"min_points_per_centroid": 1, "max_points_per_centroid": len(X)}
        model = faiss.Kmeans(X.shape[1], K, nredo=restarts, seed=seed, **every_row)
        model.train(X.astype(np.float32))
        return model.centroids.astype(float), None
    from sklearn.cluster import KMeans

    estimator = FastKMeans if engine == "Locative" else KMeans
    model = estimator(K, n_init=restarts, random_state=seed).fit(X)
    return model.cluster_centers_, model.n_iter_


def measure(engine: str, file: Path, restarts: int) -> list[dict[str, float | None]]:
    """One restart, then `restarts` of them: the median time and mean inertia over some seeds."""
    from sklearn.metrics import pairwise_distances_argmin_min

    X, rows = np.load(file), []
    cluster(engine, np.random.default_rng(0).random((2 * K, 2)), 1, 0)
    for n in (1, restarts):
        runs = []
        for seed in range(SEEDS[n]):
            started = time.perf_counter()
            centres, iterations = cluster(engine, X, n, seed)
            seconds = time.perf_counter() - started
            runs.append((seconds, (pairwise_distances_argmin_min(X, centres)[1] ** 2).sum()))
        seconds, inertia = np.median(runs, axis=0)[0], np.mean(runs, axis=0)[1]
        rows.append(
            {"restarts": n, "seeds": SEEDS[n], "seconds": seconds, "inertia": inertia}
            | {"iterations": iterations}
        )
    return [row | {"peak_mb": peak_megabytes()} for row in rows]


def peak_megabytes() -> float:
    """This process's peak resident memory, libraries and data included."""
    if sys.platform == "linux":  # There, getrusage would count the parent's peak too.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def enlarge(pairs: pd.DataFrame, n: int) -> pd.DataFrame:
    """`n` pairs drawn with replacement, each box shifted at random so that all rows differ."""
    rng, drawn = np.random.default_rng(0), pairs.sample(n, replace=True, random_state=0)
    for role in ROLES:
        edges = [f"{role}_{edge}" for edge in EDGES]
        drawn[edges] = drawn[edges].to_numpy() + np.tile(rng.normal(0, 10, (n, 2)), 2)
    return drawn


def main() -> None:
    corpus = load_corpus("vrd")
    small, full = (c.pairs[c.development] for c in (corpus.sample(5240), corpus))
    cases = [
        (features, pairs, 100 if features == "GloVe+GF" and pairs is small else 10, ENGINES)
        for features in dict.fromkeys(LANGUAGE_SETS + FEATURE_SETS)
        for pairs in (small, full)
    ]
    cases += [("GloVe+GF", enlarge(full, n), 10, ENGINES[:1]) for n in (50_000, 100_000, 200_000)]
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for features, pairs, restarts, engines in track(cases, "k-means benchmark"):
            X, file = make_features(features, corpus).fit_transform(pairs), Path(folder) / "X.npy"
            np.save(file, X)
            for engine in engines:
                case = {
                    "features": features,
                    "rows": len(X),
                    "columns": X.shape[1],
                    "engine": engine,
                }
                rows += [case | row for row in pool.apply(measure, (engine, file, restarts))]
    table = pd.DataFrame(rows)
    print(table.round(3).to_string(index=False))
    machine = f"{joblib.cpu_count()} {platform.machine()} cores"
    table = table.assign(machine=machine, corpus="VRD", first_seed=0, command="make bench")
    with atomic_path(RESULT) as scratch:
        table.to_csv(scratch, index=False, float_format="%.6g")


if __name__ == "__main__":
    main()
