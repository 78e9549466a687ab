"""Time each command beside its floor: the least that the same job could cost.

Run `python -m studies.bench_predict` on an idle machine. It writes `results/bench_predict.csv`.
It needs the `concepts` extra, VRD and coco18. With a number, such as 100,
the inputs are that many times smaller, for a trial.
A child's peak memory starts from its parent's, so the parent imports nothing large until the end.
"""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import Any

from studies.bench_inputs import BOXES, EXPORTS, random_pairs, write_inputs

RESULTS = Path("results/bench_predict.csv")
SECONDS = 4  # A case is repeated until it has taken so long, and its median run is kept.
FLOORS = {
    "importing pandas": "import pandas",
    "importing scikit-learn": "import pandas, sklearn.ensemble",
    "its imports": "import locative.workflow.tagging",
    "pandas copying the table": "import pandas; pandas.read_csv({!r}).to_csv('b', index=False)",
}
PANDAS, SKLEARN, IMPORTS, COPY = FLOORS
STUDY = "import locative; c = locative.load_corpus({!r}); m = locative.paper_pipeline('GF'); "
COMPARE = STUDY + "locative.compare(c, dict(paper=m), seeds=3).table()"
BY_HAND = STUDY + "[m.fit(c.pairs[~c.test], c.Y[~c.test]).predict(c.pairs[c.test]) for _ in '123']"

Run = dict[str, float]


def commands(scale: int) -> Iterator[tuple[str, int, str, list[str], str, str]]:
    """Each case's work, size and input, Python's arguments, and its floor's name and program."""

    def case(work: str, size: int, kind: str, line: str, floor: str) -> Any:
        source = f"{kind}-{size}.csv"
        arguments = ["-m", "locative", *line.format(source).split()]
        return work, size, kind, arguments, floor, FLOORS[floor].format(source)

    few, many, large, huge = (max(n // scale, 100) for n in (1000, 10_000, 100_000, 1_000_000))
    for boxes in BOXES:
        yield case("predict", 3, boxes, "predict {}", PANDAS)
        yield case("predict", large, boxes, "predict {} -o a.csv", COPY)
        yield case("predict", huge, boxes, "predict {} -o a.csv", COPY)
        yield case("predict, to sentences", huge, boxes, "predict {} -o a.txt", COPY)
    for name, (options, parse) in EXPORTS.items():
        arguments = ["-m", "locative", "predict", *options.split(), "-o", "a.csv"]
        yield "predict, from a tool", many, name, arguments, "parsing, with pandas imported", parse
    yield case("describe, one image", max(2200 // scale, 100), "crowd", "describe {}", PANDAS)
    yield case("check", many, "statements", "check COCO.json --statements {} -o a.csv", COPY)
    for size in sorted({few, many}):
        yield case("fit", size, "VRD", "fit {} -o m", SKLEARN)
        yield case("fit --kind paper", size, "VRD", "fit {} --kind paper -o m", SKLEARN)
    yield case("evaluate", many, "VRD", "evaluate {}", COPY)
    compare, by_hand = (program.format(f"VRD-{many}.csv") for program in (COMPARE, BY_HAND))
    yield "locative.compare", many, "VRD", ["-c", compare], "the same fits in a loop", by_hand
    line = "concepts fit {} --concepts concepts.txt --no-wikipedia -o m"
    yield case("concepts fit, again", max(500 // scale, 100), "coco18", line, IMPORTS)


def process(folder: str, arguments: list[str]) -> Run:
    """Run Python with these arguments, and give its wall time, processor time and peak memory."""
    with Path(folder, "log").open("w") as log:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise ChildProcessError(f"{arguments} failed:\n{Path(log.name).read_text()[-2000:]}")
    return {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)),
    }


def calls(function: Callable[[], object], number: int) -> Run:
    """The mean time of a call in this process."""
    start, seconds = time.process_time(), timeit(function, number=number)
    return {"seconds": seconds / number, "cpu_seconds": (time.process_time() - start) / number}


def beside(ours: Callable[[], Run], floor: Callable[[], Run], seconds: float) -> Run:
    """Our median run and the floor's, taken in turns."""
    both, end = list[tuple[Run, Run]](), time.perf_counter() + seconds
    while not both or time.perf_counter() < end:
        both.append((ours(), floor()))
    own, least = (
        sorted(side, key=lambda run: run["seconds"])[len(both) // 2]
        for side in zip(*both, strict=True)
    )
    ratios = {f"{p}ratio": own[f"{p}seconds"] / least[f"{p}seconds"] for p in ("", "cpu_")}
    return own | {"floor_seconds": least["seconds"]} | ratios


def in_python(seconds: float) -> list[tuple[str, int, str, str, Run]]:
    """`locative.predict` on one pair, and on 1,000 while other programs keep every core busy."""
    import pandas as pd
    from threadpoolctl import threadpool_limits

    import locative

    def on_one_thread(work: Callable[[], Run]) -> Run:
        with threadpool_limits(1):
            return work()

    rows = []
    for boxes in BOXES:
        pairs = random_pairs(1000, boxes)
        frame = partial(pd.DataFrame, pairs[:1].to_dict("records"))
        locative.predict(pair := frame())
        one = partial(calls, partial(locative.predict, pair), 50)
        found = beside(one, partial(calls, frame, 50), seconds)
        rows.append(("locative.predict", 1, boxes, "building its frame", found))
    loop = [sys.executable, "-c", f"import time\nwhile time.process_time() < {seconds + 9}: pass"]
    busy = [subprocess.Popen(loop) for _ in range(os.cpu_count() or 1)]
    many = partial(calls, partial(locative.predict, pairs), 5)
    found = beside(many, partial(on_one_thread, many), seconds)
    for program in busy:
        program.kill()
    return [*rows, ("locative.predict, busy machine", 1000, boxes, "one BLAS thread", found)]


def main(scale: int = 1) -> None:
    cases, seconds, failures = list(commands(scale)), SECONDS / scale, []
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_inputs, Path(folder), {case[1:3] for case in cases}).result()
            rows = pool.submit(in_python, seconds / 2).result()
        for work, size, kind, arguments, floor, program in cases:
            ours, least = (partial(process, folder, a) for a in (arguments, ["-c", program]))
            try:
                if work.endswith("again"):
                    ours()
                rows.append((work, size, kind, floor, found := beside(ours, least, seconds)))
            except ChildProcessError as error:  # The other cases' figures are still worth having.
                failures.append(str(error))
                continue
            print(f"{work}, {size:,} ({kind}): {found['ratio']:.1f} times {floor}", flush=True)
            if work.startswith("predict") and kind in BOXES and size > 3:
                with Path(folder, arguments[-1]).open("rb") as lines:
                    if sum(1 for _ in lines) != size + (work == "predict"):
                        failures.append(f"{arguments} lost rows.")

    import pandas as pd

    table = pd.DataFrame([row[:4] for row in rows], columns=["work", "size", "input", "floor"])
    table.join(pd.DataFrame([row[4] for row in rows])).assign(
        machine=f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        corpus="random boxes of COCO's classes, VRD and coco18",
        seed=0,
        command="python -m studies.bench_predict",
    ).to_csv(RESULTS, index=False, float_format="%.4g")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
