# %% [markdown]
# # Better models
#
# {cite:t}`birmingham2019` chose clustering because it gives sets and can be inspected, and left a
# multi-label neural network as future work. This chapter builds that network, and sets it beside
# the paper's model and several others. It answers a practical question: what should you use today?
#
# ## The rules
#
# Every model sees one pair alone: two class names, two boxes, the image's size, and depth if the
# corpus gives it. None knows which other pairs in the image were annotated. That would help in a
# benchmark and mislead in use, where you ask about every pair.
#
# Each model is fitted twice. The first fit, on the training images, is scored on the validation
# images, which make every choice. The second, on both, is scored on the test images.

# %%
import locative
from locative.metrics import accuracy, macro_recall
from studies import model_figures, rivals
from studies.notebook import plain, say, show_figure, show_table
from studies.rivals import CLASS_PAIR, LEARNT, NETWORK, PAPER, TREE

corpus = locative.load_corpus()
train, Y_train = corpus.pairs[corpus.train], corpus.Y[corpus.train]
validation, Y_validation = corpus.pairs[corpus.validation], corpus.Y[corpus.validation]
train[["image", "subject", "prepositions", "object"]].head(3)

# %% tags=["remove-input"]
say(f"""
    The corpus is **{plain(corpus.title)}**, with {corpus.train.sum():,} training,
    {corpus.validation.sum():,} validation and {corpus.test.sum():,} test pairs. The clusterings
    below have {rivals.n_clusters(corpus.development)} clusters.
""")

# %% [markdown]
# ## One network, by hand
#
# A network takes the clusters' place at the end of the paper's pipeline, and nothing else changes.
# This one is small and briefly trained, so that it fits in a few seconds.

# %%
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

geometry = [locative.GeometricFeatures()] if corpus.has_boxes else []
network = make_pipeline(
    make_union(locative.WordVectors(corpus.glove), *geometry),
    StandardScaler(),
    locative.NetworkLabeller(hidden=(128, 128), n_networks=1, epochs=10, random_state=0),
)
network.fit(train, Y_train)
print(f"Validation accuracy: {network.score(validation, Y_validation):.3f}")

# %% [markdown]
# The network gives every preposition a share $s_p$ of a pair's vote. We turn shares into a set as
# the paper does, by keeping whatever reaches $t$ times the best. A lower $t$ gives larger sets,
# which find more of the labels and are less often exactly right.

# %%
shares = network.predict_proba(validation)
for t in (0.2, 0.5, 0.8):
    sets = shares >= t * shares.max(axis=1, keepdims=True)
    size, score = sets.sum(axis=1).mean(), accuracy(Y_validation, sets)
    print(f"t = {t}: {size:.2f} prepositions per pair, accuracy {score:.3f}")

# %% [markdown]
# ## The models
#
# The study repeats those steps for ten models.
#
# Baselines
# : The *commonest preposition* is one answer for every pair. *Class-pair counts* ignore the boxes,
#   and answer with what was said of the same two classes in training.
#
# Clusterings of the paper's features
# : *The paper's model* is k-means on GloVe and the geometric features. *Bisecting k-means* and a
#   *Gaussian mixture* take its place through `ClusterLabeller(clusterer=…)`.
#
# Clusterings learnt from the labels
# : k-means never looks at the prepositions while it draws its clusters. A *decision tree* does, and
#   each of its leaves is a cluster with a rule. *k-means on the network's scores* groups pairs of
#   which the same things are said. Both still answer from a table of counts that you can read.
#
# Standard learners
# : Forty *nearest neighbours* and *gradient boosting* use `BoxFeatures`, a richer description of
#   the boxes, with shortened word vectors.
#
# The network
# : `NetworkLabeller` averages four small networks, written in NumPy. It has `BoxFeatures`, GloVe,
#   and a random code for each training class, through which it can learn what GloVe does not say.
#
# The network's settings were chosen on held-out parts of VRD's training images, and had far more of
# our attention than the others'. Read a small gap with that in mind. The next cell fits everything,
# which takes a minute or two.

# %%
results = rivals.compare(corpus)

# %% [markdown]
# ## Accuracy
#
# Here each model has the $t$ that is most accurate on validation. Accuracy is the paper's: the
# overlap of the predicted and true sets. To see whether one model is really ahead of another, we
# take their difference on the same test images.

# %%
accuracies = rivals.accuracy_table(results)
winner = accuracies["Validation accuracy"].idxmax()
runner_up = accuracies["Validation accuracy"].drop([NETWORK, LEARNT]).idxmax()
lead = results[NETWORK].interval(less=results[runner_up])
test = accuracies["Test accuracy"]

# %% tags=["remove-input"]
show_table(accuracies, "models", "Each model at its most accurate threshold.", corpus.title)
say(f"""
    The winner on validation is **{winner}**. On the test pairs the network scores
    {results[NETWORK].interval()}, and the paper's model {results[PAPER].interval()}; brackets hold
    95% intervals, from a bootstrap over images. The network's best rival that does not build on it
    is {runner_up}. The paired difference from that is {lead}, so the network is
    {"ahead" if lead.low > 0 else "behind" if lead.high < 0 else "not clearly ahead or behind"}.

    Class-pair counts, which never see a box, score
    {"above" if test[CLASS_PAIR] > test[PAPER] else "no higher than"} the paper's model. Another
    clusterer moves its accuracy by at most
    {(test[["bisecting k-means", "Gaussian mixture"]] - test[PAPER]).abs().max():.3f}. Learning the
    clusters from the labels moves it by {test[TREE] - test[PAPER]:+.3f} with the tree, and by
    {test[LEARNT] - test[PAPER]:+.3f} with the network's scores.
""")

# %% [markdown]
# ## Accuracy against macro recall
#
# Accuracy rewards the common prepositions, and macro recall counts every preposition equally. One
# dial trades them. Before applying $t$, divide each share by a power of the preposition's frequency
# $\pi_p$ in training:
#
# $$w_p = s_p \,/\, \pi_p^{\,b}.$$
#
# For the paper's model, $b = 0$ is equation 2 as printed, and $b = 1$ is its balanced reading. So
# the two readings are the ends of one scale, which any model can use. Here it is on our small
# network.

# %%
frequency = Y_train.mean(axis=0).clip(min=1e-9)
for b in (0, 0.5, 1):
    weights = shares / frequency**b
    sets = weights >= 0.5 * weights.max(axis=1, keepdims=True)
    score, recall = accuracy(Y_validation, sets), macro_recall(Y_validation, sets)
    print(f"b = {b}: accuracy {score:.3f}, macro recall {recall:.3f}")

# %% [markdown]
# For each model of the study we try a grid of $b$ and $t$, keep the points that no other beats on
# both measures on validation, and plot their test scores.

# %%
frontier = model_figures.frontier_figure(results)

# %% tags=["remove-input"]
show_figure(frontier, "frontier", "Accuracy against macro recall on the test pairs.", corpus.title)

# %% [markdown]
# Up and to the right is better. Macro recall alone is easy to win, since a model that names every
# preposition recalls them all, so compare the lines and not their ends. A line zigzags where a
# rare preposition's few test pairs are caught at one point and missed at the next.
#
# To pick one point from each line, we take the one whose *lower* score is highest on validation.
# A preposition with a single test pair can move macro recall by several points, so the table also
# gives it over the prepositions that have at least ten.

# %%
balanced = rivals.balanced_table(results)

# %% tags=["remove-input"]
show_table(balanced, "models-balanced", "Each model at its balanced point.", corpus.title)
lower = balanced[["Test accuracy", "Macro recall"]].min(axis=1)
say(f"""
    At its balanced point the network has accuracy {results[NETWORK].interval("balanced")} and macro
    recall {results[NETWORK].interval("balanced", macro_recall)}, with
    {balanced.loc[NETWORK, "Set size"]:.2f} prepositions per pair. On the test pairs, the model
    whose lower score is highest is {lower.idxmax()}, at {lower.max():.3f}. Note the width of macro
    recall's interval before you rank the models by it.
""")

# %% [markdown]
# ## Where the gain comes from
#
# Start with one network on the paper's own features, and add one idea at a time.
#
# - *Richer features* are `BoxFeatures` and the class codes. Names are hidden now and then in
#   training, so that the network can also answer without them.
# - *Mirrored pairs* are flipped left to right at random. A pair is left alone if it has a one-sided
#   preposition such as “on the left of”, which we detect from the boxes, so in any language.
# - *Both directions* adds a side task: shown the pair reversed, say what was said of it forwards.
#   “The cup is on the table” then also teaches the network about a table and a cup, with no list of
#   opposites.
#
# Log loss scores all the shares, not only the top one, so it is less noisy. Lower is better.

# %%
steps = rivals.steps_table(corpus, results[NETWORK])

# %% tags=["remove-input"]
show_table(steps, "network-steps", "Validation scores as each idea is added.", corpus.title)
changes = steps["Accuracy"].diff().dropna()
first = steps["Accuracy"].iloc[0] - accuracies.loc[PAPER, "Validation accuracy"]
say(f"""
    On the same features, a plain network changes the paper's model's accuracy by {first:+.3f}. The
    later steps together add {changes.sum():+.3f}, and the largest of them is
    “{changes.idxmax().removeprefix("+ ")}”. Each row is one seed, and a change of a few thousandths
    can be chance.
""")

# %% [markdown]
# ## What to use
#
# This network says which word a person would choose. `locative fit` trains it together with a
# second, which says whether each word is true, and the [model card](21_model_card.ipynb) describes
# the pair that ships with the package. In short:

# %% tags=["remove-input"]
say(
    f"""
    - **A small neural network scores {test[NETWORK]:.3f} in accuracy, against {test[PAPER]:.3f}**
      for the paper's model at its most accurate threshold, on {plain(corpus.title)}. Counting class
      pairs, with no boxes at all, scores {test[CLASS_PAIR]:.3f}.
    - **Set to favour rare prepositions**, the network has accuracy
      {balanced.loc[NETWORK, "Test accuracy"]:.3f} and macro recall
      {balanced.loc[NETWORK, "Macro recall"]:.3f} at once. The paper's model, tuned the same way,
      has {balanced.loc[PAPER, "Test accuracy"]:.3f} and
      {balanced.loc[PAPER, "Macro recall"]:.3f}.
    - **Clusters learnt from the labels** score {test[LEARNT]:.3f}, and still answer from a table
      that you can read.
    """,
    name="findings-models",
)

# %% [markdown]
# ## Try it
#
# - In the pipeline above, put `locative.BoxFeatures()` in place of `GeometricFeatures()`. How much
#   of the network's gain is in its features?
# - Add a rival of your own. Any scikit-learn estimator joins every table and chart by name:
#   `results = rivals.compare(corpus, {"logistic": LogisticRegression(max_iter=300)})`.
# - With features of your own as well, follow [A study of your own](20_your_own_study.ipynb).
