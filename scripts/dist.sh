#!/bin/sh
# Packs the `nythros` command for this platform, with its manual and licences, into target/dist.
set -eu

cargo build --locked --release --workspace --bin nythros
target=${CARGO_TARGET_DIR:-target}
name="$("$target/release/nythros" --version | tr ' ' -)-$(rustc --print host-tuple)"
rm -rf "$target/dist"
mkdir -p "$target/dist/$name"
cp -R "$target/release/nythros" README.md LICENSE-APACHE LICENSE-MIT docs proto "$target/dist/$name"
tar -czf "$target/dist/$name.tar.gz" -C "$target/dist" "$name"
echo "$target/dist/$name.tar.gz"
