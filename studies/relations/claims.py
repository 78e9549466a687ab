"""The first paper's claims in our words, each with its printed evidence and our test."""

from collections.abc import Callable
from functools import partial
from typing import Any

from locative.errors import NotSupported
from locative.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTABLE, Estimate, Verdict
from studies.relations import published
from studies.relations.evidence import Evidence
from studies.relations.experiments import FULL_SET, Study

READING_NAMES = {"within_cluster": "As printed", "balanced": "Balanced"}
#: How the evidence starts for a question that we put, and the paper does not.
OURS = "Not claimed"
TRIO = ("near", "next to", "at the level of")


def judge(study: Study) -> list[Verdict]:
    """A verdict on each claim, under each reading of equation 2 where that matters."""
    evidence, verdicts = Evidence(study), []
    corpus = study.corpus

    def test(
        claim: str, paper: str, measure: str, get: Callable, bar: float = 0, depth: bool = True
    ) -> None:
        title = f"{corpus.title}, {corpus.depth}" if depth else corpus.title
        try:
            verdict = Verdict(claim, paper, title, measure, get(), bar)
        except NotSupported as reason:
            verdict = Verdict(claim, paper, corpus.title, f"Not measured: {reason}")
        if verdict not in verdicts:
            verdicts.append(verdict)

    def both(claim: str, paper: str, measure: str, get: Callable, **options: Any) -> None:
        for reading, name in READING_NAMES.items():
            test(claim, paper, f"{name}: {measure}", partial(get, reading=reading), **options)

    mean, accuracy = published.TABLE_2["mean"], published.TABLE_4["accuracy"]
    rivals = [name for name in study.encodings if name != "GloVe"]
    both(
        "GloVe is the best encoding of the class names",
        f"Accuracy over the grid, {mean['GloVe']:.3f} against {mean['W2V']:.3f} (Table 2)",
        f"lead at k = 150 over the best of {', '.join(rivals)}",
        partial(evidence.accuracy_lead, "GloVe", rivals),
        depth=False,
    )
    for claim, features, others, start in (
        ("Language beats geometry", "GloVe", ["GF"], ""),
        ("Language and geometry together beat either", "GloVe+GF", ["GloVe", "GF"], f"{OURS}. "),
        ("Depth helps", FULL_SET, ["GloVe+GF"], ""),
    ):
        ahead, behind = accuracy[features], accuracy[others].max()
        both(
            claim,
            f"{start}Accuracy {ahead:.3f} against {behind:.3f} (Table 4)",
            "lead in accuracy",
            partial(evidence.accuracy_lead, features, others),
            depth=features == FULL_SET,
        )
    both(
        "k = 150 is in the stable region",
        "The set size levels off (Figure 4)",
        "agreement of set size with that at larger k",
        evidence.stability,
        bar=0.9,
    )

    table, means = published.TABLE_5, published.TABLE_5_MEANS
    micro = table["test"] @ table[[FULL_SET, "Forest@4"]] / table["test"].sum()
    printed = {
        "macro": f"{means[FULL_SET]:.2f} against {means['Forest@4']:.2f} (Table 5)",
        "micro": f"{OURS}. Table 5 sums to {micro[FULL_SET]:.2f} against {micro['Forest@4']:.2f}",
    }
    for condition, equal, tuned in (
        ("Clustering at the paper’s t beats the forest’s top 4", False, False),
        ("Clustering’s top 4 beats the forest’s", True, False),
        ("Clustering’s top 4 beats a tuned forest’s", True, True),
    ):
        for kind in printed:
            both(
                f"{condition} in {kind} recall",
                f"{OURS} or tested" if equal else printed[kind],
                f"lead in {kind} recall",
                partial(evidence.recall_lead, kind=kind, equal=equal, tuned=tuned),
            )

    def trio() -> Estimate:
        if not corpus.exhaustive:
            raise NotSupported("its pairs do not list every preposition that fits")
        return evidence.synonymy(*TRIO)

    quoted = [value for pair, value in published.SIMILARITIES.items() if set(pair) <= set(TRIO)]
    test(
        "“Near”, “next to” and “at the level of” are near-synonyms",
        f"Similarities of {min(quoted)} to {max(quoted)} (Figure 5)",
        "Share of other pairs that are less alike than any two of them",
        trio,
        bar=0.9,
    )
    test(
        "“Near” and “next to” are near-synonyms",
        f"A similarity of {published.SIMILARITIES[TRIO[:2]]} (Figure 5)",
        "Share of other pairs that are less alike",
        partial(evidence.synonymy, *TRIO[:2]),
        bar=0.9,
    )
    test(
        "The similarities do not depend on the seed",
        f"{OURS}, but Figure 5 shows one model",
        "Rank correlation between seeds",
        evidence.similarity_stability,
        bar=0.9,
    )
    return verdicts


def findings(verdicts: list[Verdict]) -> str:
    """The claims listed by outcome, in Markdown."""
    outcomes: dict[str, set[str]] = {}
    for verdict in verdicts:
        outcomes.setdefault(verdict.claim, set()).add(verdict.outcome)
    headings = [HOLDS, FAILS, "depends on the reading of equation 2", INCONCLUSIVE, NOT_TESTABLE]
    groups: dict[str, list[str]] = {heading: [] for heading in headings}
    for claim, seen in outcomes.items():
        groups[seen.pop() if len(seen) == 1 else headings[2]].append(claim)
    return "".join(
        f"\n- **{heading.capitalize()}:**" + "".join(f"\n  - {claim}" for claim in claims)
        for heading, claims in groups.items()
        if claims
    )
