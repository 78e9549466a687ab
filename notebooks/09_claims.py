# %% [markdown]
# # Testing the claims
#
# The paper draws its conclusions from differences between means, with no measure of their spread.
# This chapter restates each conclusion as a quantity that should exceed a bar, and gives that
# quantity an interval. The [page of verdicts](../book/verdicts.md) shows the whole table.

# %%
from locative import load_corpus
from studies.notebook import available, plain, say, show_verdicts
from studies.relations.claims import OURS, findings, judge
from studies.relations.evidence import REFITS, Evidence
from studies.relations.experiments import Study

study = Study(load_corpus())

# %% [markdown]
# ## One claim, step by step
#
# Take “language beats geometry”. The quantity is GloVe's accuracy less GF's, and the bar is 0.
#
# Two things could make that comparison unfair. First, a model that gives larger sets gains recall
# and loses precision, whatever its features. So we do not fix $t$. We lower it until each model
# gives exactly as many prepositions a pair as the development rows have.
#
# Second, pairs from one photograph are not independent. So the interval comes from a *paired
# bootstrap over images*: we draw the test images with replacement 1,000 times, score both models
# on each draw, and keep the middle 95% of the differences.

# %%
with available():
    print(Evidence(study).accuracy_lead("GloVe", ["GF"], reading="within_cluster"))

# %% [markdown]
# The first number is the lead, and the brackets hold its interval. The claim **holds** if the
# whole interval is above the bar, **does not hold** if none of it is, and is otherwise
# **inconclusive**.
#
# ## The other measures
#
# - **Against several rivals**, the lead is over whichever is best in each draw. The encodings are
#   compared like this too, on the test rows at $k = 150$, where the paper averages over its grid.
#   No lead that involves GloVe is given if over a fifth of the pairs have a class that it lacks.
# - **The stable region.** We compare the validation set size for $k$ from 130 to 170 with that for
#   all larger $k$, on the full feature set at the paper's $t$. They should agree to 90%.
# - **The forest.** The paper sets the model's answer, of about two prepositions, against the
#   forest's four. We repeat that, and also let each give four. The *tuned* forest has 30 trees of
#   any depth. Its leaf size (5 or 25) and class weights (none or balanced) are chosen on the
#   validation rows for the recall in question, and it is fitted once.
# - **Near-synonyms** should be more alike than 90% of all other pairs of prepositions. Here we
#   resample the development images within three seeds' clusters.
# - **Independence of the seed** is the mean rank correlation between those three seeds'
#   similarities. Like every interval here, its own covers the choice of images and not of seeds.
# - **Depth and the three near-synonyms** need real depth and exhaustive label sets. A corpus
#   without them gets no verdict, and the [appendix](30_simulated.ipynb) tests them on simulated
#   scenes.
#
# The bars of 0.9 are our own reading of “stable” and “similar”. The intervals are printed, so you
# can apply another. They are not corrected for the number of claims.

# %%
verdicts = judge(study)

# %% tags=["remove-input"]
say(f"""
    ## What we found

    Each lead is the mean over {min(REFITS, study.protocol.refits)} seeds at $k = 150$.
""")
claimed = [v for v in verdicts if not v.paper.startswith(OURS)]
heading = f"\nOn {plain(study.corpus.title)}, the paper's own claims fare as follows.\n"
say(heading + findings(claimed), name="findings-claims")
say("The rest are questions of ours, which the paper does not put.")
say(findings([v for v in verdicts if v not in claimed]))

# %% tags=["remove-input", "hide-output"]
show_verdicts(verdicts, "verdicts-relations")
