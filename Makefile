PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# One more worker than cores, since many tests wait for a server or a time limit.
PYTEST := $(BIN)/pytest --quiet --numprocesses $$(($$(nproc) + 1)) --maxprocesses 4 --dist worksteal
# These need no browser, Redis or compiler.
QUICK := tests/test_layout.py tests/released tests/games/duragonball tests/judge/contests tests/judge/courses \
	tests/judge/formats \
	tests/submissions/test_uploads.py tests/web/test_api.py tests/web/desk/test_desk.py --ignore tests/judge/contests/test_any_sequence.py

.PHONY: install demo check programs test test-openspiel test-torch test-hosts test-wine lint benchmark docs constraints

install: .venv/installed

demo: install
	$(BIN)/judge demo

check: lint
	$(PYTEST) $(QUICK)

test:
	$(MAKE) --no-print-directory --jobs 2 programs lint
	$(PYTEST)

programs: | $(BIN)/python
	sh tests/install-programs.sh
	npm install --silent --no-save --no-audit --no-fund --ignore-scripts --prefix .venv/npm oidc-provider@8.8.1

test-openspiel: .venv/installed-for-tests
	ALL_OPENSPIEL=1 $(BIN)/pytest --numprocesses auto --quiet tests/games/test_openspiel.py

# Name the index of PyTorch's CPU builds in PIP_EXTRA_INDEX_URL, or this fetches gigabytes of CUDA.
test-torch: .venv/installed-for-tests
	WITH_TORCH=1 $(BIN)/pytest --quiet tests/judge/work/test_trained_bots.py -k torch

test-hosts: install
	sh tests/hosts.sh

test-wine: .venv/installed-for-tests
	sh tests/wine.sh

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-for-tests
	$(BIN)/python -m benchmarks

docs: install
	$(BIN)/python -m botjudge.cli.reference > docs/commands.md
	$(BIN)/python -m judge.contests.setup.key_reference > docs/contest-keys.md
	$(BIN)/python -m judge.store.migrations.schema > judge/store/schema.sql

constraints: .venv/installed-for-tests
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml hatch_build.py constraints.txt | $(BIN)/python
	$(PIP) --editable '.[openspiel,tune]'
	touch $@

.venv/installed-for-tests: pyproject.toml hatch_build.py constraints.txt | $(BIN)/python
	$(PIP) --editable '.[openspiel,tune,test]'
	touch $@ .venv/installed
