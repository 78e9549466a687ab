"""The first paper's claims, put to the Leeds study."""

from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from locative import compare, paper_pipeline
from locative.metrics import top_k
from locative.relations.corpus import Corpus
from locative.verdicts import Verdict
from studies.relations import published
from studies.relations.claims import READING_NAMES
from studies.relations.forest import forest_scores

BOTH, FOREST = "GloVe+geometry", "forest"


class PaperForest(BaseEstimator):
    """The paper's small single-label forest, which answers with its four likeliest labels."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, Y: np.ndarray) -> Self:
        self.X_, self.Y_ = X, Y
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return top_k(forest_scores(self.X_, self.Y_, X, self.random_state), 4)


def judge(corpus: Corpus, folds: int, **settings: float) -> list[Verdict]:
    """Verdicts from folds by scene. The corpus's group `geometry` stands for the paper's GF."""
    model = partial(paper_pipeline, glove=corpus.glove, groups=corpus.groups, **settings)
    sets = ("GloVe", "IV", "LE", "geometry", BOTH, corpus.full_set)
    models = {(name, r): model(name, likelihood=r) for name in sets for r in READING_NAMES}
    result = compare(corpus, models | {FOREST: PaperForest()}, folds=folds)

    def leads(
        name: str, claim: str, paper: str, ahead: str, *behind: str, measure: str = "accuracy"
    ) -> list[Verdict]:
        return [
            Verdict(
                claim,
                paper,
                corpus.title,
                f"{words}: lead in {measure.replace('_', ' ')} over {other}",
                result.lead((ahead, r), other if other == FOREST else (other, r), measure),
                name=f"{name}/{other}/{r}",
            )
            for r, words in READING_NAMES.items()
            for other in behind
        ]

    def untested(name: str, claim: str, paper: str, reason: str) -> Verdict:
        return Verdict(claim, paper, corpus.title, f"Not measured: {reason}", name=name)

    grid, accuracy, recall = (
        published.TABLE_2["mean"],
        published.TABLE_4["accuracy"],
        published.TABLE_5_MEANS,
    )
    against = "{:.3f} against {:.3f}".format
    return [
        *leads(
            "encoding",
            "GloVe is the best encoding of the class names",
            f"Accuracy over the grid, {against(grid['GloVe'], grid['W2V'])} (Table 2)",
            *("GloVe", "IV", "LE"),
        ),
        *leads(
            "language",
            "Language beats geometry",
            f"Accuracy {against(*accuracy[['GloVe', 'GF']])} (Table 4)",
            *("GloVe", "geometry"),
        ),
        *leads(
            "ours-together",
            "Language and geometry together beat either",
            f"Not claimed. Accuracy {against(*accuracy[['GloVe+GF', 'GloVe']])} (Table 4)",
            *(BOTH, "GloVe", "geometry"),
        ),
        *leads(
            "forest-macro",
            "Clustering at the paper’s t beats the forest’s top 4 in macro recall",
            "{:.2f} against {:.2f} (Table 5)".format(*recall[["GloVe+GF+DF", "Forest@4"]]),
            *(corpus.full_set, FOREST),
            measure="macro_recall",
        ),
        untested(
            "depth",
            "Depth helps",
            f"Accuracy {against(*accuracy[['GloVe+GF+DF', 'GloVe+GF']])} (Table 4)",
            "every measurement is in 3D, so none is without depth",
        ),
        untested(
            "trio",
            "“Near”, “next to” and “at the level of” are near-synonyms",
            "Their similarities (Figure 5)",
            "it has none of these words",
        ),
    ]
