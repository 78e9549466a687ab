"""Class names: when two are the same, and a vector for one that has none."""

import hashlib
import re
import unicodedata

import numpy as np

VOC_CLASSES = (
    "aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike "
    "person pottedplant sheep sofa train tvmonitor"
).split()


def class_key(name: str) -> str:
    """One key for `Dining Table`, `dining_table` and `diningtable`."""
    return re.sub(r"[\s_/-]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def stand_in_vector(name: str, size: int = 50) -> np.ndarray:
    """A vector seeded by the name, of about GloVe's length. It tells classes apart, no more."""
    seed = int.from_bytes(hashlib.sha256(class_key(name).encode()).digest()[:8])
    return np.random.default_rng(seed).normal(scale=0.7, size=size).astype(np.float32)
