apiVersion: apps/v1
kind: Deployment
metadata:
  name: auth-token
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: auth-token}
  template:
    metadata:
      labels: {app.kubernetes.io/name: auth-token, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/auth-token
          command: [nythros-auth-token]
          env:
            - name: NYTHROS_ACCOUNTS
              valueFrom: {secretKeyRef: {name: nythros, key: accounts, optional: true}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: auth-token
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: auth-token}
---
apiVersion: v1
kind: Service
metadata:
  name: auth-token
spec:
  selector: {app.kubernetes.io/name: auth-token}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: auth-token-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: auth-token}
  ports: [{name: grpc, port: 18290}]
