# %% [markdown]
# # Verdicts
#
# This page tests the main claims of two papers: Birmingham and Muscat (2019), who predict spatial
# prepositions by clustering, and the KDEVIR entry to ImageCLEF 2014, which tags photographs with
# the help of an ontology. We could not obtain either paper's corpus. A claim that fails here may
# still be true there.

# %% tags=["remove-input"]
import pandas as pd

from locative import load_corpus
from locative.errors import DataUnavailable
from locative.verdicts import FAILS, HOLDS, steadied
from studies import claims_table
from studies.concepts import claims as concepts
from studies.notebook import as_csv, listed, plain, say, show, show_figure, span, stored
from studies.relations import reruns
from studies.relations.claims import MAIN, judge
from studies.relations.evidence import Evidence
from studies.relations.experiments import Study
from studies.relations.specifications import (
    PAPERS_TOP_4,
    REWEIGHTED,
    TUNED,
    specification_curve,
    specifications,
)

own = Study(load_corpus())
others = [study for study in reruns.public_studies() if study.corpus.title != own.corpus.title]
evidence = [Evidence(study) for study in (own, *others)]
first = reruns.confirmed(verdict for each in evidence for verdict in judge(each, *MAIN))

kept, is_stored = stored("concept-verdicts", notice=False), False
try:
    second = concepts.judge()
except DataUnavailable:
    second, is_stored = list(claims_table.restored(kept.query("first_seed == 0"))), True
second = steadied(second, kept.to_dict("records"))

table = claims_table.tidy(first, second)
claims_table.show_claims(table, "claims")

# %% tags=["remove-input"]
checked = set(stored("verdict-seeds", notice=False)["corpus"])
unchecked = [plain(e.corpus.title) for e in evidence if e.corpus.title not in checked]
tests = table.dropna(subset="value")
passed = tests["control_low"] > tests["bar"]
say(
    f"""
    Each cell gives the measure and its 95% interval, which must be above 0 unless the row says
    otherwise. † Does not survive Holm's correction for these {len(tests)} tests. ‡ Other seeds
    disagree. The control passed {passed.sum()} of the tests. The download has both sides' scores,
    each control's result, and the reason why a claim is not testable.
    """
    + f"We have not tried other seeds on {listed(unchecked)}. " * bool(unchecked)
    + "**KDEVIR's rows are stored results**, since its photographs are not here." * is_stored
)

# %% [markdown]
# ## The corpora
#
# - **vrd-voc** is the closest to the first paper's corpus: [photographs with the same
#   classes](01_data.ipynb), but with about one preposition per pair where the paper has two.
# - **VRD** is the whole of that corpus, with 100 classes. It includes vrd-voc, so the two are not
#   independent.
# - **Leeds** is [a small study](08_leeds.ipynb) in which people ticked every word that fits. Its
#   figures depend slightly on the copy of GloVe.
# - The **simulated scenes** have [true depth](09_simulated.ipynb), but our own rules made their
#   labels. On the two VRD corpora, the model's depth features are estimated from the boxes.
# - **coco18** and **nuswide1800** are photographs with captions or tags, for
#   [the second paper](11_training_images.ipynb#two-corpora). We add the parents “animal” and
#   “vehicle” to coco18, or the ontology would have nothing to act on.
#
# The first paper's equation 2 has two readings: *as printed*, and *balanced*, which favours rare
# words. Its results [very likely do not come from the first](07_equation_2.ipynb), so we test both.
#
# ## Clustering or reweighting?
#
# The first paper's central claim is that clustering beats a random forest. The answer depends on
# choices that the paper does not discuss, so we vary six {cite:p}`simonsohn2020`: the corpus, the
# split (on the first corpus), the reading, the rival, the measure, and macro recall's cut-off for
# rare words. The model always has the paper's $k$ and $t$. At *equal words*, the forest gives as
# many words per pair as the model. The *reweighted* forest has balanced class weights. We leave out
# the accuracy of a top 4, since four words can hardly match one or two. There is one set of seeds.

# %% tags=["remove-input"]
other_split = "pair" if own.corpus.split_by == "image" else "image"
real = [e for e in evidence[1:] if not e.corpus.simulated]
resplit = Evidence(Study(own.corpus.resplit(other_split), own.protocol))
curve = specifications([evidence[0], resplit, *real])
caption = "Specification curve. Above, clustering's lead with its 95% interval. Below, the choices."
corpora = listed(curve["corpus"].unique()) + "; depth is estimated where a corpus has no ratings"
show_figure(specification_curve(curve), "specification-curve", caption, corpora)
link = "<p>Each test's scores and interval are in the download.</p>"
show({"text/html": link, "text/csv": as_csv(curve)}, name="specifications", title=caption)


# %% tags=["remove-input"]
def tally(tests: pd.DataFrame) -> str:
    ahead, behind = (tests["verdict"].eq(outcome).sum() for outcome in (HOLDS, FAILS))
    return f"ahead in {ahead} and behind in {behind} of {len(tests)}"


def leads(tests: pd.DataFrame) -> str:
    return listed(span([lead], "+.2f") for lead in tests["value"])


macro = curve.query("reading == 'balanced' and measure == 'macro_recall'")
ours = macro.merge(curve[["corpus", "split"]].head(1))
cut_offs = ours[ours["rival"] == PAPERS_TOP_4]
equal = ours.query("cut_off == 1").set_index("rival")
say(f"""
    Over all the tests, clustering is {tally(curve)}. The tests share their data, so these counts
    only describe the figure. Against the paper's small forest, it is
    {tally(curve[curve["rival"].str.startswith("paper")])}. Against a tuned forest at equal words,
    it is {tally(curve[curve["rival"] == TUNED])}.

    The paper's own test is macro recall against its forest's top 4. Under the balanced reading,
    clustering is {tally(macro[macro["rival"] == PAPERS_TOP_4])} of those. On
    {plain(own.corpus.title)}, its lead is {leads(cut_offs)} over the words with at least
    {listed(map(str, cut_offs["cut_off"]))} test labels.

    There, the balanced model's macro recall is {equal["score"][TUNED]:.2f}. At equal words, a tuned
    forest gets {equal["rival_score"][TUNED]:.2f}, and a reweighted one
    {equal["rival_score"][REWEIGHTED]:.2f}, with no clustering at all.
""")

# %% [markdown]
# ## How a verdict is reached
#
# We chose the claims by the weight that each paper gives them, but did not register our tests in
# advance. A claim **holds** if the whole interval is above its bar, **does not hold** if none of it
# is, and is otherwise **inconclusive**.
#
# - **The interval** comes from resampling the test images, and is widened by the spread between
#   five seeds. The verdict is inconclusive unless three other sets of seeds, which we ran and
#   stored, all give the same one.
# - **The control** goes through the same test, and must not pass it. *Shuffled answers* are the
#   model's own, given to the wrong pairs.
# - **The forest** is tuned on each corpus's validation rows, as the paper's was. At equal words
#   per pair, the forest and the model's $k$ are both tuned for macro recall, over six settings.
# - **Feature sets** are compared with $t$ set to give people's number of words per pair.
# - **Section 4.5's claims** are scored on the validation rows, as in the paper, over five values of
#   $k$ and all nine of $t$. A setting counts as best if no other beats it by 0.01.
# - **Similarity** is tested with “at the level of” too, in the simulated scenes. VRD lacks it.
#
# On all of VRD, we use three seeds and one k-means restart. [The full protocol](23_protocol.ipynb)
# repeats the vrd-voc column with the paper's 1,000.
#
# ## What would change our mind
#
# A run on the first paper's corpus, with `make book CORPUS=spatialvoc2k`, adds its column to the
# table. If clustering beats the reweighted forest there at equal words per pair, the clusters
# themselves help. That build also checks
# [what each reading of equation 2 predicts](07_equation_2.ipynb#predictions-for-spatialvoc2k).
