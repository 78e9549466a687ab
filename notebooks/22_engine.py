# %% [markdown]
# # Making k-means fast
#
# The paper restarts k-means 1,000 times for each fit, and its tables need several hundred fits.
# With scikit-learn {cite:p}`pedregosa2011` that takes many hours, so nobody checks them. Here we
# write k-means by hand, find that most of its work is wasted, and measure `FastKMeans`, the engine
# inside `ClusterLabeller`, which leaves that work out.

# %%
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus

from locative import FastKMeans, load_corpus, paper_pipeline
from studies import speed
from studies.notebook import say, show_figure, show_table, span, stored

corpus = load_corpus()
pairs = corpus.pairs.head(5000)

# %% [markdown]
# ## k-means by hand
#
# The steps of the paper's pipeline before the clustering turn each pair into a row of numbers: a
# word vector for the subject, one for the object, and the geometry of their boxes.

# %%
features = "GloVe+GF" if corpus.has_boxes else corpus.full_set
X = paper_pipeline(features, corpus.glove, groups=corpus.groups)[:-1].fit_transform(pairs)
k = min(150, len(X) // 4)
X.shape

# %% [markdown]
# k-means++ {cite:p}`arthur2007` picks $k$ rows that lie well apart, as the first centres. Lloyd's
# algorithm then repeats two steps until nothing changes: move each centre to the mean of its rows,
# and give each row to its nearest centre. We note how much each iteration changes.

# %%
start, _ = kmeans_plusplus(X, k, random_state=0)
labels, changes = cdist(X, start).argmin(axis=1), []
while True:
    centres = pd.DataFrame(X).groupby(labels).mean()
    nearest = centres.index[cdist(X, centres).argmin(axis=1)].to_numpy()
    changes.append(int((nearest != labels).sum()))
    if changes[-1] == 0:
        break
    labels = nearest

print("Rows that change cluster, by iteration:", changes)

# %% [markdown]
# Every iteration measures every row against every centre, yet few rows move, and soon almost
# none. The engine proves that most rows stay without measuring them. It is still the same
# algorithm: from the same centres it reaches the same clusters as our loop and as scikit-learn,
# up to exact ties.

# %%
for model in (FastKMeans(k, init=start), KMeans(k, init=start, tol=0)):
    model.fit(X)
    same = np.mean(model.labels_ == labels)
    print(f"{type(model).__name__}: {same:.1%} of rows agree, inertia {model.inertia_:,.0f}")

# %% [markdown]
# *Inertia* is the sum of the squared distances from rows to their centres, and lower is better.
# It depends on the first centres, which is why the paper restarts, and keeps the lowest.

# %%
for restarts in (1, 10, 100):
    model = FastKMeans(k, n_init=restarts, random_state=0).fit(X)
    print(f"Best of {restarts:>3}: inertia {model.inertia_:,.0f}")

# %% [markdown]
# ## Where the time goes
#
# Nearly all of k-means is distances from rows to centres. The engine computes fewer of them, and
# makes each cheaper.
#
# 1. **Equal rows become one row with a weight.** With language features alone, there are only as
#    many distinct rows as pairs of classes.
# 2. **A word vector becomes a look-up.** The engine finds blocks of columns that take at most 256
#    values together. A centre is a mixture of those classes, so its distance to a row comes from a
#    small table of class-to-class distances, however long the vectors are.
# 3. **Far centres are not measured again.** Rows go in groups of 64 neighbours. For each centre, a
#    group keeps its *slack*: the least by which that centre is farther from a row than the row's
#    own centre. By the triangle inequality, an iteration cuts the slack by no more than the two
#    centres move. Until it is used up, that centre can win none of the group's rows.
# 4. **Single precision filters, and double precision decides.** A group's 64 distances stay in
#    vector registers, in single precision. Where rounding could hide which of two centres is the
#    nearer, the row is measured again in double precision.
# 5. **Restarts run side by side**, each with its own random stream. So a seed gives the same
#    result on any number of threads.
#
# Choosing the first centres cannot use the slack, and takes about half of the time that is left.
# There is no table of distances between all rows, so memory grows only with their number. The
# first fit after installing takes some seconds longer, while numba compiles. Where neither the
# installation nor the home folder can be written to, every run compiles, unless `NUMBA_CACHE_DIR`
# names a folder that can.
#
# ## The benchmark
#
# Each engine gets the same plain array of VRD's features, $k = 150$, and all the cores. The rivals
# keep their default stopping rules, which are looser than ours: faiss starts from random rows and
# stops after 25 iterations. Times include all preparation but not compilation. Speed and extra
# inertia are relative to scikit-learn's in the same run. They depend on the processor, and
# [Building the book](../book/building.md#how-long-it-takes) names ours.

# %%
bench = stored("bench_kmeans")
main = bench.query("part == 'main'")

# %% tags=["remove-input"]
caption = f"Median time and mean inertia of {span(main['seeds'])} seeds, on {main.machine.iloc[0]}."
show_table(speed.comparison(main), "engine-headline", caption, "VRD", digits=2)
ours = bench.query("engine == 'Locative'")
first = ours.query("part == 'main'")
say(
    f"""
    - **Exact k-means, {span(first["speed_up"], ".0f")} times as fast** as scikit-learn's on
      {span(first["rows"], ",")} VRD pairs, in a stored benchmark. Its inertia differs by at most
      {first["extra_inertia"].abs().max():.2f}%.
    """,
    name="findings-engine",
)

# %% [markdown]
# ## More rows
#
# Both axes below are logarithmic, so a constant gap between two lines is a constant ratio. Beyond
# VRD's own size, we draw its pairs with replacement and shift each box at random, so that every
# row differs.

# %%
growth = bench.query("part == 'growth'")
figure = speed.growth_figure(growth)

# %% tags=["remove-input"]
grown = "VRD; beyond its own size, resampled with simulated shifts"
show_figure(figure, "engine-growth", f"Time for {span(growth['restarts'])} restarts.", grown)
seconds = growth.pivot(index=["features", "rows"], columns="engine", values="seconds")
faiss, peak = growth.query("engine == 'faiss'"), bench.groupby("engine")["engine_peak_mb"].max()
say(f"""
    From {span(growth["rows"], ",")} rows, the engine is
    {span(seconds["scikit-learn"] / seconds["Locative"], ".0f")} times as fast as scikit-learn.
    It is {span(seconds["faiss"] / seconds["Locative"], ".0f")} times as fast as faiss, whose early
    stop and random start leave {span(faiss["extra_inertia"], ".0f")}% more inertia than
    scikit-learn's. Over the whole benchmark, libraries and data included, our process peaks at
    {peak["Locative"]} MB, scikit-learn's at {peak["scikit-learn"]} MB and faiss's at
    {peak["faiss"]} MB.
""")

# %% [markdown]
# ## Other features, and one restart
#
# Language features alone gain most, since their rows repeat. A single restart gains less: it pays
# for all the preparation and uses one core. These cases have one seed, or three for a single
# restart, so their inertias differ by a per cent or two by chance.

# %% tags=["remove-input"]
others = speed.ratios(bench.query("part in ['features', 'single']"))
vrd = "VRD, with estimated depth for DF"
show_table(others, "engine-cases", "Against scikit-learn.", vrd, digits=1)
say(f"""
    Over every case on this page, the engine is
    {span(ours.query("restarts > 1")["speed_up"], ".0f")} times as fast as scikit-learn with several
    restarts, and {span(ours.query("restarts == 1")["speed_up"], ".0f")} times with one.
""")

# %% [markdown]
# The gain comes from structure. On rows with none, such as random noise in many columns, every
# centre is about as near as any other, and the slack saves little.
#
# ## Many fits
#
# Above the engine, every experiment is a *sweep* of independent fits, shared among the cores by
# joblib. Each finished fit is kept, so an interrupted build resumes where it stopped.
# [Building the book](../book/building.md#long-runs) says how, and how to use a Dask cluster.
#
# ## Try it
#
# Put `%time` before `FastKMeans(k, n_init=10).fit(X)`, and before the same with `KMeans`. Then
# change `"GloVe+GF"` to `"GF"`, and run the loop by hand again. Does it need more iterations, or
# fewer? What happens to the ratio of the two times?
