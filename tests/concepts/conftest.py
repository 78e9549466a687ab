import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from locative.concepts.kernels import combine
from locative.concepts.ontology import Concept, Edge, Ontology
from locative.datasets.photo_corpora import PhotoCorpus


@pytest.fixture(autouse=True)
def in_one_process():
    with parallel_config("sequential"):
        yield


@pytest.fixture
def ontology():
    names = ["cat", "animal", "beach", "sand", "unicorn"]
    return Ontology(
        [Concept("dog", kinds=["poodle"], unless=["hot dog"]), *map(Concept, names)],
        [
            Edge("dog", "is-a", "animal"),
            Edge("cat", "is-a", "animal"),
            Edge("beach", "made-of", "sand"),
        ],
    )


@pytest.fixture
def corpus(ontology):
    """Simulated: each of four subjects raises its own bin, and most captions name the subject."""
    rng = np.random.default_rng(0)
    subject = np.arange(240) % 4
    names = np.array(["dog", "cat", "beach", "sand"])[subject]
    words = np.where((names == "dog") & (rng.random(240) < 0.5), "poodle", names)
    table = pd.DataFrame(
        {
            "text": np.where(rng.random(240) < 0.8, "a photograph of a " + words, "a nice day"),
            "url": "photos/" + names,
            "split": np.repeat(["train", "tune", "test"], [120, 60, 60]),
        }
    )
    labels = pd.DataFrame({name: names == name for name in ontology.names})
    labels["animal"] = labels["dog"] | labels["cat"]
    features = combine({"simulated": rng.random((240, 12)) + 2 * np.eye(12)[subject]})
    return PhotoCorpus("simulated", table, labels, ontology.names[:5], ontology, features)
