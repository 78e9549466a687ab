"""Set the report's Markdown as a PDF, with Typst. It knows only what the report uses."""

import json
import re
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
#set text(font: "Libertinus Serif", size: 10pt, lang: "en", region: "gb")
#set par(justify: true, leading: 0.55em, spacing: 0.85em)
#show heading.where(level: 1): set text(size: 17pt)
#show heading.where(level: 2): set text(size: 11.5pt)
#set table(stroke: none, inset: (x: 4pt, y: 2.6pt), fill: (_, y) => if calc.odd(y) { luma(245) })
#show table: set text(size: 8.3pt)
#show table: set par(justify: false, leading: 0.45em)
#show table.cell.where(y: 0): strong
"""
REFERENCES = """
#context [#metadata(here().page()) <last-page>]
#set text(size: 9pt)
#bibliography("references.bib", title: "References", style: "apa")
"""
WRAPPERS = {"strong": "strong", "em": "emph", "blockquote": "pad(x: 2em)"}
LISTS = {"bullet_list": "list", "ordered_list": "enum"}
CAPTION = re.compile(r"\*\*(Table|Figure) \d")


def _set(node: SyntaxTreeNode) -> str:
    """A node as Typst's markup. Text is always a string, so that none of it is read as markup."""
    parts = [_set(child) for child in node.children]
    inside, cells = "".join(parts), ", ".join(f"[{part}]" for part in parts)
    match node.type:
        case "text":
            return f"#{json.dumps(node.content, ensure_ascii=False)};"
        case "softbreak":
            return " "
        case "code_inline":
            return f"#raw({json.dumps(node.content, ensure_ascii=False)});"
        case "myst_role" if node.meta["name"] in ("cite:t", "cite:p"):
            form = "prose" if node.meta["name"] == "cite:t" else "normal"
            return f'#cite(<{node.content}>, form: "{form}");'
        case "image":
            return f'#align(center, image("{Path(str(node.attrs["src"])).name}", width: 88%));'
        case "heading":
            return f"#heading(level: {node.tag[1]})[{inside}]\n\n"
        case "paragraph" if caption := CAPTION.match(node.children[0].content):
            sticky = str(caption[1] == "Table").lower()  # to the table that follows it
            return f"#block(sticky: {sticky}, breakable: false, text(9pt)[{inside}])\n\n"
        case "paragraph" if node.children[0].content.startswith("!["):
            return f"#block(sticky: true, width: 100%)[{inside}]\n\n"
        case "paragraph":
            return inside if node.hidden else f"{inside}\n\n"
        case "table":
            width, rule = len(node.children[0].children[0].children), "table.hline(stroke: 0.5pt)"
            table = f"table(columns: {width}, {rule}, {parts[0]}{rule}, {parts[1]}{rule})"
            return f"#block(breakable: false, {table})\n\n"
        case "tr":
            return f"{cells}, "
        case kind if kind in LISTS:
            return f"#{LISTS[kind]}({cells})\n\n"
        case kind if kind in WRAPPERS:
            return f"#{WRAPPERS[kind]}[{inside}];" + "\n\n" * (kind == "blockquote")
        case "root" | "inline" | "link" | "list_item" | "thead" | "tbody" | "th" | "td":
            return inside
    raise BuildError(f"The report's PDF cannot show Markdown of the kind {node.type}.")


def write_pdf(markdown: str, folder: Path, target: Path) -> int:
    """Write the PDF, and count its pages, references aside. `folder` has the images and .bib."""
    parser = MarkdownIt("commonmark").enable("table").use(myst_role_plugin)
    title = json.dumps(markdown.partition("\n")[0].lstrip("# "), ensure_ascii=False)
    body = _set(SyntaxTreeNode(parser.parse(markdown)))
    source = folder / "report.typ"
    source.write_text(PREAMBLE.replace("TITLE", title) + body + REFERENCES, encoding="utf-8")
    fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]  # for the charts
    compiler = typst.Compiler(str(source), font_paths=fonts, ignore_system_fonts=True)
    compiler.compile(output=str(target))
    return json.loads(compiler.query("<last-page>", field="value", one=True))
