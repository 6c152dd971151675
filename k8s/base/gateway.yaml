apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {app.kubernetes.io/component: edge}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway, app.kubernetes.io/component: edge}
    spec:
      containers:
        - name: main
          image: nythros/edge
          command: [nythros-edge]
          env:
            - {name: NYTHROS_SERVICE, value: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports: [{name: websocket, port: 8080}]
