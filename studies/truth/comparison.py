"""The paper's model, its forest, a rule and the ready model, on true and false statements."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import locative
from locative.datasets.vrd import read_depth_orders
from locative.datasets.vsr import read_vsr
from locative.metrics import top_k
from locative.networks.meanings import ENGLISH
from locative.networks.truth import LIKELY
from locative.relations.corpus import ROLES, Corpus, hold_out, label_matrix
from locative.relations.equations import THRESHOLDS, likelihoods, select
from locative.relations.paper import paper_pipeline
from locative.sweep import sweep
from locative.verdicts import Estimate, Verdict, bootstrap
from studies.relations.forest import forest_scores
from studies.truth import measures
from studies.truth.judge import Judge
from studies.truth.measures import by_meaning, judged, stated, without_test_images
from studies.truth.rule import rule

CORPUS = "VSR, with COCO’s boxes"
SEEDS, PAPER_T, TOP = range(5), 0.6, 4
READINGS = {"within_cluster": "as printed", "balanced": "balanced"}
#: Accuracy in per cent, from the README of VSR's repository. The models see pixels, not boxes.
PUBLISHED = pd.DataFrame(
    {"random": [95.4, 70.1, 69.3], "zeroshot": [95.4, 61.2, 63.0]}, ["People", "LXMERT", "ViLT"]
)


@dataclass(frozen=True, eq=False)
class Said:
    """Whether a model makes each test statement, with a row for each of its seeds."""

    title: str
    answers: np.ndarray


def ready_says(pairs: pd.DataFrame) -> pd.DataFrame:
    """The meanings of what `locative.predict` gives by default."""
    labels = locative.ready_model().labels_
    return by_meaning(label_matrix(locative.predict(pairs)["predicted"], labels) > 0, labels)


def ready_chances(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each meaning's chance, which is that of its likeliest word."""
    model = locative.ready_model()
    return by_meaning(model.decision_function(pairs), model.labels_)


def _fit(pairs: pd.DataFrame, Y: np.ndarray, asked: pd.DataFrame, seed: int) -> dict[str, Any]:
    names = {name for table in (pairs, asked) for role in ROLES for name in table[role]}
    model = paper_pipeline("GloVe+GF", locative.glove(names), n_init=3, random_state=seed)
    features, labeller = model.fit(pairs, Y)[:-1], model[-1]
    X, new = features.transform(pairs), features.transform(asked)
    found = {r: likelihoods(labeller.counts_, r)[labeller.apply(new)] for r in READINGS}
    return found | {"forest": forest_scores(X, Y, new, seed)}


def compare(vrd: Corpus, validation: pd.DataFrame, test: pd.DataFrame) -> dict[str, Said]:
    """What each model says of the `test` statements. A tuned one is tuned on `validation`."""
    asked = pd.concat([validation, test], ignore_index=True)
    shared = {"pairs": vrd.pairs[vrd.development], "Y": vrd.Y[vrd.development], "asked": asked}
    fits = sweep(_fit, [{"seed": seed} for seed in SEEDS], shared=shared, label="VRD's models")
    tested = np.arange(len(asked)) >= len(validation)

    def says(key: str, cut: Callable, at: float) -> np.ndarray:
        return np.array([stated(by_meaning(cut(f[key], at) > 0, vrd.labels), asked) for f in fits])

    def tuned(key: str, cut: Callable, options: Any) -> tuple[float, np.ndarray]:
        found = {at: says(key, cut, at) for at in options}
        best = max(found, key=lambda at: (found[at] == asked["true"].to_numpy())[:, ~tested].mean())
        return best, found[best][:, tested]

    said = {}
    for reading, name in READINGS.items():
        title, (t, answers) = (
            f"The paper’s model, {name}",
            tuned(reading, select, (0.05, *THRESHOLDS)),
        )
        said[reading] = Said(title, says(reading, select, PAPER_T)[:, tested])
        said[f"{reading}, tuned"] = Said(f"The same, with t tuned to {t:g}", answers)
    k, answers = tuned("forest", top_k, range(1, len(vrd.labels)))
    said["forest"] = Said(f"The paper’s forest, top {TOP}", says("forest", top_k, TOP)[:, tested])
    said["forest, tuned"] = Said(f"The same, tuned to its top {k}", answers)
    said["own"] = _fitted_on_vsr(validation, test)
    said["rule"] = Said("A fixed geometric rule", stated(rule(test) > 0.5, test)[None])
    said["ready"] = Said("The ready model", stated(ready_says(test), test)[None])
    return said


def _fitted_on_vsr(development: pd.DataFrame, test: pd.DataFrame) -> Said:
    """The paper's model on VSR's own true statements, with a fifth of images to choose its rule."""
    held, words = hold_out(development["image"]), [w[0] for w in ENGLISH.meanings.values()]
    true, checked = development[~held & development["true"]], development[held]
    asked = pd.concat([checked, test], ignore_index=True)
    shared = {"pairs": true, "Y": label_matrix(true["meaning"], measures.MEANINGS), "asked": asked}
    fits = sweep(_fit, [{"seed": seed} for seed in SEEDS], shared=shared, label="VSR's models")
    found = {
        (reading, t): np.array(
            [stated(by_meaning(select(f[reading], t) > 0, words), asked) for f in fits]
        )
        for reading, t in product(READINGS, THRESHOLDS[1:])
    }
    right = {
        key: (a == asked["true"].to_numpy())[:, : len(checked)].mean() for key, a in found.items()
    }
    reading, t = max(right, key=right.__getitem__)
    title = f"The paper’s model fitted on VSR, {READINGS[reading]}, t = {t:g}"
    return Said(title, found[reading, t][:, len(checked) :])


def estimate(test: pd.DataFrame, measure: str, one: Said, minus: Said | None = None) -> Estimate:
    """A measure, or the lead in it, with an interval that covers images and seeds."""
    true = test["true"].to_numpy()

    def by_seed(said: Said, weights: np.ndarray) -> np.ndarray:
        return np.array([judged(true, answers, weights)[measure] for answers in said.answers])

    return bootstrap(lambda w: by_seed(one, w) - (by_seed(minus, w) if minus else 0), test["image"])


def scores(test: pd.DataFrame, said: dict[str, Said]) -> pd.DataFrame:
    """Each model's accuracy, with its interval, and its precision and recall."""
    rows = [
        pd.DataFrame(judged(test["true"], answers) for answers in one.answers).mean().to_dict()
        | {"Accuracy": estimate(test, "Accuracy", one)}
        for one in said.values()
    ]
    return pd.DataFrame(rows, pd.Index([one.title for one in said.values()], name="Model"))


def meaning_table(test: pd.DataFrame, said: dict[str, Said]) -> pd.DataFrame:
    """For each meaning, the ready model's three measures, and two other models' accuracy."""
    rows = {}
    for meaning in measures.MEANINGS:
        own = (test["meaning"] == meaning).to_numpy()
        rows[meaning] = {"Statements": int(own.sum())}
        rows[meaning] |= judged(test["true"][own], said["ready"].answers[0, own])
        for key, heading in (("rule", "Rule’s accuracy"), ("within_cluster", "Paper’s accuracy")):
            rows[meaning][heading] = (said[key].answers == test["true"].to_numpy())[:, own].mean()
    return pd.DataFrame.from_dict(rows, "index").rename_axis("Meaning")


def reliability(test: pd.DataFrame) -> pd.DataFrame:
    """The statements in ten bins of the ready model's chance: their mean, and the share true."""
    cells = pd.DataFrame({"chance": stated(ready_chances(test), test), "true": test["true"]})
    bins = cells.groupby((10 * cells["chance"]).astype(int).clip(upper=9))
    return bins.mean().assign(count=bins.size()).reset_index(drop=True)


def paper_says(vrd: Corpus) -> measures.Speaker:
    """The meanings that the paper's model gives, as printed, when fitted on VRD."""
    model = paper_pipeline("GloVe+GF", vrd.glove, threshold=PAPER_T, n_init=3, random_state=0)
    model.fit(vrd.pairs[vrd.development], vrd.Y[vrd.development])
    return lambda pairs: by_meaning(model.predict(pairs) > 0, vrd.labels)


def depth_agreement() -> pd.DataFrame:
    """Where the ready model says "in front of" or "behind", how often 2.5VRD's people agree."""
    orders = read_depth_orders()
    # 2.5VRD gives no image's size, and names its classes by codes that we have no vector for.
    sides = {
        c: orders[c] * (480 if "_y" in c else 640) for c in orders if c.endswith(("min", "max"))
    }
    pairs = orders.assign(**sides, image_width=640, image_height=480, subject="?", object="?")
    said, closer = ready_chances(pairs) > LIKELY, orders["subject_is_closer"]
    rows = {
        word: {"Pairs": int(said[meaning].sum()), "People agree": agrees[said[meaning]].mean()}
        for word, meaning, agrees in (
            ("in front of", "front", closer),
            ("behind", "behind", ~closer),
        )
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("The model says")


def all_relations(scheme: str) -> Estimate:
    """Test accuracy, in per cent, of a `Judge` on all 66 relations of one of VSR's splits."""
    vsr = read_vsr(scheme)
    test = vsr[vsr["split"] == "test"]
    right = (Judge.fit(without_test_images(vsr)).odds(test) > 0) == test["prepositions"].map(bool)
    return bootstrap(lambda w: 100 * np.average(right, weights=w), test["image"])


def verdicts(test: pd.DataFrame, said: dict[str, Said]) -> list[Verdict]:
    """The paper's central claim in three parts, under both readings, and two questions of ours."""
    central, unasked = "Its title and abstract; it has no false statement to test", "Not claimed"
    tests = [
        ("found", "Clustering gives every preposition that fits", central, "Recall", None, 0.75),
        (
            "true",
            "The prepositions that clustering gives are true",
            central,
            "Precision",
            None,
            0.75,
        ),
        (
            "forest",
            "Clustering says what is true better than the forest’s top 4",
            "Argued from recall alone (Table 5)",
            "Accuracy",
            "forest",
            0,
        ),
        (
            "rule",
            "Clustering says what is true better than a fixed geometric rule",
            unasked,
            "Accuracy",
            "rule",
            0,
        ),
    ]
    found = [
        Verdict(
            claim,
            paper,
            "trained on VRD, tested on VSR",
            f"{name.capitalize()}: {'lead in ' * bool(rival)}{measure.lower()}",
            estimate(test, measure, said[reading], said[rival] if rival else None),
            bar,
            name=f"truth-{key}-{reading}",
        )
        for key, claim, paper, measure, rival, bar in tests
        for reading, name in READINGS.items()
    ]
    lead = estimate(test, "Accuracy", said["ready"], said["rule"])
    claim = "Our ready model says what is true better than that rule"
    return [*found, Verdict(claim, unasked, CORPUS, "Lead in accuracy", lead, name="truth-ready")]
