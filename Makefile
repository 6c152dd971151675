# `make run ARGS='--split'` passes flags on to `nythros dev`.
ARGS ?=
# The end-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_THREADS ?= 4

.PHONY: run test lint redis

run: redis
	cargo build --locked --workspace --bins
	@exec "$${CARGO_TARGET_DIR:-target}/debug/nythros" dev $(ARGS)

test: redis
	cargo test --locked --workspace -- --test-threads=$(TEST_THREADS)

# Needs buf, luacheck and shellcheck on PATH.
lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cd proto && buf lint && buf format --diff --exit-code
	luacheck --quiet services
	shellcheck .ci/run $$(git ls-files '*.sh')

redis:
	@scripts/ensure-redis.sh
