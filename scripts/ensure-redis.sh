#!/bin/sh
# Installs Redis with the system's package manager, unless it or Valkey is on PATH.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

if has redis-server || has valkey-server; then exit 0; fi

echo "redis-server is not on PATH; installing it with the system's package manager." >&2
if has apt-get; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq redis-server
elif has dnf; then
  as_root dnf install -y valkey || as_root dnf install -y redis
elif has pacman; then
  as_root pacman -S --noconfirm valkey
elif has apk; then
  as_root apk add redis
elif has brew; then
  brew install redis
else
  echo "No known package manager. Install Redis 7.0 or newer, or Valkey, and put its server on PATH." >&2
  exit 1
fi
