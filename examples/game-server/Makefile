# `make run ARGS='--port 9000'` passes flags on to server.py.
ARGS ?=
PROTOS := $(wildcard ../../proto/nythros/*/v1/*.proto)

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export PYTHONPATH := $(CURDIR)/generated

.PHONY: run lint test

run: generated/.done
	@exec .venv/bin/python server.py $(ARGS)

lint: generated/.done
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy --strict server.py

test: generated/.done
	.venv/bin/pytest --quiet

.venv/.done: requirements.txt requirements-dev.txt
	python3 -m venv --clear .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --no-compile -r requirements-dev.txt
	@touch $@

generated/.done: .venv/.done $(PROTOS)
	rm -rf generated && mkdir generated
	@.venv/bin/python -m grpc_tools.protoc --proto_path=../../proto --python_out=generated --grpc_python_out=generated \
	  --mypy_out=quiet:generated --mypy_grpc_out=quiet:generated $(PROTOS)
	@touch $@
