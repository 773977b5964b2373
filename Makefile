# Every target sets up what it needs in .venv. Set PYTHON or VENV to use another interpreter or folder.
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-slow lint

run: $(VENV)/.installed
	$(BIN)/dvfi run $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m "not slow"

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -q -m slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
