# %% [markdown]
# # The system and its ontology
#
# Labelling photographs by hand is slow, and has to be done again for each new concept. But
# photographs on the web come with text: a caption, some tags, an address. The KDEVIR system of
# {cite:t}`reshma2014` learns to annotate images from that text alone. Its idea is that noisy text
# becomes more useful once you know how concepts are related: a poodle is a dog, and a beach is
# made of sand. An *ontology* holds that knowledge, and the system consults it at every step.
#
# Part II rebuilds the system and asks whether the ontology earns its place. Our copy of the paper
# lacks its first equation, its table of runs and all its scores, and we do not have its corpus. So
# this is a reconstruction on other photographs, and it quotes no score of theirs. The
# [departures](../book/departures.md) list each gap and how we filled it.

# %%
import pandas as pd

from locative.concepts.senses import build_ontology
from locative.datasets import knowledge
from locative.datasets.photo_corpora import corpus_ontology
from studies.concepts import figures
from studies.notebook import quoted, say, show_figure, show_table

# %% tags=["remove-input"]
show_figure(
    figures.framework_figure(),
    "kdevir-framework",
    "The four steps, after the paper's Figure 1. Dashed arrows are uses of the ontology.",
    "none; a diagram",
)

# %% [markdown]
# This chapter is step 1. The next two cover steps 2 and 3, and the rest put the whole system to
# the test.
#
# ## From a name to a sense
#
# All that the system is given is a list of names, and a name is ambiguous. WordNet is a dictionary
# that arranges the senses of English words in a hierarchy. Let us look up “tiger”.

# %%
wordnet = knowledge.wordnet()
for sense in wordnet.synsets("tiger", "n"):
    print(sense.name(), "is a", sense.hypernyms()[0].name(), "and means:", sense.definition())

# %% [markdown]
# Its first sense is a *person*. Everything later depends on getting this right, so we choose the
# sense that a photograph is likeliest to show. We favour animals, plants and objects, then common
# senses, then those whose definition shares words with the opening paragraph (the *lead*) of
# Wikipedia's article of that name, if we have it. Here are some awkward names. So that this page
# needs no network, we write a lead of our own, without which “plants” would be factories.
# `ontology_for(names)`, in `locative.datasets.knowledge`, fetches the real ones.

# %%
names = ["tiger", "plane", "bench", "train", "coral", "plants", "stop sign"]
awkward = build_ontology(names, wordnet, {"plants": "Plants are living organisms with leaves."})
senses = pd.DataFrame(awkward.concepts)[["name", "sense", "gloss"]]

# %% tags=["remove-input"]
senses.columns = ["Name", "Sense", "WordNet's definition"]
show_table(senses, "kdevir-senses", "The sense chosen for each name.", "none; WordNet 3.0")

# %% [markdown]
# `tiger.n.02` means the second noun sense of “tiger”. A name that WordNet lacks, such as “stop
# sign”, has no sense. It is still matched by its name, and counts as a kind of its last word.
#
# The choice is a guess, so read the definitions. When one is wrong, you can pin the sense that you
# mean. Compare “fire” as it is chosen and as we pin it for the experiments.

# %%
for pins in ({}, {"fire": "fire.n.03"}):
    print(build_ontology(["fire"], wordnet, senses=pins).concepts[0].gloss)

# %% [markdown]
# ## From a sense to its words
#
# People write “poodle” or “puppy” more readily than “domestic dog”. So each concept collects its
# synonyms and the names of all its *kinds*, the senses below it in WordNet. A word is kept only if
# it usually has that meaning, which keeps “pointer” from counting as a dog, and “bravo”
# from counting as a person. The concept also collects
# phrases that end in one of its words but mean something else.

# %%
dog = build_ontology(["dog"], wordnet).concepts[0]
print(len(dog.kinds), "kinds, such as:", dog.kinds[::40])
print("but not:", dog.unless[2:7])

# %% [markdown]
# ## Strong and weak edges
#
# An edge runs from a *child* to a *parent*; the paper says successor and predecessor. It has one
# of two strengths.
#
# - A **strong** edge, *is-a*, promises that an image of the child shows the parent. It comes from
#   WordNet's hierarchy, or from a lead that begins “A bus is a motor vehicle”. Strong edges chain,
#   and may never form a cycle.
# - A **weak** edge only suggests it. The child is *part of* the parent, is *made of* it, or its
#   definition or lead *mentions* it. Weak edges do not chain.
#
# Let us build an ontology for a few concepts of the road, and draw it with parents above children.
# Again the lead is our own.

# %%
rows = [["vehicle", "road"], ["bus", "truck", "car", "highway"], ["taxi"]]
leads = {"bus": "A bus is a long road vehicle that carries more people than a car."}
traffic = build_ontology(sum(rows, []), wordnet, leads)
pd.DataFrame(traffic.edges)

# %% tags=["remove-input"]
show_figure(
    figures.ontology_figure(traffic, rows),
    "kdevir-ontology",
    "An ontology, after the paper's Figure 2. Each arrow points from a child to a parent.",
    "none; WordNet 3.0 and an invented lead",
)

# %% [markdown]
# The two sources complement each other. WordNet does not file “bus” under “vehicle”, so that is-a
# edge comes from the lead.
#
# ## What weak edges are for
#
# To learn “sand”, a classifier needs images *without* sand. The obvious source is the images of
# every other concept, but a photograph tagged “beach” is full of sand whether or not anyone said
# so. Offering it as a counter-example would teach the wrong thing. The paper's Figure 3 makes this
# point with soil and unpaved roads; here it is in the ontology of one of our corpora. We built
# that from WordNet and Wikipedia's real leads, and ship it, since the leads change.

# %%
outdoors = corpus_ontology("nuswide1800")
rows = [["sand", "water", "sky"], ["beach", "lake", "waterfall", "clouds"]]
barred = [edge.child for edge in outdoors.edges if edge.parent == "water"]

# %% tags=["remove-input"]
show_figure(
    figures.ontology_figure(outdoors, rows),
    "kdevir-negatives",
    "Weak edges, after the paper's Figure 3. No child supplies negative examples for its parent.",
    "none; WordNet 3.0 and Wikipedia",
)
say(f"So when the system learns “water”, it sets aside the images of {quoted(barred)}.")

# %% [markdown]
# A definition can mention something for any reason, so weak edges are often far-fetched. That does
# little harm here, where a wrong edge only withholds some negative examples. It would do more if a
# weak edge could add a label, and one of our runs measures that.
#
# ## Try it
#
# Put your own subjects in `names`, and read the definitions. Does “crane” or “mouse” get the sense
# that you meant? Give it a lead of a sentence or two, and see whether that changes the choice.
#
# An ontology is saved as JSON that you can correct by hand: see
# [Annotating your own photographs](../book/concepts-howto.md).
