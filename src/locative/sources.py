"""A digest of the code that some objects would run, so that a cache cannot outlive an edit."""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Iterable
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

IMPORTS = re.compile(
    rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.M
)
LIBRARIES = ("numba", "numpy", "pandas", "scipy", "sklearn")
#: Each source file as this process first saw it.
_first_seen: dict[Path, bytes] = {}


def code_digest(*objects: Any) -> tuple[str | None, bool]:
    """The digest, and whether the code on disk was edited after this process may have loaded it.

    It covers the whole package of each class and function in `objects`, and whatever that imports
    in turn. An installed package counts by when it was installed. There is no digest if some code
    has no file, or is a lambda or a local function.
    """
    modules, is_named = _modules(objects)
    waiting = [_home(name) for name in (*modules, *LIBRARIES)]
    is_whole = is_named and all(waiting)
    stamps: dict[Path, bytes] = {}
    done: set[Path] = set()
    while waiting:
        for home in set(waiting.pop()) - done:
            done.add(home)
            if home.parent.name.endswith("-packages") or any(home.parent.glob("*.dist-info")):
                stamps[home] = _installed_at(home)
                continue
            for file in [home] if home.is_file() else home.rglob("*.py"):
                stamps[file] = hashlib.sha256(source := file.read_bytes()).digest()
                waiting += map(_home, _imported(source))
    edited = [_was_edited(file, stamp) for file, stamp in stamps.items()]
    return _digest(sorted(stamps.values())) if is_whole else None, any(edited)


def _modules(objects: Any) -> tuple[set[str], bool]:
    """The modules of the classes and functions in `objects`, and whether all of them have names."""
    found = set()

    class Finder(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, type | FunctionType):
                found.add(value.__module__)
            return NotImplemented

    with open(os.devnull, "wb") as nowhere:
        try:
            Finder(nowhere, pickle.HIGHEST_PROTOCOL).dump(objects)
        except (pickle.PicklingError, AttributeError, TypeError):
            return found, False
    return {name for name in found if not _is_fixed(name)}, True


def _is_fixed(module: str) -> bool:
    top = module.partition(".")[0]
    return top in ("locative", "__future__") or top in sys.stdlib_module_names


def _home(module: str) -> list[Path]:
    """The folder of a module's top package, or its one file."""
    top = module.partition(".")[0]
    loaded = sys.modules.get(top) or sys.modules.get(module)
    places: Iterable[str | None]
    if loaded is None:
        spec = find_spec(top)
        places = (spec.submodule_search_locations or [spec.origin]) if spec else []
    else:
        places = getattr(loaded, "__path__", None) or [getattr(loaded, "__file__", None)]
    return [Path(place) for place in places if place and Path(place).exists()]


def _imported(source: bytes) -> set[str]:
    lines = (b"".join(groups).decode() for groups in IMPORTS.findall(source))
    names = (name for line in lines for name in re.findall(r"(?:^|,)\s*(\w+)", line))
    return {name for name in names if not _is_fixed(name)}


def _installed_at(home: Path) -> bytes:
    file = home / "__init__.py" if (home / "__init__.py").exists() else home
    return f"{home.name} {file.stat().st_mtime_ns}".encode()


def _was_edited(file: Path, stamp: bytes) -> bool:
    """Whether it changed since an earlier sweep, or since it was compiled for a loaded module."""
    if _first_seen.setdefault(file, stamp) != stamp:
        return True
    compiled = Path(cache_from_source(str(file)))
    if not compiled.exists() or compiled.stat().st_mtime_ns >= file.stat().st_mtime_ns:
        return False
    return any(vars(m).get("__file__") == str(file) for m in list(sys.modules.values()) if m)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


PACKAGE_DIGEST = _digest(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
