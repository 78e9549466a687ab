"""The first paper's claims in our words, each with its printed evidence and our test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from locative.errors import NotSupported
from locative.verdicts import Verdict
from studies.relations import published
from studies.relations.evidence import COMMON, Evidence, Finding
from studies.relations.experiments import READINGS, Study
from studies.relations.published import BOTH, FULL_SET, TABLE_5, TABLE_5_MEANS
from studies.relations.synonyms import synonymy

SHUFFLED = "shuffled answers"
#: A setting counts as the best if no other is this much more accurate.
TOLERANCE = 0.01
ACCURACY, GRID = published.TABLE_4["accuracy"], published.TABLE_2["mean"]


@dataclass(frozen=True)
class Claim:
    """A claim, where the paper makes it and on what evidence, and our test of it."""

    text: str
    source: str
    paper: str
    measure: str
    rival: str
    control: str
    #: It takes the `Evidence` and a reading of equation 2.
    test: Callable[[Evidence, str], Finding]
    bar: float = 0
    readings: tuple[str, ...] = tuple(READINGS)


def _most_prepositions(top: int) -> Claim:
    return Claim(
        f"Clustering beats a forest’s top {top} on most prepositions",
        "Section 5, Table 5",
        f"{(TABLE_5[FULL_SET] > TABLE_5[f'Forest@{top}']).sum()} of {len(TABLE_5)}",
        f"share of prepositions with {COMMON} or more labels",
        f"a tuned forest’s top {top}, and chance",
        SHUFFLED,
        partial(Evidence.most_prepositions, top=top),
        bar=0.5,
    )


CLAIMS = {
    "top-4": Claim(
        "Clustering beats a forest’s top 4",
        "Abstract, Table 5",
        f"{TABLE_5_MEANS[FULL_SET]} against {TABLE_5_MEANS['Forest@4']}",
        "lead in macro recall",
        "a tuned forest’s top 4",
        SHUFFLED,
        Evidence.over_top_4,
    ),
    "top-2": _most_prepositions(2),
    "top-1": _most_prepositions(1),
    "equal-words": Claim(
        "Clustering beats a forest at equal words per pair",
        "Ours",
        "",
        "lead in macro recall",
        "a tuned forest, reweighted if the model is",
        SHUFFLED,
        Evidence.at_equal_words,
    ),
    "language": Claim(
        "Language beats geometry",
        "Section 5, Table 4",
        f"{ACCURACY['GloVe']} against {ACCURACY['GF']}",
        "lead in accuracy",
        "geometry alone",
        SHUFFLED,
        Evidence.language,
    ),
    "depth": Claim(
        "Depth helps",
        "Section 5, Table 4",
        f"{ACCURACY[FULL_SET]} against {ACCURACY[BOTH]:.3f}",
        "lead in accuracy",
        "the same model without depth",
        "shuffled depths",
        Evidence.depth,
    ),
    "synonyms": Claim(
        "“Near” and “next to” are alike",
        "Section 6, Figure 5",
        "similarity 0.84",
        "lead in similarity",
        "other common prepositions",
        "shuffled clusters",
        lambda evidence, _: synonymy(evidence.study),
        readings=("",),
    ),
    "glove": Claim(
        "GloVe is the best encoding",
        "Section 4.5, Table 2",
        f"{GRID['GloVe']} against {GRID['W2V']}",
        "lead in accuracy over the grid",
        "the best other encoding",
        SHUFFLED,
        partial(Evidence.encoding, features="GloVe", rivals=("LE", "IV", "W2V")),
    ),
    "indicators": Claim(
        "Indicator vectors beat label encoding",
        "Section 4.5, Table 2",
        f"{GRID['IV']:.3f} against {GRID['LE']}",
        "lead in accuracy over the grid",
        "label encoding",
        SHUFFLED,
        partial(Evidence.encoding, features="IV", rivals=("LE",)),
    ),
    "peak-k": Claim(
        "Accuracy reaches its peak by k = 100",
        "Section 4.5, Figure 3",
        "",
        "lead in accuracy",
        "the best other k",
        "k = 10",
        Evidence.peak_k,
        bar=-TOLERANCE,
    ),
    "best-t": Claim(
        "The best thresholds are 0.5 and 0.6",
        "Section 4.5, Figure 3",
        "",
        "lead in accuracy",
        "the best other t",
        "t = 0.1",
        Evidence.best_t,
        bar=-TOLERANCE,
    ),
}
#: The rows of the table of claims. The chapter on k and t judges the other two.
MAIN = [name for name in CLAIMS if name not in ("indicators", "peak-k")]


def judge(evidence: Evidence | Study, *names: str) -> list[Verdict]:
    """A verdict on each claim, or on those with these `names`, under each reading that matters."""
    evidence = Evidence(evidence) if isinstance(evidence, Study) else evidence
    return [_verdict(evidence, name, r) for name in names or CLAIMS for r in CLAIMS[name].readings]


def _verdict(evidence: Evidence, name: str, reading: str) -> Verdict:
    c = CLAIMS[name]
    about = {"name": name, "reading": reading, "source": c.source, "bar": c.bar}
    verdict = partial(Verdict, c.text, c.paper, evidence.corpus.title, rival=c.rival, **about)
    try:
        return verdict(c.measure, control=c.control, **c.test(evidence, reading)._asdict())
    except NotSupported as reason:
        return verdict(str(reason), control=c.control)
