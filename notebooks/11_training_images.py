# %% [markdown]
# # Choosing training images
#
# A classifier needs examples, and nobody has labelled any. Step 2 of the system gives each concept
# a *list* of the images whose text speaks most clearly of it. This chapter shows how, and then
# uses people's labels, which training never sees, to find out how good the lists are.

# %%
import pandas as pd

from locative.concepts.selection import Lexicon, evidence, image_weights, top_m, with_predecessors
from locative.datasets.photo_corpora import corpus_ontology, load_photographs
from studies.concepts import experiments
from studies.concepts.figures import worded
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
ontology = corpus_ontology("coco18")
lexicon, dog = Lexicon(ontology.concepts), ontology.names.index("dog")
parts = pd.DataFrame({name: part[:, dog] for name, part in evidence(images, lexicon).items()})
weighed = images.join(parts).assign(weight=parts.sum(axis=1))

# %% tags=["remove-input"]
show_table(weighed, "kdevir-weights", "Weights for “dog”.", "none; invented text", digits=2)

# %% [markdown]
# The image that is plainly *about* a dog comes first, and the passing mention comes well behind.
# The poodle is found through the ontology, and the hot dog is not mistaken for one.
#
# ## Two corpora
#
# We use two collections of real photographs, each labelled by people. They are for research
# only, so the book shows none of their photographs, and only a few of their captions.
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
captions = coco.table.loc[coco.rows("train"), ["text"]]
captions.head(3)

# %% tags=["remove-input"]
sizes = pd.DataFrame({corpus.title: experiments.sizes(corpus) for corpus in (coco, nuswide)})
show_table(sizes, "kdevir-corpora", "Images and concepts.", "coco18 and nuswide1800", digits=1)

# %% [markdown]
# ## From weights to lists
#
# A concept's list is its $m$ heaviest images. Then the lists are *merged* upwards along the strong
# edges, so that every image on the list for “dog” joins the list for “animal”. Here is all of
# step 2, and the top of one list.

# %%
weights = image_weights(captions, lexicon)  # a row an image, and a column a concept
lists = with_predecessors(top_m(weights, m=1000), ontology.links())
captions.assign(weight=weights[:, dog]).nlargest(3, "weight")

# %% [markdown]
# People have labelled these photographs too, so we can check the list against them.

# %%
listed, shown = lists[:, dog], coco.truth("train")["dog"]
print(f"{listed.sum()} images are listed, and {shown[listed].mean():.0%} of them show a dog.")
print(f"{shown.sum()} images show a dog, and {listed[shown].mean():.0%} of them are listed.")

# %% [markdown]
# ## How good are the lists?
#
# The first share is the list's *precision*, and the second its *recall*. The tables give their
# means over all concepts. The first three rows add the ontology a piece at a time, with $m = 1000$.
# The others keep only each concept's ten heaviest images, to show how well each kind of evidence
# ranks them.

# %%
on_coco, on_nuswide = experiments.list_quality(coco), experiments.list_quality(nuswide)

# %% tags=["remove-input"]
words = {"names": "Names alone", "words": "+ synonyms and kinds", "merged": "+ merging"}
words |= {part: f"Top 10 by {part}" for part in parts} | {"all": "Top 10 by all three"}
words |= {c: c.capitalize() for c in on_coco} | {"concepts": "Concepts with images"}
for name, corpus, table in (("coco", coco, on_coco), ("nuswide", nuswide, on_nuswide)):
    caption = "The lists of training images, judged by people's labels."
    show_table(worded(table, "Lists", **words), f"kdevir-lists-{name}", caption, corpus.title)
    before, after = table.loc["names"], table.loc["merged"]
    say(f"""
        On {corpus.title}, the ontology takes recall from {before.recall:.2f} to
        {after.recall:.2f}, and precision from {before.precision:.3f} to {after.precision:.3f}.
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
#
# ## Try it
#
# Check the list for “car” in place of “dog”. Why is its recall so much lower? Then make `lexicon`
# from `ontology.bare().concepts`, which keeps only the names, and check “person”.
