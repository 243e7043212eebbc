PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The editable install links each source file, so it is made again when files come or go.
SOURCES := $(shell find *.py envs baselines agents experiments app -name __pycache__ -prune \
	-o -type f ! -name '.*' ! -name '*~' -print | sort | cksum | cut -d ' ' -f 1)
LISTING := build/sources-$(SOURCES)

.PHONY: demo test test-mastermind libraries lower-bounds newest-python lint typecheck

# Run again, it finishes or shows the same run; `make demo OUT=...` starts another.
OUT ?= runs/quickstart
demo: $(VENV)/.installed build/kernels
	$(BIN)/guessgym run quickstart --out $(OUT)

# In the files' own order: by their number of tests, the slowest would come last and end alone.
TESTS ?= -n 2 --dist loadfile --no-loadscope-reorder
test: $(VENV)/.installed-dev build/kernels
	$(BIN)/pytest $(TESTS)

# Installed apart, so that the other tests see only our own games.
test-mastermind: $(VENV)/.installed-dev build/kernels
	rm -rf build/mastermind examples/mastermind/build
	$(BIN)/pip install --quiet --no-deps --target build/mastermind ./examples/mastermind
	PYTHONPATH="$(CURDIR)/build/mastermind" $(BIN)/pytest examples/mastermind/tests

# Each library gets an environment of its own, since RLlib pins an older Gymnasium.
NEEDS_torchrl := "torchrl>=0.15"
NEEDS_minari := "minari[create,hdf5]>=0.5.4"
NEEDS_rllib := "ray[rllib]==2.61.*"
NEEDS_fine_tuning := "datasets>=4" "openenv>=0.10" "trl>=1.20"
NEEDS_openspiel := "open_spiel>=2.0"
libraries: library-torchrl library-minari library-rllib library-fine_tuning library-openspiel

library-%: $(VENV)-%/bin/pip $(VENV)/.installed-dev build/kernels
	$< install --quiet --no-compile --constraint constraints.txt $(NEEDS_$*)
	$(<D)/python -P -m pytest tests/libraries/test_$*.py

# Every "name>=version" of the dependencies and of the extras that the tests use, as "name==version".
# The newer versions underneath bring pytest plugins that the old ones lack.
lower-bounds: $(VENV)-oldest/bin/pip $(VENV)/.installed-dev build/kernels
	sed -n '/^dependencies/,/^llm =/p' pyproject.toml | grep -o '[^"]*>=[0-9.]*' | sed 's/>=/==/' \
		| xargs $< install --quiet --constraint constraints.txt
	$(<D)/python -P -m pytest --disable-plugin-autoload -p xdist $(TESTS)

# The newest Python on which every extra installs: PettingZoo stops before 3.15.
NEWEST ?= python3.14
newest-python:
	$(MAKE) test PYTHON=$(NEWEST) VENV=$(VENV)-newest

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

# An environment that holds what differs from the development one, and borrows the rest.
.PRECIOUS: $(VENV)-%/bin/pip
$(VENV)-%/bin/pip: | $(BIN)/pip
	$(PYTHON) -m venv $(VENV)-$*
	cd $(VENV)-$*/lib/*/site-packages && "$(abspath $(BIN))/python" > development.pth \
		-c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")'

# numba notices an edit to a kernel's own file, but not to the helpers and constants that it imports.
build/kernels: $(shell find envs baselines -name '*.py')
	mkdir -p build
	find build envs baselines -name '*.nb[ic]' -delete
	touch $@

$(LISTING):
	mkdir -p build && rm -f build/sources-* && touch $@

$(VENV)/.installed: pyproject.toml $(LISTING) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt $(LISTING) | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/.installed
