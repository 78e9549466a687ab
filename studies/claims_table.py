"""The one table of claims: a row for each claim of either paper, and a column for each corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from html import escape

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from locative.verdicts import ALPHA, FAILS, HOLDS, INCONCLUSIVE, Estimate, Verdict, records
from studies.notebook import as_csv, show

COLUMNS = (
    "part name claim source paper corpus reading measure rival score rival_score value low high "
    "bar margin control control_value control_low control_high verdict steady survives"
).split()
PARTS = {"I": "Birmingham and Muscat", "II": "KDEVIR"}


def p_value(verdict: Verdict) -> float:
    """The p-value against the likelier edge of the claim's region, read off the interval."""
    if (e := verdict.estimate) is None or verdict.outcome == INCONCLUSIVE:
        return 1.0

    def against(null: float) -> float:
        reach = e.value - e.low if null < e.value else e.high - e.value
        errors = stdtrit(e.df, 1 - ALPHA / 2) * abs(e.value - null) / reach if reach > 0 else np.inf
        return float(2 * stdtr(e.df, -errors))

    return max(against(edge) for edge in verdict.region if np.isfinite(edge))


def survivors(verdicts: Sequence[Verdict]) -> list[bool]:
    """Which decisions stand after Holm's correction for all the comparisons that were made."""
    n_tests = sum(verdict.estimate is not None for verdict in verdicts)
    p_values = np.array([p_value(verdict) for verdict in verdicts])
    order = np.argsort(p_values)[:n_tests]
    stands = np.zeros(len(verdicts), dtype=bool)
    stands[order] = np.logical_and.accumulate(p_values[order] * np.arange(n_tests, 0, -1) <= ALPHA)
    return stands.tolist()


def restored(table: pd.DataFrame) -> Iterator[Verdict]:
    """The verdicts whose `records` were stored."""
    for _, row in table.iterrows():
        known = row.dropna().to_dict()
        for side in ("", "control_"):
            if f"{side}value" in known:
                ends = [row[side + end] for end in ("value", "low", "high")]
                df = known.get(f"{side}df", np.inf)
                known[f"{side}estimate"] = Estimate(ends[0], ends[1], ends[2], df)
        yield Verdict(**{f.name: known[f.name] for f in fields(Verdict) if f.name in known})


def tidy(first: list[Verdict], second: list[Verdict]) -> pd.DataFrame:
    """A row for each claim, corpus and reading, of Parts I and II."""
    verdicts = [*first, *second]
    table = pd.DataFrame(records(verdicts)).assign(survives=survivors(verdicts))
    table["survives"] = table["survives"].where(table["verdict"].isin([HOLDS, FAILS]))
    table["part"] = ["I"] * len(first) + ["II"] * len(second)
    return table[COLUMNS]


def number(value: float, digits: int = 2) -> str:
    """A number as it is printed, with a true minus sign."""
    return f"{value:z,.{digits}f}".replace("-", "−")


def interval(test: pd.Series, digits: int = 2) -> str:
    """A test's estimate and its interval."""
    return "{} [{}, {}]".format(*(number(test[end], digits) for end in ("value", "low", "high")))


def marks_and_figures(test: pd.Series) -> tuple[str, str]:
    """What follows a verdict in its cell. A narrow interval has a digit more."""
    falls = test["verdict"] != INCONCLUSIVE and not test["survives"]
    digits = 3 if test["high"] - test["low"] < 0.03 else 2
    return "†" * falls + "‡" * (not test["steady"]), interval(test, digits)


def bar_in_words(test: pd.Series) -> str:
    """What follows a measure's name, if its bar is not 0."""
    return f", above {test['bar']:g}".replace("-", "−") if test["bar"] else ""


def _cell(test: pd.Series, span: int) -> str:
    label = escape(", ".join(filter(None, [test["corpus"], test["reading"]])))
    if pd.isna(test["value"]):
        shown = f'<small title="{escape(test["measure"])}">not testable</small>'
    else:
        outcome, (marks, figures) = test["verdict"], marks_and_figures(test)
        shown = f'<span class="verdict {outcome.split()[0]}">{outcome}</span>{marks}'
        shown += f' <small class="corpus">{figures}</small>'
    return f'<td colspan="{span}" data-label="{label}">{shown}</td>'


def _rows(part: pd.DataFrame, width: int) -> Iterator[str]:
    corpora = list(part["corpus"].unique())
    spans = [len(share) for share in np.array_split(range(width), len(corpora))]
    heads = (f'<th colspan="{n}">{escape(c)}</th>' for c, n in zip(corpora, spans, strict=True))
    title = PARTS[part["part"].iloc[0]]
    yield f'<tr class="corpora"><th>{title}</th>{"".join(heads)}</tr>'
    for _, tests in part.groupby("name", sort=False):
        c = tests.sort_values("value", key=pd.isna, kind="stable").iloc[0]
        measure = c["measure"] if pd.notna(c["value"]) else "Not measured"
        bar = bar_in_words(c)
        paper = ": ".join(filter(None, [c["source"], c["paper"] * (c["source"] != "Ours")]))
        about = f"{paper}. {measure[0].upper()}{measure[1:]}{bar}, against {c['rival']}. "
        about += f"Control: {c['control']}."
        yield (
            f'<tr><th scope="rowgroup" colspan="{width + 1}">{escape(c["claim"])} '
            f'<small class="corpus">{escape(about)}</small></th></tr>'
        )
        for reading, line in tests.groupby("reading", sort=False):
            by_corpus = line.set_index("corpus", drop=False)
            cells = (_cell(by_corpus.loc[c], n) for c, n in zip(corpora, spans, strict=True))
            yield f'<tr><td class="reading">{reading}</td>{"".join(cells)}</tr>'


def show_claims(table: pd.DataFrame, name: str) -> None:
    """Show a `tidy` table with a row for each claim. Its download is the tidy table itself."""
    width = table.groupby("part")["corpus"].nunique().max()
    rows = "".join(row for _, part in table.groupby("part") for row in _rows(part, width))
    html = (
        f'<figure class="result verdicts" id="{name}"><table><tbody>{rows}</tbody></table></figure>'
    )
    show({"text/html": html, "text/csv": as_csv(table)}, name=name, title="The claims")
