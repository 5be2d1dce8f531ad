PYTHON ?= python3
TEST_WORKERS ?= 2
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses $(TEST_WORKERS) --dist worksteal
MESSAGES := DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python -m scripts.messages

.PHONY: run test test-all test-models lint messages proof chaos bench constraints

run: .venv/.run
	$(BIN)/nightbrief serve $(ARGS)

test: test-models
	$(PYTEST) -m "not slow" $(ARGS)

test-all: test-models
	$(PYTEST) $(ARGS)

# Without a network, the tests that need the small models are skipped.
test-models: .venv/.dev
	-NIGHTBRIEF_ENV_FILE= NIGHTBRIEF_DATA_DIR=.venv/data MODELS_DIR="$$TEST_MODELS_DIR" $(BIN)/nightbrief models

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/nightbrief makemigrations --check --dry-run
	$(MESSAGES) --check
	NIGHTBRIEF_DATA_DIR=.mypy_cache/data $(BIN)/mypy

# Brings the translations up to date with the marked strings, and compiles them.
messages: .venv/.dev
	$(MESSAGES)

proof: .venv/.dev
	PROOF_EXAMPLES=$${PROOF_EXAMPLES:-300} $(PYTEST) tests/proof tests/research/engine/test_resuming.py $(ARGS)

chaos: .venv/.dev
	$(BIN)/python -m benchmarks.chaos $(ARGS)

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

# Pins whatever is newest within the ranges of pyproject.toml.
constraints: .venv/.dev
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --upgrade --no-header \
		--no-annotate --python-version 3.11 --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Nightbrief needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Nightbrief into .venv, which takes a minute or two."
	$(PIP) --editable ".[documents]"
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Nightbrief and its test tools into .venv, which takes a few minutes."
	$(PIP) --editable ".[documents,oidc,redis,dev]"
	@touch $@ .venv/.run
