"""How to cite this build: the version in CITATION.cff, and the commit and address from git."""

import re
import subprocess
from pathlib import Path

import yaml

# A host and a path, in a web address or in SSH's form. A user name or a token is left behind.
REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(:\d+)?[:/](.+?)(?:\.git)?/?")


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
