"""Check that each chapter of the two replications shows more code than it hides."""

import ast
import re

from nbformat import NotebookNode

from tools import notebooks

REPLICATIONS = re.compile(r"0[1-6]_|1[0-38]_")
HIDDEN = {"remove-input", "hide-input", "remove-cell", "hide-cell"}


def code_lines(code: str) -> int:
    """A cell's lines, without blanks, comments, or the lines of prose that it gives to `say`."""
    prose: set[int] = set()
    for node in ast.walk(ast.parse("" if code.startswith("%") else code)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say" and node.args:
            text = node.args[0]
            if isinstance(text, ast.JoinedStr | ast.Constant):
                prose |= set(range(max(text.lineno, node.lineno + 1), (text.end_lineno or 0) + 1))
    lines = enumerate(map(str.strip, code.splitlines()), start=1)
    return sum(number not in prose and line[:1] not in ("", "#") for number, line in lines)


def visible_and_hidden(notebook: NotebookNode) -> tuple[int, int]:
    """How many lines of code a chapter's page shows, and how many it hides."""
    counts = [0, 0]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            counts[bool(HIDDEN & set(cell.metadata.get("tags", [])))] += code_lines(cell.source)
    return counts[0], counts[1]


def faults() -> list[str]:
    """Print each chapter's counts, and name those that hide too much."""
    found = []
    for source in notebooks.sources():
        if REPLICATIONS.match(source.stem):
            visible, hidden = visible_and_hidden(notebooks.read_source(source))
            print(f"{source.stem:<24}{visible:>4} lines visible,{hidden:>4} hidden")
            if visible <= hidden:
                found.append(f"{source.stem} hides as much code as it shows, or more")
    return found
