"""Which of the boxes' classes an everyday name stands for: "puppies" for `dog`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from locative.relations.names import class_key

TABLE = tomllib.loads(Path(__file__).with_name("everyday.toml").read_text(encoding="utf-8"))
PLURALS = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man")]
#: The most words in a name.
LONGEST = 4


def _keys(names: str) -> list[str]:
    return [class_key(name) for name in names.split(",")]


SAME = {key: keys[0] for keys in map(_keys, TABLE["same"].splitlines()) for key in keys}
KINDS = {class_key(name): _keys(kinds) for name, kinds in TABLE["kinds"].items()}
ALIKE = [set(_keys(line)) for line in TABLE["alike"].splitlines()]
LISTED = {key: key for keys in (KINDS, *KINDS.values(), *ALIKE) for key in keys} | SAME


def singulars(name: str) -> list[str]:
    """A name's key, and then each key of which it may be the plural."""
    key = class_key(name)
    return [key, *(key.removesuffix(many) + one for many, one in PLURALS if key.endswith(many))]


def entry(name: str) -> str | None:
    """The table's first name for the same thing, if it lists this one."""
    return next((LISTED[key] for key in singulars(name) if key in LISTED), None)


@cache
def narrower(key: str | None) -> frozenset[str | None]:
    """An entry, with its kinds, their kinds, and so on."""
    return frozenset([key]).union(*map(narrower, KINDS.get(key or "", [])))


class Names:
    """The ways in which people may name some classes."""

    def __init__(self, classes: Iterable[str]) -> None:
        self.entries: dict[str, str | None] = {}
        self.spelt: dict[str, set[str]] = {}
        for name in classes:
            # "cardboard_box" and "Person (sitting)" are kinds of box and of person.
            head = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+|^", name.partition("(")[0])[-1]
            self.entries[name] = entry(name) or entry(head)
            for key in singulars(name) + ([] if entry(name) else singulars(head)):
                self.spelt.setdefault(key, set()).add(name)
        self.reach = cache(self._reach)

    def _reach(self, name: str) -> tuple[str, ...]:
        """The classes that a name stands for: its own, and those that are broader or narrower."""
        own = entry(name)
        keys = [key for key in singulars(name) if own is None or LISTED.get(key) == own]
        found = set(self.spelt.get(class_key(name), ())).union(
            *(self.spelt.get(k, ()) for k in keys)
        )
        if own:
            found |= {n for n, e in self.entries.items() if e in narrower(own)}
            found |= {n for n, e in self.entries.items() if own in narrower(e) and entry(n)}
        return tuple(sorted(found))

    def covers(self, name: str) -> bool:
        """Whether every such thing would have a box. Not every "table" is a `dining table`."""
        own = entry(name)
        return own is None or any(own in narrower(entry(n)) for n in self.reach(name))

    def mistakable(self, name: str, other: str) -> bool:
        """Whether a thing of the class `other` is often called by this name."""
        return any({self.entries[n], entry(other)} <= g for n in self.reach(name) for g in ALIKE)

    def words(self, text: str, phrases: frozenset[str] = frozenset()) -> list[str]:
        """Split a text. A name of several words stays whole, and so does each of `phrases`."""
        text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
        rest = re.findall(
            r"'s\b|[,.;:!?&]|[^\s,.;:!?&'\"“”‘()*_/–—-]+", text.replace("n't", " not")
        )
        words, start = [], 0
        while start < len(rest):
            spans = (rest[start : start + size] for size in range(LONGEST + 2, 1, -1))
            joined = (" ".join(span) for span in spans)
            whole = (j for j in joined if j in phrases or self._is_name(j))
            words.append(next(whole, rest[start]))
            start += words[-1].count(" ") + 1
        return words

    def _is_name(self, phrase: str) -> bool:
        return any(key in LISTED or key in self.spelt for key in singulars(phrase))
