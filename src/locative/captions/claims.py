"""Find the spatial claims in a sentence: what is said to be where."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from locative.captions.everyday import Names, entry, narrower
from locative.captions.phrases import ADJECTIVES, GRAMMAR, WORDS, Phrase, among
from locative.networks.meanings import MEANING_OF

IDIOMS = {word: tuple(stems.split()) for word, stems in GRAMMAR["idioms"].items()}
DEVICES = frozenset().union(*(narrower(entry(name) or name) for name in WORDS["devices"]))
CONTACT = ("on", "in")
END = Phrase("stop", ".")


class Claim(NamedTuple):
    """One relation, in the sentence's own words."""

    #: What it may be said of: in "a man holding a cat on a sofa", the cat or the man.
    subjects: tuple[str, ...]
    relation: str
    landmark: str
    #: "" if it is asserted, "not" or "no" if it is denied, and "doubt" if neither is clear.
    mood: str = ""


@dataclass
class Clause:
    """What a reader holds in mind, part of the way through a sentence."""

    names: Names
    #: What "it" stands for.
    it: list[str] = field(default_factory=list)
    mood: str = ""
    #: The things that the clause is about; the last named since; and the word that led to those.
    topic: list[str] = field(default_factory=list)
    last: list[str] = field(default_factory=list)
    through: Phrase = END
    verb: str = ""
    #: Relations that wait for a landmark, and relations and landmarks that wait for a subject.
    relations: list[str] = field(default_factory=list)
    inverted: list[tuple[str, str]] = field(default_factory=list)

    def name(self, things: list[str], through: Phrase) -> list[Claim]:
        """Take in things that are not landmarks."""
        if not self.topic:
            self.topic, waiting, self.inverted = things or self.it, self.inverted, []
            return [Claim((thing,), *where, self.mood) for thing in things for where in waiting]
        if through.tag == "with":
            self.it = (self.last or self.topic)[-1:]
        if things and through.tag != "of" and not among(things[0], "deeds"):
            self.last, self.through = things, through
        self.mood = {"not": "doubt", "no": "without"}.get(self.mood, self.mood)
        return []

    def place(self, landmarks: list[str], said: Phrase) -> list[Claim]:
        """Take in the landmarks of the waiting relations: things, "it" or "each other"."""
        relations, self.relations = self.relations, []
        if not self.topic:
            self.inverted += [(r, thing) for r in relations for thing in landmarks or self.it]
            return []
        claims, near = [], self.last or self.topic
        for relation in relations:
            readings, others = self._readings(relation), landmarks
            if said.tag == "mutual":
                readings, others = [(thing,) for thing in near[:-1] or near], near[-1:]
            elif said.tag == "pronoun":
                readings = [(thing,) for thing in (self.topic if near == self.it else near)]
                meant = self.topic[:1] if self.last and said.text in ("him", "her") else self.it
                others = [thing for thing in meant if (thing,) not in readings]
            claims += [
                Claim(subjects, relation, other, self._mood(subjects))
                for subjects in readings
                for other in others
                if not self._is_idiom(subjects, relation, other)
            ]
        if landmarks:
            self.last, self.it = landmarks, landmarks[-1:]
            self.through = Phrase("relation", relations[-1])
        self.mood = self.mood and "doubt"  # how far a denial reaches is seldom clear
        return claims

    def after(self, joint: Phrase, following: Phrase) -> "Clause":
        """The clause that goes on after a word such as "and": of the same things, or of others."""
        anew = following.tag in ("thing", "no")
        carried = joint.text == "there is" or (joint.tag == "and" and not (anew and self.topic))
        mood = "doubt" if carried and self.mood not in ("", "without") else ""
        if anew:
            return Clause(self.names, self.topic or self.it, mood, inverted=self.inverted)
        return Clause(self.names, self.it, mood, self.topic, verb=self.verb, inverted=self.inverted)

    def _mood(self, subjects: tuple[str, ...]) -> str:
        if self.mood == "without" and not subjects[1:]:  # "a table with no cup on it"
            return "no" if subjects[0] in self.last else ""
        return "doubt" if self.mood and subjects[1:] else self.mood

    def _readings(self, relation: str) -> list[tuple[str, ...]]:
        """For each thing that a relation is said of, what else it may be said of."""
        rivals, (tag, word) = self.last[-1:], self.through
        if rivals and tag == "with" and not any(map(self.names.reach, self.topic)):
            return [(thing,) for thing in self.last]  # "a room with a cat on a chair"
        held = MEANING_OF.get(word) in CONTACT  # what is on a plate is wherever the plate is
        if MEANING_OF.get(relation) in CONTACT:
            rivals = [thing for thing in rivals if self.names.reach(thing) or not held]
        elif held or tag == "link":  # "down a street next to a bus"
            rivals = []
        return [(*rivals, thing) for thing in self.topic]

    def _is_idiom(self, subjects: tuple[str, ...], relation: str, landmark: str) -> bool:
        """Whether a preposition gives no place: "looking at", "pulled by", "on the phone"."""
        if relation == "by" and self.verb.endswith(("ed", "en", "wn")):
            return not among(self.verb, "placed")
        person = any(entry(subject) in narrower("person") for subject in subjects)
        if relation == "on" and person and (entry(landmark) or landmark) in DEVICES:
            return True
        return self.verb.startswith(IDIOMS.get(relation, ()))


def find_claims(phrases: list[Phrase], names: Names) -> list[Claim]:
    """Read a text's claims, a sentence at a time."""
    claims: list[Claim] = []
    now = Clause(names)
    for _, group in groupby(phrases, key=lambda phrase: phrase.text in (".", ";", "!", "?")):
        sentence = list(group)
        found, now = _read(sentence, Clause(names, now.topic or now.it))
        supposed = any(phrase.tag == "if" for phrase in sentence)
        claims += [claim._replace(mood="doubt") if supposed else claim for claim in found]
    return list(dict.fromkeys(claims))


def _read(phrases: list[Phrase], now: Clause) -> tuple[list[Claim], Clause]:
    """One sentence's claims, from left to right, and its last clause."""
    claims: list[Claim] = []
    previous, rest = END, [END] * 5 + phrases[::-1]
    while len(rest) > 5:
        tag, text = phrase = rest.pop()
        if tag == "thing" and _is_no_thing(text, previous, now):
            now.relations = []
            if now.mood in ("no", "not"):  # "with no shirt", "not in a hat", "not true"
                now.mood = "" if previous.tag == "with" else "doubt"
        elif tag in ("thing", "pronoun", "mutual"):
            things = _listed(text, rest, now, previous) if tag == "thing" else []
            claims += now.place(things, phrase) if now.relations else now.name(things, previous)
            if previous.tag == "relation" or now.verb.startswith(IDIOMS["on"]):
                now.verb = ""  # but it still governs "at" in "swinging a bat at a ball"
        elif tag == "relation":
            now.relations.append(text)
        elif tag in ("not", "no", "doubt"):
            now.mood, phrase = "doubt" if now.mood else tag, previous
        elif tag == "stop" or (tag == "and" and not now.relations):
            now = now.after(phrase, rest[-1])
        elif tag == "which":
            now.topic, now.last, now.relations = now.last or now.topic, [], []
        elif tag != "and":
            now.relations, now.verb = [], text if tag == "verb" else now.verb
            now.last = [] if tag == "be" else now.last
        previous = phrase
    return claims, now


def _is_no_thing(noun: str, previous: Phrase, now: Clause) -> bool:
    """Whether a noun is a part of the picture, as in "on the left", or says what somebody wears."""
    if (among(noun, "places") or noun in ADJECTIVES) and not now.names.reach(noun):
        return True
    dressed = previous.text in ("in", "wearing", "wears", "with") and among(noun, "worn")
    return dressed and any(entry(t) in narrower("person") for t in now.last[-1:] + now.topic)


def _listed(first: str, rest: list[Phrase], now: Clause, previous: Phrase) -> list[str]:
    """Take the rest of a list of things, but leave one that starts a clause of its own."""
    things, landmark = [first], previous.tag == "relation"
    while rest[-1].tag == "and" and not (landmark and MEANING_OF.get(previous.text) in CONTACT):
        joins = 1 + (rest[-2].tag == "and")
        beyond, then, thing = rest[-joins - 3 : -joins]
        goes_on = now.topic and then.tag in ("be", "verb", "relation") and beyond.tag != "pronoun"
        if thing.tag != "thing" or (goes_on and (landmark or then.tag == "be")):
            break
        things = [thing.text] if goes_on else [*things, thing.text]
        del rest[-joins - 1 :]
    return things
