#!/usr/bin/env bash
# Deploys the e2e overlay into a namespace of its own, tests it, and cleans up.
# The argument is "kind", to build the images and a cluster, or "current", for the current kubectl context.
set -euo pipefail
cd "$(dirname "$0")/.."

cluster=${1:?usage: k8s/e2e.sh kind|current}
name=nythros-e2e-$RANDOM
overlay=k8s/overlays/.$name
accounts=1001=secret,1002=secret,1003=secret,2001=secret,2002=secret,2003=secret,3001=secret

case $cluster in
  kind) tools=(docker kind kubectl) ;;
  current) tools=(kubectl) ;;
  *) echo "CLUSTER must be kind or current" >&2 && exit 2 ;;
esac
for tool in "${tools[@]}"; do
  command -v "$tool" >/dev/null || { echo "$tool is not on PATH; install it" >&2 && exit 1; }
done
cargo build --locked --workspace --bin kubernetes

clean_up() {
  local status=$?
  set +e
  if ((status != 0)); then
    kubectl --namespace "$name" get pods,events
    kubectl --namespace "$name" logs --selector app.kubernetes.io/name --all-containers --prefix --tail 40
  fi
  if [[ $cluster == kind ]]; then
    kind delete cluster --name "$name"
  else
    kubectl delete namespace "$name" --ignore-not-found
  fi
  rm -rf "$overlay"
  exit "$status"
}
mkdir "$overlay"
# With a file of its own, no command here can reach any other cluster.
[[ $cluster == current ]] || export KUBECONFIG=$PWD/$overlay/kubeconfig
trap clean_up EXIT

if [[ $cluster == kind ]]; then
  make images
  kind create cluster --name "$name" --wait 2m
  for image in $(kubectl kustomize k8s/base | grep -o 'nythros/[a-z-]*$' | sort -u); do
    kind load docker-image --name "$name" "$image:latest"
  done
fi

printf 'namespace: %s\nresources: [../e2e]\n' "$name" >"$overlay/kustomization.yaml"
kubectl create namespace "$name" --save-config
k8s/new-secret.sh "$name" --from-literal="accounts=$accounts"
kubectl apply --kustomize "$overlay" >/dev/null
"${CARGO_TARGET_DIR:-target}/debug/kubernetes" "$name"
