"""From executed notebooks to HTML: notices, downloads and snippets, then Jupyter Book."""

import copy
import shutil
import subprocess
import sys
from collections.abc import Mapping
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.notebooks import ROOT, BuildError, named_outputs, write

NOTICE = """:::{admonition} Stored outputs
:class: warning
This build lacked this chapter's data or tools, so it shows the outputs stored with the source. The
end of the build's log says what was missing.
:::
"""
SNIPPET_NOTICE = "*Stored outputs: this build lacked the data or tools to compute what follows.*\n"


def stage_notebook(notebook: NotebookNode, stem: str, stage: Path, *, is_stored: bool) -> None:
    """Write a notebook as the book shows it, with its downloads and its snippets."""
    notebook = copy.deepcopy(notebook)
    downloads, snippets = stage / "extra" / "downloads", stage / "snippets"
    for folder in (downloads, snippets):
        folder.mkdir(parents=True, exist_ok=True)
    for name, output in named_outputs(notebook):
        about, data = output.metadata.locative, output.data
        link = '<a class="download" href="../downloads/{0}.{1}" download>Download {2}</a></figure>'
        if about.get("caption_only"):  # The figure before it has the caption now.
            output.data = {}
            continue
        if "text/csv" in data:
            (downloads / f"{name}.csv").write_text(data["text/csv"], encoding="utf-8")
            shown = data["text/html"].removesuffix("</figure>") + link.format(name, "csv", "CSV")
        elif "image/svg+xml" in data:
            (downloads / f"{name}.svg").write_text(data["image/svg+xml"], encoding="utf-8")
            shown = (
                f'<figure class="result" id="{name}"><a href="../downloads/{name}.svg">'
                f'<img src="../downloads/{name}.svg" alt="{escape(about.get("title", ""))}"></a>'
                f"<figcaption>{about.caption}</figcaption>{link.format(name, 'svg', 'SVG')}"
            )
        else:
            shown = None
        if shown:
            output.data = {"text/html": shown}
        snippet = f"```{{raw}} html\n{shown}\n```" if shown else data["text/markdown"]
        notice = SNIPPET_NOTICE if is_stored else ""
        (snippets / f"{name}.md").write_text(f"{notice}\n{snippet}\n", encoding="utf-8")
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    if is_stored:
        title, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[0].source = f"{title}\n\n{NOTICE}\n{rest}"
    write(nbformat.from_dict(notebook), stage / "notebooks" / f"{stem}.ipynb")


def build_html(
    notebooks: Mapping[str, NotebookNode], stored: set[str], out: Path, pages: list[str] | None
) -> None:
    """Build `out/html` afresh. With `pages`, build only those, as a preview."""
    stage = out / "source"
    shutil.rmtree(stage, ignore_errors=True)
    shutil.copytree(ROOT / "book", stage / "book", ignore=shutil.ignore_patterns("_static"))
    shutil.copytree(ROOT / "book" / "_static", stage / "_static")
    (stage / "extra").mkdir()
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, stage)
    for stem, notebook in notebooks.items():
        stage_notebook(notebook, stem, stage, is_stored=stem in stored)
    if pages:
        files = [f"notebooks/{p}" if p in notebooks else f"book/{p}" for p in pages]
        (stage / "book" / "preview.md").write_text("# Preview\n\n```{bibliography}\n```\n")
        chapters = "".join(f"- file: {file}\n" for file in files)
        toc = f"format: jb-book\nroot: book/preview\nchapters:\n{chapters}"
        (stage / "_toc.yml").write_text(toc)
    if not pages or "explorer" in pages:
        command = [sys.executable, "-m", "studies.explorer", str(stage / "extra" / "_static")]
        subprocess.run(command, cwd=ROOT, check=True)
    # A preview lacks the pages that its own link to, so its warnings are only shown.
    strict = [] if pages else ["--warningiserror", "--keep-going"]
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    build = subprocess.run(
        [*jupyter_book, "build", "--quiet", *strict, str(stage)], capture_output=True, text=True
    )
    if build.returncode:
        raise BuildError(f"Jupyter Book failed or warned.\n{build.stderr}")
    print(build.stderr, end="", file=sys.stderr)
    shutil.rmtree(out / "html", ignore_errors=True)
    (stage / "_build" / "html").rename(out / "html")
