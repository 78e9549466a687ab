# %% [markdown]
# # Choosing training images
#
# A classifier needs examples, and nobody has labelled any. Step 2 of the system gives each concept
# a *list* of the images whose text speaks most clearly of it. This chapter shows how, and then
# uses people's labels, which training never sees, to find out how good the lists are.

# %%
import pandas as pd

from locative.concepts.selection import Lexicon, evidence
from locative.datasets.knowledge import ontology_for
from locative.datasets.photo_corpora import load_photographs
from studies.concepts import experiments
from studies.notebook import say, show_table

# %% [markdown]
# ## Three kinds of evidence
#
# An image $i$ has a weight for each concept $c$:
#
# $$w_{ic} = \frac{\mathrm{BM25}_{ic}}{\max_j \mathrm{BM25}_{jc}}
#   + \frac{\mathrm{RR}_{ic}}{\max_j \mathrm{RR}_{jc}} + \vartheta\,[\text{the URL names } c]$$
#
# - **BM25** is a search engine's score for the image's text. It rises with each mention of the
#   concept, and falls as the text grows longer.
# - The **reciprocal rank** RR is 1 if the concept is the first tag, ½ if it is the second, and so
#   on. With no tags, the caption's words serve. People tend to name the main subject first.
# - The **constant** $\vartheta$, which we set to ½, rewards a URL that names the concept.
#
# Here are five invented images, weighed for “dog”. Any of the concept's words counts as a mention.

# %%
images = pd.DataFrame(
    [
        ("Dog asleep", "", "rex/dog.jpg"),
        ("A man crosses a busy street in the rain with his dog", "", ""),
        ("", "poodle park summer", ""),
        ("", "", "my_dogs/0042.jpg"),
        ("A hot dog with mustard", "", ""),
    ],
    columns=["text", "tags", "url"],
)
parts = evidence(images, Lexicon(ontology_for(["dog"]).concepts))

# %% tags=["remove-input"]
weighed = pd.DataFrame({name: part[:, 0] for name, part in parts.items()})
weighed = images.join(weighed.assign(weight=weighed.sum(axis=1)))
show_table(weighed, "kdevir-weights", "Weights for “dog”.", "none; invented text", digits=2)

# %% [markdown]
# The image that is plainly *about* a dog comes first, and the passing mention comes well behind.
# The poodle is found through the ontology, and the hot dog is not mistaken for one.
#
# A concept's list is its $m$ heaviest images. Then the lists are *merged* upwards along the strong
# edges, so that every image on the list for “dog” joins the list for “animal”.
#
# ## Two corpora
#
# We use two collections of real photographs, each labelled by people. The book shows none of their
# photographs or text, which are for research only.
#
# - **coco18** has 8,000 photographs from COCO, each with one caption, and 18 concepts. We derive
#   two parents, “animal” and “vehicle”, and report them apart. It has no tags and no URLs.
# - **nuswide1800** is a small part of NUS-WIDE: Flickr photographs with their owners' tags, and 81
#   concepts that form a real hierarchy. Many images have no tags. It has no URLs either, but each
#   image was filed under one word, which stands in for one. That word is right far more often than
#   a real address would be, so whatever uses it is *optimistic*.
#
# Each is split in three. The system trains on the text of the first part, sets its thresholds on
# the labels of the second, and is scored on the third.

# %%
coco, nuswide = (load_photographs(name, descriptor=None) for name in ("coco18", "nuswide1800"))

# %% tags=["remove-input"]
sizes = {
    corpus.title: {
        "Train": corpus.rows("train").sum(),
        "Tune": corpus.rows("tune").sum(),
        "Test": corpus.rows("test").sum(),
        "Concepts scored": len(corpus.scored),
        "Labels an image": corpus.truth("test").sum(axis=1).mean(),
        "Strong edges": sum(edge.type == "is-a" for edge in corpus.ontology.edges),
        "Weak edges": sum(edge.type != "is-a" for edge in corpus.ontology.edges),
    }
    for corpus in (coco, nuswide)
}
sizes = pd.DataFrame.from_dict(sizes, "index")
show_table(sizes, "kdevir-corpora", "Images and concepts.", "coco18 and nuswide1800", digits=1)

# %% [markdown]
# ## How good are the lists?
#
# *Precision* is the share of a list that really shows its concept, and *recall* is the share of
# the concept's images that are on the list. Both are means over concepts. The first three rows add
# the ontology a piece at a time, with $m = 1000$. The others keep only each concept's ten heaviest
# images, to show how well each kind of evidence ranks them.

# %%
on_coco, on_nuswide = experiments.list_quality(coco), experiments.list_quality(nuswide)

# %% tags=["remove-input"]
show_table(on_coco, "kdevir-lists-coco", "Lists from captions.", "coco18, training images")
show_table(
    on_nuswide,
    "kdevir-lists-nuswide",
    "Lists from tags and the URL stand-in.",
    "nuswide1800, training images",
)
for name, table in (("coco18", on_coco), ("nuswide1800", on_nuswide)):
    before, after = table.loc["names alone"], table.loc["+ merging"]
    say(f"""
        On {name}, the ontology takes recall from {before.Recall:.2f} to {after.Recall:.2f}, and
        precision from {before.Precision:.2f} to {after.Precision:.2f}.
    """)

# %% [markdown]
# Look at the gap between precision and recall. A caption errs mostly by silence: it names the
# subject and leaves out the car behind it. So its positive examples are fairly clean, but many
# *negative* examples show the concept after all. That is the noise that the classifiers of the
# next chapter have to bear.
#
# More words also bring more mistakes, above all in tags, which have no sentence around them. A
# diver's “anemone” is not the flower that WordNet thinks of first.
#
# In the last rows, compare “Concepts with images” as well as precision. A source that is accurate
# but often silent, as the URL is, leaves some concepts with nothing to learn from.
