# Two copies of everything, so that the walks cross pods.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nythros-e2e
resources: [../../base]

patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/replicas, value: 2}
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 10m}

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NYTHROS_ALLOW_DEPOSIT=true
      - NYTHROS_FRAME_RATE=0
