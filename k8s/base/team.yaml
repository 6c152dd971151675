apiVersion: apps/v1
kind: Deployment
metadata:
  name: team
  labels: {app.kubernetes.io/component: edge}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: team}
  template:
    metadata:
      labels: {app.kubernetes.io/name: team, app.kubernetes.io/component: edge}
    spec:
      containers:
        - name: main
          image: nythros/edge
          command: [nythros-edge]
          env:
            - {name: NYTHROS_SERVICE, value: team}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: team
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: team}
---
apiVersion: v1
kind: Service
metadata:
  name: team
spec:
  selector: {app.kubernetes.io/name: team}
  ports: [{name: websocket, port: 8080}]
