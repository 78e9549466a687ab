"""`locative predict`, `fit`, `evaluate` and `explain`."""

# ruff: noqa: E501  (the options read best one to a line)

import json
import re
import warnings
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import locative
from locative.errors import InputError

Format = StrEnum("Format", ["csv", "tsv", "jsonl", "sentences"])
Kind = StrEnum("Kind", ["best", "paper"])

# fmt: off
Boxes = Annotated[Path, Argument(metavar="INPUT", help="A pairs table, or a VOC, COCO, YOLO, CVAT or LabelMe file or folder. - is standard input.")]
Labelled = Annotated[str, Argument(metavar="PAIRS", help="A pairs table with prepositions, or a corpus: vrd, spatialvoc2k or simulated.")]
Model = Annotated[Path | None, Option("--model", "-m", help="A model that `fit` saved. By default, the ready one.")]
Balanced = Annotated[bool, Option("--balanced", help="Give rare prepositions more often, at some cost in accuracy.")]
Threshold = Annotated[float | None, Option(min=0, max=1, help="In place of the model's own. Lower gives more prepositions a pair.")]
Skip = Annotated[bool, Option("--skip-invalid", help="Skip and count invalid rows, instead of stopping.")]
Confidence = Annotated[float, Option(help="Leave out detections less sure than this.", show_default=False)]
Gap = Annotated[float | None, Option(min=0, help="Keep pairs whose boxes are at most this share of the image's diagonal apart.")]
Coco = Annotated[Path | None, Option(help="For COCO detections: the COCO file with their images and categories.")]
Names = Annotated[Path | None, Option(help="For YOLO: classes.txt, data.yaml, or the word coco for its 80 classes.")]
Images = Annotated[Path | None, Option(help="The folder of images, for YOLO and for drawing.")]
Size = Annotated[str | None, Option(metavar="WxH", help="For YOLO without the images: their size, as in 640x480.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A .csv, .tsv, .jsonl or .txt file. By default, standard output.")]
Form = Annotated[Format | None, Option("--format", "-f", case_sensitive=False, help="By default, as the output is named, or else csv.")]
AllScores = Annotated[bool, Option("--all-scores", help="Add a column for every preposition's score.")]
Drawings = Annotated[Path | None, Option(metavar="FOLDER", help="Also draw the result on each image, and save it here.")]
Training = Annotated[str | None, Option(metavar="PAIRS", help="The model's training table or corpus (vrd, for the ready model).")]
# fmt: on


def predict(
    source: Boxes,
    model: Model = None,
    output: Output = None,
    form: Form = None,
    all_scores: AllScores = False,
    draw: Drawings = None,
    balanced: Balanced = False,
    threshold: Threshold = None,
    min_confidence: Confidence = 0.0,
    max_gap: Gap = None,
    coco: Coco = None,
    names: Names = None,
    images: Images = None,
    image_size: Size = None,
    skip_invalid: Skip = False,
) -> None:
    """Give prepositions for each pair of objects."""
    from locative.cli import output as out

    out.check_output(output, source, model, coco, names)
    chosen = form or (
        "sentences" if output and output.suffix == ".txt" else out.table_format(output)
    )
    fitted = _model(model)
    pairs = _boxes(source, max_gap, skip_invalid, min_confidence, coco, names, images, image_size)
    result = locative.predict(
        pairs, fitted, balanced=balanced, threshold=threshold, all_scores=all_scores
    )
    if draw:
        out.write_drawings(result, draw, source if source.is_dir() else source.parent, images)
    if chosen == "sentences":
        said = zip(result["image"].tolist(), locative.sentences(result), strict=True)
        out.write_lines((f"{image}: {sentence}" for image, sentence in said), output)
    else:
        out.write_table(result, output, chosen)


def fit(
    source: Labelled,
    output: Annotated[Path, Option("--output", "-o", help="Where to save the model.")],
    kind: Annotated[Kind, Option(help="A neural network, or the paper's clusters.")] = Kind.best,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")] = 0,
    skip_invalid: Skip = False,
) -> None:
    """Train a model on labelled pairs, and save it."""
    from locative.cli.output import check_output, write_lines

    check_output(output, source)
    model = locative.fit(_labelled(source, skip_invalid), kind.value, seed=seed)
    locative.save_relation_model(model, output)
    point = model.points_["accurate"]
    write_lines(
        [
            f"Saved {output}: the {kind} model, with {len(model.labels_)} prepositions.",
            f"Threshold {point['threshold']:g}, chosen on a fifth of the training images, "
            f"where accuracy was {point['accuracy']:.3f}.",
        ]
    )


def evaluate(
    source: Labelled,
    model: Model = None,
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    balanced: Balanced = False,
    threshold: Threshold = None,
    skip_invalid: Skip = False,
) -> None:
    """Score a model on labelled pairs, beside two baselines."""
    from locative.cli.output import write_lines
    from locative.report.summaries import evaluation_lines

    fitted, pairs = _model(model), _labelled(source, skip_invalid)
    scores = locative.evaluate(pairs, fitted, balanced=balanced, threshold=threshold)
    write_lines([json.dumps(scores, indent=2)] if as_json else evaluation_lines(scores, source))


def explain(
    source: Boxes,
    pair: Annotated[int, Option(min=1, help="Which pair, counted in `predict`'s output.")] = 1,
    model: Model = None,
    training: Training = None,
    neighbours: Annotated[int, Option(min=1, help="How many training pairs to show.")] = 5,
    min_confidence: Confidence = 0.0,
    max_gap: Gap = None,
    coco: Coco = None,
    names: Names = None,
    images: Images = None,
    image_size: Size = None,
    skip_invalid: Skip = False,
) -> None:
    """Show one pair's cluster, and the training pairs nearest to it."""
    from locative.cli.output import write_lines
    from locative.report.summaries import explanation_lines

    fitted = _model(model)
    pairs = _boxes(source, max_gap, skip_invalid, min_confidence, coco, names, images, image_size)
    if pair > len(pairs):
        raise InputError(f"There is no pair {pair}: {source} gives {len(pairs):,}.")
    table = _labelled(training, skip_invalid) if training else None
    found = locative.explain(pairs.iloc[[pair - 1]], fitted, table, neighbours)
    sentence = locative.sentences(found.prediction).iloc[0]
    write_lines(explanation_lines(found, sentence, decides=fitted.kind == "paper"))


def _model(path: Path | None) -> Any:
    return locative.load_relation_model(path) if path else locative.ready_model()


def _boxes(
    source: Path,
    max_gap: float | None,
    skip_invalid: bool,
    min_confidence: float,
    coco: Path | None,
    names: Path | None,
    images: Path | None,
    image_size: str | None,
) -> Any:
    """Read the pairs of a table or of annotations, and make the cuts."""
    from locative.datasets import objects

    size = re.fullmatch(r"(\d+) ?[xX×,] ?(\d+)", image_size or "")
    if image_size and not size:
        raise BadParameter("write it as 640x480.", param_hint="--image-size")
    if objects.holds_objects(source):
        found = objects.read_objects(
            source,
            min_confidence=min_confidence,
            coco=coco,
            names=names,
            images=images,
            image_size=(int(size[1]), int(size[2])) if size else None,
            skip_invalid=skip_invalid,
        )
        pairs = objects.make_pairs(found, max_gap=max_gap)
    elif min_confidence:
        raise InputError(f"{source} is a pairs table, and --min-confidence is for detections.")
    else:
        pairs = locative.read_pairs(source, skip_invalid=skip_invalid)
        pairs = pairs if max_gap is None else objects.near_pairs(pairs, max_gap)
    if pairs.empty:
        warnings.warn(f"{source} gives no pair: no image keeps two objects.", stacklevel=1)
    return pairs


def _labelled(source: str, skip_invalid: bool) -> Any:
    """Read a pairs file, or a corpus with the split that the book uses."""
    from locative.datasets.corpora import CORPORA

    if source.lower() in CORPORA and not Path(source).is_file():
        corpus = locative.load_corpus(source)
        return corpus.pairs.assign(split=["test" if test else "train" for test in corpus.test])
    return locative.read_pairs(source, skip_invalid=skip_invalid)
