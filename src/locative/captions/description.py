"""From photographs, or their boxes, to the few things that are worth saying about each."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from locative.captions import scenes
from locative.captions.detection import as_paths, detect
from locative.captions.english import SCENERY
from locative.captions.facts import UNEQUAL, Fact, arrange, candidates
from locative.captions.mention import mention_chances
from locative.captions.sentences import Narrator
from locative.datasets.vectors import glove
from locative.errors import InputError
from locative.fitted.predictor import Predictor
from locative.io.annotations.objects import (
    as_objects,
    is_objects,
    pair_ends,
    pairs_at,
    read_objects,
)
from locative.io.kinds import input_kind
from locative.io.tables.faults import SIZE
from locative.io.tables.pairs import SUBJECT_BOX, as_pairs, read_pairs
from locative.progress import track
from locative.relations.boxes import box_gap
from locative.relations.corpus import EDGES, PAIR_COLUMNS
from locative.workflow.prediction import predict, predictor_of

Source = pd.DataFrame | str | Path | Iterable[str | Path]

SAID = ["subject_phrase", "object_phrase", "relation", "score", "rank", "sentence"]
#: Images are described about this many pairs at a time. One that has more keeps its closest.
BLOCK = 30_000
MOST_SUBJECTS = 3


def describe(
    source: Source, model: Any = None, *, sentences: int = 5, max_gap: float | None = None
) -> pd.DataFrame:
    """Say what each image is of, and where things are: a row a fact, best first.

    `source` is a table of pairs or of objects, a file or folder of either, or photographs or
    folders of them. The result is a pairs table with each fact's `relation` and `score`, as
    `predict` gives them, and its `sentence`, whose `rank` counts from 1. Facts may share a
    sentence. `subject_phrase` and `object_phrase` are what the two are called. A sentence that
    only places a subject in the picture has no relation. `max_gap` is as in `make_pairs`.
    """
    blocks = descriptions(read_scenes(source), model, sentences, max_gap)
    return pd.concat(blocks, ignore_index=True)


def read_scenes(
    source: Source, min_confidence: float | None = None, read: Callable[[Path], Any] | None = None
) -> pd.DataFrame:
    """Anything that `describe` takes, as objects or pairs. `read` is for a file of either."""
    if isinstance(source, pd.DataFrame):
        return source
    kinds = {path: input_kind(path) for path in as_paths(source)}
    if not (boxed := [path for path in kinds if kinds[path] != "photographs"]):
        return detect(kinds, min_confidence=min_confidence)
    if len(kinds) > 1:
        raise InputError(f"{boxed[0]} is not a photograph. Give boxes as the only input.")
    usual = partial(read_objects, keep_empty=True) if "objects" in kinds.values() else read_pairs
    return (read or usual)(boxed[0])


def objects_in(source: Source) -> pd.DataFrame:
    """Every distinct object, however doubtful, with its `kind` and its `chance` of being real.

    An image with no object has one row, with no name.
    """
    table = read_scenes(source, min_confidence=0)
    if is_objects(table):
        objects = scenes.with_kinds((table := as_objects(table)).dropna(subset="name"))
    else:
        objects = scenes.objects_of(table := as_pairs(table, boxes=True))[0]
    objects = scenes.distinct(objects.assign(chance=scenes.confidences(objects)))
    images = table[["image", *SIZE]].drop_duplicates("image")
    return images.merge(objects.drop(columns=SIZE), "left", "image")


def descriptions(
    table: pd.DataFrame, model: Any, sentences: int, max_gap: float | None
) -> Iterator[pd.DataFrame]:
    """`describe` for a table, a block of whole images at a time."""
    if sentences < 1:
        raise InputError(f"sentences must be at least 1, not {sentences}.")
    if is_objects(table):
        table, order, power = as_objects(table), [*EDGES, "name"], 2
    else:
        table = as_pairs(table, boxes=True).drop(columns=["predicted", "scores"], errors="ignore")
        order, power = PAIR_COLUMNS[1:], 1
    order = list(dict.fromkeys([*order, *table.select_dtypes("number")]))
    sizes, predictor = table.groupby("image", sort=False).size() ** power, predictor_of(model)
    blocks = table.groupby(table["image"].map(sizes.cumsum() // BLOCK).to_numpy())
    for block in track([block for _, block in blocks] or [table], "Describing"):
        # Sorted, so that the order of the rows breaks no tie.
        objects, pairs, ends = _scenes(block.sort_values(order, ignore_index=True), max_gap)
        facts = _facts(objects, pairs, ends, predictor)
        images = block[["image", *SIZE]].drop_duplicates("image")
        said = list(_narrated(images, objects, facts, sentences))
        yield _table(pairs, pd.DataFrame(said or {"row": []}))


def _scenes(
    table: pd.DataFrame, max_gap: float | None
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """The objects without their duplicates, the pairs to weigh, and each pair's two objects.

    A duplicate's row is kept only where the table has none for the object that stands for it.
    """
    if "subject" not in table:
        objects = scenes.distinct(scenes.with_kinds(table.dropna(subset="name")))
        ends = np.array(
            np.divmod(_closest(objects, pair_ends(objects, max_gap), max_gap), len(objects))
        )
        return objects, pairs_at(table.loc[objects.index], ends), ends
    objects, given = scenes.objects_of(table)
    kept, position = np.unique(scenes.originals(objects), return_inverse=True)
    objects, ends = objects.iloc[kept], position[given]
    keys, order = (
        ends[0] * len(kept) + ends[1],
        np.argsort((kept[ends] != given).sum(axis=0), kind="stable"),
    )
    rows = order[np.unique(keys[order], return_index=True)[1]]
    rows = rows[ends[0, rows] != ends[1, rows]]
    rows = rows[np.isin(keys[rows], _closest(objects, [ends[:, rows]], max_gap))]
    return objects, table.iloc[rows], ends[:, rows]


def _closest(
    objects: pd.DataFrame, blocks: Iterable[np.ndarray], max_gap: float | None
) -> np.ndarray:
    """Each object's closest pairs, both ways round, as `subject * len(objects) + object`."""
    boxes, size = objects[list(EDGES)].to_numpy(float), objects[SIZE].to_numpy(float)
    most, keys = 1 + BLOCK // objects.groupby("image")["name"].transform("size").to_numpy(), []
    for ends in blocks:
        gaps = pd.Series(box_gap(*boxes[ends], size[ends[0]]))
        close = gaps.groupby(ends[0]).rank(method="first") <= most[ends[0]]
        first, second = ends[:, close & (max_gap is None or gaps <= max_gap)]
        keys += [first * len(objects) + second, second * len(objects) + first]
    return np.unique(np.concatenate(keys))


def _facts(
    objects: pd.DataFrame, pairs: pd.DataFrame, ends: np.ndarray, model: Predictor
) -> dict[str, list[Fact]]:
    """Each image's candidate facts, whose objects are counted from 0 within the image."""
    if pairs.empty:
        return {}
    stated = mention_chances(pairs, glove(objects["name"].unique(), download=False))
    facts = candidates(predict(pairs, model), stated, objects, ends, bool(model.scorer.meanings))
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
    """What is said of each fact, with its `row` of the pairs, or else its image and subject."""
    members, real = objects.groupby("image").indices, scenes.confidences(objects)
    names, kinds = (objects[column].to_numpy(object) for column in ("name", "kind"))
    boxes, shares = objects[list(EDGES)].to_numpy(float), scenes.relative_boxes(objects)
    missed = (
        pd.to_numeric(objects.reindex(columns=["missed"])["missed"], "coerce").fillna(0).to_numpy()
    )
    salience = scenes.subject_chances(objects) * np.where(objects["kind"].isin(SCENERY), 0.1, 1)
    for image in images.to_dict("records"):
        if (own := members.get(image["image"])) is None:
            yield image | {"row": -1, "rank": 1, "sentence": "No objects were found."}
            continue
        narrator = Narrator([*names[own]], [*kinds[own]], shares[own], real[own], missed[own])
        subjects = _subjects(kinds[own], scenes.areas(shares[own]), salience[own])
        chosen = arrange(facts.get(image["image"], []), narrator.kinds, subjects)
        for rank, group in enumerate(islice(chosen, sentences), start=1):
            sentence = narrator.say(group)
            for fact in group:
                thing, phrase = own[fact.subject], narrator.phrases[fact.subject]
                said = {
                    "row": fact.row,
                    "subject_phrase": phrase,
                    "rank": rank,
                    "sentence": sentence,
                }
                if fact.row < 0:
                    yield (
                        said
                        | image
                        | dict(
                            zip(
                                ["subject", *SUBJECT_BOX],
                                [names[thing], *boxes[thing]],
                                strict=True,
                            )
                        )
                    )
                else:
                    yield said | {
                        "object_phrase": narrator.phrases[fact.landmark],
                        "relation": fact.word,
                        "score": fact.score,
                    }


def _subjects(kinds: np.ndarray, sizes: np.ndarray, salience: np.ndarray) -> list[list[int]]:
    """The things that one picture is of, class by class. One that dwarfs its like stands alone."""
    order = np.argsort(-salience, kind="stable")
    likely = order[: max((salience >= scenes.SUBJECT).sum(), 1)]
    subjects = []
    for kind in islice(dict.fromkeys(kinds[likely]), MOST_SUBJECTS):
        like = np.flatnonzero(kinds == kind)
        large = like[sizes[like] * UNEQUAL >= sizes[like].max()]
        subjects.append((large if len(large) == 1 else like).tolist())
    return subjects


def _table(pairs: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """Put each fact beside its row of the pairs. A sentence about no pair has blanks there."""
    if replaced := [name for name in SAID if name in pairs]:
        warnings.warn(f"Replaced the input's own columns {', '.join(replaced)}.", stacklevel=4)
    whole = dict.fromkeys(pairs.select_dtypes("integer"), "Int64")  # which blanks leave whole
    rows = pairs.drop(columns=replaced).astype(whole).reset_index(drop=True)
    rows = rows.reindex(said["row"]).reset_index(drop=True)
    for name in said.columns.intersection(rows.columns).drop("row", errors="ignore"):
        rows[name] = said[name].where(said["row"] < 0, rows[name])
    return rows.join(said.reindex(columns=SAID))
