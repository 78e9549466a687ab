# %% [markdown]
# # Use it on your own boxes
#
# You have boxes round objects, from a detector or a labelling tool, and you want to say how the
# objects stand to each other. This page goes from one command to a model of your own, and then
# does the same in Python. It needs no download: its files are in `examples/`, and all are invented
# or simulated. {doc}`../book/command-line` lists every option. If you have photographs and no
# boxes, start with {doc}`../book/describe`.
#
# To follow along, install the package from a clone. This leaves out the book's own tools.
#
# ```bash
# python3 -m venv ../locative-env
# source ../locative-env/bin/activate
# pip install .
# ```

# %% tags=["remove-cell"]
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from IPython.display import Image

from studies.notebook import show_table, stored

# Work in a scratch copy, so that this notebook leaves no file in the project.
if "scratch" not in globals():
    root, scratch = (
        Path.cwd() if Path("examples").is_dir() else Path.cwd().parent,
        TemporaryDirectory(),
    )
    shutil.copytree(root / "examples", Path(scratch.name, "examples"))
    os.chdir(scratch.name)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

# %% [markdown]
# ## From a table of pairs
#
# The simplest input is a table with a row for each pair. A row gives the image and its size, then
# the *subject*, which is the thing to be placed, and the *object*, which is the landmark. Each has
# a class name and a box in pixels, counted from the top left.

# %% language="bash"
# cat examples/street.csv

# %% [markdown]
# `locative predict` gives each pair every preposition that fits, the most natural first. It uses
# the [ready model](21_model_card.ipynb), which comes with the package.

# %% language="bash"
# locative predict examples/street.csv --format sentences

# %% [markdown]
# Several are often true at once. A person would choose one or two, and so does `--natural`.

# %% language="bash"
# locative predict examples/street.csv --format sentences --natural

# %% [markdown]
# Without `--format`, the result is your table with two more columns: `predicted`, the words, and
# `scores`, the chance that each is true. Add `-o result.csv` to save it.
#
# ## From a detector or a labelling tool
#
# Such tools save objects, not pairs. Give `predict` a Pascal VOC, COCO, YOLO, CVAT or LabelMe file,
# or a folder of them, and it forms every ordered pair in each image.
#
# `street.txt` holds made-up YOLO detections. YOLO numbers its classes, so `--names coco` says that
# they are COCO's; for other classes, give your `data.yaml` or `classes.txt`. One detection is a
# false alarm, which `--min-confidence` removes. `--draw` saves a picture of the result.

# %% language="bash"
# locative predict examples/street.txt --names coco --min-confidence 0.5 \
#     --natural --draw drawn -o street.jsonl

# %% tags=["remove-input"]
Image("drawn/street.png.prepositions.png", alt="A drawn street, with boxes and sentences.")

# %% [markdown]
# This is `drawn/street.png.prepositions.png`, on an invented scene. The number after a sentence is
# the chance that it is true.
#
# Every pair is answered, however far apart: it may be “far from”, or get no word at all. In a
# crowded image, `--max-gap 0.05` keeps only the pairs whose boxes are within 5% of the image's
# diagonal of each other. For just the few things worth saying, use `describe`.

# %% language="bash"
# locative describe examples/street.xml

# %% [markdown]
# ## When a file is wrong
#
# Separators, decimal commas, encodings and the case of headers make no difference. A box that
# cannot be right does. Here we move the tree's left edge past its right one.

# %% language="bash"
# sed 's/430/630/' examples/street.csv > broken.csv
# locative predict broken.csv 2>&1 | fold -s

# %% [markdown]
# The message gives the row as a spreadsheet numbers it, and nothing is written.
#
# ## Train on your own labels
#
# Add a `prepositions` column, with the names joined by a vertical bar, as in `near|next to`. They
# may be in any language. A blank cell is not labelled, and `none` means that no word applies. An
# optional `split` column marks rows as `train` or `test`. `simulated.csv` is such a table, of
# simulated scenes that were labelled by rule. {doc}`../book/training` has the rest.
#
# `fit` learns from the train rows alone. We ask for the paper's clustering model; leave out
# `--kind` for the neural network, which is the better one on VRD. `evaluate` then scores the test
# rows.

# %% language="bash"
# locative fit examples/simulated.csv --kind paper -o mine.locative
# locative evaluate examples/simulated.csv --model mine.locative

# %% [markdown]
# Accuracy is the overlap of the predicted and true sets, averaged over pairs. Macro recall gives
# each preposition the same weight, so it shows whether rare ones are found. The two baselines never
# look at a box: a model is worth having only as far as it beats them. These figures are for
# simulated scenes, and say nothing of photographs.
#
# ## Ask why
#
# The paper's model puts a pair in a cluster, and answers with the prepositions that were common
# there. `explain` shows that cluster and, given the training table, the pairs in it that are most
# like yours. We ask about the second pair of the street.

# %% language="bash"
# locative explain examples/street.csv --pair 2 --model mine.locative \
#     --training examples/simulated.csv

# %% [markdown]
# If an answer surprises you, look at those neighbours first. They may be mislabelled, or so unlike
# your pair that the model needs more examples.
#
# ## The same in Python
#
# Each command is one function on a pandas table. `read_pairs` reads a table of pairs. For a tool's
# files, `read_objects` reads the objects, and `make_pairs` pairs them.

# %%
import locative

objects = locative.read_objects("examples/street.xml")
pairs = locative.make_pairs(objects, max_gap=0)
result = locative.predict(pairs)
result[["subject", "predicted", "object", "scores"]]

# %% [markdown]
# With a gap of 0, only boxes that touch are paired. `predicted` and `scores` hold a tuple for each
# row, and `locative.sentences(result)` puts them into words.
#
# Training takes a table and gives a model. This time we take the default, the neural network.
# These labels list every word that fits, and saying so lets it learn that the others are false.

# %%
labelled = locative.read_pairs("examples/simulated.csv")
model = locative.fit(labelled, exhaustive=True)
round(locative.evaluate(labelled, model, exhaustive=True)["accuracy"], 2)

# %% [markdown]
# Set that accuracy beside the clustering model's above: both are on the same simulated test rows.
# A saved model is one file, which holds numbers and no code, and which `--model` also takes.

# %%
locative.save_relation_model(model, "mine.locative")
model = locative.load_relation_model("mine.locative")
locative.sentences(locative.predict(pairs, model)).tolist()

# %% [markdown]
# This model speaks as the simulated labels do, which list every word that fits. It has never seen
# a tree, so expect odd answers there. To run every table and figure of this book on your own
# labelled pairs, use `make book CORPUS=my_pairs.csv`.
#
# ## How fast is it?
#
# The benchmark times the whole command, from starting Python to the last row written, with the
# ready model and from CSV to CSV. Beside it stands Python doing nothing but import pandas, or read
# and write the same table. It takes too long to repeat in each build.

# %% tags=["remove-input"]
bench = stored("bench_predict")
headings = {"pairs": "Pairs", "seconds": "Seconds", "peak_mb": "Peak MB", "peer": "Against"}
headings |= {"peer_seconds": "Its seconds", "ratio": "Times as long"}
shown = bench[list(headings)].rename(columns=headings)
caption = f"The time of locative predict, on {bench['machine'][0]}."
show_table(shown, "bench-predict", caption, bench["corpus"][0], digits=2)
