"""Split an English sentence into things, relations, verbs and the small words between them."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from locative.captions.everyday import Names, entry, singulars
from locative.networks.meanings import SPELLINGS


def _split(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


GRAMMAR = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text(encoding="utf-8"))
TAGS = {word: tag for tag, words in GRAMMAR["tags"].items() for word in _split(words)}
WORDS = {name: set(words.replace("_", "").split()) for name, words in GRAMMAR["words"].items()}
ADJECTIVES = WORDS["adjectives"]
PLURAL = re.compile(r"([^sui]s|men|people|children)$")
REWORDED = {word: _split(text) for word, text in GRAMMAR["reworded"].items()}


class Phrase(NamedTuple):
    """A `thing`, by its last noun; a `relation`; a `verb`; or a word with one of `TAGS`."""

    tag: str
    text: str


def among(word: str, name: str) -> bool:
    """Whether a word, with or without its -s, is in one of the lists of `WORDS`."""
    return not WORDS[name].isdisjoint(singulars(word))


class Splitter:
    """Splits sentences about some classes. `labels` are relations besides the usual ones."""

    def __init__(self, names: Names, labels: Iterable[str] = ()) -> None:
        spatial = [*SPELLINGS, *(label.replace("_", " ").casefold() for label in labels)]
        self.names, self.tags = names, TAGS | dict.fromkeys(spatial, "relation")
        self.whole = frozenset([*self.tags, *REWORDED])

    def __call__(self, text: str) -> list[Phrase]:
        words = [new for w in self.names.words(text, self.whole) for new in REWORDED.get(w, [w])]
        words = [".", *(w for w in words if not w.isdigit() or self.names.reach(w)), ".", "."]
        found: list[Phrase] = []
        run: list[str] = []  # the words of the thing that is being named
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            tag = self._tag(before, word, after, run)
            if tag == "name" and _has_noun(run) and _after_a(found) and PLURAL.search(word):
                tag = "name" if self._known(word) else "verb"  # "a cat lounges"
            if tag == "name":
                run.append(word)
            elif tag == "owner" or (tag == "of" and self._passed_over(self._head(run))):
                run = []
            elif tag != "filler":
                found += [Phrase("thing", self._head(run))] * bool(run) + [Phrase(tag, word)]
                run = []
        return [phrase for phrase in found if phrase.tag not in ("article", "adverb")]

    def _known(self, word: str) -> bool:
        return bool(entry(word) or self.names.reach(word))

    def _head(self, run: list[str]) -> str:
        """The noun that says what a thing is: "station" for "a big train station"."""
        *others, last = [word for word in run if word not in ADJECTIVES] or run or [""]
        whole = others and among(last, "parts") and self.names.reach(others[-1])
        return others[-1] if whole else last

    def _passed_over(self, head: str) -> bool:
        unboxed = among(head, "holders") and not self.names.reach(head)
        return not head or unboxed or among(head, "amounts") or among(head, "parts")

    def _tag(self, before: str, word: str, after: str, run: list[str]) -> str:
        """A word's part in its sentence, judged from its neighbours."""
        tag, named = self.tags.get(word), _has_noun(run)
        if word == "'s":
            return "owner" if run and after not in self.tags else "be"
        if word == "her" and after not in self.tags and not after.endswith("ing"):
            return "article"
        if tag == "and" and not named and run and (after in ADJECTIVES or not self._known(before)):
            return "filler"  # "a black and white cat"
        if tag and not self.names.reach(word):
            return tag
        if word.endswith("ly") and not self._known(word):
            return "filler"
        return "verb" if self._is_verb(before, word, after, named) else "name"

    def _is_verb(self, before: str, word: str, after: str, named: bool) -> bool:
        known, led_by = self._known(word), self.tags.get(before)
        participle = word.endswith(("ing", "ed", "drawn", "made")) and not (
            known or among(word, "nouns")
        )
        more = after not in self.tags and not after.endswith("ly")
        if not named:  # "is parked" and "and stands", but "the stand" and "near parked cars"
            opened = led_by == "article" or before in ADJECTIVES or before == "'s"
            qualifies = more and led_by in ("relation", "with", "of", "link")
            return not (opened or qualifies or known) and (participle or among(word, "verbs"))
        if participle:  # but "a snow covered bench"
            return word.endswith("ing") or not more
        plural = PLURAL.search(before)
        if among(word, "also_nouns"):  # "cats stand" and "a cat stands", but "a pizza stand"
            return bool(plural) or word.endswith("s")
        follows = self.tags.get(after)
        leads = follows == "article" or bool(
            follows == "relation" and plural and self._known(before)
        )
        return among(word, "verbs") or (leads and not known and not among(word, "parts"))


def _has_noun(run: list[str]) -> bool:
    return not ADJECTIVES.issuperset(run)


def _after_a(found: list[Phrase]) -> bool:
    return bool(found) and found[-1].text in ("a", "an", "one", "this", "another")
