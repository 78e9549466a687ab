# %% [markdown]
# # Does the ontology help?
#
# The paper concludes that its runs with an ontology are far better than those without. It uses the
# ontology at several steps, and does not say which of them matters. This chapter takes them away
# one at a time, tries concepts that were never tuned for, and ends with a verdict on each claim.

# %%
from locative.concepts.baselines import from_text
from locative.datasets.photo_corpora import load_photographs
from studies.concepts import experiments
from studies.concepts.experiments import FULL, OURS, PLAIN
from studies.concepts.figures import compared, values, with_intervals
from studies.notebook import listed, say, show_table, show_verdicts

coco, nuswide = load_photographs("coco18"), load_photographs("nuswide1800")

# %% [markdown]
# ## One step at a time
#
# Each row is the full system's score *minus* its score without the ontology at one step, with the
# thresholds tuned afresh. A positive number means that the step helps. The intervals resample the
# test images, and both systems see the same draw. They do not cover the luck of the SVMs' own
# random draws, so treat a narrow margin with care.

# %%
gains = {corpus: experiments.step_gains(corpus) for corpus in (coco, nuswide)}

# %% tags=["remove-input"]
for (corpus, table), name in zip(gains.items(), ("coco", "nuswide"), strict=True):
    caption = "What the ontology adds at each step, with 95% intervals."
    show_table(with_intervals(table), f"kdevir-steps-{name}", caption, corpus.title)
    steps = table["MF-samples"].drop("all four")
    clear = [f"{step} ({e.value:+.3f})" for step, e in steps.items() if e.low > 0 or e.high < 0]
    say(f"Steps whose interval for MF-samples excludes zero: {listed(clear)}.")
train = coco.table[coco.rows("train")]
named, found = (from_text(train, o)[0]["person"] for o in (coco.ontology.bare(), coco.ontology))
say(f"""
    To see why finding mentions can matter so much, take “person” in coco18. It is in
    {coco.truth("train")["person"].mean():.0%} of the training images, and the word itself is in
    {named.mean():.0%} of their captions. With “man”, “skier” and the rest, {found.mean():.0%}
    mention it. Without those words the system takes its commonest concept for a rare one, and the
    one threshold that all concepts share cannot make up for that. So compare the gain in
    MF-concepts, where “person” counts for no more than any other.
""")

# %% [markdown]
# The rows need not add up, because the steps stand in for one another. WordNet's kinds already put
# a photograph captioned “dog” on the list for “animal”, which leaves little for merging to do. And
# a good classifier for “animal” leaves little for the last step to add.
#
# ## Unseen concepts
#
# The task was about *scaling*: its test set had concepts that were absent during development, and
# the paper's Figure 5 reports them apart. Every concept here is learnt from its name and the text,
# so being unseen means only that no human label helped to set its threshold.
#
# We take every third concept in alphabetical order, withhold its labels, and let it use the
# threshold that suits the others best. The second row shows what those labels would have bought.

# %%
unseen = {corpus: experiments.unseen_concepts(corpus) for corpus in (coco, nuswide)}

# %% tags=["remove-input"]
for (corpus, table), name in zip(unseen.items(), ("coco", "nuswide"), strict=True):
    caption = "MF-concepts over the seen and the unseen concepts, with 95% intervals."
    show_table(with_intervals(table), f"kdevir-unseen-{name}", caption, corpus.title)
    without, tuned = values(table)["Unseen"].iloc[:2]
    say(f"Added by name alone, those concepts score {without:.2f}; with labels, {tuned:.2f}.")

# %% [markdown]
# Read down a column and not across: the two groups hold different concepts, some easier than
# others.
#
# ## Verdicts
#
# A claim *holds* if the whole interval of its gain is above zero, and *does not hold* if none of it
# is. Otherwise the evidence is *inconclusive*. The measure is MF-samples, for which the paper
# tuned. Most single steps are judged on nuswide1800, whose concepts form a hierarchy. These are
# verdicts on our reconstruction and our corpora, and cannot refute what the authors saw on theirs.
# With a dozen comparisons, one may also clear zero by chance.

# %%
verdicts = experiments.verdicts(coco, nuswide)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-concepts")

# %% [markdown]
# ## In short

# %% tags=["remove-input"]
cdk = FULL.using(kernel="cdk")
ours = values(experiments.results(coco, {"ours": OURS}, like=OURS))["MF-concepts"]
say(
    f"""
    - **Captions in place of labels.** With classic descriptors, training on coco18's captions gives
      an MF-concepts of {ours["ours"]:.2f}, and training on human labels
      {ours["ceiling: human labels"]:.2f}. A constant answer has {ours["baseline: constant"]:.2f}.
    - **The ontology.** With it, MF-samples on coco18 is
      {compared(experiments.gain(coco, FULL, PLAIN))}, and MF-concepts is
      {compared(experiments.gain(coco, FULL, PLAIN, "MF-concepts"))}. On nuswide1800, MF-samples is
      {compared(experiments.gain(nuswide, FULL, PLAIN))}.
    - **The context-dependent kernel.** On nuswide1800, given an optimistic stand-in for each test
      image's URL, its MF-samples against the plain kernel's is
      {compared(experiments.gain(nuswide, cdk, FULL))}. With no ontology on either side, it is
      {compared(experiments.gain(nuswide, PLAIN.using(kernel="cdk"), PLAIN))}.
    """,
    name="findings-concepts",
)
