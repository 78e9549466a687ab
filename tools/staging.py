"""A chapter as the book shows it, as a reader downloads it, and as other pages quote it."""

import copy
import re
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools.notebooks import named_outputs, not_available

NEEDS = """*To run this notebook, save it in the `notebooks` folder of a checkout of Locative,
since the book's `studies` are not in the wheel. There, `make data` fetches the corpora, and
`make lab` opens JupyterLab with everything installed. A chapter that uses PyTorch also needs
`make photos`. The outputs below are those of the book, version {version}.*"""
LEAST_SCALE = 1.15  # px to the point, at which text of 7 points is 8 px high
PAPERS_OWN = re.compile(r"(?:Table|Figure) \d+(?=\.)")


def _link(file: str) -> str:
    kind = Path(file).suffix[1:].upper()
    return f'<a class="download" href="../downloads/{file}" download>Download {kind}</a>'


def _figure(name: str, output: NotebookNode, downloads: Path) -> str:
    """A chart, with its layout for phones. Where it has none, it keeps its size and scrolls."""
    about = output.metadata.locative
    (downloads / f"{name}.svg").write_text(output.data["image/svg+xml"], encoding="utf-8")
    points = float(re.findall(r'viewBox="0 0 ([\d.]+)', output.data["image/svg+xml"])[0])
    alt, least = escape(about.get("title", name)), f"--least: {LEAST_SCALE * points:.0f}px"
    image = f'<img src="../downloads/{name}.svg" alt="{alt}" style="{least}">'
    if about.get("narrow"):
        (downloads / f"{name}-narrow.svg").write_text(about.narrow, encoding="utf-8")
        phone = f'<source media="(max-width: 560px)" srcset="../downloads/{name}-narrow.svg">'
        image = f"<picture>{phone}{image}</picture>"
    else:
        image = f'<div class="scroll" tabindex="0">{image}</div>'
    caption = f"<figcaption>{about.caption}</figcaption>"
    return f'<figure class="result" id="{name}">{image}{caption}{_link(f"{name}.svg")}</figure>'


def _table(name: str, output: NotebookNode, downloads: Path) -> str:
    (downloads / f"{name}.csv").write_text(output.data["text/csv"], encoding="utf-8")
    return f"{output.data['text/html'].removesuffix('</figure>')}{_link(f'{name}.csv')}</figure>"


def publish_outputs(notebook: NotebookNode, downloads: Path) -> dict[str, str]:
    """Give each named output its download and its final HTML, and return them as Markdown."""
    downloads.mkdir(parents=True, exist_ok=True)
    snippets = {}
    for name, output in named_outputs(notebook):
        if output.metadata.locative.get("caption_only"):  # The figure before it has the caption.
            output.data = {}
        elif "text/markdown" in output.data:
            snippets[name] = output.data["text/markdown"]
        else:
            html = (_table if "text/csv" in output.data else _figure)(name, output, downloads)
            output.data, snippets[name] = {"text/html": html}, f"```{{raw}} html\n{html}\n```"
    for cell in notebook.cells:
        if notice := not_available(cell):  # It stands in for whatever the cell would have named.
            for name in re.findall(r'"([a-z\d]+(?:-[a-z\d]+)+)"', cell.source):
                snippets.setdefault(name, notice.data["text/markdown"])
    return snippets


def page_cells(notebook: NotebookNode, indexed: set[str]) -> list[NotebookNode]:
    """The cells as a page shows them. `indexed` has the "Table 4"s that search finds already."""
    cells, last_notice = [], None
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cells.append(cell)
            continue
        tags = cell.metadata.setdefault("tags", [])
        notice = not_available(cell)
        repeated = notice if notice == last_notice and "remove-input" in tags else None
        cell.outputs = [o for o in cell.outputs if o.get("data") != {} and o is not repeated]
        last_notice = notice
        for output in cell.outputs:
            title = output.get("metadata", {}).get("locative", {}).get("title", "")
            if (found := PAPERS_OWN.match(title)) and found[0] not in indexed:
                indexed.add(found[0])
                cells.append(new_markdown_cell(f"```{{index}} ! {found[0]}\n```"))
        if cell.source.startswith("%%bash") and not {"remove-input", "remove-cell"} & set(tags):
            commands = cell.source.partition("\n")[2]  # as a reader would type them
            cells.append(new_markdown_cell(f"```bash\n{commands}\n```"))
            tags.append("remove-input")
        cells.append(cell)
    return cells


def for_download(notebook: NotebookNode, version: str) -> NotebookNode:
    """The notebook with its own figures, under a note of what it needs."""
    notebook = copy.deepcopy(notebook)
    for _, output in named_outputs(notebook):
        del output.metadata["locative"]
    notebook.cells.insert(0, new_markdown_cell(NEEDS.format(version=version), id="needs"))
    return notebook
