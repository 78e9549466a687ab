# %% [markdown]
# # A study of your own
#
# You have your own judgements, your own measurements and a model that you want to try. This chapter
# takes such a study from its raw rows to the tables of a paper, mostly with `locative` and
# scikit-learn. To repeat it on your data, change the first cell and the names of the columns.
#
# Our example is a [study of English
# prepositions](https://github.com/alrichardbollans/semantic-analysis-spatial-prepositions) that
# Richard-Bollans and colleagues ran at the University of Leeds in 2019. Its 32 participants saw two
# objects in a virtual room, and ticked *every* preposition that fitted. That makes it the only real
# corpus in this book whose label sets are exhaustive, as the paper's were.
#
# ## The judgements
#
# A row is one person's judgement of one pair. There are no boxes: the study measured its scenes in
# 3D, and each measurement is a numeric column. For a file of your own, use `locative.read_pairs`.

# %%
import locative
from studies.notebook import quoted, say, show_figure, show_table, show_verdicts

title, rows = "the Leeds study", locative.read_leeds()
shown = ["image", "subject", "object", "annotator", "prepositions", "support"]
rows.sort_values(["image", "subject_id", "object_id"])[shown].head(5)

# %% [markdown]
# People do not tick the same words. So before fitting anything, ask how well they agree, by the
# measures that will judge the models. Accuracy is the paper's: the overlap of two sets.

# %%
agreement = locative.agreement(rows)

# %% tags=["remove-input"]
show_table(agreement, "leeds-agreement", "How well people agree, with 95% intervals.", title)
ceiling, two = agreement["Accuracy"]
say(f"""
    Two people who judge the same pair agree to {two.value:.3f}. One person agrees with the majority
    of the others to **{ceiling.value:.3f}**. A model that reaches that is as good a guide to the
    group's opinion as one more participant would be.
""")

# %% [markdown]
# ## The corpus, with features of your own
#
# `load_corpus` merges each pair's votes, keeping the words that at least half of its annotators
# gave. We tell it that the labels are exhaustive, and sort the measurements into named groups.
# *Geometry* stands in for the paper's box features. *Function* is our addition: whether the second
# object holds the first up, can contain things, or would take the first along if it moved.
#
# A feature is any numeric column, so a new one is a line of pandas.

# %%
rows["control"] = rows.filter(like="location_control").mean(axis=1)
groups = {
    "geometry": [
        "shortest_distance",
        "horizontal_distance",
        "contact_proportion",
        "above_proportion",
        "below_proportion",
        "bbox_overlap_proportion",
        "f_covers_g",
        "g_covers_f",
    ],
    "function": ["support", "ground_container", "ground_verticality", "control"],
}
corpus = locative.load_corpus(rows, title=title, exhaustive=True, groups=groups)
corpus.feature_sets

# %% tags=["remove-input"]
lacking = f"We have no GloVe vector for {quoted(corpus.stand_ins)}, so random ones stand in."
say(f"""
    The {len(rows)} judgements have become **{len(corpus.pairs)} pairs** in
    {corpus.pairs["image"].nunique()} scenes, with {corpus.Y.sum(axis=1).mean():.2f} labels per
    pair. With so few, every interval below is wide. Splits deal out whole scenes, so no pair or
    scene is ever on both sides of one.
    {lacking if corpus.stand_ins else ""}
""")

# %% [markdown]
# ## One model, by hand
#
# The paper's model is a pipeline: features side by side, standardised, and clustered. Its 150
# clusters would outnumber our pairs, so we take 20, two for each label, and keep its threshold.

# %%
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

settings = {"n_clusters": 20, "threshold": 0.6}
model = make_pipeline(
    make_union(*(locative.ColumnFeatures(columns) for columns in groups.values())),
    StandardScaler(),
    locative.ClusterLabeller(**settings, random_state=0),
)
training, test = corpus.pairs[corpus.development], corpus.pairs[corpus.test]
model.fit(training, training["prepositions"])
locative.predict(test, model)[["subject", "object", "prepositions", "predicted"]].head(6)

# %% [markdown]
# ## Your models against the paper's
#
# One test split would hold under 30 pairs. So `compare` deals the scenes into five folds, and
# scores each with models that were fitted on the other four, with five seeds.
#
# It takes any scikit-learn estimators, by name. We give it the paper's model on each feature set,
# and a rival: a random forest on our two groups. The last entry chooses its own feature set, k and
# t inside each fold, as `locative fit --kind paper` does.

# %%
from sklearn.ensemble import RandomForestClassifier

models = {
    name: locative.paper_pipeline(name, corpus.glove, groups=groups, **settings)
    for name in corpus.feature_sets
}
models["random forest"] = make_pipeline(model[0], RandomForestClassifier(50))
models["chosen on validation"] = locative.RelationModel("paper", groups=groups)
result = locative.compare(corpus, models, folds=5)
table_4 = result.table().drop(columns=["t", "Macro recall"])
figure = locative.chart(table_4, "Accuracy")

# %% tags=["remove-input"]
caption = "This study’s Table 4: five folds by scene, with 95% intervals over scenes and seeds."
show_table(table_4, "leeds-table-4", caption, title, digits=2)
show_figure(figure, "leeds-accuracy", "Accuracy, with 95% intervals.", title)

# %% [markdown]
# The last two rows are people. The first of them is the ceiling to read the models against. A model
# can pass it a little, since it is held to everyone's majority, and a person only to the others'.
# Note too what adding GloVe does: its 100 columns each weigh as much as one measurement, and so
# drown the rest.
#
# Overlapping intervals do not mean that two models are level, because both met the same easy and
# hard scenes. `lead` pairs them, scene by scene.

# %%
function_gain = result.lead("geometry+function", "geometry")
forest_gain = result.lead("random forest", "geometry+function")
print(f"Adding function to geometry: {function_gain}")
print(f"The forest minus clustering, on the same features: {forest_gain}")

# %% [markdown]
# A difference is clear only if its interval leaves out zero. Table 5 shows which words each model
# finds. `none` is the answer that no preposition fits. Its training labels are one fold's, and its
# test labels are those of all five.

# %%
compared = ["GloVe", "geometry", "geometry+function", "random forest", "People"]
table_5 = result.recalls()[["Training labels", "Test labels", *compared]]

# %% tags=["remove-input"]
caption = "This study’s Table 5: the recall of each preposition, over five folds by scene."
show_table(table_5, "leeds-table-5", caption, title, digits=2)

# %% [markdown]
# While you are still choosing between models, give `compare` the option `validation=True`. It then
# leaves the test scenes alone, and its table is the paper's Table 3.
#
# ## The paper's claims, on these data
#
# A claim holds if the whole interval of a lead is above zero, and does not hold if none of it is.
# Here is one verdict in full. `judge` does the same for each claim, under both
# [readings of equation 2](07_equation_2.ipynb), with the same k and t for every model.

# %%
from locative.verdicts import Verdict
from studies.leeds import judge

lead = result.lead("GloVe", "geometry")
verdict = Verdict("Language beats geometry", "Table 4", title, "lead in accuracy", lead)
print(f"{verdict.claim}: {verdict.outcome}, with a lead of {lead}")
verdicts = judge(corpus, folds=5, **settings)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-leeds")
accuracy = table_4["Accuracy"].map(lambda estimate: estimate.value)
say(
    f"""
    - **On the Leeds study, where people ticked every word that fits, the claim that language beats
      geometry {verdict.outcome.replace("inconclusive", "is undecided")}.** The paper's model scores
      {accuracy["GloVe"]:.2f} on class names and {accuracy["geometry"]:.2f} on 3D geometry. One
      person agrees with the others to {ceiling.value:.2f}. With {len(corpus.pairs)} pairs the
      intervals are wide.
    """,
    name="findings-leeds",
)

# %% [markdown]
# This is another task than the paper's, and not only another sample. The study placed a few objects
# in many arrangements, where photographs mostly show things in their usual places, and its geometry
# is measured and not guessed from boxes. Both favour geometry. The forest's top four are also four
# of only ten labels here, against the paper's seventeen, which favours the forest.
#
# ## For your paper
#
# `export` writes any table as LaTeX or CSV, and any figure as a PDF or as its numbers. The pipeline
# is saved with no code in the file, and remembers the pairs that it was fitted on, so that
# `evaluate` can leave them out.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

with TemporaryDirectory() as name:
    folder = Path(name)
    locative.export(table_4[["Accuracy", "F"]], folder / "table-4.tex", digits=2)
    locative.export(figure, folder / "accuracy.pdf")
    locative.export(figure, folder / "accuracy.csv")
    locative.save_relation_model(model, folder / "leeds.locative")
    print((folder / "table-4.tex").read_text())

# %% [markdown]
# `examples/leeds_study.py` is this study as one short script, and
# [Training and comparing models](../book/training.md) does the like on the command line.
#
# ## Try it
#
# - Set `n_clusters` to 40. Which feature sets gain, and does `Clusters` reach 40 for all of them?
# - Add `models["logistic"] = LogisticRegression()`. A bare estimator is given all the features.
# - “In” and “inside” may be one word. Give `load_corpus` the option `words={"inside": "in"}`, and
#   see how much better people then agree.
