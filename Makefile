PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint typecheck

# Run again, it finishes or shows the same run; `make demo OUT=...` starts another.
OUT ?= runs/quickstart
demo: $(VENV)/.installed
	$(BIN)/guessgym run quickstart --out $(OUT)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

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

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/.installed
