# %% [markdown]
# # Are the answers true?
#
# The paper's subject is *all* the prepositions that fit two objects. VRD cannot test that. Its
# annotators chose a word or two for pairs that they found worth describing, so it holds no false
# statement. A model can score well there and still put a hat “on” a person across the street.
#
# Visual Spatial Reasoning, or VSR {cite:p}`liu2023`, has what VRD lacks. Its annotators wrote
# statements about COCO's photographs {cite:p}`lin2014`, and judged each true or false. This chapter
# is about VSR and VRD, whichever corpus the rest of the book was built on.

# %%
import pandas as pd

import locative
from locative.datasets.vsr import read_vsr
from studies.notebook import say, show_figure, show_table, show_verdicts
from studies.truth import charts, comparison, measures
from studies.truth.comparison import CORPUS

vsr = read_vsr("random")
vsr[["subject", "prepositions", "false_prepositions", "object"]].head(4)

# %% [markdown]
# A statement's relation is in `prepositions` if it was judged true, and in `false_prepositions` if
# not. Every other word is unknown. Each object has its box from COCO.
#
# ## Words and meanings
#
# VSR says “left of” where VRD says “on the left of”, so we compare eleven *meanings*. A model makes
# a statement if it gives any word of that meaning. Left, right, front and behind are the viewer's.

# %%
from locative.networks.meanings import MEANING_OF

words = pd.Series(MEANING_OF).rename_axis("Words").reset_index(name="Meaning")
meanings = words.groupby("Meaning", sort=False).agg(", ".join)

# %% tags=["remove-input"]
show_table(meanings, "meanings", "The words of each meaning.", "VRD and VSR")

# %% [markdown]
# VSR's random split puts some photographs on both sides. We keep its test rows as they are, and
# drop every other row that shares a photograph with them.

# %%
test = measures.statements(vsr[vsr["split"] == "test"])
development = measures.statements(measures.without_test_images(vsr))
len(test), len(development)

# %% [markdown]
# ## One model, by hand
#
# We ask the ready model about each test pair, and see whether it gives the statement's meaning.

# %%
answers = locative.predict(test)["predicted"]
given = [{MEANING_OF[word] for word in words} for words in answers]
says = [meaning in found for meaning, found in zip(test["meaning"], given, strict=True)]
pd.Series(measures.judged(test["true"], says)).round(3)

# %% [markdown]
# *Precision* is the share of the statements that it makes which are true. *Recall* is the share of
# the true ones that it makes. *Accuracy* counts both kinds of mistake, and guessing gets half.
#
# ## The paper's model, and its rivals
#
# The paper's model and its forest cannot learn from a false statement, so they are fitted on VRD's
# training pairs, with GloVe and geometry, $k = 150$ and five seeds. Each is shown at the paper's
# setting, and then at the one that does best on VSR's development rows. The paper's model also gets
# a try on VSR's own true statements. The fixed rule, in `studies/truth/rule.py`, sees only
# the boxes and is fitted to nothing. The ready model learnt from
# those development rows, as its [card](21_model_card.ipynb) describes. Its settings were chosen
# without the test rows, but it is the third version that we scored on them, so its figures may be a
# little kind.

# %%
vrd = locative.load_corpus("vrd")
said = comparison.compare(vrd, development, test)
scores = comparison.scores(test, said)

# %% tags=["remove-input"]
caption = f"{len(test):,} test statements. The 95% intervals cover images and seeds."
show_table(scores, "truth-scores", caption, CORPUS)
ready, paper = (scores.loc[said[key].title] for key in ("ready", "within_cluster"))
say(f"""
    With equation 2 as printed, the paper's model makes {paper["Recall"]:.0%} of the true
    statements. That is partly its training data: VRD rarely lists two words for a pair, and never
    says “far from”. Fitted on VSR, its accuracy is
    {scores.loc[said["own"].title, "Accuracy"].value:.3f}.
    The [Leeds study](20_your_own_study.ipynb) has complete lists, but few pairs.
""")

# %% [markdown]
# ## Meaning by meaning

# %%
by_meaning = comparison.meaning_table(test, said)

# %% tags=["remove-input"]
caption = "The ready model on each meaning, beside the rule and the paper's model as printed."
show_table(by_meaning, "truth-meanings", caption, CORPUS, digits=2)

# %% [markdown]
# Some mistakes cannot be helped. Two boxes may overlap when their objects are metres apart, and
# VSR's annotators sometimes meant a car's own front, or a person's own left. They also wrote their
# false statements to be hard.
#
# ## Does a chance mean what it says?
#
# Of the statements to which the model gives a chance of 0.7, about 70% should be true.

# %%
bins = comparison.reliability(test)

# %% tags=["remove-input"]
caption = "The test statements in ten bins of the ready model's chance, with 95% intervals."
show_figure(charts.reliability_figure(bins), "truth-reliability", caption, CORPUS)
gap = ((bins["chance"] - bins["true"]).abs() @ bins["count"]) / len(test)
say(f"""
    The mean gap from the diagonal is {gap:.3f}. That holds for statements like VSR's, of which
    {test["true"].mean():.0%} are true. We have no judgements of words picked at random.
""")

# %% [markdown]
# ## Sense that needs no labels
#
# Most pairs in a picture are ones that nobody would describe. So we form *every* ordered pair of
# the objects in VRD's test images, and count answers that cannot be right:
#
# - **Contact apart:** of the pairs given on, in or against, those whose boxes are more than 2% of
#   the image's diagonal apart.
# - **Contradictions:** pairs with opposed meanings, such as near and far, or with a one-way meaning
#   in both directions.
# - **Mirror changes:** pairs whose meanings change in a mirror, beyond left and right swapping.

# %%
from locative.datasets.vrd import read_vrd

every = measures.every_pair(read_vrd(spatial=False).query("split == 'test'"))
speakers = {"The paper’s model": comparison.paper_says(vrd), "Ready model": comparison.ready_says}
sense = pd.DataFrame({name: measures.sense(speak, every) for name, speak in speakers.items()})

# %% tags=["remove-input"]
caption = f"Shares of all {len(every):,} pairs. The paper's model has one seed, and t = 0.6."
show_table(sense.rename_axis("Measure"), "truth-sense", caption, "VRD")

# %% [markdown]
# The ready model's zeros are by construction, as its card explains. A second check uses people whom
# it never learnt from: 2.5VRD's annotators said which of two objects is the closer. The model is
# given no class names there.

# %%
depth = comparison.depth_agreement()

# %% tags=["remove-input"]
caption = "Front and behind, against people's order of depth."
show_table(depth, "truth-depth", caption, "2.5VRD’s validation pairs with a decided order")

# %% [markdown]
# ## Where each word applies
#
# We hold a car still, and slide a dog over the whole picture. Each panel shades one word's chance
# at the dog's centre. The word is given inside the black line.

# %%
shown = ["on", "in", "above", "below", "over", "under", "in the front of", "behind"]
shown += ["on the left of", "near", "next to", "far from"]
regions = charts.regions_figure("dog", (90, 70), "car", (200, 170, 460, 300), shown)

# %% tags=["remove-input"]
caption = "The ready model's region for each word, round a car (orange)."
show_figure(regions, "truth-regions", caption, "an invented scene")

# %% [markdown]
# ## All 66 relations
#
# VSR's published task also has relations such as “facing” and “touching”, and a *zero-shot* split
# whose test classes are in no training statement. For each split we train the ready model's teacher
# afresh, with no test photograph, and ask it about every statement.

# %%
ours = {scheme: comparison.all_relations(scheme) for scheme in ("random", "zeroshot")}
task = pd.concat(
    [comparison.PUBLISHED.add_suffix(" (published)", axis=0), pd.DataFrame([ours], ["Ours"])]
)

# %% tags=["remove-input"]
task = task.set_axis(["Random split", "Zero-shot split"], axis=1).rename_axis("Model")
show_table(task, "vsr-task", "Test accuracy in per cent, on all 66 relations.", CORPUS, digits=1)

# %% [markdown]
# This is no record. The published models see the pixels and must find the two objects, while ours
# is handed their true boxes. It also learns from VRD, which has many of the zero-shot classes.
# Later vision-language models are reported to do better than these two.
#
# ## Verdicts
#
# The bar of 0.75 is our own lenient reading of “all” and “true”.

# %%
verdicts = comparison.verdicts(test, said)

# %% tags=["remove-input"]
show_verdicts(verdicts, "verdicts-truth")
balanced = scores.loc[said["balanced"].title]
say(
    f"""
    - **On true and false statements** (VSR), the paper's model, trained on VRD, makes
      {paper["Recall"]:.0%} of the true ones as printed and {balanced["Recall"]:.0%} balanced. Our
      ready model makes {ready["Recall"]:.0%}.
    """,
    name="findings-truth",
)
say(
    f"""
    - **Our ready model says what fits.** Trained partly on VSR, it judges
      {ready["Accuracy"].value:.0%} of its test statements as people did, from boxes and names.
      The paper's model, trained on VRD, manages
      {paper["Accuracy"].value:.0%}. [Are the answers true?](../notebooks/16_truth.ipynb)
    """,
    name="front-ready",
)

# %% [markdown]
# ## Try it
#
# Pass `threshold=0.8` to `locative.predict` above, and see what precision costs in recall. Then map
# a “cat” round a “chair”, or two names that the model has never heard.
