apiVersion: apps/v1
kind: Deployment
metadata:
  name: quest
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quest}
  template:
    metadata:
      labels: {app.kubernetes.io/name: quest, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/quest
          command: [nythros-quest]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-quest}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quest
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: quest}
---
apiVersion: v1
kind: Service
metadata:
  name: quest
spec:
  selector: {app.kubernetes.io/name: quest}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: quest-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: quest}
  ports: [{name: grpc, port: 18290}]
