apiVersion: apps/v1
kind: Deployment
metadata:
  name: leaderboard
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: leaderboard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: leaderboard, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/leaderboard
          command: [nythros-leaderboard]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-leaderboard}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: leaderboard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: leaderboard}
---
apiVersion: v1
kind: Service
metadata:
  name: leaderboard
spec:
  selector: {app.kubernetes.io/name: leaderboard}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: leaderboard-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: leaderboard}
  ports: [{name: grpc, port: 18290}]
