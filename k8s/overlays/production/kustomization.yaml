# Before applying: put your host names here and in ingress.yaml, and pin the images to your registry.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nythros
resources: [../../base, autoscalers.yaml, ingress.yaml]

# The second world stands by.
replicas:
  - {name: world, count: 2}
  - {name: redis, count: 3}

patches:
  - path: sentinel.yaml
  - path: use-sentinel.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=service}

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - NYTHROS_CHAT_ADDRESS=wss://chat.example.com
      - NYTHROS_TEAM_ADDRESS=wss://team.example.com
      - NYTHROS_MAP_ADDRESS=wss://map.example.com
      # Narrow this to the range of your ingress controller's pods.
      - NYTHROS_TRUSTED_PROXIES=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  - name: redis
    behavior: merge
    files: [start-redis.sh]
