PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test gpu lint lock servers

demo: $(INSTALLED)
	$(BIN)/pictomark demo

test: lint servers
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# It needs no network and installs nothing. Without .venv, it takes the libraries that $(PYTHON) has.
gpu: GPU_PYTHON = $(if $(wildcard $(INSTALLED)),$(BIN)/python,$(PYTHON))
gpu:
	$(GPU_PYTHON) -m pytest --noconftest tests/test_cuda.py
	$(GPU_PYTHON) -m benchmarks.gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins the newest releases that setup.cfg allows, for every platform and Python from 3.11.
lock:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade uv
	$(BIN)/uv pip compile setup.cfg --extra dev --universal --python-version 3.11 --upgrade \
	  --quiet --no-annotate --custom-compile-command 'make lock' --output-file constraints.txt

$(INSTALLED): setup.cfg setup.py pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing Pictomark and its libraries. With torch, this takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Installs them only where that needs no password. Without them, their tests skip, or in CI fail.
servers:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || \
	  $(call apt_install,chromium)
	@command -v redis-server >/dev/null || $(call apt_install,redis-server)
	@command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || \
	  $(call apt_install,postgresql)

apt_install = { \
	  [ "$$(id -u)" = 0 ] || as_root="sudo -n"; \
	  $$as_root apt-get update -qq && \
	  $$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(1); \
	} || echo "Couldn't install $(1). Install it to run the tests that need it."
