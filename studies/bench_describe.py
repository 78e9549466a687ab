"""Time `describe` on new photographs beside plain `transformers`, in processor time on one thread.

`python -m studies.bench_describe` writes `results/bench_describe.csv`. Loading is not timed.
"""

import os
import time
from tempfile import TemporaryDirectory

import pandas as pd
import torch

import locative
from locative.captions.detection import DETR, plain_network
from locative.io.photographs.opening import open_image
from studies.descriptions import photographs

FLOOR = 4

if __name__ == "__main__":
    torch.set_num_threads(1)
    processor, network, seconds = DETR.load("AutoImageProcessor"), plain_network(), {}
    first, *rest = photographs()[:9]
    with torch.inference_mode(), TemporaryDirectory() as empty:
        os.environ["LOCATIVE_CACHE"] = empty
        for name, work in {
            "plain": lambda files: [
                network(**processor(open_image(f), return_tensors="pt")) for f in files
            ],
            "describe": locative.describe,
        }.items():
            work([first])
            start = time.process_time()
            work(rest)
            seconds[name] = (time.process_time() - start) / len(rest)
    row = seconds | {"ratio": seconds["plain"] / seconds["describe"], "photographs": len(rest)}
    table = pd.DataFrame([row]).round(2).assign(command="python -m studies.bench_describe")
    table.assign(corpus="coco128").to_csv("results/bench_describe.csv", index=False)
    print(table.to_string(index=False))
    if row["ratio"] < FLOOR:
        raise SystemExit(f"describe is under {FLOOR} times as fast as plain transformers.")
