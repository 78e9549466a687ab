"""Each verdict must find an effect that was planted, and stay silent where there is none."""

from dataclasses import replace

import numpy as np
import pytest

from locative.concepts.ontology import Concept, Ontology
from locative.verdicts import HOLDS
from studies.concepts import claims

SEEDS = range(3)


@pytest.mark.parametrize("name", claims.COMPARISONS)
def test_every_comparison_is_wired_the_right_way_round(corpus, monkeypatch, name):
    def outcome(errors_of_run, errors_of_rival):
        def simulated(corpus, run):
            ours = replace(run.using(seed=0), unseen=()) == claims.COMPARISONS[name].run
            truth = corpus.truth("test")
            noise = np.random.default_rng([ours, run.settings.seed]).random(truth.shape)
            chosen = truth ^ (noise < (errors_of_run if ours else errors_of_rival))
            return chosen, chosen

        monkeypatch.setattr(claims, "answer", simulated)
        return claims.verdicts(corpus, corpus, [name], SEEDS)[0].outcome

    assert outcome(0.02, 0.3) == HOLDS
    assert outcome(0.2, 0.2) != HOLDS


def outcomes(corpus, *names):
    return [verdict.outcome for verdict in claims.verdicts(corpus, corpus, list(names), SEEDS)]


def test_an_ontology_helps_if_only_it_knows_the_texts_words(corpus):
    names = corpus.table["url"].str.removeprefix("photos/")
    literal = replace(corpus, table=corpus.table.assign(text=names, url=""))
    literal = replace(literal, scored=["dog", "cat", "beach", "sand"])
    planted = replace(literal, table=literal.table.assign(text=names.replace("dog", "poodle")))
    assert outcomes(planted, "helps-tags", "far-tags", "words-tags") == [HOLDS] * 3
    assert HOLDS not in outcomes(literal, "helps-tags", "far-tags", "words-tags")


def test_cdk_gets_no_credit_for_merely_reading_the_url(corpus):
    names = ["dog", "cat", "beach", "sand"]
    blind = np.random.default_rng(0).permutation(corpus.features)
    flat = Ontology([Concept(name) for name in names])
    told = replace(corpus, features=blind, ontology=flat, scored=names, labels=corpus.labels[names])
    assert claims.gain(told, claims.CDK, claims.FULL, seeds=SEEDS).low > 0.2
    assert outcomes(told, "cdk-tags") != [HOLDS]
