"""The two corpora of photographs with text."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from locative.concepts.kernels import combine, intersection
from locative.concepts.ontology import Ontology
from locative.datasets import registry
from locative.datasets.concept_files import read_ontology
from locative.datasets.images import describe_images

# fmt: off
COCO18 = {
    1: "person", 2: "bicycle", 3: "car", 4: "motorcycle", 5: "airplane", 6: "bus", 7: "train",
    8: "truck", 9: "boat", 10: "traffic light", 11: "fire hydrant", 13: "stop sign",
    14: "parking meter", 15: "bench", 16: "bird", 17: "cat", 18: "dog", 19: "horse",
}
# fmt: on
COCO18_PARENTS = {"animal": range(16, 20), "vehicle": range(2, 10)}  # COCO's own groups
ONTOLOGIES = Path(__file__).with_name("ontologies")


@dataclass(frozen=True, eq=False)
class PhotoCorpus:
    """A row an image in `table` (its text and split), `labels` (people's) and `features`.

    `labels` has a column for each concept of `ontology`, and `scored` names those that count.
    """

    name: str
    table: pd.DataFrame
    labels: pd.DataFrame
    scored: list[str]
    ontology: Ontology
    features: np.ndarray

    def rows(self, split: str) -> np.ndarray:
        """Which images are in the `train`, `tune` or `test` split."""
        return (self.table["split"] == split).to_numpy()

    def truth(self, split: str, concepts: Sequence[str] = ()) -> pd.DataFrame:
        """People's labels for one split."""
        return self.labels.loc[self.rows(split), list(concepts) or self.scored]

    @cached_property
    def gram(self) -> dict[str, np.ndarray]:
        """CCHIK between each split and the training images, which every run shares."""
        train = self.features[self.rows("train")]
        held_out = {s: intersection(self.features[self.rows(s)], train) for s in ("tune", "test")}
        return {"train": intersection(train), **held_out}


def read_coco18(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of images with their captions, and the table of human labels."""
    # Some captions span lines or hold bare quotation marks, so this is not CSV.
    text = (folder / "data" / "train.csv").read_text(encoding="utf-8")
    fields = re.split(r"^(\d+)\.jpg,([\d ]*),", text, flags=re.MULTILINE)[1:]
    records = zip(map(int, fields[::3]), fields[1::3], fields[2::3], strict=True)
    numbers, ids, captions = zip(*sorted(r for r in records if r[0] < 8000), strict=True)
    table = pd.DataFrame({"image": [folder / "data" / "data" / f"{n}.jpg" for n in numbers]})
    table["text"] = [" ".join(caption.split()).strip('"') for caption in captions]
    table["split"] = ["train" if n < 5000 else "tune" if n < 6000 else "test" for n in numbers]
    present = [set(map(int, row.split())) for row in ids]
    groups = {name: [id_] for id_, name in COCO18.items()} | COCO18_PARENTS
    labels = {name: [not row.isdisjoint(g) for row in present] for name, g in groups.items()}
    return table, pd.DataFrame(labels)


def read_nuswide(folder: Path, files: list[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of images with their tags and URL stand-in, and the table of human labels."""
    zips = {file.stem: zipfile.ZipFile(io.BytesIO(file.read_bytes())) for file in files}
    concepts = zips["ConceptsList"].read("Concepts81.txt").decode().split()
    # The folders that hold the photographs give the answer away, so only file names are used.
    paths = {path.name: path for path in sorted(folder.glob("ImageData/*/data/*/*.jpg"))}
    tests = {path.name for path in folder.glob("ImageData/test/data/*/*.jpg")}
    tags: dict[str, str] = {}
    for file in sorted(folder.glob("ImageData/*/*_text_tags.txt")):
        lines = file.read_text(encoding="utf-8", errors="replace").split("\n")
        tags |= {name: rest.strip() for name, _, rest in (line.partition(" ") for line in lines)}

    urls, truth = {}, {}
    for part in ("train", "test"):
        # These files swap some columns of labels, so only their image names are used.
        listed = pd.read_csv(zips[f"labels_{part}"].open(f"labels_{part}.csv"), usecols=["image"])
        member = f"TrainTestLabels/Labels_{{}}_{part.title()}.txt".format
        columns = [zips["Groundtruth"].read(member(c)).translate(None, b" \r\n") for c in concepts]
        for row, entry in enumerate(listed["image"]):
            word, _, name = entry.partition("\\")
            if name in paths and name not in urls:
                urls[name], truth[name] = word, [column[row] == ord("1") for column in columns]

    names = sorted(paths)
    split = np.array(["test" if name in tests else "train" for name in names])
    rest = np.random.default_rng(0).permutation(np.flatnonzero(split == "train"))
    split[rest[: len(rest) // 5]] = "tune"
    rows = [(paths[name], ", ".join(tags.get(name, "").split()), urls[name]) for name in names]
    table = pd.DataFrame(rows, columns=["image", "tags", "url"]).assign(split=split)
    return table, pd.DataFrame([truth[name] for name in names], columns=concepts)


def read_corpus(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of images and the table of human labels, of `coco18` or `nuswide1800`."""
    folder = registry.photographs(name)
    if name == "coco18":
        return read_coco18(folder)
    return read_nuswide(folder, [registry.local(file) for file in registry.FILES[name][1:]])


def corpus_ontology(name: str) -> Ontology:
    """A corpus's ontology. It is shipped, because the leads that it was built from change."""
    return read_ontology(ONTOLOGIES / f"{name}.json")


@cache
def load_photographs(name: str, descriptor: str | None = "classic") -> PhotoCorpus:
    """`coco18` or `nuswide1800`, with its ontology and, unless `descriptor` is None, features.

    This never downloads photographs: `locative data fetch` does.
    """
    table, labels = read_corpus(name)
    tested = labels.columns[labels[table["split"] == "test"].any()]
    scored = [concept for concept in tested if name != "coco18" or concept not in COCO18_PARENTS]
    features = np.empty((len(table), 0), dtype=np.float32)
    if descriptor:
        features = combine(describe_images(list(table["image"]), descriptor)[0])
    return PhotoCorpus(name, table, labels, scored, corpus_ontology(name), features)
