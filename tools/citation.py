"""How to cite this build, from CITATION.cff and git, and the book's own citations in words."""

import re
import subprocess
from functools import cache
from pathlib import Path

import yaml
from pybtex.database import parse_file
from pybtex.richtext import Text

# A host and a path, in a web address or in SSH's form. A user name or a token is left behind.
REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(:\d+)?[:/](.+?)(?:\.git)?/?")
CITATION = re.compile(r"\{cite:([tp])\}`([^`]+)`")
BIBLIOGRAPHY = Path(__file__).parents[1] / "book" / "references.bib"
_bibliography = cache(parse_file)


def in_words(markdown: str) -> str:
    """Markdown that needs no Sphinx: citations as `Lu et al. (2016)`, and plain links to pages."""

    def cite(found: re.Match[str]) -> str:
        works = [_author_and_year(key.strip()) for key in found[2].split(",")]
        if found[1] == "t":
            return "; ".join(f"{author} ({year})" for author, year in works)
        return f"({'; '.join(f'{author}, {year}' for author, year in works)})"

    def link(found: re.Match[str]) -> str:
        text, page = found.groups()
        is_chapter = Path(page).name[0].isdigit()
        return f"[{text or Path(page).name}]({page}{'.ipynb' if is_chapter else '.md'})"

    return re.sub(r"\{doc\}`(?:([^`<]*?)\s*<)?([^`>]+)>?`", link, CITATION.sub(cite, markdown))


def _author_and_year(key: str) -> tuple[str, str]:
    entry = _bibliography(BIBLIOGRAPHY).entries[key]
    names = [str(Text.from_latex(" ".join(p.last_names))) for p in entry.persons["author"]]
    authors = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
    return authors, entry.fields.get("year", "n.d.")


def _git(root: Path, *arguments: str) -> str:
    """What git prints, or nothing if `root` is not a checkout of its own."""
    if not (root / ".git").exists():
        return ""
    run = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    return "" if run.returncode else run.stdout.strip()


def web_address(remote: str) -> str:
    """The web page of a git remote. A folder has none."""
    found = REMOTE.fullmatch(remote)
    if not found or not ("://" in remote or ":" in remote.partition("/")[0]):
        return ""
    host, port, path = found.groups("")
    scheme = remote.partition("://")[0]
    return f"{scheme}://{host}{port}/{path}" if "http" in scheme[:4] else f"https://{host}/{path}"


def details(root: Path) -> dict[str, str]:
    """The fields of the BibTeX entry. Those that cannot be known are left out."""
    cff = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    commit = _git(root, "rev-parse", "--short=12", "HEAD")
    edited = ", with local changes" if _git(root, "status", "--porcelain", "-uno") else ""
    fields = {
        "author": " and ".join(f"{{{author['name']}}}" for author in cff["authors"]),
        "title": cff["title"],
        "version": str(cff["version"]),
        "year": _git(root, "log", "-1", "--format=%cs")[:4],
        "note": commit and f"Commit {commit}{edited}",
        "url": web_address(_git(root, "remote", "get-url", "origin")),
    }
    return {key: value for key, value in fields.items() if value}


def snippet(fields: dict[str, str]) -> str:
    """The version and its BibTeX, in Markdown."""
    commit = fields.get("note", "It was not built from a git checkout, so its commit is unknown")
    lines = ",\n".join(f"  {key:<7} = {{{value}}}" for key, value in fields.items())
    return (
        f"This book is version {fields['version']}. {commit}.\n\n"
        f"```bibtex\n@software{{locative,\n{lines}\n}}\n```"
    )
