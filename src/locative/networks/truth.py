"""A trained model of which prepositions are true of a pair, and which of those is natural."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from locative.networks.geometry import Boxes
from locative.networks.inference import Layers, NetworkScorer, logits, mean_shares, sigmoid
from locative.networks.meanings import MEANING_OF, Lexicon
from locative.relations.names import Vectors

#: A preposition is given when it is likelier to be true than false.
LIKELY = 0.5


@dataclass(frozen=True, eq=False)
class Truth:
    """Networks that give each preposition's log-odds of being true, and what bounds them."""

    networks: list[Layers]
    #: How often each word is among the labels where it is true: 1, unless those are incomplete.
    label_rate: np.ndarray
    #: For each word, the value of each of `Boxes.offsets` at which its chance has faded to 0.
    limits: np.ndarray
    #: With a lexicon, mirrors and converses agree, and no two answers contradict each other.
    lexicon: Lexicon | None = None

    def bounded(self, odds: np.ndarray, boxes: Boxes, labels: list[str]) -> np.ndarray:
        """Log-odds as chances, a row a word. Each falls to 0 over the outer half of its limits."""
        chances = np.minimum(sigmoid(odds) / self.label_rate[:, None], 1)
        offsets = boxes.offsets().astype(np.float32)
        for word, axis in np.argwhere(np.isfinite(self.limits)):
            chances[word] *= (2 - 2 * offsets[axis] / self.limits[word, axis]).clip(0, 1)
        if self.lexicon:  # A subject that is level with its landmark is on neither side.
            chances[[labels.index(word) for word in self.lexicon.sides]] *= offsets[1:3].any(axis=0)
        return chances


@dataclass(frozen=True, eq=False)
class TruthScorer(NetworkScorer):
    """Scores a word by its chance of being true. Its `networks` say how often people choose it."""

    labels: list[str]
    truth: Truth

    @property
    def meanings(self) -> Mapping[str, str]:
        return MEANING_OF if self.truth.lexicon else {}

    def scores(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        return self.judge(pairs, vectors)[:, 0]

    def judge(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """For each pair, two rows: each word's chance of being true, and of being chosen."""
        encoder, truth, labels = self.encoder, self.truth, self.labels
        boxes, classes = Boxes.of(pairs), encoder.classes(pairs, vectors)
        geometry = encoder.geometry(boxes)
        shares = mean_shares(logits(self.networks, classes, geometry), self.prior).T
        odds = np.mean(logits(truth.networks, classes, geometry), axis=0).T
        if not (lexicon := truth.lexicon):
            return np.stack([truth.bounded(odds, boxes, labels), shares]).transpose(2, 0, 1)
        # The networks see a pair and its mirror image alike, and are asked from both sides.
        back = boxes.reversed()
        other = np.mean(logits(truth.networks, classes[::-1], encoder.geometry(back)), axis=0).T
        both = np.empty((2, *odds.shape), dtype=np.float32)
        both[0], both[1] = odds, other
        for values, seen in ((both[0], boxes), (both[1], back), (shares, boxes)):
            lexicon.reflected(values, labels, seen.faces_left())
        own, other = lexicon.pooled(both, labels)
        both[0], both[1] = truth.bounded(own, boxes, labels), truth.bounded(other, back, labels)
        return np.stack([lexicon.reconciled(both, labels)[0], shares]).transpose(2, 0, 1)
