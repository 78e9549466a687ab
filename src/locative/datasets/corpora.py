"""The corpora that the book can be built on, by name or from a user's pairs file."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from locative.datasets import spatialvoc2k
from locative.datasets.simulated import simulate_scenes
from locative.datasets.vectors import Vectors, glove, word2vec
from locative.datasets.vrd import read_vrd
from locative.errors import DataUnavailable, InputError, NotSupported
from locative.io.pairs import read_pairs
from locative.relations.corpus import ROLES, Corpus
from locative.relations.names import stand_in_vector

CORPORA = ("vrd", "spatialvoc2k", "simulated")


def load_corpus(name: str | Path | None = None) -> Corpus:
    """Load `vrd`, `spatialvoc2k`, `simulated` or a pairs file.

    With no name, `LOCATIVE_CORPUS` chooses, as `make book CORPUS=…` does; the default is VRD.
    """
    name = str(name or os.environ.get("LOCATIVE_CORPUS") or "vrd")
    match name.lower():
        case "vrd":
            credit = "labelled by the annotators of Visual Relationship Detection (Lu et al., 2016)"
            return _corpus("VRD", read_vrd(), credit=credit)
        case "spatialvoc2k":
            return _corpus(
                "SpatialVOC2K (public release)",
                spatialvoc2k.read_spatialvoc2k(depth_key=os.environ.get("LOCATIVE_DEPTH_KEY")),
                credit="labelled in French by the annotators of SpatialVOC2K (Belz et al., 2018)",
                exhaustive=True,
                split_by="pair",
                originals={english: french for french, english in spatialvoc2k.ENGLISH.items()},
            )
        case "simulated":
            credit = "labelled by rule, with noise, from the true 3D arrangement"
            return _corpus(
                "simulated scenes",
                simulate_scenes(),
                credit=credit,
                exhaustive=True,
                simulated=True,
            )
    if not Path(name).exists():
        raise InputError(f"{name} is neither a file nor a corpus ({', '.join(CORPORA)}).")
    pairs = read_pairs(name)
    if "prepositions" not in pairs or not any(pairs["prepositions"]):
        raise InputError(f"{name} has no prepositions to learn from. Add that column.")
    # Nothing says whether a user's sets are complete: take them to be if most list several.
    exhaustive = bool((pairs["prepositions"].map(len) > 1).mean() > 0.5)
    return _corpus(Path(name).name, pairs, credit="labelled by its owner", exhaustive=exhaustive)


def _corpus(title: str, pairs: pd.DataFrame, **facts: Any) -> Corpus:
    names = {name for role in ROLES for name in pairs[role].unique()}
    try:
        vectors = glove(names)
    except DataUnavailable:
        vectors = glove(names, download=False)
    stand_ins = sorted(names - vectors.keys())
    vectors |= {name: stand_in_vector(name) for name in stand_ins}
    second = "the simulated scenes use no download" if facts.get("simulated") else _word2vec(names)
    return Corpus(title, pairs, vectors, second, stand_ins=stand_ins, **facts)


def _word2vec(names: set[str]) -> Vectors | str:
    try:
        return word2vec(names)
    except NotSupported as reason:
        return str(reason)
    except DataUnavailable:
        return "its vectors are not on this machine and could not be downloaded"
