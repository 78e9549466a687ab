# %% [markdown]
# # Does the ontology help?
#
# The paper says that its runs with an ontology “tremendously outperform” those without. We train
# the system once by hand, repeat that for ten runs like the authors', and measure what each use of
# the ontology adds. The [verdicts](00_verdicts.ipynb) come from the same runs.

# %%
from dataclasses import replace

import pandas as pd

from locative import ConceptAnnotator
from locative.concepts.annotator import PAPER
from locative.concepts.baselines import score
from locative.datasets.photo_corpora import load_photographs
from studies.concepts import claims, experiments
from studies.concepts.figures import runs_figure, worded
from studies.concepts.measures import values
from studies.notebook import quoted, say, show_figure, show_table

# %% [markdown]
# ## One run
#
# `PAPER` is the system with none of our additions. People's labels enter only at `tune`, which sets
# the thresholds. The test images are annotated from their pixels alone.

# %%
nuswide, coco = load_photographs("nuswide1800"), load_photographs("coco18")
X, table = nuswide.features, nuswide.table
train, tune, test = (nuswide.rows(split) for split in ("train", "tune", "test"))

annotator = ConceptAnnotator(nuswide.ontology, replace(PAPER, m=300, n=3))
annotator.fit(X[train], table[train])
annotator.tune(annotator.respond(X[tune]), nuswide.truth("tune"), per_concept=False)
chosen, scores = annotator.annotate(annotator.respond(X[test]))
pd.Series(score(nuswide.truth("test"), chosen, scores)).round(3)

# %% [markdown]
# Those are the task's three measures, and 1 is perfect. **MF-samples** is the mean F1 score over
# *images*, which common concepts dominate. **MF-concepts** is the mean over *concepts*.
# **MAP-samples** asks how near the top of its ranking an image's true concepts come.
#
# ## Ten runs
#
# The authors' table of runs is lost from our copy, so these ten are ours, along the same axes. As
# in the paper, runs 1 and 7 use no ontology, and each run's $m$ and thresholds are tuned for
# MF-samples. The others differ from run 3, which has $n = 3$, as their names say. The last five
# rows are for comparison. [Our own step](11_training_images.ipynb#three-kinds-of-evidence) counts
# synonyms and kinds as mentions.

# %%
runs = pd.concat({c.name: experiments.results(c) for c in (nuswide, coco)}, axis=1)
samples = values(runs.xs("mf_samples", axis=1, level=1))

# %% tags=["remove-input"]
both = "nuswide1800 and coco18"
caption = "Table 1. MF-samples, for one seed. The download has all three measures, with intervals."
show_table(worded(samples), "kdevir-runs", caption, both, download=worded(runs))
caption = "Figure 4. The three measures, with 95% intervals over the test images."
for name in ("nuswide1800", "coco18"):
    show_figure(runs_figure(worded(runs[name])), f"kdevir-figure-4-{name}", caption, name)
on_tags, on_captions = samples["nuswide1800"], samples["coco18"]
say(f"""
    Most of coco18's photographs show a person, so always answering “person” scores
    {on_captions["constant"]:.2f}, against {on_captions["run3"]:.2f} for the full system.

    CDK reads each test image's URL, and CCHIK does not. On nuswide1800, CDK scores
    {on_tags["run8"]:.2f} against run 3's {on_tags["run3"]:.2f}. But run 3 scores
    {on_tags["url"]:.2f} if it simply accepts the concepts that the (optimistic) URL names.
""")

# %% [markdown]
# ## What each step adds
#
# We start from run 1, and switch on one use of the ontology after another, tuning afresh each time.
# To be kind to the paper, tuning also chooses which parents to add: none, the strong ones or all.
# coco18's own classes have no strong edges, so we also score it with “animal” and “vehicle”. That
# favours the ontology, since captions seldom use either word.

# %%
cases = {"nuswide1800": (nuswide, ()), "coco18 with parents": (coco, claims.with_parents(coco))}
cases["coco18"] = coco, ()
steps = pd.DataFrame({name: claims.steps(*case) for name, case in cases.items()})
person = claims.gain_through(coco, "person")
{corpus.name: experiments.choices(corpus, experiments.BEST) for corpus in (nuswide, coco)}

# %% tags=["remove-input"]
words = {"run1": "Score with no ontology", "merge": "Merging lists"}
words |= {"negatives": "Choosing negatives", "expand": "Adding parents"}
words |= {"paper": "The paper's steps together", "words": "Synonyms and kinds (ours)"}
caption = "Gains in MF-samples. The 95% intervals cover the test images and five seeds."
show_table(worded(steps, "Step", **words, all="All steps together"), "kdevir-steps", caption, both)
to_person = [edge.child for edge in coco.ontology.edges if edge.parent == "person"]
say(f"""
    The paper's steps gain {steps.loc["paper", "nuswide1800"]} on nuswide1800, the corpus with a
    real hierarchy. On coco18 they gain {steps.loc["paper", "coco18"]}. There, weak edges lead from
    {quoted(to_person)} to “person”, so adding all parents brings the answers nearer to the constant
    one. Our own step adds {steps.loc["words", "coco18"]}, or {person} if only “person”, whom
    captions call a man or a skier, has its synonyms and kinds.
""")

# %% [markdown]
# The verdicts add a control: the same ontology with its concepts shuffled. Here is its gain.

# %%
{v.corpus: str(v.control_estimate) for v in claims.judge() if v.name == "ontology"}

# %% [markdown]
# ## Unseen concepts
#
# The task's test set had concepts that were absent during development. Every concept is learnt from
# text, so being unseen means only that its labels did not help in tuning. We withhold those of
# every third concept, and score each group of concepts on the images that show one.

# %%
unseen = {c.name: claims.unseen(c, ["run1", "run3", "words"]) for c in (nuswide, coco)}
leads = {c.name: claims.unseen(c, ["run3", "words"], minus="run1") for c in (nuswide, coco)}

# %% tags=["remove-input"]
caption = "Figure 5. MF-samples by group of concepts, with 95% intervals over images and seeds."
for name, found in unseen.items():
    show_figure(runs_figure(worded(found)), f"kdevir-figure-5-{name}", caption, name)
table = pd.concat({name: worded(lead) for name, lead in leads.items()}, names=["Corpus"])
show_table(table, "kdevir-unseen", "The lead in MF-samples over run 1.", both)
paper, ours = leads["coco18"]["unseen"]
say(f"""
    On coco18's unseen concepts, run 3's lead is {paper}, but with our step it is {ours}. Those
    concepts get thresholds that were tuned for the others, above all “person”, so neither figure
    need mean better or worse classifiers.
""")

# %% [markdown]
# ## Try it
#
# Give the first run `nuswide.ontology.bare()`, which has only the names. Then change `seed`. Which
# moves the score more?
