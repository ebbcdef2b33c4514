PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The tests start the command hundreds of times, and each would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench faults

demo: $(VENV)/.product
	$(BIN)/pitledger demo $(ARGS)

test: $(VENV)/.test
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.test
	$(BIN)/python -m bench $(ARGS)

faults: $(VENV)/.test
	$(BIN)/python -m bench.faults $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Pitledger needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.oracle: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.product
