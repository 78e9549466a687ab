"""What the network learnt: how far to trust its scores, and what each feature group is for."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from locative.errors import NotSupported
from locative.metrics import accuracy, evaluate, macro_recall
from locative.relations.corpus import ROLES, Corpus, hold_out, label_matrix
from locative.relations.encoding import PairEncoder
from locative.relations.features import BoxFeatures
from locative.relations.model import RelationModel
from locative.relations.network import NetworkLabeller
from locative.relations.training import train_network
from locative.sweep import sweep
from locative.verdicts import Estimate, bootstrap
from studies.rivals import Result, class_keys, grow_tree, normalised, portable

MIN_PAIRS = 30


def reliability(result: Result) -> pd.DataFrame:
    """Every test score of every preposition, in ten bins: what was promised, and what happened."""
    votes = normalised(result.corpus.Y[result.corpus.test])
    cells = pd.DataFrame({"score": result.test.ravel(), "observed": votes.ravel()})
    bins = cells.groupby((10 * cells["score"]).astype(int).clip(upper=9))
    return bins.mean().assign(count=bins.size()).reset_index(drop=True)


def calibration_error(result: Result) -> float:
    """The mean gap between a score and what happened, over the bins, weighted by their scores."""
    bins = reliability(result)
    gaps = (bins["score"] - bins["observed"]).abs()
    return float(np.average(gaps, weights=bins["score"] * bins["count"]))


def by_familiarity(results: dict[str, Result]) -> pd.DataFrame:
    """Test accuracy, by how many training pairs have the same two classes in the same order."""
    corpus = next(iter(results.values())).corpus
    keys = class_keys(corpus.pairs).assign(seen=corpus.development)
    seen = keys.groupby(list(ROLES))["seen"].transform("sum")[corpus.test]
    names = ["never", "1 to 9 times", "10 to 99 times", "100 or more"]
    bands = pd.cut(seen, [-1, 0, 9, 99, np.inf], labels=names).to_numpy()
    rows = {
        name: {"Test pairs": int(mask.sum())}
        | {model: accuracy(corpus.Y[corpus.test], r.sets(), mask) for model, r in results.items()}
        for name in names
        if (mask := bands == name).any()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Class pair seen")


def _with_groups(corpus: Corpus, groups: tuple[str, ...]) -> np.ndarray:
    fit = corpus.development
    encoder = PairEncoder.fit(corpus.pairs[fit], corpus.glove)
    column_groups = ["names"] * 2 * encoder.width + [n.split(":")[0] for n in BoxFeatures.names]
    X = encoder.inputs(corpus.pairs)[
        :, np.isin(column_groups + ["depth"] * 3 * encoder.depth, groups)
    ]
    network = NetworkLabeller(n_networks=1, random_state=0).fit(X[fit], corpus.Y[fit])
    return network.predict_proba(X[corpus.test])


def feature_groups(corpus: Corpus) -> pd.DataFrame:
    """Each preposition's test average precision, from networks given only some feature groups."""
    Y = corpus.Y[corpus.test]
    kept = [i for i in np.argsort(-Y.sum(axis=0), kind="stable")[:25] if Y[:, i].sum() >= MIN_PAIRS]
    if not kept:
        raise NotSupported(f"no preposition has {MIN_PAIRS} test pairs")
    geometry = ("size", "place", "overlap", "offset", *["depth"] * corpus.has_depth)
    choices = {"names": ("names",), **{f"+ {group}": ("names", group) for group in geometry}}
    choices |= {"+ all": ("names", *geometry), "no names": geometry}
    tasks = [{"groups": groups} for groups in choices.values()]
    runs = sweep(_with_groups, tasks, shared={"corpus": portable(corpus)}, label="feature groups")
    precisions = {
        name: [average_precision_score(Y[:, i], shares[:, i]) for i in kept]
        for name, shares in zip(choices, runs, strict=True)
    }
    return pd.DataFrame(precisions, index=pd.Index(corpus.labels, name="Preposition")[kept])


def tree_rules(corpus: Corpus, n_rules: int = 6) -> pd.DataFrame:
    """The decision tree's shortest rules, one a preposition, from the larger half of its leaves."""
    model = grow_tree(corpus, corpus.development)
    nodes, names = model.tree_, model.feature_names_in_

    def leaves(node: int, tests: dict[tuple[str, str], float]) -> list[dict[str, object]]:
        if nodes.children_left[node] < 0:
            shares = nodes.value[node].ravel()
            answer = {"Answer": corpus.labels[shares.argmax()], "Share": shares.max()}
            return [answer | {"Pairs": int(nodes.n_node_samples[node]), "Rule": _rule(tests)}]
        name, cut = names[nodes.feature[node]], nodes.threshold[node]
        low = leaves(nodes.children_left[node], tests | {(name, "≤"): cut})
        return low + leaves(nodes.children_right[node], tests | {(name, ">"): cut})

    found = pd.DataFrame(leaves(0, {})).query("Pairs >= Pairs.median()")
    found = found.sort_values("Rule", key=lambda rules: rules.str.len(), kind="stable")
    return found.drop_duplicates("Answer").head(n_rules).reset_index(drop=True)


def _rule(tests: dict[tuple[str, str], float]) -> str:
    parts = []
    for role in ROLES:
        classes = [
            (n.split(" is ", 1)[1], sign) for n, sign in tests if n.startswith(f"{role} is ")
        ]
        if own := [name for name, sign in classes if sign == ">"]:
            parts.append(f"{role} is {own[0]}")
        elif classes:
            parts.append(f"{role} is not {' or '.join(name for name, _ in classes)}")
    for (name, sign), cut in tests.items():
        if name in BoxFeatures.names:
            parts.append(f"{name.replace(':', '')} {sign} {cut:.2f}".replace("-", "−"))
    return "; ".join(parts) or "every pair"


def model_scores(model: RelationModel, pairs: pd.DataFrame) -> pd.DataFrame:
    """A trained model's scores on labelled pairs, at both its points, beside its baselines."""
    Y, scores = label_matrix(pairs["prepositions"], model.labels_), model.decision_function(pairs)
    answers = model.baselines(pairs) | {
        point: model.select(scores, point) for point in model.points_
    }
    table = pd.DataFrame({name: evaluate(Y, sets) for name, sets in answers.items()}).T
    table["macro_10"] = [macro_recall(Y, sets, min_support=10) for sets in answers.values()]
    headings = ["Set size", "Accuracy", "Precision", "Recall", "F1", "Macro recall"]
    return table.set_axis([*headings, "…of labels with 10 pairs"], axis=1).rename_axis("Answer")


def model_interval(model: RelationModel, pairs: pd.DataFrame) -> Estimate:
    """A trained model's accuracy on labelled pairs, with a bootstrap over images."""
    Y, sets = label_matrix(pairs["prepositions"], model.labels_), model.predict(pairs)
    return bootstrap(lambda weights: accuracy(Y, sets, weights), pairs["image"])


def label_scores(model: RelationModel, pairs: pd.DataFrame) -> pd.DataFrame:
    """Each preposition's precision and recall at both of a model's points."""
    Y, scores = label_matrix(pairs["prepositions"], model.labels_), model.decision_function(pairs)
    labels = pd.Index(model.labels_, name="Preposition")
    table = {("", "Pairs"): pd.Series(Y.sum(axis=0), labels)}
    for point in model.points_:
        sets = model.select(scores, point)
        hits = pd.Series((Y * sets).sum(axis=0), labels)
        table[point, "Precision"] = hits / sets.sum(axis=0)
        table[point, "Recall"] = hits / Y.sum(axis=0)
    return pd.DataFrame(table).sort_values(("", "Pairs"), ascending=False, kind="stable")


def _without_classes(corpus: Corpus, hidden: list[str]) -> tuple[np.ndarray, np.ndarray]:
    fit = corpus.development & ~corpus.pairs[list(ROLES)].isin(hidden).any(axis=1).to_numpy()
    vectors = {name: row for name, row in corpus.glove.items() if name not in hidden}
    encoder = PairEncoder.fit(corpus.pairs[fit], vectors)
    network = NetworkLabeller(n_networks=1, random_state=0)
    train_network(network, encoder, corpus.pairs[fit], corpus.Y[fit])
    with_vector, without = (
        encoder.inputs(corpus.pairs[corpus.test], v) for v in (corpus.glove, {})
    )
    return network.predict_proba(with_vector), network.predict_proba(without)


def new_classes(corpus: Corpus, model: RelationModel) -> pd.DataFrame:
    """What it costs to meet a class that training lacked, on the test pairs that have one.

    Two networks each train without a different fifth of the classes, and never without the
    commonest. `model`, which saw every class, answers the same pairs.
    """
    pairs, Y = corpus.pairs[corpus.test], corpus.Y[corpus.test]
    names = corpus.pairs[list(ROLES)].stack().value_counts().index[1:].sort_values()
    first = names[hold_out(names)]
    folds = [list(first), list(names.difference(first)[hold_out(names.difference(first), 0.25)])]
    tasks = [{"hidden": fold} for fold in folds]
    runs = sweep(_without_classes, tasks, shared={"corpus": portable(corpus)}, label="new classes")
    masks = [pairs[list(ROLES)].isin(fold).any(axis=1).to_numpy() for fold in folds]
    nameless = model.decision_function(pairs.assign(subject="?", object="?"))
    cases = {
        "the class was in training": [model.decision_function(pairs)] * 2,
        "a new class, with its word vector": [run[0] for run in runs],
        "a new class, with no vector": [run[1] for run in runs],
        "neither class has a name": [nameless] * 2,
    }
    truth, rows = np.vstack([Y[mask] for mask in masks]), {}
    for case, scores in cases.items():
        sets = model.select(np.vstack([s[mask] for s, mask in zip(scores, masks, strict=True)]))
        rows[case] = {"Test pairs": len(truth), "Accuracy": accuracy(truth, sets)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Case")
