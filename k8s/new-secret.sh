#!/bin/sh
# Creates the Secret "nythros" with fresh random keys, in the namespace given. It never replaces one.
# More arguments go to kubectl, such as --from-literal=accounts=1001=secret.
set -eu

namespace=${1:?usage: k8s/new-secret.sh NAMESPACE [kubectl arguments]}
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

for holder in social:service auction-ledger:service mail:service quest:service leaderboard:service \
  ops:service+operator world:game-server edge:edge game:game-server operator:operator+administrator \
  approver:operator; do
  secret=$(random)
  printf %s "$secret" >"$folder/key-${holder%:*}"
  echo "$holder:$secret" >>"$folder/keys"
done
random >"$folder/redis-password"
kubectl --namespace "$namespace" create secret generic nythros --from-file="$folder" "$@"
