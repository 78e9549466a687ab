# %% [markdown]
# # Depth, on simulated scenes
#
# The paper concludes that depth helps. None of our real corpora has depth ratings, so we test that
# on a simulation. **Everything of ours on this page is simulated.** It shows what the method can
# do, and is no evidence about how people speak.
#
# Each scene is two or three solid boxes of realistic size, seen by a pinhole camera. Our rules
# score each preposition on the true 3D arrangement, and a noisy annotator ticks it with about that
# probability. The rules were set to match the size of the paper's corpus, and never tuned to its
# scores.

# %%
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from locative import ClusterLabeller, Cut, compare, load_corpus
from locative.metrics import evaluate
from locative.relations.paper import make_features
from studies.notebook import say, show_table
from studies.relations import paper_tables

corpus = load_corpus("simulated")
words = corpus.Y[corpus.development].sum(axis=1).mean()

# %% [markdown]
# Several of the rules depend on depth, so the information is there. But depth has three columns
# beside GloVe's 100, and k-means weighs them all alike. As an experiment of our own, we also shrink
# GloVe's columns after scaling. Every model gives the same number of words per pair, so no gain
# comes from a lower threshold.

# %%
models = {}
for weight in (1, 1 / 4, 1 / 16):
    for features, others in (("GloVe+GF", 13), ("GloVe+GF+DF", 16)):
        shrink = FunctionTransformer(np.dot, kw_args={"b": np.diag([weight] * 100 + [1] * others)})
        model = make_pipeline(make_features(features, corpus), shrink, ClusterLabeller(n_init=3))
        models[weight, features] = model, Cut(words=words)
result = compare(corpus, models)

# %% tags=["remove-input"]
accuracy = result.by_seed()["accuracy"].groupby(level=[0, 1]).mean().unstack()[::-1]
accuracy["Gain from depth"] = [
    result.lead((w, "GloVe+GF+DF"), (w, "GloVe+GF")) for w in accuracy.index
]
table = accuracy.rename(index="{:g}".format).rename_axis("Weight of language")
caption = "Test accuracy with equation 2 as printed. The paper's weight is 1."
show_table(table, "simulated-depth", caption, paper_tables.with_depth(corpus))
papers, *_, least = accuracy["Gain from depth"]
pair = corpus.Y[corpus.development].sum(axis=0).argsort()[-2:]
constant = evaluate(result.Y, np.tile(np.isin(range(len(corpus.labels)), pair), (len(result.Y), 1)))
say(f"""
    The scenes have {len(corpus.pairs):,} pairs, with {words:.2f} labels per pair. Always answering
    the two commonest words scores {constant["accuracy"]:.3f}. With the paper's scaling, true depth
    changes accuracy by {papers}. With language at a sixteenth of its weight, the change
    is {least}. The paper reports 0.025, together with a lower threshold.
""")

# %% [markdown]
# Our rules look mostly at geometry, so these scenes favour a low weight. The general lesson is that
# under equal scaling a kind of feature counts by its number of columns, however useful it is.
#
# `make book CORPUS=simulated` runs all of Part I on these scenes.
