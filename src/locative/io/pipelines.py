"""The paper's pipeline as JSON and arrays, for a model's file."""

from typing import Any

import numpy as np
import pandas as pd

from locative.relations.kmeans import FastKMeans
from locative.relations.paper import ClusterScorer, paper_pipeline

#: The file's depths run from 0 to 100, and the pipeline's from 0 to 1.
DEPTH_UNIT = 100


def pack_pipeline(scorer: Any) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What `unpack_pipeline` needs."""
    union, scaler, _ = scorer.pipeline
    depth = "DF" in union.named_transformers
    units = _units(len(scaler.mean_), depth)
    arrays = {"vectors": np.array(list(scorer.vectors.values()))}
    arrays |= {"centre": scaler.mean_ * units, "scale": scaler.scale_ * units}
    arrays |= {"centres": scorer.centres, "counts": scorer.counts}
    return {"kind": "paper", "names": list(scorer.vectors), "depth": depth}, arrays


def unpack_pipeline(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> ClusterScorer:
    """The fitted pipeline, as a model's scorer."""
    features = "GloVe+GF+DF" if meta["depth"] else "GloVe+GF"
    vectors = dict(zip(meta["names"], arrays["vectors"], strict=True))
    k, width = arrays["centres"].shape
    pipeline = paper_pipeline(features, vectors, n_clusters=k)
    union, scaler, labeller = pipeline
    union.fit(pd.DataFrame(columns=["subject_depth"]))
    units = _units(width, meta["depth"])
    scaler.mean_, scaler.scale_ = arrays["centre"] / units, arrays["scale"] / units
    labeller.clusterer_ = FastKMeans(k)
    labeller.clusterer_.cluster_centers_ = arrays["centres"]
    labeller.clusters_, labeller.counts_ = np.arange(k), arrays["counts"]
    return ClusterScorer(pipeline)


def _units(width: int, depth: bool) -> np.ndarray:
    return np.where(np.arange(width) >= width - 3 * depth, DEPTH_UNIT, 1)
