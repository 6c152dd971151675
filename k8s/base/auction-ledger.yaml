apiVersion: apps/v1
kind: Deployment
metadata:
  name: auction-ledger
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: auction-ledger}
  template:
    metadata:
      labels: {app.kubernetes.io/name: auction-ledger, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/auction-ledger
          command: [nythros-auction-ledger]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-auction-ledger}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: auction-ledger
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: auction-ledger}
---
apiVersion: v1
kind: Service
metadata:
  name: auction-ledger
spec:
  selector: {app.kubernetes.io/name: auction-ledger}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: auction-ledger-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: auction-ledger}
  ports: [{name: grpc, port: 18290}]
