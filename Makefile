# Needs only Python 3.11 or later. Choose another with, say, `make test PYTHON=python3.13`.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 TQDM_DISABLE=1
# The install compiles nothing, so let Python keep what it compiles: the tests start many kernels.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test lint unit lessons browser chromium notebooks bench calibration

# In a container the only user is often root. The server still takes a token, and only on localhost.
lab: $(VENV)/.lab
	$(BIN)/jupyter lab --allow-root notebooks/00-tour.ipynb

test: lint unit lessons browser

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: $(VENV)/.dev
	$(ONE_THREAD) $(BIN)/pytest -q -n auto --maxprocesses 4 --ignore tests/browser

lessons: $(VENV)/.dev
	$(ONE_THREAD) $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadscope --nbval --nbval-current-env notebooks/*.ipynb

# Run the lessons, and save their pictures and summaries.
notebooks: $(VENV)/.dev
	$(ONE_THREAD) $(BIN)/python -m diagwidgets.course.refresh notebooks/*.ipynb

browser: chromium
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist loadfile tests/browser

# The one in $CHROMIUM or on PATH; else Debian's; else Playwright's.
chromium: $(VENV)/.dev
	@test -n "$$CHROMIUM" || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && grep -qs '^ID=debian' /etc/os-release \
			&& apt-get update -qq && apt-get install -y -qq chromium fonts-dejavu-core >/dev/null; } \
		|| $(BIN)/playwright install chromium

bench: chromium $(VENV)/.bench
	$(ONE_THREAD) $(BIN)/python -m benchmarks.engine
	$(ONE_THREAD) $(BIN)/python -m benchmarks.calls
	$(ONE_THREAD) $(BIN)/python -m benchmarks.real_tables named
	$(ONE_THREAD) $(BIN)/python -m benchmarks.real_tables
	$(ONE_THREAD) $(BIN)/python -m benchmarks.browser
	$(ONE_THREAD) $(BIN)/python -m benchmarks.memory regression
	$(ONE_THREAD) $(BIN)/python -m benchmarks.memory binary
	$(ONE_THREAD) $(BIN)/python -m benchmarks.lessons

calibration: $(VENV)/.dev $(VENV)/.bench
	$(ONE_THREAD) $(BIN)/python -m benchmarks.calibration

# An environment with the extra that is named after the dot.
$(VENV)/.%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$*]'
	touch $@
