"""The first paper's tables: its printed figures beside ours."""

from fractions import Fraction

import numpy as np
import pandas as pd

from locative.fitted.measures import HEADINGS, PEOPLE, Measure, people
from locative.metrics import label_cardinality
from locative.relations.corpus import ROLES, Corpus
from locative.relations.votes import votes_for
from studies.relations import published
from studies.relations.experiments import SETTING

PAPER = "paper"
SOURCES = {"within_cluster": "ours, as printed", "balanced": "ours, balanced"}
PRINTED, BALANCED = SOURCES.values()
RESTART_COLUMNS = ["Inertia, %", "Accuracy, as printed", "Accuracy, balanced"]


def with_depth(corpus: Corpus) -> str:
    """The corpus of a table whose models use depth if they can."""
    return f"{corpus.title} with {corpus.depth}" if corpus.has_boxes else corpus.title


def beside_paper(corpus: Corpus, *, depth: bool = False) -> str:
    """The corpora of a table that has the paper's figures and ours."""
    ours = with_depth(corpus) if depth else corpus.title
    return f"{published.CORPUS} for the paper’s printed figures; {ours} for ours"


def _interleave(paper: pd.DataFrame, ours: pd.DataFrame, key: str, heading: str) -> pd.DataFrame:
    """One block of rows for each `key`: the paper's row, then one for each reading."""
    ours = ours.assign(Source=ours["likelihood"].map(SOURCES)).drop(columns="likelihood")
    both = pd.concat([paper.rename_axis(key).reset_index().assign(Source=PAPER), ours])
    order = {name: i for i, name in enumerate(dict.fromkeys([*ours[key], *paper.index]))}
    both = both.sort_values(key, key=lambda names: names.map(order), kind="stable")
    return both.set_index([key, "Source"]).rename_axis([heading, "Source"])


def _mean_and_spread(frame: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    groups = frame.groupby(by, sort=False)[columns]
    return groups.mean().join(groups.std().add_suffix(" sd")).reset_index()


def scale(corpus: Corpus) -> pd.DataFrame:
    """The sizes of the paper's corpus and of ours."""
    pairs = corpus.pairs
    classes = pd.concat(pairs[role] for role in ROLES).nunique()
    ours = [pairs["image"].nunique(), len(pairs), classes, len(corpus.labels)]
    return pd.DataFrame(
        [list(published.SCALE.values()), [*ours, label_cardinality(corpus.Y)]],
        index=pd.Index([f"{published.CORPUS} (paper)", corpus.title], name="Corpus"),
        columns=list(published.SCALE),
    )


def table_1(sizes: np.ndarray) -> pd.DataFrame:
    """How many pairs have each number of prepositions."""
    ours = pd.Series(sizes).value_counts()
    counts = pd.DataFrame({"Paper": published.TABLE_1, "Ours": ours}).fillna(0).astype(int)
    table = counts.add_suffix(": pairs").join((100 * counts / counts.sum()).add_suffix(": %"))
    return table.iloc[:, [0, 2, 1, 3]].sort_index().rename_axis("Set size")


def table_2(grid: pd.DataFrame) -> pd.DataFrame:
    """Validation accuracy over the whole grid, for each encoding."""
    groups = grid.groupby(["features", "likelihood"], sort=False)["accuracy"]
    ours = groups.agg(list(published.TABLE_2.columns)).reset_index()
    return _interleave(published.TABLE_2, ours, "features", "Features").rename(columns=str.title)


def _people(corpus: Corpus, rows: np.ndarray) -> dict[str, dict[str, Measure]]:
    """How well annotators agree on these rows, if the corpus names them."""
    if corpus.votes is None:
        return {}
    votes = votes_for(corpus.pairs[rows], corpus.votes, corpus.groups)
    return people(votes, corpus.labels, corpus.groups)


def _scores(
    paper: pd.DataFrame, ours: pd.DataFrame, agreement: dict[str, dict[str, Measure]]
) -> pd.DataFrame:
    """Where fewer than k clusters have members, k is given as `38 of 150`."""
    table = _interleave(paper, ours, "features", "Features")
    ks = (
        f"{int(filled)} of {k}" if filled < k else k
        for k, filled in zip(table.pop("k"), table.pop("clusters"), strict=True)
    )
    table.insert(0, "k, t", [f"{k}, {t}" for k, t in zip(ks, table.pop("t"), strict=True)])
    for who, scored in agreement.items():
        row = {metric: scored[metric].by_seed().item() for metric in published.METRICS}
        index = pd.MultiIndex.from_tuples(
            [("none: people’s agreement", who)], names=table.index.names
        )
        table = pd.concat([table, pd.DataFrame(row, index)])
    return table.rename(columns=HEADINGS | {f"{a} sd": f"{b} sd" for a, b in HEADINGS.items()})


def table_3(scores: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Validation scores at given settings."""
    ours = scores[[*SETTING, "clusters", *published.METRICS]]
    return _scores(published.TABLE_3, ours, _people(corpus, corpus.validation))


def table_4(scores: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Test scores at given settings: the mean and standard deviation over refits."""
    ours = _mean_and_spread(scores, SETTING, ["clusters", *published.METRICS])
    return _scores(
        published.TABLE_4, ours.drop(columns="clusters sd"), _people(corpus, corpus.test)
    )


def depth_and_threshold(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 4's last gain, in per cent, beside that of its lower t alone.

    `scores` are the test scores at `Study.depth_settings`.
    """
    accuracy = scores.groupby(["likelihood", "features", "t"], sort=False)["accuracy"].mean()
    printed = published.TABLE_4["accuracy"]
    steps = {PAPER: (printed[published.BOTH], np.nan, printed[published.FULL_SET])}
    steps |= {source: tuple(accuracy[reading]) for reading, source in SOURCES.items()}
    gains = {s: 100 * (np.array(after) / before - 1) for s, (before, *after) in steps.items()}
    columns = ["Lower t alone, %", "Lower t and depth, %"]
    return pd.DataFrame.from_dict(gains, "index", columns=columns).rename_axis("Source")


def weights(scores: pd.DataFrame) -> pd.DataFrame:
    """Validation accuracy by the weight of the word vectors."""
    names = scores["features"] + scores["likelihood"].map(SOURCES).str.removeprefix("ours")
    table = scores.assign(name=names).pivot_table("accuracy", "weight", "name", sort=False)
    return table.rename(index=lambda w: str(Fraction(w))).rename_axis(index="Weight", columns=None)


def _recall_columns(recalls: pd.DataFrame, forest: pd.DataFrame) -> pd.DataFrame:
    """A row for each reading, preposition and seed, with the columns of Table 5."""
    keys = ["preposition", "support", "seed"]
    ours = recalls.pivot(index=["likelihood", *keys], columns="features", values="recall")
    theirs = forest.pivot(index=keys, columns="top", values="recall").add_prefix("Forest@")
    both = ours[recalls["features"].unique()].reset_index().merge(theirs.reset_index(), on=keys)
    return both.sort_values(["support", "likelihood"], ascending=False, kind="stable")


def table_5(recalls: pd.DataFrame, forest: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Each preposition's test recall, commonest first, under the corpus's own word for it."""
    rows = _recall_columns(recalls, forest)
    columns = [*recalls["features"].unique(), *published.FOREST]
    ours = _mean_and_spread(rows, ["preposition", "likelihood", "support"], columns)
    fitted = pd.Series(corpus.Y[corpus.development].sum(axis=0), corpus.labels)
    ours["train"] = ours["preposition"].map(fitted)
    if agreement := _people(corpus, corpus.test):
        found = agreement[PEOPLE]["macro_recall"].by_column()[0]
        ours["People"] = ours["preposition"].map(dict(zip(corpus.labels, found, strict=False)))
    renamed = {theirs: name for name, theirs in published.SYNONYMS.items()}
    paper = published.TABLE_5.rename(columns={"test": "support"})
    if set(renamed.values()) <= set(ours["preposition"]):
        paper = paper.rename(index=renamed)
    table = _interleave(paper, ours, "preposition", "Preposition")
    originals = {name: f"{own} ({name})" for name, own in corpus.originals.items() if own != name}
    table = table.rename(index=originals, level=0)
    return table.rename(columns={"train": "Training labels", "support": "Test labels"})


def mean_recalls(recalls: pd.DataFrame, forest: pd.DataFrame, common: int = 10) -> pd.DataFrame:
    """Table 5's last row, and two other ways to average its columns."""
    columns = [*recalls["features"].unique(), *published.FOREST]
    weights = {
        "Macro": lambda support: support > 0,
        f"Macro, {common}+ labels": lambda support: support >= common,
        "Micro": lambda support: support,
    }

    def averages(rows: pd.DataFrame, support: str) -> pd.DataFrame:
        shares = (weigh(rows[support]).astype(float) for weigh in weights.values())
        means = [rows.filter(columns).mul(w / w.sum(), axis=0).sum(min_count=1) for w in shares]
        return pd.DataFrame(means, index=pd.Index(weights, name="average"))

    groups = _recall_columns(recalls, forest).groupby(["likelihood", "seed"], sort=False)
    by_seed = groups.apply(averages, "support", include_groups=False).reset_index()
    ours = _mean_and_spread(by_seed, ["average", "likelihood"], columns)
    paper = averages(published.TABLE_5, "test")
    paper.loc["Macro"] = published.TABLE_5_MEANS
    return _interleave(paper, ours, "average", "Average")


def restarts(scores: pd.DataFrame) -> pd.DataFrame:
    """Inertia and accuracy by the number of restarts."""
    wide = scores.pivot(
        index=["features", "restarts", "seed", "inertia"], columns="likelihood", values="accuracy"
    ).reset_index()
    wide = wide.rename(columns={r: s.replace("ours", "Accuracy") for r, s in SOURCES.items()})
    single = wide[wide["restarts"] == 1].groupby("features")["inertia"].mean()
    wide["Inertia, %"] = (100 * wide["inertia"] / wide["features"].map(single)).fillna(100)
    table = _mean_and_spread(wide, ["features", "restarts"], RESTART_COLUMNS)
    table = table.set_index(["features", "restarts"]).loc[scores["features"].unique()]
    return table.rename_axis(["Features", "Restarts"])


def splits(scores: pd.DataFrame) -> pd.DataFrame:
    """Test scores by the unit that was held out."""
    scores = scores.assign(Source=scores["likelihood"].map(SOURCES)).rename(columns=HEADINGS)
    table = _mean_and_spread(scores, ["Source", "split"], ["Set size", "Accuracy", "F"])
    return (
        table.rename(columns={"split": "Held out"}).set_index(["Source", "Held out"]).sort_index()
    )


def clusters(pairs: pd.DataFrame, cluster: np.ndarray, n: int = 8) -> pd.DataFrame:
    """What `n` of the clusters hold, from the largest to the median in size."""
    sizes = np.bincount(cluster)

    def commonest(column: str, c: int, top: int) -> str:
        counts, total = pairs[column][cluster == c].explode().value_counts(), sizes[c]
        leaders = counts.sort_index().sort_values(ascending=False, kind="stable")[:top]
        return ", ".join(f"{name} {count / total:.0%}" for name, count in leaders.items())

    ranks = np.unique(np.linspace(0, len(sizes) // 2, n).astype(int))
    return pd.DataFrame(
        {
            "Pairs": sizes[c],
            "Subjects": commonest("subject", c, 2),
            "Objects": commonest("object", c, 2),
            "Prepositions": commonest("prepositions", c, 3),
        }
        for c in np.argsort(-sizes, kind="stable")[ranks]
    )


def quoted_similarities(matrix: pd.DataFrame) -> pd.DataFrame:
    """The similarities that the paper's text quotes, and ours where we have both prepositions."""
    if not matrix.index.isin(published.SYNONYMS.values()).any():
        matrix = matrix.rename(index=published.SYNONYMS, columns=published.SYNONYMS)
    ours = matrix.stack()
    rows = [
        (*pair, value, ours.get(pair, np.nan)) for pair, value in published.SIMILARITIES.items()
    ]
    table = pd.DataFrame(rows, columns=["Preposition", "With", "Paper", "Ours"])
    return table.set_index(["Preposition", "With"]).sort_index(level=0, sort_remaining=False)


def reading_signatures(recalls: pd.DataFrame) -> pd.DataFrame:
    """Three marks that a reading of equation 2 leaves on the full feature set's recalls."""
    ours = recalls.dropna().groupby(["likelihood", "preposition"])[["support", "recall"]].mean()
    paper = published.TABLE_5[["test", published.FULL_SET]].set_axis(["support", "recall"], axis=1)

    def marks(table: pd.DataFrame) -> dict[str, float]:
        support, recall = table["support"], table["recall"]
        varied = support.nunique() > 1 and recall.nunique() > 1
        return {
            "Frequency–recall correlation": support.corr(recall, "spearman") if varied else np.nan,
            "Commonest minus mean": recall[support.idxmax()] - recall.mean(),
            "Micro minus macro": np.average(recall, weights=support) - recall.mean(),
        }

    tables = {PAPER: paper} | {source: ours.loc[reading] for reading, source in SOURCES.items()}
    return pd.DataFrame({source: marks(t) for source, t in tables.items()}).T.rename_axis("Source")


def likelier_reading(marks: pd.DataFrame, title: str) -> str:
    """Two sentences on which reading's `reading_signatures` lie nearer to the paper's."""
    gaps = (marks - marks.loc[PAPER]).abs().dropna(axis=1)
    lead = gaps.loc[PRINTED] - gaps.loc[BALANCED]
    n_balanced, n = (lead > 1e-9).sum(), len(lead)
    conclusion = "This corpus cannot tell which formula the first paper's authors ran."
    if 0 < n == n_balanced:
        conclusion = "The first paper's results very likely do not come from its printed formula."
    elif 0 < n == (lead < -1e-9).sum():
        conclusion = "The first paper's results look like those of its printed formula."
    return (
        f"**{conclusion}** On {title}, a version that favours rare words is the nearer to its "
        f"Table 5 on {n_balanced} of {n} measures."
    )
