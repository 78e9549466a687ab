# %% [markdown]
# # Ten runs
#
# We now have every part of the system. This chapter trains one SVM by hand, then the whole system,
# and then repeats that for ten runs like those that the authors submitted. All use the classic
# descriptors; the [last chapter](18_tagger.ipynb) has better ones.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from locative import ConceptAnnotator
from locative.concepts.annotator import PAPER
from locative.concepts.baselines import score
from locative.concepts.kernels import intersection
from locative.concepts.selection import mentions
from locative.datasets.photo_corpora import load_photographs
from studies.concepts import experiments
from studies.concepts.experiments import ADDITIONS, RUNS
from studies.concepts.figures import runs_figure, worded
from studies.concepts.measures import estimate, values
from studies.notebook import say, show_figure, show_table

# %% [markdown]
# ## One SVM
#
# coco18 has a row of histograms in `X` and a row of text in `table` for each photograph.

# %%
coco = load_photographs("coco18")
X, table = coco.features, coco.table[["text"]]
train, tune, test = (coco.rows(split) for split in ("train", "tune", "test"))
print(X[train].shape)
table.head(3)

# %% [markdown]
# To learn “airplane”, we draw with replacement from the images whose caption mentions one, and
# from those that mention only other concepts. The SVM is given their kernel, and nothing else.

# %%
said = pd.DataFrame(mentions(table[train], coco.ontology), columns=coco.ontology.names)
positives = np.flatnonzero(said["airplane"])
negatives = np.flatnonzero(said.any(axis=1) & ~said["airplane"])
rng = np.random.default_rng(0)
drawn = np.r_[rng.choice(positives, len(positives)), rng.choice(negatives, 2000)]
svm = SVC(kernel="precomputed").fit(intersection(X[train][drawn]), said["airplane"][drawn])

# %%
margins = svm.decision_function(intersection(X[tune], X[train][drawn]))
ranked = roc_auc_score(coco.truth("tune")["airplane"], margins)
print(f"An unseen image with an airplane outscores one without {ranked:.0%} of the time.")

# %% [markdown]
# ## The whole system
#
# `ConceptAnnotator` does that $n$ times for each concept, and calibrates each SVM. `PAPER` is its
# settings without any of our additions. People's labels enter only at `tune`, which sets the
# thresholds. The test images are annotated from their pixels alone.

# %%
annotator = ConceptAnnotator(coco.ontology, replace(PAPER, m=1000, n=5, kernel="cchik"))
annotator.fit(X[train], table[train])
annotator.tune(annotator.respond(X[tune]), coco.truth("tune"), per_concept=False)
chosen, scores = annotator.annotate(annotator.respond(X[test]))
pd.Series(score(coco.truth("test"), chosen, scores)).round(3)

# %% [markdown]
# Those are the task's three measures. Higher is better, and 1 is perfect.
#
# - **MF-samples** is the mean over *images* of the F1 score. Common concepts dominate it. As in
#   the paper, it is what the thresholds are tuned for.
# - **MF-concepts** is the mean over *concepts* of the F1 score, so rare ones count equally.
# - **MAP-samples** ignores thresholds, and asks how near the top of its ranking an image's true
#   concepts come.
#
# ## From captions: coco18
#
# The authors' ten runs differ in their use of the ontology, their kernel, the length $m$ of the
# lists, and the number $n$ of SVMs. Their table is lost from our copy, so these are ten of our own
# along the same axes. As in the paper, runs 1 and 7 use no ontology. Run 3 is the system that we
# have just trained, and each of the others changes what its name says.
#
# Three more rows give the scores a scale. The *constant* baseline gives every image the same
# answer. The *text* baseline reads the test image's own caption, which no run is allowed to see.
# The last row is run 3 trained on people's labels instead of captions.

# %%
on_coco = experiments.results(coco, RUNS)
samples, concepts = values(on_coco)["mf_samples"], values(on_coco)["mf_concepts"]

# %% tags=["remove-input"]
show_table(worded(values(on_coco)), "kdevir-runs-coco", "The ten runs, on 18 concepts.", coco.title)
say(f"""
    Most of these photographs show a person, so always answering “person” has an MF-samples of
    {samples["constant"]:.2f}. Run 3 has {samples["run3"]:.2f}, and the same system with human
    labels has {samples["ceiling"]:.2f}. MF-concepts is harder to get for nothing:
    {concepts["constant"]:.2f} for the constant, and {concepts["run3"]:.2f} for run 3.
""")

# %% [markdown]
# Each SVM is calibrated as though its concept were in half of all images. So the one threshold
# that the concepts share cannot favour a common one, which is what MF-samples rewards.
#
# Here are the same figures as a chart. Orange marks CDK. The whiskers are 95% intervals from
# resampling the test images, for one seed. Two runs can differ reliably even where their whiskers
# overlap, because they are scored on the same images; the next chapter tests such pairs.

# %% tags=["remove-input"]
caption = "Figure 4. The three measures for each run."
show_figure(runs_figure(on_coco), "kdevir-measures", caption, coco.title)

# %% [markdown]
# None of these 18 concepts is a kind of another, so adding strong predecessors has nothing to add
# among them. To see the hierarchy at work, we score the two derived parents by themselves. An image
# counts as showing an animal if it is labelled bird, cat, dog or horse, so a system that rightly
# calls an elephant an animal is marked wrong. The parents' labels play no part in tuning. Most
# images show neither, and such an image scores 0 on MF-samples whatever the answer, so we give
# MF-concepts alone.

# %%
truth = coco.truth("test", ["animal", "vehicle"])
answers = {run: experiments.answer(coco, RUNS[run]) for run in ("run1", "run2", "run3", "run4")}
parents = pd.Series({run: estimate(truth, "mf_concepts", [one]) for run, one in answers.items()})

# %% tags=["remove-input"]
caption = "“Animal” and “vehicle”, with 95% intervals."
show_table(worded(parents.to_frame("mf_concepts")), "kdevir-parents", caption, coco.title)

# %% [markdown]
# ## From tags and URLs: nuswide1800
#
# This corpus has a hierarchy, and a stand-in for URLs, so it is where CDK can use context. The CDK
# runs read each test image's URL, as in the paper, and the CCHIK runs do not. That is no fair
# contest, so two more rows level it. One hides the URL from run 8. The other lets run 3 simply
# accept the concepts that the URL names. The text baseline reads both the tags and the URL.
#
# There are only 300 test images, so mind the intervals. Remember too that the stand-in is kinder
# than a real URL.

# %%
nuswide = load_photographs("nuswide1800")
level = {
    "run8-pixels": replace(RUNS["run8"], url="hidden"),
    "run3-url": replace(RUNS["run3"], url="names"),
}
on_nuswide = experiments.results(nuswide, RUNS | level)

# %% tags=["remove-input"]
caption = f"The ten runs, on {len(nuswide.scored)} concepts, with 95% intervals."
show_table(worded(on_nuswide), "kdevir-runs-nuswide", caption, nuswide.title)
show_figure(runs_figure(on_nuswide), "kdevir-nuswide", "The same, as a chart.", nuswide.title)

# %% [markdown]
# ## Our additions
#
# Everything above follows the paper. The rows below add, one on top of another, what
# `locative concepts fit --descriptor classic` does beyond it.
#
# - Each concept's odds are scaled by how often the training text mentions it.
# - Images whose text mentions *no* concept serve as negatives too. Without them, a model of cats
#   and dogs has never seen a photograph of neither. And $n$ is 10, the paper's largest.
# - Each concept gets its own threshold, tuned for the sum of MF-samples and MF-concepts. It stays
#   near the shared one unless many labelled images show the concept. Tuning may also decide that
#   no image should be left without a concept.
#
# The row with no tuning is what that command gives with no human labels whatever.

# %%
added = values(experiments.results(coco, ADDITIONS)).drop(["text", "ceiling"])

# %% tags=["remove-input"]
show_table(worded(added), "kdevir-additions", "From the paper's system to ours.", coco.title)

# %% [markdown]
# Even so, these descriptors do little better than the constant answer on MF-samples. That is why
# the command uses a [pretrained encoder](18_tagger.ipynb) unless you ask for them.
#
# ## Try it
#
# Train the single SVM for “dog” in place of “airplane”. What does an airplane have, to histograms
# of colour, that a dog lacks? Then give the whole system `words=False`, so that it matches only the
# concepts' names, and see which measure suffers most.
