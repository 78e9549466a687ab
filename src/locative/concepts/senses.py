"""Build an ontology from WordNet and Wikipedia's lead paragraphs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import log1p
from typing import Any, TypeAlias

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from locative.concepts.lexicon import Lexicon
from locative.concepts.ontology import STRONG, Concept, Edge, Ontology, check_names, tokens
from locative.errors import InputError

Synset: TypeAlias = Any  # NLTK's classes have no type annotations
WordNet: TypeAlias = Any

# How likely a photograph is to show each of WordNet's classes of noun. Others get UNSEEN.
VISIBLE = dict.fromkeys(["Tops", "animal", "artifact", "object", "plant"], 1.0)
VISIBLE |= dict.fromkeys(["food", "phenomenon", "substance"], 0.6)
VISIBLE |= dict.fromkeys(["act", "body", "event", "group", "location", "person"], 0.4)
UNSEEN = 0.1
NICKNAME = 0.02  # almost any word can be slang for a person, as "bravo" is for an assassin
# The class that a lead puts its subject in: "A bus is a motor vehicle that ..."
GENUS = re.compile(
    r"\b(?:is|are) an? (?:(?:form|kind|series|type) of )?(.+?)"
    r"(?:[.;:(]| (?:that|which|where|with|for|of|in|on|to|used|designed|made)\b)"
)


def build_ontology(
    names: Sequence[str],
    wordnet: WordNet,
    leads: Mapping[str, str] | None = None,
    senses: Mapping[str, str] | None = None,
) -> Ontology:
    """Give each name a sense, its words and its edges.

    `leads` maps a name to its Wikipedia lead, and `senses` pins one to a sense such as
    `tiger.n.02`. A name that WordNet lacks is known by that name, and is a kind of its last word.
    """
    check_names(names)
    leads, senses = leads or {}, senses or {}
    concepts = []
    own: dict[str, Synset] = {}
    above: dict[str, set[Synset]] = {}
    for name in names:
        lead = leads.get(name, "")
        sense = _pinned(senses[name], wordnet) if name in senses else choose(name, wordnet, lead)
        concepts.append(_concept(name, sense, wordnet) if sense else Concept(name))
        head = sense or choose(tokens(name)[-1], wordnet, lead)
        own[name], above[name] = sense, _ancestors(head) - {sense} if head else set()

    edges = [
        Edge(child, STRONG, parent, "wordnet")
        for child in names
        for parent in names
        if own[parent] in above[child]
    ]
    lexicon = Lexicon([Concept(c.name, synonyms=c.synonyms, unless=c.unless) for c in concepts])
    weak = []
    for name, concept in zip(names, concepts, strict=True):
        lead = leads.get(name, "")
        if genus := GENUS.search(lead.split(". ")[0] + "."):
            words = tokens(genus[1])
            for _, end, index in lexicon.find(words):
                edge = Edge(name, STRONG, names[index], "wikipedia")
                if end == len(words) and not _joined(edges, name, edge.parent):
                    edges.append(edge)
        if sense := own[name]:
            related = {"part-of": sense.part_holonyms(), "made-of": sense.substance_meronyms()}
            for kind, others in related.items():
                weak += [Edge(name, kind, p, "wordnet") for p in names if own[p] in others]
        for source, text in (("wordnet", concept.gloss), ("wikipedia", lead)):
            weak += [
                Edge(name, "mentions", names[i], source) for *_, i in lexicon.find(tokens(text))
            ]

    strong = Ontology(concepts, edges).links()
    # Where "whale" is a concept, the word no longer means a large person.
    claimed = {w: i for i, c in enumerate(concepts) for w in (c.name.casefold(), *c.synonyms)}
    concepts = [
        replace(c, kinds=[w for w in c.kinds if w not in claimed or strong[claimed[w], j]])
        for j, c in enumerate(concepts)
    ]
    implied = strong.astype(float) @ strong  # a taxi is a vehicle by way of being a car
    edges = [e for e in edges if not implied[names.index(e.child), names.index(e.parent)]]
    taken = {(names[i], names[j]) for i, j in zip(*(strong | strong.T).nonzero(), strict=True)}
    for edge in weak:  # the first edge between two concepts is the most specific
        if edge.child != edge.parent and (edge.child, edge.parent) not in taken:
            taken.add((edge.child, edge.parent))
            edges.append(edge)
    return Ontology(concepts, edges)


def choose(name: str, wordnet: WordNet, lead: str = "") -> Synset | None:
    """The noun sense that is most visible, most common, and closest in wording to the lead."""
    word, context = "_".join(tokens(name)), _content(lead, wordnet) - _content(name, wordnet)

    def merit(ranked: tuple[int, Synset]) -> float:
        rank, sense = ranked
        about = [sense, *sense.hypernyms()]
        text = " ".join(f"{s.definition()} {' '.join(s.lemma_names())}" for s in about)
        uses = sum(le.count() for le in sense.lemmas() if word.startswith(le.name().lower()))
        shared = len(context & _content(text, wordnet))
        return 4 * _visible(sense) + 0.4 * log1p(uses) + 1.5 * log1p(shared) - 0.6 * log1p(rank)

    candidates = wordnet.synsets(word, "n") or wordnet.synsets(word.replace("_", ""), "n")
    return max(enumerate(candidates), key=merit, default=(0, None))[1]


def _pinned(sense: str, wordnet: WordNet) -> Synset:
    word = sense.split(".")[0]
    choices = wordnet.synsets(word, "n")
    for number, choice in enumerate(choices, 1):
        if sense in (choice.name(), f"{word}.n.{number:02}"):
            return choice
    listed = "".join(f"\n  {choice.name()}: {choice.definition()}" for choice in choices)
    raise InputError(f"WordNet has no noun sense '{sense}'. Write one like tiger.n.02.{listed}")


def _visible(sense: Synset) -> float:
    return VISIBLE.get(sense.lexname().split(".")[1], UNSEEN)


def _content(text: str, wordnet: WordNet) -> set[str]:
    return {wordnet.morphy(w, "n") or w for w in tokens(text) if w not in ENGLISH_STOP_WORDS}


def _ancestors(sense: Synset) -> set[Synset]:
    return {above for path in sense.hypernym_paths() for above in path}


def _joined(edges: list[Edge], one: str, other: str) -> bool:
    """Whether is-a edges already lead from either concept to the other."""
    for start, goal in ((one, other), (other, one)):
        reached = {start}
        while more := {e.parent for e in edges if e.child in reached} - reached:
            reached |= more
        if goal in reached:
            return True
    return False


@cache
def _usage(word: str, wordnet: WordNet) -> dict[Synset, float]:
    """The estimated share of each sense among a word's uses beside a photograph."""
    weights, rank = {}, 0
    unranked = not _uses(word, wordnet) and len(wordnet.lemmas(word, "n")) > 1
    for lemma in wordnet.lemmas(word):
        sense = lemma.synset()
        if sense.pos() == "n":
            rank += 1
            remote = unranked and sense.lexname() == "noun.person" and lemma != sense.lemmas()[0]
            weights[sense] = (lemma.count() + 1 / rank) * (NICKNAME if remote else _visible(sense))
        else:
            weights[sense] = (lemma.count() + 0.1) * (0.2 if sense.pos() == "v" else 1)
    total = sum(weights.values())
    return {sense: weight / total for sense, weight in weights.items()}


def _misleads(term: str, wordnet: WordNet) -> bool:
    """Whether a phrase is likelier to be ordinary words: "has been", "a large white bus"."""
    words = re.split("[_-]", term)
    ordinary = (w in ENGLISH_STOP_WORDS or _uses(w, wordnet, "a") >= 10 for w in words)
    return len(words) > 1 and all(ordinary) and not _uses(term, wordnet)


def _uses(word: str, wordnet: WordNet, pos: str | None = None) -> int:
    return sum(lemma.count() for lemma in wordnet.lemmas(word, pos))


@cache
def _phrases(wordnet: WordNet) -> dict[str, list[str]]:
    """WordNet's nouns of several words, by their last word."""
    found: dict[str, list[str]] = {}
    for phrase in wordnet.all_lemma_names("n"):
        if "_" in phrase:
            found.setdefault(phrase.rsplit("_", 1)[1], []).append(phrase)
    return found


@cache
def _irregular(wordnet: WordNet) -> dict[str, str]:
    with wordnet.open("noun.exc") as lines:
        return {line.split()[1]: line.split()[0] for line in lines}


def _concept(name: str, sense: Synset, wordnet: WordNet) -> Concept:
    below = {sense, *sense.closure(lambda s: s.hyponyms())}
    # WordNet keeps "people" apart from "person", as the group that one is a member of.
    groups = {group for group in sense.member_holonyms() if group.lemma_names() == ["people"]}
    covered = below | groups

    def share(word: str) -> float:
        return sum(part for meant, part in _usage(word, wordnet).items() if meant in covered)

    def words(senses: set[Synset], least: float) -> set[str]:
        found = {w for s in senses for w in s.lemma_names() if re.fullmatch("[a-z_-]{3,}", w)}
        kept = {w for w in found if share(w) >= least and not _misleads(w, wordnet)}
        plurals = {w: _irregular(wordnet)[w] for w in kept if w in _irregular(wordnet)}
        # "Dive" is the plural of "diva", but it is far commoner as a word of its own.
        return kept | {p for w, p in plurals.items() if _uses(p, wordnet) <= _uses(w, wordnet)}

    def spaced(found: set[str]) -> list[str]:
        return sorted({" ".join(tokens(w)) for w in found} - {" ".join(tokens(name))})

    word = "_".join(tokens(name))
    singular = {w.lower() for w in sense.lemma_names() if word in (w.lower(), f"{w.lower()}s")}
    synonyms, kinds = (
        words({sense} | groups, 0.3) | singular,
        words(below, 0.5) - ENGLISH_STOP_WORDS - {"doe"},  # whose plural is a verb
    )
    phrases = {p for w in {word} | synonyms | kinds for p in _phrases(wordnet).get(w, [])}
    classes = {s.lexname() for s in covered} | {"noun.group"}
    meanings = {
        p: [s for s in wordnet.synsets(p, "n") if not s.instance_hypernyms()] for p in phrases
    }
    # Proper names are no exception: a little dog is seldom the constellation.
    unless = {p for p, m in meanings.items() if m and not classes & {s.lexname() for s in m}}
    return Concept(
        name,
        sense.name(),
        sense.definition(),
        spaced(synonyms),
        spaced(unless),
        spaced(kinds - synonyms),
    )
