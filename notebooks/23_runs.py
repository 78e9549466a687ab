# %% [markdown]
# # Ten runs
#
# The authors submitted ten runs, which differ in their use of the ontology, their kernel, the
# length $m$ of the lists, and the number $n$ of SVMs. Their table is lost from our copy, so these
# are ten of our own along the same axes. As in the paper, runs 1 and 7 use no ontology. Run 3 is
# the full system, with CCHIK, $m = 1000$ and $n = 5$, and each of the others changes what its name
# says. All use the classic descriptors; the [last chapter](25_encoder.ipynb) has better ones.
#
# We score them with the task's three measures. Higher is better, and 1 is perfect.
#
# - **MF-samples** is the mean over *images* of the F1 score. Common concepts dominate it. As in
#   the paper, it is what the thresholds are tuned for.
# - **MF-concepts** is the mean over *concepts* of the F1 score, so rare ones count equally.
# - **MAP-samples** ignores thresholds, and asks how near the top of its ranking an image's true
#   concepts come.

# %%
from dataclasses import replace

from locative.datasets.photo_corpora import load_photographs
from studies.concepts import experiments
from studies.concepts.experiments import ADDITIONS, FULL, OURS, PLAIN, RUNS
from studies.concepts.figures import compared, runs_figure, values, with_intervals
from studies.notebook import say, show_figure, show_table

# %% [markdown]
# ## From captions: coco18
#
# The system trains on 5,000 captions, and annotates 2,000 test photographs from their pixels alone.
# Three more rows give the scores a scale. The *constant* baseline gives every image the same
# answer. The *text* baseline reads the test image's own caption, which no run is allowed to see.
# The *ceiling* is run 3 trained on people's labels instead of captions.

# %%
coco = load_photographs("coco18")
on_coco = experiments.results(coco, RUNS)

# %% tags=["remove-input"]
scores = values(on_coco)
show_table(scores, "kdevir-runs-coco", "The ten runs, on 18 concepts.", coco.title)
full, constant = scores.loc["3 · the full system"], scores.loc["baseline: constant"]
say(f"""
    Most of these photographs show a person, so always answering “person” already has an MF-samples
    of {constant["MF-samples"]:.2f}. Run 3 has {full["MF-samples"]:.2f}, and the same system with
    human labels has {scores.loc["ceiling: human labels", "MF-samples"]:.2f}. MF-concepts is harder
    to get for nothing: {constant["MF-concepts"]:.2f} for the constant, and
    {full["MF-concepts"]:.2f} for run 3.
""")

# %% [markdown]
# Thresholds that suit MF-samples may give up on the rare concepts altogether. So MF-concepts jumps
# about from run to run, and the ceiling need not be highest on it. Our additions, below, tune for
# both.
#
# Here is a chart for each measure, as in the paper's Figure 4. Orange marks CDK. The whiskers are
# 95% intervals from resampling the test images. Two runs can differ reliably even where their
# whiskers overlap, because they are scored on the same images; the next chapter tests such pairs.

# %% tags=["remove-input"]
for measure in experiments.MEASURES:
    name = f"kdevir-{measure.lower()}"
    show_figure(runs_figure(on_coco, measure), name, f"{measure} for each run.", coco.title)

# %% [markdown]
# None of these 18 concepts is a kind of another, so adding strong predecessors has nothing to add
# among them. To see the hierarchy at work, we score the two derived parents by themselves. An image
# counts as showing an animal if it is labelled bird, cat, dog or horse, so a system that rightly
# calls an elephant an animal is marked wrong. The parents' labels play no part in tuning. Most
# images show neither, and such an image scores 0 on MF-samples whatever the answer, so we give
# MF-concepts alone.

# %%
first_four = dict(list(RUNS.items())[:4])
parents = experiments.results(coco, first_four, concepts=["animal", "vehicle"])

# %% tags=["remove-input"]
show_table(
    with_intervals(parents[["MF-concepts"]].drop("baseline: constant")),
    "kdevir-parents",
    "“Animal” and “vehicle”, with 95% intervals. The constant answer names neither, and scores 0.",
    coco.title,
)

# %% [markdown]
# ## Our additions
#
# The runs above follow the paper, but for one thing. It does not say how its probabilities are
# calibrated, and we scale each concept's odds by how often the training text mentions it. The first
# row below takes that away. The later rows add what `locative concepts fit` does by default:
#
# - Images whose text mentions *no* concept serve as negatives too. Without them, a model of cats
#   and dogs has never seen a photograph of neither. And $n$ is 10, the paper's largest.
# - Each concept gets its own threshold, tuned for the sum of MF-samples and MF-concepts. Tuning may
#   also decide that no image should be left without a concept.
#
# The row with no tuning is what you get with no human labels whatever.

# %%
added = experiments.results(coco, ADDITIONS, like=OURS)

# %% tags=["remove-input"]
caption = "From the paper's system to ours. This ceiling has our additions too."
show_table(values(added), "kdevir-additions", caption, coco.title)
say(f"""
    Against run 3, our MF-concepts is {compared(experiments.gain(coco, OURS, FULL, "MF-concepts"))},
    and our MF-samples is {compared(experiments.gain(coco, OURS, FULL))}.
""")

# %% [markdown]
# ## From tags and URLs: nuswide1800
#
# This corpus has a hierarchy, and a stand-in for URLs, so it is where CDK can use context. The CDK
# runs read each test image's URL, as in the paper. We repeat them without it, retuning their
# thresholds. The CCHIK runs never read a test image's text, and the text baseline reads both its
# tags and its URL.
#
# There are only 300 test images, so mind the intervals. Remember too that the stand-in is kinder
# than a real URL.

# %%
nuswide = load_photographs("nuswide1800")
blind = {f"{n}, no URL": replace(r, urls=False) for n, r in RUNS.items() if "CDK" in n}
on_nuswide = experiments.results(nuswide, RUNS | blind)

# %% tags=["remove-input"]
caption = f"The ten runs, on {len(nuswide.scored)} concepts, with 95% intervals."
show_table(with_intervals(on_nuswide), "kdevir-runs-nuswide", caption, nuswide.title)
show_figure(
    runs_figure(on_nuswide, "MF-samples"), "kdevir-nuswide", "MF-samples again.", nuswide.title
)
weak = RUNS["4 · weak predecessors too"]
say(f"""
    Run 3's MF-samples, against run 1's, is {compared(experiments.gain(nuswide, FULL, PLAIN))}.
    Run 4's, against run 3's, is {compared(experiments.gain(nuswide, weak, FULL))}. With no
    ontology on either side, CDK's (run 7) against CCHIK's (run 1) is
    {compared(experiments.gain(nuswide, PLAIN.using(kernel="cdk"), PLAIN))}.
""")
