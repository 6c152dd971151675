#!/bin/sh
# Installs redis or chromium with the system's package manager, unless it is on PATH. Valkey does for Redis.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

case ${1:-} in
redis)
  if has redis-server || has valkey-server; then exit 0; fi
  debian=redis-server package=redis
  ;;
chromium)
  if has chromium || [ -n "${CHROMIUM:-}" ]; then exit 0; fi
  debian=chromium package=chromium
  ;;
*) echo "usage: scripts/ensure.sh redis|chromium" >&2 && exit 2 ;;
esac

echo "$1 is not on PATH; installing it with the system's package manager." >&2
newer=$(echo "$package" | sed s/redis/valkey/)
if has apt-get; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$debian"
elif has dnf; then
  as_root dnf install -y "$newer" || as_root dnf install -y "$package"
elif has pacman; then
  as_root pacman -S --noconfirm "$newer"
elif has apk; then
  as_root apk add "$package"
elif has brew; then
  brew install "$package"
else
  echo "No known package manager. Install $1, and put it on PATH. Redis must be 7.0 or newer." >&2
  exit 1
fi
