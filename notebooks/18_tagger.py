# %% [markdown]
# # With a modern encoder
#
# The classic descriptors know about colours and edges, and little about dogs. This chapter gives
# the system a pretrained encoder in their place, SigLIP {cite:p}`zhai2023`, and then builds the
# *tagger* that `locative concepts fit` makes by default. Both are our additions, and no figure
# here is the paper's. SigLIP learnt from a great many images on the web and their text, and we
# cannot rule out that some of our photographs were among them.
#
# The encoder needs PyTorch, which `make photos` installs. The first run downloads the model and
# encodes the photographs, at about four a second on one core. After that they come from the cache.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit
from skimage import data
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict

from locative.concepts.baselines import by_concept, score
from locative.concepts.review import review
from locative.concepts.selection import mentions
from locative.concepts.tagger import ConceptTagger
from locative.datasets.images import encode_images, encode_names
from locative.datasets.photo_corpora import load_photographs
from locative.verdicts import steadied
from studies.concepts import claims, tagging
from studies.concepts.figures import reliability_figure, tagged_figure, worded
from studies.concepts.measures import values
from studies.notebook import listed, say, show_figure, show_table, show_verdicts, stored

# %% [markdown]
# ## Images and names as vectors
#
# SigLIP turns an image into 768 numbers, and a piece of text into 768 more, so that the two point
# the same way when the text describes the image. It makes the image's vector by pooling 14 × 14
# patches, and a small object is easily lost in that. So we also pool each block of 2 × 2 patches
# by itself, and keep how well the best of those *regions* matches each concept's name.

# %%
coco = load_photographs("coco18", descriptor="encoder")
names = encode_names(coco.ontology.names)
X, _ = encode_images(list(coco.table["image"]), names)
whole, regions = np.hsplit(X, [768])
train, test = coco.rows("train"), coco.rows("test")
captions = coco.table.loc[train, ["text"]]

# %% [markdown]
# We chose this encoder on development images, over the smaller DINOv2 {cite:p}`oquab2023`, which
# cannot read names. The first two rows below learn from the captions or tags of 600 images. The
# next two learn nothing, and the last has both the text and the names.

# %%
encoders = stored("concept_encoders").set_index("method")

# %% tags=["remove-input"]
words = {"dinov2": "DINOv2, ridge regression", "siglip": "SigLIP, ridge regression"}
words |= {"whole": "The name against the image", "regions": "+ against its best region"}
shown = worded(encoders[["coco18", "nuswide1800"]], "Method", **words, tagger="The tagger")
caption = "The concepts' mean average precision, which needs no threshold."
show_table(shown, "encoder-choice", caption, encoders["corpus"].iloc[0])

# %% [markdown]
# ## One concept by hand
#
# Let us learn “bench”. A ridge regression finds the direction in which the images whose caption
# mentions one differ from the rest. Each image is scored by a regression that never saw it, and a
# logistic regression then weighs that score against the name's match.

# %%
bench = coco.ontology.names.index("bench")
said = mentions(captions, coco.ontology)[:, bench]
held_out = cross_val_predict(Ridge(alpha=1), whole[train], said.astype(float), cv=5)
clues = np.c_[held_out / held_out.std(), 100 * regions[train, bench]]
odds = LogisticRegression().fit(clues, said).decision_function(clues)

# %% [markdown]
# Those are the log-odds that a caption would *mention* a bench. We want the chance that one is
# *there*, and a caption's silence is no denial: this is learning from positive and unlabelled data.
# {cite:t}`elkan2008` showed how to estimate the share of true cases that get a mention. It is the
# mean chance of a mention, among the images that have one.

# %%
recall = expit(odds[said]).mean()
chance = expit(odds + 1.1 - 1.5 * np.log(recall))
rates = {"mentioned": said.mean(), "by Elkan and Noto": said.mean() / recall, "ours": chance.mean()}
pd.Series(rates | {"true": coco.truth("train")["bench"].mean()}).round(3)

# %% [markdown]
# Their estimate assumes that mentions fall at random among the true cases. But captions name what
# is large and central, so it comes out too low, and we raise the odds further. For something that
# is as often in the background as a bench, even that falls short.
#
# The two constants were chosen on development images, and are the same for every concept and every
# collection. Tags get −0.9 in place of 1.1, because they are more often wrong. The estimate also
# needs images that can be told apart, so a concept that has not been learnt gets no correction.
#
# ## The tagger
#
# `ConceptTagger` does this for every concept. It also leans on the name alone where there are few
# mentions, and gives a concept to any image with a score of 0.35 or more. It sees no human label.

# %%
tagger = ConceptTagger(coco.ontology, names).fit(X[train], captions)
chosen, scores = tagger.annotate(X[test])
pd.Series(score(coco.truth("test"), chosen, scores)).round(3)

# %% [markdown]
# Scores are one thing, and answers another. Here it is on photographs from somewhere else
# altogether. The coffee, the rocket and the bricks show none of its concepts.

# %%
samples = [data.astronaut(), data.chelsea(), np.dstack([data.camera()] * 3)]
samples += [data.coffee(), data.rocket(), np.dstack([data.brick()] * 3)]
on_samples = tagger.predict_proba(tagging.encode_pixels(samples, names))

# %% tags=["remove-input"]
caption = "The two highest scores for each photograph. All are CC0 or in the public domain."
chart = tagged_figure(samples, on_samples[coco.scored])
show_figure(chart, "encoder-samples", caption, "trained on coco18; scikit-image's samples")

# %% [markdown]
# Look at the rocket's score for “person”. Most outdoor scenes in training had someone in them, and
# the tagger carries that expectation to scenes unlike any that it has seen.
#
# ## Beside its peers
#
# The first thing that anyone would try is the encoder with no training, giving each image the name
# that best completes “a photo of a …”. The paper's run 3 is here too, with SigLIP's vectors as its
# histograms: each number becomes two bins, for its positive and its negative part. Unlike the
# tagger, it has thresholds that were tuned on human labels. The last row is the tagger trained on
# such labels in place of text.

# %%
nuswide = load_photographs("nuswide1800", descriptor="encoder")
results = {corpus: tagging.results(corpus) for corpus in (coco, nuswide)}
on_coco = values(results[coco])

# %% tags=["remove-input"]
for corpus, name in ((coco, "coco"), (nuswide, "nuswide")):
    caption = f"{len(corpus.scored)} concepts on the test images, with 95% intervals."
    shown = worded(results[corpus], "Method", run3="The paper's run 3, tuned on labels")
    show_table(shown, f"encoder-{name}", caption, corpus.title)

# %% [markdown]
# On nuswide1800, “text” includes the optimistic stand-in for each URL.
#
# ## Where captions fall short
#
# A mean hides which concepts are hard. The first columns below are what `locative concepts fit`
# reports, with no labels: *held out* is how often an image that mentions the concept outscores one
# that does not. The last are what `locative concepts evaluate` reports.

# %%
learnt = review(captions, coco.ontology, tagger.held_out_)[["mentions", "words", "held_out"]]
each = learnt.join(
    by_concept(coco.truth("test"), chosen)[["precision", "recall", "f1"]], how="inner"
)

# %% tags=["remove-input"]
words = {column: column.replace("_", " ").capitalize() for column in each}
show_table(worded(each, "Concept", **words), "encoder-concepts", "Each concept.", coco.title, 2)
say(f"The hardest are {listed(each['f1'].nsmallest(3).index)}, which are often in the background.")

# %% [markdown]
# ## What a score means
#
# A score is meant as the chance that the concept is there. To check that, we group the test images'
# scores into bands, and count how many in each band are true. On the dotted line, they agree.

# %%
sizes = {coco: [100, 600, 6000], nuswide: [100, 600]}
bands = pd.concat([tagging.reliability(corpus, counts) for corpus, counts in sizes.items()])
gaps = tagging.calibration_gaps(bands)

# %% tags=["remove-input"]
titles = f"{coco.title}; {nuswide.title}"
caption = "Scores from pixels alone against the truth, with no human label used in training."
show_figure(reliability_figure(bands), "encoder-reliability", caption, titles)
caption = "The mean gap between a band's score and its share of true cases, for scores from 0.1."
show_table(gaps, "encoder-calibration", caption, titles)

# %% [markdown]
# ## The verdicts again
#
# Weak descriptors can hide a real gain, since better lists are no use to a classifier that cannot
# see the difference. They can also flatter context, since any hint is welcome to a classifier that
# is guessing. So we put the main claims to the test again, with the paper's system on SigLIP.

# %%
reruns = stored("concept_seeds_encoder").to_dict("records")
verdicts = steadied(claims.verdicts(coco, nuswide, claims.REPEATED), reruns)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-encoder")

# %% [markdown]
# ## In short

# %% tags=["remove-input"]
mf = on_coco["mf_samples"]
say(
    f"""
    - **Our own tagger needs no human labels.** With a pretrained encoder and coco18's captions, its
      mean F1 score per photograph is {mf["tagger"]:.2f}, against {mf["constant"]:.2f} for always
      answering “person”. [With a modern encoder](../notebooks/18_tagger.ipynb)
    """,
    name="front-tagger",
)

# %% [markdown]
# ## Try it
#
# Learn “airplane” by hand in place of “bench”. How much of its true rate do the captions already
# give? Then fit the tagger on `X[:100]` and `captions[:100]`, and read its `review`.
