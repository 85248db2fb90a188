PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# One rival in the benchmark, sp_matmul_rs, has no build for a later Python.
OLDER_PYTHON ?= python3.13

.PHONY: demo test lint bench reference clean

demo: $(VENV)/.bowcli
	mkdir -p build
	$(BIN)/bowcli tfidf sample_corpora/reviews -c configs/reviews.yaml -o build/reviews.npz
	$(BIN)/bowcli similarity build/reviews.npz --threshold 0.6 --explain

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# make bench JOBS='tfidf hash' runs only the jobs whose names start so. RUNS=21 runs each more often.
bench: $(VENV)/.bench $(VENV)/.older
	$(BIN)/python benchmarks/run.py build/bench $(JOBS)

reference: $(VENV)/.bowcli
	$(BIN)/python scripts/make_reference.py > docs/reference.md
	$(BIN)/python scripts/make_parameters.py > bowcli/api/parameters.py

clean:
	rm -rf build dist $(VENV)

$(VENV)/.bowcli: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.older: $(VENV)/.bowcli
	$(OLDER_PYTHON) -m venv $(VENV)/older
	$(VENV)/older/bin/pip install -q polars scipy sp_matmul_rs
	touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.bowcli
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
