"""Many fits: in parallel, on this machine or a Dask cluster, and resumable."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import joblib

from locative.errors import DataUnavailable, LocativeError
from locative.io.files import atomic_path, cache_dir
from locative.progress import track

T = TypeVar("T")


def sweep(
    function: Callable[..., T],
    tasks: Sequence[Mapping[str, Any]],
    *,
    shared: Mapping[str, Any] | None = None,
    label: str = "fits",
    scheduler: str | None = None,
    cache: bool | Path = True,
) -> list[T]:
    """Return `function(**shared, **task)` for each task, in order.

    Each result is kept in the user cache as it arrives, so a repeated or interrupted sweep
    runs only what is missing. The key covers `shared`, the task, all of Locative's source, the
    source of the package or the folder that holds `function`, and the numerical libraries'
    versions. `cache` may name another folder, or be `False`.

    `scheduler`, or else `LOCATIVE_DASK`, is the address of a Dask scheduler whose workers have
    Locative installed. Without one, the tasks run on this machine's cores.
    """
    shared = shared or {}
    files: dict[int, Path] = {}
    if cache:
        root = cache_dir() / "sweeps" if cache is True else Path(cache)
        folder = root / joblib.hash((_identity(function), shared))
        files = {i: folder / joblib.hash(dict(task)) for i, task in enumerate(tasks)}
    results = {i: joblib.load(file) for i, file in files.items() if file.exists()}
    missing = [i for i in range(len(tasks)) if i not in results]
    if missing:
        with _workers(scheduler or os.environ.get("LOCATIVE_DASK"), len(missing)) as parallel:
            run = joblib.delayed(_run)
            calls = (run(i, PACKAGE_DIGEST, function, **shared, **tasks[i]) for i in missing)
            for i, result in track(parallel(calls), label, len(missing)):
                results[i] = result
                if cache:
                    with atomic_path(files[i]) as scratch:
                        joblib.dump(result, scratch)
    return [results[i] for i in range(len(tasks))]


def _run(index: int, code: str, function: Callable[..., T], /, **arguments: Any) -> tuple[int, T]:
    if code != PACKAGE_DIGEST:
        raise LocativeError(
            "A worker has other Locative code than this process. If the source was edited, start "
            "again; on a cluster, install the same version everywhere."
        )
    return index, function(**arguments)


@contextmanager
def _workers(scheduler: str | None, n_tasks: int) -> Iterator[joblib.Parallel]:
    if not scheduler:
        yield joblib.Parallel(n_jobs=-1 if n_tasks > 1 else 1, return_as="generator_unordered")
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise DataUnavailable('Dask is not installed. Run: pip install ".[dask]"') from error
    with Client(scheduler), joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(n_jobs=-1, return_as="generator_unordered")


def _identity(function: Callable[..., Any]) -> tuple[str, ...]:
    home, depth = Path(inspect.getfile(function)), function.__module__.count(".")
    return (
        function.__module__,
        function.__qualname__,
        inspect.getsource(function),
        PACKAGE_DIGEST,
        _source_digest(home.parents[max(depth - 1, 0)], "**/*.py" if depth else "*.py"),
        *(version(name) for name in ("numpy", "scipy", "scikit-learn", "numba", "pandas")),
    )


@cache  # A process keeps the code that it imported, whatever is edited later.
def _source_digest(folder: Path, pattern: str) -> str:
    sources = (file.read_bytes() for file in sorted(folder.glob(pattern)))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


PACKAGE_DIGEST = _source_digest(Path(__file__).parent, "**/*.py")
