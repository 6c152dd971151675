apiVersion: apps/v1
kind: Deployment
metadata:
  name: social
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: social}
  template:
    metadata:
      labels: {app.kubernetes.io/name: social, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/social
          command: [nythros-social]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-social}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: social
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: social}
---
apiVersion: v1
kind: Service
metadata:
  name: social
spec:
  selector: {app.kubernetes.io/name: social}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: social-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: social}
  ports: [{name: grpc, port: 18290}]
