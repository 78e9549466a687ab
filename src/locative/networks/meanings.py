"""What prepositions mean, as far as that binds one answer to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Lexicon:
    """A language's prepositions: which mean the same, which are converses, and which clash."""

    #: Each meaning's words. The first is its plain word, which each of the others implies.
    meanings: dict[str, list[str]]
    #: Words that are true exactly when another is.
    synonyms: dict[str, str]
    #: Two words, of which the first holds from A to B exactly when the second does from B to A.
    converses: list[list[str]]
    #: The two words that a mirror exchanges.
    sides: list[str]
    #: Plain words that cannot hold from A to B and also from B to A.
    one_way: list[str]
    #: Plain words that others rule out, whichever way round those hold.
    ruled_out: dict[str, list[str]]

    def meaning(self, word: str) -> str:
        """The name of a word's meaning. A word that is not listed is a meaning of its own."""
        return next((name for name, words in self.meanings.items() if word in words), word)

    def converse(self, word: str) -> str | None:
        """The word that says the same from the other side, if there is one."""
        partners = {a: b for pair in self.converses for a, b in (pair, pair[::-1])}
        return partners.get(self.synonyms.get(word, word))

    def reflected(self, values: np.ndarray, labels: list[str], flipped: np.ndarray) -> np.ndarray:
        """Exchange left and right for the `flipped` pairs, in place. `values` has a row a word."""
        sides = [labels.index(word) for word in self.sides]
        values[sides] = np.where(flipped, values[sides[::-1]], values[sides])
        return values

    def pooled(self, odds: np.ndarray, labels: list[str]) -> np.ndarray:
        """Give each fact one log-odds. The axes are direction (A to B, B to A), word and pair."""
        result = np.empty_like(odds)
        for row, word in enumerate(labels):
            own, converse = (
                odds[:, labels.index(self.synonyms.get(word, word))],
                self.converse(word),
            )
            result[:, row] = (own + odds[::-1, labels.index(converse)]) / 2 if converse else own
        return result

    def reconciled(self, chances: np.ndarray, labels: list[str]) -> np.ndarray:
        """Lower `pooled` chances, in place, until no two that clash sum to more than 1."""
        of = {word: chances[:, row] for row, word in enumerate(labels)}
        for word in self.one_way:
            # The hair's breadth keeps rounding from lifting both sides of a tie over a half.
            of[word] /= np.maximum(1.00001 * of[word].sum(axis=0), 1)
        for word, rivals in self.ruled_out.items():
            np.minimum(of[word], 1 - np.max([of[r] for r in rivals], axis=(0, 1)), out=of[word])
        for plain, *narrower in self.meanings.values():
            for word in narrower:
                np.minimum(of[word], of[plain], out=of[word])
        return chances


LEFT, RIGHT, FRONT = "on the left of", "on the right of", "in the front of"
#: The ready model's words. Left, right, front and behind are the viewer's.
ENGLISH = Lexicon(
    meanings={
        "on": ["on", "on the top of"],
        "in": ["in", "inside"],
        "against": ["against"],
        "above": ["above", "over"],
        "under": ["below", "under", "beneath"],
        "behind": ["behind"],
        "front": [FRONT],
        "left": [LEFT],
        "right": [RIGHT],
        "near": ["near", "next to", "beside", "by", "adjacent to", "at"],
        "far": ["far from"],
    },
    synonyms={"beneath": "under", "beside": "next to", "by": "next to"},
    converses=[
        ["above", "below"],
        ["over", "under"],
        ["behind", FRONT],
        [LEFT, RIGHT],
        *([word, word] for word in ("near", "next to", "adjacent to", "far from")),
    ],
    sides=[LEFT, RIGHT],
    one_way=["on", "in", "against", "above", "below", "behind", FRONT, LEFT, RIGHT],
    ruled_out={"far from": ["near", "on", "in", "against"]},
)
_OTHER_SPELLINGS = {
    "on": "upon",
    "on the top of": "on top of|atop",
    "in": "within",
    "inside": "inside of",
    "under": "underneath",
    "behind": "in back of",
    FRONT: "in front of",
    LEFT: "left of|to the left of|at the left of|at the left side of|on the left side of",
    RIGHT: "right of|to the right of|at the right of|at the right side of|on the right side of",
    "near": "close to|near to|nearby",
    "beside": "alongside|at the side of",
    "far from": "far away from|away from",
}
#: Each way in which people write one of the words of `ENGLISH`, and that word.
SPELLINGS = {word: word for words in ENGLISH.meanings.values() for word in words} | {
    other: word for word, others in _OTHER_SPELLINGS.items() for other in others.split("|")
}
MEANING_OF = {spelling: ENGLISH.meaning(word) for spelling, word in SPELLINGS.items()}


def own_word(spelling: str, labels: Sequence[str]) -> str | None:
    """The one of a model's `labels` that is this word, however either is written; else `None`."""
    if spelling in labels:
        return spelling
    return next((label for label in labels if _usual(label) == _usual(spelling)), None)


def _usual(spelling: str) -> str:
    spelling = " ".join(spelling.replace("_", " ").casefold().split())
    return SPELLINGS.get(spelling, spelling)
