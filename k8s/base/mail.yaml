apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: mail}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mail, app.kubernetes.io/component: service}
    spec:
      containers:
        - name: main
          image: nythros/mail
          command: [nythros-mail]
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-mail}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mail
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: mail}
---
apiVersion: v1
kind: Service
metadata:
  name: mail
spec:
  selector: {app.kubernetes.io/name: mail}
  ports: [{name: grpc, port: 18290}]
---
apiVersion: v1
kind: Service
metadata:
  name: mail-pods
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: mail}
  ports: [{name: grpc, port: 18290}]
