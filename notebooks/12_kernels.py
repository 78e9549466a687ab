# %% [markdown]
# # Descriptors, kernels and classifiers
#
# Step 3 trains support vector machines (SVMs) on each concept's list. An SVM never looks at an
# image. It sees only a *kernel*: a number for each pair of images that says how alike they are.
# This chapter builds the paper's two kernels, and then the classifiers on top of them.

# %%
import numpy as np
import pandas as pd
from PIL import Image
from skimage import data

from locative.concepts.descriptors import describe
from locative.concepts.kernels import combine, context_weights, intersection
from locative.datasets.images import VISUAL_WORDS
from studies.concepts import figures
from studies.notebook import say, show_figure, show_table, stored

# %% [markdown]
# ## An image as histograms
#
# Our copy of the paper does not say which descriptors it used. We compute four of its
# vintage, and call them *classic*. Each is a histogram: of colours, of small patterns of light and
# dark, of the directions of edges, and of *visual words*, which are 512 typical patches that we
# learnt once from a few sample photographs.

# %%
vocabulary = np.load(VISUAL_WORDS)
histograms = describe(Image.fromarray(data.chelsea()), vocabulary)

# %% tags=["remove-input"]
show_figure(
    figures.descriptor_figure(data.chelsea(), histograms),
    "kdevir-descriptors",
    "The classic descriptors, on a square-root scale. Photograph by Stefan van der Walt, CC0.",
    "none; a sample photograph from scikit-image",
)

# %% [markdown]
# ## CCHIK: how much histograms overlap
#
# Lay one histogram over another, and measure the area that they share. That is the *histogram
# intersection*: 1 for identical histograms, and 0 for ones with nothing in common. The paper's
# equation 2 averages it over the set $F$ of descriptors, and calls the result CCHIK, for convex
# combination of histogram intersection kernels.
#
# $$K^{(0)}(x, y) = \frac{1}{|F|} \sum_{f \in F} \sum_b \min(x_{fb},\, y_{fb})$$
#
# Let us compare four photographs, two of which are halves of one.

# %%
photographs = {"cat, left": data.chelsea()[:, :225], "cat, right": data.chelsea()[:, 225:]}
photographs |= {"coffee": data.coffee(), "rocket": data.rocket()}
described = [describe(Image.fromarray(pixels), vocabulary) for pixels in photographs.values()]
X = combine({name: np.array([one[name] for one in described]) for name in histograms})
K0 = np.minimum(X[:, None], X[None, :]).sum(axis=2)  # `combine` has already divided by |F|
assert np.allclose(K0, intersection(X))  # the package's, which is faster

# %%
names, samples = list(photographs), "none; sample photographs from scikit-image"
show_table(pd.DataFrame(K0, names, names), "kdevir-cchik", "CCHIK.", samples, digits=2)

# %% [markdown]
# Each image matches itself perfectly, and the halves of the cat are the closest pair. But unrelated
# photographs overlap a good deal too, which is a warning of how little these descriptors know.
#
# ## CDK: alike if their neighbours are alike
#
# The *context-dependent kernel* lets text have a say. Link two images when they are on the same
# concept's list, or more faintly when the ontology links their concepts. Let $P$ hold those links,
# with each column scaled to sum to 1. The paper's equation 3 then adds to each pair's similarity
# some of the similarity between their neighbours, again and again until nothing changes:
#
# $$K^{(t+1)} = K^{(0)} + \gamma\, P K^{(t)} P^\top$$
#
# Suppose that the text says “cat” for both halves, “cup” for the coffee, and nothing for the
# rocket. $L$ says which images (rows) have which concepts (columns).

# %%
L = np.array([[1, 0], [1, 0], [0, 1], [0, 0]])
shared = L @ L.T
P = shared / np.maximum(shared.sum(axis=0), 1)
K, gamma = K0, 0.5
for _ in range(50):
    K = K0 + gamma * P @ K @ P.T

# %%
show_table(pd.DataFrame(K, names, names), "kdevir-cdk", "CDK, with γ = ½.", samples, digits=2)

# %% [markdown]
# Among different images, the halves of the cat gain the most, and the rocket's row is unchanged.
#
# That loop would be costly with a row and a column for thousands of images. But links pass only
# through concepts, so the result is always $K^{(0)} + L W L^\top$, where $W$ has just a row and a
# column for each *concept*. The package iterates on $W$ instead.

# %%
W = context_weights(X, L, related=np.eye(2), gamma=gamma)
assert np.allclose(K, K0 + L @ W @ L.T)

# %% [markdown]
# A new image is handled in the same way: its row of $L$ holds the concepts that its URL names, and
# if there are none, its similarities are CCHIK's.
#
# Notice the risk. In training, $L$ holds the very lists that the SVMs are learning to predict, so
# they lean on it. An image that arrives with no URL takes that support away.
#
# ## From a kernel to an annotation
#
# Each concept gets $n$ SVMs, each trained on its own random draw, with replacement, of positive
# images from the concept's list and negative ones from other lists. No negative may mention the
# concept or any of its children, strong or weak. A fold of the images is kept out of each draw.
# Those, and any others that were not drawn, *calibrate* the SVM, turning its output into a
# probability. The [next chapter](13_runs.ipynb) trains one by hand.
#
# A new image passes through three levels of selection. A concept must win enough of its SVMs'
# votes; their mean probability must reach a threshold; and it must be among the image's top $k$.
# Last, each chosen concept brings in its predecessors, so that “dog” adds “animal”. The thresholds
# are tuned for each run on the tuning images, which is the only use of people's labels.
#
# ## Speed and memory
#
# Five thousand images make over twelve million pairs, each with 2,500 bins to compare.
# scikit-learn has no intersection kernel, though one can be had from its Manhattan distances. Ours
# is a compiled loop that compares three images with three at a time, so that each number fetched
# from memory is used several times. It uses every core, but `make bench` gives it one, as
# scikit-learn has.

# %% tags=["remove-input"]
speed = stored("kernel_speed")
about = speed.iloc[0]
show_table(
    speed[["method", "seconds", "speedup"]],
    "kdevir-speed",
    f"Comparing {about.images:,} histograms of {about.bins:,} bins with as many others "
    f"({about.machine}; the best of several timings, in processor time).",
    about.corpus,
    digits=2,
)
say(f"The results differ by at most {speed['largest difference'].max():.0e}.")

# %% [markdown]
# Up to 6,000 images, all the SVMs share one kernel matrix. Beyond that it is never built: each SVM
# computes the part for its own draw, and the rest is done a block of rows at a time. So memory
# grows with the number of images and not with its square.

# %% tags=["remove-input"]
memory = stored("kernel_memory")
show_table(
    memory.drop(columns=["corpus", "seed"]),
    "kdevir-memory",
    "Peak memory allocated to train on and annotate the images, their descriptors included "
    "(4 concepts, m = 500, n = 1).",
    memory.corpus[0],
)

# %% [markdown]
# ## Try it
#
# Set `gamma` to 0.9. How much of the halves' similarity is then owed to the text? Then give the
# rocket the wrong concept, with a last row of `[1, 0]` in `L`, and see what one bad URL does.
