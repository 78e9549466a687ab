"""Each verdict must find an effect that was planted, and stay silent where there is none."""

from dataclasses import replace

import numpy as np
import pytest

from locative.verdicts import HOLDS, NOT_TESTABLE
from studies.concepts import claims

SEEDS = range(2)


def erring(monkeypatch, errors):
    """Replace each run by the truth, with the share of mistakes that `errors(run)` gives."""

    def simulated(corpus, run):
        truth = corpus.truth("test")
        draws = np.random.default_rng([run.settings.merge, run.shuffled, run.settings.seed])
        chosen = truth ^ (draws.random(truth.shape) < errors(run))
        return chosen, chosen

    monkeypatch.setattr(claims, "answer", simulated)


@pytest.mark.parametrize("name", claims.CLAIMS)
@pytest.mark.parametrize(
    ("full", "control", "holds"), [(0.02, 0.3, True), (0.3, 0.3, False), (0.02, 0.02, False)]
)
def test_a_claim_needs_a_lead_that_its_control_lacks(
    corpus, monkeypatch, name, full, control, holds
):
    erring(
        monkeypatch, lambda run: control if run.shuffled else full if run.settings.merge else 0.3
    )
    assert (claims.verdict(corpus, name).outcome == HOLDS) == holds


@pytest.mark.parametrize(("errors", "holds"), [(0.02, True), (0.5, False)])
def test_the_system_must_beat_a_constant(corpus, monkeypatch, errors, holds):
    erring(monkeypatch, lambda run: errors)
    assert (claims.against_constant(corpus).outcome == HOLDS) == holds


def test_the_context_kernel_needs_urls(corpus):
    captions = replace(corpus, table=corpus.table.drop(columns="url"))
    assert claims.verdict(captions, "ontology-cdk").outcome == NOT_TESTABLE


def test_the_papers_steps_help_only_where_there_is_a_parent_to_find(corpus):
    assert claims.gain(corpus, claims.BEST, claims.PLAIN, seeds=SEEDS).low > claims.FAR
    flat = replace(corpus, scored=["dog", "cat"])
    assert claims.gain(flat, claims.BEST, claims.PLAIN, seeds=SEEDS).low <= 0


def test_the_steps_add_up_and_a_gain_is_traced_to_its_concept(corpus, monkeypatch):
    def simulated(corpus, run):
        truth = corpus.truth("test")
        knows = run.settings.words and bool(corpus.ontology.concepts[0].kinds)
        chosen = truth.assign(dog=truth["dog"] & knows)
        return chosen.assign(animal=truth["animal"] & run.settings.merge), truth

    monkeypatch.setattr(claims, "answer", simulated)
    # A quarter are dogs and a quarter cats. Without "animal" a cat scores 2/3, and a dog 0.
    steps = claims.steps(corpus).map(lambda estimate: estimate.value)
    expected = {"run1": 2 / 3, "merge": 1 / 4, "negatives": 0, "expand": 0, "paper": 1 / 4}
    assert steps.to_dict() == pytest.approx(expected | {"words": 1 / 12, "all": 1 / 3})
    assert claims.gain_through(corpus, "dog").value == pytest.approx(1 / 12)
    assert claims.gain_through(corpus, "cat").value == 0
