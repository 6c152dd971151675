#!/bin/sh
# Fuzzes each codec for the given seconds, side by side.
set -eu
cd "$(dirname "$0")/.."
seconds=${1:?usage: fuzz/run.sh SECONDS}
folder=${CARGO_TARGET_DIR:-target}/fuzz
# With a target named, build scripts are not instrumented.
host=$(rustc -vV | sed -n 's/^host: //p')
flags=-Cpasses=sancov-module
for part in level=4 inline-8bit-counters pc-table trace-compares; do flags="$flags -Cllvm-args=-sanitizer-coverage-$part"; done
RUSTFLAGS=$flags cargo build --locked --target "$host" --target-dir "$folder" --package nythros-fuzz --features libfuzzer

pids=
for codec in binary json websocket; do
  mkdir -p "$folder/$codec"
  CODEC=$codec "$folder/$host/debug/fuzz" "$folder/$codec" -dict=fuzz/words.dict -max_total_time="$seconds" \
    -artifact_prefix="$folder/$codec-" >"$folder/$codec.log" 2>&1 &
  pids="$pids $!"
done
status=0
for pid in $pids; do wait "$pid" || status=1; done
tail -n 2 "$folder"/*.log
exit "$status"
