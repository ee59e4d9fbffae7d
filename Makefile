PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow lint audit differential bench

demo: $(VENV)/base
	$(BIN)/python -m tests.demo out/demo

test: $(VENV)/dev
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m 'not slow'

test-slow: $(VENV)/libraries
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m slow

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

audit: $(VENV)/dev
	$(BIN)/grader audit

differential: $(VENV)/libraries
	$(BIN)/python -m tests.differential out/differential $(OPTIONS)

bench: $(VENV)/libraries
	$(BIN)/python -m tests.bench.run out/bench $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/base

$(VENV)/libraries: tests/libraries.txt $(VENV)/dev
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --requirement $<
	touch $@
