"""`locative data`: list, fetch and verify the corpora and word vectors."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from locative.errors import DataUnavailable, InputError

ABOUT = {
    "vrd": "pairs of boxes with prepositions",
    "spatialvoc2k": "pairs of boxes with French prepositions",
    "2.5vrd": "which of two objects is nearer",
    "glove": "word vectors, for other class names (69 MB)",
    "word2vec": "word vectors for VRD's and VOC's classes",
    "coco18": "photographs and captions (440 MB, research only)",
    "nuswide1800": "photographs and tags (60 MB, research only)",
    "wordnet": "WordNet 3.0 (needs the concepts extra)",
}
NAMES = typer.Argument(help=f"Any of: {', '.join(ABOUT)}.", metavar="NAME...", show_default=False)

app = typer.Typer(help="List, fetch and verify corpora and word vectors.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@app.command("list")
def show() -> None:
    """Show which datasets are on this machine."""
    from locative.datasets.registry import folders

    for name, about in ABOUT.items():
        print(f"{name:<14}{'present' if _present(name) else 'absent':<9}{about}")
    print("\nLooked for in:", ", ".join(map(str, folders())))


@app.command()
def fetch(names: Annotated[list[str], NAMES]) -> None:
    """Download datasets into the user cache, unless they are already here, and verify them."""
    for name in _checked(names):
        print(f"{name}: {_fetch(name)}")


@app.command()
def verify(names: Annotated[list[str] | None, NAMES] = None) -> None:
    """Check datasets against their pinned hashes: by default, all that are present."""
    chosen = _checked(names) if names else [name for name in ABOUT if _present(name)]
    failed = False
    for name in chosen:
        try:
            if not _present(name):
                raise DataUnavailable(f"it is absent. Run: locative data fetch {name}")
            print(f"{name}: {_fetch(name)}")  # all here, so nothing is downloaded
        except (InputError, DataUnavailable) as error:
            failed = True
            print(f"{name}: FAILED: {error}")
    if not chosen:
        print("No dataset is on this machine, so none was checked.")
    raise typer.Exit(failed)


def _checked(names: list[str]) -> list[str]:
    if unknown := [name for name in names if name.lower() not in ABOUT]:
        raise InputError(f"No dataset is named {unknown[0]}. Choose from {', '.join(ABOUT)}.")
    return [name.lower() for name in names]


def _unpinned(name: str) -> Path | None:
    """A copy that serves although it has no pinned hash."""
    from locative.datasets import knowledge, registry, vectors

    if name == "glove":
        return registry.locate(vectors.GLOVE_TEXT)
    return registry.locate(knowledge.WORDNET) if name == "wordnet" else None


def _present(name: str) -> bool:
    from locative.datasets import photo_corpora, registry

    if album := photo_corpora.ALBUMS.get(name):
        return bool(photo_corpora.locate(name)) and all(map(registry.locate, album.files))
    files = registry.FILES.get(name, [])
    return bool(_unpinned(name) or (files and all(map(registry.locate, files))))


def _fetch(name: str) -> str:
    """Make sure of a dataset, and say where it is and whether it was verified."""
    from locative.datasets import knowledge, photo_corpora, registry

    if name == "wordnet" and not (_unpinned(name) or find_spec("nltk")):
        raise DataUnavailable('WordNet needs an extra. In a clone, run: pip install ".[concepts]"')
    if name == "wordnet" or _unpinned(name):
        return f"in {_unpinned(name) or knowledge.fetch_wordnet()}, which has no pinned hash"
    if name in photo_corpora.ALBUMS:
        return f"verified in {photo_corpora.fetch(name)}"
    paths = [registry.fetch(file) for file in registry.FILES[name]]
    return f"verified in {paths[0].parent}"
