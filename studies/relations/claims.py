"""The first paper's claims in our words, each with its printed evidence and our test."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from locative.errors import NotSupported
from locative.verdicts import Estimate, Verdict
from studies.notebook import listed, span
from studies.relations import published
from studies.relations.evidence import COMMON, Evidence
from studies.relations.experiments import Study
from studies.relations.published import BOTH, FULL_SET, TABLE_5

READING_NAMES = {"within_cluster": "As printed", "balanced": "Balanced"}
#: How the name of a question starts if we put it, and the paper does not.
OURS = "ours-"
TRIO = ("near", "next to", "at the level of")
ACCURACY = published.TABLE_4["accuracy"]


@dataclass(frozen=True)
class Claim:
    """A claim, the paper's evidence, and the `test` that gives our `measure` of it."""

    name: str
    text: str
    paper: str
    measure: str
    test: Callable[..., Estimate]
    bar: float = 0
    margin: float | None = None
    #: Whether `test` takes a reading of equation 2.
    by_reading: bool = True
    #: Whether its features include depth, so that the verdict must say where that came from.
    depth: bool = True


def _against(ahead: str, *behind: str) -> str:
    return f"Accuracy {ACCURACY[ahead]:.3f} against {ACCURACY[list(behind)].max():.3f} (Table 4)"


def _quoted(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)


def _on_features(evidence: Evidence) -> Iterator[Claim]:
    study, lead, mean = evidence.study, evidence.accuracy_lead, published.TABLE_2["mean"]
    rivals = [name for name in study.encodings if name != "GloVe"]
    yield Claim(
        "encoding",
        "GloVe is the best encoding of the class names",
        f"Accuracy over the grid, {mean['GloVe']:.3f} against {mean['W2V']:.3f} (Table 2)",
        f"lead in accuracy over the best of {listed(rivals)}",
        partial(lead, "GloVe", rivals),
        depth=False,
    )
    yield Claim(
        "language",
        "Language beats geometry",
        _against("GloVe", "GF"),
        "lead in accuracy",
        partial(lead, "GloVe", ["GF"]),
        depth=False,
    )
    yield Claim(
        "ours-together",
        "Language and geometry together beat either",
        f"Not claimed. {_against(BOTH, 'GloVe', 'GF')}",
        "lead in accuracy",
        partial(lead, BOTH, ["GloVe", "GF"]),
        depth=False,
    )
    yield Claim(
        "ours-weighting",
        "Turning language down helps",
        "Not claimed or tested",
        "gain in accuracy",
        evidence.weighting_gain,
        depth=False,
    )
    yield Claim(
        "depth",
        "Depth helps (tested with language turned down)",
        _against(FULL_SET, BOTH),
        "gain in accuracy",
        lambda reading: lead(FULL_SET, [BOTH], reading, study.language_weight),
    )
    yield Claim(
        "ours-depth-drowned",
        "With the paper’s scaling, depth makes no difference",
        "Not tested apart from t",
        "gain in accuracy",
        partial(lead, FULL_SET, [BOTH]),
        margin=0.01,
    )
    yield Claim(
        "ours-threshold",
        f"Lowering t from {published.T} to {published.T_WITH_DEPTH} helps, with no depth",
        "Not tested apart from depth",
        "gain in accuracy",
        evidence.threshold_gain,
        depth=False,
    )
    yield Claim(
        "stable-k",
        f"k = {study.protocol.k} is in the stable region",
        f"The set size levels off by k = {published.K} (Figure 4)",
        "relative change in set size when k is doubled",
        evidence.size_change,
        margin=0.1,
    )


def _on_the_forest(evidence: Evidence) -> Iterator[Claim]:
    recalls, labels = TABLE_5[[FULL_SET, "Forest@4"]], TABLE_5["test"]
    means = published.TABLE_5_MEANS[recalls.columns]
    versus = "{:.2f} against {:.2f}".format
    beats = "Clustering at the paper’s t beats the forest’s top 4"
    yield Claim(
        "forest-macro",
        f"{beats} in macro recall",
        f"{versus(*means)} (Table 5)",
        "lead in macro recall",
        partial(evidence.lead_over_forest, average="macro"),
    )
    yield Claim(
        "ours-forest-common",
        f"{beats} over the prepositions with {COMMON} or more test labels",
        f"Not claimed. Table 5 gives {versus(*recalls[labels >= COMMON].mean())}",
        "lead in macro recall",
        partial(evidence.lead_over_forest, average="macro", least=COMMON),
    )
    yield Claim(
        "ours-forest-micro",
        f"{beats} in micro recall",
        f"Not claimed. Table 5 gives {versus(*(labels @ recalls / labels.sum()))}",
        "lead in micro recall",
        partial(evidence.lead_over_forest, average="micro"),
    )
    for name, forest in (("top-4", "the forest’s"), ("tuned", "a tuned forest’s")):
        for average in ("macro", "micro"):
            yield Claim(
                f"ours-{name}-{average}",
                f"Clustering’s top 4 beats {forest} in {average} recall",
                "Not claimed or tested",
                f"lead in {average} recall",
                partial(evidence.equal_lead_over_forest, average=average, tuned=name == "tuned"),
            )
    yield Claim(
        "most-prepositions",
        "Clustering recalls most prepositions better than the forest’s best guess",
        f"{(TABLE_5[FULL_SET] > TABLE_5['Forest@1']).sum()} of {len(TABLE_5)} (Table 5)",
        f"share of those with {COMMON} or more test labels",
        evidence.wins_over_forest,
        bar=0.5,
    )
    yield Claim(
        "forest-accuracy",
        f"The forest’s accuracy is about {published.FOREST_ACCURACY}",
        "Section 5",
        "Share of the labels that are its best guess",
        evidence.forest_accuracy,
        bar=published.FOREST_ACCURACY,
        margin=0.05,
        by_reading=False,
    )
    yield Claim(
        "ours-forest-ahead",
        "The forest’s best guess is more accurate than clustering",
        f"Not claimed, but it prints {published.FOREST_ACCURACY} and {ACCURACY[FULL_SET]}",
        "lead in accuracy, by equation 7",
        evidence.forest_accuracy_lead,
    )


def _on_prepositions(evidence: Evidence) -> Iterator[Claim]:
    study, lead = evidence.study, evidence.preposition_lead

    def claim(name: str, text: str, ahead: str, behind: str, test: Callable) -> Claim:
        """The claim, about those of its prepositions that the corpus can judge."""
        names = list(evidence.columns(published.PREPOSITIONS[name])) or published.PREPOSITIONS[name]
        leads = TABLE_5.loc[names, ahead] - TABLE_5.loc[names, behind]
        return Claim(
            f"{name}-prepositions",
            text.format(_quoted(names)),
            f"Leads in recall of {span(leads, '.2f')} (Table 5)",
            "least lead in recall",
            partial(test, names),
            depth=FULL_SET in (ahead, behind),
        )

    def with_depth(names: list[str], reading: str) -> Estimate:
        return lead(names, FULL_SET, BOTH, reading, study.language_weight)

    language = partial(lead, features="GloVe", rival="GF")
    geometry = partial(lead, features="GF", rival="GloVe")
    yield claim("language", "Language beats geometry for {}", "GloVe", "GF", language)
    yield claim("geometry", "Geometry beats language for {}", "GF", "GloVe", geometry)
    text = "Depth helps {} (tested with language turned down)"
    yield claim("depth", text, FULL_SET, BOTH, with_depth)
    text = "The forest’s best guess beats clustering for {}"
    yield claim("forest", text, "Forest@1", FULL_SET, evidence.forest_lead_on)


def _on_similarity(evidence: Evidence) -> Iterator[Claim]:
    study = evidence.study
    measure = "Least lead in similarity over opposites, and over nine in ten other couples"
    for name, words in (("trio", TRIO), ("synonyms", TRIO[:2])):
        values = [v for couple, v in published.SIMILARITIES.items() if set(couple) <= set(words)]
        yield Claim(
            name,
            f"{_quoted(words)} are near-synonyms".replace("near", "Near", 1),
            f"Similarity {listed(map(str, values))} (Figure 5)",
            measure,
            partial(evidence.synonymy, words, study.full),
            by_reading=False,
        )
    yield Claim(
        "ours-synonyms-weighted",
        "“Near” and “next to” are near-synonyms with language turned down",
        "Not claimed or tested",
        measure,
        lambda: evidence.synonymy(TRIO[:2], study.measured, study.language_weight),
        by_reading=False,
        depth=study.corpus.has_depth,
    )
    yield Claim(
        "ours-seeds",
        "The similarities do not depend on the seed",
        "Not claimed, but Figure 5 shows one model",
        "Rank correlation between seeds",
        evidence.seed_agreement,
        bar=0.9,
        by_reading=False,
    )


def claims(study: Study) -> list[Claim]:
    """Every claim, ready to be tested on a study."""
    evidence = Evidence(study)
    topics = _on_features, _on_the_forest, _on_prepositions, _on_similarity
    return [claim for topic in topics for claim in topic(evidence)]


def judge(study: Study, *names: str) -> list[Verdict]:
    """A verdict on each claim, or on those with these `names`.

    Where the reading of equation 2 matters there is one for each, named as `language/balanced`.
    """
    known = {claim.name: claim for claim in claims(study)}
    return [verdict for name in names or known for verdict in _verdicts(known[name], study)]


def _verdicts(claim: Claim, study: Study) -> list[Verdict]:
    verdict, corpus = partial(Verdict, claim.text, claim.paper), study.corpus
    with_depth = claim.depth and corpus.has_boxes
    title = f"{corpus.title}, {corpus.depth}" if with_depth else corpus.title
    tested = partial(verdict, title, bar=claim.bar, margin=claim.margin)
    try:
        if not claim.by_reading:
            return [tested(claim.measure, claim.test(), name=claim.name)]
        return [
            tested(f"{words}: {claim.measure}", claim.test(reading=r), name=f"{claim.name}/{r}")
            for r, words in READING_NAMES.items()
        ]
    except NotSupported as reason:
        return [verdict(corpus.title, f"Not measured: {reason}", name=claim.name)]
