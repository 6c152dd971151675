# `make run ARGS='--split'` passes flags on to `nythros dev`, and likewise for `make bench` and `make chaos`.
ARGS ?=
# The end-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_THREADS ?= 4
FUZZ_SECONDS ?= 600

# `make e2e` builds a kind cluster; CLUSTER=current uses the current kubectl context.
CLUSTER ?= kind
BUILD ?= docker build
TAG ?= latest
IMAGES := auth-token social auction-ledger mail quest leaderboard ops world edge cli

.PHONY: run test test-s3 bench chaos dist fuzz lint images e2e redis

run: redis
	cargo build --locked --workspace --bin 'nythros*'
	@exec "$${CARGO_TARGET_DIR:-target}/debug/nythros" dev $(ARGS)

test: redis node_modules
	@scripts/ensure.sh chromium
	cargo test --locked --workspace -- --test-threads=$(TEST_THREADS)
	npm test
	$(MAKE) -C examples/game-server test

# Needs SeaweedFS's `weed` on PATH.
test-s3: redis
	scripts/with-s3.sh cargo test --locked --workspace --test e2e -- --ignored

node_modules: package-lock.json
	npm ci --silent
	@touch $@

bench chaos: redis
	cargo build --locked --release --workspace --bins
	@"$${CARGO_TARGET_DIR:-target}/release/$@" $(ARGS)

dist:
	scripts/dist.sh

fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)

# Needs a C++ compiler, Python, buf, luacheck, shellcheck and promtool on PATH.
lint: node_modules
	npm run lint
	$(MAKE) -C examples/game-server lint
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
	@scripts/ensure.sh redis
