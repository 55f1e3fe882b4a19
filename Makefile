# Each target sets up what it needs in $(VENV), from the hash-pinned files in requirements/.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check -qq

.PHONY: demo test lint format lock images check-images check-vllm

demo: $(VENV)/.runtime
	@$(BIN)/chartside demo $(ARGS)

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=logical --maxprocesses=8 --dist=loadfile $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

images:
	deploy/images/build $(ARGS)

# These two are too slow for CI, and need Docker with gVisor, or 3 GB of vLLM.
check-images: images
	$(PYTHON) -m benchmarks.images

check-vllm: $(VENV)/.dev
	PATH="$(abspath $(BIN)):$$PATH" deploy/vllm/check $(ARGS)

# Pins what pyproject.toml asks for. To move to newer releases: make lock ARGS=--upgrade
# train.txt leaves torch out, since the right build depends on the machine. torch.txt has the training image's.
PIN := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
	--custom-compile-command "make lock" $(ARGS)
COMPILE := $(PIN) pyproject.toml
lock: $(VENV)/.dev
	echo torch | $(COMPILE) --extra train --excludes - -o requirements/train.txt
	$(COMPILE) --group dev -c requirements/train.txt -o requirements/dev.txt
	$(COMPILE) -c requirements/dev.txt -o requirements/runtime.txt
	echo torch==2.13.0 | $(PIN) - -c requirements/train.txt -o requirements/torch.txt
	echo hatchling | $(PIN) - -c requirements/dev.txt -o requirements/build.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Chartside needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: requirements/runtime.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Chartside in $(VENV)"
	@$(PIP) install --require-hashes --no-deps --no-compile -r $<
	@$(PIP) install --no-deps --editable .
	@touch $@

$(VENV)/.dev: requirements/dev.txt $(VENV)/.runtime
	@echo "Installing the development tools in $(VENV)"
	@$(PIP) install --require-hashes --no-deps --no-compile -r $<
	@touch $@
