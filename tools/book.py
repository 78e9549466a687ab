"""Build the book: run every notebook afresh, then make the pages. `make book` calls this."""

import argparse
import io
import os
import sys
import time
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from locative.errors import DataUnavailable, LocativeError
from locative.io.files import atomic_path
from tools import notebooks
from tools.notebooks import ROOT, BuildError

# The tables of the paper's full protocol that are kept in results/.
PAPER_TABLES = (
    "table-2",
    "table-3",
    "selected",
    "table-4",
    "table-4-selected",
    "mean-recalls",
    "table-5",
    "restarts",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="vrd, spatialvoc2k, simulated or a pairs file")
    parser.add_argument("--profile", choices=("standard", "paper"), default="standard")
    parser.add_argument("--only", nargs="+", metavar="PAGE", help="preview just these pages")
    parser.add_argument("--out", type=Path, default=ROOT / "_build")
    parser.add_argument("--refresh", action="store_true", help="store the outputs")
    parser.add_argument("--no-pages", action="store_true", help="only run the notebooks")
    parser.add_argument("--no-run", action="store_true", help="make pages from the last run")
    arguments = parser.parse_args()
    if arguments.no_run and (arguments.refresh or arguments.no_pages):
        parser.error("--no-run only makes pages, so it takes neither --refresh nor --no-pages")
    if arguments.refresh and arguments.corpus not in (None, "vrd"):
        parser.error("the stored outputs are VRD's, so --refresh takes no other corpus")
    return arguments


def choose_corpus(corpus: str | None, profile: str) -> None:
    """Tell the notebooks what to run on. A corpus that was asked for by name must be there."""
    os.environ["LOCATIVE_PROFILE"] = profile
    os.environ["LOCATIVE_CORPUS"] = "vrd"
    if corpus or profile == "paper":
        from locative.datasets.corpora import CORPORA, load_corpus

        load_corpus(corpus)
        if corpus:
            is_file = corpus.lower() not in CORPORA
            os.environ["LOCATIVE_CORPUS"] = str(Path(corpus).resolve()) if is_file else corpus


def run_all(sources: list[Path], out: Path) -> tuple[dict[str, NotebookNode], dict[str, str]]:
    """Each notebook, fresh where its data can be had, and what each of the others lacked."""
    done, missing = {}, {}
    for number, source in enumerate(sources, start=1):
        print(f"[{number}/{len(sources)}] {source.stem}", flush=True)
        started, executed = time.monotonic(), out / "executed" / f"{source.stem}.ipynb"
        lacked = executed.with_suffix(".missing")  # `make drift` asks why a chapter did not run
        for stale in (executed, lacked):
            stale.unlink(missing_ok=True)
        try:
            done[source.stem] = notebooks.execute(source)
        except DataUnavailable as error:
            done[source.stem], missing[source.stem] = notebooks.read_stored(source), str(error)
            print("    something is missing, so its stored outputs are shown", flush=True)
            lacked.parent.mkdir(parents=True, exist_ok=True)
            lacked.write_text(str(error), encoding="utf-8")
        else:
            notebooks.write(done[source.stem], executed)
            skipped = sum(map(bool, map(notebooks.not_available, done[source.stem].cells)))
            note = f", with {skipped} of its cells not available on this corpus" if skipped else ""
            print(f"    {time.monotonic() - started:.0f} s{note}", flush=True)
    return done, missing


def keep_paper_tables(done: dict[str, NotebookNode]) -> None:
    """Put the full protocol's tables in results/, and run the chapter that shows them again."""
    from locative import load_corpus
    from studies.relations.protocol import Protocol
    from studies.relations.reruns import store_protocol

    outputs = (output for notebook in done.values() for output in notebooks.named_outputs(notebook))
    tables = {name: output.data["text/csv"] for name, output in outputs if name in PAPER_TABLES}
    if len(tables) < len(PAPER_TABLES):
        raise BuildError("The full protocol's tables need both 04_optimisation and 05_results.")
    corpus = Protocol.named("paper").narrow(load_corpus()).title
    for name, csv in tables.items():
        table = pd.read_csv(io.StringIO(csv), dtype=str, keep_default_na=False)
        table = table.assign(corpus=corpus, first_seed=0, command="make refresh PROFILE=paper")
        with atomic_path(ROOT / "results" / "paper" / f"{name}.csv") as scratch:
            table.to_csv(scratch, index=False)
    store_protocol()
    source = ROOT / "notebooks" / "23_protocol.py"
    done[source.stem] = notebooks.execute(source)
    notebooks.write(done[source.stem], source.with_suffix(".ipynb"))


def quotable(done: dict[str, NotebookNode], out: Path) -> dict[str, NotebookNode]:
    """A preview's chapters, and the last run of the others, which its prose pages may quote."""
    others = (s for s in notebooks.sources() if s.stem not in done)
    runs = {s.stem: notebooks.last_outputs(s, out) for s in others}
    return dict(sorted(({stem: run for stem, run in runs.items() if run} | done).items()))


def main() -> None:
    arguments = parse_arguments()
    out, started = arguments.out.resolve(), time.monotonic()
    pages = [Path(page).stem for page in arguments.only or ()]
    sources = [source for source in notebooks.sources() if not pages or source.stem in pages]
    known = {path.stem for path in (*sources, *ROOT.glob("book/*.md"))}
    if unknown := [page for page in pages if page not in known]:
        raise BuildError(f"There is no page {unknown[0]} in notebooks/ or book/.")
    if arguments.no_run:
        done = {source.stem: notebooks.last_run(source, out) for source in sources}
        missing: dict[str, str] = {}
    else:
        choose_corpus(arguments.corpus, arguments.profile)
        done, missing = run_all(sources, out)
    if arguments.refresh and arguments.profile == "paper":
        keep_paper_tables(done)
    elif arguments.refresh:
        for source in sources:
            if source.stem not in missing:
                notebooks.write(done[source.stem], source.with_suffix(".ipynb"))
    if not arguments.no_pages:
        from tools.pages import build_html

        print("Making the pages", flush=True)
        build_html(quotable(done, out) if pages else done, set(missing), out, pages)
        minutes, index = (time.monotonic() - started) / 60, out / "html" / "index.html"
        print(f"Built in {minutes:.1f} minutes. Open {os.path.relpath(index)}")
    for reason in dict.fromkeys(missing.values()):
        chapters = ", ".join(stem for stem in missing if missing[stem] == reason)
        print(f"\nShown from stored outputs: {chapters}\n  {reason}")
    if arguments.refresh and not all(map(notebooks.in_step, sources)):
        raise BuildError("An edited chapter could not be run, so its stored outputs are stale.")


if __name__ == "__main__":
    try:
        main()
    except LocativeError as error:
        sys.exit(f"Error: {error}")
