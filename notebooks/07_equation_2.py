# %% [markdown]
# # Which equation 2 did the authors run?
#
# As printed, equation 2 favours common prepositions. The [balanced reading](03_model.ipynb) favours
# rare ones. They give very different results, so anyone who builds on the paper needs to know which
# was run. We have not seen the authors' code, but their Table 5 can test the printed equation.
#
# ## A bound that needs no corpus
#
# Let $n_{c,p}$ be the count of preposition $p$ in cluster $c$, and let $q(c)$ be the cluster's
# commonest preposition. As printed, the model always gives $q(c)$. It leaves $p$ out only if
# $n_{c,p} < t \, n_{c,q(c)}$. Sum over the clusters that leave $p$ out:
#
# $$ \text{missed}(p) = \sum_c n_{c,p} < t \sum_c n_{c,q(c)} \le t \sum_{q \ne p} \text{found}(q) $$
#
# **So a word's missed labels are fewer than $t$ times the found labels of all the other words.**
# On the training rows this is exact, for any clusters. Here is the largest such ratio in one fit.

# %%
from locative import load_corpus, paper_pipeline
from studies.relations.bound import miss_ratios

corpus = load_corpus()
pairs, Y = corpus.pairs[corpus.development], corpus.Y[corpus.development]
model = paper_pipeline("GloVe", corpus.glove, threshold=0.6, random_state=0).fit(pairs, Y)
found = (Y * model.predict(pairs)).sum(axis=0)
print(f"{miss_ratios(Y.sum(axis=0), found).max():.2f}, which must be under 0.6")

# %% [markdown]
# Table 5 gives each word's test labels and recall, so we can work out the paper's ratio for “near”.

# %% tags=["remove-input"]
import pandas as pd

from locative import compare
from locative.errors import NotSupported
from studies.notebook import say, show_figure, show_table, span
from studies.relations import bound, figures, paper_tables, published
from studies.relations.experiments import BALANCED, PRINTED, READINGS, Study

table = bound.paper_bound()
source = f"{published.CORPUS}, worked out from the paper’s Table 5"
show_table(table, "bound", "The bound on equation 2, for “near”.", source, digits=2)
over = table[table["Least after rounding"] > table["Limit t"]]

# %% [markdown]
# ## Could sampling explain it?
#
# Table 5 is from test rows, where the bound holds only up to sampling. We measure that in two ways.
#
# The table's last column supposes the worst: that the model sat exactly on the limit, and that the
# counts vary as much as the paper's set sizes allow. It treats the test pairs as independent.
#
# A real fit need not come near the limit. So we also draw samples of 1,048 held-out pairs, the size
# of the paper's test set, and take each sample's largest ratio for any word. With shuffled labels,
# the clusters fit only noise, which widens the gap between training and test rows.

# %% tags=["remove-input"]
study, simulated = Study(corpus), load_corpus("simulated")
corpora = [corpus] * (corpus.has_boxes and not corpus.simulated) + [simulated]
corpora.append(bound.without_signal(simulated))
ratios = {c.title: bound.sampled_ratios(Study(c)) for c in corpora}
ends = {"Median": 0.5, "Largest": 1}
sampled = pd.concat(
    {title: r.quantile([*ends.values()]).set_axis([*ends]).T for title, r in ratios.items()},
    names=["Corpus", "Reading"],
)
caption = (
    f"The ratio in {len(ratios[simulated.title]):,} test samples each, for GloVe+GF at t = 0.6."
)
show_table(sampled, "bound-sampled", caption, "as named in each block", digits=2)

# %% tags=["remove-input"]
printed, balanced = (sampled.xs(reading, level=1) for reading in (PRINTED, BALANCED))
ruled_out = printed["Largest"].max() < over["Ratio"].min()
say(
    f"""
    **The first paper's Table 5 {"very likely does" if ruled_out else "may"} not come from its
    printed equation 2.** That equation keeps a word's missed labels under $t$ times the found
    labels of all other words. For “near”, {len(over)} of the paper's {len(table)} models break this
    bound, with ratios of {span(over["Ratio"], ".2f")} against limits of {span(over["Limit t"])}.
    Even for a model that sat exactly on the limit, those breaches would be at least
    {span(over["Standard errors over"], ".1f")} standard errors. In our test samples of the paper's
    size, the printed equation's ratio never passed {printed["Largest"].max():.2f}. The balanced
    reading's median ratio is {span(balanced["Median"], ".1f")}, depending on the corpus.
    """,
    name="finding-bound",
)

# %% [markdown]
# The bound counts against the printed equation. It cannot establish the balanced one: any
# reweighting could break it, and how far it is broken depends on the corpus. Two things make
# balancing our best guess. Equation 5 uses $P(c \mid p)$, so the authors had that table at hand.
# And in their Table 5 the commonest words do badly, although the printed equation favours them.

# %% tags=["remove-input"]
models = {r: entry for (f, r), entry in study.paper_models().items() if f == study.full}
recalls = compare(corpus, models, seeds=study.protocol.seeds).recalls()
figure = figures.recall_by_frequency(recalls, recalls["Test labels"])
both = paper_tables.beside_paper(corpus, depth=True)
show_figure(figure, "recall-by-frequency", "Recall against frequency, on the full features.", both)

# %% [markdown]
# ## Predictions for SpatialVOC2K
#
# The direct test is `make book CORPUS=spatialvoc2k`. We wrote these predictions without seeing
# that corpus. The reading that the authors ran should match their full model's recalls to within
# 0.1 on average, and their 0.30 for “near” to within 0.2. We expect the balanced reading to do so,
# and the printed one to recall over half of “near”. If the printed reading matches, we are wrong.
# If neither does, the authors ran something else.

# %% tags=["remove-input"]
if corpus.title.startswith(published.CORPUS):
    try:
        outcome = bound.predictions(recalls[list(READINGS)])
        show_table(outcome, "predictions", "Which prediction held.", both, digits=2)
    except NotSupported as reason:
        say(f"**Not tested:** {reason}.")
else:
    say("**Not tested:** this build is on another corpus.")
