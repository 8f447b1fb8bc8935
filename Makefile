PYTHON ?= python3
VENV ?= .venv
# The address of another build of PyTorch, such as the CPU or the CUDA 12 one. See docs/reference/models.md.
TORCH_INDEX ?=
INSTALL_FLAGS ?=
INSTALL = $(VENV)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt $(INSTALL_FLAGS)
# glibc keeps freed memory, so that each table over a model's words does not get new pages from the kernel.
KEEP_MEMORY = GLIBC_TUNABLES=glibc.malloc.mmap_threshold=268435456:glibc.malloc.trim_threshold=536870912
# One process for each core, so each gets one thread.
PYTEST = $(KEEP_MEMORY) OMP_NUM_THREADS=1 $(VENV)/bin/pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: run install test quick lint gpu-check wheels

run: $(VENV)/.run
	@$(VENV)/bin/cp-tui annotate $(ARGS)

install: $(VENV)/.test

test: $(VENV)/.test
	$(PYTEST) $(ARGS)

quick: $(VENV)/.test
	$(PYTEST) -m 'not slow' $(ARGS)

lint: $(VENV)/.test
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

gpu-check: $(VENV)/.test
	HF_HUB_OFFLINE=1 $(VENV)/bin/python -m benchmarks.gpu_check

wheels: $(VENV)/.run
	$(VENV)/bin/pip wheel --quiet --disable-pip-version-check -c constraints.txt --wheel-dir wheels \
		$(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX) "torch==$$($(VENV)/bin/python -c 'import torch; print(torch.__version__)')") .

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "cp-tui needs Python 3.11 or newer. Try: make run PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(INSTALL) --index-url $(TORCH_INDEX) torch)

$(VENV)/.run: pyproject.toml constraints.txt | $(VENV)/bin/pip
	@echo "Installing into $(VENV). This takes a few minutes, once."
	$(INSTALL) -e .
	@touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(VENV)/bin/pip
	$(INSTALL) -e '.[test,lint]'
	@touch $@ $(VENV)/.run
