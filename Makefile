PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell find streamnb consumers -name '*.pxd')
SOURCES := $(COMPILED) $(COMPILED:.pxd=.py) setup.py
# Those that learn long streams would take too long.
INTERPRETED := tests/stats tests/test_text.py tests/test_package.py tests/snapshot/test_stored.py \
	$(patsubst %,tests/models/test_%.py,against_peers count_models gaussian invariants kernels smoothing)

.PHONY: help demo demo-kafka test chaos lint format bench bench-quality bench-kafka clean

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile

demo: .venv/installed ## Install, then watch it learn from a real stream
	@$(BIN)/streamnb demo

demo-kafka: .venv/dev ## A local broker, a worker, a feed and the predictions as they come
	@$(BIN)/python -m examples.kafka_demo

test: .venv/dev ## Install, then run the tests, and those of the models interpreted too
	$(BIN)/pytest
	STREAMNB_TEST_INTERPRETED=1 $(BIN)/pytest $(INTERPRETED)

chaos: .venv/dev ## The long fault runs, on a real broker and on the in-memory one
	$(BIN)/pytest -m chaos

lint: .venv/dev ## Check style and types
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/hadolint docker/Dockerfile

format: .venv/dev ## Format the code, then check it
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/mypy

bench: .venv/bench ## Time the models, the engine and replay beside their peers
	$(BIN)/python -m benchmarks.models
	$(BIN)/python -m benchmarks.engine
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.replay
	$(BIN)/python -m benchmarks.replay --river
	$(BIN)/python -m benchmarks.predict
	$(BIN)/python -m benchmarks.formats

bench-quality: .venv/bench ## Accuracy, log loss and calibration beside LightGBM and others
	$(BIN)/python -m benchmarks.quality

bench-kafka: .venv/dev ## Time the worker beside its peers, on a real broker
	$(BIN)/python -m benchmarks.kafka

clean: ## Remove the environment and all that was built
	rm -rf .venv build *.egg-info
	find streamnb consumers -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip

.venv/installed: pyproject.toml $(SOURCES) | $(BIN)/pip
	@echo "Installing and compiling streamnb. The first time takes a few minutes."
	$(BIN)/pip install --quiet --upgrade setuptools Cython
	$(BIN)/pip install --quiet --no-build-isolation --editable .
	@touch $@

.venv/dev: pyproject.toml $(SOURCES) | $(BIN)/pip
	@echo "Installing and compiling streamnb, with its test tools."
	$(BIN)/pip install --quiet --upgrade setuptools Cython
	$(BIN)/pip install --quiet --no-build-isolation --editable '.[dev]'
	@touch $@ .venv/installed

.venv/bench: .venv/dev
	$(BIN)/pip install --quiet --no-build-isolation --editable '.[bench]'
	@touch $@
