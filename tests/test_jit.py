import importlib.util
import os

import numba
import pytest

SOURCE = """
from locative.jit import cached_njit

@cached_njit(nogil=True)
def double(x):
    return 2 * x
"""


@pytest.mark.parametrize("writable", [True, False])
def test_code_is_kept_only_where_it_can_be(writable, tmp_path, monkeypatch):
    (tmp_path / "doubling.py").write_text(SOURCE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, os.devnull)
    if not writable:
        (tmp_path / "__pycache__").touch()  # A file in the way stops root too, as no mode does.
    spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.double(21) == 42
    assert bool(list(tmp_path.rglob("*.nbc"))) == writable
