"""Score a model on labelled pairs."""

import warnings
from typing import TYPE_CHECKING, Any

import pandas as pd

from locative import metrics
from locative.errors import InputError
from locative.relations.baselines import ClassPairs
from locative.relations.corpus import label_matrix
from locative.relations.predictor import Predictor
from locative.workflow import _quoted as listed
from locative.workflow import predict, predictor_of

if TYPE_CHECKING:
    from locative.relations.model import RelationModel


def evaluate(
    pairs: pd.DataFrame,
    model: "RelationModel | Predictor | None" = None,
    *,
    balanced: bool = False,
    threshold: float | None = None,
) -> dict[str, Any]:
    """Score a model on the test rows, or on all with no `split`, beside two baselines.

    The baselines ignore the boxes: `constant` gives the commonest preposition, and `class pair`
    the commonest for the two classes. They learn from the train rows, or with none from the
    model's own training pairs.
    """
    model, test = (
        predictor_of(model),
        pairs[pairs["split"] == "test"] if "split" in pairs else pairs,
    )
    if "prepositions" not in test or not any(test["prepositions"]):
        raise InputError("These pairs have no prepositions. Add that column, as in on|near.")
    if not (labelled := test["prepositions"].map(len) > 0).all():
        warnings.warn(f"Left out {(~labelled).sum():,} pairs with no preposition.", stacklevel=2)
        test = test[labelled]
    if foreign := sorted(set().union(*test["prepositions"]) - set(model.labels)):
        warnings.warn(
            f"The model never gives {listed(foreign)}, so each counts as a miss. "
            f"It knows {listed(model.labels)}.",
            stacklevel=2,
        )
    bare = test.drop(columns=["predicted", "scores"], errors="ignore")
    answers = predict(bare, model, balanced=balanced, threshold=threshold)["predicted"]
    training = pairs[pairs["split"] == "train"] if "split" in pairs else pairs.head(0)
    names, counted = model.labels, model.class_pairs
    if learnt := any(training["prepositions"]):
        names = sorted(set().union(*training["prepositions"]))
        counted = ClassPairs.count(training, label_matrix(training["prepositions"], names))
    rules = {rule: [[names[i]] for i in Y.argmax(1)] for rule, Y in counted.answers(test).items()}

    def score(sets: Any) -> dict[str, float]:
        labels = sorted(set().union(*test["prepositions"], *sets))
        return metrics.evaluate(*(label_matrix(s, labels) for s in (test["prepositions"], sets)))

    return score(answers) | {
        "pairs": len(test),
        "rows": "test" if "split" in pairs else "all",
        "baselines": {rule: score(sets) for rule, sets in rules.items()},
        "baselines_learnt_from": "the train rows" if learnt else "the model's training pairs",
    }
