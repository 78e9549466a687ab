"""Locative: replications of two papers on multi-label image understanding."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "ClusterLabeller": "relations.labeller",
    "DepthFeatures": "relations.features",
    "FastKMeans": "relations.kmeans",
    "GeometricFeatures": "relations.features",
    "IndicatorVectors": "relations.features",
    "InputError": "errors",
    "LabelEncoding": "relations.features",
    "LocativeError": "errors",
    "WordVectors": "relations.features",
    "glove": "datasets.vectors",
    "label_matrix": "relations.corpus",
    "load_corpus": "datasets.corpora",
    "read_pairs": "datasets.pairs",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'locative' has no attribute {name!r}")
    return getattr(import_module(f"locative.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
