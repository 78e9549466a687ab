"""`locative concepts`: annotate photographs, having learnt only from the text around others."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Annotate photographs with concepts, learnt from text.",
)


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
    from locative.concept_workflow import make_ontology
    from locative.io.output import write_lines

    built = make_ontology(concepts, output, leads, wikipedia)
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
    from locative import concept_workflow
    from locative.concepts.annotator import Settings

    settings = Settings(m=m, n=n, kernel=kernel.value, seed=seed)
    for note in concept_workflow.fit(
        table, concepts, output, descriptor.value, settings, leads, wikipedia
    ):
        _note(note)


@app.command()
def annotate(
    images: Annotated[list[Path], Argument(help="Images, folders of them, or tables of them.")],
    model: Annotated[Path, Option(help="A model that `concepts fit` wrote.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help=".csv, .tsv, .jsonl, or .res for ImageCLEF.")
    ] = None,
) -> None:
    """Write each image's concepts and scores. An unreadable image is named and passed over."""
    from locative import concept_workflow

    concept_workflow.annotate(images, model, output)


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

    from locative import concept_workflow
    from locative.io.output import write_lines

    results, sizes = concept_workflow.evaluate(table, model, run)
    if as_json:
        return write_lines([json.dumps(results.pop("model") | sizes | {"others": results})])
    report = pd.DataFrame(results).T.to_string(float_format="%.3f")
    write_lines(
        [f"{sizes['images']:,} images, {sizes['concepts']} concepts that occur in them", report]
    )


def _note(message: str) -> None:
    print(message, file=sys.stderr)
