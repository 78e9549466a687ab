"""What a model learnt of each concept, judged from its text alone, and which images it saw."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from locative.concepts.ontology import Ontology, tokens
from locative.concepts.selection import Lexicon, mentions, sources, telling_urls

FEWEST_MENTIONS = 5
LEARNT = 0.75  # the least `separation` of a concept that counts as learnt


def separation(scores: np.ndarray, positive: np.ndarray) -> float:
    """How often a positive outscores a negative (the area under the ROC curve); 0.5 is chance."""
    ones, others = scores[positive], np.sort(scores[~positive])
    if not (len(ones) and len(others)):
        return np.nan
    below = np.searchsorted(others, ones, "left") + np.searchsorted(others, ones, "right")
    return float(below.mean() / (2 * len(others)))


def fingerprints(X: np.ndarray) -> np.ndarray:
    """Sixteen numbers an image, which are enough to know it again and too few to picture it."""
    waves = np.cos(np.outer(np.arange(X.shape[1]), np.arange(1, 17))).astype(np.float32)
    return (X @ waves / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32)


def among(X: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Whether each image has one of the fingerprints `seen`, but for a processor's rounding."""
    return KDTree(seen).query(fingerprints(X), distance_upper_bound=1e-3)[0] < np.inf


def review(table: pd.DataFrame, ontology: Ontology, held_out: np.ndarray) -> pd.DataFrame:
    """A row a concept: its mentions, its commonest words, its `held_out` score, and any warning."""
    lexicon, texts, strong = Lexicon(ontology.concepts), sources(table), ontology.links()
    found: list[Counter[str]] = [Counter() for _ in ontology.concepts]
    for words in map(tokens, [*texts["text"], *texts["tags"], *telling_urls(table)]):
        for start, end, index in lexicon.find(words):
            found[index][" ".join(words[start:end])] += 1
    # WordNet's kinds may already hold a child's words, so take the larger count and not the sum.
    for child, parent in zip(*strong.nonzero(), strict=True):
        found[parent] |= found[child]
    counts = mentions(table, ontology).sum(axis=0)
    warnings = {
        "no text mentions it": counts == 0,
        "every text mentions it": counts == len(table),
        "too few mentions to tell": counts < FEWEST_MENTIONS,
        "too few texts without it to tell": len(table) - counts < FEWEST_MENTIONS,
        "its images look much like the others": ~(held_out >= LEARNT),
    }
    columns = {
        "mentions": counts,
        "words": [", ".join(word for word, _ in words.most_common(3)) for words in found],
        "held_out": held_out,
        "warning": np.select(list(warnings.values()), list(warnings), ""),
    }
    return pd.DataFrame(columns, pd.Index(ontology.names, name="concept"))
