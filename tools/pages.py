"""From executed notebooks to HTML: stage the pages, run Jupyter Book, then add the downloads."""

import copy
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from studies.notebook import listed
from tools import citation, staging
from tools.notebooks import ROOT, BuildError, write

NOTICE = """:::{{admonition}} Stored outputs
:class: warning
This build lacked the data or tools to compute {}, so it shows the outputs stored with the
source. The end of the build's log says what was missing.
:::
"""
INCLUDE = re.compile(r"\{include\} \.\./snippets/([\w-]+)\.md")


def _under_title(markdown: str, notice: str) -> str:
    title, _, rest = markdown.partition("\n")
    return f"{title}\n\n{notice}\n{rest}"


def stage_chapters(
    notebooks: Mapping[str, NotebookNode], stored: set[str], stage: Path
) -> dict[str, str]:
    """Write the chapters, their downloads and their snippets. Return each snippet's chapter."""
    (stage / "snippets").mkdir(parents=True)
    origins = {}
    indexed: dict[str, set[str]] = defaultdict(set)
    for stem, notebook in copy.deepcopy(dict(notebooks)).items():
        for name, text in staging.publish_outputs(notebook, stage / "extra" / "downloads").items():
            (stage / "snippets" / f"{name}.md").write_text(f"{text}\n", encoding="utf-8")
            origins[name] = stem
        # Each paper has a Table 1, and its chapters share their first digit.
        notebook.cells = staging.page_cells(notebook, indexed[stem[0]])
        if stem in stored:
            notice = NOTICE.format("this chapter")
            notebook.cells[0].source = _under_title(notebook.cells[0].source, notice)
        write(notebook, stage / "notebooks" / f"{stem}.ipynb")
    return origins


def with_notice(markdown: str, origins: Mapping[str, str], stored: set[str]) -> str:
    """A prose page that says once which of the results that it quotes were not computed afresh."""
    quoted = {origins[name] for name in INCLUDE.findall(markdown) if name in origins}
    if not quoted & stored:
        return markdown
    links = listed(f"[](../notebooks/{stem}.ipynb)" for stem in sorted(quoted & stored))
    what = "this page's results" if quoted <= stored else f"what this page quotes from {links}"
    first = next(m.start() for m in INCLUDE.finditer(markdown) if origins.get(m[1]) in stored)
    heading = markdown.rfind("\n#", 0, first) + 1  # that of the first section to quote one
    return markdown[:heading] + _under_title(markdown[heading:], NOTICE.format(what))


def _jupyter_book(stage: Path, *, strict: bool) -> None:
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--quiet", *(["--warningiserror", "--keep-going"] if strict else [])]
    build = subprocess.run([*command, *options, str(stage)], capture_output=True, text=True)
    if build.returncode:
        raise BuildError(f"Jupyter Book failed or warned.\n{build.stderr}")
    print(build.stderr, end="", file=sys.stderr)


def _add_downloads(notebooks: Mapping[str, NotebookNode], html: Path, version: str) -> None:
    """Put whole notebooks behind the download buttons, and let every download work from disk."""
    for staged in html.glob("_sources/notebooks/*.ipynb"):
        write(staging.for_download(notebooks[staged.stem], version), staged)
    for file in [*html.glob("_sources/*/*"), *html.glob("downloads/*")]:
        if not file.name.endswith("-narrow.svg"):  # _static/downloads.js loads these.
            call = f"saveDownload({json.dumps(file.name)}, {json.dumps(file.read_text('utf-8'))});"
            file.with_name(f"{file.name}.js").write_text(call, encoding="utf-8")


def build_html(
    notebooks: Mapping[str, NotebookNode], stored: set[str], out: Path, pages: list[str] | None
) -> None:
    """Build `out/html` afresh. With `pages`, build only those, as a preview."""
    stage = out / "source"
    shutil.rmtree(stage, ignore_errors=True)
    shutil.copytree(ROOT / "book", stage / "book")
    shutil.copytree(ROOT / "book" / "_static", stage / "_static")
    (stage / "extra").mkdir()
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, stage)
    origins, cited = stage_chapters(notebooks, stored, stage), citation.details(ROOT)
    (stage / "snippets" / "cite.md").write_text(citation.snippet(cited), encoding="utf-8")
    for page in stage.glob("book/*.md"):
        page.write_text(with_notice(page.read_text("utf-8"), origins, stored), encoding="utf-8")
    if pages:
        files = [f"notebooks/{p}" if p in notebooks else f"book/{p}" for p in pages]
        bibliography = "" if "references" in pages else "```{bibliography}\n```\n"
        (stage / "book" / "preview.md").write_text(f"# Preview\n\n{bibliography}")
        chapters = "".join(f"- file: {file}\n" for file in files)
        toc = f"format: jb-book\nroot: book/preview\nchapters:\n{chapters}"
        (stage / "_toc.yml").write_text(toc)
    if not pages or "explorer" in pages:
        command = [sys.executable, "-m", "studies.explorer", str(stage / "extra" / "_static")]
        subprocess.run(command, cwd=ROOT, check=True)
    # A preview lacks the pages that its own link to, so its warnings are only shown.
    _jupyter_book(stage, strict=not pages)
    _add_downloads(notebooks, stage / "_build" / "html", cited["version"])
    shutil.rmtree(out / "html", ignore_errors=True)
    (stage / "_build" / "html").rename(out / "html")
