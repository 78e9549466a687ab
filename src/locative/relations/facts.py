"""Choose the few facts that are worth saying about an image, and gather them into sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from locative.relations.corpus import EDGES, NONE
from locative.relations.meanings import ENGLISH
from locative.relations.mention import topic
from locative.relations.scenes import areas, confidences

CONTACT = {"on", "in", "against"}
#: The meaning that says the same from the other side, for one who describes a picture.
CONVERSE = {"on": "under", "above": "under", "under": "above", "behind": "front"}
CONVERSE |= {"front": "behind", "left": "right", "right": "left", "near": "near"}

#: A word is said only if it is at least this likely to be true.
SURE = 0.7
#: The larger thing is the subject only if people put it so this many times as often.
SMALL_FIRST = 8
#: An object with less than this share of the image counts for less.
NOTICEABLE = 0.01
#: A fact joins a sentence if it is worth this share of the sentence's best.
COMPANY = 0.5
#: After the first sentence, nothing is said that is worth less than this.
WORTH_SAYING = 0.03
MOST_KINDS = 4


class Fact(NamedTuple):
    """A word that holds for one row of a pairs table. Objects are given by their positions."""

    row: int
    subject: int
    landmark: int
    word: str
    meaning: str
    score: float
    worth: float


def candidates(
    predictions: pd.DataFrame,
    stated: np.ndarray,
    objects: pd.DataFrame,
    ends: np.ndarray,
    chances: bool,
) -> pd.DataFrame:
    """The best fact about each two objects, best first, in the columns of `Fact`.

    `stated` is the mention model's answer for each row, and `ends` its two objects. Unless the
    scores are the ready model's `chances` of truth, only a row's first word is considered.
    """
    words = pd.DataFrame(
        {"word": predictions["predicted"].to_numpy(), "score": predictions["scores"].to_numpy()}
    )
    facts = words.explode(["word", "score"]).dropna().astype({"score": float})
    facts = facts[facts["word"] != NONE].rename_axis("row").reset_index()
    facts = facts[facts["score"] >= SURE] if chances else facts.drop_duplicates("row")
    meanings = {word: ENGLISH.meaning(word) for word in facts["word"].unique()}
    facts = facts.assign(meaning=facts["word"].map(meanings)).drop_duplicates(["row", "meaning"])

    row, meaning = facts["row"].to_numpy(), facts["meaning"].tolist()
    subject, landmark = ends[:, row]
    forwards = stated[row, [topic(m) for m in meaning]]
    turned = pd.Series(range(ends.shape[1]), pd.MultiIndex.from_arrays(list(ends)))
    back = turned.reindex(pd.MultiIndex.from_arrays([landmark, subject]), fill_value=-1).to_numpy()
    backwards = stated[back, [topic(CONVERSE.get(m, m)) for m in meaning]] * (back >= 0)
    backwards *= ~np.isin(meaning, ["in", "against"])

    frame = objects["image_width"].to_numpy(float) * objects["image_height"].to_numpy(float)
    size = areas(objects[list(EDGES)].to_numpy(float)) / frame
    weight = confidences(objects) * np.minimum(size / NOTICEABLE, 1) ** 0.25
    kinds = objects["kind"].to_numpy()
    # Of two like things, one is always on the left; and people seldom say what is far away.
    idle = np.isin(meaning, ["left", "right"]) & (kinds[subject] == kinds[landmark])
    idle |= np.isin(meaning, ["far"])
    merit = np.where(idle, 0.01, 1) * (facts["score"].to_numpy() ** 2 if chances else 1)
    natural = (size[subject] <= size[landmark]) | np.isin(meaning, list(CONTACT))
    facts = facts.assign(
        subject=subject,
        landmark=landmark,
        worth=(forwards + backwards) * merit * weight[subject] * weight[landmark],
        choice=forwards * merit * np.where(natural, SMALL_FIRST, 1),
        pair=np.minimum(subject, landmark) * len(objects) + np.maximum(subject, landmark),
    )
    best = facts.sort_values("choice", ascending=False, kind="stable").drop_duplicates("pair")
    return best.sort_values("worth", ascending=False, kind="stable")[list(Fact._fields)]


def arrange(facts: list[Fact], kinds: Sequence[str]) -> Iterator[list[Fact]]:
    """Yield the facts of one image's sentences, best first. `kinds` gives each object's class.

    A fact is worth less once its subject has been placed, or its classes have been spoken of.
    """
    placed, spoken = Counter[int](), set[str]()
    related = Counter[frozenset[str]]()

    def worth(fact: Fact) -> float:
        classes = frozenset((kinds[fact.subject], kinds[fact.landmark]))
        return fact.worth * 0.5 ** (placed[fact.subject] + related[classes] + (classes <= spoken))

    while facts:
        best = max(facts, key=worth)
        if placed and worth(best) < WORTH_SAYING:
            return
        sentence = _gather(best, [f for f in facts if f.meaning == best.meaning], kinds)
        yield sentence
        patterns = {(kinds[f.subject], f.meaning, kinds[f.landmark]) for f in sentence}
        facts = [
            f for f in facts if (kinds[f.subject], f.meaning, kinds[f.landmark]) not in patterns
        ]
        placed.update({f.subject for f in sentence})
        related.update(frozenset((subject, landmark)) for subject, _, landmark in patterns)
        spoken.update(kinds[end] for f in sentence for end in (f.subject, f.landmark))


def _gather(best: Fact, alike: list[Fact], kinds: Sequence[str]) -> list[Fact]:
    """The facts that one sentence can say with `best`, from others of its meaning."""
    own, other = kinds[best.subject], kinds[best.landmark]
    alike = [f for f in alike if kinds[f.landmark] == other and f is not best]
    like = [f for f in alike if kinds[f.subject] == own]
    if own == other:
        return _cluster(best, like) if best.meaning == "near" else [best]

    # Each like thing is placed by its own best landmark. "Three cups" must count the least cup too.
    group = {best.subject: best}
    for fact in like:
        if fact.landmark == best.landmark or fact.worth >= COMPANY * best.worth:
            group.setdefault(fact.subject, fact)
    if any(fact.landmark != best.landmark for fact in group.values()):
        return list(group.values())
    strong = [f for f in alike if f.worth >= COMPANY * best.worth and kinds[f.subject] != other]
    more = [f for f in strong if f.subject == best.subject]
    if more and len(group) == 1 and best.meaning in CONVERSE.keys() - CONTACT:
        return [best, *more]
    beside = [kinds[f.subject] for f in [best, *strong] if f.landmark == best.landmark]
    listed = list(dict.fromkeys(beside))[:MOST_KINDS]
    return [best, *(f for f in alike if f.landmark == best.landmark and kinds[f.subject] in listed)]


def _cluster(best: Fact, like: list[Fact]) -> list[Fact]:
    """Grow a group of like things that are near one another, by one fact for each newcomer."""
    group, members = [best], {best.subject, best.landmark}
    while link := next((f for f in like if len(members & {f.subject, f.landmark}) == 1), None):
        group.append(link)
        members |= {link.subject, link.landmark}
    return group
