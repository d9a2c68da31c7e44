PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint redis

demo: $(INSTALLED)
	$(BIN)/pictomark demo

test: lint redis
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(INSTALLED): setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing Pictomark and its libraries. With torch, this takes a few minutes."
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Installs Redis only where that needs no password. Without it, its tests skip, or in CI fail.
redis:
	@command -v redis-server >/dev/null || { \
	  [ "$$(id -u)" = 0 ] || as_root="sudo -n"; \
	  $$as_root apt-get update -qq && \
	  $$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq redis-server; \
	} || echo "Couldn't install redis-server. Install it to run the Redis tests."
