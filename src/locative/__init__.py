"""Locative: replications of two papers on multi-label image understanding."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "BoxFeatures": "relations.boxes",
    "ClusterLabeller": "relations.labeller",
    "ConceptAnnotator": "concepts.annotator",
    "DepthFeatures": "relations.features",
    "FastKMeans": "relations.kmeans",
    "GeometricFeatures": "relations.features",
    "IndicatorVectors": "relations.features",
    "InputError": "errors",
    "LabelEncoding": "relations.features",
    "LocativeError": "errors",
    "NetworkLabeller": "relations.network",
    "RelationModel": "relations.predictor",
    "WordVectors": "relations.features",
    "draw": "report.drawing",
    "evaluate": "workflow",
    "explain": "workflow",
    "fit": "workflow",
    "glove": "datasets.vectors",
    "label_matrix": "relations.corpus",
    "load_corpus": "datasets.corpora",
    "load_relation_model": "datasets.models",
    "make_pairs": "datasets.objects",
    "near_pairs": "datasets.objects",
    "predict": "workflow",
    "read_objects": "datasets.objects",
    "read_pairs": "datasets.pairs",
    "ready_model": "datasets.models",
    "save_relation_model": "datasets.models",
    "sentences": "report.sentences",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'locative' has no attribute {name!r}")
    return getattr(import_module(f"locative.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
