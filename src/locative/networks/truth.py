"""A trained model of which prepositions are true of a pair, and which of those is natural."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from locative.fitted.predictor import Answers, Predictor, by_chunks
from locative.networks.geometry import Boxes
from locative.networks.inference import Layers, NetworkScorer, logits, mean_shares, sigmoid
from locative.networks.meanings import Lexicon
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
class TruthPredictor(Predictor):
    """Gives every preposition that is true. Its scorer, of what people say, puts them in order."""

    scorer: NetworkScorer
    truth: Truth = field(kw_only=True)

    def judge(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Two matrices of a row a pair: each word's chance of being true, and of being chosen."""
        return by_chunks(partial(self._judge, vectors=vectors), pairs).transpose(1, 0, 2)

    def _judge(self, pairs: pd.DataFrame, vectors: Vectors | None) -> np.ndarray:
        encoder, truth, labels = self.scorer.encoder, self.truth, self.labels
        boxes, classes = Boxes.of(pairs), encoder.classes(pairs, vectors)
        geometry = encoder.geometry(boxes)
        shares = mean_shares(logits(self.scorer.networks, classes, geometry), self.scorer.prior).T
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

    def scores(self, pairs: pd.DataFrame, vectors: Vectors | None = None) -> np.ndarray:
        """Each preposition's chance of being true."""
        return self.judge(pairs, vectors)[0]

    def select(
        self, scores: np.ndarray, point: str = "accurate", threshold: float | None = None
    ) -> np.ndarray:
        """The 0/1 sets of the words whose chance is over `threshold`, at either point."""
        self.point(point)
        return (scores > (LIKELY if threshold is None else threshold)).astype(np.int8)

    def answers(
        self,
        pairs: pd.DataFrame,
        vectors: Vectors | None = None,
        point: str = "accurate",
        threshold: float | None = None,
        natural: bool = False,
    ) -> Answers:
        """The true words, the likeliest choice first. If `natural`, it and one close rival."""
        (chances, shares), chosen = self.judge(pairs, vectors), self.point(point)
        rarity = (self.prior + 1e-9).astype(np.float32) ** np.float32(chosen["balance"])
        merit = (shares + 1e-12) / rarity * self.select(chances, point, threshold)
        if natural:
            merit *= merit >= chosen["threshold"] * merit.max(axis=1, keepdims=True)
        return Answers.ranked(chances, merit, most=2 if natural else None)
