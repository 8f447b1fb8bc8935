PYTHON ?= python3
VENV ?= .venv
INSTALL = $(VENV)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt
# One process for each core, so each gets one thread.
PYTEST = OMP_NUM_THREADS=1 $(VENV)/bin/pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: run test quick lint wheels

run: $(VENV)/.run
	@$(VENV)/bin/cp-tui annotate $(ARGS)

test: $(VENV)/.test
	$(PYTEST) $(ARGS)

quick: $(VENV)/.test
	$(PYTEST) -m 'not slow' $(ARGS)

lint: $(VENV)/.test
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

wheels: $(VENV)/.run
	$(VENV)/bin/pip wheel --quiet --disable-pip-version-check -c constraints.txt --wheel-dir wheels .

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "cp-tui needs Python 3.11 or newer. Try: make run PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(VENV)/bin/pip
	@echo "Installing into $(VENV). This takes a few minutes, once."
	$(INSTALL) -e .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(VENV)/bin/pip
	$(INSTALL) -e '.[test,lint]'
	@touch $@ $(VENV)/.run
