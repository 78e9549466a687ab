# Each target sets up .venv itself, and needs only Python 3.11 or later.
PYTHON ?= python3
CORPUS ?=
PROFILE ?= standard
BIN := .venv/bin

LOCATIVE_DATA ?= $(abspath $(wildcard ../shared/data))
LOCATIVE_DASK ?= $(DASK)
LOCATIVE_DEPTH_KEY ?= $(DEPTH_KEY)
export LOCATIVE_DATA LOCATIVE_DASK LOCATIVE_DEPTH_KEY

BOOK = $(BIN)/python -m tools.book --profile $(PROFILE) $(if $(CORPUS),--corpus "$(CORPUS)")

.PHONY: book test lint drift refresh lab data encoder model bench lock clean

book: .venv/dev  ## Run every notebook and build _build/html
	$(BOOK)

test: .venv/dev  ## Run the tests
	$(BIN)/pytest

lint: .venv/dev  ## Check style and types, and that each notebook pair is in step
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m tools.check pairs

drift: .venv/dev  ## Compare the last build's tables with the stored ones
	$(BIN)/python -m tools.check drift

refresh: .venv/dev  ## Build the book and store its outputs (with PROFILE=paper, in results/)
	$(BOOK) --refresh

lab: .venv/lab  ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab notebooks

data: .venv/dev  ## Download the data, Part II's photographs included
	$(BIN)/locative data fetch vrd 2.5vrd vsr coco leeds word2vec wordnet coco128 coco18 nuswide1800

encoder: .venv/encoder  ## Install PyTorch, for Part II's pretrained encoder

model: .venv/dev  ## Train the ready model again
	$(BIN)/python -m studies.ready_model

bench: .venv/bench  ## Run the benchmarks, and store their figures in results/
	$(BIN)/python -m studies.bench_kmeans
	$(BIN)/python -m studies.bench_predict
	$(BIN)/python -m studies.bench_kernels

lock:  ## Pin the newest versions of the dependencies
	$(PYTHON) -m venv --clear _build/lock
	_build/lock/bin/pip install --quiet ".[dev,lab,bench]"
	_build/lock/bin/pip list --format=freeze --exclude locative --exclude pip --exclude setuptools > requirements.lock

clean:  ## Remove what was built
	rm -rf _build

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Locative needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# One stamp for each extra that is installed.
.venv/dev .venv/lab .venv/bench .venv/encoder: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing into .venv, which takes a few minutes the first time"
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev,$(@F)]"
	@touch $@
