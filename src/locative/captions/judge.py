"""Weigh a claim against an image's boxes: true, false, or unknown with the reason."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from locative.captions.claims import CONTACT, Claim
from locative.captions.description import objects_in
from locative.captions.everyday import Names, entry, narrower
from locative.datasets.vectors import glove
from locative.errors import InputError
from locative.fitted.predictor import Predictor
from locative.io.annotations.objects import is_objects, pairs_at
from locative.io.tables.reading import MAX_ROWS
from locative.networks.meanings import ENGLISH, MEANING_OF, own_word
from locative.progress import track

#: A claim is true from this chance up, and false from that one down.
TRUE, FALSE = 0.8, 0.2
#: A detection with a lower chance can cast doubt on a verdict, but cannot give one.
FOUND = 0.5
#: The chance of a claim about a thing that has no box, where people drew the boxes.
UNBOXED = 0.05
BLOCK = 65_536
#: People use the words of a meaning loosely, so "on top of" is judged as "on".
PLAIN = {spelling: ENGLISH.meanings[meaning][0] for spelling, meaning in MEANING_OF.items()}
ROOMY = narrower("vehicle") - narrower("bike")

Key = tuple[str, str, str]  # an image, and the classes of a subject and a landmark


class Row(NamedTuple):
    """A claim and its verdict."""

    subject: str | None = None
    relation: str | None = None
    object: str | None = None
    verdict: str = "unknown"
    score: float = np.nan
    reason: str = "no spatial claim was found"

    def unknown(self, reason: str) -> "Row":
        return Row(self.subject, self.relation, self.object, reason=reason)


class Judge:
    """Knows the boxes in a table of objects or of pairs."""

    def __init__(self, table: pd.DataFrame, model: Predictor) -> None:
        objects = objects_in(table)
        self.model, self.objects = model, objects.dropna(subset="name")
        self.word = cache(lambda relation: own_word(relation, model.labels))
        self.names, chances = (
            Names(self.objects["name"].unique()),
            self.objects["chance"].to_numpy(),
        )
        self.detected, self.weights = (chances < 1).any(), np.where(chances < FOUND, chances, 1)
        #: Whether it has every object of its classes, as a table of chosen pairs does not.
        self.complete = is_objects(table)
        #: The positions of each image's objects, by class.
        self.boxes: dict[str, dict[str, list[int]]] = {i: {} for i in objects["image"].unique()}
        for n, (image, name) in enumerate(self.objects[["image", "name"]].to_numpy().tolist()):
            self.boxes[image].setdefault(name, []).append(n)
        #: Each word's chance, for whichever pair it fits best.
        self.best: dict[Key, np.ndarray] = {}

    def weigh(self, claims: Iterable[tuple[str, Claim]]) -> None:
        """Score the pairs that these claims are about, and no others."""
        keys = list({k: 0 for i, c in claims if self.word(c.relation) for k in self._keys(i, c)})
        best = np.full((len(keys), len(self.model.labels)), np.nan)
        vectors = glove(self.names.entries, download=False)
        for block in track(self._blocks(keys), "Checking"):
            (seen, starts), ends = np.unique(block[0], return_index=True), block[1:]
            scores = self.model.scores(pairs_at(self.objects, ends), vectors)
            scores = scores * self.weights[ends].prod(axis=0)[:, None]
            best[seen] = np.fmax(best[seen], np.maximum.reduceat(scores, starts))
        self.best = {key: row for key, row in zip(keys, best.round(3), strict=True) if row[0] >= 0}

    def _keys(self, image: str, claim: Claim) -> Iterator[Key]:
        subjects = [name for word in claim.subjects for name in self._present(image, word)]
        return product([image], subjects, self._present(image, claim.landmark))

    def _present(self, image: str, word: str) -> list[str]:
        return [name for name in self.names.reach(word) if name in self.boxes[image]]

    def _count(self, image: str, *words: str) -> int:
        """How many such things were surely found."""
        names = {name for word in words for name in self._present(image, word)}
        return sum(self.weights[n] == 1 for name in names for n in self.boxes[image][name])

    def _blocks(self, keys: list[Key]) -> Iterator[np.ndarray]:
        """Columns of a key's number, a subject and a landmark, about `BLOCK` at a time."""
        held: list[tuple[int, int, int]] = []
        for number, (image, *classes) in enumerate(keys):
            subjects, landmarks = (self.boxes[image][name] for name in classes)
            if len(subjects) * len(landmarks) > MAX_ROWS:
                raise InputError(f"A claim about {image} is past the limit of {MAX_ROWS:,} pairs.")
            for one in subjects:
                held += [(number, one, other) for other in landmarks if other != one]
                if len(held) >= BLOCK:
                    yield np.array(held).T
                    held = []
        if held:
            yield np.array(held).T

    def row(self, image: str | None, claim: Claim) -> Row:
        """A claim is true if one reading of it is, and false only if each is."""
        rows = [self._reading(image, claim._replace(subjects=(s,))) for s in claim.subjects]
        row = max(rows, key=lambda r: (r.verdict == "true", r.verdict != "false", r.score >= 0))
        if claim.mood == "doubt":
            return row.unknown("it is not clear whether the statement asserts this")
        if not claim.mood:
            return row
        verdict = {"true": "false", "false": "true"}.get(row.verdict, "unknown")
        row = Row(
            row.subject, f"not {row.relation}", row.object, verdict, 1 - row.score, row.reason
        )
        if image and claim.mood == "not" and verdict != "unknown":
            count = self._count(image, *claim.subjects)
            if not count or (count > 1 and verdict == "false"):
                return row.unknown(f"which {row.subject} is meant? The image has {count}")
        return row._replace(score=round(row.score, 3))

    def _reading(self, image: str | None, claim: Claim) -> Row:
        """The verdict on a claim with one subject, were it asserted."""
        ends, word = (claim.subjects[0], claim.landmark), self.word(claim.relation)
        subject, landmark = (c[0] if len(c := self.names.reach(e)) == 1 else e for e in ends)
        row = Row(subject, word or claim.relation, landmark)
        if image is None:
            return row.unknown("the image is not in the input")
        if word is None:
            return row.unknown(f"the model lacks the relation '{claim.relation}'")
        if absent := [end for end in ends if not self._count(image, end)]:
            return self._unboxed(image, row, absent, claim)
        if self._count(image, *ends) < 2:
            return row.unknown(f"only one {subject} has a box")
        column = self.model.labels.index(self.word(PLAIN.get(claim.relation, word)) or word)
        key = max(
            self.best.keys() & self._keys(image, claim), key=lambda k: (self.best[k][column], k)
        )
        row = Row(key[1], word, key[2], score=float(self.best[key][column]))
        if FALSE < row.score < TRUE:
            return row._replace(reason="the model is unsure")
        if row.score >= TRUE:
            return row._replace(verdict="true", reason=f"the boxes show: {word}")
        scored = zip(self.model.labels, self.best[key], strict=True)
        sure = [w for w, score in scored if score >= TRUE and PLAIN.get(w, w) == w]
        reason = f"the boxes show: {', '.join(sure)}" if sure else "the boxes do not show it"
        return row._replace(verdict="false", reason=reason)

    def _unboxed(self, image: str, row: Row, absent: list[str], claim: Claim) -> Row:
        """A thing with no box is not there, if people drew a box round every such thing."""
        names = self.names
        if strange := [word for word in absent if not names.reach(word)]:
            missed = ", or the detector missed it" * bool(self.detected)
            return row.unknown(f"'{strange[0]}' is not one of the classes{missed}")
        if self.detected:
            return row.unknown(f"the detector may have missed the {absent[0]}")
        # A vehicle that is seen from inside gets no box.
        aboard = MEANING_OF.get(claim.relation) in CONTACT and entry(claim.landmark) in ROOMY
        for word in filter(names.covers, absent if self.complete and not aboard else []):
            if not any(names.mistakable(word, other) for other in self.boxes[image]):
                reason = f"the image has no {' or '.join(names.reach(word))}"
                return row._replace(verdict="false", score=UNBOXED, reason=reason)
        return row.unknown(f"the {absent[0]} may be there with no box, or under another name")
