import shutil

import pandas as pd
import pytest

from tools import report, typeset
from tools.notebooks import ROOT, BuildError


def test_the_report_is_set_within_its_length(tmp_path, monkeypatch):
    report.write_pdf(tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    monkeypatch.setattr(report, "MOST_PAGES", 1)
    with pytest.raises(BuildError, match="pages before its references"):
        report.write_pdf(tmp_path / "report.pdf")


def with_claims(monkeypatch, change):
    stored = report.table

    def table(source, name=""):
        return change(stored(source, name)) if name == "claims" else stored(source, name)

    monkeypatch.setattr(report, "table", table)


def test_the_reports_numbers_follow_the_results(tmp_path, monkeypatch):
    with_claims(monkeypatch, lambda claims: claims.assign(rival_score=0.987))
    assert "mean recall is 0.99 for the forest" in " ".join(report.filled(tmp_path).split())


def test_a_changed_verdict_stops_the_report(tmp_path, monkeypatch):
    with_claims(monkeypatch, lambda claims: claims.assign(verdict="holds"))
    with pytest.raises(BuildError, match="contradict"):
        report.filled(tmp_path)


def test_an_interval_has_true_minus_signs_and_no_negative_zero():
    test = pd.Series({"value": -0.001, "low": -0.126, "high": 0.1})
    assert report.interval(test) == "0.00 [−0.13, 0.10]"


def test_text_is_never_markup_and_unknown_markdown_is_refused(tmp_path):
    shutil.copy(ROOT / "book" / "references.bib", tmp_path)
    text = '# Title\n\n#pagebreak() $x @y "z" {cite:t}`lu2016`\n'
    assert typeset.write_pdf(text, tmp_path, tmp_path / "a.pdf") == 1
    with pytest.raises(BuildError, match="fence"):
        typeset.write_pdf("# Title\n\n```\ncode\n```\n", tmp_path, tmp_path / "a.pdf")
