# %% [markdown]
# # With a modern encoder
#
# The classic descriptors know about colours and edges, and little about dogs. This chapter keeps
# the system as it is and changes only its eyes, to the small DINOv2 model {cite:p}`oquab2023`. That
# is our addition, and came nine years after the paper. DINOv2 was pretrained on a great many
# images without their labels or text. We cannot rule out that some of our photographs were among
# them.
#
# The encoder is an extra, which `make encoder` installs. The first run downloads the model and
# describes the photographs, which is slow; after that their descriptors come from the cache. On a
# processor with fast 16-bit arithmetic (bfloat16) the encoder uses it. That changes the descriptors
# a little and the tuned thresholds with them, so your scores may differ in the second decimal.

# %%
from locative.datasets.photo_corpora import load_photographs
from studies.concepts import experiments
from studies.concepts.experiments import ADDITIONS, FULL, OURS, PLAIN, RUNS
from studies.concepts.figures import compared, runs_figure, values, with_intervals
from studies.notebook import listed, say, show_figure, show_table, show_verdicts

coco = load_photographs("coco18", descriptor="encoder")

# %% [markdown]
# ## An embedding as histograms
#
# The encoder cuts an image into about 256 patches, and gives 384 numbers for each patch and for the
# whole. We keep three summaries: the whole image's numbers, the mean over the patches, and the
# largest over the patches, which gives a small object a chance to be noticed.
#
# An intersection needs histograms, and these numbers can be negative. So each becomes two bins, one
# for its positive part and one for its negative part. Nothing is lost, and the three summaries go
# into CCHIK just as the four classic histograms did.
#
# ## From captions: coco18
#
# Here are the paper's main runs and our additions, trained on captions and tested on pixels alone.
# The ceiling is our system trained on people's labels.

# %%
chosen = [run.using(kernel=kernel) for kernel in ("cchik", "cdk") for run in (PLAIN, FULL)]
main = {name: run for name, run in RUNS.items() if run in chosen}
runs = main | {
    "ours": OURS,
    "ours, with no tuning at all": ADDITIONS["ours, with no tuning at all"],
}
on_coco = experiments.results(coco, runs, like=OURS)

# %% tags=["remove-input"]
show_table(with_intervals(on_coco), "encoder-coco", "18 concepts, with 95% intervals.", coco.title)
show_figure(
    runs_figure(on_coco, "MF-concepts"), "encoder-mf-concepts", "MF-concepts again.", coco.title
)
say(f"""
    Against run 3, our MF-concepts is {compared(experiments.gain(coco, OURS, FULL, "MF-concepts"))},
    and our MF-samples is {compared(experiments.gain(coco, OURS, FULL))}.
""")

# %% [markdown]
# ## Where captions fall short
#
# A mean hides which concepts are hard. The table below gives each one's F1 score, with the two
# derived parents last. A low score for the text baseline means that captions seldom mention the
# concept when it is there. A low ceiling means that it is hard to see.

# %%
each = experiments.by_concept(coco, {"ours": OURS}, coco.ontology.names)

# %% tags=["remove-input"]
show_table(each, "encoder-concepts", "F1 for each concept.", coco.title, digits=2)
scored = each.loc[coco.scored]
gaps = scored["ceiling: human labels"] - scored["ours"]
better = (scored["ours"] > scored["baseline: the test image's text"]).sum()
say(f"""
    Human labels would help most with {listed(gaps.nlargest(3).index)}. For {better} of the
    {len(scored)} concepts, a model that was taught only by captions does better than the test
    images' own captions.
""")

# %% [markdown]
# ## From tags and URLs: nuswide1800
#
# The same runs on the smaller corpus. As before, CDK reads the optimistic stand-in for each test
# image's URL, and the other runs see only pixels.

# %%
nuswide = load_photographs("nuswide1800", descriptor="encoder")
on_nuswide = experiments.results(nuswide, runs, like=OURS)

# %% tags=["remove-input"]
caption = f"{len(nuswide.scored)} concepts, with 95% intervals."
show_table(with_intervals(on_nuswide), "encoder-nuswide", caption, nuswide.title)

# %% [markdown]
# ## The verdicts again
#
# Weak descriptors can hide a real gain, since better lists are no use to a classifier that cannot
# see the difference. They can also flatter context, since any hint is welcome to a classifier that
# is guessing. So we put the same claims to the test again.

# %%
verdicts = experiments.verdicts(coco, nuswide)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-encoder")

# %% [markdown]
# ## In short

# %% tags=["remove-input"]
paper, ours, ceiling = (
    "{MF-samples:.2f} and {MF-concepts:.2f}".format_map(values(on_coco).loc[name])
    for name in ("3 · the full system", "ours", "ceiling: human labels")
)
say(
    f"""
    - **With a pretrained encoder** (DINOv2), the paper's system learns from coco18's captions an
      MF-samples and an MF-concepts of {paper}. With our additions they are {ours}, and with human
      labels too, {ceiling}. The ontology makes the paper's system's MF-samples
      {compared(experiments.gain(coco, FULL, PLAIN))}.
    """,
    name="findings-encoder",
)
