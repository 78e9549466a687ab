# %% [markdown]
# # Making k-means fast
#
# The paper restarts k-means 1,000 times for each fit, and its tables need several hundred fits.
# With scikit-learn {cite:p}`pedregosa2011` that is most of a day, so nobody checks them. This
# chapter describes `FastKMeans`, the engine inside `ClusterLabeller`, and measures it.
#
# It is the same algorithm: greedy k-means++, then Lloyd's iterations until no point moves, with
# the lowest inertia winning. From the same starting centres it reaches the same partition, up to
# exact ties. Here is that check on the simulated scenes.

# %%
from sklearn.cluster import KMeans, kmeans_plusplus

from locative import FastKMeans, load_corpus
from locative.relations.paper import make_features
from studies import speed
from studies.notebook import say, show_figure, show_table, span, stored

corpus = load_corpus("simulated")
X = make_features("GloVe+GF", corpus).fit_transform(corpus.pairs)
start, _ = kmeans_plusplus(X, 150, random_state=0)

# %%
ours, reference = FastKMeans(150, init=start).fit(X), KMeans(150, init=start, tol=0).fit(X)
print(f"{(ours.labels_ == reference.labels_).sum():,} of {len(X):,} rows are in the same cluster")

# %% [markdown]
# ## Where the time goes
#
# Nearly all of k-means is distances from points to centres. The engine computes fewer of them,
# and makes each cheaper.
#
# 1. **Equal rows become one row with a weight.** With language features alone, there are only as
#    many distinct rows as pairs of classes.
# 2. **A word vector becomes a look-up.** The engine finds blocks of columns that take at most 256
#    values together. A centre is a mixture of those classes, so its distance to a point comes
#    from a small table of class-to-class distances, however long the vectors are.
# 3. **Only centres that moved are measured again.** Each point remembers the distance to its own
#    centre, and a floor under the distances to all the others.
# 4. **Single precision filters, and double precision decides.** The bulk of the work is in single
#    precision, on 64 points at a time that stay in vector registers. Any point whose centre is not
#    the nearest by more than rounding could explain is measured again exactly.
# 5. **Restarts run side by side**, each with its own random stream. So a seed gives the same
#    result on any number of threads.
#
# There is no table of distances between all rows, so memory grows only with their number. The
# first fit after installing takes some seconds longer, while numba compiles.
#
# ## The benchmark
#
# Each engine gets the same plain array of VRD's features, $k = 150$, all the cores, and a process
# of its own. The rivals keep their default stopping rules, which are looser than ours. faiss starts
# from random rows and runs 25 iterations. Times include all preparation but not compilation, and
# peak memory is the whole process's, libraries and data included. For 100 restarts we give the
# median time and mean inertia of five seeds. Cases with 10 have one seed, so their inertias differ
# by a per cent or two by chance. The speed-up depends on the processor;
# [Building the book](../book/building.md#how-long-it-takes) names ours.

# %%
bench = stored("bench_kmeans")

# %% tags=["remove-input"]
vrd, first = "VRD, with estimated depth for DF", speed.headline(bench)
case = bench.loc[bench["restarts"].idxmax()]
caption = f"{case.features}, {case.rows:,} rows, {case.restarts} restarts, on {case.machine}."
show_table(first, "engine-headline", caption, "VRD", digits=1)
say(
    f"""
    - **Exact k-means, {first["Speed-up"][speed.OURS]:.0f} times as fast** as scikit-learn's on
      {case.rows:,} VRD pairs with {case.restarts} restarts, in a stored benchmark. Its best inertia
      differs by {abs(first["Extra inertia, %"][speed.OURS]):.2f}%.
    """,
    name="findings-engine",
)

# %% [markdown]
# “Extra inertia” is relative to scikit-learn's, and lower is better. The next figure has every
# feature set. A single restart gains least: it pays for all the preparation and uses one core.

# %% tags=["remove-input"]
show_figure(speed.speed_figure(bench), "engine-speed", "Speed relative to scikit-learn.", vrd)
ours = speed.against_rivals(bench).query("engine == 'Locative'")
say(f"""
    The speed-up is {span(ours.query("restarts > 1")["speed"], ".0f")} with several restarts, and
    {span(ours.query("restarts == 1")["speed"], ".1f")} with one.
""")
show_table(speed.every_case(bench), "engine-cases", "Every case.", vrd, digits=1)

# %% [markdown]
# ## Larger tables
#
# Beyond VRD's own size, we draw its pairs with replacement and shift each box at random, so that
# every row differs. An iteration's cost is proportional to the rows. The iterations shown are the
# winning restart's.

# %% tags=["remove-input"]
grown = "VRD; beyond its own size, resampled with simulated shifts"
show_table(speed.growth(bench), "engine-growth", "GloVe+GF, 10 restarts.", grown, digits=1)

# %% [markdown]
# ## Many fits
#
# Above the engine, every experiment is a *sweep* of independent fits, shared among the cores by
# joblib. Each finished fit is kept, so an interrupted build resumes where it stopped.
# [Building the book](../book/building.md#long-runs) says how, and how to use a Dask cluster.
