PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The editable install links each source file, so it is made again when files come or go.
SOURCES := $(shell find *.py envs baselines agents experiments app -name __pycache__ -prune \
	-o -type f ! -name '.*' ! -name '*~' -print | sort | cksum | cut -d ' ' -f 1)
LISTING := build/sources-$(SOURCES)

.PHONY: demo test test-mastermind lint typecheck

# Run again, it finishes or shows the same run; `make demo OUT=...` starts another.
OUT ?= runs/quickstart
demo: $(VENV)/.installed
	$(BIN)/guessgym run quickstart --out $(OUT)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

# Installed apart, so that the other tests see only our own games.
test-mastermind: $(VENV)/.installed-dev
	rm -rf build/mastermind examples/mastermind/build
	$(BIN)/pip install --quiet --no-deps --target build/mastermind ./examples/mastermind
	PYTHONPATH="$(CURDIR)/build/mastermind" $(BIN)/pytest examples/mastermind/tests

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

# mypy names a package after its folder, so it sees the checkout through a link called guessgym.
typecheck: $(VENV)/.installed-dev
	links=$$(mktemp -d) && ln -s "$(CURDIR)" $$links/guessgym && cd $$links && \
	"$(abspath $(BIN))/mypy" --config-file guessgym/pyproject.toml \
		--cache-dir "$(CURDIR)/.mypy_cache" -p guessgym; status=$$?; rm -r $$links; exit $$status

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(LISTING):
	mkdir -p build && rm -f build/sources-* && touch $@

$(VENV)/.installed: pyproject.toml $(LISTING) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt $(LISTING) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/.installed
