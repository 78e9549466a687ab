"""How much of the paper's protocol a build runs."""

import os
from dataclasses import dataclass

from locative.errors import InputError
from studies.relations import published


@dataclass(frozen=True)
class Protocol:
    """The sizes of the experiments. The defaults are the standard profile."""

    #: k-means restarts in each fit.
    n_init: int = 3
    #: Fits of each final model, with seeds that count up from `first_seed`.
    refits: int = 10
    first_seed: int = 0
    #: How many of those fits a verdict rests on.
    verdict_seeds: int = 5
    #: The clusters of a model "at the paper's settings". A small corpus needs fewer.
    k: int = published.K
    #: The paper does not list its 342 grid points; these give as many.
    ks: tuple[int, ...] = tuple(range(10, 390, 10))
    ts: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
    #: The values of k that a verdict searches, since it repeats the search for each seed.
    verdict_ks: tuple[int, ...] = (10, 50, 100, 200, 300)
    #: Folds by image take the place of the test split, if the corpus is too small for one.
    folds: int | None = None

    @classmethod
    def named(cls, name: str | None = None) -> "Protocol":
        """`standard` or `paper`. With no name, `LOCATIVE_PROFILE` chooses, as `PROFILE=` does."""
        profiles = {"standard": cls(), "paper": cls(n_init=1000, refits=50)}
        name = name or os.environ.get("LOCATIVE_PROFILE") or "standard"
        if name not in profiles:
            raise InputError(f"The profile must be standard or paper, not {name!r}.")
        return profiles[name]

    @property
    def seeds(self) -> range:
        """The seeds of the refits."""
        return range(self.first_seed, self.first_seed + self.refits)
