apiVersion: v1
kind: Namespace
metadata:
  name: nythros
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Nothing here talks to the Kubernetes API.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nythros
automountServiceAccountToken: false
