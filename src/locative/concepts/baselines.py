"""The organisers' three measures, and three answers that need no training."""

import numpy as np
import pandas as pd

from locative.concepts.lexicon import Lexicon
from locative.concepts.ontology import Ontology
from locative.concepts.selection import image_weights, with_predecessors
from locative.metrics import map_samples, mf_concepts, mf_samples, ratio

Answer = tuple[pd.DataFrame, pd.DataFrame]  # the decisions and the scores, a column a concept
PROMPT = "a photo of a {}."  # what the untrained encoder is asked about each concept


def score(truth: pd.DataFrame, chosen: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    """MF-samples, MF-concepts and MAP-samples, over the concepts of `truth`."""
    names = list(truth)
    return {
        "mf_samples": mf_samples(truth, chosen[names]),
        "mf_concepts": mf_concepts(truth, chosen[names]),
        "map_samples": map_samples(truth, scores[names]),
    }


def by_concept(truth: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """For each concept of `truth`: the images that show it, those given it, and how they agree."""
    Y, given = truth.to_numpy(bool), chosen[list(truth)].to_numpy(bool)
    true, predicted, hits = Y.sum(axis=0), given.sum(axis=0), (Y & given).sum(axis=0)
    columns = {"true": true, "predicted": predicted, "precision": ratio(hits, predicted)}
    columns |= {"recall": ratio(hits, true), "f1": ratio(2 * hits, true + predicted)}
    return pd.DataFrame(columns, pd.Index(truth.columns, name="concept"))


def constant(labels: pd.DataFrame, count: int) -> Answer:
    """For each of `count` images, the commonest concepts: as many as do best on `labels`."""
    shares, order = labels.mean(), labels.mean().rank(method="first", ascending=False)
    sets = ((order <= k).to_numpy() for k in range(1, min(len(order), 10) + 1))
    best = max(sets, key=lambda chosen: mf_samples(labels, np.tile(chosen, (len(labels), 1))))
    chosen, scores = (np.tile(row, (count, 1)) for row in (best, shares))
    return pd.DataFrame(chosen, columns=labels.columns), pd.DataFrame(
        scores, columns=labels.columns
    )


def best_name(X: np.ndarray, prompts: np.ndarray, ontology: Ontology) -> Answer:
    """The untrained encoder: the concept whose prompt best matches each image, and its parents."""
    matches = with_predecessors(X[:, : prompts.shape[1]] @ prompts.T, ontology.links())
    scores = pd.DataFrame(matches, columns=ontology.names)
    return scores.eq(scores.max(axis=1), axis=0), scores


def from_text(table: pd.DataFrame, ontology: Ontology) -> Answer:
    """The concepts that each image's own text mentions, and their predecessors."""
    weights = with_predecessors(image_weights(table, Lexicon(ontology.concepts)), ontology.links())
    scores = pd.DataFrame(weights, columns=ontology.names)
    return scores > 0, scores
