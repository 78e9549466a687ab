# %% [markdown]
# # Features
#
# The paper describes a pair in three ways: by what the two objects *are* (language), by where
# their boxes lie (geometry), and by how far away they are (depth). Each is a scikit-learn
# transformer that takes the pairs table and gives named columns.
#
# We work through them on one invented pair, a person and a bicycle in an image of 400 by 300
# pixels, small enough to check with a pencil.

# %%
import pandas as pd
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import locative
from locative.datasets.vrd import read_depth_orders
from locative.relations.paper import make_features
from studies.notebook import plain, say, show_figure, show_table
from studies.relations import figures
from studies.relations.depth_check import depth_agreement

pair = pd.DataFrame({"subject": ["person"], "object": ["bicycle"]})
pair[["image_width", "image_height"]] = 400, 300
pair[["subject_xmin", "subject_ymin", "subject_xmax", "subject_ymax"]] = 100, 30, 220, 190
pair[["object_xmin", "object_ymin", "object_xmax", "object_ymax"]] = 180, 130, 360, 250

# %% [markdown]
# ## Language
#
# A class name has to become numbers. The paper tries four encodings:
#
# - **LE**, label encoding, numbers the classes. It is compact, but makes neighbours of classes
#   that merely follow each other in the alphabet.
# - **IV**, indicator vectors, gives each class a column. No class is nearer to one than to another.
# - **GloVe** {cite:p}`pennington2014` and **W2V**, word2vec {cite:p}`mikolov2013`, give each name a
#   vector learnt from text, so that what is known about cars can carry over to vans. A name of
#   several words gets the mean of their GloVe vectors.
#
# `locative.glove` looks the names up. The subject's 50 columns come first, then the object's.

# %%
words = locative.WordVectors(locative.glove(["person", "bicycle"]))
words.fit_transform(pair).shape

# %% [markdown]
# ## Figure 2: geometry
#
# The thirteen geometric features, GF, come from {cite:t}`muscat2017`, and keep the paper's numbers.
# Subscript 0 is the subject and 1 the object. $A$ is a box's area, and $d$ the distance between
# the two centres.
#
# | Feature | Meaning | Formula |
# |---|---|---|
# | F2, F3 | Each box's share of the image | $A_0 / A_I$, $A_1 / A_I$ |
# | F4 | Relative size | $A_0 / A_1$ |
# | F5 | Distance, in image diagonals | $d / d_I$ |
# | F6 | Overlap, as a share of the smaller box | $A_\cap / \min(A_0, A_1)$ |
# | F7 | Distance, in box widths | $2d / (\sqrt{A_0} + \sqrt{A_1})$ |
# | F8 | The subject's sector, seen from the object | 0 east, 1 north, 2 west, 3 south |
# | F9, F11 | Where the object starts, along the subject | $(a_1 - a_0) / (b_0 - a_0)$ |
# | F10, F12 | Where the object ends, along the subject | $(b_1 - a_0) / (b_0 - a_0)$ |
# | F13, F14 | Each box's shape | width / height |
#
# For F9 and F10, $a$ and $b$ are a box's near and far sides, measured from the left of the image.
# For F11 and F12 they are measured from the bottom.

# %%
geometry = locative.GeometricFeatures()
pd.Series(geometry.transform(pair)[0], index=geometry.get_feature_names_out()).round(3)

# %% tags=["remove-input"]
show_figure(
    figures.figure_2(pair),
    "figure-2",
    "Figure 2. The geometric features of the worked pair.",
    "none; an invented pair",
)

# %% [markdown]
# To check one: the person spans 100 to 220 across the image and the bicycle starts at 180, so F9
# is $(180 - 100) / (220 - 100)$. The bicycle starts two thirds of the way across the person.
#
# ## Depth
#
# The paper's annotators rated each object's distance from 0 to 100. The depth features, DF, are
# the two ratings divided by 100 (F15 and F16) and their difference (F17).
#
# Most corpora have no depth. Locative then estimates it from the fact that nearer things usually
# reach lower in a photograph: $1 - y_{\max} / \text{image height}$. The feature names say so.

# %%
depth = locative.DepthFeatures().fit(pair)
pd.Series(depth.transform(pair)[0], index=depth.get_feature_names_out()).round(3)

# %% [markdown]
# How good is that estimate? In Google Research's
# [2.5VRD](https://github.com/google-research-datasets/2.5vrd) (CC BY 4.0), annotators said which of
# two objects is the closer. We take the validation pairs on which they agreed, and count how often
# the estimate puts the two in the same order.

# %%
orders = read_depth_orders()
agreement = depth_agreement(orders)

# %% tags=["remove-input"]
show_table(agreement, "depth-check", "Agreement with people's depth order.", "2.5VRD")
agrees, ties = agreement.iloc[0]
say(f"""
    With ties settled by a coin, the estimated depth orders **{agrees + ties / 2:.1%}** of these
    {len(orders):,} pairs as people do. But it is only vertical position, much of which the
    geometric features already hold. So it cannot test the paper's claim that *real* depth helps.
""")

# %% [markdown]
# ## Putting them together
#
# A *feature set* such as GloVe+GF+DF sets its parts side by side, and scales every column to zero
# mean and unit variance. In scikit-learn's terms that is a union and a scaler.

# %%
corpus = locative.load_corpus()
union = make_union(
    locative.WordVectors(corpus.glove), locative.GeometricFeatures(), locative.DepthFeatures()
)
features = make_pipeline(union, StandardScaler())

# %% [markdown]
# `make_features` builds the same pipeline from the set's name. The scaling is learnt from the
# training rows alone, so that held-out rows leak nothing.

# %%
features = make_features("GloVe+GF+DF", corpus)
X = features.fit_transform(corpus.pairs[corpus.train])
X_validation = features.transform(corpus.pairs[corpus.validation])
X.shape, X_validation.shape

# %% tags=["remove-input"]
language = words.transform(pair).shape[1]
say(f"""
    Those are the pairs of {plain(corpus.title)}. Every column now weighs the same in a distance,
    and {language} of these {X.shape[1]} are language. So a difference of class counts for far more
    with k-means than a difference of geometry. [Results](05_results.ipynb) measures what that
    costs.
""")

# %% [markdown]
# ## Try it
#
# Move the bicycle to the left of the person, by setting `object_xmin` and `object_xmax` to 0 and
# 90. Work out F6, F8 and F9 with a pencil, then run the cells again to check.
