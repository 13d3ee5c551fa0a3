# The first of these that is installed and in the supported range.
FITS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c '$(FITS)' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
# pip compiles nothing, so Python must keep what it compiles, or each process takes a minute to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run setup test lint

run: setup
	$(BIN)/dmsc $(ARGS)

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(or $(PYTHON),false) -c '$(FITS)' || { echo "Python 3.11 to 3.14 is needed. Install one, or name it: make run PYTHON=/path/to/python"; exit 1; }
	@[ "$$(uname -sm)" != "Darwin x86_64" ] || { echo "torch has no build for Intel Macs, so this cannot run on one."; exit 1; }
	@[ "$$(uname -s)" != Linux ] || echo "On Linux, torch brings about 3 GB of CUDA libraries. The README has a CPU-only command."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile -r requirements.txt -e '.[dev]'
	touch $@

# Two processes of one thread each: torch's threads stall when they must share cores.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
