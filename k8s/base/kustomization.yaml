apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nythros

resources:
  - namespace.yaml
  - network-policies.yaml
  - redis.yaml
  - auth-token.yaml
  - social.yaml
  - auction-ledger.yaml
  - mail.yaml
  - quest.yaml
  - leaderboard.yaml
  - ops.yaml
  - world.yaml
  - gateway.yaml
  - chat.yaml
  - team.yaml
  - map.yaml

patches:
  - path: patches/every-deployment.yaml
    target: {kind: Deployment}
  - path: patches/services.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=service}
  - path: patches/edges.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=edge}

configMapGenerator:
  - name: settings
    literals:
      - NYTHROS_LISTEN=0.0.0.0:18290
      - NYTHROS_ADMIN_LISTEN=0.0.0.0:9090
      - NYTHROS_UNREADY_SECONDS=5
      - NYTHROS_REDIS_WAIT_SECONDS=300
      - NYTHROS_FILES=/files
      - NYTHROS_CHAT_ADDRESS=ws://chat:8080
      - NYTHROS_TEAM_ADDRESS=ws://team:8080
      - NYTHROS_MAP_ADDRESS=ws://map:8080
      # The headless name spreads calls over every pod. The cluster IP beside it still reaches one
      # while DNS caches lag behind a rollout.
      - NYTHROS_AUTH_SERVICE=auth-token-pods:18290,auth-token:18290
      - NYTHROS_SOCIAL_SERVICE=social-pods:18290,social:18290
      - NYTHROS_LEDGER_SERVICE=auction-ledger-pods:18290,auction-ledger:18290
      - NYTHROS_MAIL_SERVICE=mail-pods:18290,mail:18290
      - NYTHROS_QUEST_SERVICE=quest-pods:18290,quest:18290
      - NYTHROS_LEADERBOARD_SERVICE=leaderboard-pods:18290,leaderboard:18290
  # Mounted at /etc/nythros, for a content file.
  - name: content
  - name: redis
    files: [redis.conf]
