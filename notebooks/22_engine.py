# %% [markdown]
# # Making k-means fast
#
# The paper restarts k-means 1,000 times for each fit, and its tables need hundreds of fits. With
# scikit-learn {cite:p}`pedregosa2011` that takes many hours. `FastKMeans` runs the same algorithm,
# and skips the work that cannot change the result.

# %%
from sklearn.cluster import KMeans, kmeans_plusplus

from locative import FastKMeans, load_corpus, paper_pipeline

corpus = load_corpus()
features = "GloVe+GF" if corpus.has_boxes else corpus.full_set
steps = paper_pipeline(features, corpus.glove, groups=corpus.groups)[:-1]
X = steps.fit_transform(corpus.pairs.head(5000))

# %% [markdown]
# From the same k-means++ start {cite:p}`arthur2007`, both should reach the same *inertia*: the sum
# of the squared distances from rows to their centres.

# %%
k = min(150, len(X) // 4)
start, _ = kmeans_plusplus(X, k, random_state=0)
for model in (FastKMeans(k, init=start), KMeans(k, init=start, tol=0)):
    print(f"{type(model).__name__}: {model.fit(X).inertia_:,.0f}")

# %% [markdown]
# ## Why it is faster
#
# 1. **Equal rows become one row with a weight.**
# 2. **A word vector becomes a look-up.** A centre is a mixture of a few classes, so its distance to
#    a row comes from a small table of distances between classes.
# 3. **Far centres are not measured again.** By the triangle inequality, a centre that is far from a
#    group of rows cannot win any of them until it has moved enough.
# 4. **Distances are in single precision**, 64 at a time. Where rounding could hide which centre is
#    nearer, the row is measured again in double precision.
# 5. **Restarts run in parallel**, each with its own random stream.
#
# The gain comes from structure in the data, and is small on random noise. The first fit takes some
# seconds longer while numba compiles, as does every run that has no writable cache folder.
#
# ## The benchmark
#
# Each engine gets the same array, $k = 150$ and all the cores. The rivals keep their default
# stopping rules, which are looser than ours: faiss starts from random rows and stops after 25
# iterations. Times include preparation but not compilation.

# %% tags=["remove-input"]
from studies import speed
from studies.notebook import say, show_table, span, stored

bench = stored("bench_kmeans")
ratios = speed.ratios(bench)
caption = f"How many times as fast FastKMeans is, in the same run, on {bench['machine'][0]}."
grown, shown = ratios.query("part == 'growth'"), ratios.query("part != 'growth'")
show_table(shown.droplevel("part"), "engine", caption, "VRD", digits=1)
say(f"""
    “Extra inertia” is against scikit-learn's, and lower is better. A single restart gains least,
    since it pays for all the preparation and uses one core. On
    {span(grown.index.get_level_values("Rows"), ",")} rows, resampled from VRD with simulated
    shifts, the engine is {span(grown["Against scikit-learn"], ".0f")} times as fast as
    scikit-learn and {span(grown["Against faiss"], ".0f")} times as fast as faiss.
""")

# %% [markdown]
# ## The commands
#
# Each is timed against a *floor*, the least that the same job could cost, in the same run. Where we
# tried several inputs, such as whole-number and decimal boxes, the row gives the worst.

# %% tags=["remove-input"]
bench = stored("bench_predict")
caption = f"Time and memory, on {bench['machine'][0]}."
show_table(speed.commands(bench), "bench-commands", caption, bench["corpus"][0], digits=1)
