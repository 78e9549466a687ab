import io
from dataclasses import replace

import pandas as pd
import pytest

from locative.verdicts import Estimate, Verdict, records
from studies import claims_table
from studies.claims_table import p_value, restored, survivors, tidy


def judged(z, corpus="toy", **options):
    """A verdict whose estimate lies `z` standard errors above 0."""
    estimate = None if z is None else Estimate(z, z - 1.959964, z + 1.959964)
    return Verdict("A <claim>", "evidence", corpus, "lead", estimate, **{"name": "a"} | options)


def test_p_values_by_hand():
    assert p_value(judged(2.5758)) == pytest.approx(0.01, rel=1e-3)
    assert p_value(judged(1, margin=3.5758)) == pytest.approx(0.01, rel=1e-3)
    assert p_value(judged(1)) == 1
    # With 2 degrees of freedom, the interval reaches 4.303 errors, and p = 1 - t / √(t² + 2).
    few_seeds = Verdict("", "", "", "", Estimate(6, 6 - 4.3027, 6 + 4.3027, df=2))
    assert p_value(few_seeds) == pytest.approx(1 - 6 / 38**0.5, rel=1e-3)


def test_holm_by_hand():
    # p = 0.02, 0.001, 0.32, 0.016 and 0.021. In order: 5 * 0.001 passes, and 4 * 0.016 stops it.
    verdicts = [judged(z) for z in (2.326, -3.291, 1, 2.409, 2.308)]
    assert survivors(verdicts) == [False, True, False, False, False]
    # Of four, 3 * 0.016 passes, and then 2 * 0.02. A claim that was not tested does not count.
    assert survivors([*verdicts[:-1], judged(None)]) == [True, True, False, True, False]


def test_stored_verdicts_come_back_whole():
    exact = Estimate(0, -1, 1)
    verdicts = [
        replace(judged(3, control="c", score=0.5), estimate=exact, control_estimate=exact),
        judged(None),
    ]
    csv = pd.DataFrame(records(verdicts)).to_csv()
    assert list(restored(pd.read_csv(io.StringIO(csv)))) == verdicts


def test_the_table_has_a_row_for_each_claim_and_a_cell_for_each_corpus(monkeypatch):
    shown = {}
    monkeypatch.setattr(claims_table, "show", lambda bundle, **_: shown.update(bundle))
    first = [judged(z, corpus, reading=r) for corpus, z in (("<b>", 4), ("B", None)) for r in "xy"]
    claims_table.show_claims(tidy(first, [judged(-4, "photos", name="b")]), "claims")
    html = shown["text/html"]
    assert [html.count(text) for text in ('scope="rowgroup"', ">holds<", "not testable")] == [
        2,
        2,
        2,
    ]
    assert "<b>" not in html
    assert "<claim>" not in html
    assert pd.read_csv(io.StringIO(shown["text/csv"]))["part"].tolist() == [*["I"] * 4, "II"]
