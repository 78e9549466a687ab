"""Many fits: in parallel, on this machine or a Dask cluster, and resumable."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import joblib

from locative.errors import DataUnavailable, InputError, LocativeError
from locative.io.files import atomic_path, cache_dir
from locative.progress import track
from locative.sources import PACKAGE_DIGEST, code_digest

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
    runs only what is missing. The key covers `shared`, the task, and the code of `function` and of
    every class or function among the arguments, with all that this code imports. Code that has no
    file, such as a notebook's, or that was edited while this process ran, is never cached.
    `cache` may name another folder, or be `False`.

    `scheduler`, or else `LOCATIVE_DASK`, is the address of a Dask scheduler whose workers have
    Locative installed. Without one, the tasks run on this machine's cores.
    """
    shared = shared or {}
    files: dict[int, Path] = {}
    results: dict[int, T] = {}
    code, edited = code_digest(function, shared, tasks)
    if cache and code and not edited:
        root = cache_dir() / "sweeps" if cache is True else Path(cache)
        folder = root / joblib.hash((code, PACKAGE_DIGEST, function, shared))
        files = {i: folder / joblib.hash(dict(task)) for i, task in enumerate(tasks)}
    for i, file in files.items():
        with suppress(OSError, ValueError):
            results[i] = _read(file)
    if missing := [i for i in range(len(tasks)) if i not in results]:
        # Workers that are already running would hold the code as it was before an edit.
        n_jobs = 1 if edited or len(missing) == 1 else -1
        with _workers(scheduler or os.environ.get("LOCATIVE_DASK"), n_jobs) as parallel:
            run = joblib.delayed(_run)
            calls = (run(i, PACKAGE_DIGEST, function, **shared, **tasks[i]) for i in missing)
            for i, result in track(parallel(calls), label, len(missing)):
                results[i] = result
                if files:
                    _keep(result, files[i])
    return [results[i] for i in range(len(tasks))]


def _keep(result: Any, file: Path) -> None:
    """Store a result after its checksum. A cache that cannot be written costs only time."""
    with suppress(OSError, InputError), atomic_path(file) as scratch:
        content = pickle.dumps(result)
        scratch.write_bytes(hashlib.sha256(content).digest() + content)


def _read(file: Path) -> Any:
    stored = file.read_bytes()
    if hashlib.sha256(stored[32:]).digest() != stored[:32]:
        raise ValueError(f"{file} is damaged.")
    return pickle.loads(stored[32:])


def _run(index: int, code: str, function: Callable[..., T], /, **arguments: Any) -> tuple[int, T]:
    if code != PACKAGE_DIGEST:
        raise LocativeError(
            "A worker has other Locative code than this process. If the source was edited, start "
            "again; on a cluster, install the same version everywhere."
        )
    return index, function(**arguments)


@contextmanager
def _workers(scheduler: str | None, n_jobs: int) -> Iterator[joblib.Parallel]:
    if not scheduler:
        yield joblib.Parallel(n_jobs=n_jobs, return_as="generator_unordered")
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise DataUnavailable('Dask is not installed. Run: pip install ".[dask]"') from error
    with Client(scheduler), joblib.parallel_config(backend="dask"):
        yield joblib.Parallel(n_jobs=-1, return_as="generator_unordered")
