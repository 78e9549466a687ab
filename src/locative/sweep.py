"""Many fits: in parallel, on this machine or a Dask cluster, and resumable."""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import joblib

from locative.errors import DataUnavailable, InputError, LocativeError
from locative.io.files import atomic_path, cache_dir
from locative.progress import track

T = TypeVar("T")
#: The file of each module that some work loaded, and when it was last changed.
Stamps = dict[str, int | None]
PACKAGE_DIGEST = joblib.hash([f.read_bytes() for f in sorted(Path(__file__).parent.rglob("*.py"))])
_first_seen: Stamps = {}
_imported_at = time.time_ns()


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
    runs only what is missing. A result is used again only if its arguments are the same, and no
    module that was loaded when it was computed has changed since. Code that has no file, such as a
    notebook's, or that was edited while this process ran, is never cached.
    `cache` may name another folder, or be `False`.

    `scheduler`, or else `LOCATIVE_DASK`, is the address of a Dask scheduler whose workers have
    Locative installed. Without one, the tasks run on this machine's cores.
    """
    shared = shared or {}
    files: dict[int, Path] = {}
    results: dict[int, T] = {}
    loaded = _loaded()
    edited = _was_edited(loaded)
    if cache and not edited and _has_files(function, shared, tasks):
        root = cache_dir() / "sweeps" if cache is True else Path(cache)
        places = [os.path.abspath(place) for place in sys.path]  # which give names their meaning
        folder = root / joblib.hash((PACKAGE_DIGEST, places, function, shared))
        files = {i: folder / joblib.hash(dict(task)) for i, task in enumerate(tasks)}
    for i, file in files.items():
        with suppress(OSError, ValueError):
            results[i] = _read(file)
    if missing := [i for i in range(len(tasks)) if i not in results]:
        # Workers that are already running would hold the code as it was before an edit.
        n_jobs = 1 if edited or len(missing) == 1 else -1
        with _workers(scheduler or os.environ.get("LOCATIVE_DASK"), n_jobs) as parallel:
            run = partial(joblib.delayed(_run), PACKAGE_DIGEST, bool(files), function)
            calls = (run(i, **shared, **tasks[i]) for i in missing)
            for i, result, used in track(parallel(calls), label, len(missing)):
                results[i] = result
                if files:
                    stamps = {f: _first_seen.setdefault(f, _stamp(f)) for f in {*loaded, *used}}
                    _keep((stamps, result), files[i])
    return [results[i] for i in range(len(tasks))]


def _loaded() -> dict[str, str]:
    """Each loaded module's source and compiled file. An installed package counts as one module."""
    found = {}
    for name, module in list(sys.modules.items()):
        about = getattr(module, "__dict__", {})
        file, is_standard = about.get("__file__"), name.partition(".")[0] in sys.stdlib_module_names
        if isinstance(file, str) and not (is_standard or ("." in name and "-packages" in file)):
            found[file] = about.get("__cached__") or ""
    return found


def _stamp(file: str) -> int | None:
    return os.stat(file).st_mtime_ns if os.path.exists(file) else None


def _changed(stamps: Stamps) -> bool:
    return any(_stamp(file) != stamp for file, stamp in stamps.items())


def _was_edited(loaded: Mapping[str, str]) -> bool:
    """Whether a source has changed since an earlier sweep, or since it was compiled and loaded."""
    stamps = {file: _first_seen.setdefault(file, _stamp(file)) or 0 for file in loaded}
    own = (file for file in loaded if "-packages" not in file)
    is_newer = (stamps[file] > (_stamp(loaded[file]) or _imported_at) for file in own)
    return _changed(_first_seen) or any(is_newer)


def _has_files(*objects: Any) -> bool:
    """Whether all their code is in files, and none is a notebook's, a lambda or local."""
    try:
        content = pickle.dumps(objects, protocol=5, buffer_callback=lambda array: None)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return hasattr(sys.modules["__main__"], "__file__") or b"__main__" not in content


def _keep(result: Any, file: Path) -> None:
    """Store a result after its checksum. A cache that cannot be written costs only time."""
    with suppress(OSError, InputError), atomic_path(file) as scratch:
        content = pickle.dumps(result)
        scratch.write_bytes(hashlib.sha256(content).digest() + content)


def _read(file: Path) -> Any:
    stored = file.read_bytes()
    if hashlib.sha256(stored[32:]).digest() != stored[:32]:
        raise ValueError(f"{file} is damaged.")
    stamps, result = pickle.loads(stored[32:])
    if _changed(stamps):
        raise ValueError(f"The code behind {file} has changed.")
    return result


def _run(
    code: str, is_kept: bool, function: Callable[..., T], index: int, /, **arguments: Any
) -> tuple[int, T, list[str]]:
    if code != PACKAGE_DIGEST:
        raise LocativeError(
            "A worker has other Locative code than this process. If the source was edited, start "
            "again; on a cluster, install the same version everywhere."
        )
    return index, function(**arguments), list(_loaded()) if is_kept else []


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
