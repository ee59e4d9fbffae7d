PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow lint audit bench

demo: .venv/base
	$(BIN)/python -m tests.demo out/demo

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m 'not slow'

test-slow: .venv/dev
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m slow

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

audit: .venv/dev
	$(BIN)/grader audit

bench: .venv/dev
	$(BIN)/python -m tests.bench.run out/bench $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/base
