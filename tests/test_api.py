import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import locative

PAGE = (Path(__file__).parents[1] / "book/api.md").read_text(encoding="utf-8")


def test_the_manual_lists_every_top_level_name():
    listed = re.findall(r":: locative\.(\w+)$", PAGE, re.MULTILINE)
    assert set(locative.__all__) <= set(listed)


def test_importing_the_package_gives_its_metrics():
    script = "import locative; print(locative.metrics.accuracy([[1, 1]], [[1, 0]]))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0.5"


def test_the_first_example_runs(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert names["model"].score(names["pairs"], names["pairs"]["prepositions"]) > 0.3


def test_every_name_in_the_manual_exists():
    entries = re.findall(r":: (locative\S*)\n(?:   :members: (.*))?", PAGE)
    for name, members in entries:
        assert all(hasattr(resolve_name(name), m) for m in members.split(", ") if m), name
        assert resolve_name(name).__doc__
