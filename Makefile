# Every target makes the environment that it needs, from the pinned versions. Only Python and make are assumed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
PROJECT := $(INSTALL) --no-build-isolation --editable

.PHONY: demo test test-data lint models benchmarks fuzz check-installs lock clean

demo: $(VENV)/has-dihydro
	$(BIN)/dihydro predict examples/trnas.fa

# One thread a worker: the workers already fill the cores.
test: $(VENV)/has-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 $(ARGS)

test-data: $(VENV)/has-dihydro
	$(BIN)/python scripts/fetch_test_data.py

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: $(VENV)/has-dihydro
	$(BIN)/python -m dihydro.training.bundle $(ARGS)

benchmarks: $(VENV)/has-peers
	$(BIN)/python -m benchmarks $(ARGS)

# ARGS is the seconds for each target.
fuzz: $(VENV)/has-dihydro
	$(INSTALL) atheris
	$(BIN)/python -m fuzz.parsers $(ARGS)
	$(BIN)/python -m fuzz.model_file $(ARGS)

# ARGS is the oldest and the newest Python, such as "python3.11 python3.15". Needs uv.
check-installs:
	$(PYTHON) scripts/check_installs.py $(ARGS)

# Pin what pyproject.toml asks for, for every Python and system at once. Needs uv. ARGS=--upgrade moves old pins.
lock:
	uv pip compile --quiet --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock $(ARGS) pyproject.toml

clean:
	rm -rf $(VENV) build dist

$(VENV)/has-dihydro: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	@echo "Installing into $(VENV). The first time, this takes a minute or two." >&2
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) hatchling editables
	$(PROJECT) .
	touch $@

$(VENV)/has-dev: $(VENV)/has-dihydro
	$(PROJECT) '.[dev]'
	touch $@

$(VENV)/has-peers: $(VENV)/has-dev benchmarks/requirements.txt
	$(INSTALL) --no-deps --requirement benchmarks/requirements.txt
	touch $@
