"""Check the README's figures against the book's stored tables.

Each figure is a link, whose title names its table, the cells that pick its row, and its column:

    Accuracy is [0.49][printed].
    [printed]: notebooks/05_results.ipynb "table-4 | GloVe+GF | Ours, as printed | Accuracy"

A link to a CSV file in results/ names no table. `python -m tools.readme 0.49` prints such a line
for each cell that rounds to 0.49.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pandas as pd
from markdown_it import MarkdownIt

from tools import notebooks
from tools.notebooks import ROOT

NUMBER = re.compile(r"(?<![\w@.,])[−-]?\d+(?:,\d{3})*(?:\.\d+)?(?:%|(?!\w|[.,]\d))")
# Numbers that name something, and measure nothing.
NAMES = re.compile(
    r"\b(?:19|20)\d\d\b|\b95% (?=interval)|\b[A-Za-z]\w*-\d+|"
    r"(?i:\b(?:python|equation|table|figure|chapter|section|version|top|\w =)s? \d+(?:\.\d+)*)"
)


@cache
def tables_in(path: Path) -> dict[str, pd.DataFrame]:
    """A chapter's stored tables by name, or a CSV file's one table under no name."""
    if path.suffix == ".csv":
        return {"": pd.read_csv(path)}
    return notebooks.tables(notebooks.read_stored(path))


def rounds_to(value: object, figure: str) -> bool:
    """Whether a cell, rounded as the figure is, gives the figure. A share may be a percentage."""
    text = figure.replace("−", "-").replace(",", "").removesuffix("%")
    if not pd.api.types.is_number(value):
        return False
    half = 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-9
    scales = (1, 100) if figure.endswith("%") else (1,)
    return any(abs(scale * value - float(text)) <= half for scale in scales)


def cell(path: Path, title: str) -> object:
    """The one cell that a link's title names. Raises `LookupError` if there is not just one."""
    *keys, column = (part.strip() for part in title.split("|"))
    if not path.is_file() or (path.suffix != ".csv" and not keys):
        raise LookupError(f"there is no such table in {path.name}")
    table = tables_in(path).get("" if path.suffix == ".csv" else keys.pop(0))
    if table is None or column not in table:
        raise LookupError(f"{path.name} has no such table, or it has no column {column!r}")
    return row_with(table, keys)[column]


def row_with(table: pd.DataFrame, cells: Sequence[str]) -> pd.Series:
    """The one row that has all of `cells`. Raises `LookupError` if there is not just one."""
    rows = [row for _, row in table.astype(object).iterrows() if set(cells) <= set(map(str, row))]
    if len(rows) != 1:
        raise LookupError(f"{len(rows)} rows match {list(cells)}")
    return rows[0]


def _texts(markdown: str) -> Iterator[tuple[str, str, str]]:
    """Each run of text outside code and images, with the address and title of its link, if any."""
    for block in MarkdownIt("commonmark").enable("table").parse(markdown):
        link, text = {}, ""
        for token in block.children or []:
            if token.type in ("link_open", "link_close"):
                yield text, str(link.get("href", "")), str(link.get("title", ""))
                link, text = token.attrs, ""
            else:
                text += token.content if token.type == "text" else " "
        yield text, "", ""


def faults(markdown: str, root: Path = ROOT) -> list[str]:
    """Each figure that has no source, or that its source does not give."""
    found = []
    for text, address, title in _texts(markdown):
        for figure in NUMBER.findall(text if title else NAMES.sub(" ", text)):
            if not title:
                found.append(f"{figure} has no source, in “{text.strip()}”")
                continue
            try:
                if not rounds_to(value := cell(root / address.partition("#")[0], title), figure):
                    found.append(f"{figure} is {value} in {title}")
            except LookupError as error:
                found.append(f"{figure} from {title}: {error}")
    return found


def sources_of(figure: str) -> Iterator[str]:
    """A link for each cell that rounds to a figure."""
    for path in sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("results/**/*.csv")]):
        for name, table in tables_in(path).items():
            rows = table.astype(object)
            # The fewest leading columns that tell the rows apart.
            keys = next((n for n in range(rows.shape[1]) if _unique(rows.iloc[:, :n])), 0)
            for _, row in rows.iterrows():
                for column in (c for c in rows if rounds_to(row[c], figure)):
                    parts = filter(None, [name, *map(str, row.iloc[:keys]), column])
                    yield f'[{figure}]: {path.relative_to(ROOT)} "{" | ".join(parts)}"'


def _unique(rows: pd.DataFrame) -> bool:
    return len(set(map(tuple, rows.astype(str).to_numpy()))) == len(rows)


if __name__ == "__main__":
    print("\n".join(line for figure in sys.argv[1:] for line in sources_of(figure)))
