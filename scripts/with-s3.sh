#!/bin/sh
# Runs a command beside a SeaweedFS on loopback, with the AWS_* variables set for its bucket "nythros".
set -eu

command -v weed >/dev/null || { echo "weed is not on PATH; install SeaweedFS, which conda-forge has" >&2 && exit 1; }
# SeaweedFS takes its administrator from these too.
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_ENDPOINT=http://127.0.0.1:7833 AWS_ALLOW_HTTP=true
folder=$(mktemp -d)
weed server -dir "$folder" -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB 64 \
  -volume.max 16 -volume.minFreeSpace 100MiB -master.port 7333 -volume.port 7080 -filer.port 7888 -s3 -s3.port 7833 \
  >"$folder/log" 2>&1 &
server=$!
trap 'kill -9 "$server"; rm -rf "$folder"' EXIT
trap 'exit 1' INT TERM

bucket() {
  curl --fail --silent --max-time 5 --output /dev/null --aws-sigv4 aws:amz:us-east-1:s3 --user test:test \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' --request "$1" "$AWS_ENDPOINT/nythros"
}
tries=0
until bucket GET; do
  [ $((tries += 1)) -lt 90 ] || { cat "$folder/log" >&2 && exit 1; }
  bucket PUT || sleep 1
done
"$@"
