"""The first paper's verdicts, summed up in Markdown."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from locative.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTABLE, Verdict, records
from studies.notebook import listed, plain
from studies.relations.claims import OURS, READING_NAMES

PARTLY = "holds under only one reading of equation 2"
UNSUPPORTED = "does not hold under one reading, and is inconclusive under the other"
COMMON_ONLY = "ours-forest-common"


def claim_of(verdict: Verdict) -> str:
    """The name of a verdict's claim, without the reading."""
    return verdict.name.partition("/")[0]


def outcomes(verdicts: Iterable[Verdict]) -> dict[str, str]:
    """Each claim's outcome over both readings, by its name."""
    seen: dict[str, set[str]] = {}
    for verdict in verdicts:
        seen.setdefault(claim_of(verdict), set()).add(verdict.outcome)
    return {
        name: found.pop() if len(found) == 1 else PARTLY if HOLDS in found else UNSUPPORTED
        for name, found in seen.items()
    }


def findings(verdicts: list[Verdict]) -> str:
    """The claims listed by outcome."""
    texts = {claim_of(verdict): verdict.claim for verdict in verdicts}
    found, lines = outcomes(verdicts), []
    for heading in (HOLDS, PARTLY, FAILS, UNSUPPORTED, INCONCLUSIVE, NOT_TESTABLE):
        if names := [name for name, outcome in found.items() if outcome == heading]:
            lines += [f"- **{heading.capitalize()}:**", *(f"  - {texts[name]}" for name in names)]
    return "\n" + "\n".join(lines)


def reading_of(name: str) -> str:
    """The reading of equation 2 in a verdict's name, in brackets; nothing if it has none."""
    reading = name.partition("/")[2]
    return f" ({READING_NAMES[reading].lower()})" if reading else ""


def _bullets(verdicts: Iterable[Verdict]) -> str:
    return "\n" + "".join(f"\n- {v.claim}{reading_of(v.name)}: {v.estimate}" for v in verdicts)


def seeds(reruns: pd.DataFrame, verdicts: list[Verdict]) -> str:
    """How many of the verdicts the stored sets of seeds share, and which they do not."""
    tested = [verdict for verdict in verdicts if verdict.estimate]
    if not tested or not {verdict.corpus for verdict in tested} <= set(reruns["corpus"]):
        return "Those runs are of VRD and the simulated scenes. This corpus has had no such check."
    shaky = [verdict for verdict in tested if not verdict.steady]
    same = (
        f"{len(tested) - len(shaky)} of the {len(tested)} tests have the same outcome under all "
        f"{reruns['first_seed'].nunique()} sets of seeds."
    )
    return f"{same} These do not, and so are inconclusive:{_bullets(shaky)}" if shaky else same


def correction(verdicts: list[Verdict]) -> str:
    """How many of the decided verdicts survive Holm's correction, and which do not."""
    survives = [row["survives"] for row in records(verdicts)]
    weak = [verdict for verdict, stands in zip(verdicts, survives, strict=True) if stands is False]
    n = survives.count(True)
    text = f"Of the {n + len(weak)} tests that reach a decision, {n} survive it."
    return f"{text} These do not:{_bullets(weak)}" if weak else text


def front(verdicts: list[Verdict], title: str) -> str:
    """One finding for the book's front page."""
    found = outcomes(verdict for verdict in verdicts if not verdict.name.startswith(OURS))
    count = Counter(found.values())
    tested = len(found) - count[NOT_TESTABLE]
    rest = [
        f"{n} {words}"
        for n, words in (
            (count[FAILS], "failed"),
            (count[PARTLY] + count[UNSUPPORTED] + count[INCONCLUSIVE], "stayed in doubt"),
        )
        if n
    ]
    forest = {
        HOLDS: "holds",
        FAILS: "does not hold",
        PARTLY: "depends on how one formula is read",
        UNSUPPORTED: "finds no support",
        INCONCLUSIVE: "is in doubt",
        NOT_TESTABLE: "could not be tested",
    }[found["forest-macro"]]
    by_name = {verdict.name: verdict.outcome for verdict in verdicts}
    wins = [name for name, o in by_name.items() if o == HOLDS and name.startswith("forest-macro")]
    if wins and all(by_name[name.replace("forest-macro", COMMON_ONLY)] != HOLDS for name in wins):
        forest += ", and rests on rare words"
    return (
        f"- **{count[HOLDS]} of the {tested} claims that {plain(title)} can test held.** "
        + f"Of the first paper’s other claims, {listed(rest)}. " * bool(rest)
        + f"Its headline win over a random forest {forest}. "
        "[Verdicts](../book/verdicts.md)"
    )
