"""The report: fill book/report.md with the stored results, and set it. `make report` calls this.

The template's numbers are looked up. So are its verdicts: where the prose leans on one, `claim`
names it, and the build stops if the results say otherwise.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import jinja2
import pandas as pd

from locative import __version__
from locative.errors import LocativeError
from locative.verdicts import FAILS, HOLDS, INCONCLUSIVE
from studies.claims_table import PARTS, bar_in_words, interval, marks_and_figures, number
from tools import notebooks, readme, typeset
from tools.notebooks import ROOT, BuildError

MOST_PAGES = 6
VERDICTS = {HOLDS: "**holds**", FAILS: "**does not hold**", INCONCLUSIVE: "inconclusive"}


def table(source: str, name: str = "") -> pd.DataFrame:
    """A chapter's stored table, or a CSV file of results/ if there is no `name`."""
    path = ROOT / (f"notebooks/{source}.ipynb" if name else f"results/{source}.csv")
    return readme.tables_in(path)[name]


def row(frame: pd.DataFrame, *cells: str) -> pd.Series:
    """The one row that has all of `cells`."""
    return readme.row_with(frame, cells)


def claim(name: str, *where: str, expect: str) -> pd.Series:
    """A test's row in the table of claims, whose verdict must be the one that the prose states."""
    test = row(table("00_verdicts", "claims"), name, *where)
    require(test["verdict"] == expect, f"{name} on {', '.join(where)}: {expect}")
    return test


def require(is_true: bool, statement: str) -> str:
    """Stop the build if the results no longer bear out a statement of the report."""
    if not is_true:
        raise BuildError(f"The results contradict book/report.md, which says: {statement}.")
    return ""


def _cell(test: pd.Series) -> str:
    if pd.isna(test["value"]):
        return "–"
    marks, figures = marks_and_figures(test)
    figures = figures.replace(", ", ",\N{NO-BREAK SPACE}")
    return f"{VERDICTS[test['verdict']]}{marks}<br>{figures}"


def claims_markdown(claims: pd.DataFrame) -> str:
    """The table of claims: a row for each claim and reading, and a column for each corpus."""
    rows, width = [], claims.groupby("part")["corpus"].nunique().max()
    for part, tests in claims.fillna({"reading": ""}).groupby("part"):
        corpora = list(tests["corpus"].unique())
        heads = [PARTS[part], "Reading" * tests["reading"].any(), *corpora]
        rows.append([f"**{head}**" if head and rows else head for head in heads])
        for _, claimed in tests.groupby("name", sort=False):
            c = claimed.dropna(subset="value").iloc[0]
            title = f"{c['claim']}<br>*{c['source']}: {c['measure']}{bar_in_words(c)}*"
            for reading, line in claimed.groupby("reading", sort=False):
                rows.append([title, reading, *(_cell(row(line, corpus)) for corpus in corpora)])
                title = ""
    rows.insert(1, ["---"] * (width + 2))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def filled(folder: Path) -> str:
    """The report's Markdown. Its figures are written to `folder`."""

    def figure(stem: str, name: str) -> str:
        stored = notebooks.read_stored(ROOT / "notebooks" / f"{stem}.py")
        output = next(found for key, found in notebooks.named_outputs(stored) if key == name)
        (folder / f"{name}.svg").write_text(output.data["image/svg+xml"], encoding="utf-8")
        return f"{name}.svg"

    jinja = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    jinja.filters |= {"n": number, "interval": interval}
    template = jinja.from_string((ROOT / "book" / "report.md").read_text(encoding="utf-8"))
    names = {f.__name__: f for f in (table, row, claim, require, figure, claims_markdown)}
    return template.render(version=__version__, **names).lstrip() + "\n"


def write_pdf(target: Path) -> None:
    """Set the report, which may not pass its length."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        shutil.copy(ROOT / "book" / "references.bib", name)
        pages = typeset.write_pdf(filled(Path(name)), Path(name), target)
    if pages > MOST_PAGES:
        raise BuildError(f"The report has {pages} pages before its references, not {MOST_PAGES}.")


def stage_page(stage: Path) -> None:
    """Put the report among the book's staged pages, with its PDF, and its abstract as a snippet."""
    write_pdf(stage / "extra" / "downloads" / "report.pdf")
    title, _, rest = filled(stage / "book").partition("\n")
    link = '<p><a href="../downloads/report.pdf">This report as a PDF</a></p>'
    references = "\nThe works cited are in [the book's references](references.md).\n"
    (stage / "book" / "report.md").write_text(f"{title}\n\n{link}\n{rest}{references}", "utf-8")
    abstract = rest.partition("## Abstract\n")[2].partition("\n## ")[0]
    (stage / "snippets" / "abstract.md").write_text(abstract, "utf-8")


if __name__ == "__main__":
    try:
        write_pdf(ROOT / "_build" / "report.pdf")
    except LocativeError as error:
        sys.exit(f"Error: {error}")
    print("Wrote _build/report.pdf")
