"""The Leeds study, set up for the first paper's claims."""

from dataclasses import replace

from locative import load_corpus, read_leeds
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol

#: The study's measurements of position and contact, which stand in for the paper's box features.
GEOMETRY = [
    "shortest_distance",
    "horizontal_distance",
    "contact_proportion",
    "above_proportion",
    "below_proportion",
    "bbox_overlap_proportion",
    "f_covers_g",
    "g_covers_f",
]
#: The paper's 150 clusters would outnumber the pairs, so there are two for each label.
PROTOCOL = Protocol(k=20, verdict_ks=(5, 10, 20, 40), folds=5)


def leeds_study(first_seed: int = 0) -> Study:
    """The merged judgements, with class names and geometry, scored in five folds by scene."""
    groups = {"geometry": GEOMETRY}
    corpus = load_corpus(read_leeds(), title="Leeds", exhaustive=True, groups=groups)
    return Study(corpus, replace(PROTOCOL, first_seed=first_seed))
