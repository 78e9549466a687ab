# %% [markdown]
# # Does the ontology help?
#
# The paper concludes that its runs with an ontology are far better than those without. It uses the
# ontology at several steps, and does not say which of them matters. This chapter makes one such
# comparison by hand, takes the steps away one at a time, tries concepts that were never tuned for,
# and ends with a verdict on each claim.

# %%
from dataclasses import replace

import pandas as pd

from locative import ConceptAnnotator
from locative.concepts.annotator import PAPER
from locative.concepts.baselines import from_text
from locative.datasets.photo_corpora import load_photographs
from locative.metrics import example_scores
from locative.verdicts import bootstrap, steadied
from studies.concepts import claims, experiments
from studies.concepts.experiments import FULL, PLAIN, RUNS
from studies.concepts.figures import compared, runs_figure, worded
from studies.concepts.measures import MEASURES
from studies.notebook import say, show_figure, show_table, show_verdicts, stored

# %% [markdown]
# ## One comparison by hand
#
# We train the paper's system twice on nuswide1800: with its ontology, and with nothing but the
# concepts' names. Each gets its own thresholds, and then an F1 score for each test image.

# %%
coco, nuswide = load_photographs("coco18"), load_photographs("nuswide1800")
X, table, truth = nuswide.features, nuswide.table, nuswide.truth("test")
train, tune, test = (nuswide.rows(split) for split in ("train", "tune", "test"))

f1 = {}
for name, ontology in {"with": nuswide.ontology, "without": nuswide.ontology.bare()}.items():
    annotator = ConceptAnnotator(ontology, replace(PAPER, n=5, seed=0)).fit(X[train], table[train])
    annotator.tune(annotator.respond(X[tune]), nuswide.truth("tune"), per_concept=False)
    f1[name] = example_scores(truth, annotator.predict(X[test])[nuswide.scored])["f1"]

# %% [markdown]
# The gain in MF-samples is the mean difference. To see how far other test images might have moved
# it, we draw the images again with replacement; `drawn` says how often each came up.

# %%
lead = f1["with"] - f1["without"]
print(bootstrap(lambda drawn: lead @ drawn / drawn.sum(), groups=range(len(lead))))

# %% [markdown]
# That interval leaves out the luck of the SVMs' own draws. So every figure below is a mean over
# five seeds, with an interval that covers both the images and the seeds.
#
# ## One step at a time
#
# Each row is the full system's score *minus* its score without the ontology at one step, with the
# thresholds tuned afresh. A positive number means that the step helps. None of coco18's concepts
# is a kind of another, so it has fewer rows.

# %%
without = claims.STEPS | {"all": PLAIN}
steps = {coco: ["words", "all"], nuswide: list(without)}
gains = {
    corpus: pd.DataFrame(
        {m: {s: claims.gain(corpus, FULL, without[s], m) for s in own} for m in MEASURES}
    )
    for corpus, own in steps.items()
}

# %% tags=["remove-input"]
words = {"words": "Finding mentions", "merge": "Merging lists", "negatives": "Choosing negatives"}
words |= {"expand": "Adding predecessors", "all": "All four"}
for corpus, name in ((coco, "coco"), (nuswide, "nuswide")):
    caption = "What the ontology adds at each step, with 95% intervals."
    show_table(
        worded(gains[corpus], "Step", **words), f"kdevir-steps-{name}", caption, corpus.title
    )

# %% [markdown]
# The rows need not add up, because the steps stand in for one another. WordNet's kinds already put
# a photograph captioned “dog” on the list for “animal”, which leaves little for merging to do. And
# a good classifier for “animal” leaves little for the last step to add.
#
# ## Is it all one concept?
#
# Most of coco18's photographs show a person, and few captions use that word. So let us score the
# other concepts by themselves. “Person” also pulls on the threshold that they all share, so we tune
# that again without it.

# %%
captions = coco.table[coco.rows("train")]
named, found = (from_text(captions, o)[0]["person"] for o in (coco.ontology.bare(), coco.ontology))
others = [concept for concept in coco.scored if concept != "person"]
on_person = claims.gain(coco, FULL, PLAIN, "mf_concepts", ["person"])
retuned = [replace(run, unseen=("person",)) for run in (FULL, PLAIN)]
on_others = claims.gain(coco, *retuned, "mf_concepts", others)

# %% tags=["remove-input"]
say(f"""
    “Person” is in {coco.truth("train")["person"].mean():.0%} of the training images, and the word
    itself is in {named.mean():.0%} of their captions. With “man”, “skier” and the rest,
    {found.mean():.0%} mention it. With the ontology, its F1 score is {compared(on_person)}. The
    mean F1 of the other {len(others)} concepts is {compared(on_others)}.
""")

# %% [markdown]
# Set that last figure beside the gain in MF-concepts above. The difference is what “person” does to
# the others: a weak classifier for so common a concept calls for a low threshold, and the rest pay
# for it. The verdicts below say whether what remains stands under other seeds.
#
# ## CDK, on equal terms
#
# CDK reads a test image's URL, and CCHIK does not. To see how much of CDK's lead is owed to the
# kernel and how much to the URL, we also let CCHIK accept whatever concepts the URL names.

# %%
unequal = claims.gain(nuswide, RUNS["run8"], FULL)
equal = claims.gain(nuswide, RUNS["run8"], replace(FULL, url="names"))

# %% tags=["remove-input"]
say(f"""
    On nuswide1800, against CCHIK without the URL, CDK's MF-samples is {compared(unequal)}. Against
    CCHIK with it, CDK's is {compared(equal)}. Only the second is a test of the kernel.
""")

# %% [markdown]
# ## Unseen concepts
#
# The task was about *scaling*: its test set had concepts that were absent during development, and
# the paper's Figure 5 reports them apart. Every concept here is learnt from its name and the text,
# so being unseen means only that no human label helped to set the thresholds.
#
# We withhold the labels of every third concept in alphabetical order, and score each group of
# concepts on the test images that show one of them. These runs have one seed.

# %%
main = {run: RUNS[run] for run in ("run1", "run3", "run7", "run8")}
unseen = {corpus: experiments.unseen_concepts(corpus, main) for corpus in (coco, nuswide)}

# %% tags=["remove-input"]
for corpus, name in ((coco, "coco"), (nuswide, "nuswide")):
    caption = "MF-samples over the seen concepts, the unseen ones, and both, with 95% intervals."
    chart = runs_figure(unseen[corpus], "MF-samples")
    show_figure(chart, f"kdevir-figure-5-{name}", f"Figure 5. {caption}", corpus.title)
    show_table(
        worded(unseen[corpus]), f"kdevir-unseen-{name}", "The same, in figures.", corpus.title
    )

# %% [markdown]
# Compare runs within a panel, and not one panel with another: the groups hold different concepts,
# some easier than others.
#
# ## Verdicts
#
# A claim *holds* if the whole interval of its gain is above zero, and *does not hold* if none of it
# is. Otherwise the evidence is *inconclusive*. We take “by far” to mean a gain of more than 0.05.
# The main measure is MF-samples, for which the paper tuned. These are verdicts on our
# reconstruction and our corpora, and cannot refute what the authors saw on theirs.
#
# Among so many comparisons, one may clear its bar by chance, so the table says where a verdict does
# not survive Holm's correction. We also repeated every test under three other sets of five seeds,
# and call it inconclusive unless all four agree.

# %%
reruns = stored("concept_seeds_classic").to_dict("records")
verdicts = steadied(claims.verdicts(coco, nuswide), reruns)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-concepts")

# %% [markdown]
# ## In short

# %% tags=["remove-input"]
say(claims.in_short(verdicts), name="front-concepts")

# %% [markdown]
# ## Try it
#
# Change `seed` in the comparison by hand, and see how far the gain moves. Then give both sides
# `priors=True`, which is one of our additions. Does the ontology still help?
