# `make run ARGS='--split'` passes flags on to `nythros dev`, and likewise for `make bench` and `make chaos`.
ARGS ?=
# The end-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_THREADS ?= 4
FUZZ_SECONDS ?= 600

# `make e2e` builds a kind cluster; CLUSTER=current uses the current kubectl context.
CLUSTER ?= kind
BUILD ?= docker build
TAG ?= latest
IMAGES := auth-token social auction-ledger mail quest leaderboard world edge cli

.PHONY: run test bench chaos fuzz lint images e2e redis

run: redis
	cargo build --locked --workspace --bin 'nythros*'
	@exec "$${CARGO_TARGET_DIR:-target}/debug/nythros" dev $(ARGS)

test: redis
	cargo test --locked --workspace -- --test-threads=$(TEST_THREADS)

bench chaos: redis
	cargo build --locked --release --workspace --bins
	@"$${CARGO_TARGET_DIR:-target}/release/$@" $(ARGS)

fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)

# Needs a C++ compiler, buf, luacheck, shellcheck and promtool on PATH.
lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	cd proto && buf lint && buf format --diff --exit-code
	luacheck --quiet services tests
	shellcheck .ci/run $$(git ls-files '*.sh')
	promtool check rules monitoring/alerts.yaml
	promtool test rules monitoring/alerts.test.yaml

images:
	for name in $(IMAGES); do $(BUILD) --target $$name --tag nythros/$$name:$(TAG) . || exit; done

e2e:
	k8s/e2e.sh $(CLUSTER)

redis:
	@scripts/ensure-redis.sh
