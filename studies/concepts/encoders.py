"""Compare the encoders on development images: `python -m studies.concepts.encoders`."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize

from locative.concepts.corpus import PhotoCorpus
from locative.concepts.selection import mentions
from locative.concepts.tagger import ConceptTagger
from locative.datasets.images import describe_images, encode_images, encode_names
from locative.datasets.photo_corpora import load_photographs

TRAINING, DEVELOPMENT = 600, 500


def compare(corpus: PhotoCorpus) -> dict[str, float]:
    """The mean average precision of the concepts, which needs no threshold."""
    train = np.random.default_rng(0).permutation(np.flatnonzero(corpus.rows("train"))[:2400])
    train, tune = train[:TRAINING], np.flatnonzero(corpus.rows("tune"))[:DEVELOPMENT]
    paths, texts = list(corpus.table["image"].iloc[np.r_[train, tune]]), corpus.table.iloc[train]
    names = encode_names(corpus.ontology.names)
    X = encode_images(paths, names)[0]
    whole, regions = np.hsplit(X, [names.shape[1]])
    halves = (np.hsplit(bins, 2) for bins in describe_images(paths, "dinov2")[0].values())
    dinov2 = np.hstack([normalize(positive - negative) for positive, negative in halves])

    def ridge(vectors: np.ndarray) -> np.ndarray:
        seen, new = np.split(vectors, [len(train)])
        model = Ridge(alpha=3 * seen.var(axis=0).sum())
        return model.fit(seen, mentions(texts, corpus.ontology).astype(float)).predict(new)

    tagger = ConceptTagger(corpus.ontology, names).fit(X[: len(train)], texts)
    scores = {
        "dinov2": ridge(dinov2),
        "siglip": ridge(whole),
        "whole": whole[len(train) :] @ names.T,
        "regions": whole[len(train) :] @ names.T + regions[len(train) :],
        "tagger": tagger.predict_proba(X[len(train) :]).to_numpy(),
    }
    truth = corpus.labels.iloc[tune]
    kept = (truth.any() & truth.columns.isin(corpus.scored)).to_numpy()
    return {k: average_precision_score(truth.loc[:, kept], s[:, kept]) for k, s in scores.items()}


if __name__ == "__main__":
    table = pd.DataFrame({n: compare(load_photographs(n, None)) for n in ("coco18", "nuswide1800")})
    about = {"corpus": "coco18 and nuswide1800, development images", "seed": 0}
    table = table.assign(**about, command="python -m studies.concepts.encoders")
    table.to_csv("results/concept_encoders.csv", index_label="method", float_format="%.4f")
