"""Step 4 of the paper: from the SVMs' responses to a set of concepts, and how that is tuned."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from locative.concepts.selection import with_predecessors
from locative.metrics import mf_concepts, mf_samples

LEVELS = np.round([0.005, 0.01, 0.02, 0.035, 0.07, *np.arange(0.05, 1, 0.05), 0.98], 3)
LEVELS.sort()
FEWEST = 5  # labelled examples that a concept needs for a threshold of its own
HALF_WAY = 30  # with this many, its threshold lies half way from the shared one to its own best


class Responses(NamedTuple):
    """For each image and concept: its SVMs' mean probability, and the share that vote for it."""

    probability: np.ndarray
    votes: np.ndarray


@dataclass(frozen=True)
class Thresholds:
    """The least probability (one for all, or one a concept), the least share of votes, and k."""

    probability: float | list[float] = 0.1
    votes: float = 0.5
    k: int = 5
    never_empty: bool = False  # ours: an image with no concept gets its nearest miss


def select(responses: Responses, thresholds: Thresholds, links: np.ndarray) -> np.ndarray:
    """The three levels (votes, probability, the top k), and then the predecessors in `links`."""
    chosen = (responses.votes >= thresholds.votes) & (
        responses.probability >= np.asarray(thresholds.probability)
    )
    crowded = np.flatnonzero(chosen.sum(axis=1) > thresholds.k)
    order = np.argsort(-(responses.probability * chosen)[crowded], axis=1, kind="stable")
    chosen[crowded[:, None], order[:, thresholds.k :]] = False
    if thresholds.never_empty:
        nearness = responses.probability / np.asarray(thresholds.probability)
        empty = np.flatnonzero(~chosen.any(axis=1))
        chosen[empty, nearness[empty].argmax(axis=1)] = True
    return chosen | (chosen.astype(np.float32) @ links.astype(np.float32) > 0)


def rank(responses: Responses, thresholds: Thresholds, links: np.ndarray) -> np.ndarray:
    """Scores for ranking: a predecessor inherits the probability of a chosen successor."""
    own = responses.probability * select(responses, thresholds, np.zeros_like(links))
    return np.maximum(responses.probability, with_predecessors(own, links))


def tune(
    responses: Responses, links: np.ndarray, Y: np.ndarray, columns: list[int], per_concept: bool
) -> Thresholds:
    """The thresholds that do best against `Y`, which labels the concepts at `columns`.

    The paper shares them among concepts and maximises MF-samples. `per_concept` is our addition:
    it maximises MF-samples + MF-concepts, moving one concept's probability at a time, the less
    far the fewer examples it has, and may choose `never_empty`.
    """

    def score(chosen: np.ndarray) -> float:
        return mf_samples(Y, chosen) + (mf_concepts(Y, chosen) if per_concept else 0)

    def merit(thresholds: Thresholds) -> float:
        return score(select(responses, thresholds, links)[:, columns])

    # Of equally good thresholds the first wins, so those nearest the defaults come first.
    levels = sorted(LEVELS.tolist(), key=lambda level: abs(level - 0.1))
    others = list(product((0.5, 0.01, 1.0, 0.0), (5, 8, 3, 2, 1)))
    grid = np.empty((len(levels), len(others)))
    for column, other in enumerate(others):  # the top k are the same whatever the level
        own = responses.probability * select(responses, Thresholds(0, *other), 0 * links)
        reach = with_predecessors(own, links)[:, columns]
        grid[:, column] = [score(reach >= level) for level in levels]
    row, column = divmod(int(grid.argmax()), len(others))
    best = Thresholds(levels[row], *others[column])
    if not per_concept:
        return best
    own, shared = np.full(len(links), best.probability), logit(best.probability)
    commonest = [i for i in np.argsort(-Y.sum(axis=0), kind="stable") if Y[:, i].sum() >= FEWEST]
    for _ in range(2):
        for i in commonest:
            trials = np.tile(own, (len(LEVELS), 1))
            trials[:, columns[i]] = LEVELS
            merits = [merit(replace(best, probability=trial)) for trial in trials]
            # A broad peak is more likely than a lucky spike to hold on new images.
            smooth = np.convolve(np.pad(merits, 1, "edge"), [1, 1, 1], "valid").round(9)
            peak = np.flatnonzero(smooth == smooth.max())
            trust = Y[:, i].sum() / (Y[:, i].sum() + HALF_WAY)
            own[columns[i]] = expit(shared + trust * (logit(LEVELS[peak[len(peak) // 2]]) - shared))
        rest = product((False, True), others)
        best = max((Thresholds(own.tolist(), *other, flag) for flag, other in rest), key=merit)
    return best
