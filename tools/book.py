"""Build the book: run every notebook afresh, then make the pages. `make book` calls this."""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import takewhile
from pathlib import Path
from threading import Event

from joblib import cpu_count
from nbformat import NotebookNode

from locative.errors import DataUnavailable, LocativeError
from tools import notebooks
from tools.notebooks import ROOT, BuildError

DEFAULT_CORPUS = "vrd-voc"
#: These chapters reuse what the others fitted, so they start last, and after Part I has ended.
SUMMARIES = ("00_verdicts", "23_protocol")
THREAD_LIMITS = ("LOKY_MAX_CPU_COUNT", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="vrd-voc, vrd, spatialvoc2k, simulated or a pairs file")
    parser.add_argument("--profile", choices=("standard", "paper"), default="standard")
    parser.add_argument("--only", nargs="+", metavar="PAGE", help="preview just these pages")
    parser.add_argument("--out", type=Path, default=ROOT / "_build")
    parser.add_argument("--refresh", action="store_true", help="store the outputs")
    parser.add_argument("--no-pages", action="store_true", help="only run the notebooks")
    parser.add_argument("--no-run", action="store_true", help="make pages from the last run")
    arguments = parser.parse_args()
    if arguments.no_run and (arguments.refresh or arguments.no_pages):
        parser.error("--no-run only makes pages, so it takes neither --refresh nor --no-pages")
    if arguments.refresh and arguments.corpus not in (None, DEFAULT_CORPUS):
        parser.error(f"the stored outputs are {DEFAULT_CORPUS}'s, so --refresh takes no other")
    return arguments


def choose_corpus(corpus: str | None, profile: str) -> None:
    """Tell the notebooks what to run on. A corpus that was asked for by name must be there."""
    os.environ["LOCATIVE_PROFILE"] = profile
    os.environ["LOCATIVE_CORPUS"] = DEFAULT_CORPUS
    if corpus or profile == "paper":
        from locative.datasets.corpora import CORPORA, load_corpus

        load_corpus(corpus)
        if corpus:
            is_file = corpus.lower() not in CORPORA
            os.environ["LOCATIVE_CORPUS"] = str(Path(corpus).resolve()) if is_file else corpus


def run_chapter(source: Path, out: Path, cores: int) -> tuple[NotebookNode, str | None]:
    """A notebook, fresh if its data can be had, and otherwise as stored, with what it lacked."""
    started, executed = time.monotonic(), out / "executed" / f"{source.stem}.ipynb"
    lacked = executed.with_suffix(".missing")  # `make drift` asks why a chapter did not run
    for stale in (executed, lacked):
        stale.unlink(missing_ok=True)
    try:
        notebook = notebooks.execute(source, dict.fromkeys(THREAD_LIMITS, str(cores)))
    except DataUnavailable as error:
        print(f"{source.stem}: something is missing, so its stored outputs are shown", flush=True)
        lacked.parent.mkdir(parents=True, exist_ok=True)
        lacked.write_text(str(error), encoding="utf-8")
        return notebooks.read_stored(source), str(error)
    notebooks.write(notebook, executed)
    skipped = sum(map(bool, map(notebooks.not_available, notebook.cells)))
    note = f", with {skipped} of its cells not available on this corpus" if skipped else ""
    print(f"{source.stem}: {time.monotonic() - started:.0f} s{note}", flush=True)
    return notebook, None


def run_all(sources: list[Path], out: Path) -> tuple[dict[str, NotebookNode], dict[str, str]]:
    """Each notebook, and what each of those that could not run lacked.

    The chapters of one part of the book share their fits, so they run in turn. Two parts run at
    once, each on half of the cores.
    """
    part = notebooks.parts()
    lanes = defaultdict(list)
    for source in (source for source in sources if source.stem not in SUMMARIES):
        lanes[part.get(source.stem)].append(source)
    runs: dict[str, tuple[NotebookNode, str | None]] = {}
    failed = Event()

    def run(lane: list[Path]) -> None:
        for source in takewhile(lambda _: not failed.is_set(), lane):
            try:
                runs[source.stem] = run_chapter(source, out, cpu_count() // at_once)
            except BaseException:
                failed.set()
                raise

    summaries = [[source] for source in sources if source.stem in SUMMARIES]
    at_once = max(1, min(2, len(lanes) + len(summaries), cpu_count()))
    with ThreadPoolExecutor(at_once) as pool:
        jobs = [pool.submit(run, lane) for lane in lanes.values()]
        wait(jobs[:1])
        for job in jobs + [pool.submit(run, lane) for lane in summaries]:
            job.result()
    done = {stem: runs[stem][0] for stem in sorted(runs)}
    return done, {stem: reason for stem in done if (reason := runs[stem][1])}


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
    if arguments.refresh and arguments.profile == "paper":
        command = [sys.executable, "-m", "studies.relations.reruns", "protocol"]
        subprocess.run(command, cwd=ROOT, check=True)
        arguments.profile, arguments.no_pages = "standard", True
        sources = [source for source in sources if source.stem in SUMMARIES]
    known = {path.stem for path in (*sources, *ROOT.glob("book/*.md"))}
    if unknown := [page for page in pages if page not in known]:
        raise BuildError(f"There is no page {unknown[0]} in notebooks/ or book/.")
    if arguments.no_run:
        done = {source.stem: notebooks.last_run(source, out) for source in sources}
        missing: dict[str, str] = {}
    else:
        choose_corpus(arguments.corpus, arguments.profile)
        done, missing = run_all(sources, out)
    if arguments.refresh:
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
    if missing:
        print("\nHere, `make data` fetches every corpus, and `make photos` installs PyTorch.")
    if arguments.refresh and not all(map(notebooks.in_step, sources)):
        raise BuildError("An edited chapter could not be run, so its stored outputs are stale.")


if __name__ == "__main__":
    try:
        main()
    except LocativeError as error:
        sys.exit(f"Error: {error}")
