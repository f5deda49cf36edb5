PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable
# The extra that suits this machine's GPU: cuda12, cuda13 or nothing.
CUDA = $(shell $(PYTHON) worker/cuda_extra.py)

.PHONY: run test lint dev pins

run: $(VENV)/.run
	$(BIN)/warpboard serve --examples --measure --open $(ARGS)

test: dev
	$(BIN)/python -m pytest -n 2 $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

dev: $(VENV)/.dev

pins:
	uv pip compile pyproject.toml --extra postgres --extra slurm --extra dev --universal \
		--python-version 3.10 --no-annotate --no-header --quiet --output-file requirements.txt

# Not python: where Debian's python3-venv is missing, a failed attempt leaves that behind.
$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) ".$(patsubst %,[%],$(CUDA))"
	touch $@

$(VENV)/.dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) ".[dev,postgres,slurm$(patsubst %,$(COMMA)%,$(CUDA))]"
	touch $@

COMMA := ,
