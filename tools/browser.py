"""Try the built book in Chromium, from disk and with no network, as a reader would."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import nbformat
import pandas as pd
from playwright.sync_api import Page, Request, TimeoutError, sync_playwright

from tools import citation
from tools.notebooks import ROOT

PHONE, DESKTOP, PAPER = 390, 1280, 718  # px. The last is A4 inside the printer's margins.
SMALLEST_TEXT = 8  # px
MOST_WORDS, MOST_TABLES = 40_000, 80

# What is wrong with the open page, at any width.
FAULTS = """() => Object.entries({
    "an equation is not typeset": [...document.querySelectorAll(".math")].some(
        (math) => !math.querySelector("mjx-container") || math.querySelector("mjx-merror")),
    "an image is broken": [...document.images].some((image) => !image.naturalWidth),
    "it is wider than the screen": document.documentElement.scrollWidth > innerWidth,
    "a command includes %%bash": [...document.querySelectorAll("pre")].some(
        (code) => code.textContent.includes("%%bash")),
    "two elements share an id": [...document.querySelectorAll("article [id]")].some(
        (element) => document.getElementById(element.id) !== element),
    "it gives its notice twice": document.body.textContent.split("Stored outputs").length > 2,
}).filter(([, found]) => found).map(([fault]) => fault)"""
# The tables that are wider than their section.
CUT_OFF = """() => [...document.querySelectorAll("article table")].filter((table) =>
    table.scrollWidth > 1 + Math.min(
        table.closest("section").clientWidth, table.closest(".scroll")?.clientWidth ?? Infinity)
).map((table) => table.closest("figure")?.id ?? table.rows[0].innerText.trim().split(/\\s/)[0])"""
# The tables whose labels leave the screen, or take most of it, when they are scrolled to the end.
LABELS_LOST = """() => [...document.querySelectorAll(".scroll:has(table)")].filter((box) => {
    box.scrollTo({left: 1e5, top: 1e5, behavior: "instant"});
    const frame = box.getBoundingClientRect();
    const head = box.querySelector("thead").getBoundingClientRect();
    const row = box.querySelector("tr:last-child > .row_heading")?.getBoundingClientRect();
    const astray = row && (row.left < frame.left - 2 || row.width > frame.width / 2);
    return head.top < frame.top - 2 || (box.scrollLeft && astray);
}).map((box) => box.closest("figure").id)"""
# The charts that do not fit.
CHARTS_CUT = """() => [...document.querySelectorAll("figure.result img")].filter((image) =>
    image.width > image.closest("figure").clientWidth + 1).map((i) => i.closest("figure").id)"""
# A page's words, in prose, code and tables, and how many tables it has.
SIZE = """() => [document.querySelector("article").innerText.match(/\\S+/g).length,
    document.querySelectorAll("article table").length]"""
# Whether the table or figure that the address names starts in the upper half of the screen.
LANDED = """() => {
    const top = document.querySelector("figure:target")?.getBoundingClientRect().top;
    return top > 0 && top < innerHeight / 2;
}"""
CHARTS = "(images) => images.map((image) => [image.currentSrc, image.width])"


def _text_size(svg: str, shown_width: float) -> float:
    """The height in px of a chart's smallest text, when the chart is shown at some width."""
    width = float(re.findall(r'viewBox="0 0 ([\d.]+)', svg)[0])
    sizes = [float(size) for size in re.findall(r"font(?:-size)?:[^;]*?([\d.]+)px", svg)]
    return min(sizes, default=float("inf")) * shown_width / width


def _open(page: Page, file: Path, width: int) -> None:
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(file.as_uri())
    page.evaluate("() => window.MathJax?.startup?.promise")
    page.evaluate("() => document.querySelectorAll('details').forEach((d) => { d.open = true; })")


def layout_faults(page: Page, file: Path) -> Iterator[str]:
    """What cannot be read on one page: on a phone, at a desk, or on paper."""
    _open(page, file, PHONE)
    yield from page.evaluate(FAULTS)
    yield from (f"{name} loses its labels on a phone" for name in page.evaluate(LABELS_LOST))
    yield from (f"the chart {name} is cut off on a phone" for name in page.evaluate(CHARTS_CUT))
    for address, width in page.locator("figure.result img").evaluate_all(CHARTS):
        svg = Path(url2pathname(urlparse(address).path))
        if (size := _text_size(svg.read_text(encoding="utf-8"), width)) < SMALLEST_TEXT:
            yield f"{svg.name} has text of {size:.1f} px on a phone"
    for media, width in (("screen", DESKTOP), ("print", PAPER)):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        yield from (f"the table {name} is cut off ({media})" for name in page.evaluate(CUT_OFF))
    page.emulate_media(media="screen")


def _download(page: Page, selector: str) -> Path:
    with page.expect_download(timeout=10_000) as download:
        page.locator(selector).first.dispatch_event("click")
    return download.value.path()


def download_faults(page: Page, html: Path) -> Iterator[str]:
    """Download a notebook, a chart and a table, and look in the tables that are not tried."""
    _open(page, html / "notebooks" / "01_data.html", DESKTOP)
    cells = nbformat.read(_download(page, 'a[href$=".ipynb"]'), as_version=4).cells
    if not any("image/png" in o.get("data", {}) for c in cells for o in c.get("outputs", [])):
        yield "a downloaded notebook has no figure"
    if "make lab" not in cells[0].source:
        yield "a downloaded notebook does not say what it needs"
    for file in sorted(html.glob("_sources/*/*.md")) + sorted(html.glob("_sources/*/*.ipynb")):
        if raw := re.search(r"\{cite:[tp]\}|\{include\} \.\./snippets", file.read_text("utf-8")):
            yield f"the download {file.name} cannot be read by itself: it has {raw[0]}"
    for name in ("figure-1.svg", "table-1.csv"):
        saved = _download(page, f'a.download[href$="{name}"]')
        if saved.read_bytes() != (html / "downloads" / name).read_bytes():
            yield f"{name} does not download whole"
    for file in sorted(html.glob("downloads/*.csv")):
        table = pd.read_csv(file, dtype=str, keep_default_na=False)
        if "corpus" not in table:
            yield f"{file.name} does not name its corpus"
        if any(re.fullmatch(r"\W*[\d.]+ \[.*\]", cell) for cell in table.to_numpy().flat):
            yield f"{file.name} has intervals as text"
        if "k, t" in table or any(cell.startswith("'") for cell in table.to_numpy().flat):
            yield f"{file.name} has two values in a column, or a name that had to be escaped"


def index_faults(page: Page, html: Path) -> Iterator[str]:
    """Follow each link of the index of the papers' tables, which must land on its target."""
    _open(page, html / "book" / "paper-index.html", DESKTOP)
    links = page.locator("article li a")
    for address in links.evaluate_all("(links) => links.map((link) => link.href)"):
        page.goto(address)
        with suppress(TimeoutError):
            page.wait_for_function(LANDED, timeout=10_000)
            continue
        yield f"the index's link to {address.rpartition('/')[2]} lands far from its target"


def navigation_faults(page: Page, html: Path) -> Iterator[str]:
    """Try the citation, the phone's menu, the search and the dark theme."""
    _open(page, html / "book" / "references.html", PHONE)
    entry, fields = page.inner_text(".highlight-bibtex"), citation.details(ROOT)
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True)
    if fields["version"] not in entry or head.stdout[:12] not in entry:
        yield "the citation lacks this version or this commit"
    page.locator(".primary-toggle:visible").click()
    page.wait_for_selector("dialog[open] .bd-links")
    searches = {"Table 4": "05_results", "table 2": "04_optimisation", "citation": "references"}
    for query, chapter in searches.items():
        page.goto(f"{(html / 'search.html').as_uri()}?q={query}")
        if chapter not in (first := page.locator("ul.search li a").first.get_attribute("href")):
            yield f"a search for {query} finds {first} first"
    if "citation" not in page.locator("ul.search li p.context").first.inner_text().lower():
        yield "a search result does not show the words around its match"
    page.emulate_media(color_scheme="dark")
    _open(page, html / "book" / "references.html", PHONE)
    if page.get_attribute("html", "data-theme") != "dark":
        yield "the book is light under a dark system theme"


def _load_faults(request: Request) -> Iterator[str]:
    if request.failure != "net::ERR_ABORTED":  # which only means that we have left the page
        yield f"cannot load {request.url}: {request.failure}"


def faults(html: Path) -> list[str]:
    """Everything found wrong with the book in the folder `html`."""
    files, found = sorted([*html.glob("book/*.html"), *html.glob("notebooks/*.html")]), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("pageerror", lambda error: found.append(f"{page.url}: {error}"))
        page.on("requestfailed", lambda request: found.extend(_load_faults(request)))
        words = tables = 0
        for file in files:
            found += [f"{file.name}: {fault}" for fault in layout_faults(page, file)]
            more_words, more_tables = page.evaluate(SIZE)
            words, tables = words + more_words, tables + more_tables
        for check in (download_faults, index_faults, navigation_faults):
            found += check(page, html)
    print(size := f"The book has {len(files)} pages, {words:,} words and {tables} tables.")
    if words > MOST_WORDS or tables > MOST_TABLES:
        found.append(f"{size} Keep it to {MOST_WORDS:,} words and {MOST_TABLES} tables.")
    return found
