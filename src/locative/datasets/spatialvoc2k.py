"""SpatialVOC2K (Belz et al., 2018), the first paper's own corpus.

This reader has not met the real file. It follows a partly known schema, and where the file
differs it stops and reports the keys that it found.
"""

import json
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from locative.datasets.registry import FILES, fetch
from locative.errors import InputError
from locative.relations.corpus import DEPTH_COLUMNS, EDGES, PAIR_COLUMNS

# fmt: off
ENGLISH = {
    "l'avion": "aeroplane", "le vélo": "bicycle", "l'oiseau": "bird", "le bateau": "boat",
    "la bouteille": "bottle", "le bus": "bus", "la voiture": "car", "le chat": "cat",
    "la chaise": "chair", "la vache": "cow", "la table": "diningtable", "le chien": "dog",
    "le cheval": "horse", "la moto": "motorbike", "la personne": "person",
    "la plante": "pottedplant", "le mouton": "sheep", "le canapé": "sofa", "le train": "train",
    "l'écran": "tvmonitor",
    "au-dessus de": "above", "contre": "against", "le long de": "along", "autour de": "around",
    "au niveau de": "at the level of", "derrière": "behind", "par-delà": "beyond",
    "loin de": "far from", "dans": "in", "devant": "in front of", "près de": "near",
    "à côté de": "next to", "aucun": "none", "sur": "on", "en face de": "opposite",
    "à l'extérieur de": "outside of", "sous": "under",
}
# fmt: on
MISSPELT = {"a_cot_de": "a_cote_de", "loin": "loin_de"}
SEEN_ONCE = {"a_cote", "au_dessous_de", "en_travers_de", "pres"}  # The paper drops these.


def read_spatialvoc2k(path: str | Path | None = None, depth_key: str | None = None) -> pd.DataFrame:
    """The corpus as a pairs table, with classes and prepositions in English.

    `subject_french`, `object_french` and `prepositions_french` keep the originals. With no
    `path`, the pinned file is used, checked by its git blob id. `depth_key` names the key of an
    object's depth (0 to 100); by default `depth` is used if objects have it, and else no depth
    is read. A pair that loses its only preposition to the paper's cut keeps an empty set.
    """
    path = Path(path or fetch(FILES["spatialvoc2k"][0]))
    try:
        images = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from None
    if not depth_key and any("depth" in thing for thing in _every_object(images)):
        depth_key = "depth"
    rows: list[list[Any]] = []
    for image, entry in _typed(images, dict, path.name).items():
        where = f"{path.name}, image {image}"
        width, height, objects, relations = _values(
            entry, ["width", "height", "objects", "relations"], where
        )
        things = list(_typed(objects, dict, f"{where}, objects").values())
        names = [_values(thing, ["name"], f"{where}, an object")[0] for thing in things]
        for relation in _typed(relations, list, f"{where}, relations"):
            *pair, listed = _values(relation, ["object_0", "object_1", "all"], f"{where}, a pair")
            row, depths = [image, width, height], []
            for name in pair:
                if names.count(name) != 1:
                    raise InputError(
                        f"{where}: a pair names {name!r}, which should be one object's name. "
                        f"Found: {dict(Counter(names))}."
                    )
                keys = [*EDGES, depth_key] if depth_key else [*EDGES]
                values = _values(things[names.index(name)], keys, f"{where}, object {name}")
                row += [_english(re.sub(r"_\d+$", "", name), where), *values[:4]]
                depths += values[4:]
            kept = (p for p in _typed(listed, list, f"{where}, all") if _plain(p) not in SEEN_ONCE)
            rows.append([*row, *depths, tuple(sorted({_english(p, where) for p in kept}))])
    columns = [*PAIR_COLUMNS, *(DEPTH_COLUMNS if depth_key else []), "prepositions"]
    numeric = set(columns) - {"image", "subject", "object", "prepositions"}
    try:
        pairs = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numeric, float))
    except (TypeError, ValueError) as error:
        raise InputError(f"{path.name}: a size, edge or depth is not a number: {error}.") from None
    for name in DEPTH_COLUMNS if depth_key else ():
        if not (valid := pairs[name].between(0, 100)).all():
            image = pairs["image"][valid.idxmin()]
            raise InputError(f"{path.name}, image {image}: {depth_key!r} is not from 0 to 100.")
    french = {english: name for name, english in ENGLISH.items()}
    return pairs.assign(
        subject_french=pairs["subject"].map(french),
        object_french=pairs["object"].map(french),
        prepositions_french=[tuple(french[p] for p in row) for row in pairs["prepositions"]],
    )


def _every_object(images: Any) -> list[dict[str, Any]]:
    """The objects of all images; none if the layout is another, which the reader then reports."""
    try:
        return [dict(thing) for entry in images.values() for thing in entry["objects"].values()]
    except (AttributeError, KeyError, TypeError, ValueError):
        return []


def _typed(value: Any, expected: type, where: str) -> Any:
    if not isinstance(value, expected):
        raise InputError(f"{where}: expected a {expected.__name__}, found {str(value)[:200]}.")
    return value


def _values(record: Any, keys: list[str], where: str) -> list[Any]:
    if missing := [key for key in keys if key not in _typed(record, dict, where)]:
        raise InputError(f"{where}: expected the keys {missing}, but found {list(record)}.")
    return [record[key] for key in keys]


def _plain(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", str(name).replace("’", "'")).encode(
        "ascii", "ignore"
    )
    return re.sub(r"[\s_-]+", "_", unaccented.decode().strip().lower())


_BY_PLAIN_NAME = {_plain(french): english for french, english in ENGLISH.items()}


def _english(name: str, where: str) -> str:
    key = MISSPELT.get(_plain(name), _plain(name))
    if key not in _BY_PLAIN_NAME:
        raise InputError(f"{where}: {name!r} is not one of {', '.join(_BY_PLAIN_NAME)}.")
    return _BY_PLAIN_NAME[key]
