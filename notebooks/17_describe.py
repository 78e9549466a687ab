# %% [markdown]
# # From a photograph to a few sentences
#
# Someone who cannot see a picture wants a few true things said about it, and not everything that is
# true. This chapter follows one photograph from pixels to boxes to sentences. It then asks whether
# the sentences are those that a person would choose, and what is lost by trusting a detector. None
# of this is in the paper. {doc}`../book/describe` is the manual for the command.
#
# ## From pixels to boxes
#
# The photograph comes with scikit-image, and Rachel Michetti gave it to the public domain (CC0).
# The detector is DETR {cite:p}`carion2020`, which knows the 80 classes of COCO {cite:p}`lin2014`.
# It needs PyTorch, which `make photos` installs, and is downloaded once.

# %%
from pathlib import Path

import pandas as pd
import skimage.data

import locative
from locative.captions.description import mention_model
from locative.captions.detection import believable
from locative.captions.mention import TOPICS
from locative.datasets.vrd import read_vrd
from studies import descriptions as study
from studies.notebook import say, show_table, stored

photograph = Path(skimage.data.__file__).with_name("coffee.png")
objects = locative.detect(photograph)
objects[["name", "xmin", "ymin", "xmax", "ymax", "confidence"]]

# %% [markdown]
# It has missed the saucer, which is not one of its classes. From here on nothing looks at the
# pixels: all that is known of the scene is these names and boxes.
#
# ## From boxes to prepositions
#
# Each object is paired with each other, both ways round, and the ready model gives every
# preposition that fits.

# %%
pairs = locative.make_pairs(objects)
print(*locative.sentences(locative.predict(pairs)), sep="\n")

# %% [markdown]
# That is already too much. Most facts come twice, once from each side, the least sure words may be
# wrong, and ten objects would give ninety sentences.
#
# ## What would a person mention?
#
# VRD's annotators described only some of the pairs in each image, and their choice can be learnt. A
# small network sees a pair's names and boxes, and how close it is beside the image's other pairs.
# For each meaning, it gives the chance that an annotator would state it, that way round.

# %%
chances = mention_model().chances(pairs, locative.glove(objects["name"]))
stated = pd.DataFrame(chances, pd.MultiIndex.from_frame(pairs[["subject", "object"]]), TOPICS)
stated[["on", "in", "under", "near", "front"]].astype(float).round(2)

# %% [markdown]
# `describe` keeps the words that are very likely true, and of those the one that people would most
# likely state, for each two objects. It places the small thing by the large one, discounts what is
# tiny or has been spoken of, and gathers like facts into one sentence.

# %%
facts = locative.describe(objects)
facts[["subject", "relation", "object", "score", "rank", "sentence"]]

# %% tags=["remove-input"]
import io

from IPython.display import Image

picture = io.BytesIO()
locative.draw(facts, photograph).save(picture, "JPEG", quality=80)
Image(picture.getvalue(), alt=" ".join(facts["sentence"].unique()))

# %% [markdown]
# `locative describe coffee.png --draw drawn` does all of this, and saves that picture.
#
# ## Are they the facts that people choose?
#
# We give `describe` the objects of each of VRD's test images, take its first three facts, and count
# those that the annotators stated, in that meaning or from the other side. The rival has the same
# prepositions and no idea of what people mention: it takes the three pairs that it is surest of.

# %%
labelled = read_vrd(spatial=False).query("split == 'test'")
things = study.named_objects(labelled)
ours = study.facts_of(locative.describe(things))
choices = {
    "describe": study.first_three(ours, labelled),
    "The surest pairs": study.first_three(study.surest_pairs(things), labelled),
}

# %% tags=["remove-input"]
show_table(
    pd.DataFrame(choices.values(), pd.Index(choices, name="Chosen by")),
    "first-three-facts",
    "The share of each image's first three facts that VRD's annotators stated, with 95% intervals. "
    "The last column also counts as wrong each fact short of three.",
    "VRD's 1,000 test images",
)
chosen, surest = (row["Stated by people"].value for row in choices.values())
say(f"""
    People stated **{chosen:.0%}** of the facts that `describe` puts first, and {surest:.0%} of the
    surest. A fact that nobody stated need not be false, since annotators say little of what is
    true. The figure also flatters both, since VRD has boxes only for things that were described.
    Of all {len(ours):,} facts that `describe` gave, {study.predicted(ours).mean():.1%} are in
    `predict`'s set for their pair.
""")

# %% [markdown]
# ## What does the detector cost?
#
# `coco128` is 128 of COCO's validation photographs, on which DETR was not trained, with boxes that
# people drew. We leave out those that are in VSR, from which the ready model learnt. A detected
# object is *real* if a true box of its class overlaps it by half. A fact *holds* if both its
# objects are real, and the ready model gives the same word for their true boxes.
#
# DETR takes a second or two for each photograph, so its boxes are stored. We used the first half of
# the photographs to choose the default cuts of confidence, so the second half is the fairer test.

# %%
truth = study.true_objects()
found = stored("coco128-detections")
found = found[found["image"].isin(truth["image"])]
kept = found.groupby("image")["confidence"].transform(believable)
default = found.copy()
default.loc[~kept, "name":"ymax"] = None  # a row with no name and no box is no object

images = sorted(truth["image"].unique())
second = images[study.DEVELOPMENT :]
boxes = {
    "Detected, default cuts": default,
    "Detected, confidence 0.9": found[found["confidence"] >= 0.9],
    "Detected, confidence 0.5": found,
    "True": truth,
}
costs = {
    (part, name): study.from_detections(table[table["image"].isin(chosen)], truth)
    for part, chosen in {"The second half": second, "All": images}.items()
    for name, table in boxes.items()
}

# %% tags=["remove-input"]
show_table(
    pd.DataFrame(costs.values(), pd.MultiIndex.from_tuples(costs, names=["Photographs", "Boxes"])),
    "detected-boxes",
    "Facts from detected boxes, checked against true ones, with 95% intervals.",
    f"coco128: {len(images)} photographs, {len(second)} in the second half",
)
ours, loose, _, true = (costs["The second half", name] for name in boxes)
real, hold = ours["Two real objects"].value, ours["And hold"].value
say(f"""
    On the second half, **{hold:.0%}** of the facts hold by default: {1 - real:.0%} name an object
    that COCO does not have there, and {real - hold:.0%} change with the boxes. The cut of 0.9 that
    DETR's model card uses gives more facts, but only {loose["And hold"].value:.0%} of them hold.

    The other cost is silence. Detected boxes give {ours["Facts"]} facts about
    {ours["Images with a fact"]} photographs, and true boxes {true["Facts"]} about
    {true["Images with a fact"]}. The rest get a sentence that names what was found.
""")

# %% [markdown]
# ## Reading the sentences
#
# That check trusts the ready model, which can be wrong about true boxes too. So a language model
# that sees images looked at the last 30 photographs beside their sentences. It marked each
# sentence *useful*, *useless* (true, but no help to a reader) or *false*, if any part of it is.
# These are model-labelled judgements, not people's. Reading such sentences, these included, also
# shaped the rules of `describe`, so expect somewhat more errors on other photographs.

# %%
pd.set_option("display.max_colwidth", 80)
read = stored("coco128-reading", notice=False)
today = locative.describe(default[default["image"].isin(read["image"])])
read.query("verdict == 'false'")[["sentence", "reason"]]

# %% tags=["remove-input"]
counts = read["verdict"].value_counts()
same = len(read.merge(today[["image", "sentence"]].drop_duplicates()))
say(f"""
    Those are the false ones: **{counts["false"]} of {len(read)}** sentences, or
    {counts["false"] / len(read):.0%}. Another {counts["useless"]} were useless, and
    {counts["useful"]} useful. This build gives {same} of those {len(read)} sentences word for word.
""")

# %% [markdown]
# The errors are mostly of two kinds. The detector gives a thing the wrong name, or two things that
# are close in the picture are far apart in the scene, which boxes cannot show. Treat the sentences
# as a draft for a person to check.

# %% tags=["remove-cell"]
say(
    f"""
    - **One command drafts alt text.** On {len(second)} COCO photographs,
    {hold:.0%} of its facts hold for the objects' true boxes.
    On 30 photographs, {counts["false"] / len(read):.0%} of its sentences were false
    (model-labelled).
    [From a photograph to a few sentences](../notebooks/17_describe.ipynb)
    """,
    name="front-describe",
)

# %% [markdown]
# ## Something to try
#
# Put the path of your own photograph in the first cell. Then give `locative.detect` a
# `min_confidence` of 0.5: which new objects are real, and do they get into the sentences?
