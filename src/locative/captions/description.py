"""From photographs, or their boxes, to the few things that are worth saying about each."""

import warnings
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from locative.captions.detection import detect
from locative.captions.facts import Fact, arrange, candidates
from locative.captions.mention import MentionModel
from locative.captions.scenes import objects_of, originals, with_kinds
from locative.captions.sentences import Narrator
from locative.datasets.vectors import glove
from locative.errors import InputError
from locative.fitted.predictor import Predictor
from locative.io.annotations.discovery import holds_objects
from locative.io.annotations.objects import as_objects, is_objects, make_pairs, read_objects
from locative.io.photographs.opening import is_photograph
from locative.io.tables.faults import SIZE
from locative.io.tables.pairs import SUBJECT_BOX, as_pairs, read_pairs
from locative.networks.geometry import OFFSETS, Boxes
from locative.progress import track
from locative.relations.corpus import EDGES, ROLES
from locative.workflow.prediction import predict, predictor_of

MENTION_MODEL = Path(__file__).parents[1] / "datasets" / "mention.npz"
SAID = ["subject_phrase", "object_phrase", "relation", "score", "rank", "sentence"]
#: Images are described about this many pairs at a time.
BLOCK = 30_000


def describe(
    source: pd.DataFrame | str | Path,
    model: Any = None,
    *,
    sentences: int = 5,
    max_gap: float | None = None,
) -> pd.DataFrame:
    """Give the few things worth saying about each image: a row a fact, best first.

    `source` is a table of pairs or of objects, a file or folder of either, or a photograph or a
    folder of them. The result is a pairs table with each fact's `relation` and `score`, as
    `predict` gives them, and its `sentence`, whose `rank` counts from 1. Facts may share a
    sentence. `subject_phrase` and `object_phrase` are what the two are called. An image with no
    fact has one row, with a sentence and no relation. `max_gap` is as in `make_pairs`.
    """
    if not isinstance(source, pd.DataFrame):
        read = detect if holds_photographs(Path(source)) else read_pairs
        boxed = holds_objects(Path(source))
        source = read_objects(source, keep_empty=True) if boxed else read(source)
    return pd.concat(descriptions(source, model, sentences, max_gap), ignore_index=True)


def holds_photographs(path: Path) -> bool:
    """Whether a path is a photograph, or a folder with no annotations in it."""
    return not holds_objects(path) if path.is_dir() else is_photograph(path)


def descriptions(
    table: pd.DataFrame,
    model: Any,
    sentences: int,
    max_gap: float | None,
) -> Iterator[pd.DataFrame]:
    """`describe` for a table, a block of whole images at a time."""
    if sentences < 1:
        raise InputError(f"sentences must be at least 1, not {sentences}.")
    if is_objects(table):
        table = as_objects(table)
        sizes = table.groupby("image", sort=False)["image"].size() ** 2
    else:
        table = as_pairs(table, boxes=True).drop(columns=["predicted", "scores"], errors="ignore")
        table = table.reset_index(drop=True)
        sizes = table.groupby("image", sort=False)["image"].size()
    predictor = predictor_of(model)
    blocks = table.groupby(table["image"].map(sizes.cumsum() // BLOCK).to_numpy())
    for block in track([block for _, block in blocks] or [table], "Describing"):
        objects, pairs, ends = _scenes(block)
        facts = _facts(objects, pairs, ends, predictor, max_gap)
        images = block[["image", *SIZE]].drop_duplicates("image")
        said = list(_narrated(images, objects, facts, sentences))
        yield _table(pairs, pd.DataFrame(said or {"row": []}))


@cache
def mention_model() -> MentionModel:
    """The model of what people mention, which `studies/mention_model.py` trains."""
    with np.load(MENTION_MODEL) as file:
        return MentionModel([(file[f"weights_{n}"], file[f"bias_{n}"]) for n in range(3)])


def _scenes(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """The objects without their duplicates, their pairs, and each pair's two objects.

    A duplicate's row is kept only where the table has none for the object that stands for it.
    """
    if "subject" in table:
        pairs, (objects, given) = table, objects_of(table)
    else:
        objects = table.dropna(subset="name")
        pairs = make_pairs(objects.assign(_position=np.arange(len(objects))))
        given = np.array([pairs.pop(f"{role}__position") for role in ROLES], dtype=int)
        objects = with_kinds(objects)
    kept, position = np.unique(originals(objects), return_inverse=True)
    ends = position[given]
    order = np.argsort((kept[ends] != given).sum(axis=0), kind="stable")
    rows = np.sort(order[np.unique((ends[0] * len(kept) + ends[1])[order], return_index=True)[1]])
    rows = rows[ends[0, rows] != ends[1, rows]]
    return objects.iloc[kept], pairs.iloc[rows], ends[:, rows]


def _facts(
    objects: pd.DataFrame,
    pairs: pd.DataFrame,
    ends: np.ndarray,
    model: Predictor,
    max_gap: float | None,
) -> dict[str, list[Fact]]:
    """Each image's candidate facts, whose objects are counted from 0 within the image."""
    if pairs.empty:
        return {}
    predictions = predict(pairs, model)
    stated = mention_model().chances(pairs, glove(objects["name"].unique(), download=False))
    facts = candidates(predictions, stated, objects, ends, bool(model.scorer.meanings))
    if max_gap is not None:
        gaps = Boxes.of(pairs).offsets()[OFFSETS.index("gap")]
        facts = facts[gaps[facts["row"]] <= max_gap]
    within = objects.groupby("image").cumcount().to_numpy()
    images = objects["image"].to_numpy()[facts["subject"]]
    facts = facts.assign(subject=within[facts["subject"]], landmark=within[facts["landmark"]])
    found: dict[str, list[Fact]] = {}
    for image, fact in zip(images, facts.itertuples(index=False), strict=True):
        found.setdefault(image, []).append(Fact(*fact))
    return found


def _narrated(
    images: pd.DataFrame, objects: pd.DataFrame, facts: dict[str, list[Fact]], sentences: int
) -> Iterator[dict[str, Any]]:
    """What is said of each fact, with its `row` of the pairs, or of an image that has none."""
    members = objects.groupby("image").indices
    names, kinds = (objects[column].to_numpy(object) for column in ("name", "kind"))
    boxes = objects[list(EDGES)].to_numpy(float)
    for image in images.to_dict("records"):
        own = members.get(image["image"], [])
        narrator = Narrator(names[own].tolist(), kinds[own].tolist(), boxes[own])
        if image["image"] not in facts:
            if len(own) == 1:
                image |= {"subject": names[own[0]], "subject_phrase": narrator.phrases[0]}
                image |= dict(zip(SUBJECT_BOX, boxes[own[0]], strict=True))
            yield image | {"row": -1, "rank": 1, "sentence": narrator.inventory()}
            continue
        chosen = islice(arrange(facts[image["image"]], narrator.kinds), sentences)
        for rank, group in enumerate(chosen, start=1):
            sentence = narrator.say(group)
            for fact in group:
                phrases = narrator.phrases[fact.subject], narrator.phrases[fact.landmark]
                said = *phrases, fact.word, fact.score, rank, sentence
                yield {"row": fact.row, **dict(zip(SAID, said, strict=True))}


def _table(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """Put each fact beside its row of the pairs. An image with no fact has blanks there."""
    if replaced := [name for name in SAID if name in pairs]:
        warnings.warn(f"Replaced the input's own columns {', '.join(replaced)}.", stacklevel=4)
    whole = dict.fromkeys(pairs.select_dtypes("integer"), "Int64")  # which blanks leave whole
    rows = pairs.drop(columns=replaced).astype(whole).reset_index(drop=True)
    rows = rows.reindex(said["row"]).reset_index(drop=True)
    for name in said.columns.intersection(rows.columns).drop("row", errors="ignore"):
        rows[name] = said[name].where(said["row"] < 0, rows[name])
    return rows.join(said.reindex(columns=SAID))
