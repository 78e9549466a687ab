"""`locative concepts`: annotate photographs, having learnt only from the text around others."""

import json
import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from warnings import warn

import typer
from typer import Argument, Option

from locative.errors import DataUnavailable, InputError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from locative.concepts.ontology import Ontology

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Annotate photographs with concepts, learnt from text.",
)
FEWEST_LABELS = 30
TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet"}


class Descriptor(StrEnum):
    classic = "classic"
    encoder = "encoder"


class Kernel(StrEnum):
    cchik = "cchik"
    cdk = "cdk"


Leads = Annotated[Path | None, Option(help="A JSON file of Wikipedia leads, by title.")]
Wikipedia = Annotated[bool, Option(help="Use Wikipedia's leads as well as WordNet.")]


@app.command()
def ontology(
    concepts: Annotated[Path, Argument(help="A file with a concept a line.")],
    output: Annotated[Path, Option("--output", "-o", help="The JSON file to write.")],
    leads: Leads = None,
    wikipedia: Wikipedia = True,
) -> None:
    """Build an ontology that you can check and edit before training."""
    from locative.datasets.concept_files import write_ontology
    from locative.io.output import check_output, write_lines

    check_output(output, concepts, leads)
    built = _ontology(concepts, leads, wikipedia)
    write_ontology(built, output)
    write_lines(f"{c.name} = {c.sense}  # {c.gloss}" if c.sense else c.name for c in built.concepts)
    _note(f"Wrote {len(built.concepts)} concepts and {len(built.edges)} edges to {output}.")


@app.command()
def fit(
    table: Annotated[Path, Argument(help="A table with image, and text, tags or url.")],
    concepts: Annotated[Path, Option(help="A file with a concept a line, or an ontology.")],
    output: Annotated[Path, Option("--output", "-o", help="The model to write.")],
    descriptor: Annotated[
        Descriptor, Option(help="The encoder is far more accurate, and is an extra.")
    ] = Descriptor.classic,
    kernel: Annotated[Kernel, Option(help="cdk also reads URLs when annotating.")] = Kernel.cchik,
    m: Annotated[int, Option("-m", help="The most images on a concept's list.")] = 1000,
    n: Annotated[int, Option("-n", help="SVMs for each concept.")] = 10,
    seed: Annotated[int, Option(help="Seeds the draws of images.")] = 0,
    leads: Leads = None,
    wikipedia: Wikipedia = True,
) -> None:
    """Train on the text around images. A column of human labels only tunes thresholds."""
    from locative.concepts.annotator import ConceptAnnotator, Settings
    from locative.datasets import concept_files as files
    from locative.datasets.images import require
    from locative.io.output import check_output

    check_output(output, table, concepts, leads)
    settings = Settings(m=m, n=n, kernel=kernel.value, seed=seed)
    require(descriptor)
    rows = files.read_image_table(table)
    if not {"text", "tags"} & set(rows):
        _note(f"{table} has no text or tags column, so only URLs and file names are read.")
    annotator = ConceptAnnotator(_ontology(concepts, leads, wikipedia), settings)
    rows, X = files.merge_copies(*_described(rows, descriptor.value)[:2])
    labels = files.human_labels(rows["concepts"], annotator.ontology) if "concepts" in rows else []
    annotator.fit(X, rows)
    if untrained := annotator.untrained:
        warn(f"No SVM for {', '.join(untrained)}: no text mentions it, or all do.", stacklevel=1)
    if len(labels) >= FEWEST_LABELS:
        annotator.tune_held_out(X, rows, labels)
        _note(f"Thresholds are tuned on {len(labels):,} labelled images.")
    else:
        _note(f"Thresholds are the defaults: tuning needs {FEWEST_LABELS} labelled images.")
    files.save_annotator(annotator, descriptor.value, output)
    learnt = len(annotator.ontology.names) - len(untrained)
    _note(f"Learnt {learnt} concepts from {len(rows):,} distinct images, and wrote {output}.")


@app.command()
def annotate(
    images: Annotated[list[Path], Argument(help="Images, folders of them, or tables of them.")],
    model: Annotated[Path, Option(help="A model that `concepts fit` wrote.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help=".csv, .tsv, .jsonl, or .res for ImageCLEF.")
    ] = None,
) -> None:
    """Write each image's concepts and scores. An unreadable image is named and passed over."""
    import pandas as pd

    from locative.datasets.concept_files import MAX_IMAGES, load_annotator
    from locative.datasets.imageclef import run_lines
    from locative.io.output import check_output, table_format, write_lines, write_table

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


@app.command()
def evaluate(
    table: Annotated[Path, Argument(help="A table with image and concepts (human labels).")],
    model: Annotated[Path, Option(help="A model that `concepts fit` wrote.")],
    run: Annotated[
        Path | None, Option(help="Also score this ImageCLEF run, on the model's concepts.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
) -> None:
    """Score a model against human labels, beside a constant answer and the text alone."""
    import pandas as pd

    from locative.concepts.baselines import constant, from_text, score
    from locative.datasets.concept_files import human_labels, load_annotator, read_image_table
    from locative.datasets.imageclef import read_run
    from locative.io.output import write_lines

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
    if as_json:
        sizes = {"images": len(truth), "concepts": truth.shape[1]}
        return write_lines([json.dumps(results.pop("model") | sizes | {"others": results})])
    report = pd.DataFrame(results).T.to_string(float_format="%.3f")
    write_lines([f"{len(truth):,} images, {truth.shape[1]} concepts that occur in them", report])


def _note(message: str) -> None:
    print(message, file=sys.stderr)


def _ontology(path: Path, leads: Path | None, wikipedia: bool) -> "Ontology":
    from locative.concepts.senses import build_ontology
    from locative.datasets import knowledge
    from locative.datasets.concept_files import read_concepts, read_ontology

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
        _note(f"Not in WordNet, so matched by name alone: {', '.join(unknown)}.")
    return built


def _listed(path: Path) -> "pd.DataFrame":
    import pandas as pd

    from locative.datasets.concept_files import read_image_table, with_file_names
    from locative.io.pictures import SUFFIXES

    if path.suffix.lower() in TABLES:
        return read_image_table(path)
    paths = [path]
    if path.is_dir():
        paths = sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in SUFFIXES)
    if not paths:
        raise InputError(f"{path} holds no images ({', '.join(sorted(SUFFIXES))}).")
    return with_file_names(pd.DataFrame({"image": map(str, paths), "path": paths}))


def _ids(rows: "pd.DataFrame") -> list[str]:
    """An image's id in a run file is its file's name, without the suffix."""
    ids = rows["path"].map(lambda path: path.stem)
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(f"Two images would have the id {repeated.iloc[0]} in a run. Rename one.")
    return list(ids)


def _described(
    rows: "pd.DataFrame", descriptor: str
) -> tuple["pd.DataFrame", "np.ndarray", dict[int, str]]:
    """The rows whose images can be read, their features, and the others' problems by position."""
    from locative.concepts.kernels import combine
    from locative.datasets.images import describe_images

    histograms, problems = describe_images(list(rows["path"]), descriptor)
    if not histograms:
        raise InputError(
            f"No image can be read. The first is {rows['path'].iloc[0]}: {problems[0]}."
        )
    for position, problem in problems.items():
        warn(f"Passed over {rows['image'].iloc[position]}: {problem}.", stacklevel=1)
    return rows.drop(rows.index[list(problems)]), combine(histograms), problems
