# %% [markdown]
# # Model card: the ready model
#
# Locative ships with one trained model, so that `locative predict` works offline straight after
# installing. Given two class names and two boxes, it gives every spatial preposition that fits, the
# most natural first, each with the chance that it is true. It is meant for describing a detector's
# output, for suggesting labels that a person will check, and as a baseline.
#
# [Are the answers true?](16_truth.ipynb) scores it on true and false statements, and the
# [explorer](../book/explorer.md) lets you try it. This page says how it was made, and compares it
# with VRD's labels, whichever corpus the rest of the book was built on.

# %%
import locative
from studies.notebook import say, show_table
from studies.truth import card

model = locative.ready_model()
vrd = locative.load_corpus("vrd")
test = vrd.pairs[vrd.test]
locative.predict(test[:3])[["subject", "predicted", "object"]]

# %% [markdown]
# ## What it learnt from
#
# It never saw a pixel. It is two small networks, each trained to copy a larger teacher.
#
# What is natural
# : The teacher is the network of [Better models](14_better_models.ipynb). It learnt which words the
#   annotators of VRD's 4,000 training images chose {cite:p}`lu2016`. They never say “far from”, so
#   we give that up to 40% of the choice where it is true.
#
# What is true
# : The teacher learnt from three sources. One is VSR's true and false statements
#   {cite:p}`liu2023`, less every photograph of its test split. Another is VRD's training labels,
#   with what they imply: if the cup is on the table, the table is not on the cup. The third is a
#   fixed geometric rule, with a small weight, on pairs that nobody labelled. Its chances are
#   calibrated on held-out VSR images. Where it doubts a label that a person gave, the label wins.
#
# Only meanings have true and false judgements. A narrower word has its meaning's chance, lowered by
# a rule of ours: “over” needs the boxes in line, “adjacent to” needs them side by side, and
# “inside” needs a landmark that can hold things. So trust those chances less. We cannot show where
# “across” and “outside of” hold, so it never gives them.
#
# The file holds the weights, counts of prepositions, and rows of GloVe {cite:p}`pennington2014`,
# which is in the public domain. VSR is under Apache-2.0, COCO's boxes are under CC BY 4.0, and the
# copy of VRD that we use states no terms. After `make data`, `make model` rebuilds the file.

# %% tags=["remove-input"]
show_table(card.facts(model), "ready-facts", "The ready model.", "VRD and VSR")

# %% [markdown]
# ## What holds by construction
#
# - **A mirror swaps left and right, and changes nothing else.** The networks see each pair turned
#   so that its subject is on the right.
# - **Converses agree.** Each pair is judged from both sides, so “A is above B” and “B is below A”
#   have one chance.
# - **No two answers clash.** The chances of opposed words sum to at most 1, so only one can pass
#   the default threshold.
# - **Contact needs contact.** On, in and against fade as the boxes part, and are never given by
#   default across a gap of 2% of the image's diagonal.
#
# ## Against VRD's labels
#
# VRD's labels are true but incomplete, so a further word is no mistake. Two measures suit them.
# *Labels found* is the share of labels whose meaning is given. *First word* is the accuracy of the
# most natural word alone, where “next to” is wrong if the annotator wrote “beside”.

# %%
scores = card.scores(test)
by_word = card.word_table(test)

# %% tags=["remove-input"]
caption = f"The {len(test):,} test pairs, with 95% intervals over images."
show_table(scores, "ready-scores", caption, vrd.title)
say("Averages hide a good deal, so here is each word.")
show_table(by_word, "ready-labels", "The share of each word's test labels.", vrd.title, digits=2)

# %% [markdown]
# ## Classes that it has not seen
#
# It knows the classes of VRD, COCO and Pascal VOC. Any other name is looked up in GloVe, if you
# have fetched it. A name with no vector is judged from the boxes and the other name. To see what
# names are worth, we hide them. A new name that has a vector should fall between these rows.

# %%
hidden = card.without_names(test)

# %% tags=["remove-input"]
show_table(hidden, "ready-new-classes", "The same measures with names hidden.", vrd.title)

# %% [markdown]
# ## Limits
#
# - **It has no depth and no pixels.** Boxes that overlap may hold things that are far apart, so it
#   can put a handbag “on” a passer-by. “Behind” and “in the front of” are guesses from the classes,
#   the sizes and where the boxes end. It almost never says “against”.
# - **It assumes an upright, everyday photograph**, not an aerial view, a document or a medical
#   image.
# - **Left and right are the viewer's**, never the object's own.
# - **It leans on the nouns.** An unusual arrangement, such as a horse on a person, may be missed.
#   Do not rely on it where a wrong answer could do harm.
# - **It speaks as VRD's annotators did**, “in the front of” included, and inherits their habits and
#   those of GloVe's text. For other words or another language, [train your
#   own](../book/training.md).
