"""Time `locative predict` beside pandas, each as a whole process.

Run `python -m studies.bench_predict` on an idle machine. It writes `results/bench_predict.csv`.
"""

import os
import platform
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

#: Each size of table, and how many runs its median is taken from.
SIZES = {100_000: 3, 1_000_000: 3, 5_000_000: 1}
COPY = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
RESULTS = Path("results/bench_predict.csv")


def write_pairs(path: Path, n_pairs: int) -> None:
    """Write random boxes of COCO's classes, twelve pairs an image."""
    import numpy as np
    import pandas as pd

    from locative.io.output import write_table
    from locative.relations.names import COCO_CLASSES

    rng = np.random.default_rng(0)
    images = [f"{row // 12:012}.jpg" for row in range(n_pairs)]
    table = pd.DataFrame({"image": images, "image_width": 640, "image_height": 480})
    for role in ("subject", "object"):
        corner = rng.uniform(0, [400, 300], (n_pairs, 2))
        box = np.hstack([corner, corner + rng.uniform(10, [240, 180], (n_pairs, 2))])
        table[role] = rng.choice(COCO_CLASSES, n_pairs)
        table[[f"{role}_{edge}" for edge in ("xmin", "ymin", "xmax", "ymax")]] = box.round(2)
    write_table(table, path)


def measure(*arguments: str | Path) -> dict[str, float]:
    """Run Python with these arguments, and give its wall time, processor time and peak memory."""
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return {
        "seconds": round(time.perf_counter() - start, 3),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)),
    }


def beside(ours: list[str | Path], peer: list[str | Path], runs: int) -> dict[str, float]:
    """Our command's median run and the peer's, taken in turns."""
    both = [(measure("-m", "locative", *ours), measure("-c", *peer)) for _ in range(runs)]
    own, other = (
        sorted(side, key=lambda run: run["seconds"])[runs // 2] for side in zip(*both, strict=True)
    )
    ratio = round(own["seconds"] / other["seconds"], 2)
    return own | {"peer_seconds": other["seconds"], "ratio": ratio}


def main() -> None:
    start = beside(["predict", "examples/street.csv"], ["import pandas"], 9)
    rows = [{"pairs": 3, "peer": "importing pandas"} | start]
    with TemporaryDirectory() as folder:
        source, output, copy = (Path(folder, f"{name}.csv") for name in ("in", "out", "copy"))
        for n_pairs, runs in SIZES.items():
            # A child's peak memory starts from its parent's, so the parent must stay small.
            with get_context("spawn").Pool(1) as pool:
                pool.apply(write_pairs, (source, n_pairs))
            found = beside(["predict", source, "-o", output], [COPY, source, copy], runs)
            rows.append({"pairs": n_pairs, "peer": "pandas reading and writing it"} | found)
            with output.open("rb") as lines:
                if sum(1 for _ in lines) != n_pairs + 1:
                    raise SystemExit("The output has lost rows.")

    import pandas as pd

    table = pd.DataFrame(rows)
    print(table.to_string(index=False))
    table.assign(
        machine=f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        corpus="random boxes of COCO's classes",
        seed=0,
        command="python -m studies.bench_predict",
    ).to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
