"""Which parts of the project may import which."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "locative"
OUTER = {"locative.io", "locative.datasets", "locative.report", "locative.cli", "locative.workflow"}


def imported(source, package):
    """Every module that a source may import, at any depth of its code."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.split(".")[: len(package.split(".")) - node.level + 1]
            module = ".".join([*(above if node.level else []), *filter(None, [node.module])])
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_every_form_of_import_is_seen():
    source = "import a.b\nfrom locative import io\ndef f():\n    from ..report import style"
    found = set(imported(source, "locative.relations"))
    assert found == {"a.b", "locative.io", "locative.report.style"}


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        (".", {"studies", "tools"}),
        ("relations", OUTER | {"locative.concepts"}),
        ("concepts", OUTER | {"locative.relations"}),
        ("io", OUTER - {"locative.io"}),
    ],
)
def test_imports_flow_one_way(folder, barred):
    files = list((PACKAGE / folder).rglob("*.py"))
    assert files
    for file in files:
        package = ".".join(file.relative_to(PACKAGE.parent).parent.parts)
        for name in imported(file.read_text(encoding="utf-8"), package):
            assert not any(f"{name}.".startswith(f"{bar}.") for bar in barred), f"{file}: {name}"


@pytest.mark.parametrize(
    ("arguments", "barred"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["predict", "examples/street.csv"], {"sklearn", "numba", "scipy", "matplotlib", "torch"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, barred):
    command = [sys.executable, "-X", "importtime", "-m", "locative", *arguments]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in modules
    assert not barred & modules
