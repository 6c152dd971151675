apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
  labels: {app.kubernetes.io/component: edge}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: chat}
  template:
    metadata:
      labels: {app.kubernetes.io/name: chat, app.kubernetes.io/component: edge}
    spec:
      containers:
        - name: main
          image: nythros/edge
          command: [nythros-edge]
          env:
            - {name: NYTHROS_SERVICE, value: chat}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: chat
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: chat}
---
apiVersion: v1
kind: Service
metadata:
  name: chat
spec:
  selector: {app.kubernetes.io/name: chat}
  ports: [{name: websocket, port: 8080}]
