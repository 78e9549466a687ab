# %% [markdown]
# # Testing the claims
#
# The paper draws its conclusions from differences between means, with no measure of their spread.
# This chapter restates each conclusion as a quantity that should exceed a bar, and gives that
# quantity an interval. The [page of verdicts](../book/verdicts.md) shows the whole table.

# %%
import numpy as np
from sklearn.pipeline import make_pipeline

from locative import ClusterLabeller, load_corpus
from locative.metrics import example_scores
from locative.relations.paper import make_features
from locative.verdicts import Estimate, Verdict, bootstrap
from studies.notebook import plain, say, show_verdicts, stored
from studies.relations import summaries
from studies.relations.claims import OURS, judge
from studies.relations.experiments import Study
from studies.relations.reruns import confirmed
from studies.relations.search import at_set_size

study = Study(load_corpus())
corpus = study.corpus

# %% [markdown]
# ## One claim, step by step
#
# Take “language beats geometry”. The quantity is GloVe's accuracy minus GF's, and the bar is 0.
#
# A model that gives larger sets gains recall and loses precision, whatever its features. So we do
# not fix $t$. `at_set_size` lowers it until a model gives exactly as many prepositions per pair as
# the development rows have. We keep the accuracy of each test pair under each seed.


# %%
def accuracies(features: str, seed: int) -> np.ndarray:
    labeller = ClusterLabeller(n_clusters=150, n_init=1, random_state=seed)
    model = make_pipeline(make_features(features, corpus), labeller)
    model.fit(corpus.pairs[corpus.development], corpus.Y[corpus.development])
    answers = at_set_size(model.decision_function(corpus.pairs[corpus.test]), study.set_size)
    return example_scores(corpus.Y[corpus.test], answers)["accuracy"]


language = np.array([accuracies("GloVe", seed) for seed in range(5)])
geometry = np.array([accuracies("GF", seed) for seed in range(5)])

# %% [markdown]
# Two kinds of luck could explain a lead: which images are in the test set, and which seeds we ran.
# `bootstrap` draws the test images with replacement 1,000 times, and tells our function how often
# each pair was drawn. It draws whole images, since pairs from one photograph are not independent.
# Our function returns a lead for each seed, so the interval is also widened by their spread.


# %%
def lead(ours: np.ndarray, theirs: np.ndarray) -> Estimate:
    images = corpus.pairs["image"][corpus.test]
    return bootstrap(lambda drawn: (ours - theirs) @ drawn / drawn.sum(), images)


# %%
claim = Verdict("Language beats geometry", "", corpus.title, "lead", lead(language, geometry))
print(claim.estimate, claim.outcome)

# %% [markdown]
# The first number is the lead, and the brackets hold its 95% interval. The claim **holds** if the
# whole interval is above the bar, **does not hold** if none of it is, and is otherwise
# **inconclusive**.
#
# ## When there is nothing to find
#
# A test should stay silent when there is no effect. So we set the language model against itself,
# with five other seeds.
#
# An inconclusive lead does not show that two models are equal. That claim needs a *margin*: it
# holds only if the whole interval lies within the margin of 0.

# %%
nothing = lead(language, np.array([accuracies("GloVe", seed) for seed in range(5, 10)]))
better = Verdict("One is better", "", corpus.title, "lead", nothing)
equal = Verdict("They are equal", "", corpus.title, "lead", nothing, margin=0.01)
print(f"{nothing}\n{better.claim}: {better.outcome}\n{equal.claim}: {equal.outcome}")

# %% [markdown]
# The project's tests do the like for every claim below. Each must hold when its effect is planted,
# and must not when there is none.
#
# ## The other measures
#
# Each figure is the mean of ten seeds at the paper's $k$, or of six under the full protocol.
#
# - **Against several rivals, or for several prepositions**, we give the least of the leads. So the
#   claim holds only if it holds for each. Of the prepositions that the paper names, a claim keeps
#   those with 20 test labels or more.
# - **The encodings** are compared on the test rows, where the paper averages over its grid. No
#   lead that involves GloVe is given if over a fifth of the pairs have a class that it lacks.
# - **Depth** must be measured, not estimated. Beside GloVe's 100 columns its three barely move the
#   clusters, so that a test can miss it even where it decides every label. We therefore
#   [turn language down](05_results.ipynb#how-much-should-language-weigh), by the weight that the
#   validation rows prefer without depth. With the paper's scaling we ask only whether depth
#   changes accuracy by less than 0.01.
# - **The stable region.** Doubling $k$ should change the set size by less than a tenth, on the full
#   feature set at the paper's $t$.
# - **The forest.** The paper sets the model's answer, of about two prepositions, against the
#   forest's four. We repeat that, and also let each give four. The *tuned* forest has 30 trees of
#   any depth, and three seeds. Its leaf size (5 or 25) and class weights (none or balanced) are
#   chosen on the validation rows for the recall in question.
# - **The forest's accuracy** should be within 0.05 of the paper's. One guess can find only one of a
#   pair's labels, so we test that only where the sets are about as large as the paper's.
# - **Near-synonyms** should be more alike than nine in ten other couples of prepositions, and than
#   each couple of [opposites](06_similarity.ipynb#a-control-opposites). Against opposites, we draw
#   equally many labels of each word. Here we resample the development images within each seed's
#   clusters.
# - **Independence of the seed** is a rank correlation above 0.9 between two seeds' similarities.
#
# The bars and margins are our own reading of “stable”, “similar” and “about”. The intervals are
# printed, so you can apply others.
#
# ## Two more guards
#
# **Other seeds.** A verdict near its bar could still change with the seeds. So every test has been
# run under three other sets of seeds, with the weight and the tuned forest chosen afresh.
# `confirmed` turns a verdict to inconclusive unless they all agree with it.

# %%
verdicts = confirmed(judge(study))
say(summaries.seeds(stored("verdict-seeds"), verdicts))

# %% [markdown]
# **Many comparisons.** Among dozens of 95% intervals, one or two may mislead by chance. Holm's
# correction raises the standard of proof so that the chance of *any* false verdict in a table is
# about 5%. A verdict that does not survive it is marked “not after correction”.

# %%
say(summaries.correction(verdicts))

# %% [markdown]
# ## What we found
#
# The paper's own claims come first.

# %%
say(summaries.front(verdicts, corpus.title), name="front-claims")

# %%
claimed = [verdict for verdict in verdicts if not verdict.name.startswith(OURS)]
heading = f"On {plain(corpus.title)}, the paper's own claims fare as follows.\n"
say(heading + summaries.findings(claimed), name="findings-claims")

# %% [markdown]
# The rest are questions of ours, which the paper does not put.

# %%
say(summaries.findings([verdict for verdict in verdicts if verdict.name.startswith(OURS)]))

# %% tags=["hide-output"]
show_verdicts(verdicts, "verdicts-relations")

# %% [markdown]
# ## Try it
#
# Test a claim of your own with `accuracies` and `lead`: does `"IV"` beat `"LE"`? Then pass `lead`
# one seed of each model, as in `language[:1]`. How much narrower is the interval, and does it stay
# put when you take another seed?
