"""The calls that `locative concepts` makes: read, run an estimator, write."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd

from locative.concepts.annotator import ConceptAnnotator, Settings
from locative.concepts.baselines import constant, from_text, score
from locative.concepts.kernels import combine
from locative.concepts.ontology import Ontology
from locative.concepts.senses import build_ontology
from locative.datasets import concept_files as files
from locative.datasets import knowledge
from locative.datasets.concept_files import (
    MAX_IMAGES,
    human_labels,
    load_annotator,
    read_concepts,
    read_image_table,
    read_ontology,
    with_file_names,
    write_ontology,
)
from locative.datasets.imageclef import read_run, run_lines
from locative.datasets.images import describe_images, require
from locative.errors import DataUnavailable, InputError
from locative.io.files import cache_dir
from locative.io.output import check_output, table_format, write_lines, write_table
from locative.io.pictures import SUFFIXES

FEWEST_LABELS = 30
TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet"}


def make_ontology(concepts: Path, output: Path, leads: Path | None, wikipedia: bool) -> Ontology:
    """Build and write the ontology of a list of concepts."""
    check_output(output, concepts, leads)
    built = _ontology(concepts, leads, wikipedia)
    write_ontology(built, output)
    return built


def fit(
    table: Path,
    concepts: Path,
    output: Path,
    descriptor: str,
    settings: Settings,
    leads: Path | None,
    wikipedia: bool,
) -> list[str]:
    """Train and save a model, and return what there is to say about it."""
    check_output(output, table, concepts, leads)
    notes = []
    require(descriptor)
    rows = files.read_image_table(table)
    if not {"text", "tags"} & set(rows):
        notes.append(f"{table} has no text or tags column, so only URLs and file names are read.")
    annotator = ConceptAnnotator(
        _ontology(concepts, leads, wikipedia), settings, cache_dir() / "sweeps"
    )
    rows, X = files.merge_copies(*_described(rows, descriptor)[:2])
    labels = files.human_labels(rows["concepts"], annotator.ontology) if "concepts" in rows else []
    annotator.fit(X, rows)
    if untrained := annotator.untrained:
        warn(f"No SVM for {', '.join(untrained)}: no text mentions it, or all do.", stacklevel=1)
    if len(labels) >= FEWEST_LABELS:
        annotator.tune_held_out(X, rows, labels)
        notes.append(f"Thresholds are tuned on {len(labels):,} labelled images.")
    else:
        notes.append(f"Thresholds are the defaults: tuning needs {FEWEST_LABELS} labelled images.")
    files.save_annotator(annotator, descriptor, output)
    learnt = len(annotator.ontology.names) - len(untrained)
    notes.append(
        f"Learnt {learnt} concepts from {len(rows):,} distinct images, and wrote {output}."
    )
    return notes


def annotate(images: Sequence[Path], model: Path, output: Path | None) -> None:
    """Write each image's concepts and scores."""
    as_run = output is not None and output.suffix.lower() == ".res"
    table_format(None if as_run else output)
    rows = pd.concat([_listed(path) for path in images], ignore_index=True)
    check_output(output, model, *images, *rows["path"])
    if len(rows) > MAX_IMAGES:
        raise InputError(f"That is {len(rows):,} images. The limit is {MAX_IMAGES:,} a run.")
    annotator, descriptor = load_annotator(model)
    read, X, problems = _described(rows, descriptor)
    chosen, scores = annotator.annotate(annotator.respond(X, list(read["url"])))
    if as_run:
        ids = _ids(read)
        return write_lines(run_lines(chosen.set_axis(ids), scores.set_axis(ids)), output)
    ranked = scores.where(chosen).set_axis(read.index).iterrows()
    best = {i: tuple(row.dropna().sort_values(ascending=False).index) for i, row in ranked}
    result = rows[["image"]].assign(predicted=[best.get(i, ()) for i in rows.index])
    result = result.join(scores.round(4).add_prefix("score_").set_axis(read.index))
    write_table(result.assign(problem=[problems.get(i, "") for i in rows.index]), output)


def evaluate(table: Path, model: Path, run: Path | None) -> tuple[dict[str, Any], dict[str, int]]:
    """The scores of a model and its baselines, and how many images and concepts they cover."""
    annotator, descriptor = load_annotator(model)
    every = read_image_table(table, required=("concepts",))
    truth = human_labels(every["concepts"], annotator.ontology)
    if truth.empty:
        raise InputError(f"{table} has no labels in its concepts column.")
    if blank := len(every) - len(truth):
        warn(f"Rows with no labels are left out: {blank}. Write none to keep one.", stacklevel=1)
    rows, X, _ = _described(every.loc[truth.index], descriptor)
    truth = truth.loc[rows.index]
    truth = truth.loc[:, truth.any()]
    if truth.empty:
        raise InputError(f"No image in {table} is labelled with one of the model's concepts.")
    answers = {
        "model": annotator.annotate(annotator.respond(X, list(rows["url"]))),
        "constant": constant(truth, len(truth)),
        "text only": from_text(rows, annotator.ontology),
    }
    if run:
        chosen, scores = read_run(run, annotator.ontology.names)
        ids, lines = _ids(rows), chosen.index.value_counts()
        if odd := [id_ for id_ in ids if lines.get(id_) != 1]:
            raise InputError(f"{run} needs exactly one line for the image {odd[0]}.")
        answers["run"] = chosen.loc[ids], scores.loc[ids]
    results = {name: score(truth, *answer) for name, answer in answers.items()}
    return results, {"images": len(truth), "concepts": truth.shape[1]}


def _ontology(path: Path, leads: Path | None, wikipedia: bool) -> Ontology:
    if path.suffix.lower() == ".json":
        return read_ontology(path)
    names, senses = read_concepts(path)
    if not find_spec("nltk"):
        raise DataUnavailable(
            'WordNet needs an extra. In the project\'s folder, run: pip install ".[concepts]"'
        )
    wordnet, found = knowledge.wordnet(), knowledge.read_leads(leads, names) if leads else {}
    if wikipedia and not leads:
        try:
            found = knowledge.wikipedia_leads(names)
        except DataUnavailable as error:
            warn(f"{error} This ontology uses WordNet alone.", stacklevel=1)
    built = build_ontology(names, wordnet, found, senses)
    if unknown := [concept.name for concept in built.concepts if not concept.sense]:
        warn(f"Not in WordNet, so matched by name alone: {', '.join(unknown)}.", stacklevel=1)
    return built


def _listed(path: Path) -> pd.DataFrame:
    if path.suffix.lower() in TABLES:
        return read_image_table(path)
    paths = [path]
    if path.is_dir():
        paths = sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in SUFFIXES)
    if not paths:
        raise InputError(f"{path} holds no images ({', '.join(sorted(SUFFIXES))}).")
    return with_file_names(pd.DataFrame({"image": map(str, paths), "path": paths}))


def _ids(rows: pd.DataFrame) -> list[str]:
    """An image's id in a run file is its file's name, without the suffix."""
    ids = rows["path"].map(lambda path: path.stem)
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"Two images would have the id {repeated.iloc[0]} in a run. Rename one.")
    return list(ids)


def _described(
    rows: pd.DataFrame, descriptor: str
) -> tuple[pd.DataFrame, np.ndarray, dict[int, str]]:
    """The rows whose images can be read, their features, and the others' problems by position."""
    histograms, problems = describe_images(list(rows["path"]), descriptor)
    if not histograms:
        raise InputError(
            f"No image can be read. The first is {rows['path'].iloc[0]}: {problems[0]}."
        )
    for position, problem in problems.items():
        warn(f"Passed over {rows['image'].iloc[position]}: {problem}.", stacklevel=1)
    return rows.drop(rows.index[list(problems)]), combine(histograms), problems
