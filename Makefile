PYTHON ?= python3
PROFILE ?= quick
EXPERIMENTS ?= table3 fig5a fig5b fig5c fig7 audit \
	embed-small embed-mnist embed-deep embed-sequence beyond own-data
BIN := .venv/bin

.PHONY: reproduce test bench docs

# fetch-data exits with 3 when it had to skip a set. Whatever did run is drawn, and the exit
# status then says whether all of it did.
reproduce: .venv/installed
	$(BIN)/sugar fetch-data --allow-substitutes || [ $$? -eq 3 ]
	$(BIN)/sugar run $(EXPERIMENTS) --profile $(PROFILE); status=$$?; \
	[ $$status -le 1 ] && $(BIN)/sugar plot --profile $(PROFILE) && exit $$status

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2

# Rewrites the tables and verdicts in README.md and docs/ from results/reference.
docs: .venv/installed
	$(BIN)/python -m sugar_cli.report.docs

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
