"""Build the two corpora's ontologies again: `python -m studies.concepts.ontologies`.

Wikipedia's leads change, so the results are shipped, and the book reads those.
"""

from locative.datasets.concept_files import write_ontology
from locative.datasets.knowledge import ontology_for
from locative.datasets.photo_corpora import ONTOLOGIES, read_corpus

# Where the sense that is chosen automatically has a gloss that is plainly not the one meant.
PINNED = {
    "coco18": {},
    "nuswide1800": {"castle": "castle.n.02", "fire": "fire.n.03", "harbor": "seaport.n.01"},
}

if __name__ == "__main__":
    for name, senses in PINNED.items():
        _, labels = read_corpus(name)
        write_ontology(ontology_for(list(labels), senses), ONTOLOGIES / f"{name}.json")
