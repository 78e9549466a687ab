"""What a notebook shows: computed prose, tables, figures and verdicts.

An output with a name carries it in its metadata. The book's build turns that into a download,
a snippet for other pages, and a comparison with the stored output.
"""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from inspect import cleandoc
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from locative.errors import DataUnavailable, NotSupported
from locative.io.files import spreadsheet_safe
from locative.verdicts import Verdict


def _show(bundle: dict[str, str], **about: Any) -> None:
    display(bundle, raw=True, metadata={"locative": about} if about.get("name") else {})


def say(markdown: str, name: str | None = None) -> None:
    """Show computed prose. With a `name`, the book's other pages can include it."""
    _show({"text/markdown": cleandoc(markdown).strip()}, name=name)


def plain(text: str) -> str:
    """A user's text, made safe to put in prose."""
    return re.sub(r"[^\w\s,'’()-]|_", lambda m: f"&#{ord(m[0])};", " ".join(str(text).split()))


def listed(items: Iterable[str]) -> str:
    """Join items as a sentence does: `a, b and c`."""
    *most, last = list(items) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def quoted(names: str | Iterable[str]) -> str:
    """One name or several, in quotation marks and safe to put in prose."""
    return listed(f"“{plain(name)}”" for name in ([names] if isinstance(names, str) else names))


def versus(a: float, b: float, margin: float = 0.005) -> str:
    """How `a` compares with `b`, in words."""
    return "about the same as" if abs(a - b) < margin else "higher than" if a > b else "lower than"


def span(values: Iterable[float], form: str = "g") -> str:
    """The range of some numbers, in words: `1 to 3`, or `2` if they agree."""
    low, *_, high = 2 * sorted(values)
    return " to ".join(dict.fromkeys(format(end, form) for end in (low, high))).replace("-", "−")


def _cell(value: Any, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_integer(value):
        return f"{value:,}"
    if pd.api.types.is_float(value):
        return f"{value:,.{digits}f}".replace("-", "−")
    return escape(str(value))


def _caption(caption: str, corpus: str) -> str:
    return f'{escape(caption)} <span class="corpus">Corpus: {escape(corpus)}.</span>'


def show_table(frame: pd.DataFrame, name: str, caption: str, corpus: str, digits: int = 3) -> None:
    """Show a table, with its index if that is named. `name` is that of its CSV download.

    A column `X sd` is shown inside column `X`, after a ± sign.
    """
    has_index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    cells = frame.astype(object).map(lambda value: _cell(value, digits))
    for column in [c for c in frame.columns if f"{c} sd" in frame.columns]:
        spread = "<small> ±" + cells.pop(f"{column} sd") + "</small>"
        cells[column] += spread.where(frame[f"{column} sd"].notna(), "")
    styled = cells.rename_axis(columns=[None] * cells.columns.nlevels).style.set_uuid(name)
    styled.cell_ids = False
    styled.format_index(lambda value: escape(str(value)), axis=0)
    # A heading such as GloVe+GF+DF may wrap, so that a wide table fits the page.
    styled.format_index(lambda value: re.sub(r"\b(?=[+@])", "<wbr>", escape(str(value))), axis=1)
    styled.set_table_styles(
        [
            {"selector": selector, "props": f"text-align: right; white-space: {wrap}"}
            for i, column in enumerate(cells.columns)
            if pd.api.types.is_numeric_dtype(frame[column])
            for selector, wrap in (
                (f"td.col{i}", "nowrap"),
                (f"th.col{i}:not([colspan])", "normal"),
            )
        ]
    )
    html = (styled if has_index else styled.hide(axis=0)).to_html()
    # pandas puts the index's names in a row of their own: lift them beside the columns' names.
    html = re.sub(
        r'(?s)<tr>(?:\s*<th class="blank[^>]*>&nbsp;</th>)+((?:(?!</tr>).)*)</tr>\s*'
        r'<tr>((?:\s*<th class="index_name[^>]*>[^<]*</th>)+).*?</tr>',
        r"<tr>\2\1</tr>",
        html,
    )
    flat = frame.reset_index(drop=not has_index)
    if isinstance(flat.columns, pd.MultiIndex):
        flat.columns = [": ".join(str(part) for part in c if part != "") for c in flat.columns]
    _show(
        {
            "text/html": f'<figure class="result" id="{name}">'
            f"<figcaption>{_caption(caption, corpus)}</figcaption>"
            f'<div class="scroll" tabindex="0">{html}</div></figure>',
            "text/csv": spreadsheet_safe(flat).to_csv(index=False, float_format="%.6g"),
        },
        name=name,
    )


def show_figure(figure: Figure, name: str, caption: str, corpus: str) -> None:
    """Show a figure. `name` is that of its SVG download."""
    import matplotlib.pyplot as plt

    svg = io.StringIO()
    figure.savefig(svg, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    plt.close(figure)
    # Two decimals of a point are enough for a path, and halve the file.
    compact = re.sub(
        r' d="[^"]*"', lambda d: re.sub(r"(?<=\.\d\d)\d+|\n", "", d[0]), svg.getvalue()
    )
    _show({"image/svg+xml": compact}, name=name, caption=_caption(caption, corpus), alt=caption)
    _show({"text/html": f"<p>{_caption(caption, corpus)}</p>"}, name=name, caption_only=True)


def show_verdicts(verdicts: Iterable[Verdict], name: str) -> None:
    """Show a row for each claim, with a line for each of its consecutive tests.

    The book's page of verdicts includes it by `name`.
    """
    rows, records = [], []
    for (claim, paper), group in groupby(verdicts, key=lambda v: (v.claim, v.paper)):
        tests = list(group)
        first = (
            f'<th scope="row" rowspan="{len(tests)}">{escape(claim)}</th>'
            f'<td rowspan="{len(tests)}" data-label="The paper’s evidence">{escape(paper)}</td>'
        )
        for v in tests:
            ours = escape(v.measure)
            if v.estimate:
                ours += f": <b>{v.estimate}</b>" + (
                    f", against a bar of {v.bar:g}" if v.bar else ""
                )
            rows.append(
                f'<tr>{first}<td data-label="Ours">{ours}</td>'
                f'<td><span class="verdict {v.outcome.split()[0]}">{v.outcome}</span> '
                f'<span class="corpus">{escape(v.corpus)}</span></td></tr>'
            )
            first = ""
            records.append(vars(v) | {"verdict": v.outcome} | vars(v.estimate or v))
    heads = ("Claim", "The paper’s evidence", "Ours, with a 95% interval", "Verdict and corpus")
    table = pd.DataFrame(records).drop(columns="estimate")
    _show(
        {
            "text/html": f'<figure class="result verdicts" id="{name}"><table><thead><tr>'
            f"{''.join(f'<th>{head}</th>' for head in heads)}</tr></thead>"
            f"<tbody>{''.join(rows)}</tbody></table></figure>",
            "text/csv": spreadsheet_safe(table).to_csv(index=False, float_format="%.6g"),
        },
        name=name,
    )


@contextmanager
def available() -> Iterator[None]:
    """Show "not available" and the reason, if the corpus cannot support what the block does."""
    try:
        yield
    except NotSupported as reason:
        say(f"**Not available on this corpus:** {plain(str(reason).rstrip('.'))}.")


def stored(name: str, *, notice: bool = True) -> pd.DataFrame:
    """The table `results/NAME.csv`, under a notice that this build did not compute it.

    A `command` column, which says how to regenerate the table, goes into the notice.
    """
    places = (folder / "results" / f"{name}.csv" for folder in (Path.cwd(), Path.cwd().parent))
    path = next((place for place in places if place.exists()), None)
    if path is None:
        raise DataUnavailable(f"results/{name}.csv is missing. Run this inside a checkout.")
    frame = pd.read_csv(path)
    how = f" `{frame.pop('command').iloc[0]}` regenerates it." if "command" in frame else ""
    if notice:
        say(f"**Stored result**, read from `results/{name}.csv` and not recomputed here.{how}")
    return frame
