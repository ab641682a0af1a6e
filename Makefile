PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --editable
TORCH := torch==2.13.0
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: install demo test lint stubs redis buf test-tools

install: .venv/installed

# PyPI's torch for Linux brings gigabytes of CUDA, so the CPU build is tried first.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --retries 0 --index-url https://download.pytorch.org/whl/cpu $(TORCH) \
		|| $(BIN)/pip install --quiet --no-compile $(TORCH)
	$(BIN)/pip install --quiet uv
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@

redis:
	@scripts/ensure-tool redis-server

buf:
	@scripts/ensure-tool buf

test-tools: redis
	@for tool in chromium grpcurl jq kubectl; do scripts/ensure-tool $$tool || exit; done

demo: install redis
	@$(BIN)/nextq demo $(ARGS)

test: .venv/installed-dev test-tools
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev buf
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	buf lint
	buf format --diff --exit-code

stubs:
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc --proto_path=protos \
		--python_out=clients/python --grpc_python_out=clients/python \
		--mypy_out=quiet:clients/python --mypy_grpc_out=quiet:clients/python protos/nextq/v1/*.proto
