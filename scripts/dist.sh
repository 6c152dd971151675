#!/bin/sh
# Packs the `nythros` command for this platform, with its manual, what that refers to, and the licences, into target/dist.
set -eu

cargo build --locked --release --workspace --bin nythros
target=${CARGO_TARGET_DIR:-target}
name="$("$target/release/nythros" --version | tr ' ' -)-$(rustc --print host-tuple)"
rm -rf "$target/dist"
mkdir -p "$target/dist/$name"
cp "$target/release/nythros" "$target/dist/$name"
git archive HEAD ./*.md LICENSE-* content docs examples k8s monitoring proto protocol sdk | tar -xf - -C "$target/dist/$name"
tar -czf "$target/dist/$name.tar.gz" -C "$target/dist" "$name"
echo "$target/dist/$name.tar.gz"
