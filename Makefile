PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable
TORCH := torch==2.13.0
PROTOS := $(wildcard protos/nextq/v1/*.proto)
BASELINE := protos/released.binpb
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: install demo test lint stubs baseline examples redis buf test-tools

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
	@scripts/ensure-tools redis-server

buf:
	@scripts/ensure-tools buf

test-tools:
	@scripts/ensure-tools redis-server buf chromium go grpcurl jq kubectl npm promtool

examples: clients/go/quiz clients/typescript/dist/quiz.js

clients/go/quiz: $(wildcard clients/go/*.go) clients/go/go.mod $(PROTOS) | test-tools
	tests/deploy/build-go

clients/typescript/node_modules/.package-lock.json: clients/typescript/package-lock.json | test-tools
	cd clients/typescript && npm ci --no-audit --no-fund

clients/typescript/dist/quiz.js: clients/typescript/node_modules/.package-lock.json $(wildcard clients/typescript/src/*.ts) $(PROTOS)
	cd clients/typescript && npm run --silent build

demo: install redis
	@$(BIN)/nextq demo $(ARGS)

test: .venv/installed-dev test-tools examples
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev buf
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	buf lint
	buf format --diff --exit-code
	buf breaking --against $(BASELINE)

# Run it at each release: from then on, `make lint` refuses a change that would break that release's clients.
baseline: buf
	buf build --exclude-source-info --output $(BASELINE)

stubs:
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc --proto_path=protos \
		--python_out=clients/python --grpc_python_out=clients/python \
		--mypy_out=quiet:clients/python --mypy_grpc_out=quiet:clients/python $(PROTOS)
