BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run ui test check lint bench docs

run: .venv/installed
	$(BIN)/glottoscope run

ui: .venv/installed
	$(BIN)/glottoscope ui

# One thread per test process: OpenMP threads that compete for a core are many times slower.
# Three processes keep two cores busy, since the UI's tests mostly wait for Dagster's daemon.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

check: .venv/installed-dev
	OMP_NUM_THREADS=1 HF_HUB_OFFLINE=1 $(BIN)/python -m pytest --numprocesses 2 -m "not downloads and not whole_run"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_project

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

docs: .venv/installed
	$(BIN)/python docs/write_tables.py

$(BIN)/python:
	python3 -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch .venv/installed $@
