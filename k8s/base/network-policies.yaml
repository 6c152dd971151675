apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# DNS, this namespace (where the rules below decide), and an OTLP collector.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: outbound
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{podSelector: {}}]
    - to: [{namespaceSelector: {matchLabels: {nythros/monitoring: "true"}}}]
      ports: [{port: 4317}, {port: 4318}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: players
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: edge}
  ingress:
    - ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector: {}
  ingress:
    - from: [{namespaceSelector: {matchLabels: {nythros/monitoring: "true"}}}]
      ports: [{port: 9090}]
---
# A studio's own servers and tools, in namespaces with this label.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: game-servers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: service}
  ingress:
    - from: [{namespaceSelector: {matchLabels: {nythros/client: "true"}}}]
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: redis}
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [service, redis]}]
      ports: [{port: 6379}, {port: 26379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: auth-token
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: auth-token}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [social, ops, gateway, chat, team]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: social
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: social}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [auction-ledger, mail, quest, leaderboard, ops, world, gateway, chat, team, map]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: auction-ledger
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: auction-ledger}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [mail, quest, leaderboard, ops, world, gateway, chat, team, map]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mail
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: mail}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [auction-ledger, ops, gateway, chat, team, map]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: quest
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: quest}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [auction-ledger, ops, gateway, chat, team, map]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: leaderboard
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: leaderboard}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [ops, gateway, chat, team, map]}
      ports: [{port: 18290}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: world
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: world}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [map]}
      ports: [{port: 18290}]
