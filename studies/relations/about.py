"""What a reader should know of a corpus before reading its results."""

from locative.relations.corpus import Corpus
from studies.notebook import plain, quoted


def about_corpus(corpus: Corpus) -> str:
    """A paragraph on its source and split, and on each thing that is unusual in it."""
    depth = f"Wherever depth is used, it is **{corpus.depth}**."
    notes = [
        f"This build's corpus is **{plain(corpus.title)}**, {corpus.credit}.",
        depth if corpus.has_boxes else "It has no boxes, so geometry and depth are left out.",
        f"It is split by {corpus.split_by}.",
    ]
    images = corpus.pairs["image"]
    if shared := images[corpus.test & images.isin(images[corpus.development])].nunique():
        notes.append(
            f"{shared:,} images have pairs on both sides of the test split, which may flatter "
            "scores."
        )
    if corpus.votes is not None:
        notes.append(
            f"Its {len(corpus.votes):,} judgements by {corpus.votes['annotator'].nunique():,} "
            "people are merged into one row for each pair."
        )
    if corpus.groups:
        notes.append(f"Its own features join the tables as {quoted(corpus.groups)}.")
    if corpus.unlabelled:
        notes.append(f"{corpus.unlabelled:,} pairs have no label, and are left out.")
    if corpus.stand_ins:
        notes.append(
            f"GloVe has no vector here for {quoted(corpus.stand_ins[:20])} "
            f"({len(corpus.stand_ins)} in all). Each gets a random vector instead, which tells it "
            "from other classes and no more."
        )
    return " ".join(notes)
