PYTHON ?= python3
BIN := .venv/bin

.PHONY: proofs test lint benchmarks

proofs: .venv/has-package
	$(BIN)/uatproof run proofs

test: .venv/has-test
	$(BIN)/pytest -n auto

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/has-package
	$(BIN)/python benchmarks/run.py

.venv/has-package: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q uatproof
	touch $@

.venv/has-test .venv/has-lint: .venv/has-%: .venv/has-package
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
