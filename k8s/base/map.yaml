apiVersion: apps/v1
kind: Deployment
metadata:
  name: map
  labels: {app.kubernetes.io/component: edge}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: map}
  template:
    metadata:
      labels: {app.kubernetes.io/name: map, app.kubernetes.io/component: edge}
    spec:
      containers:
        - name: main
          image: nythros/edge
          command: [nythros-edge]
          env:
            - {name: NYTHROS_SERVICE, value: map}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: map
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: map}
---
apiVersion: v1
kind: Service
metadata:
  name: map
spec:
  selector: {app.kubernetes.io/name: map}
  ports: [{name: websocket, port: 8080}]
