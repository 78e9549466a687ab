import os
from pathlib import Path

import pytest

from locative.datasets.corpora import load_corpus
from locative.datasets.registry import FILES, locate
from locative.datasets.simulated import simulate_scenes
from locative.datasets.vectors import glove
from locative.relations.corpus import Corpus
from locative.relations.names import VOC_CLASSES
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test downloads anything, touches the user's cache, or follows a build's settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCATIVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("LOCATIVE_OFFLINE", "1")
        if folder := os.environ.get("LOCATIVE_DATA"):
            patch.setenv("LOCATIVE_DATA", str(Path(folder).resolve()))
        for name in ("CORPUS", "PROFILE", "DASK", "DEPTH_KEY", "PROGRESS"):
            patch.delenv(f"LOCATIVE_{name}", raising=False)
        yield


@pytest.fixture(scope="session")
def vrd_corpus(isolated):
    if not all(map(locate, FILES["vrd"])):
        pytest.skip("VRD is not in LOCATIVE_DATA")
    return load_corpus("vrd")


@pytest.fixture(scope="session")
def small_study(isolated):
    """A quick study of 1,200 simulated pairs."""
    scenes = simulate_scenes(1200)
    corpus = Corpus("small scenes", scenes, glove(VOC_CLASSES), exhaustive=True, simulated=True)
    return Study(corpus, Protocol(n_init=2, refits=3, ks=(10, 50, 150, 200)))
