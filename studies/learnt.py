"""What the network learnt: how far to trust its scores, and what each feature group is for."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from locative.errors import NotSupported
from locative.metrics import accuracy
from locative.networks.box_features import BoxFeatures
from locative.networks.encoding import PairEncoder
from locative.networks.network import NetworkLabeller
from locative.relations.corpus import ROLES, Corpus
from locative.sweep import sweep
from studies.rivals import Result, class_keys, grow_tree, normalised, portable, require_boxes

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
    require_boxes(corpus)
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
    require_boxes(corpus)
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
