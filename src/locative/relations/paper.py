"""The paper's model as one pipeline: features side by side, standardised, and clustered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from locative.errors import InputError, NotSupported
from locative.relations import features as parts
from locative.relations.corpus import DEPTH_COLUMNS, Corpus, label_matrix
from locative.relations.inference import nearest_known
from locative.relations.labeller import ClusterLabeller, likelihoods
from locative.relations.names import Vectors, class_key, keyed_vectors, training_classes
from locative.relations.predictor import Predictor
from locative.relations.training import cluster_count, tuned


def paper_pipeline(
    features: str = "GloVe+GF",
    glove: Vectors | None = None,
    word2vec: Vectors | None = None,
    **labeller: Any,
) -> Pipeline:
    """The paper's model on a set of `features`, any of LE, IV, W2V, GloVe, GF and DF joined by +.

    Other keywords are those of `ClusterLabeller`.
    """
    transformers = {
        "LE": parts.LabelEncoding(),
        "IV": parts.IndicatorVectors(),
        "W2V": parts.WordVectors(word2vec or {}),
        "GloVe": parts.WordVectors(glove or {}),
        "GF": parts.GeometricFeatures(),
        "DF": parts.DepthFeatures(),
    }
    if unknown := [name for name in features.split("+") if name not in transformers]:
        raise InputError(f"{unknown[0]!r} is not one of the features {', '.join(transformers)}.")
    union = FeatureUnion([(name, transformers[name]) for name in features.split("+")])
    return make_pipeline(union, StandardScaler(), ClusterLabeller(**labeller))


def make_features(features: str, corpus: Corpus) -> Pipeline:
    """The steps of `paper_pipeline` before the clustering, with a corpus's word vectors."""
    if not isinstance(corpus.word2vec, str):
        return paper_pipeline(features, corpus.glove, corpus.word2vec)[:-1]
    if "W2V" in features.split("+"):
        raise NotSupported(corpus.word2vec)
    return paper_pipeline(features, corpus.glove)[:-1]


@dataclass(frozen=True, eq=False)
class ClusterScorer:
    """Equation 2 from a fitted `paper_pipeline`, even for an unknown class or with no depth."""

    pipeline: Pipeline

    @property
    def vectors(self) -> Mapping[str, np.ndarray]:
        return self.pipeline[0]["GloVe"].rows_

    @property
    def centres(self) -> np.ndarray:
        return self.pipeline[-1].clusterer_.cluster_centers_[self.pipeline[-1].clusters_]

    @property
    def counts(self) -> np.ndarray:
        return self.pipeline[-1].counts_.astype(np.int32)

    def transform(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        blocks = [_known(part, pairs, vectors) for _, part in self.pipeline[0].transformer_list]
        return self.pipeline[1].transform(np.hstack(blocks))

    def scores(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        clusters = nearest_known(self.transform(pairs, vectors), self.centres)
        return likelihoods(self.counts, self.pipeline[-1].likelihood)[clusters]


def _known(part: Any, pairs: pd.DataFrame, vectors: Vectors | None) -> np.ndarray:
    """One transformer's columns, with NaN for what it cannot know."""
    if isinstance(part, parts.WordVectors):
        unknown = np.full(len(part.columns_), np.nan)
        rows = dict.fromkeys(training_classes(pairs), unknown)
        rows |= {class_key(name): row for name, row in (vectors or {}).items()} | part.rows_
        if odd := [key for key, row in rows.items() if np.shape(row) != unknown.shape]:
            raise InputError(f"The vector for {odd[0]!r} must hold {len(unknown)} numbers.")
        return parts.WordVectors(rows).fit_transform(pairs)
    needs_depth = isinstance(part, parts.DepthFeatures) and not part.estimated_
    if needs_depth and not set(DEPTH_COLUMNS) <= set(pairs):
        return np.full((len(pairs), 3), np.nan)
    return part.transform(pairs)


def fit_paper(
    pairs: pd.DataFrame, labels: list[str], *, vectors: Vectors, seed: int | None
) -> Predictor:
    """Train the paper's model on word vectors, geometry and any depths."""
    Y = label_matrix(pairs["prepositions"], labels)
    features = "GloVe+GF+DF" if set(DEPTH_COLUMNS) <= set(pairs) else "GloVe+GF"

    def fit(rows: np.ndarray) -> ClusterScorer:
        glove = keyed_vectors(vectors, training_classes(pairs[rows]))
        k = cluster_count(Y[rows])
        pipeline = paper_pipeline(features, glove, n_clusters=k, random_state=seed)
        return ClusterScorer(pipeline.fit(pairs[rows], Y[rows]))

    return tuned(fit, pairs, labels, seed)
