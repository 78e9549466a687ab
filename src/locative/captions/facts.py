"""Choose the few facts that are worth saying about an image, and gather them into sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from locative.captions.mention import topic
from locative.captions.scenes import areas, confidences, relative_boxes
from locative.networks.meanings import ENGLISH
from locative.relations.corpus import NONE

CONTACT = {"on", "in", "against"}
DIRECTIONS = {"above", "under", "behind", "front"}
#: The meaning that says the same from the other side, for one who describes a picture.
CONVERSE = {"on": "under", "above": "under", "under": "above", "behind": "front"}
CONVERSE |= {"front": "behind", "left": "right", "right": "left", "near": "near"}

#: The chance of being true that a word needs. Contact, which the boxes confirm, needs less, and
#: "on" less again where the subject is surely above its landmark.
SURE, SURE_OF_CONTACT, SURE_OF_RESTING = 0.8, 0.7, 0.6
#: The chance that what is named is there, below which no relation is stated and a name is hedged.
LIKELY = 0.6
#: The larger thing is the subject only if people put it so this many times as often.
SMALL_FIRST = 8
#: An object with less than this share of the image counts for less.
NOTICEABLE = 0.002
#: Like things are not called near each other if one has this many times the other's area.
UNEQUAL = 3
#: A fact joins a sentence if it is worth this share of the sentence's best.
COMPANY = 0.6
#: Or this share, if it is one more thing on the table, or one more cup beside it.
COUNTED = 0.35
#: What a fact's worth is multiplied by for each way in which it repeats what has been said.
FADE = 0.7
#: After the first sentence, nothing is said that is worth less than this.
WORTH_SAYING = 0.05
MOST_KINDS = 4


class Fact(NamedTuple):
    """A word that holds for one row of a pairs table. Objects are given by their positions.

    With a `row` of -1, it only says where in the picture its subject is.
    """

    row: int
    subject: int
    landmark: int
    word: str = ""
    meaning: str = ""
    score: float = np.nan
    worth: float = 0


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
    facts = _sayable(predictions, chances)
    row, meaning = facts["row"].to_numpy(), facts["meaning"].tolist()
    subject, landmark = ends[:, row]
    forwards = stated[row, [topic(m) for m in meaning]]
    turned = pd.Series(range(ends.shape[1]), pd.MultiIndex.from_arrays(list(ends)))
    back = turned.reindex(pd.MultiIndex.from_arrays([landmark, subject]), fill_value=-1).to_numpy()
    backwards = stated[back, [topic(CONVERSE.get(m, m)) for m in meaning]] * (back >= 0)
    backwards *= ~np.isin(meaning, ["in", "against"])

    size = areas(relative_boxes(objects))
    real = confidences(objects)[ends[:, row]].prod(axis=0)
    if "missed" in objects:  # They are `detect`'s. Another detector's confidences are not chances.
        real *= real >= LIKELY
    noticed = np.minimum(size / NOTICEABLE, 1) ** 0.5
    worth = (forwards + backwards) * real * noticed[subject] * noticed[landmark]
    # Rounded, so that equal facts tie whatever other images were in the same matrix.
    worth = (worth * _interest(facts, objects.assign(size=size), ends, back)).round(5)
    small_first = (size[subject] <= size[landmark]) | np.isin(meaning, list(CONTACT))
    usual = forwards * np.where(small_first, SMALL_FIRST, 1 / SMALL_FIRST) >= backwards
    facts = facts.assign(
        subject=subject,
        landmark=landmark,
        worth=worth,
        choice=worth * np.where(usual, 1, 0.55),
        pair=np.minimum(subject, landmark) * len(objects) + np.maximum(subject, landmark),
    )[worth > 0]
    best = facts.sort_values("choice", ascending=False, kind="stable").drop_duplicates("pair")
    return best.sort_values("worth", ascending=False, kind="stable")[list(Fact._fields)]


def _interest(
    facts: pd.DataFrame, objects: pd.DataFrame, ends: np.ndarray, back: np.ndarray
) -> np.ndarray:
    """From 0 to 1, how much each fact tells a reader who has no picture."""
    row, means = facts["row"].to_numpy(), facts["meaning"].isin
    kind = objects.groupby(["image", "kind"]).ngroup().to_numpy()
    own, other = kind[ends[:, row]]
    peers, sideways, far = np.bincount(kind)[other], means({"left", "right"}), means({"far"})
    # Of two like things one is always on the left, and in a crowd someone is behind someone.
    idle = (own == other) & (sideways | far | (means(DIRECTIONS) & (peers > 3)))
    # Like things of very different sizes are seldom side by side: one is further away.
    sizes = objects["size"].to_numpy()[ends[:, row]]
    idle |= (own == other) & means({"near"}) & (sizes.max(axis=0) > UNEQUAL * sizes.min(axis=0))
    # "Above" and "under" would hide that one rests on the other.
    resting = row[means({"on"})]
    idle |= means({"above", "under"}) & (np.isin(row, resting) | np.isin(back, resting))
    # "Far from", and "on the left of the chair on the right", are for want of anything better.
    return np.select([idle, far, sideways], [0, 0.01, 1 / peers], 1)


def _sayable(predictions: pd.DataFrame, chances: bool) -> pd.DataFrame:
    """A line for each meaning that may be said of a `row`, with its first such word."""
    words = predictions[["predicted", "scores"]].set_axis(["word", "score"], axis=1)
    words = words.reset_index(drop=True).explode(["word", "score"]).dropna()
    words = words[words["word"] != NONE].astype({"score": float}).reset_index(names="row")
    words["meaning"] = words["word"].map({w: ENGLISH.meaning(w) for w in words["word"].unique()})
    if not chances:
        return words.drop_duplicates("row")
    means, rows = words["meaning"].isin, words["row"]
    sure = words["score"] >= np.where(means(CONTACT), SURE_OF_CONTACT, SURE)
    over = rows.isin(rows[sure & means({"above"})])
    sure |= over & means({"on"}) & (words["score"] >= SURE_OF_RESTING)
    return words[sure].drop_duplicates(["row", "meaning"])


def arrange(
    facts: list[Fact], kinds: Sequence[str], subjects: Sequence[list[int]] = ()
) -> Iterator[list[Fact]]:
    """Yield the facts of one image's sentences, best first. `kinds` gives each object's class.

    First each of the picture's `subjects`, which are lists of like things, is named: by its best
    fact or else by its place. A fact is worth less once its subject has been placed, or its
    classes have been spoken of.
    """
    placed, related = Counter[int](), Counter[frozenset[str]]()
    met, patterns, settled = set[int](), set[tuple[str, str, str]](), set[tuple[int, str]]()
    leading = set[int]().union(*subjects)

    def worth(fact: Fact) -> float:
        classes = frozenset((kinds[fact.subject], kinds[fact.landmark]))
        stale = {fact.subject, fact.landmark} <= met
        return fact.worth * FADE ** (placed[fact.subject] + related[classes] + stale)

    def is_new(fact: Fact) -> bool:
        own, other = kinds[fact.subject], kinds[fact.landmark]
        slight = own == other or fact.meaning in ("left", "right", "far")
        if slight and {fact.subject, fact.landmark} <= met:
            return False
        return (own, fact.meaning, other) not in patterns and (fact.subject, other) not in settled

    def introduces(fact: Fact, things: set[int]) -> bool:
        ends = {fact.subject, fact.landmark}
        telling = fact.worth >= WORTH_SAYING or ends <= leading
        return telling and not ends.isdisjoint(things) and (bool(met) or fact.subject in leading)

    while True:
        facts = list(filter(is_new, facts))
        if unnamed := next((set(things) for things in subjects if met.isdisjoint(things)), None):
            options = [fact for fact in facts if introduces(fact, unnamed)]
            if not options:
                yield [Fact(-1, thing, thing) for thing in sorted(unnamed)]
                met |= unnamed
                continue
        elif not (options := [f for f in facts if not placed or worth(f) >= WORTH_SAYING]):
            return
        best = max(options, key=worth)
        sentence = _gather(best, [f for f in facts if f.meaning == best.meaning], kinds)
        yield sentence
        placed.update({f.subject for f in sentence})
        related.update({frozenset((kinds[f.subject], kinds[f.landmark])) for f in sentence})
        for fact in sentence:
            met.update((fact.subject, fact.landmark))
            patterns.add((kinds[fact.subject], fact.meaning, kinds[fact.landmark]))
            settled.add((fact.subject, kinds[fact.landmark]))


def _gather(best: Fact, alike: list[Fact], kinds: Sequence[str]) -> list[Fact]:
    """The facts that one sentence can say with `best`, from others of its meaning."""
    own, other = kinds[best.subject], kinds[best.landmark]
    alike = [f for f in alike if kinds[f.landmark] == other and f is not best]
    like = [f for f in alike if kinds[f.subject] == own]
    if own == other:
        return _cluster(best, like) if best.meaning == "near" else [best]

    # Each like thing is placed by its own best landmark.
    group = {best.subject: best}
    for fact in like:
        if fact.worth >= best.worth * (COUNTED if fact.landmark == best.landmark else COMPANY):
            group.setdefault(fact.subject, fact)
    if any(fact.landmark != best.landmark for fact in group.values()):
        return list(group.values())
    least = best.worth * (COUNTED if best.meaning in CONTACT else COMPANY)
    strong = [f for f in alike if f.worth >= least and kinds[f.subject] != other]
    more = [f for f in strong if f.subject == best.subject]
    if more and len(group) == 1 and best.meaning in {"near", *DIRECTIONS}:
        return [best, *more]
    beside = [kinds[f.subject] for f in [best, *strong] if f.landmark == best.landmark]
    listed = list(dict.fromkeys(beside))[: MOST_KINDS if best.meaning in CONTACT else 2]
    counted = (f for f in alike if f.landmark == best.landmark and f.worth >= COUNTED * best.worth)
    return [best, *(f for f in counted if kinds[f.subject] in listed)]


def _cluster(best: Fact, like: list[Fact]) -> list[Fact]:
    """Grow a group of like things that are near one another, by one fact for each newcomer."""
    links = defaultdict[int, list[Fact]](list)
    for fact in like:
        links[fact.subject].append(fact)
        links[fact.landmark].append(fact)
    group, members = [best], {best.subject, best.landmark}
    for fact in group:  # which grows
        for link in links.pop(fact.subject, []) + links.pop(fact.landmark, []):
            if not members >= {link.subject, link.landmark}:
                group.append(link)
                members |= {link.subject, link.landmark}
    return group
