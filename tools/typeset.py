"""Set the report's Markdown as a PDF, with Typst. It knows only what the report uses."""

import json
from itertools import takewhile
from pathlib import Path

import matplotlib
import typst
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.myst_role import myst_role_plugin

from tools.notebooks import BuildError

PREAMBLE = """
#set document(title: TITLE, date: none)
#set page(paper: "a4", margin: (x: 2.2cm, y: 2.1cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
#set par(justify: true, leading: 0.6em, spacing: 1em)
#show heading.where(level: 1): set text(size: 17pt)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading: set block(above: 1.4em, below: 0.8em)
#set table(stroke: (x: none, y: 0.3pt + luma(170)), inset: (x: 3pt, y: 3.2pt))
#show table: set text(size: 8.3pt)
#show table: set par(justify: false, leading: 0.45em)
#show table.cell.where(y: 0): strong
"""
REFERENCES = """
#context [#metadata(here().page()) <last-page>]
#set text(size: 9pt)
#show heading: set text(size: 11.5pt)
#bibliography("references.bib", title: "References", style: "apa")
"""
WRAPPERS = {"strong": "strong", "em": "emph", "blockquote": "pad(x: 2em)"}
LISTS = {"bullet_list": "list", "ordered_list": "enum"}
CAPTIONS = {"**Table ": 1, "**Figure ": -1}  # where a caption's table or figure is, from it


def _blocks(nodes: list[SyntaxTreeNode]) -> str:
    """The whole page. A table or a figure stays with its caption, and a table floats."""
    parts = [_set(node) for node in nodes]
    for i, node in enumerate(nodes):
        for start, step in CAPTIONS.items():
            if node.type == "paragraph" and node.children[0].content.startswith(start):
                both = [f"#text(9pt)[{parts[i]}]", parts[i + step]][::step]
                whole = "place(auto, float: true" if step > 0 else "block(breakable: false"
                parts[i] = f"#{whole}, align(left)[{''.join(both)}])\n\n"
                parts[i + step] = ""
    return "".join(parts)


def _table(node: SyntaxTreeNode) -> str:
    """A table as wide as the page. A blank first cell continues the one above it."""
    rows = [
        [_set(cell) for cell in row.children] for part in node.children for row in part.children
    ]
    cells = []
    for i, (first, *rest) in enumerate(rows):
        span = 1 + len(list(takewhile(lambda row: not row[0], rows[i + 1 :])))
        cells += [f"table.cell(rowspan: {span})[{first}]"] * bool(first) + [f"[{c}]" for c in rest]
    return f"#table(columns: (1fr,) + (auto,) * {len(rows[0]) - 1}, {', '.join(cells)})\n\n"


def _set(node: SyntaxTreeNode) -> str:
    """A node as Typst's markup. Text is always a string, so that none of it is read as markup."""
    if node.type == "table":
        return _table(node)
    parts = [_set(child) for child in node.children]
    inside, cells = "".join(parts), ", ".join(f"[{part}]" for part in parts)
    match node.type:
        case "text":
            text = json.dumps(node.content.replace("'", "’"), ensure_ascii=False)
            return f"#{text};" * bool(node.content)
        case "softbreak":
            return " "
        case "html_inline" if node.content == "<br>":
            return "#linebreak();"
        case "code_inline":
            return f"#raw({json.dumps(node.content, ensure_ascii=False)});"
        case "myst_role" if node.meta["name"] in ("cite:t", "cite:p"):
            form = "prose" if node.meta["name"] == "cite:t" else "normal"
            return f'#cite(<{node.content}>, form: "{form}");'
        case "image":
            return f'#align(center, image("{Path(str(node.attrs["src"])).name}", width: 88%));'
        case "heading":
            return f"#heading(level: {node.tag[1]})[{inside}]\n\n"
        case "paragraph":
            return inside if node.hidden else f"{inside}\n\n"
        case kind if kind in LISTS:
            return f"#{LISTS[kind]}({cells})\n\n"
        case kind if kind in WRAPPERS:
            return f"#{WRAPPERS[kind]}[{inside}];" + "\n\n" * (kind == "blockquote")
        case "inline" | "link" | "list_item" | "th" | "td":
            return inside
    raise BuildError(f"The report's PDF cannot show Markdown of the kind {node.type}.")


def write_pdf(markdown: str, folder: Path, target: Path) -> int:
    """Write the PDF, and count its pages, references aside. `folder` has the images and .bib."""
    parser = MarkdownIt("commonmark").enable("table").use(myst_role_plugin)
    title = json.dumps(markdown.partition("\n")[0].lstrip("# "), ensure_ascii=False)
    body = _blocks(SyntaxTreeNode(parser.parse(markdown)).children)
    source = folder / "report.typ"
    source.write_text(PREAMBLE.replace("TITLE", title) + body + REFERENCES, encoding="utf-8")
    fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]  # for the charts
    compiler = typst.Compiler(str(source), font_paths=fonts, ignore_system_fonts=True)
    compiler.compile(output=str(target))
    return json.loads(compiler.query("<last-page>", field="value", one=True))
