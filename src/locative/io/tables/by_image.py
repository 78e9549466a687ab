"""Cut a long table where no image has rows on both sides, for work that needs an image whole."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile, gettempdir

import numpy as np
import pandas as pd

from locative.io.files import naming_full_disk

GROUP = 16_384  # rows


def runs_of_images(blocks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Cut blocks, whose rows are numbered in order, afresh. The rows keep their order.

    An image may come back at any row, so the blocks wait on disk until all have been seen.
    """
    with naming_full_disk(gettempdir()), TemporaryFile() as spool:
        last, held, reach = dict[str, int](), list[pd.DataFrame](), 0
        for block in filter(len, blocks):
            pickle.dump(block, spool)
            last.update(zip(block["image"].tolist(), block.index, strict=True))
        size = spool.tell()
        spool.seek(0)
        while spool.tell() < size:
            block = pickle.load(spool)
            ends = np.maximum.accumulate([reach, *(last[i] for i in block["image"].tolist())])[1:]
            if stop := max(np.flatnonzero(ends == block.index) + 1, default=0):
                run, held = pd.concat([*held, block.iloc[:stop]]), []
                yield run
            held, reach = [*held, block.iloc[stop:]], ends[-1]


def groups_of_images(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield the rows of a few images at a time, wherever in the table they lie."""
    images = pd.factorize(table["image"])[0]
    groups = (np.bincount(images).cumsum() // GROUP)[images]
    return (table[groups == group] for group in np.unique(groups))
