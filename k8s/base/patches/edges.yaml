apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - name: NYTHROS_KEY
              valueFrom: {secretKeyRef: {name: nythros, key: key-edge}}
            - {name: NYTHROS_LISTEN, value: "0.0.0.0:8080"}
          ports: [{name: websocket, containerPort: 8080}]
