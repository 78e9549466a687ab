"""Every claim's test finds an effect that is planted, and stays silent without it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from locative.relations.corpus import BOX_COLUMNS, DEPTH_COLUMNS, Corpus
from locative.verdicts import ALPHA, FAILS, HOLDS, INCONCLUSIVE, NOT_TESTABLE, Estimate, Verdict
from studies.relations import reruns, summaries
from studies.relations.claims import claims, judge
from studies.relations.experiments import WEIGHTS, Study
from studies.relations.forest import forest_scores
from studies.relations.protocol import Protocol
from studies.relations.published import BOTH, FULL_SET
from studies.relations.search import Fit

WORDS = ["near", "next to", "at the level of", "on", "under", "in", "behind", "in front of"]
PROTOCOL = Protocol(n_init=1, refits=4, k=12)


def scenes(label, n=1000, n_classes=3):
    """Pairs that differ in class, side and depth. `label` gives their sets from those."""
    rng = np.random.default_rng(0)
    cues = pd.DataFrame(
        rng.integers([n_classes, 2, 2], size=(n, 3)), columns=["kind", "side", "far"]
    )
    pairs = pd.DataFrame({"image": np.arange(n) // 2, "image_width": 500, "image_height": 300})
    pairs["subject"], pairs["object"] = "class" + cues["kind"].astype(str), "class0"
    pairs[BOX_COLUMNS] = 0.0, 100.0, 100.0, 200.0, 200.0, 100.0, 300.0, 200.0
    pairs[["subject_xmin", "subject_xmax"]] += 400 * cues[["side", "side"]].to_numpy()
    pairs["subject_depth"] = 20 + 60 * cues["far"] + rng.normal(0, 5, n)
    pairs["object_depth"] = 50
    pairs["prepositions"] = [tuple(label(row, rng)) for row in cues.itertuples()]
    pairs["split"] = np.where(np.arange(n) < n // 2, "train", "test")
    return Corpus("toy", pairs, {f"class{i}": rng.normal(size=50) for i in range(n_classes)})


def at_random(size):
    return lambda row, rng: rng.choice(WORDS, size, replace=False).tolist()


def outcome(study, name):
    return summaries.outcomes(judge(study, name))[name]


class Planted(Study):
    """A study whose models are right as often as we say, and otherwise guess.

    `skill` is by feature set, or for `"weighted GF"`, `"forest"` or a `"doubled"` k. A model in
    `extra` gives one more label that score. With `apart`, the first three words share their
    clusters and the others drift away.
    """

    def __init__(self, size=1, skill=None, extra=None, apart=False):
        super().__init__(scenes(at_random(size)), PROTOCOL)
        self.size, self.skill, self.extra, self.apart = size, skill or {}, extra or {}, apart
        self.rng = np.random.default_rng(1)

    def run(self, function, features, tasks, final, weight=1):
        fitted, held_out = (self.corpus.Y[rows] for rows in self.rows(final))
        if function is forest_scores:
            return [self.scores(held_out, "forest") for _ in tasks]
        name = features if weight == 1 else f"weighted {features}"
        name = "doubled" if tasks[0]["k"] > PROTOCOL.k else name
        each_alone = np.arange(len(held_out))
        return [
            Fit(self.scores(held_out, name), self.clusters(fitted), each_alone, 0) for _ in tasks
        ]

    def scores(self, Y, name):
        right = self.rng.random((len(Y), 1)) < self.skill.get(name, 0.4)
        scores = np.where(right, Y, self.rng.permuted(Y, axis=1)) + self.rng.random(Y.shape) / 100
        if name in self.extra:
            runner_up = np.where(scores < 1, scores + Y, 0).argmax(axis=1)
            scores[np.arange(len(Y)), runner_up] = self.extra[name]
        return scores

    def clusters(self, Y):
        place = np.array([max(WORDS.index(word) - 2, 0) for word in self.corpus.labels])
        return (3 * self.apart * place[Y.argmax(axis=1)]) + self.rng.integers(10, size=len(Y))


def skilled(name, size=1):
    return {"size": size, "skill": {name: 0.9}}, {"size": size}


#: For each claim, a world in which it is true and one in which it is not.
WORLDS = {
    "encoding": skilled("GloVe"),
    "language": skilled("GloVe"),
    "ours-together": skilled(BOTH),
    "ours-weighting": skilled(f"weighted {BOTH}"),
    "depth": skilled(f"weighted {FULL_SET}"),
    "ours-depth-drowned": ({"skill": {BOTH: 1, FULL_SET: 1}}, {"skill": {FULL_SET: 0.5}}),
    "ours-threshold": ({"extra": {BOTH: 0.55}, "skill": {BOTH: 0}}, {}),
    "stable-k": ({}, {"extra": {"doubled": 0.9}}),
    "forest-macro": skilled(FULL_SET, 4),
    "ours-forest-common": skilled(FULL_SET, 4),
    "ours-forest-micro": skilled(FULL_SET, 4),
    "ours-top-4-macro": skilled(FULL_SET, 4),
    "ours-top-4-micro": skilled(FULL_SET, 4),
    "ours-tuned-macro": skilled(FULL_SET, 4),
    "ours-tuned-micro": skilled(FULL_SET, 4),
    "most-prepositions": skilled(FULL_SET),
    "forest-accuracy": (
        {"size": 2, "skill": {"forest": 0.57}},
        {"size": 2, "skill": {"forest": 0}},
    ),
    "ours-forest-ahead": skilled("forest"),
    "language-prepositions": skilled("GloVe"),
    "geometry-prepositions": skilled("GF"),
    "depth-prepositions": skilled(f"weighted {FULL_SET}"),
    "forest-prepositions": skilled("forest"),
    "trio": ({"apart": True}, {}),
    "synonyms": ({"apart": True}, {}),
    "ours-synonyms-weighted": ({"apart": True}, {}),
    "ours-seeds": ({"apart": True}, {}),
}


def test_every_claim_has_its_worlds():
    assert [claim.name for claim in claims(Planted())] == list(WORLDS)


@pytest.mark.parametrize("name", WORLDS)
def test_a_planted_effect_is_found_and_a_null_one_is_not(name):
    planted, null = (judge(Planted(**world), name) for world in WORLDS[name])
    assert {verdict.outcome for verdict in planted} == {HOLDS}
    # One null in forty holds by chance, so allow for how many are tried here.
    assert all(verdict.estimate for verdict in null)
    assert not any(v.outcome == HOLDS and v.p_value < ALPHA / len(WORLDS) for v in null)


# From here on the models are real, and the effect is planted in the labels.


@pytest.mark.parametrize(
    ("label", "name", "expected"),
    [
        (lambda row, rng: [WORDS[row.kind]], "language", HOLDS),
        (lambda row, rng: [WORDS[row.side]], "language", FAILS),
        (at_random(1), "language", INCONCLUSIVE),
        (lambda row, rng: [WORDS[row.kind + 3 * row.side]], "ours-together", HOLDS),
        (lambda row, rng: [WORDS[row.far]], "ours-depth-drowned", FAILS),
    ],
)
def test_verdicts_follow_the_labels(label, name, expected):
    assert outcome(Study(scenes(label), PROTOCOL), name) == expected


def test_depth_is_found_only_with_language_turned_down():
    """Side and depth decide every label, but there are more classes than clusters."""
    study = Study(scenes(lambda row, rng: [WORDS[row.side + 2 * row.far]], n_classes=30), PROTOCOL)
    assert study.language_weight in WEIGHTS[2:]
    assert outcome(study, "depth") == outcome(study, "ours-weighting") == HOLDS
    assert all(v.estimate.high < 0.1 for v in judge(study, "ours-depth-drowned"))
    flat = Study(scenes(lambda row, rng: [WORDS[row.side]], n_classes=30), PROTOCOL)
    assert HOLDS not in {verdict.outcome for verdict in judge(flat, "depth")}


def test_synonyms_fail_while_opposites_are_as_alike():
    """Each class has two words. Only the side tells “behind” from “in front of”."""
    couples = [
        ("behind", "in front of"),
        ("near", "next to"),
        *zip("abcdef", "ghijkl", strict=True),
    ]

    def label(row, rng):
        return [couples[row.kind % 8][rng.integers(2) if row.kind % 8 else row.side]]

    corpus = scenes(label, n=2400, n_classes=16)
    by_class, by_side_too = (Study(corpus, replace(PROTOCOL, k=k)) for k in (14, 64))
    assert outcome(by_class, "synonyms") == INCONCLUSIVE
    assert outcome(by_side_too, "synonyms") == HOLDS


def test_what_a_corpus_lacks_is_not_testable():
    corpus = scenes(at_random(1))
    flat = replace(corpus, pairs=corpus.pairs.drop(columns=DEPTH_COLUMNS))
    assert outcome(Study(flat, PROTOCOL), "depth") == NOT_TESTABLE
    pairs = corpus.pairs.drop(columns=BOX_COLUMNS + DEPTH_COLUMNS).assign(gap=np.arange(1000))
    study = Study(replace(corpus, pairs=pairs, groups={"own": ["gap"]}), PROTOCOL)
    assert outcome(study, "language") == NOT_TESTABLE
    assert outcome(study, "forest-macro") != NOT_TESTABLE


def test_summaries_key_on_names():
    def verdict(name, low):
        return Verdict(
            f"Claim {name[0]}", "", "toy", "", Estimate(low + 1, low, low + 2), name=name
        )

    verdicts = [verdict("forest-macro/balanced", 5), verdict("forest-macro/within_cluster", -5)]
    verdicts += [verdict("b/balanced", 0.01), verdict("c", -1), Verdict("d", "", "", "", name="d")]
    assert "**Holds:**\n  - Claim b\n- **Holds under only one" in summaries.findings(verdicts)
    for low, caveat in ((5, False), (-1, True)):
        front = summaries.front([*verdicts, verdict("ours-forest-common/balanced", low)], "toy")
        assert "1 of the 3 claims" in front
        assert ("rare words" in front) == caveat
    assert "2 survive it. These do not:\n\n- Claim b (balanced)" in summaries.correction(verdicts)
    elsewhere = pd.DataFrame({"corpus": ["VRD"], "first_seed": [0]})
    assert "no such check" in summaries.seeds(elsewhere, verdicts)


@pytest.mark.parametrize("path", [reruns.SEEDS_FILE, reruns.PROTOCOL_FILE])
def test_the_stored_reruns_have_every_claim(path):
    for _, run in pd.read_csv(path).groupby("first_seed"):
        assert set(run["name"].str.partition("/")[0]) == set(WORLDS)


def test_differences_between_the_protocols():
    def table(*rows):
        frame = pd.DataFrame(rows, columns=["name", "verdict"])
        return frame.assign(corpus="VRD", claim=frame["name"], value=0, low=0, high=0)

    seeds = table(("same", HOLDS), ("shaky", HOLDS), ("shaky", INCONCLUSIVE), ("flips", HOLDS))
    full = table(("same", HOLDS), ("shaky", INCONCLUSIVE), ("flips", FAILS))
    assert reruns.differences(full, seeds).index.tolist() == ["flips"]
