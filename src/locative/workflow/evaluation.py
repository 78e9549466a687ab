"""Score trained models on labelled pairs."""

import warnings
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from locative.datasets.vectors import glove
from locative.errors import InputError
from locative.fitted.baselines import ClassPairs
from locative.fitted.measures import HEADINGS, Measure, measures, people
from locative.fitted.predictor import Predictor
from locative.io.files import listed
from locative.io.tables.pairs import as_pairs
from locative.relations.corpus import (
    NONE,
    ROLES,
    Groups,
    fold_numbers,
    has_boxes,
    label_matrix,
    vocabulary,
)
from locative.relations.votes import (
    merge_votes,
    pair_numbers,
    torn_rows,
    translate,
    votes_for,
)
from locative.workflow.prediction import predict, predictor_of

#: A model, and the pairs that it is to answer, with those from which the baselines learn.
Trial = tuple[Predictor, pd.DataFrame, pd.DataFrame]


def evaluate(
    pairs: pd.DataFrame,
    model: Any = None,
    *,
    balanced: bool = False,
    threshold: float | None = None,
    folds: int | None = None,
    exhaustive: bool = False,
    words: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Score a model on the test rows, or on all with no `split`, beside two baselines.

    Rows that repeat a pair are merged. Pairs with no label, pairs that a model was fitted on, and
    test pairs that are also in another split are left out and counted. The result is what
    `--json` writes.

    Parameters
    ----------
    model
        A `RelationModel`, a pipeline of our own parts, or `None` for the ready model. Several, in a
        list or in a dict by name, are scored on the same pairs, and each two are compared.
    folds
        Score every pair, by dealing whole images into this many folds and fitting each model afresh
        with its own settings. `None`, the ready model, is not fitted again.
    exhaustive
        Whether the labels list every preposition that fits. If not, a model that gives every true
        word is not marked down for the words that they leave out.
    words
        Your prepositions, each with the model's word for it, as in `{"sur": "on"}`.
    """
    if isinstance(model, list | tuple):
        model = {f"model {number}": one for number, one in enumerate(model, start=1)}
    models = dict(model) if isinstance(model, Mapping) else {"model": model}
    fixed = {n: predictor_of(m) for n, m in models.items() if folds is None or m is None}
    votes = translate(as_pairs(pairs), words)
    if not has_boxes(votes) and any(m.scorer.needs_boxes for m in fixed.values()):
        raise InputError(
            "These pairs have no boxes, which the ready model and any other of geometry need. "
            "Give a model that was fitted on their features, with --kind paper."
        )
    groups = _own_columns((models | fixed).values(), votes)
    if folds is not None:
        votes = votes.drop(columns="split", errors="ignore")
    votes, torn = _untorn(votes, groups)
    test, training, left_out = _rows(merge_votes(votes, groups), fixed)
    parts = [(test, training)]
    if folds is not None:
        fold = fold_numbers(test["image"], folds)
        parts = [(test[fold == n], test[fold != n]) for n in range(folds)]
        test = pd.concat(part for part, _ in parts)
    common = {
        "pairs": len(test),
        "images": test["image"].nunique(),
        "rows": f"{folds} folds" if folds else "test" if "split" in votes else "all",
        "left_out": left_out | {"in_two_splits": torn},
        "exhaustive": exhaustive,
    }
    if "annotator" in votes:
        agreed = people(votes_for(test, votes, groups), [], groups)
        common["people"] = {name: _figures(scored) for name, scored in agreed.items()}
    scored, reports, options = {}, {}, {"balanced": balanced, "threshold": threshold}
    for name, one in models.items():
        trials = [(fixed.get(name) or _refit(one, rest), part, rest) for part, rest in parts]
        scored[name], facts = _score(trials, test, exhaustive, options)
        reports[name] = _figures(scored[name]) | common | facts | _baselines(trials, test)
    if not isinstance(model, Mapping):
        return reports["model"]
    differences = {
        f"{a} minus {b}": _figures(scored[a], scored[b]) for a, b in combinations(models, 2)
    }
    return common | {"models": reports, "differences": differences}


def _own_columns(models: Any, pairs: pd.DataFrame) -> dict[str, list[str]] | None:
    """The columns that the models read, which tell pairs apart where there are no boxes."""
    scorers = [getattr(getattr(m, "predictor_", m), "scorer", None) for m in models]
    columns = [c for scorer in scorers for c in getattr(scorer, "columns", ()) if c in pairs]
    return {"own": columns} if columns else None


def _untorn(votes: pd.DataFrame, groups: Groups | None) -> tuple[pd.DataFrame, int]:
    """The table without the test rows of what is also in another split, and how many pairs go."""
    if "split" not in votes:
        return votes, 0
    tested, number = (votes["split"] == "test").to_numpy(), pair_numbers(votes, groups)
    votes = votes.assign(split=np.where(tested, "test", "train"))
    torn = tested & torn_rows(votes, number).to_numpy()
    if count := len(np.unique(number[torn])):
        cause = f"whose {'image is' if 'annotator' in votes else 'rows are'} also in another split"
        if torn[tested].all():
            raise InputError(
                f"There are only test pairs {cause}. Use --folds 5, or split by image."
            )
        warnings.warn(f"Left out {count:,} test pairs {cause}.", stacklevel=3)
    return votes[~torn], count


def _rows(
    pairs: pd.DataFrame, models: Mapping[str, Predictor]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, int]]:
    """The pairs to score, the table's training pairs, and the counts of what is left out."""
    if "prepositions" not in pairs:
        pairs = pairs.assign(prepositions=[()] * len(pairs))
    pairs = pairs.drop(columns=pairs.filter(regex="^(predicted|scores|score_.*)$").columns)
    has_label = pairs["prepositions"].map(len) > 0
    judged = has_label | (pairs.get("false_prepositions", pairs["prepositions"]).map(len) > 0)
    wanted = (pairs["split"] == "test") if "split" in pairs else has_label | True
    if len(pairs) and not wanted.any():
        raise InputError("No row's split is test. Mark some, or remove the split column.")
    if not (wanted & judged).any():
        raise InputError("These pairs have no prepositions. Add that column, as in on|near.")
    test = pairs[wanted & judged]
    seen = np.any([np.zeros(len(test)), *(m.trained_on(test) for m in models.values())], axis=0)
    if seen.all():
        raise InputError(
            f"A model was fitted on every one of these {len(test):,} pairs, so none is left to "
            "score. Use --folds 5, or mark some images as test in a split column and fit again."
        )
    if blank := int((wanted & ~judged).sum()):
        warnings.warn(f"Left out {blank:,} pairs with no preposition.", stacklevel=3)
    if fitted := int(seen.sum()):
        warnings.warn(f"Left out {fitted:,} pairs that a model was fitted on.", stacklevel=3)
    return test[~seen], pairs[~wanted], {"unlabelled": blank, "trained_on": fitted}


def _refit(model: Any, pairs: pd.DataFrame) -> Predictor:
    """A model with the same settings, fitted on these pairs."""
    from sklearn.base import clone

    from locative.fitted.model import RelationModel

    if isinstance(model, Predictor):
        model = RelationModel.wrap(model)
    model = clone(model if isinstance(model, RelationModel) else RelationModel(model))
    vectors = glove({name for role in ROLES for name in pairs[role]}, download=False)
    vectors |= model.vectors or {}
    if len({len(row) for row in vectors.values()}) == 1:  # Its own may not be GloVe's.
        model.set_params(vectors=vectors)
    return model.fit(pairs).predictor_


def _score(
    trials: list[Trial], test: pd.DataFrame, exhaustive: bool, options: dict[str, Any]
) -> tuple[dict[str, Measure], dict[str, Any]]:
    """One model's measures, and what else there is to say of its answers."""
    model, truth, images = trials[0][0], test["prepositions"], test["image"]
    spoken = set(vocabulary(test))

    def answers(**more: bool) -> list[tuple[str, ...]]:
        sets = (
            s for m, part, _ in trials for s in predict(part, m, **options, **more)["predicted"]
        )
        return [words or ((NONE,) if NONE in spoken else ()) for words in sets]

    meaning = model.scorer.meanings
    known = {meaning.get(word, word) for m, _, _ in trials for word in (*m.labels, NONE)}
    if foreign := sorted(word for word in spoken if meaning.get(word, word) not in known):
        warnings.warn(
            f"The model never gives {listed(map(repr, foreign), 50)}, so each counts as a miss. "
            f"It knows {listed(map(repr, model.labels), 50)}. To rename yours, use --word A=B.",
            stacklevel=3,
        )
    natural = model.gives_truth and not exhaustive
    every = answers()
    chosen = answers(natural=True) if natural else every
    false = test.get("false_prepositions", [()] * len(test))
    labels = sorted(spoken.union(*every, *false))
    Y, given, meant = (label_matrix(sets, labels) for sets in (truth, chosen, every))
    kinds = np.array([meaning.get(word, word) for word in labels])
    meant = meant.astype(np.float32) @ (kinds[:, None] == kinds) > 0
    first, counted = label_matrix([words[:1] for words in every], labels), Y.sum(axis=1) > 0
    scored = measures(Y, [given], images, counted)
    del scored["micro_recall"]
    scored["labels_found"] = Measure.of([(Y * meant).sum(axis=1)], Y.sum(axis=1), images)
    scored["first_word"] = measures(Y, [first], images, counted)["accuracy"]
    facts: dict[str, Any] = {
        "answers": "natural" if natural else "all",
        "knows_training_pairs": bool(len(model.seen)),
        "by_meaning": bool(meaning),
        "prepositions": _by_preposition(labels, Y[counted], given[counted], meant[counted]),
    }
    if (N := label_matrix(false, labels)).any():
        true = Y * (np.array(labels) != NONE)
        n_true, n_false, hits, slips = (m.sum(axis=1) for m in (true, N, true * meant, N * meant))
        scored["judged_accuracy"] = Measure.of([hits + n_false - slips], n_true + n_false, images)
        scored["judged_precision"] = Measure.of([hits], hits + slips, images)
        scored["judged_recall"] = Measure.of([hits], n_true, images)
        facts["statements"] = int(n_true.sum() + n_false.sum())
    return scored, facts


def _by_preposition(
    labels: list[str], Y: np.ndarray, given: np.ndarray, meant: np.ndarray
) -> dict[str, dict[str, Any]]:
    table = pd.DataFrame({"labels": Y.sum(axis=0), "given": given.sum(axis=0)}, labels)
    table["precision"] = (Y * given).sum(axis=0) / table["given"]
    table["recall"] = (Y * given).sum(axis=0) / table["labels"]
    table["found"] = (Y * meant).sum(axis=0) / table["labels"]
    table = table[table["labels"] + table["given"] > 0]
    table = table.sort_values("labels", ascending=False, kind="stable").astype(object)
    return table.where(table.notna(), None).to_dict("index")


def _baselines(trials: list[Trial], test: pd.DataFrame) -> dict[str, Any]:
    """The scores of the commonest preposition, overall and for the two classes."""
    rules: dict[str, list[tuple[str]]] = {}
    for model, part, training in trials:
        names, counted = model.labels, model.class_pairs
        if learnt := any(training["prepositions"]):
            names = sorted(set().union(*training["prepositions"]))
            counted = ClassPairs.count(training, label_matrix(training["prepositions"], names))
        for rule, Y in counted.answers(part).items():
            if counted.names or rule == "constant":
                rules.setdefault(rule, []).extend((names[i],) for i in Y.argmax(axis=1))
    labels = sorted(set().union(*test["prepositions"], *(s for r in rules.values() for s in r)))
    Y, scores = label_matrix(test["prepositions"], labels), {}
    for rule, sets in rules.items():
        scored = measures(Y, [label_matrix(sets, labels)], test["image"], Y.sum(axis=1) > 0)
        scores[rule] = {name: _plain(scored[name].by_seed()[0]) for name in HEADINGS}
    source = "the train rows" if learnt else "the model's training pairs"
    return {"baselines": scores, "baselines_learnt_from": source}


def _figures(scored: dict[str, Measure], minus: dict[str, Measure] | None = None) -> dict[str, Any]:
    """Each measure, or its lead over another model's, and their `intervals`."""
    found = {name: m.estimate(minus[name] if minus else None) for name, m in scored.items()}
    intervals = {name: None if np.isnan(e.low) else [e.low, e.high] for name, e in found.items()}
    return {name: _plain(e.value) for name, e in found.items()} | {"intervals": intervals}


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
