PYTHON ?= python3
PROFILE ?= quick
EXPERIMENTS ?= table3 fig5a
BIN := .venv/bin

.PHONY: reproduce test bench

reproduce: .venv/installed
	$(BIN)/sugar fetch-data --allow-substitutes
	$(BIN)/sugar run $(EXPERIMENTS) --profile $(PROFILE)
	$(BIN)/sugar plot --profile $(PROFILE)

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
