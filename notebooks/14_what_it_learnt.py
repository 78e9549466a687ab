# %% [markdown]
# # What the network learnt
#
# One accuracy says little about when to trust a model. This chapter asks three more questions of
# the network. Do its scores mean what they say? Does it cope with two classes that it never saw
# together? And which inputs does each preposition depend on? It ends with rules that a person can
# read.
#
# Nothing here tunes a model, so everything is measured on the test pairs. The fits are those of
# [Better models](14_better_models.ipynb), and come from the cache if you have run that chapter.

# %%
from locative import load_corpus
from studies import learnt, model_figures, rivals
from studies.notebook import quoted, say, show_figure, show_table
from studies.rivals import CLASS_PAIR, NETWORK, PAPER

corpus = load_corpus()
everything = rivals.compare(corpus)
results = {name: everything[name] for name in (NETWORK, PAPER, CLASS_PAIR, "gradient boosting")}

# %% [markdown]
# ## Calibration
#
# A pair's true prepositions share one vote equally, and a model's score is its guess at a
# preposition's share. For the paper's model that is the share within the cluster, before equation 2
# divides by the maximum. A model is *calibrated* if, among all the scores near 0.7, the true share
# averages 0.7.
#
# We put every score of every test pair into ten bins, and compare. A line below the diagonal
# promises more than it delivers.

# %%
errors = {name: learnt.calibration_error(result) for name, result in results.items()}

# %% tags=["remove-input"]
show_figure(
    model_figures.calibration_figure(results),
    "calibration",
    "Scores against outcomes on the test pairs, in bins of at least 20 scores.",
    corpus.title,
)
say(f"""
    The mean gap from the diagonal, with each bin weighted by the score that it holds, is
    {errors[NETWORK]:.3f} for the network and {errors[PAPER]:.3f} for the paper's model. So the
    network's scores
    {"can" if errors[NETWORK] < 0.05 else "should not"} be taken at face value on pairs like these.
    Calibration is not skill: a model that always gives the overall frequencies is calibrated too.
""")

# %% [markdown]
# ## Class pairs that training never showed
#
# Much of a preposition is in the two nouns: a shirt is usually *on* a person. A model could score
# well by remembering that, and fail on anything new. To find out, we sort the test pairs by how
# often their two classes occur, in that order, in training.

# %%
familiarity = learnt.by_familiarity(results)

# %% tags=["remove-input"]
show_table(
    familiarity, "familiarity", "Test accuracy, by how familiar the class pair is.", corpus.title
)
if "never" in familiarity.index:
    new = familiarity.loc["never"]
    say(f"""
        On the {new["Test pairs"]:,.0f} pairs of classes never seen together, the network scores
        {new[NETWORK]:.3f}, against {results[NETWORK].scores()["accuracy"]:.3f} overall. The paper's
        model scores {new[PAPER]:.3f} on them. The counts, which fall back on each class's own
        habits, score {new[CLASS_PAIR]:.3f}.
    """)
else:
    say("Every test pair's classes occur together in training, so none here is wholly new.")

# %% [markdown]
# The rows also differ in which prepositions they hold, so compare models along a row before you
# compare rows.
#
# ## What each group of features adds
#
# `BoxFeatures` has four groups: the boxes' *size* and shape, their *place* in the image, their
# *overlap*, and the *offset* from one to the other. The groups repeat each other, so removing one
# would show little. We therefore train one network on the class names alone, and then one with each
# group added. Depth is a fifth group, if the corpus gives it.
#
# The measure is each preposition's average precision: how well its score ranks the pairs that have
# it above those that do not, from 0 to 1. It needs no threshold. The first column is its value with
# the names alone, and the others are changes from that. The last has all the geometry and no names.

# %%
precisions = learnt.feature_groups(corpus)

# %% tags=["remove-input"]
show_figure(
    model_figures.groups_figure(precisions),
    "feature-groups",
    "Average precision from the names alone, and its change with other inputs, for the "
    f"prepositions with at least {learnt.MIN_PAIRS} test pairs, commonest first.",
    corpus.title,
)
gains = precisions.sub(precisions["names"], axis=0)
single = gains.drop(columns=["names", "+ all", "no names"]).mean()
say(f"""
    The single group that adds most, on average, is **{single.idxmax().removeprefix("+ ")}**
    ({single.max():+.2f}). Geometry as a whole does most for
    {quoted(gains["+ all"].nlargest(3).index)}. Taking the names away again costs most for
    {quoted((gains["+ all"] - gains["no names"]).nlargest(3).index)}. Each column is one seed,
    and the lower rows have few pairs, so ignore changes of a few hundredths.
""")

# %% [markdown]
# ## Rules that you can read
#
# The decision tree of the last chapter explains itself: each leaf is a cluster, and the path to it
# is its definition. Many paths are long. Here are the shortest among the larger half of the leaves,
# one for each answer. *Share* is the part of the leaf's vote that the answer has.
#
# Offsets run from the object to the subject, and $y$ grows downwards, so a negative one means
# higher up. Most are on a compressed scale, where the sign matters more than the size.

# %%
rules = learnt.tree_rules(corpus)

# %% tags=["remove-input"]
show_table(rules, "tree-rules", "Some of the tree's shortest rules.", corpus.title, digits=2)

# %% [markdown]
# The network has no such rules. It also only knows which word a person would *choose*:
# [Are the answers true?](16_truth.ipynb) asks which words fit.
#
# ## Try it
#
# Ask `learnt.tree_rules(corpus, n_rules=12)` for more rules, and see whether you agree with them.
