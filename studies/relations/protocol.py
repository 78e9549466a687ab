"""How much of the paper's protocol a build runs."""

import os
from dataclasses import dataclass

from locative.errors import InputError
from locative.relations.corpus import Corpus

PAPER_K = 150
PAPER_T = {"GloVe": 0.6, "GF": 0.6, "GloVe+GF": 0.6, "GloVe+GF+DF": 0.5}


@dataclass(frozen=True)
class Protocol:
    """The sizes of the experiments. The defaults are the standard profile."""

    #: k-means restarts in each fit.
    n_init: int = 3
    #: Fits of each final model, with seeds 0, 1, …
    refits: int = 50
    #: The corpus is sampled down to this many pairs, if given.
    n_pairs: int | None = None
    #: The paper does not list its 342 grid points; these give as many.
    ks: tuple[int, ...] = tuple(range(10, 390, 10))
    ts: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

    @classmethod
    def named(cls, name: str | None = None) -> "Protocol":
        """`standard` or `paper`. With no name, `LOCATIVE_PROFILE` chooses, as `PROFILE=` does."""
        profiles = {"standard": cls(), "paper": cls(n_init=1000, n_pairs=5240)}
        name = name or os.environ.get("LOCATIVE_PROFILE") or "standard"
        if name not in profiles:
            raise InputError(f"The profile must be standard or paper, not {name!r}.")
        return profiles[name]

    def narrow(self, corpus: Corpus) -> Corpus:
        """The part of the corpus that this protocol runs on."""
        return corpus.sample(self.n_pairs) if self.n_pairs else corpus
