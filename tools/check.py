"""Checks on the book: `pairs` (notebooks are in step), `drift`, and `pages` (they work offline)."""

import io
import re
import shutil
import sys

import nbformat
import pandas as pd
from nbformat import NotebookNode

from tools import notebooks

# A fresh number may differ from the stored one by this much, or by this share if it is over 1.
TOLERANCE = 0.02
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)")


def tables(notebook: NotebookNode) -> dict[str, pd.DataFrame]:
    """The tables that a notebook shows, by name."""
    return {
        name: pd.read_csv(io.StringIO(output.data["text/csv"]))
        for name, output in notebooks.named_outputs(notebook)
        if "text/csv" in output.data
    }


def alike(stored: object, fresh: object) -> bool:
    """Whether two cells have the same words and close numbers, as in `0.30 [0.27, 0.32]`."""
    old, new = (NUMBER.split(str(cell).replace("−", "-")) for cell in (stored, fresh))
    return old[::2] == new[::2] and all(
        abs(float(a) - float(b)) <= TOLERANCE * max(abs(float(a)), 1)
        for a, b in zip(old[1::2], new[1::2], strict=True)
    )


def differences(stored: dict[str, pd.DataFrame], fresh: dict[str, pd.DataFrame]) -> list[str]:
    """The first cell of each column in which fresh tables have drifted from the stored ones."""
    found = [
        f"{name} is only stored, or only fresh" for name in sorted(stored.keys() ^ fresh.keys())
    ]
    for name in sorted(stored.keys() & fresh.keys()):
        old, new = stored[name], fresh[name]
        if old.shape != new.shape or list(old) != list(new):
            found.append(f"{name} has other rows or columns")
            continue
        for column in old:
            for row, (a, b) in enumerate(zip(old[column], new[column], strict=True), start=1):
                if not alike(a, b):
                    found.append(f"{name}, row {row}, {column}: stored {a}, fresh {b}")
                    break
    return found


def drift() -> list[str]:
    """Compare each notebook that the last build executed with its stored outputs."""
    problems, compared = [], 0
    for source in notebooks.sources():
        executed = notebooks.ROOT / "_build" / "executed" / f"{source.stem}.ipynb"
        if not executed.exists():
            # Only the encoder's chapter may go unrun: it needs PyTorch.
            report = print if source.stem == "25_encoder" else problems.append
            report(f"{source.stem}: not compared, as the last build could not execute it")
            continue
        fresh = tables(nbformat.read(executed, as_version=4))
        stored = tables(notebooks.read_stored(source))
        problems += [f"{source.stem}: {problem}" for problem in differences(stored, fresh)]
        compared += len(fresh)
    print(f"Compared {compared} tables, with a tolerance of {TOLERANCE}.")
    return problems if compared else ["There was nothing to compare. Run `make book` first."]


def pairs() -> list[str]:
    """Find each `.ipynb` that lacks its source, or whose cells are not its source's."""
    stored = sorted((notebooks.ROOT / "notebooks").glob("*.ipynb"))
    orphans = [f"{p.name} has no source" for p in stored if not p.with_suffix(".py").exists()]
    stale = (source for source in notebooks.sources() if not notebooks.in_step(source))
    return orphans + [f"{source.stem}.ipynb is out of step with its source" for source in stale]


# What is wrong with the open page.
FAULTS = """() => Object.entries({
    "an equation is not typeset": [...document.querySelectorAll(".math")].some(
        (math) => !math.querySelector("mjx-container") || math.querySelector("mjx-merror")),
    "an image is broken": [...document.images].some((image) => !image.naturalWidth),
    "it is wider than the screen": document.documentElement.scrollWidth > innerWidth,
}).filter(([, found]) => found).map(([fault]) => fault)"""


def pages() -> list[str]:
    """Open each built page from disk at phone width, with no network; try the menu and search."""
    from playwright.sync_api import sync_playwright

    html, problems = notebooks.ROOT / "_build" / "html", []
    files = sorted([*html.glob("book/*.html"), *html.glob("notebooks/*.html")])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
        page.on("requestfailed", lambda request: problems.append(f"cannot load {request.url}"))
        for file in files:
            page.goto(file.as_uri())
            page.evaluate("() => window.MathJax?.startup?.promise")
            problems += [f"{file.name}: {fault}" for fault in page.evaluate(FAULTS)]
        page.locator(".primary-toggle:visible").click()
        page.wait_for_selector("dialog[open] .bd-links")
        page.goto((html / "search.html").as_uri() + "?q=preposition")
        page.wait_for_selector("ul.search li")
    print(f"Opened {len(files)} pages.")
    return problems


if __name__ == "__main__":
    if failures := {"pairs": pairs, "drift": drift, "pages": pages}[sys.argv[1]]():
        advice = [] if sys.argv[1] == "pages" else ["If the change is meant, run `make refresh`."]
        sys.exit("\n".join(failures + advice))
