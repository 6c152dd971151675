#!/bin/sh
# Runs a command beside a SeaweedFS on loopback, with the AWS_* variables set for its bucket "nythros".
set -eu

command -v weed >/dev/null || { echo "weed is not on PATH; install SeaweedFS, which conda-forge has" >&2 && exit 1; }
folder=$(mktemp -d)
weed server -dir "$folder" -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB 64 \
  -volume.max 16 -volume.minFreeSpace 100MiB -master.port 7333 -volume.port 7080 -filer.port 7888 -s3 -s3.port 7833 \
  >"$folder/log" 2>&1 &
server=$!
trap 'kill -9 "$server"; rm -rf "$folder"' EXIT

export AWS_ENDPOINT=http://127.0.0.1:7833 AWS_ALLOW_HTTP=true AWS_SKIP_SIGNATURE=true
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test
curl --fail --silent --retry 90 --retry-delay 1 --retry-all-errors --request PUT "$AWS_ENDPOINT/nythros" ||
  { cat "$folder/log" >&2 && exit 1; }
"$@"
